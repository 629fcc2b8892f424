//! What every transcript of one run is read with.

use std::collections::BTreeMap;

use super::actions;
use super::call_disk::Today;
use super::injections::Injections;
use super::transcript::Transcript;
use super::watched::Watched;
use crate::agents::Agent;
use crate::agents::action::Reading;
use crate::memo::Memo;
use crate::paths;
use crate::skill_paths::SkillPathFilter;
use crate::skills::layout::Layout;
use crate::skills::{Inventory, repository};

/// Raise this when a change makes the same transcript give other observations, so that stored
/// transcripts are read again. A test fails until it is raised.
pub const READING_RULES: u64 = 6;

pub struct Observer {
    pub filter: SkillPathFilter,
    /// Differs whenever the same transcript might give other observations.
    pub rules: u64,
    today: Today,
    projects: Memo<String>,
}

impl Observer {
    pub fn new(inventory: &Inventory, watched: &Watched) -> Self {
        let mut commands: BTreeMap<String, Vec<(String, bool)>> = BTreeMap::new();
        for (command, target) in &watched.commands {
            commands
                .entry(paths::name(command).into())
                .or_default()
                .push((target.clone(), paths::is_same_place(command, target)));
        }
        let names =
            commands.keys().map(String::as_str).chain(Layout::agent_folder_names().map(|name| -> &str { name }));
        let rules = format!("{READING_RULES} {:?} {:?}", watched.folders, watched.commands);
        Self {
            filter: SkillPathFilter::new(inventory.locations(), watched.folders.clone(), names),
            rules: xxhash_rust::xxh3::xxh3_64(rules.as_bytes()),
            today: Today {
                injections: Injections::new(inventory),
                layout: inventory.layout.clone(),
                commands,
                entries: Memo::default(),
                real_folders: Memo::default(),
            },
            projects: Memo::default(),
        }
    }

    /// `earlier` is what history has for the same file.
    pub fn observe(&self, agent: Agent, mut reading: Reading, earlier: Option<&Transcript>) -> Transcript {
        for span in &mut reading.sessions.spans {
            let project =
                self.projects.get(&span.cwd, || repository::project_of(&span.cwd, &self.filter.locations.home));
            span.project = Some(project).filter(|project| *project != span.cwd);
        }
        actions::observe(agent, reading, earlier, &self.today, &self.filter)
    }
}
