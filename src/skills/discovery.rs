//! Finds skills and command files where the agents look for them.

use std::path::Path;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::identity::{self, Identity};
use super::inventory::{Installed, Inventory, Stray, StrayKind};
use super::search::{Found, Search};
use super::{MANIFEST, repository, settings};
use crate::locations::Locations;
use crate::paths;
use crate::words::Agent;

const CODEX_DEPTH: usize = 6;
const NAMED_FOLDER_DEPTH: usize = 10;
const COMMAND_DEPTH: usize = 6;

impl Inventory {
    /// The skills offered in the working folder. Other projects are added as transcripts name them.
    pub fn discover(locations: &Locations) -> Self {
        let mut inventory = Self::empty(locations);
        for file in
            locations.claude.iter().flat_map(|config| settings::FILE_NAMES.map(|name| format!("{config}/{name}")))
        {
            let json = inventory.read_json(&file);
            inventory.settings.absorb(&json);
        }
        inventory.add_config(&format!("{}/.claude", locations.managed), Agent::Claude);
        inventory.add_config(&locations.managed, Agent::Claude);
        for config in &locations.claude {
            inventory.add_config(config, Agent::Claude);
        }
        inventory.add_config(&format!("{}/.agents", locations.home), Agent::Codex);
        inventory.add_config(&locations.codex, Agent::Codex);
        inventory.add_plugins();
        inventory.mark_installer_managed();
        inventory.add_working_folder(&locations.working);
        inventory
    }

    /// Adds every skill at or under a folder that the user named.
    pub fn add_named_folder(&mut self, folder: &str) -> usize {
        let found = self.find_skills(folder, 0, NAMED_FOLDER_DEPTH, true);
        self.named_folders.insert(folder.into());
        let plugin_roots: Vec<_> = found.par_iter().map(|skill| super::plugins::root_above(skill)).collect();
        for (skill, plugin_root) in found.iter().zip(plugin_roots) {
            let shape = identity::shape_of(skill, &self.locations);
            let is_claudes =
                shape.as_ref().is_some_and(|shape| paths::ends_with(paths::parent(shape.folder), ".claude/skills"));
            let identity = match shape {
                Some(shape) if shape.folder == skill => shape.identity,
                _ if is_claudes => {
                    self.strays.insert(Stray { path: format!("{skill}/{MANIFEST}"), kind: StrayKind::TooDeep });
                    continue;
                }
                _ => self.identify_unshaped(skill, None),
            };
            let mut installed = Installed::folder(skill, None);
            installed.plugin_root = plugin_root.map(str::to_owned);
            self.add(identity, installed, "");
        }
        found.len()
    }

    pub(super) fn add_project_skills(&mut self, cwd: &str) {
        let Some(cwd) = repository::existing_part(cwd).filter(|cwd| !self.visited.contains(*cwd)) else { return };
        let root = repository::root(cwd);
        for folder in paths::ancestors(cwd) {
            // A home folder's skills are personal, and another user's are not ours to read.
            if self.locations.home_of(folder) == Some(folder) || !self.visited.insert(folder.into()) {
                break;
            }
            self.add_config(&format!("{folder}/.claude"), Agent::Claude);
            self.add_config(&format!("{folder}/.agents"), Agent::Codex);
            self.add_config(&format!("{folder}/.codex"), Agent::Codex);
            if Some(folder) == root {
                break;
            }
        }
    }

    fn add_config(&mut self, config: &str, agent: Agent) {
        if !Path::new(config).is_dir() || !self.configs.insert(config.into()) {
            return;
        }
        let skills = format!("{config}/skills");
        for folder in self.find_skills(&skills, 1, if agent == Agent::Codex { CODEX_DEPTH } else { 3 }, false) {
            let relative = paths::below(&folder, &skills).unwrap_or_default();
            let is_synced = relative.starts_with("synced/");
            if agent == Agent::Claude && relative.contains('/') && !is_synced {
                self.strays.insert(Stray { path: format!("{folder}/{MANIFEST}"), kind: StrayKind::TooDeep });
                continue;
            }
            let shape = identity::shape_of(&folder, &self.locations).filter(|shape| shape.folder == folder);
            let identity = shape.map(|shape| shape.identity).unwrap_or_else(|| Identity {
                name: paths::name(&folder).into(),
                ..Identity::in_config(config, relative, false, &self.locations)
            });
            let mut installed = Installed::folder(&folder, Some(agent));
            installed.manager = match identity.scope {
                crate::words::Scope::Managed => Some("your organisation".into()),
                crate::words::Scope::Bundled => Some("Codex".into()),
                _ => is_synced.then(|| "your account's skill sync".into()),
            };
            self.add(identity, installed, "");
        }
        if agent == Agent::Claude {
            for (name, file) in commands_in(&format!("{config}/commands")) {
                self.add(Identity::in_config(config, &name, true, &self.locations), Installed::command(&file), "");
            }
        }
    }

    /// The skill folders between two depths under `folder`. The search stops at each one.
    pub(super) fn find_skills(&mut self, folder: &str, least: usize, most: usize, is_named: bool) -> Vec<String> {
        let mut skills = Vec::new();
        for found in (Search { least, most, is_named }).under(folder) {
            match found {
                Found::Skill(folder) => skills.push(folder),
                Found::Stray(stray) => drop(self.strays.insert(stray)),
                Found::Unreadable(path, cause) => drop(self.problems.insert(path, cause.to_string())),
            }
        }
        skills
    }

    fn mark_installer_managed(&mut self) {
        let agents = format!("{}/.agents", self.locations.home);
        let lock = self.read_json(&format!("{agents}/.skill-lock.json"));
        for (name, entry) in lock["skills"].as_object().into_iter().flatten() {
            let copies = self.locations.claude.iter().chain([&agents]).map(|config| format!("{config}/skills/{name}"));
            for skill in copies.filter_map(|folder| self.at(&folder)).collect::<Vec<_>>() {
                if let Some(installed) = &mut self.skills[skill].installed {
                    installed.manager =
                        Some(format!("an installer (from {})", entry["source"].as_str().unwrap_or("a repository")));
                }
            }
        }
    }
}

/// Each command file under `folder`, with its name. Subfolders join with `:`.
pub(super) fn commands_in(folder: &str) -> Vec<(String, String)> {
    let walk = WalkDir::new(folder).follow_links(true).max_depth(COMMAND_DEPTH).sort_by_file_name();
    let files =
        walk.into_iter().flatten().filter(|entry| entry.file_type().is_file()).map(|entry| paths::of(entry.path()));
    let named = |file: String| {
        let relative = paths::below(&file, folder).filter(|rest| !rest.is_empty()).unwrap_or(paths::name(&file));
        Some((relative.strip_suffix(".md")?.replace('/', ":"), file))
    };
    files.filter_map(named).collect()
}
