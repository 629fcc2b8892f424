//! Searches a tree of folders for skills, and for what looks like a skill and is none.

use std::io::{self, ErrorKind};

use rayon::prelude::*;

use super::folders::{self, Entry, Folder};
use super::{MANIFEST, set_aside};
use crate::paths;

/// Something in a skills folder that looks like a skill and never loads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stray {
    pub path: String,
    pub kind: StrayKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StrayKind {
    BrokenLink,
    WrongCase,
    TooDeep,
}

pub struct SkillSearch {
    /// The depths at which a skill's folder may lie.
    pub least: usize,
    pub most: usize,
    /// The user named the tree, so it may be a whole repository.
    pub is_named: bool,
    /// It goes on inside a skill.
    pub finds_nested: bool,
}

pub enum Found {
    Skill(String),
    /// A folder that may be a plugin, going by the manifest's folder in it.
    Plugin(String),
    Stray(Stray),
    Unreadable(String, io::Error),
}

impl SkillSearch {
    pub fn under(&self, top: &str) -> Vec<Found> {
        match Folder::open(top.into(), paths::real_folder(top).unwrap_or_default()) {
            Ok(top) => self.within(&[], &top),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Vec::new(),
            Err(error) => vec![Found::Unreadable(top.into(), error)],
        }
    }

    fn within(&self, above: &[&Folder], folder: &Folder) -> Vec<Found> {
        let (depth, mut found) = (above.len(), Vec::new());
        // Worktrees hold copies, and the skills that tests use are often broken on purpose.
        let has_no_live_skills = self.is_named
            && (paths::ends_with(&folder.path, ".claude/worktrees")
                || set_aside::holds_fixtures(paths::name(&folder.path)));
        let is_plugin = depth == 1
            && folder.entries.iter().any(|entry| entry.name.starts_with('.') && entry.name.ends_with("-plugin"));
        found.extend(is_plugin.then(|| Found::Plugin(folder.path.clone())));
        if depth >= self.least
            && let Some(manifest) = folder.entries.iter().find(|entry| entry.name == MANIFEST)
        {
            found.push(match manifest.kind {
                Some(_) => Found::Skill(folder.path.clone()),
                None => Found::Stray(Stray { path: folder.path_of(manifest), kind: StrayKind::BrokenLink }),
            });
            // A repository may be a skill and hold more of them.
            let may_hold_more = self.finds_nested || (self.is_named && folder.has("skills"));
            if !may_hold_more {
                return found;
            }
        } else if depth > 0 && (folder.is_dependencies() || has_no_live_skills) {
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
        // At the top of a repository that has a `skills` folder, a link is something else.
        let holds_skills =
            || way.len() == 1 && folder.entries.iter().all(|other| other.name != "skills" && other.name != ".git");
        if entry.kind.is_none() && (paths::name(&folder.path) == "skills" || holds_skills()) {
            return vec![Found::Stray(Stray { path: folder.path_of(entry), kind: StrayKind::BrokenLink })];
        }
        let leads_back = |target: &String| folders::leads_back(target, way.iter().copied());
        if !entry.is_folder() || (self.finds_nested && entry.name.starts_with('.')) {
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

/// Each command file at or under a path, with its name. Subfolders join with `:`. A folder with a
/// `SKILL.md` is one command. In a plugin it takes in all that is under it, and elsewhere only its own files.
pub fn commands_in(folder: &str, is_plugin: bool) -> Vec<(String, String)> {
    const DEPTH: usize = 6;
    let walk = walkdir::WalkDir::new(folder).follow_links(true).max_depth(DEPTH).sort_by_file_name();
    let files: Vec<String> = walk
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| paths::of(entry.path()))
        .collect();
    let skills: Vec<&str> =
        files.iter().filter(|file| paths::name(file) == MANIFEST).map(|file| paths::parent(file)).collect();
    let named = |file: &String| {
        let relative = paths::below(file, folder).filter(|rest| !rest.is_empty()).unwrap_or(paths::name(file));
        let is_in =
            |skill: &&str| if is_plugin { paths::below(file, skill).is_some() } else { paths::parent(file) == *skill };
        let name = match relative.strip_suffix(&format!("/{MANIFEST}")) {
            Some(skill) => skill,
            None => relative.strip_suffix(".md").filter(|_| !skills.iter().any(is_in))?,
        };
        Some((name.replace('/', ":"), file.clone()))
    };
    files.iter().filter_map(named).collect()
}
