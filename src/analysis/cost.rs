//! What skills cost in context: idle, activated, and with their resources.

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;
use super::filter::Filter;
use super::queries;
use crate::calendar::{self, DAY};
use crate::words::Agent;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CostRow {
    pub skill: String,
    pub scope: String,
    pub listing_tokens: u64,
    pub sessions_offered: u64,
    pub listing_total: u64,
    pub body_tokens: Option<u64>,
    pub activations: u64,
    pub body_total: u64,
    pub reads: u64,
    pub resource_total: u64,
    pub total: u64,
    pub unused: bool,
    pub last_offered: Option<String>,
    pub installed: bool,
    pub agents: Option<String>,
    pub manager: Option<String>,
    pub project: Option<String>,
    pub skill_id: String,
}

/// The listing of a session in the project that has the longest.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ListingCost {
    pub tokens: u64,
    pub budget: u64,
    pub unused_skills: u64,
    /// What turning those off would save in each session.
    pub unused_tokens: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CostTotals {
    pub listing: u64,
    pub bodies: u64,
    pub resources: u64,
    pub total: u64,
}

pub struct Cost {
    pub rows: Vec<CostRow>,
    pub listing: ListingCost,
    pub totals: CostTotals,
}

impl Dataset<'_> {
    pub fn cost(&self, filter: &Filter) -> Result<Cost> {
        let rows: Vec<CostRow> = self.tables.rows(queries::COST, filter)?;
        let sum = |field: fn(&CostRow) -> u64| rows.iter().map(field).sum();
        let totals = CostTotals {
            listing: sum(|row| row.listing_total),
            bodies: sum(|row| row.body_total),
            resources: sum(|row| row.resource_total),
            total: sum(|row| row.total),
        };
        let listing =
            ListingCost { budget: self.assumptions().listing_budget(), ..longest_listing(&rows, filter.agent) };
        Ok(Cost { rows, listing, totals })
    }
}

fn longest_listing(rows: &[CostRow], asked: Option<Agent>) -> ListingCost {
    let offered_at = |row: &CostRow| row.last_offered.as_deref().and_then(calendar::parse_instant);
    let latest = rows.iter().filter_map(offered_at).max().unwrap_or_default();
    // Bundled skills show in no folder, only in the listings of recent sessions.
    let is_current = |row: &&CostRow| {
        row.listing_tokens > 0 && (row.installed || offered_at(row).is_some_and(|time| latest - time < DAY))
    };
    let listing_of = |agent: Agent| {
        let is_offered = |row: &&CostRow| row.agents.as_deref().is_none_or(|agents| agents.contains(agent.as_str()));
        let current: Vec<&CostRow> = rows.iter().filter(is_current).filter(is_offered).collect();
        let mut by_project: HashMap<&str, u64> = HashMap::default();
        for (project, row) in current.iter().filter_map(|row| Some((row.project.as_deref()?, row))) {
            *by_project.entry(project).or_default() += row.listing_tokens;
        }
        let longest =
            by_project.into_iter().max_by_key(|(project, tokens)| (*tokens, *project)).map(|(project, _)| project);
        let mut cost = ListingCost::default();
        for row in current.into_iter().filter(|row| row.project.is_none() || row.project.as_deref() == longest) {
            cost.tokens += row.listing_tokens;
            if row.unused {
                (cost.unused_skills, cost.unused_tokens) =
                    (cost.unused_skills + 1, cost.unused_tokens + row.listing_tokens);
            }
        }
        cost
    };
    let agents = [Agent::Codex, Agent::Claude].into_iter().filter(|agent| asked.is_none_or(|asked| asked == *agent));
    agents.map(listing_of).max_by_key(|cost| cost.tokens).unwrap_or_default()
}
