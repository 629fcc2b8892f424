//! Which skills each agent tells the model of, by its own settings and rules.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::identity::{Identity, SkillId};
use super::inventory::{Installed, Inventory};
use crate::agents::Agent;
use crate::agents::client::{Candidate, Problems, Settings, Standing};
use crate::paths;
use crate::words::Scope;

/// How one agent treats one skill.
#[derive(Clone)]
pub struct Entry {
    pub agent: Agent,
    /// In the folder that was asked about.
    pub here: Standing,
    /// In the skill's own project, or here if it has none.
    pub at_home: Standing,
    /// The settings that decide `at_home`.
    pub settings: Arc<dyn Settings>,
    /// The skill of the same name that wins over it there.
    pub shadowed_by: Option<SkillId>,
}

pub struct Listings {
    by_skill: HashMap<SkillId, Vec<Entry>>,
    settings: HashMap<(Agent, String), Arc<dyn Settings>>,
    folder: String,
}

pub fn candidate<'a>(identity: &'a Identity, installed: &'a Installed) -> Candidate<'a> {
    // A plugin that lies in a named folder is installed nowhere, so no setting switches it.
    let plugin = installed.plugin.as_deref().filter(|_| !installed.agents.is_empty());
    Candidate { name: &identity.name, manifest: &installed.manifest, document: installed.document(), plugin }
}

fn agents_of(installed: &Installed) -> Vec<Agent> {
    if installed.agents.is_empty() { vec![Agent::DEFAULT] } else { installed.agents.iter().collect() }
}

/// The project whose sessions alone can have a skill. That is `folder`'s, if it can have it.
fn own_project<'a>(identity: &'a Identity, installed: &'a Installed, folder: &str) -> Option<&'a str> {
    let of_plugin = installed.plugin.iter().flat_map(|plugin| &plugin.projects);
    let projects: Vec<&String> = identity.project.iter().chain(of_plugin).collect();
    let is_here = |project: &&&String| paths::below(folder, project).is_some();
    projects.iter().find(is_here).or(projects.first()).map(|project| project.as_str())
}

impl Listings {
    /// As of a session that starts in `folder`.
    pub fn of(inventory: &Inventory, folder: &str) -> Self {
        let checkout = super::repository::in_main_checkout(folder);
        let skills: Vec<_> = inventory.installed().collect();
        let home_of = |identity, installed| match own_project(identity, installed, &checkout) {
            Some(project) if paths::below(&checkout, project).is_none() && !installed.agents.is_empty() => project,
            _ => folder,
        };
        let mut settings: HashMap<(Agent, String), Arc<dyn Settings>> = HashMap::default();
        let homes = skills.iter().flat_map(|(identity, installed)| {
            agents_of(installed).into_iter().map(|agent| (agent, home_of(identity, installed)))
        });
        for (agent, folder) in Agent::all().map(|agent| (agent, folder)).chain(homes) {
            let read = || agent.settings(inventory.locations(), folder, &mut Problems::default()).into();
            settings.entry((agent, folder.into())).or_insert_with(read);
        }
        let mut namesakes: HashMap<(&str, Option<&str>), Vec<_>> = HashMap::default();
        for (identity, installed) in &skills {
            namesakes
                .entry((&identity.name, identity.project.as_deref()))
                .or_default()
                .push((identity.as_ref(), *installed));
        }
        let entries = |at: usize| {
            let (identity, installed) = skills[at];
            let home = home_of(identity, installed);
            let entry = |agent: Agent| {
                let settings = settings[&(agent, home.to_owned())].clone();
                let places = [None].into_iter().chain(paths::ancestors(home).map(Some));
                let rivals = places.filter_map(|project| namesakes.get(&(&*identity.name, project))).flatten();
                let shadowed_by =
                    winner(agent, rivals).filter(|winner| winner.id != identity.id && installed.agents.contains(agent));
                let at_home = if shadowed_by.is_some() {
                    Standing::Off
                } else {
                    settings.standing(&candidate(identity, installed))
                };
                let here = if home == folder { at_home } else { Standing::Off };
                Entry { agent, here, at_home, settings, shadowed_by: shadowed_by.map(|winner| winner.id.clone()) }
            };
            (identity.id.clone(), agents_of(installed).into_iter().map(entry).collect())
        };
        let by_skill = (0..skills.len()).into_par_iter().map(entries).collect::<Vec<_>>().into_iter().collect();
        Self { by_skill, settings, folder: folder.into() }
    }

    /// One for each agent that has the skill.
    pub fn entries(&self, skill_id: &str) -> &[Entry] {
        self.by_skill.get(skill_id).map_or(&[], Vec::as_slice)
    }

    /// In the folder that was asked about.
    pub fn settings(&self, agent: Agent) -> &dyn Settings {
        &*self.settings[&(agent, self.folder.clone())]
    }
}

/// Of skills with one name, managed beats personal, that beats project, and a skill beats a command.
fn winner<'a>(agent: Agent, rivals: impl Iterator<Item = &'a (&'a Identity, &'a Installed)>) -> Option<&'a Identity> {
    let rivals = rivals.filter(|(_, installed)| agent.facts().shadows_namesakes && installed.agents.contains(agent));
    let rank = |identity: &&'a Identity| -> (Scope, bool, &'a SkillId) {
        (identity.scope, identity.project.is_some(), &identity.id)
    };
    rivals.map(|(identity, _)| *identity).min_by_key(rank)
}

pub fn chars(standing: Standing) -> usize {
    if let Standing::Listed(chars) = standing { chars } else { 0 }
}
