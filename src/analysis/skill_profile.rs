//! The evidence on how one skill's episodes went, and the findings that rest on it.

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;
use super::files::FileRow;
use super::filter::Filter;
use super::findings::{self, Finding};
use super::profile::{ErrorGroup, ProfileRow};
use super::{episodes, queries};
use crate::skills::SkillId;
use crate::words::Ended;

const SLOWEST_SHOWN: usize = 5;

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
}
