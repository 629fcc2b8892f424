//! The files in one skill's folder.

use std::path::Path;

use walkdir::WalkDir;

use super::roles::{self, Role};
use super::{Installed, Inventory, MANIFEST};
use crate::calendar::{self, Instant};
use crate::paths;

/// Past this many files a skill's listing stops, and nothing in it is called an orphan.
pub const MAX_FILES: usize = 50_000;
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug)]
pub struct Resource {
    /// Relative to the skill. A dependency folder stands as one entry that ends with `/`.
    pub file: String,
    pub role: Role,
    pub bytes: u64,
    /// The earlier of its birth and modification times.
    pub appeared: Instant,
    /// Where it really is, when a link inside the skill leads to it.
    pub target: Option<String>,
}

#[derive(Debug, Default)]
pub struct Listing {
    pub resources: Vec<Resource>,
    pub broken_links: Vec<String>,
    /// Why some files are missing from it.
    pub gap: Option<String>,
}

pub fn list(installed: &Installed, inventory: &Inventory) -> Listing {
    let mut listing = Listing::default();
    if installed.is_command {
        return listing;
    }
    let root = installed.root();
    let real_root = paths::real(root).unwrap_or_default();
    let mut linked_folders: Vec<(String, String)> = Vec::new();
    let mut walk = WalkDir::new(root).follow_links(true).min_depth(1).max_depth(MAX_DEPTH).into_iter();
    let relative = |path: &Path| paths::below(&paths::of(path), root).unwrap_or_default().to_owned();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                match error.path().filter(|_| error.loop_ancestor().is_none()) {
                    Some(path) if path.is_symlink() && !path.exists() => listing.broken_links.push(relative(path)),
                    Some(path) => listing.gap = Some(format!("{} cannot be read", relative(path))),
                    None => {}
                }
                continue;
            }
        };
        let mut file = relative(entry.path());
        let own_target = entry.path_is_symlink().then(|| paths::real(entry.path())).flatten();
        if entry.file_type().is_dir() {
            let is_inner_skill =
                inventory.at(&paths::of(entry.path())).is_some() && entry.path().join(MANIFEST).exists();
            let leads_back = own_target.as_ref().is_some_and(|target| {
                paths::below(&real_root, target).is_some() || linked_folders.iter().any(|(_, seen)| seen == target)
            });
            if is_inner_skill || leads_back {
                walk.skip_current_dir();
                continue;
            }
            if !roles::is_dependency_folder(entry.path()) {
                linked_folders.extend(own_target.map(|target| (file, target)));
                continue;
            }
            walk.skip_current_dir();
            file.push('/');
        } else if !entry.file_type().is_file() {
            continue;
        }
        if listing.resources.len() == MAX_FILES {
            listing.gap = Some(format!("the skill has over {MAX_FILES} files"));
            break;
        }
        let Ok(metadata) = entry.metadata() else { continue };
        let through_folder =
            || linked_folders.iter().rev().find_map(|(link, to)| Some(format!("{to}/{}", paths::below(&file, link)?)));
        let times = [metadata.created(), metadata.modified()].into_iter().flatten();
        listing.resources.push(Resource {
            role: Role::of(&file),
            bytes: if metadata.is_file() { metadata.len() } else { 0 },
            appeared: times.map(calendar::of_system_time).min().unwrap_or_default(),
            target: own_target.or_else(through_folder),
            file,
        });
    }
    listing.resources.sort_unstable_by(|a, b| a.file.cmp(&b.file));
    listing.broken_links.sort_unstable();
    listing
}
