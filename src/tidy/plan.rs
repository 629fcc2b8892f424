//! What `tidy` would do: put away removable files, hide idle skills and disable idle plugins.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use super::change::{Action, Before, Deed, Moved, Named, Switched};
use crate::agents::client::{Problems, Standing, Switch};
use crate::agents::{Agent, AgentSet};
use crate::analysis::unused::{Fate, UnusedSkill};
use crate::analysis::usage::Labels;
use crate::analysis::{Dataset, Filter};
use crate::calendar::Timestamp;
use crate::skills::{SkillId, listing, repository};
use crate::{paths, phrase};

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub action: Action,
    pub target: String,
    pub reason: String,
    pub bytes: Option<u64>,
    /// Saved in each session.
    pub tokens: Option<u64>,
    /// The file that moves, or the settings that change.
    pub path: Option<String>,
    #[serde(skip)]
    pub(super) skills: Vec<Named>,
    /// None where the skills are on other machines.
    #[serde(skip)]
    pub(super) deeds: Vec<Deed>,
    /// When the file that was judged had last been modified.
    #[serde(skip)]
    pub(super) modified: Timestamp,
}

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// Idle skills that it cannot act on, by the reason.
    pub left_alone: BTreeMap<String, Vec<String>>,
}

impl Default for Step {
    fn default() -> Self {
        let (target, reason, skills, deeds) = Default::default();
        Self {
            action: Action::PutAway,
            target,
            reason,
            bytes: None,
            tokens: None,
            path: None,
            skills,
            deeds,
            modified: 0,
        }
    }
}

impl Step {
    pub fn skill_count(&self) -> usize {
        self.skills.len()
    }

    /// The most that these save in a session of any one agent.
    pub fn tokens_a_session(steps: &[&Self]) -> u64 {
        let saved_for = |agent| steps.iter().filter_map(|step| step.tokens_for(agent)).sum();
        Agent::all().map(saved_for).max().unwrap_or(0)
    }

    fn tokens_for(&self, agent: Agent) -> Option<u64> {
        let saved = |deed: &Deed| match deed {
            Deed::Switched(switched) if switched.agents.allows(agent) => Some(switched.tokens),
            _ => None,
        };
        if self.deeds.is_empty() { self.tokens } else { self.deeds.iter().filter_map(saved).max() }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.action, &self.target, &self.path, self.modified)
            == (other.action, &other.target, &other.path, other.modified)
    }
}

impl Plan {
    pub fn add_files(&mut self, dataset: &Dataset, filter: &Filter) -> Result<()> {
        let (removable, labels) = (dataset.removable()?, dataset.labels()?);
        let on_disk: HashMap<&str, _> = dataset
            .tables
            .local
            .catalog()
            .graph
            .skills
            .iter()
            .map(|skill| (&*skill.identity.id, &skill.files))
            .collect();
        for row in dataset.dead(filter, None)?.rows.into_iter().map(|row| row.file) {
            let resource = on_disk.get(&*row.skill_id).and_then(|files| files.get(&row.file));
            let Some((path, resource)) = removable.get(&row.skill_id, &row.file).ok().zip(resource) else { continue };
            // A skill is often installed through a link, and the journal needs the file's true place.
            let path = &dunce::canonicalize(path).unwrap_or_else(|_| path.clone());
            self.steps.push(Step {
                target: format!("{}/{}", labels.of(&row.skill_id, &row.skill), row.file),
                reason: "nothing leads to it".into(),
                bytes: Some(resource.bytes),
                path: Some(path.to_string_lossy().into()),
                deeds: vec![Deed::Moved(Moved::new(&row.file, path, resource.bytes))],
                modified: resource.modified,
                skills: vec![Named { skill_id: row.skill_id.as_str().into(), name: row.skill }],
                ..Step::default()
            });
        }
        Ok(())
    }

    pub fn add_skills(&mut self, dataset: &Dataset, filter: &Filter) -> Result<()> {
        let (unused, labels) = (dataset.unused_skills(filter)?, dataset.labels()?);
        let idle: Vec<&UnusedSkill> = unused.iter().filter(|skill| skill.idle).collect();
        for group in idle.chunk_by(|a, b| a.fate == Fate::DisablePlugin && a.advice == b.advice) {
            let is_whole = || {
                dataset.unused().is_ok_and(|all| {
                    all.values().filter(|skill| skill.plugin == group[0].plugin).count() == group.len()
                })
            };
            let step = match group[0].fate {
                Fate::Hide => switch_off(group, dataset, filter, &labels),
                Fate::DisablePlugin if is_whole() => switch_off(group, dataset, filter, &labels),
                Fate::DisablePlugin => Err("the filters leave out other skills of the same plugin".into()),
                _ => Err(group[0].advice.clone()),
            };
            match step {
                Ok(step) => self.steps.push(step),
                Err(reason) => self
                    .left_alone
                    .entry(reason)
                    .or_default()
                    .extend(group.iter().map(|skill| labels.of(&skill.skill_id, &skill.skill).into())),
            }
        }
        Ok(())
    }
}

/// `skills` are one skill, or all of one plugin's.
fn switch_off(skills: &[&UnusedSkill], dataset: &Dataset, filter: &Filter, labels: &Labels) -> Result<Step, String> {
    let (first, tokens) = (skills[0], skills.iter().map(|skill| skill.listing_tokens).sum());
    let sessions = phrase::count(skills.iter().map(|skill| skill.chances).min().unwrap_or(0), "session");
    let (action, target, mut reason) = match &first.plugin {
        Some(plugin) => (
            Action::DisablePlugin,
            plugin.as_str(),
            format!("its {} went unused in {sessions}", phrase::count(skills.len(), "skill")),
        ),
        None => (Action::Hide, labels.of(&first.skill_id, &first.skill), format!("never used in {sessions}")),
    };
    if skills.iter().any(|skill| skill.description_dropped) {
        reason += ", though the listing had no room for its description";
    }
    let (deeds, still_listing) =
        if dataset.tables.exports.is_some() { Default::default() } else { switches(first, tokens, dataset, filter)? };
    if !still_listing.is_empty() {
        let titles: Vec<&str> = still_listing.iter().map(|agent| agent.facts().title).collect();
        reason += &format!("; it stays listed in {}", titles.join(" and "));
    }
    Ok(Step {
        action,
        target: target.into(),
        reason,
        tokens: deeds.iter().map(|deed| deed.tokens).max().or(Some(tokens)),
        path: deeds.first().map(|deed| deed.switch.file.clone()),
        skills: skills
            .iter()
            .map(|skill| Named { skill_id: skill.skill_id.clone(), name: skill.skill.clone() })
            .collect(),
        deeds: deeds.into_iter().map(Box::new).map(Deed::Switched).collect(),
        ..Step::default()
    })
}

/// One for each agent that lists the skill, and for each project that its plugin is installed for. Also
/// the agents that have no such switch.
fn switches(
    skill: &UnusedSkill,
    tokens: u64,
    dataset: &Dataset,
    filter: &Filter,
) -> Result<(Vec<Switched>, AgentSet), String> {
    let (inventory, mut found, mut refusals) = (dataset.inventory(), Vec::new(), Vec::new());
    let known = inventory.get(&skill.skill_id).and_then(|own| Some((&own.identity, own.installed.as_ref()?)));
    let (identity, installed) = known
        .filter(|(_, installed)| !installed.agents.is_empty())
        .ok_or("no agent on this machine has it installed")?;
    let of_plugin = installed.plugin.iter().flat_map(|plugin| &plugin.projects);
    let projects: Vec<Option<&String>> = identity.project.iter().chain(of_plugin).map(Some).collect();
    let entries = dataset.tables.local.listings().entries(&skill.skill_id).iter();
    for entry in entries.filter(|entry| {
        matches!(entry.at_home, Standing::Listed(_)) && filter.agent.is_none_or(|agent| agent == entry.agent)
    }) {
        for project in if projects.is_empty() { &[None] } else { projects.as_slice() } {
            let settings = match project {
                Some(project) if projects.len() > 1 => {
                    entry.agent.settings(inventory.locations(), project, &mut Problems::default()).into()
                }
                _ => entry.settings.clone(),
            };
            let switch = settings.switch_off(&listing::candidate(identity, installed), project.is_some());
            let switch = match switch.and_then(|switch| if_harmless(switch, entry.agent, *project, dataset)) {
                Ok(switch) => switch,
                Err(reason) => {
                    refusals.push((entry.agent, reason));
                    continue;
                }
            };
            let own_tokens = if skill.plugin.is_some() {
                tokens
            } else {
                dataset.assumptions().tokens(listing::chars(entry.at_home) as u64)
            };
            found.push(Switched {
                switch,
                tokens: own_tokens,
                agents: [entry.agent].into_iter().collect(),
                project: project.cloned(),
                before: Before::default(),
            });
        }
    }
    if found.is_empty() {
        return Err(refusals.into_iter().next().map_or("that agent does not list it".into(), |(_, reason)| reason));
    }
    Ok((found, refusals.into_iter().map(|(agent, _)| agent).collect()))
}

/// The switch, or why `tidy` must not set it.
fn if_harmless(switch: Switch, agent: Agent, project: Option<&String>, dataset: &Dataset) -> Result<Switch, String> {
    if repository::is_checked_in(&switch.file) {
        let file = dataset.inventory().locations().abbreviate(&switch.file);
        return Err(format!("switch it off yourself: the setting belongs in {file}, which is checked in"));
    }
    if would_hide_another(&switch, agent, project, dataset) {
        let cause = "the setting goes by name, and would also hide a skill that is not idle";
        return Err(format!("rename or remove it yourself: {cause}"));
    }
    Ok(switch)
}

/// Whether a switch also catches a skill of the same name that is not idle. `project` is all that it is for.
fn would_hide_another(switch: &Switch, agent: Agent, project: Option<&String>, dataset: &Dataset) -> bool {
    let Some(name) = switch.setting.skill_name() else { return false };
    let is_idle = |id: &SkillId| dataset.unused().is_ok_and(|all| all.get(id).is_some_and(|skill| skill.idle));
    let is_on = |entry: &listing::Entry| entry.agent == agent && entry.at_home != Standing::Off;
    dataset.inventory().installed().any(|(other, installed)| {
        (other.name == name || installed.document().text_of("name") == Some(name))
            && installed.plugin.is_none()
            && other.project.as_ref().zip(project).is_none_or(|(own, project)| paths::overlap(own, project))
            && !is_idle(&other.id)
            && dataset.tables.local.listings().entries(&other.id).iter().any(is_on)
    })
}
