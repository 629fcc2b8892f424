//! Searches a tree of folders for skills, and for what looks like a skill and is none.

use std::io::{self, ErrorKind};

use rayon::prelude::*;

use super::MANIFEST;
use super::folders::{self, Entry, Folder};
use super::inventory::{Stray, StrayKind};
use crate::paths;

pub struct Search {
    /// The depths at which a skill's folder may lie.
    pub least: usize,
    pub most: usize,
    /// The user named the tree, so it may be a whole repository.
    pub is_named: bool,
}

pub enum Found {
    Skill(String),
    Stray(Stray),
    Unreadable(String, io::Error),
}

impl Search {
    pub fn under(&self, top: &str) -> Vec<Found> {
        match Folder::open(top.into(), paths::real(top).unwrap_or_default()) {
            Ok(top) => self.within(&[], &top),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Vec::new(),
            Err(error) => vec![Found::Unreadable(top.into(), error)],
        }
    }

    fn within(&self, above: &[&Folder], folder: &Folder) -> Vec<Found> {
        let (depth, mut found) = (above.len(), Vec::new());
        let is_copies = self.is_named && paths::ends_with(&folder.path, ".claude/worktrees");
        if depth >= self.least && folder.has(MANIFEST) {
            found.push(Found::Skill(folder.path.clone()));
            // A repository may be a skill and hold more of them.
            if !(self.is_named && folder.has("skills")) {
                return found;
            }
        } else if depth > 0 && (folder.is_dependencies() || is_copies) {
            return found;
        } else if let Some(entry) = folder.entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(MANIFEST))
            && depth >= self.least
            && (depth <= 1 || paths::name(paths::parent(&folder.path)) == "skills")
        {
            found.push(Found::Stray(Stray { path: folder.path_of(entry), kind: StrayKind::WrongCase }));
        }
        if depth < self.most {
            let way = [above, &[folder]].concat();
            found.par_extend(folder.entries.par_iter().flat_map_iter(|entry| self.at(&way, folder, entry)));
        }
        found
    }

    fn at(&self, way: &[&Folder], folder: &Folder, entry: &Entry) -> Vec<Found> {
        if entry.kind.is_none() && (way.len() == 1 || paths::name(&folder.path) == "skills") {
            return vec![Found::Stray(Stray { path: folder.path_of(entry), kind: StrayKind::BrokenLink })];
        }
        let leads_back = |target: &String| folders::leads_back(target, way.iter().copied());
        if !entry.is_folder() {
            return Vec::new();
        }
        match folder.enter(entry) {
            // A repository that is one skill may install itself with a link to its own root.
            Ok(inner) if entry.target.as_ref().is_some_and(leads_back) => {
                Vec::from_iter(inner.has(MANIFEST).then_some(Found::Skill(inner.path)))
            }
            Ok(inner) => self.within(way, &inner),
            Err(error) => vec![Found::Unreadable(folder.path_of(entry), error)],
        }
    }
}
