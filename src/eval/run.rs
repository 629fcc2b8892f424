//! One recorded run: where its log is kept, and what the log says besides skill events.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::case::{Case, slug};
use crate::transcripts::{Blocks, parse_line};

/// Lines of this type are ours: the prompt that was sent, and how the client ended if badly.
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

    /// `[MODEL/][baseline/]CASE.N.jsonl`
    pub fn log(&self, folder: &Path, case: &Case, number: usize) -> PathBuf {
        let folders = self.model.as_deref().map(slug).into_iter().chain(self.is_baseline.then(|| BASELINE.into()));
        folder.join(folders.collect::<PathBuf>()).join(format!("{}.{number}.jsonl", case.name))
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
    /// The skills and commands that the client had; `None` if it did not say.
    pub offered: Option<Vec<String>>,
    /// Each call's tool, and its input as JSON.
    pub calls: Vec<(String, String)>,
    pub answer: Option<String>,
    pub cost: f64,
    pub tokens: u64,
    failure: Option<String>,
    prompt_hash: Option<String>,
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
            let may_matter = |line: &&[u8]| {
                ["\"init\"", "\"result\"", "\"tool_use\"", OWN_RECORD]
                    .iter()
                    .any(|mark| memchr::memmem::find(line, mark.as_bytes()).is_some())
            };
            for line in block.split(|byte| *byte == b'\n').filter(may_matter) {
                parse_line(line, |record| serde_json::from_str(record).map(|record| self.take(&record)));
            }
        }
        Ok(())
    }

    fn take(&mut self, record: &Value) {
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let text = |value: &Value| value.as_str().map(str::to_owned);
        match record["type"].as_str().unwrap_or_default() {
            "system" if record["subtype"] == "init" && record["skills"].is_array() => {
                self.offered = Some(
                    [list(&record["skills"]), list(&record["slash_commands"])]
                        .iter()
                        .flatten()
                        .filter_map(text)
                        .collect(),
                );
            }
            "assistant" => {
                let calls = list(&record["message"]["content"]).into_iter().filter(|block| block["type"] == "tool_use");
                self.calls
                    .extend(calls.map(|call| (text(&call["name"]).unwrap_or_default(), call["input"].to_string())));
            }
            "result" => {
                let usage = &record["usage"];
                let counts =
                    ["input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]
                        .map(|key| usage[key].as_u64());
                self.tokens = counts.into_iter().flatten().fold(self.tokens, u64::saturating_add);
                self.cost = self.cost.max(record["total_cost_usd"].as_f64().unwrap_or(0.0));
                self.answer = Some(text(&record["result"]).unwrap_or_default());
                let cause = text(&record["subtype"]).filter(|subtype| subtype != "success");
                let cause = cause.or_else(|| {
                    (record["is_error"] == true)
                        .then(|| self.answer.iter().flat_map(|answer| answer.chars()).take(120).collect())
                });
                self.failure = cause.map(|cause| format!("the client reported an error: {cause}"));
            }
            OWN_RECORD => {
                self.prompt_hash = self.prompt_hash.take().or(text(&record["prompt"]));
                self.failure = self.failure.take().or(text(&record["failure"]));
            }
            _ => {}
        }
    }

    /// Why this run says nothing about its case.
    pub fn fault(&self, case: &Case) -> Option<String> {
        let is_outdated = self.prompt_hash.as_ref().is_some_and(|hash| *hash != case.prompt_hash());
        let outdated = is_outdated.then(|| "it was recorded for another prompt; record it again with --run".into());
        outdated
            .or(self.failure.clone())
            .or_else(|| self.answer.is_none().then(|| "the log ends before the client's result".into()))
    }
}
