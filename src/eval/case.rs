//! A prompt and what must be true of its runs, whichever format it was written in.

use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use crate::skills::identity;
use crate::words::Kind;

pub type Times = RangeInclusive<u64>;
pub const SOME: Times = 1..=u64::MAX;
pub const NEVER: Times = 0..=0;

pub struct Case {
    pub name: String,
    pub prompt: String,
    pub checks: Vec<Check>,
    /// A trigger query is run three times and goes by how often it fires. Others must pass every run.
    pub is_trigger_query: bool,
    /// Of the skills that it tests, as they are now, if any is on this disk.
    pub skills_hash: Option<String>,
}

pub enum Check {
    Activates(SkillPattern, Times),
    /// With no kind, any load counts.
    Loads {
        kind: Option<Kind>,
        file: glob::Pattern,
        times: Times,
    },
    Mentions(String, bool),
    Matches(fancy_regex::Regex),
    MaxWords(usize),
    MaxErrors(u64),
    MaxOutputTokens(u64),
    UsesTool {
        tool: String,
        input: Option<fancy_regex::Regex>,
        times: Times,
    },
    /// Only a model or another tool can judge it.
    Unjudged,
}

pub struct SkillPattern(glob::Pattern);

/// skill-creator's harness tests a skill under the name `NAME-skill-` and eight hex digits.
fn without_test_suffix(name: &str) -> &str {
    let split = name.rsplit_once("-skill-");
    split
        .filter(|(_, id)| id.len() == 8 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .map_or(name, |(name, _)| name)
}

impl SkillPattern {
    pub fn new(text: &str) -> Result<Self> {
        Ok(Self(
            glob::Pattern::new(text.trim().trim_start_matches('/'))
                .with_context(|| format!("`{text}` is not a skill's name or a glob"))?,
        ))
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn is_glob(&self) -> bool {
        self.as_str().contains(['*', '?', '['])
    }

    pub fn matches(&self, name: &str) -> bool {
        let options = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
        [name, identity::unprefixed(name), without_test_suffix(name)]
            .iter()
            .any(|name| self.0.matches_with(name, options))
    }
}

pub fn regex(text: &str) -> Result<fancy_regex::Regex> {
    fancy_regex::Regex::new(text).with_context(|| format!("`{text}` is not a regular expression"))
}

/// Text as part of a file's name.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").chars().take(60).collect()
}

impl Case {
    /// Without a name of its own, a case is named after its prompt, so that reordering keeps its runs.
    pub fn new(name: Option<&str>, prompt: &str, checks: Vec<Check>) -> Self {
        let from_prompt = || {
            format!(
                "{}-{:06x}",
                slug(&prompt.to_lowercase().chars().take(32).collect::<String>()),
                xxh3_64(prompt.as_bytes()) >> 40
            )
        };
        let name = name.map(slug).filter(|name| !name.is_empty()).unwrap_or_else(from_prompt);
        Self { name, prompt: prompt.into(), checks, is_trigger_query: false, skills_hash: None }
    }

    pub fn prompt_hash(&self) -> String {
        format!("{:016x}", xxh3_64(self.prompt.as_bytes()))
    }

    pub fn forbidden_files(&self) -> impl Iterator<Item = &glob::Pattern> {
        self.checks.iter().filter_map(|check| match check {
            Check::Loads { file, times, .. } if *times == NEVER => Some(file),
            _ => None,
        })
    }

    /// The skills that its checks name.
    pub fn skills(&self) -> impl Iterator<Item = (&SkillPattern, &Times)> {
        self.checks
            .iter()
            .filter_map(|check| if let Check::Activates(skill, times) = check { Some((skill, times)) } else { None })
    }
}
