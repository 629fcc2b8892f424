//! Finds the unused skills, and which of them are idle. Every command takes that word from here.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::cost_rows::CostRow;
use super::dataset::Dataset;
use super::filter::Filter;
use super::queries;
use super::unused::{Fate, Unused, UnusedSkill};
use super::usage::UsageRow;
use crate::agents::AgentSet;
use crate::calendar::Timestamp;
use crate::events::Session;
use crate::paths;
use crate::skills::SkillId;
use crate::words::Scope;

/// Whether a session's agent and project are such that it can have had a skill.
pub fn could_use(session: &Session, agents: AgentSet, project: Option<&str>) -> bool {
    let is_related = |own: &str| session.project.as_deref().is_some_and(|project| paths::below(project, own).is_some());
    session.is_answered && agents.allows(session.agent) && project.is_none_or(is_related)
}

impl Dataset<'_> {
    pub fn unused(&self) -> Result<&Unused> {
        match self.unused.get() {
            Some(known) => Ok(known),
            None => self.find_unused().map(|unused| self.unused.get_or_init(|| unused)),
        }
    }

    /// The sessions in which a model replied, and which recorded being offered a skill or, with no
    /// listing recorded, began after history first saw it installed.
    fn chances<'r>(&self, skills: &[&'r CostRow]) -> Result<HashMap<&'r str, u64>> {
        let (local, offers) = (&self.tables.local, self.tables.answer(queries::OFFERS, &Filter::default())?);
        let mut chances: HashMap<&str, u64> = skills.iter().map(|skill| (&*skill.skill_id, 0)).collect();
        for (id, count) in offers.texts("skill_id")?.into_iter().zip(offers.counts("chances")?) {
            chances.get_mut(id).into_iter().for_each(|sum| *sum += count);
        }
        let recorded: HashSet<&str> = local.offers().iter().map(|offer| offer.session.id.as_str()).collect();
        let unrecorded: Vec<_> =
            local.events.sessions.iter().filter(|session| !recorded.contains(&*session.id)).collect();
        let mut counted: HashMap<(Timestamp, AgentSet, Option<&str>), u64> = HashMap::default();
        for skill in skills {
            // A folder that --skills names is installed for no agent, so no session had it.
            let Some(since) = local
                .memory
                .skills
                .get(&*skill.skill_id)
                .and_then(|known| known.installed_since)
                .filter(|_| !skill.agents.is_empty())
            else {
                continue;
            };
            let plugin = self.inventory().get(&skill.skill_id).and_then(|own| own.installed.as_ref()?.plugin.as_ref());
            let project =
                skill.project.as_deref().or(plugin.and_then(|plugin| Some(plugin.projects.first()?.as_str())));
            let later = &unrecorded[unrecorded.partition_point(|session| session.start <= since)..];
            let count = || later.iter().filter(|session| could_use(session, skill.agents, project)).count() as u64;
            *chances.entry(&skill.skill_id).or_default() +=
                *counted.entry((since, skill.agents, project)).or_insert_with(count);
        }
        Ok(chances)
    }

    /// As of all history, whatever the filters.
    fn find_unused(&self) -> Result<Unused> {
        let everything = Filter::default();
        let (rows, usage) = (self.cost_rows(&everything)?, self.tables.rows::<UsageRow>(queries::USAGE, &everything)?);
        let mut used: HashSet<&str> =
            usage.iter().filter(|row| row.is_used_or_tried()).map(|row| row.skill_id.as_str()).collect();
        used.extend(
            rows.iter().map(|row| &*row.skill_id).filter(|id| self.tables.local.memory.has_forgotten_use_of(id)),
        );
        let never_used: Vec<&CostRow> =
            rows.iter().filter(|row| row.installed && !used.contains(&*row.skill_id)).collect();
        let listed: Vec<&CostRow> = never_used.iter().copied().filter(|row| row.listing_tokens > 0).collect();
        // With no session at all, nothing is known to be unused.
        if listed.is_empty() || self.coverage(&everything)?.sessions == 0 {
            return Ok(Unused::default());
        }
        let relied_on = self.reliance(&never_used.iter().map(|row| &row.skill_id).collect::<Vec<_>>(), &used)?;
        let (chances, needed) = (self.chances(&listed)?, self.assumptions().min_sessions);
        let former_names = names_of_gone_skills(&usage);
        let may_have_moved = |row: &CostRow| former_names.contains(row.skill.as_str());
        let is_wanted = |row: &&CostRow| {
            used.contains(&*row.skill_id)
                || may_have_moved(row)
                || relied_on.contains_key(&row.skill_id)
                || chances.get(&*row.skill_id).is_some_and(|count| *count < needed)
        };
        let wanted_plugins: HashSet<&String> = rows.iter().filter(is_wanted).flat_map(|row| &row.plugin).collect();
        let describe = |row: &CostRow| {
            let (chances, relied_on_by) = (chances[&*row.skill_id], relied_on.get(&row.skill_id).cloned());
            let (fate, advice) = match (&relied_on_by, self.gaps.affecting(row.agents)) {
                (Some(source), _) => (Fate::ReliedOn, format!("keep it: relied on by {source}")),
                _ if may_have_moved(row) => {
                    (Fate::TooEarly, "keep it: a skill of this name was used, in a folder that is gone".into())
                }
                _ if chances < needed => {
                    (Fate::TooEarly, format!("too early to judge: {chances} of {needed} sessions"))
                }
                (_, Some(gap)) => (Fate::TooEarly, format!("too early to judge: {gap}")),
                _ => advise_on_idle(row, &wanted_plugins),
            };
            let skill = UnusedSkill {
                skill: row.skill.clone(),
                scope: row.scope.clone(),
                listing_tokens: row.listing_tokens,
                sessions_offered: row.sessions_offered,
                listing_total: row.listing_total,
                chances,
                idle: fate <= Fate::Stays,
                relied_on_by,
                description_dropped: row.description_dropped,
                plugin: row.plugin.clone(),
                advice,
                fate,
                skill_id: row.skill_id.clone(),
            };
            (row.skill_id.clone(), skill)
        };
        Ok(listed.into_iter().map(describe).collect())
    }

    /// The unused skills that a filter takes in, grouped by what can be done, the costliest first.
    pub fn unused_skills(&self, filter: &Filter) -> Result<Vec<UnusedSkill>> {
        let all = self.unused()?;
        let in_window = |row: CostRow| {
            let skill = all.get(&row.skill_id).filter(|_| row.installed)?.clone();
            Some(UnusedSkill { sessions_offered: row.sessions_offered, listing_total: row.listing_total, ..skill })
        };
        let mut unused: Vec<UnusedSkill> = self.cost_rows(filter)?.into_iter().filter_map(in_window).collect();
        unused.sort_by_cached_key(|skill| {
            (skill.fate, skill.idle.then(|| skill.advice.clone()), Reverse(skill.listing_tokens))
        });
        Ok(unused)
    }
}

/// Of those that were used. A skill gets another id when it moves, or its history is imported into another home.
fn names_of_gone_skills(usage: &[UsageRow]) -> HashSet<&str> {
    let had_a_folder =
        |row: &&UsageRow| row.scope != Scope::Bundled.as_str() && !SkillId::from(&*row.skill_id).is_untraced();
    usage.iter().filter(|row| row.is_used() && !row.installed).filter(had_a_folder).map(|row| &*row.skill).collect()
}

fn advise_on_idle(skill: &CostRow, wanted_plugins: &HashSet<&String>) -> (Fate, String) {
    let is = |scope: Scope| skill.scope == scope.as_str();
    match &skill.plugin {
        Some(plugin) if wanted_plugins.contains(plugin) => {
            (Fate::Stays, format!("keep {plugin}: it goes whole or not at all, and has skills that are not idle"))
        }
        Some(plugin) if skill.plugin_has_more => {
            (Fate::Stays, format!("check {plugin} yourself: it has parts besides skills, whose use is not recorded"))
        }
        Some(plugin) => (Fate::DisablePlugin, format!("disable the plugin {plugin}")),
        None if is(Scope::Plugin) => (Fate::Stays, "disable its plugin, if you need no other part of that".into()),
        None if is(Scope::Managed) || is(Scope::Bundled) => {
            (Fate::Stays, "keep it: your agent or organisation provides it".into())
        }
        None => (Fate::Hide, "hide it from the model".into()),
    }
}
