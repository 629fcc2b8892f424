//! Commands on `PATH` that are really files elsewhere, as a skill's scripts often are.

use std::path::Path;

use foldhash::HashSet;

use crate::paths;

/// The folders that exist, each once: `/bin` is often a link to `/usr/bin`.
pub fn distinct_folders<'a>(listed: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = HashSet::default();
    listed.filter(|folder| paths::real(folder).is_some_and(|real| seen.insert(real))).cloned().collect()
}

/// The name and target of each link that leaves a folder.
pub fn commands_in(folder: &str) -> impl Iterator<Item = (String, String)> {
    let entries = Path::new(folder).read_dir().into_iter().flatten().flatten();
    let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    // A link to a neighbour is the system's own, and those are most of them.
    let links = links.filter(|link| link.path().read_link().is_ok_and(|target| target.components().count() > 1));
    links.filter_map(|link| Some((link.file_name().into_string().ok()?, paths::real(link.path())?)))
}
