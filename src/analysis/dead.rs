//! What can be deleted, what needs a better pointer, and which skills are never used.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::dataset::Dataset;
use super::files::{self, FileRow};
use super::filter::Filter;
use super::queries;
use super::unused::UnusedSkill;
use super::usage::UsageRow;
use crate::calendar::{self, Timestamp};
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
    /// With exports, the machines whose copy has it.
    pub machines: Option<String>,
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
    /// Skills that were used and whose folders are not here, so that none of their files is judged.
    pub absent_skills: Vec<String>,
    pub judged_files: usize,
}

impl Dataset<'_> {
    pub fn dead(&self, filter: &Filter, stale_before: Option<Timestamp>) -> Result<Dead> {
        let (files, cost) = (self.files(filter)?, self.cost_rows(filter)?);
        let overall: Vec<UsageRow> = self.tables.rows(queries::USAGE, &Filter::default())?;
        let used: HashSet<&str> = overall.iter().filter(|row| row.is_used()).map(|row| row.skill_id.as_str()).collect();
        let all_time: Vec<FileRow> = if stale_before.is_some() { self.files(&Filter::default())? } else { Vec::new() };
        let last_loads: HashMap<(&str, &str), &String> =
            all_time.iter().filter_map(|row| Some(((&*row.skill_id, &*row.file), row.last_loaded.as_ref()?))).collect();
        let managers: HashMap<&str, &String> =
            cost.iter().filter_map(|row| Some((&*row.skill_id, row.manager.as_ref()?))).collect();
        let is_absent = |own: &&[FileRow]| files::is_active(own) && own.iter().all(|row| !row.on_disk);
        let absent_skills =
            files::by_skill(&files).into_iter().filter(is_absent).map(|own| own[0].skill.clone()).collect();
        let holders = self.holders()?;
        let judged_files = files.iter().filter(|row| row.on_disk).count();
        let (mut rows, mut waiting) = (Vec::new(), Vec::<Waiting>::new());
        for mut file in files.into_iter().filter(|file| file.on_disk && file.file != MANIFEST) {
            let last_loaded =
                last_loads.get(&(&*file.skill_id, &*file.file)).and_then(|time| calendar::parse_time(time));
            let stale_since = last_loaded.filter(|last| Some(*last) < stale_before);
            if let Some(last) = stale_since {
                file.reason = format!("last loaded on {}", self.assumptions().calendar.day(last));
            }
            if file.verdict.is_dead() || stale_since.is_some() {
                let manager = managers.get(file.skill_id.as_str()).map(|manager| (*manager).clone());
                let machines = holders.get(&(file.skill_id.clone(), file.file.clone())).map(|names| names.join(", "));

                rows.push(DeadRow { file, stale: stale_since.is_some(), manager, machines });
            } else if file.verdict == Verdict::Unproven
                && file.refused == 0
                && file.chances < self.assumptions().min_sessions
                && used.contains(file.skill_id.as_str())
            {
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
        rows.sort_by_key(|row| (row.stale, row.file.verdict, !row.file.removable, Reverse(row.file.bytes)));
        waiting.sort_by_key(|skill| Reverse(skill.tokens));
        Ok(Dead { rows, waiting, unused_skills: self.unused_skills(filter)?, absent_skills, judged_files })
    }
}
