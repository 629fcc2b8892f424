//! Finds transcript files, and stamps each so that a change shows without reading it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::{Metadata, WalkDir};

use crate::calendar::{self, Timestamp};

#[derive(Clone, Debug)]
pub struct TranscriptFile {
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: Timestamp,
    pub stamp: Stamp,
}

#[derive(Default)]
pub struct Found {
    pub files: Vec<TranscriptFile>,
    /// The places that could not be read, each with the reason.
    pub unreadable: Vec<(PathBuf, String)>,
}

const COMPRESSED: &[u8] = b".zst";

impl TranscriptFile {
    /// Its text, as far as it went when it was stamped. What was written since is for the next run.
    pub fn open<'a>(&self, progress: &'a (dyn Fn(u64) + Sync)) -> io::Result<Box<dyn Read + 'a>> {
        let bytes = Counted(File::open(&self.path)?.take(self.bytes), progress);
        let is_compressed = self.path.as_os_str().as_encoded_bytes().ends_with(COMPRESSED);
        Ok(if is_compressed { Box::new(zstd::Decoder::new(bytes)?) } else { Box::new(bytes) })
    }

    /// Its path, which stays the same when the agent compresses it.
    pub fn lasting_path(&self) -> &[u8] {
        let path = self.path.as_os_str().as_encoded_bytes();
        path.trim_suffix(COMPRESSED)
    }
}

struct Counted<'a, R>(R, &'a (dyn Fn(u64) + Sync));

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|count| self.1(*count as u64))
    }
}

pub fn is_json_lines(path: &Path) -> bool {
    let path = path.as_os_str().as_encoded_bytes();
    path.trim_suffix(COMPRESSED).ends_with(b".jsonl")
}

/// Differs whenever a file's contents might.
pub type Stamp = u64;

fn stamp(metadata: &Metadata) -> Stamp {
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    // The change time gives away a rewrite that kept the size and restored the modification time.
    #[cfg(unix)]
    let changed = {
        use walkdir::os::unix::MetadataExt;
        [metadata.ino(), metadata.ctime() as u64, metadata.ctime_nsec() as u64]
    };
    #[cfg(not(unix))]
    let changed = [0; 3];
    let parts = [metadata.len(), modified.unwrap_or_default().as_nanos() as u64, changed[0], changed[1], changed[2]];
    xxhash_rust::xxh3::xxh3_64(parts.map(u64::to_le_bytes).as_flattened())
}

/// The transcripts at or under `root`, sorted.
pub fn find(root: &Path, is_transcript: &(dyn Fn(&Path) -> bool + Sync)) -> Found {
    let top: Vec<PathBuf> = match root.read_dir() {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(error) if !crate::disk::is_absent(&error) => {
            return Found { files: Vec::new(), unreadable: vec![(root.into(), error.to_string())] };
        }
        Err(_) => Vec::from_iter(root.exists().then(|| root.into())),
    };
    let found = top.par_iter().flat_map_iter(|top| WalkDir::new(top).follow_links(true)).filter_map(|entry| {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => return Some(Err((error.path()?.to_owned(), error.io_error()?.to_string()))),
        };
        let is_wanted = entry.path() == root || is_transcript(entry.path());
        if !is_wanted || entry.file_type().is_dir() {
            return None;
        }
        Some(match entry.metadata() {
            Ok(metadata) if metadata.is_file() => Ok(TranscriptFile {
                bytes: metadata.len(),
                modified: metadata.modified().map_or(0, calendar::of_system_time),
                stamp: stamp(&metadata),
                path: entry.into_path(),
            }),
            Ok(_) => Err((entry.into_path(), "it is not a regular file".into())),
            Err(error) => Err((entry.into_path(), error.to_string())),
        })
    });
    let (mut files, mut unreadable): (Vec<_>, Vec<_>) = found.partition_map(|found| match found {
        Ok(file) => rayon::iter::Either::Left(file),
        Err(problem) => rayon::iter::Either::Right(problem),
    });
    files.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    unreadable.sort_unstable();
    Found { files, unreadable }
}
