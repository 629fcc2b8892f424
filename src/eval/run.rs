//! One recorded run: where its log is kept, and what the log says besides skill events.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::case::{Case, slug};
use crate::agents::jsonl::lines::Blocks;
use crate::agents::jsonl::recover::parse_line;
use crate::agents::stream::Summary;

/// Lines of this type are ours: the prompt that was sent, the skills as they were, and how the client ended if badly.
pub const OWN_RECORD: &str = "skillstats";
const BASELINE: &str = "baseline";

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variant {
    pub model: Option<String>,
    pub is_baseline: bool,
}

impl Variant {
    pub fn new(model: Option<&str>, is_baseline: bool) -> Self {
        Self { model: model.map(Into::into), is_baseline }
    }

    pub fn label(&self) -> String {
        let model = self.model.as_deref().map_or("default".into(), slug);
        if self.is_baseline { format!("{model}, skill off") } else { model }
    }

    /// `[MODEL/][baseline/]`
    pub fn folder(&self, runs: &Path) -> PathBuf {
        let folders = self.model.as_deref().map(slug).into_iter().chain(self.is_baseline.then(|| BASELINE.into()));
        runs.join(folders.collect::<PathBuf>())
    }

    pub fn log(&self, runs: &Path, case: &Case, number: usize) -> PathBuf {
        self.folder(runs).join(format!("{}.{number}.jsonl", case.name))
    }

    /// The variant and case name that a log's path within its folder spells.
    pub fn of_log(relative: &str) -> (Self, &str) {
        let (folders, file) = relative.rsplit_once('/').unwrap_or(("", relative));
        let model = folders.split('/').find(|folder| !folder.is_empty() && *folder != BASELINE);
        (
            Self::new(model, folders.split('/').any(|folder| folder == BASELINE)),
            file.split('.').next().unwrap_or_default(),
        )
    }
}

#[derive(Default)]
pub struct Run {
    pub summary: Summary,
    failure: Option<String>,
    prompt_hash: Option<String>,
    skills_hash: Option<String>,
}

impl Run {
    pub fn read(log: &Path) -> Self {
        let mut run = Self::default();
        if let Err(error) = run.take_log(log) {
            run.failure = Some(format!("the log cannot be read: {error}"));
        }
        run
    }

    fn take_log(&mut self, log: &Path) -> io::Result<()> {
        let mut buffer = Vec::new();
        let mut blocks = Blocks::new(File::open(log)?, &mut buffer)?;
        while let Some((block, _)) = blocks.next_block()? {
            for line in block.split(|byte| *byte == b'\n') {
                let has = |mark: &str| memchr::memmem::find(line, mark.as_bytes()).is_some();
                if Summary::MARKERS.into_iter().any(has) {
                    parse_line(line, |record| self.summary.take(record));
                } else if has(OWN_RECORD) {
                    parse_line(line, |record| serde_json::from_str(record).map(|record| self.take_own(&record)));
                }
            }
        }
        Ok(())
    }

    fn take_own(&mut self, record: &Value) {
        if record["type"] == OWN_RECORD {
            let text = |field: &str| record[field].as_str().map(str::to_owned);
            self.prompt_hash = self.prompt_hash.take().or(text("prompt"));
            self.skills_hash = self.skills_hash.take().or(text("skills"));
            self.failure = self.failure.take().or(text("failure"));
        }
    }

    /// The tool calls that failed.
    pub fn errors(&self) -> u64 {
        self.summary.calls.iter().filter(|call| call.failure.is_some()).count() as u64
    }

    /// Whether the case's skills have changed since.
    pub fn is_stale(&self, case: &Case) -> bool {
        self.skills_hash.as_ref().zip(case.skills_hash.as_ref()).is_some_and(|(then, now)| then != now)
    }

    /// As [`Self::is_stale`], or it is a run of ours that does not say how the skills were.
    pub fn may_be_stale(&self, case: &Case) -> bool {
        self.prompt_hash.is_some() && case.skills_hash.is_some() && self.skills_hash != case.skills_hash
    }

    /// Why this run says nothing about its case.
    pub fn fault(&self, case: &Case) -> Option<String> {
        let is_outdated = self.prompt_hash.as_ref().is_some_and(|hash| *hash != case.prompt_hash());
        let outdated = is_outdated.then(|| "it was recorded for another prompt; record it again with --run".into());
        outdated
            .or_else(|| self.summary.error.as_ref().map(|cause| format!("the client reported an error: {cause}")))
            .or(self.failure.clone())
            .or_else(|| self.summary.answer.is_none().then(|| "the log ends before the client's result".into()))
    }
}
