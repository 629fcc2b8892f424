//! What each skill costs in context, as the tables alone tell it.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;
use super::filter::Filter;
use super::queries;
use crate::agents::{Agent, AgentSet};
use crate::skills::SkillId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CostRow {
    pub skill: String,
    pub scope: String,
    pub listing_tokens: u64,
    pub sessions_offered: u64,
    /// Unknown if its agent recorded no listing in this time.
    pub listing_total: Option<u64>,
    pub body_tokens: Option<u64>,
    pub activations: u64,
    pub body_total: u64,
    pub reads: u64,
    pub resource_total: u64,
    pub total: u64,
    /// Measured, and not estimated: how many episodes there were, and what the median one took.
    #[serde(default)]
    pub episodes: u64,
    pub median_requests: Option<f64>,
    pub median_output_tokens: Option<f64>,
    pub unused: bool,
    pub last_offered: Option<String>,
    /// The last listing that had it left its description out, for lack of room.
    pub description_dropped: bool,
    /// It had enough chances in all history, was never used, and nothing relies on it.
    #[serde(default)]
    pub idle: bool,
    pub installed: bool,
    pub agents: AgentSet,
    pub plugin: Option<String>,
    #[serde(skip_serializing)]
    pub plugin_has_more: bool,
    pub manager: Option<String>,
    pub project: Option<String>,
    pub skill_id: SkillId,
}

impl Dataset<'_> {
    /// The rows of [`Self::cost`], before it is known which are idle.
    pub fn cost_rows(&self, filter: &Filter) -> Result<Vec<CostRow>> {
        let mut rows: Vec<CostRow> = self.tables.rows(queries::COST, filter)?;
        let any_skill = Filter { skills: None, ..filter.clone() };
        let recording = self.tables.answer(queries::OFFERS, &any_skill)?;
        let recording: AgentSet = recording.texts("agent")?.into_iter().filter_map(Agent::named).collect();
        for row in &mut rows {
            let is_recorded = row.sessions_offered > 0
                || Agent::all().any(|agent| recording.contains(agent) && row.agents.allows(agent));
            row.listing_total.take_if(|_| !is_recorded);
            // A setting can ask for the name alone, and then nothing was lost.
            row.description_dropped &= row.listing_tokens
                > self.assumptions().tokens(row.skill.chars().count() as u64 + "- \n".len() as u64)
                || !row.installed;
        }
        Ok(rows)
    }
}
