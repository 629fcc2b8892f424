//! Moves a file so that, at every moment, it is whole in at least one of its two places.

use std::fs::{self, File, FileTimes};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Renames, but never over another file.
fn rename_to_new(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        use rustix::io::Errno;
        match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
            // Some file systems lack this, and get the check below.
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
            outcome => return Ok(outcome?),
        }
    }
    if to.symlink_metadata().is_ok() { Err(ErrorKind::AlreadyExists.into()) } else { fs::rename(from, to) }
}

fn draft_of(to: &Path) -> PathBuf {
    to.with_file_name(".skillstats-moving")
}

fn copy_whole(from: &Path, draft: &Path) -> io::Result<()> {
    let (mut source, metadata) = (File::open(from)?, from.metadata()?);
    let mut copy = File::create_new(draft)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root can give a file away, and only root's copy would have another owner.
        fchown(&copy, Some(metadata.uid()), Some(metadata.gid())).ok();
    }
    copy.set_permissions(metadata.permissions())?;
    io::copy(&mut source, &mut copy)?;
    copy.set_permissions(metadata.permissions())?;
    copy.set_times(FileTimes::new().set_accessed(metadata.accessed()?).set_modified(metadata.modified()?))?;
    copy.sync_all()?;
    let is_unchanged =
        from.metadata().and_then(|now| Ok((now.len(), now.modified()?)))? == (metadata.len(), metadata.modified()?);
    if is_unchanged { Ok(()) } else { Err(io::Error::other("it changed while it was being copied")) }
}

/// Keeps its bytes, mode and times, across file systems too.
pub fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    match rename_to_new(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {}
        outcome => return outcome,
    }
    // A draft that is there was left by a crash, and its file is still at `from`.
    let draft = draft_of(to);
    fs::remove_file(&draft).ok();
    copy_whole(from, &draft).and_then(|()| rename_to_new(&draft, to)).inspect_err(|_| drop(fs::remove_file(&draft)))?;
    // The new name must be on the disk before the old one goes. Not every system can flush a folder.
    to.parent().into_iter().flat_map(File::open).for_each(|folder| drop(folder.sync_all()));
    fs::remove_file(from).inspect_err(|_| drop(fs::remove_file(to)))
}

/// Whether two regular files have the same bytes, as after a crash between a copy and its removal.
pub fn are_twins(one: &Path, other: &Path) -> bool {
    let size = |path: &Path| path.symlink_metadata().ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len());
    size(one).is_some()
        && size(one) == size(other)
        && fs::read(one).is_ok_and(|bytes| fs::read(other).is_ok_and(|other| other == bytes))
}
