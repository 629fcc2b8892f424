//! What can be deleted, what needs a better pointer, and which skills are never used.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::cost::CostRow;
use super::files::FileRow;
use super::usage::UsageRow;
use super::{Dataset, Filter, queries, verdicts};
use crate::calendar::{self, Instant};
use crate::skills::MANIFEST;
use crate::words::Verdict;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DeadRow {
    #[serde(flatten)]
    pub file: FileRow,
    /// It was used once, but not lately.
    pub stale: bool,
    /// What would restore it if it were deleted.
    pub manager: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct UnusedSkill {
    pub skill: String,
    pub scope: String,
    pub listing_tokens: u64,
    pub sessions_offered: u64,
    pub listing_total: u64,
    pub advice: String,
    pub skill_id: String,
}

/// The files of a used skill that have not loaded, and have had too few chances to be judged.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Waiting {
    pub skill: String,
    pub files: u64,
    pub tokens: u64,
    pub chances: u64,
    pub skill_id: String,
}

pub struct Dead {
    /// Largest first.
    pub rows: Vec<DeadRow>,
    pub waiting: Vec<Waiting>,
    pub unused_skills: Vec<UnusedSkill>,
}

impl Dead {
    pub fn unused_tokens(&self) -> u64 {
        self.unused_skills.iter().map(|skill| skill.listing_tokens).sum()
    }
}

fn advice(skill: &CostRow) -> String {
    match &skill.manager {
        _ if skill.listing_tokens == 0 => "already out of the listing".into(),
        Some(_) => "disable it; updates restore it".into(),
        None => "turn it off or remove it".into(),
    }
}

impl Dataset<'_> {
    pub fn dead(&self, filter: &Filter, stale_before: Option<Instant>) -> Result<Dead> {
        let (files, judged, cost) = (self.files(filter)?, self.judgements()?, self.cost(filter)?);
        let overall: Vec<UsageRow> = self.rows(queries::USAGE, &Filter::default())?;
        let used = verdicts::used_skills(&overall);
        let managers: HashMap<&str, &String> =
            cost.rows.iter().filter_map(|row| Some((row.skill_id.as_str(), row.manager.as_ref()?))).collect();
        let (mut rows, mut waiting) = (Vec::new(), Vec::<Waiting>::new());
        for mut file in files.into_iter().filter(|file| file.on_disk && file.file != MANIFEST) {
            let last_loaded = judged
                .get(&file.skill_id, &file.file)
                .and_then(|overall| calendar::parse_instant(overall.last_loaded.as_ref()?));
            let stale_since = last_loaded.filter(|last| Some(*last) < stale_before);
            if let Some(last) = stale_since {
                file.reason = format!("last loaded on {}", self.assumptions.calendar.day(last));
            }
            if file.verdict.is_dead() || stale_since.is_some() {
                let manager = managers.get(file.skill_id.as_str()).map(|manager| (*manager).clone());
                rows.push(DeadRow { file, stale: stale_since.is_some(), manager });
            } else if file.verdict == Verdict::Unproven && file.refused == 0 && used.contains(file.skill_id.as_str()) {
                if waiting.last().is_none_or(|last| last.skill_id != file.skill_id) {
                    waiting.push(Waiting {
                        skill: file.skill,
                        skill_id: file.skill_id,
                        files: 0,
                        tokens: 0,
                        chances: 0,
                    });
                }
                if let Some(skill) = waiting.last_mut() {
                    (skill.files, skill.tokens) = (skill.files + 1, skill.tokens + file.tokens.unwrap_or(0));
                    skill.chances = skill.chances.max(file.chances);
                }
            }
        }
        rows.sort_by_key(|row| (row.stale, row.file.verdict, Reverse(row.file.bytes)));
        waiting.sort_by_key(|skill| Reverse(skill.tokens));
        // A skill that is only a library for others, or only a hook's scripts, is in use all the same.
        let needed = judged.rows.iter().filter(|row| row.needed_from_outside);
        let serve_others: HashSet<&str> = needed.map(|row| row.skill_id.as_str()).collect();
        // With no session at all, nothing is known to be unused.
        let has_evidence = self.coverage(&Filter::default())?.sessions > 0;
        let is_unused = |row: &&CostRow| row.installed && has_evidence && !used.contains(row.skill_id.as_str());
        let describe = |row: &CostRow| UnusedSkill {
            advice: if serve_others.contains(row.skill_id.as_str()) {
                "keep its files, which other code needs".into()
            } else {
                advice(row)
            },
            skill: row.skill.clone(),
            scope: row.scope.clone(),
            listing_tokens: row.listing_tokens,
            sessions_offered: row.sessions_offered,
            listing_total: row.listing_total,
            skill_id: row.skill_id.clone(),
        };
        let mut unused_skills: Vec<UnusedSkill> = cost.rows.iter().filter(is_unused).map(describe).collect();
        unused_skills.sort_by_key(|skill| Reverse(skill.listing_tokens));
        Ok(Dead { rows, waiting, unused_skills })
    }
}
