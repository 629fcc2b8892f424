//! Installed skills that were never used, and whether they have had the chance.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::cost::CostRow;
use super::dataset::Dataset;
use super::filter::Filter;
use crate::calendar::Instant;
use crate::events::Session;
use crate::paths;
use crate::skills::MANIFEST;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct UnusedSkill {
    pub skill: String,
    pub scope: String,
    pub listing_tokens: u64,
    pub sessions_offered: u64,
    pub listing_total: u64,
    /// Sessions that could have used it, in all history.
    pub chances: u64,
    pub advice: String,
    #[serde(skip)]
    pub can_go: bool,
    pub skill_id: String,
}

fn could_use(session: &Session, skill: &CostRow) -> bool {
    let is_related = |own: &str| session.project.as_deref().is_some_and(|project| paths::overlap(own, project));
    skill.project.as_deref().is_none_or(is_related)
        && skill.agents.as_deref().is_none_or(|agents| agents.contains(session.agent.as_str()))
}

impl Dataset<'_> {
    /// Those among `skills` that are installed and not `used`, the costliest first.
    pub(super) fn unused_skills(&self, skills: &[CostRow], used: &HashSet<&str>) -> Result<Vec<UnusedSkill>> {
        let all_sessions = self.coverage(&Filter::default())?.sessions;
        // A skill that is only a library for others, or only a hook's scripts, is in use all the same.
        let judgements = self.judgements()?;
        let serves_others =
            |skill: &CostRow| judgements.in_skill(&skill.skill_id).any(|(_, file)| file.needed_by.is_some());
        let manifests = self.tables.local.catalog().seen.iter().filter(|((_, file, _), _)| file == MANIFEST);
        let appeared: HashMap<&str, Instant> = manifests.map(|((id, ..), seen)| (id.as_str(), seen.appeared)).collect();
        let with_listing: HashSet<&str> =
            self.tables.local.offers().iter().map(|offer| offer.session.id.as_str()).collect();
        let overall = self.cost(&Filter::default())?.rows;
        let offers: HashMap<&str, u64> =
            overall.iter().map(|row| (row.skill_id.as_str(), row.sessions_offered)).collect();
        let offered = |skill: &CostRow| offers.get(skill.skill_id.as_str()).copied().unwrap_or(0);
        let local_chances = |skill: &CostRow| {
            let since = appeared.get(skill.skill_id.as_str()).copied().unwrap_or_default();
            let later = &self.tables.local.events.sessions
                [self.tables.local.events.sessions.partition_point(|session| session.start < since)..];
            let later = later.iter().filter(|session| could_use(session, skill));
            if skill.listing_tokens == 0 {
                return later.count() as u64;
            }
            // A recorded listing says for sure whether the session had the skill.
            let unrecorded = later.filter(|session| !with_listing.contains(session.id.as_str())).count() as u64;
            unrecorded + offered(skill)
        };
        let describe = |skill: &CostRow| {
            let chances = match self.tables.exports {
                // Exports do not say when a skill was installed.
                Some(_) if skill.listing_tokens > 0 => offered(skill),
                Some(_) => all_sessions,
                None => local_chances(skill),
            };
            let needed = self.assumptions().min_sessions;
            let reason_to_leave = match () {
                _ if serves_others(skill) => Some("keep its files, which other code needs".into()),
                _ if chances < needed => Some(format!("too early to judge: {chances} of {needed} sessions")),
                _ => (skill.listing_tokens == 0).then(|| "already out of the listing".into()),
            };
            let advice =
                if skill.manager.is_some() { "disable it; updates restore it" } else { "turn it off or remove it" };
            UnusedSkill {
                skill: skill.skill.clone(),
                scope: skill.scope.clone(),
                listing_tokens: skill.listing_tokens,
                sessions_offered: skill.sessions_offered,
                listing_total: skill.listing_total,
                chances,
                can_go: reason_to_leave.is_none(),
                advice: reason_to_leave.unwrap_or(advice.into()),
                skill_id: skill.skill_id.clone(),
            }
        };
        // With no session at all, nothing is known to be unused.
        let is_unused =
            |skill: &&CostRow| skill.installed && all_sessions > 0 && !used.contains(skill.skill_id.as_str());
        let mut unused: Vec<UnusedSkill> = skills.iter().filter(is_unused).map(describe).collect();
        unused.sort_by_key(|skill| (!skill.can_go, Reverse(skill.listing_tokens)));
        Ok(unused)
    }
}
