//! Which files each skill loads, with a verdict on each.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;
use super::filter::Filter;
use super::queries;
use crate::phrase;
use crate::verdicts::{Loads, Place};
use crate::words::Verdict;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileRow {
    pub skill: String,
    pub file: String,
    pub reads: u64,
    pub runs: u64,
    pub load_rate: Option<f64>,
    pub tokens: Option<u64>,
    pub last_loaded: Option<String>,
    #[serde(skip_deserializing)]
    pub verdict: Verdict,
    /// It is an orphan that passed every test for removal.
    #[serde(skip_deserializing)]
    pub removable: bool,
    #[serde(skip_deserializing)]
    pub reason: String,
    #[serde(skip_deserializing)]
    pub chances: u64,
    pub inputs: u64,
    pub searches: u64,
    pub failed: u64,
    pub succeeded: u64,
    pub missing: u64,
    pub refused: u64,
    pub too_large: u64,
    pub writes: u64,
    pub activations: u64,
    pub bytes: Option<u64>,
    pub on_disk: bool,
    pub scope: String,
    pub skill_id: String,
    /// The last link on the shortest way to it.
    #[serde(skip)]
    pub pointer: Option<Place>,
}

/// Fewer failures than this are bad luck.
const LEAST_FAILURES: u64 = 2;

impl FileRow {
    pub fn loads(&self) -> u64 {
        self.loads_by_kind().total()
    }

    pub fn loads_by_kind(&self) -> Loads {
        Loads { reads: self.reads, runs: self.runs, inputs: self.inputs, searches: self.searches }
    }

    /// Runs whose exit status was hidden, as in a pipe.
    pub fn unknown_runs(&self) -> u64 {
        self.runs.saturating_sub(self.failed + self.succeeded)
    }

    /// The share of all runs that are known to have failed.
    pub fn failure_rate(&self) -> f64 {
        self.failed as f64 / self.runs.max(self.failed).max(1) as f64
    }

    /// As in `failed in 2 of 50 runs (48 with no known outcome)`.
    pub fn failures_in_words(&self) -> String {
        let unknown = if self.unknown_runs() > 0 {
            format!(" ({} with no known outcome)", phrase::number(self.unknown_runs()))
        } else {
            String::new()
        };
        format!(
            "failed in {} of {}{unknown}",
            phrase::number(self.failed),
            phrase::count(self.runs.max(self.failed), "run")
        )
    }

    pub fn fails_often(&self) -> bool {
        self.failed >= LEAST_FAILURES && self.failure_rate() >= 0.2
    }

    /// False for dependencies and saved work, even once they have been loaded.
    pub fn is_authored(&self) -> bool {
        let is_saved_work = self.writes > 0 && self.pointer.is_none() && self.file != crate::skills::MANIFEST;
        self.verdict != Verdict::Generated
            && !is_saved_work
            && crate::skills::roles::Role::of(&self.file).as_generated().is_none()
    }

    pub fn is_missed(&self) -> bool {
        self.missing > 0 && !self.on_disk
    }

    /// The ways in which loading this file went wrong.
    pub fn troubles(&self) -> Vec<String> {
        let refused_otherwise = self.refused.saturating_sub(self.too_large);
        [
            (self.missing > 0).then(|| format!("looked for and not found {}", phrase::count(self.missing, "time"))),
            (self.too_large > 0)
                .then(|| format!("{} refused or cut short for size", phrase::count(self.too_large, "read"))),
            (refused_otherwise > 0).then(|| format!("{} refused", phrase::count(refused_otherwise, "load"))),
            self.fails_often().then(|| self.failures_in_words()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

/// Several files taken as one.
pub struct Rollup {
    pub reads: u64,
    pub runs: u64,
    pub tokens: u64,
    pub verdicts: Vec<(Verdict, u64)>,
}

impl Rollup {
    pub fn of(files: &[&FileRow]) -> Self {
        let sum = |field: fn(&FileRow) -> u64| files.iter().map(|row| field(row)).sum();
        let mut verdicts = std::collections::BTreeMap::new();
        files.iter().for_each(|row| *verdicts.entry(row.verdict).or_default() += 1);
        Self {
            reads: sum(|row| row.reads),
            runs: sum(|row| row.runs),
            tokens: sum(|row| row.tokens.unwrap_or(0)),
            verdicts: verdicts.into_iter().collect(),
        }
    }
}

/// Each skill's files, the busiest skill first.
pub fn by_skill(rows: &[FileRow]) -> Vec<&[FileRow]> {
    let mut skills: Vec<&[FileRow]> = rows.chunk_by(|a, b| a.skill_id == b.skill_id).collect();
    skills.sort_by_cached_key(|files| {
        std::cmp::Reverse((files[0].activations, files.iter().map(FileRow::loads).sum::<u64>()))
    });
    skills
}

/// Whether anything happened to a skill, judged by its files.
pub fn is_active(files: &[FileRow]) -> bool {
    files.iter().any(|row| row.activations + row.loads() + row.missing + row.refused > 0)
}

impl Dataset<'_> {
    /// The counts follow the filter. The verdicts rest on all history.
    pub fn files(&self, filter: &Filter) -> Result<Vec<FileRow>> {
        let mut rows: Vec<FileRow> = self.tables.rows(queries::FILES, filter)?;
        let judgements = self.judgements()?;
        for row in &mut rows {
            let Some(judgement) = judgements.get(&row.skill_id, &row.file) else { continue };
            (row.verdict, row.reason) = (judgement.reason.verdict(), judgement.reason.to_string());
            (row.chances, row.pointer) = (judgement.chances, judgement.pointer.clone());
            if row.verdict == Verdict::Orphan {
                match self.removable()?.get(&row.skill_id, &row.file) {
                    Ok(_) => row.removable = true,
                    Err(obstacle) => match obstacle.overruling() {
                        Some(reason) => (row.verdict, row.reason) = (reason.verdict(), reason.to_string()),
                        None => row.reason += &format!("; {obstacle}"),
                    },
                }
            }
        }
        Ok(rows)
    }
}
