//! What skills cost in context: idle, activated, and with their resources.

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use super::cost_rows::CostRow;
use super::dataset::Dataset;
use super::filter::Filter;
use super::listing::ListingCost;
use crate::skills::SkillId;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CostTotals {
    pub listing: Option<u64>,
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
        let (mut rows, unused) = (self.cost_rows(filter)?, self.unused()?);
        let profiles = self.profile(filter)?;
        let profiles: HashMap<&SkillId, _> = profiles.iter().map(|profile| (&profile.skill_id, profile)).collect();
        for row in &mut rows {
            row.idle = unused.get(&row.skill_id).is_some_and(|skill| skill.idle);
            if let Some(profile) = profiles.get(&row.skill_id) {
                (row.episodes, row.median_requests, row.median_output_tokens) =
                    (profile.episodes, Some(profile.median_requests), profile.median_output_tokens);
            }
        }
        let sum = |field: fn(&CostRow) -> u64| rows.iter().map(field).sum();
        let totals = CostTotals {
            listing: rows.iter().filter_map(|row| row.listing_total).reduce(|sum, tokens| sum + tokens),
            bodies: sum(|row| row.body_total),
            resources: sum(|row| row.resource_total),
            total: sum(|row| row.total),
        };
        Ok(Cost { listing: self.listing(&rows, filter)?, rows, totals })
    }
}
