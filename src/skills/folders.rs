//! Lists a folder for a walk that follows symbolic links and cannot loop.
//!
//! `walkdir` guards against loops by opening every folder above its root, which costs more than
//! listing a small skill.

use std::fs::{self, DirEntry, FileType, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use crate::{file_kinds, paths};

pub struct Folder {
    pub path: String,
    /// The path with every link followed.
    pub real: String,
    /// Sorted by name.
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub name: String,
    /// Of what a link leads to; `None` if that is nothing.
    pub kind: Option<FileType>,
    /// Where it leads, if it is a link.
    pub target: Option<String>,
    listed: DirEntry,
}

impl Entry {
    fn new(listed: DirEntry) -> io::Result<Self> {
        let (name, own_kind) = (listed.file_name().to_string_lossy().into_owned(), listed.file_type()?);
        if !own_kind.is_symlink() {
            return Ok(Self { name, kind: Some(own_kind), target: None, listed });
        }
        let kind = fs::metadata(listed.path()).ok().map(|metadata| metadata.file_type());
        Ok(Self { name, kind, target: paths::real(listed.path()), listed })
    }

    pub fn is_folder(&self) -> bool {
        self.kind.is_some_and(|kind| kind.is_dir())
    }

    /// Of what a link leads to.
    pub fn metadata(&self) -> io::Result<Metadata> {
        if self.target.is_some() { fs::metadata(self.listed.path()) } else { self.listed.metadata() }
    }

    /// Its path byte for byte. `name` cannot hold one that is not valid Unicode.
    pub fn exact_path(&self) -> PathBuf {
        self.listed.path()
    }
}

impl Folder {
    pub fn open(path: String, real: String) -> io::Result<Self> {
        Self::list(Path::new(&path.clone()), path, real)
    }

    fn list(exact: &Path, path: String, real: String) -> io::Result<Self> {
        let mut entries = fs::read_dir(exact)?.map(|listed| Entry::new(listed?)).collect::<io::Result<Vec<_>>>()?;
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { path, real, entries })
    }

    pub fn path_of(&self, entry: &Entry) -> String {
        [self.path.trim_end_matches('/'), &entry.name].join("/")
    }

    pub fn real_path_of(&self, entry: &Entry) -> String {
        entry.target.clone().unwrap_or_else(|| [self.real.trim_end_matches('/'), &entry.name].join("/"))
    }

    pub fn enter(&self, entry: &Entry) -> io::Result<Self> {
        Self::list(&entry.exact_path(), self.path_of(entry), self.real_path_of(entry))
    }

    /// The listing tells a name's true case even where the file system ignores it.
    pub fn has(&self, name: &str) -> bool {
        self.entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).is_ok()
    }

    pub fn is_dependencies(&self) -> bool {
        file_kinds::holds_dependencies(paths::name(&self.path), |mark| self.has(mark))
    }
}

/// Whether following a link to `target` would lead back into one of the folders being walked.
pub fn leads_back<'a>(target: &str, mut walked: impl Iterator<Item = &'a Folder>) -> bool {
    walked.any(|folder| target == "/" || paths::below(&folder.real, target).is_some())
}
