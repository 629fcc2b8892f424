//! Finds skills and command files where the agents look for them.

use std::path::Path;

use foldhash::HashSet;
use rayon::prelude::*;

use super::identity::{self, Identity};
use super::inventory::{Installed, Inventory};
use super::layout::Layout;
use super::search::{self, SkillSearch, Stray, StrayKind};
use super::{MANIFEST, plugins, repository};
use crate::agents::Agent;
use crate::agents::client::SkillFolder;
use crate::locations::Locations;
use crate::{disk, paths, privacy};

const NAMED_FOLDER_DEPTH: usize = 10;
/// A skill this far under a skills folder is reported, if that is too deep to load.
const STRAY_DEPTH: usize = 3;

impl Inventory {
    /// The skills offered in the working folder. Other projects are added as transcripts name them.
    pub fn discover(locations: &Locations) -> Self {
        let mut inventory = Self::empty(locations);
        inventory.add_for_each_agent(|agent| agent.skill_folders(locations));
        for (agent, config) in inventory.layout.configs.clone() {
            inventory.add_config(&config, agent);
        }
        for agent in Agent::all() {
            for plugin in agent.installed_plugins(locations, &mut inventory.problems) {
                inventory.add_plugin(agent, plugin);
            }
        }
        // Settings are read again where they are needed. This is so that a broken file is named.
        for (agent, _) in inventory.layout.agents.iter().filter(|(_, is_present)| *is_present) {
            agent.settings(locations, &locations.working, &mut inventory.problems);
        }
        let in_state = locations.folder_in("XDG_STATE_HOME").map(|state| format!("{state}/skills/.skill-lock.json"));
        for lock in in_state.into_iter().chain([locations.in_home(".agents/.skill-lock.json")]) {
            let configs = inventory.layout.configs.iter().map(|(_, config)| config.clone());
            inventory.mark_installed_by(&lock, &configs.chain([locations.in_home(".agents")]).collect::<Vec<_>>());
        }
        inventory.add_working_folders(&[&locations.working]);
        inventory
    }

    /// Adds every skill at or under a folder that the user named. Returns how many things it found.
    pub fn add_named_folder(&mut self, folder: &str) -> usize {
        let search = SkillSearch { least: 0, most: NAMED_FOLDER_DEPTH, is_named: true, finds_nested: false };
        let strays = self.strays.len();
        let (found, _) = self.find_skills(folder, search);
        self.named_folders.insert(folder.into());
        let holders: Vec<_> = found.par_iter().map(|skill| plugins::holding(skill)).collect();
        for (skill, plugin) in found.iter().zip(holders) {
            let shape = identity::shape_of(skill, &self.layout);
            let is_too_deep = match (&plugin, &shape) {
                (Some((agent, plugin)), _) => {
                    !plugins::loads(*agent, plugin, skill)
                        && paths::below(skill, &format!("{}/skills", plugin.root)).is_some()
                }
                (None, Some(shape)) => {
                    shape.folder != skill && !finds_nested_skills(paths::parent(paths::parent(shape.folder)))
                }
                (None, None) => false,
            };
            if is_too_deep {
                let is_left_out = plugin.as_ref().is_some_and(|(_, plugin)| plugins::picks_its_skills(plugin));
                self.strays.extend(
                    (!is_left_out).then(|| Stray { path: format!("{skill}/{MANIFEST}"), kind: StrayKind::TooDeep }),
                );
                if plugin.is_none() {
                    continue;
                }
            }
            let identity = shape.filter(|shape| shape.folder == skill).map(|shape| shape.identity);
            let identity = identity.unwrap_or_else(|| self.identify_unshaped(skill, None));
            let mut installed = Installed::folder(skill, None);
            (installed.plugin, installed.is_too_deep) = (plugin.map(|(_, plugin)| plugin), is_too_deep);
            self.add(identity, installed, "");
        }
        if let Some(top) = repository::root(folder) {
            self.mark_installed_in_project(top);
        }
        found.len() + self.strays.len() - strays
    }

    /// Adds the skills that a session started in each of these folders is offered.
    pub fn add_working_folders(&mut self, folders: &[&str]) {
        let (home, new) = (&self.locations().home, folders.par_iter().filter(|cwd| !self.projects.contains_key(**cwd)));
        let places: Vec<_> =
            new.map(|cwd| (*cwd, repository::in_main_checkout(cwd), repository::project_of(cwd, home))).collect();
        for (cwd, in_main_checkout, project) in places {
            self.add_project_skills(&in_main_checkout);
            self.add_project_skills(cwd);
            self.projects.insert(cwd.into(), project.into());
        }
    }

    fn add_project_skills(&mut self, cwd: &str) {
        if self.working_folders.contains(cwd) {
            return;
        }
        let Some(cwd) = repository::existing_part(cwd) else { return };
        let root = repository::root(cwd);
        for folder in paths::ancestors(cwd) {
            // A home folder's skills are personal, and another user's are not ours to read.
            if self.locations().home_of(folder) == Some(folder) || !self.working_folders.insert(folder.into()) {
                break;
            }
            let present: HashSet<&str> = Layout::agent_folder_names().collect();
            let present: HashSet<&str> =
                present.into_iter().filter(|name| Path::new(folder).join(name).is_dir()).collect();
            let configs_of = |agent: Agent| {
                let names = agent.facts().project_folders.iter().filter(|name| present.contains(**name));
                names.map(|name| format!("{folder}/{name}"))
            };
            self.add_for_each_agent(|agent| {
                configs_of(agent)
                    .map(|config| SkillFolder::new(format!("{config}/skills"), agent.facts().skill_depth))
                    .collect()
            });
            Agent::all().for_each(|agent| configs_of(agent).for_each(|config| self.add_config(&config, agent)));
            if !present.is_empty() {
                self.mark_installed_in_project(folder);
            }
            if Some(folder) == root {
                break;
            }
        }
    }

    /// An agent that is not on this machine gets only the folders that no other agent reads.
    fn add_for_each_agent(&mut self, folders_of: impl Fn(Agent) -> Vec<SkillFolder>) {
        let mut searched = HashSet::default();
        for (agent, is_present) in self.layout.agents.clone() {
            for folder in folders_of(agent) {
                if (searched.insert(folder.path.clone()) || is_present) && Path::new(&folder.path).is_dir() {
                    self.add_skill_folder(&folder, agent);
                }
            }
        }
    }

    fn add_skill_folder(&mut self, holder: &SkillFolder, agent: Agent) {
        let config = paths::ancestors(&holder.path)
            .find(|folder| paths::name(folder) == "skills")
            .map_or(&*holder.path, paths::parent);
        let finds_nested = agent.facts().skill_depth > 1;
        let search = SkillSearch { least: 1, most: holder.depth.max(STRAY_DEPTH), is_named: false, finds_nested };
        let (skills, plugins) = self.find_skills(&holder.path, search);
        for folder in skills {
            let relative = paths::below(&folder, &holder.path).unwrap_or_default();
            if relative.split('/').count() > holder.depth {
                // In a folder that agents share, it may be meant for another.
                let is_shared = agent.facts().project_folders[1..].contains(&paths::name(config));
                self.strays.extend(
                    (!is_shared).then(|| Stray { path: format!("{folder}/{MANIFEST}"), kind: StrayKind::TooDeep }),
                );
                continue;
            }
            let shape = identity::shape_of(&folder, &self.layout).filter(|shape| shape.folder == folder);
            let identity = shape.map(|shape| shape.identity).unwrap_or_else(|| Identity {
                name: paths::name(&folder).into(),
                ..Identity::in_config(config, relative, false, &self.layout)
            });
            let mut installed = Installed::folder(&folder, Some(agent));
            installed.manager = holder.owner.map(Into::into);
            self.add(identity, installed, "");
        }
        for root in plugins.iter().filter(|_| !finds_nested) {
            if let Some(mut plugin) = agent.plugin_at(root, &mut self.problems) {
                plugin.projects.extend(Identity::in_config(config, "", false, &self.layout).project);
                self.add_plugin(agent, plugin);
            }
        }
        self.add_config(config, agent);
    }

    fn add_config(&mut self, config: &str, agent: Agent) {
        let is_new = self.searched_configs.insert((agent, config.into()));
        if !is_new || !(self.configs.contains(config) || Path::new(config).is_dir()) {
            return;
        }
        self.configs.insert(config.into());
        for (name, file) in agent.command_folder(config).iter().flat_map(|folder| search::commands_in(folder, false)) {
            self.add(Identity::in_config(config, &name, true, &self.layout), Installed::command(&file, agent), "");
        }
    }

    fn mark_installed_in_project(&mut self, project: &str) {
        let lock = format!("{project}/skills-lock.json");
        if Path::new(&lock).is_file() {
            let configs = Layout::agent_folder_names().map(|name| format!("{project}/{name}"));
            self.mark_installed_by(&lock, &configs.collect::<Vec<_>>());
        }
    }

    /// Marks the skills that an installer's lock file names, in whichever of the config folders they are.
    fn mark_installed_by(&mut self, lock: &str, configs: &[String]) {
        let lock = self.problems.or_noted(lock, disk::read_json(lock));
        for (name, entry) in lock["skills"].as_object().into_iter().flatten() {
            let source = entry["source"].as_str().map_or("a repository".into(), privacy::without_credentials);
            for skill in
                configs.iter().filter_map(|config| self.at(&format!("{config}/skills/{name}"))).collect::<Vec<_>>()
            {
                if let Some(installed) = &mut self.skills[skill].installed {
                    installed.manager = Some(format!("an installer (from {source})"));
                }
            }
        }
    }
}

/// Whether the agent that a config folder is named after finds skills deeper than `skills/NAME`.
fn finds_nested_skills(config: &str) -> bool {
    let owner = Agent::all().find(|agent| agent.facts().project_folders.contains(&paths::name(config)));
    owner.is_none_or(|agent| agent.facts().skill_depth > 1)
}
