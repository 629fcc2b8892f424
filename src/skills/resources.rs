//! The files in one skill's folder.

use foldhash::HashSet;

use super::folders::{self, Entry, Folder};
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
    let mut walk = Walk { inventory, installed, listing: Listing::default(), followed: HashSet::default() };
    match Folder::open(installed.root().into(), installed.real_root.clone()) {
        Ok(root) => walk.take(&[&root], &root),
        Err(_) => walk.listing.gap = Some("its folder cannot be read".into()),
    }
    walk.listing.resources.sort_unstable_by(|a, b| a.file.cmp(&b.file));
    walk.listing
}

struct Walk<'a> {
    inventory: &'a Inventory,
    installed: &'a Installed,
    listing: Listing,
    /// Where the links to folders have led so far.
    followed: HashSet<String>,
}

impl Walk<'_> {
    /// `way` is the folders that lead to `folder`, and itself.
    fn take(&mut self, way: &[&Folder], folder: &Folder) {
        for entry in &folder.entries {
            let file = paths::below(&folder.path_of(entry), self.installed.root()).unwrap_or_default().to_owned();
            match entry.kind {
                _ if self.listing.resources.len() == MAX_FILES => {
                    self.listing.gap = Some(format!("the skill has over {MAX_FILES} files"));
                    return;
                }
                None => self.listing.broken_links.push(file),
                Some(kind) if kind.is_file() => self.add(file, folder, entry),
                Some(kind) if kind.is_dir() => self.enter(file, way, folder, entry),
                Some(_) => {}
            }
        }
    }

    fn enter(&mut self, file: String, way: &[&Folder], folder: &Folder, entry: &Entry) {
        if let Some(target) = &entry.target
            && (folders::leads_back(target, way.iter().copied()) || !self.followed.insert(target.clone()))
        {
            return;
        }
        if roles::holds_dependencies(&entry.name, |_| false) {
            return self.add(file + "/", folder, entry);
        }
        match folder.enter(entry).ok().filter(|_| way.len() < MAX_DEPTH) {
            Some(inner) if inner.has(MANIFEST) && self.inventory.at(&inner.path).is_some() => {}
            Some(inner) if inner.is_dependencies() => self.add(file + "/", folder, entry),
            Some(inner) => self.take(&[way, &[&inner]].concat(), &inner),
            None => self.listing.gap = Some(format!("{file} cannot be read")),
        }
    }

    fn add(&mut self, file: String, folder: &Folder, entry: &Entry) {
        let Ok(metadata) = entry.metadata() else { return };
        let times = [metadata.created(), metadata.modified()].into_iter().flatten();
        let real = folder.real_path_of(entry);
        let is_linked = paths::below(&real, &self.installed.real_root) != Some(file.trim_end_matches('/'));
        self.listing.resources.push(Resource {
            role: Role::of(&file),
            bytes: if metadata.is_file() { metadata.len() } else { 0 },
            appeared: times.map(calendar::of_system_time).min().unwrap_or_default(),
            target: is_linked.then_some(real),
            file,
        });
    }
}
