//! Reading and writing whole files safely.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::file_kinds;

/// The most text read from one file of a skill, a settings file or a file of cases.
pub const MAX_TEXT_BYTES: u64 = 16 << 20;

/// Reads a regular file as text. Anything else, such as a FIFO, is refused before it can block.
pub fn read_text(path: impl AsRef<Path>) -> io::Result<String> {
    let metadata = fs::metadata(&path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    read_regular_file(path, metadata.len())
}

/// As [`read_text`], for a file that need not exist.
pub fn read_text_or_empty(path: impl AsRef<Path>) -> io::Result<String> {
    read_text(path).or_else(|error| if is_absent(&error) { Ok(String::new()) } else { Err(error) })
}

/// As [`read_text`], for a file whose kind and size are known.
pub fn read_regular_file(path: impl AsRef<Path>, size: u64) -> io::Result<String> {
    if size > MAX_TEXT_BYTES {
        return Err(io::Error::other(format!("it is over the limit of {} MiB of text", MAX_TEXT_BYTES >> 20)));
    }
    read_start(path, size, MAX_TEXT_BYTES)
}

/// At most `limit` bytes of a regular file of about this size, as text.
pub fn read_start(path: impl AsRef<Path>, size: u64, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(size.min(limit) as usize);
    fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Whether what was read as text is some other kind of data.
pub fn looks_binary(text: &str) -> bool {
    text.as_bytes()[..text.len().min(1024)].contains(&0)
}

/// What can be searched in a file. A document or script with a stray NUL, or in UTF-16 with no mark, is still text.
pub fn searchable<'a>(name: &str, text: Cow<'a, str>) -> Option<Cow<'a, str>> {
    if !looks_binary(&text) {
        return Some(text);
    }
    let is_named_as_text = file_kinds::is_prose(name) || file_kinds::is_script(name) || file_kinds::is_structured(name);
    is_named_as_text.then(|| text.replace('\0', "").into())
}

/// Reads a JSON file. One that is absent or empty is `null`.
pub fn read_json(path: impl AsRef<Path>) -> io::Result<Value> {
    let text = read_text_or_empty(path)?;
    Ok(if text.trim().is_empty() { Value::Null } else { serde_json::from_str(&text)? })
}

/// Whether an error only says that there is no such file.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::InvalidFilename)
}

pub fn has_hard_links(metadata: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return metadata.is_file() && std::os::unix::fs::MetadataExt::nlink(metadata) > 1;
    #[cfg(not(unix))]
    return metadata.is_symlink();
}

/// One value, or each of a list.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

/// The names in a folder, sorted; none if it cannot be listed.
pub fn names_in(folder: impl AsRef<Path>) -> Vec<String> {
    try_names_in(folder).unwrap_or_default()
}

pub fn try_names_in(folder: impl AsRef<Path>) -> io::Result<Vec<String>> {
    let entries = fs::read_dir(folder)?.flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort_unstable();
    Ok(names)
}

/// The paths of the folders in a folder, sorted.
pub fn folders_in(folder: &str) -> Vec<String> {
    names_in(folder)
        .into_iter()
        .map(|name| format!("{folder}/{name}"))
        .filter(|path| Path::new(path).is_dir())
        .collect()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.is_empty()).unwrap_or(Path::new("."))
}

/// Rejects an output path before any slow work is done for it.
pub fn check_output(path: &Path) -> Result<()> {
    ensure!(!path.is_dir(), "{} is a folder; name a file", path.display());
    let folder = folder_of(path);
    ensure!(folder.is_dir(), "the folder {} does not exist; create it or choose another", folder.display());
    Ok(())
}

/// Replaces a file in one step, through a link to it and keeping its mode and owner.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let target = dunce::canonicalize(path).or_else(|_| fs::read_link(path).map(|link| folder_of(path).join(link)));
        let target = target.unwrap_or_else(|_| path.to_owned());
        let existing = fs::metadata(&target).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut draft = tempfile::Builder::new().make_in(folder_of(&target), |draft| fs::File::create_new(draft))?;
        if let Some(existing) = existing {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root can give a file away, and only root's own files would change hands here.
                fchown(draft.as_file(), Some(existing.uid()), Some(existing.gid())).ok();
            }
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(target)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Makes a folder, and any above it, that only its owner can open.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// A temporary file that only its owner can read, to be renamed once it is whole.
pub fn private_draft(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    create_private_folder(folder)?;
    tempfile::NamedTempFile::new_in(folder)
}

/// Replaces one of skillstats's own files in one step.
pub fn write_privately(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut draft = private_draft(folder_of(path))?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(path).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
