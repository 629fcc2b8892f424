//! Commands on `PATH` that are really files elsewhere, as a skill's scripts often are.

use std::fs::DirEntry;
use std::path::Path;
use std::sync::LazyLock;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::memo::Memo;
use crate::paths;

/// The folders that exist, each once: `/bin` is often a link to `/usr/bin`.
pub fn distinct_folders<'a>(listed: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = HashSet::default();
    listed.filter(|folder| paths::real(folder).is_some_and(|real| seen.insert(real))).cloned().collect()
}

/// The name and target of each link that leaves a folder.
pub fn commands_in(folder: &str) -> Vec<(String, String)> {
    static FOLDERS: LazyLock<Memo<Vec<(String, String)>>> = LazyLock::new(Memo::default);
    FOLDERS.get(folder, || {
        let entries = Path::new(folder).read_dir().into_iter().flatten().flatten();
        let links: Vec<_> = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink())).collect();
        // A link to a neighbour is the system's own, and those are most of them.
        let leaves = |link: &&DirEntry| link.path().read_link().is_ok_and(|target| target.components().count() > 1);
        let command = |link: &DirEntry| Some((link.file_name().into_string().ok()?, paths::real(link.path())?));
        links.par_iter().filter(leaves).filter_map(command).collect()
    })
}
