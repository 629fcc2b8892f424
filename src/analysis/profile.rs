//! How each skill's episodes went, and their errors by kind.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;
use super::filter::Filter;
use super::queries;
use crate::skills::SkillId;
use crate::words::ErrorClass;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProfileRow {
    pub skill: String,
    pub episodes: u64,
    pub with_errors: u64,
    pub errors: u64,
    pub interrupted: u64,
    pub median_requests: f64,
    pub max_requests: u64,
    /// The episodes that the figures for tokens rest on.
    pub with_usage: u64,
    pub median_output_tokens: Option<f64>,
    pub max_output_tokens: Option<u64>,
    /// In all of them together.
    #[serde(skip_serializing)]
    pub total_output_tokens: Option<u64>,
    pub median_seconds: Option<f64>,
    pub max_seconds: Option<u64>,
    pub with_scratch: u64,
    pub scratch_chars: u64,
    pub with_lookups: u64,
    #[serde(skip_serializing)]
    pub only_interrupted: u64,
    pub skill_id: SkillId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ErrorGroup {
    pub class: ErrorClass,
    pub subject: Option<String>,
    pub errors: u64,
    pub episodes: u64,
    pub sessions: u64,
    pub last_seen: String,
    /// Of the latest, while it is on this disk.
    pub transcript: Option<String>,
    pub line: Option<u64>,
    #[serde(skip_serializing)]
    pub(super) last_call: String,
    #[serde(skip_serializing)]
    pub skill_id: SkillId,
}

impl Dataset<'_> {
    pub fn profile(&self, filter: &Filter) -> Result<Vec<ProfileRow>> {
        self.tables.rows(queries::PROFILE, filter)
    }

    /// A word from an error is no secret if two sessions had it, or the skill's own text or file names do.
    pub(super) fn shareable_subjects(&self) -> Result<HashSet<(SkillId, String)>> {
        let on_disk: HashMap<&str, _> =
            self.tables.local.catalog().graph.skills.iter().map(|skill| (&*skill.identity.id, skill)).collect();
        let is_in_skill = |id: &str, subject: &str| {
            let has_word = |text: &str| {
                text.split(|c: char| !c.is_alphanumeric() && !"-_.+".contains(c))
                    .any(|word| word.trim_end_matches('.') == subject)
            };
            on_disk.get(id).is_some_and(|skill| {
                skill
                    .files
                    .resources
                    .iter()
                    .any(|own| has_word(&own.file) || skill.open(own).is_ok_and(|text| has_word(&text)))
            })
        };
        let groups: Vec<ErrorGroup> = self.tables.rows(queries::ERROR_GROUPS, &Filter::default())?;
        let named = groups.into_iter().filter_map(|group| Some((group.skill_id, group.subject?, group.sessions)));
        Ok(named
            .filter(|(id, subject, sessions)| *sessions >= 2 || is_in_skill(id, subject))
            .map(|(id, subject, _)| (id, subject))
            .collect())
    }
}
