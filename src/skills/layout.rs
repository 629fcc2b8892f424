//! Where this machine's agents keep their configuration.

use std::path::Path;

use crate::agents::Agent;
use crate::locations::Locations;
use crate::paths;

#[derive(Clone, Debug)]
pub struct Layout {
    pub locations: Locations,
    /// The user's config folders, whether or not they exist.
    pub configs: Vec<(Agent, String)>,
    /// Every agent, those that have a config folder here first.
    pub agents: Vec<(Agent, bool)>,
}

impl Layout {
    pub fn new(locations: &Locations) -> Self {
        let folders = |agent: Agent| agent.config_folders(locations).into_iter().map(move |folder| (agent, folder));
        let configs: Vec<_> = Agent::all().flat_map(folders).collect();
        let is_present = |agent| configs.iter().any(|(own, folder)| *own == agent && Path::new(folder).is_dir());
        let mut agents: Vec<_> = Agent::all().map(|agent| (agent, is_present(agent))).collect();
        agents.sort_by_key(|(_, is_present)| !is_present);
        Self { locations: locations.clone(), configs, agents }
    }

    /// The names of the folders that hold `skills` in a project, and mostly in a home too.
    pub fn agent_folder_names() -> impl Iterator<Item = &'static str> {
        Agent::all().flat_map(|agent| agent.facts().project_folders).copied()
    }

    pub fn is_own_config(&self, folder: &str) -> bool {
        self.configs.iter().any(|(_, config)| config == folder)
    }

    pub fn is_config(&self, folder: &str) -> bool {
        Self::agent_folder_names().any(|name| name == paths::name(folder)) || self.is_own_config(folder)
    }

    /// Whether it is an agent's second or later config folder.
    pub fn is_further_config(&self, folder: &str) -> bool {
        self.configs.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[1].1 == folder)
    }
}
