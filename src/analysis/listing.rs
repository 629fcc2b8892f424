//! What the listing takes in one session, beside the budget that the client gives it.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::cost_rows::CostRow;
use super::dataset::Dataset;
use super::filter::Filter;
use super::team::MachineListing;
use crate::agents::Agent;
use crate::agents::client::Budget;
use crate::events::Offer;
use crate::skills::listing;
use crate::words::Scope;

/// The listing of the agent that has the longest: in the current folder, or for exports on any one machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ListingCost {
    pub tokens: u64,
    /// Whose it is, with exports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    /// Whose it is, if this machine has several agents that list skills.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<Agent>,
    /// Unknown if the agent has none, or no session shows which model it runs.
    pub budget: Option<u64>,
    /// The budget if it is known, and otherwise that of the largest model.
    #[serde(skip)]
    pub most_budget: Option<u64>,
    /// Those that went unused in this time.
    pub unused_skills: u64,
    pub unused_tokens: u64,
    pub idle_skills: u64,
    pub idle_tokens: u64,
    /// The skills that the last recorded listing named without their descriptions.
    pub descriptions_dropped: Vec<String>,
}

/// What the latest sessions show of the context window.
#[derive(Deserialize)]
struct ModelInUse {
    model: String,
    context_tokens: Option<u64>,
}

impl ListingCost {
    pub fn is_over_budget(&self) -> bool {
        self.most_budget.is_some_and(|budget| self.tokens > budget)
    }
}

impl Dataset<'_> {
    pub fn listing(&self, rows: &[CostRow], filter: &Filter) -> Result<ListingCost> {
        let mut listings = Vec::new();
        for MachineListing { machine, agent, entries, .. } in self.machine_listings(filter)? {
            let listed = rows.iter().filter_map(|row| Some((row, *entries.get(&*row.skill_id)?))).collect();
            listings.push(ListingCost { machine: Some(machine), ..self.sum_up(agent, listed, filter, 0)? });
        }
        let agents = Agent::all().filter(|agent| filter.agent.is_none_or(|asked| asked == *agent));
        for agent in agents.filter(|_| self.tables.exports.is_none()) {
            let any_skill = Filter { agent: Some(agent), skills: None, ..filter.clone() };
            let recorded = self.last_listing(&any_skill);
            let listed = self.listed_here(agent, rows, &recorded);
            let cost = self.sum_up(agent, listed, &any_skill, recorded.values().sum())?;
            listings.push(ListingCost { agent: Some(agent), ..cost });
        }
        let are_several = listings.iter().filter(|cost| cost.tokens > 0).count() > 1;
        let longest =
            listings.into_iter().rev().max_by_key(|cost| (cost.is_over_budget(), cost.tokens)).unwrap_or_default();
        Ok(ListingCost { agent: longest.agent.filter(|_| are_several), ..longest })
    }

    /// The characters that each skill took in the session here that was last offered any.
    fn last_listing(&self, filter: &Filter) -> HashMap<&str, u64> {
        let offers = self.tables.local.offers().iter().filter(|offer| filter.takes_in(&offer.session, offer.time));
        let last = offers.clone().max_by_key(|offer| (offer.time, Reverse(&offer.session.id)));
        let is_of_last = |offer: &&Offer| last.is_some_and(|last| last.session.id == offer.session.id);
        let entries = offers.filter(is_of_last).flat_map(|offer| &*offer.entries);
        entries.map(|entry| (&*entry.skill.id, entry.chars.into())).collect()
    }

    /// `listed` has each skill with the tokens of its entry.
    fn sum_up(
        &self,
        agent: Agent,
        listed: Vec<(&CostRow, u64)>,
        filter: &Filter,
        recorded_chars: u64,
    ) -> Result<ListingCost> {
        let mut cost = ListingCost::default();
        for (row, tokens) in listed.into_iter().filter(|(_, tokens)| *tokens > 0) {
            cost.tokens += tokens;
            (cost.unused_skills, cost.unused_tokens) =
                (cost.unused_skills + u64::from(row.unused), cost.unused_tokens + u64::from(row.unused) * tokens);
            (cost.idle_skills, cost.idle_tokens) =
                (cost.idle_skills + u64::from(row.idle), cost.idle_tokens + u64::from(row.idle) * tokens);
            cost.descriptions_dropped.extend(row.description_dropped.then(|| row.skill.clone()));
        }
        if cost.tokens > 0 {
            (cost.budget, cost.most_budget) = self.budget(agent, filter, recorded_chars)?;
        }
        Ok(cost)
    }

    /// What is installed and switched on, and what shows in no folder but was in the last listing.
    fn listed_here<'r>(
        &self,
        agent: Agent,
        rows: &'r [CostRow],
        recorded: &HashMap<&str, u64>,
    ) -> Vec<(&'r CostRow, u64)> {
        let (listings, has_own_config) = (
            self.tables.local.listings(),
            !self.inventory().configs.is_empty() && self.inventory().installed().next().is_some(),
        );
        let chars = |row: &CostRow| match listings.entries(&row.skill_id) {
            // A skill that was in a folder here, and is gone, is no longer offered.
            [] if has_own_config
                && ![Scope::Bundled, Scope::Other].map(Scope::as_str).contains(&&*row.scope)
                && self.inventory().get(&row.skill_id).is_some() =>
            {
                0
            }
            [] => recorded.get(&*row.skill_id).copied().unwrap_or(0),
            entries => {
                entries.iter().find(|entry| entry.agent == agent).map_or(0, |entry| listing::chars(entry.here) as u64)
            }
        };
        rows.iter().map(|row| (row, self.assumptions().tokens(chars(row)))).collect()
    }

    /// The budget in tokens if it is known, and the most that it can be.
    fn budget(&self, agent: Agent, filter: &Filter, recorded_chars: u64) -> Result<(Option<u64>, Option<u64>)> {
        let tokens = |chars: f64| Some(self.assumptions().tokens(chars as u64));
        let share = match self.tables.local.listings().settings(agent).listing_budget() {
            Some(Budget::ShareOfWindow(share)) => share,
            Some(Budget::Chars(chars)) => return Ok((tokens(chars as f64), tokens(chars as f64))),
            None => return Ok((None, None)),
        };
        if let Some(budget) = self.assumptions().context_window.map(|window| (window as f64 * share) as u64) {
            return Ok((Some(budget), Some(budget)));
        }
        // Teammates' settings and models differ, so exports have no one budget.
        let models: Vec<ModelInUse> = if self.tables.exports.is_some() {
            return Ok((None, None));
        } else {
            self.tables.run(LAST_MODEL, filter)?.rows().parse()?
        };
        let Some((used, window)) =
            models.first().and_then(|used| Some((used, agent.context_window(Some(&used.model))?)))
        else {
            return Ok((
                None,
                agent
                    .context_window(None)
                    .and_then(|most| tokens((most.largest_tokens * most.chars_per_token) as f64 * share)),
            ));
        };
        let chars_in = |window_tokens: u64| (window_tokens * window.chars_per_token) as f64 * share;
        let is_larger = used.context_tokens > Some(window.usual_tokens)
            || recorded_chars as f64 > chars_in(window.usual_tokens) * LISTING_SLACK;
        let budget = tokens(chars_in(if is_larger { window.largest_tokens } else { window.usual_tokens }));
        Ok((budget, budget))
    }
}

/// The client never drops a name or a bundled skill's description, so a full listing can run a little over.
const LISTING_SLACK: f64 = 1.5;

const LAST_MODEL: &str = "SELECT model, MAX(context_tokens) AS context_tokens, MAX(time) AS last_used FROM sessions \
    WHERE model IS NOT NULL GROUP BY model ORDER BY last_used DESC, model LIMIT 1";
