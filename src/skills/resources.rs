//! The files in one skill's folder.

use std::borrow::Cow;
use std::io;
use std::path::PathBuf;

use foldhash::HashSet;

use super::folders::{self, Entry, Folder};
use super::roles::Role;
use super::{Installed, Inventory, MANIFEST};
use crate::calendar::{self, Timestamp};
use crate::frontmatter::Syntax;
use crate::{disk, file_kinds, paths};

/// Past this many files a skill's list stops, and nothing in it is called an orphan.
pub const MAX_FILES: usize = 50_000;
const MAX_DEPTH: usize = 32;

const PLUGIN_MANIFESTS: [&str; 2] = [".claude-plugin/plugin.json", ".codex-plugin/plugin.json"];
/// A client loads what is at or under these in a plugin.
const PLUGIN_PARTS: [&str; 8] =
    ["agents", "commands", "output-styles", "bin", "hooks/hooks.json", ".mcp.json", ".lsp.json", "settings.json"];

#[derive(Clone, Debug)]
pub struct Resource {
    /// Relative to the skill. A dependency folder stands as one entry that ends with `/`.
    pub file: String,
    pub exact_path: PathBuf,
    pub role: Role,
    pub bytes: u64,
    pub modified: Timestamp,
    /// The earlier of its birth and modification times.
    pub appeared: Timestamp,
    /// Where it really is, when a link inside the skill leads to it.
    pub target: Option<String>,
    pub has_hard_links: bool,
}

impl Resource {
    pub fn text<'a>(&self, installed: &'a Installed) -> io::Result<Cow<'a, str>> {
        match (self.file == MANIFEST).then(|| installed.document()) {
            Some(document) if !matches!(document.syntax, Syntax::Unreadable(_)) => Ok(document.text.as_str().into()),
            _ => disk::read_regular_file(&self.exact_path, self.bytes).map(Into::into),
        }
    }

    pub fn is_secret(&self) -> bool {
        self.role == Role::Secret || self.target.as_deref().is_some_and(file_kinds::is_secret)
    }
}

#[derive(Debug, Default)]
pub struct FileList {
    pub resources: Vec<Resource>,
    pub broken_links: Vec<String>,
    /// Why some files are missing from it.
    pub gap: Option<String>,
    /// The folders in it that are a skill, plugin or checkout of their own. The top is the empty one.
    pub nested: HashSet<String>,
}

impl FileList {
    pub fn get(&self, file: &str) -> Option<&Resource> {
        Some(&self.resources[self.resources.binary_search_by(|resource| resource.file.as_str().cmp(file)).ok()?])
    }

    fn mark_nested_parts(&mut self) {
        let holder = |file: &str, mark: &str| {
            paths::ends_with(file, mark).then(|| file[..file.len() - mark.len()].trim_end_matches('/').to_owned())
        };
        let holders = |marks: &[&str]| -> HashSet<String> {
            let files = self.resources.iter().map(|resource| &resource.file);
            files.flat_map(|file| marks.iter().filter_map(|mark| holder(file, mark))).collect()
        };
        let (plugins, others) = (holders(&PLUGIN_MANIFESTS), holders(&[MANIFEST, ".git/", ".git"]));
        for resource in self.resources.iter_mut().filter(|_| !plugins.is_empty()) {
            let is_part = |path: &str| {
                PLUGIN_PARTS.iter().filter_map(|part| holder(path, part)).any(|folder| plugins.contains(&folder))
            };
            if matches!(resource.role, Role::Resource | Role::Dotfile) && paths::ancestors(&resource.file).any(is_part)
            {
                resource.role = Role::EntryPoint;
            }
        }
        // A repository of skills may have a `SKILL.md` at its top, and not all that is in it is that skill's.
        let is_collection = others.iter().any(|folder| paths::parent(folder) == "skills");
        self.nested = plugins
            .into_iter()
            .chain(others.into_iter().filter(|folder| is_collection || !folder.is_empty()))
            .collect();
    }
}

pub fn list(installed: &Installed, inventory: &Inventory) -> FileList {
    let mut walk = Walk { inventory, installed, files: FileList::default(), followed: HashSet::default() };
    match Folder::open(installed.root().into(), installed.real_root.clone()) {
        Ok(root) => walk.take(&[&root], &root),
        Err(_) => walk.files.gap = Some("its folder cannot be read".into()),
    }
    walk.files.resources.sort_unstable_by(|a, b| a.file.cmp(&b.file));
    let count = walk.files.resources.len();
    walk.files.resources.dedup_by(|a, b| a.file == b.file);
    if walk.files.resources.len() < count {
        walk.files.gap = Some("two of its files have names that differ only in bytes that are not text".into());
    }
    walk.files.mark_nested_parts();
    walk.files
}

struct Walk<'a> {
    inventory: &'a Inventory,
    installed: &'a Installed,
    files: FileList,
    /// Where the links to folders have led so far.
    followed: HashSet<String>,
}

impl Walk<'_> {
    /// `way` is the folders that lead to `folder`, and itself.
    fn take(&mut self, way: &[&Folder], folder: &Folder) {
        for entry in &folder.entries {
            let file = paths::below(&folder.path_of(entry), self.installed.root()).unwrap_or_default().to_owned();
            match entry.kind {
                _ if self.files.resources.len() == MAX_FILES => {
                    self.files.gap = Some(format!("the skill has over {MAX_FILES} files"));
                    return;
                }
                None => self.files.broken_links.push(file),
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
        if file_kinds::holds_dependencies(&entry.name, |_| false) {
            return self.add(file + "/", folder, entry);
        }
        match folder.enter(entry).ok().filter(|_| way.len() < MAX_DEPTH) {
            Some(inner) if inner.has(MANIFEST) && self.inventory.at(&inner.path).is_some() => {}
            Some(inner) if inner.is_dependencies() => self.add(file + "/", folder, entry),
            Some(inner) => self.take(&[way, &[&inner]].concat(), &inner),
            None => self.files.gap = Some(format!("{file} cannot be read")),
        }
    }

    fn add(&mut self, file: String, folder: &Folder, entry: &Entry) {
        let Ok(metadata) = entry.metadata() else {
            self.files.gap = Some(format!("{file} cannot be read"));
            return;
        };
        let times = [metadata.created(), metadata.modified()].into_iter().flatten();
        let real = folder.real_path_of(entry);
        let is_linked = paths::below(&real, &self.installed.real_root) != Some(file.trim_end_matches('/'));
        self.files.resources.push(Resource {
            exact_path: entry.exact_path(),
            role: Role::of(&file),
            modified: metadata.modified().map_or(Timestamp::MAX, calendar::of_system_time),
            has_hard_links: disk::has_hard_links(&metadata),
            bytes: if metadata.is_file() { metadata.len() } else { 0 },
            appeared: times.map(calendar::of_system_time).min().unwrap_or_default(),
            target: is_linked.then_some(real),
            file,
        });
    }
}
