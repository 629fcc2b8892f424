//! Texts outside every skill that can lead into one: agents, commands, memory files and hooks.

use std::collections::BTreeMap;
use std::path::Path;

use walkdir::WalkDir;

use super::SkillFiles;
use super::index::Index;
use super::mentions::Style;
use super::resolve::{Hit, Source};
use crate::skills::roles::{self, Role};
use crate::skills::{Inventory, settings};
use crate::words::Scope;
use crate::{disk, paths};

const FOLDERS: [&str; 7] = ["agents", "commands", "hooks", "rules", "output-styles", "workflows", "prompts"];
const PLUGIN_FOLDERS: [&str; 5] = ["scripts", "bin", "lib", "references", "shared"];
const MEMORY_FILES: [&str; 3] = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];
const MAX_FILES_IN_FOLDER: usize = 5_000;

pub struct Outside {
    pub path: String,
    close_skills: Vec<usize>,
}

impl Outside {
    pub fn hits(&self, index: &Index) -> Vec<Hit> {
        let Ok(mut text) = disk::read_text(&self.path) else { return Vec::new() };
        let name = paths::name(&self.path);
        if settings::FILE_NAMES.contains(&name) {
            // Permissions name scripts too, but allowing one does not lead to it.
            text = text
                .lines()
                .map(|line| if line.contains("\"command\"") { line } else { "" })
                .collect::<Vec<_>>()
                .join("\n");
        }
        let is_hook = name.ends_with(".json") || (self.path.contains("/hooks/") && !roles::is_prose(name));
        let style = if is_hook {
            Style::Hook
        } else if roles::is_prose(name) {
            Style::Prose
        } else {
            Style::Script
        };
        index.hits(
            &Source {
                skill: None,
                file: name,
                style,
                close_skills: &self.close_skills,
                vocabulary: &index.vocabulary(None),
            },
            &text,
        )
    }
}

pub fn sources(inventory: &Inventory, skills: &[SkillFiles]) -> Vec<Outside> {
    // Each folder to look in, with the skills that are shipped in it as a plugin or repository.
    let mut roots: BTreeMap<&str, Vec<usize>> =
        inventory.configs.iter().map(|config| (config.as_str(), Vec::new())).collect();
    for (at, skill) in skills.iter().enumerate() {
        let holder = paths::parent(skill.installed.root());
        let beside = (paths::name(holder) == "skills").then(|| paths::parent(holder));
        if let Some(root) = skill.installed.plugin_root.as_deref().or(beside) {
            roots
                .entry(root)
                .or_default()
                .extend(matches!(skill.identity.scope, Scope::Plugin | Scope::Other).then_some(at));
        }
    }
    let mut sources = BTreeMap::new();
    for (root, close_skills) in roots {
        let mut files: Vec<String> = Vec::new();
        let owner = paths::name(root).starts_with('.').then(|| paths::parent(root));
        for folder in [Some(root), owner].into_iter().flatten() {
            files.extend(MEMORY_FILES.iter().chain(&[".mcp.json"]).map(|name| format!("{folder}/{name}")));
        }
        files.extend(
            settings::FILE_NAMES
                .iter()
                .chain(&["hooks.json", ".claude-plugin/plugin.json"])
                .map(|name| format!("{root}/{name}")),
        );
        for folder in FOLDERS.iter().chain(PLUGIN_FOLDERS.iter().filter(|_| !close_skills.is_empty())) {
            let walk = WalkDir::new(format!("{root}/{folder}"))
                .follow_links(true)
                .max_depth(6)
                .sort_by_file_name()
                .into_iter();
            let walk =
                walk.filter_entry(|entry| !entry.file_type().is_dir() || !roles::is_dependency_folder(entry.path()));
            let found = walk.flatten().take(MAX_FILES_IN_FOLDER).map(|entry| paths::of(entry.path()));
            files.extend(found.filter(|file| Role::of(paths::below(file, root).unwrap_or_default()) == Role::Resource));
        }
        for path in files.into_iter().filter(|path| Path::new(path).is_file() && inventory.locate(path).is_none()) {
            sources.entry(path).or_insert_with(|| close_skills.clone());
        }
    }
    sources.into_iter().map(|(path, close_skills)| Outside { path, close_skills }).collect()
}
