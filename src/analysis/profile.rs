//! How each skill's episodes went, and for one skill, the evidence.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;
use super::files::FileRow;
use super::filter::Filter;
use super::findings::{self, Finding};
use super::{episodes, queries};
use crate::skills::SkillId;
use crate::words::{Ended, ErrorClass};

const SLOWEST_SHOWN: usize = 5;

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
    last_call: String,
    #[serde(skip_serializing)]
    pub skill_id: SkillId,
}

#[derive(Serialize)]
pub struct ScriptRuns {
    pub file: String,
    pub worked: u64,
    pub failed: u64,
    pub unknown: u64,
}

#[derive(Serialize, Deserialize)]
pub struct SlowEpisode {
    pub time: String,
    pub session: String,
    pub seconds: u64,
    pub requests: u64,
    pub errors: u64,
    pub output_tokens: Option<u64>,
    pub ended: Ended,
}

#[derive(Serialize)]
pub struct SkillProfile {
    #[serde(skip)]
    pub row: ProfileRow,
    pub skill_id: SkillId,
    pub errors: Vec<ErrorGroup>,
    pub scripts: Vec<ScriptRuns>,
    pub slowest: Vec<SlowEpisode>,
    pub findings: Vec<Finding>,
}

impl Dataset<'_> {
    pub fn profile(&self, filter: &Filter) -> Result<Vec<ProfileRow>> {
        self.tables.rows(queries::PROFILE, filter)
    }

    pub fn skill_profile(&self, row: &ProfileRow, filter: &Filter) -> Result<SkillProfile> {
        let filter = &filter.for_skill(&row.skill_id);
        let mut errors: Vec<ErrorGroup> = self.tables.rows(queries::ERROR_GROUPS, filter)?;
        let calls: Vec<String> = errors.iter().map(|group| group.last_call.clone()).collect();
        let mut places = episodes::locate(calls.iter().map(String::as_str), &self.tables.local.present);
        for group in &mut errors {
            (group.transcript, group.line) =
                places.remove(group.last_call.as_str()).map_or((None, None), |(path, line)| (Some(path), line));
        }
        let runs = |file: FileRow| ScriptRuns {
            worked: file.succeeded,
            failed: file.failed,
            unknown: file.unknown_runs(),
            file: file.file,
        };
        let files: Vec<FileRow> = self.tables.rows(queries::FILES, filter)?;
        let slowest = format!(
            "SELECT time, session, seconds, requests, errors, output_tokens, ended FROM episodes \
             WHERE seconds IS NOT NULL ORDER BY seconds DESC, time, session LIMIT {SLOWEST_SHOWN}"
        );
        Ok(SkillProfile {
            row: row.clone(),
            skill_id: row.skill_id.clone(),
            scripts: files.into_iter().filter(|file| file.runs > 0).map(runs).collect(),
            slowest: self.tables.run(&slowest, filter)?.rows().parse()?,
            findings: findings::of(row, &errors),
            errors,
        })
    }

    /// The findings on every skill, with only the subjects that may leave the machine.
    pub fn shareable_findings(&self, rows: &[ProfileRow], filter: &Filter) -> Result<HashMap<SkillId, Vec<Finding>>> {
        let (shareable, mut groups) = (self.shareable_subjects()?, HashMap::<SkillId, Vec<ErrorGroup>>::default());
        for mut group in self.tables.rows::<ErrorGroup>(queries::ERROR_GROUPS, filter)? {
            group.subject.take_if(|subject| {
                self.tables.exports.is_none() && !shareable.contains(&(group.skill_id.clone(), subject.clone()))
            });
            groups.entry(group.skill_id.clone()).or_default().push(group);
        }
        Ok(rows
            .iter()
            .map(|row| (row.skill_id.clone(), findings::of(row, groups.get(&row.skill_id).map_or(&[], Vec::as_slice))))
            .collect())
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
