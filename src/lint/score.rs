//! Findings summed up as a score from 0 to 100.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::{Finding, Profile, Settings, Severity};
use crate::analysis::{Dataset, Filter};
use crate::phrase::count;
use crate::render::report::Health;

#[derive(Default, Serialize)]
pub struct SkillScore {
    pub skill: String,
    pub errors: u64,
    pub warnings: u64,
    pub notes: u64,
    pub score: u64,
    pub rules: BTreeSet<&'static str>,
}

#[derive(Serialize)]
pub struct Scores {
    /// The mean over skills, rounded down so that 100 means no error or warning.
    pub score: u64,
    pub grade: char,
    /// Worst first.
    pub skills: Vec<SkillScore>,
}

impl Scores {
    pub(super) fn new<'a>(checked: impl Iterator<Item = (&'a str, &'a str)>, findings: &'a [Finding]) -> Self {
        let blank = |skill: &str| SkillScore { skill: skill.into(), score: 100, ..SkillScore::default() };
        let mut by_id: BTreeMap<&str, SkillScore> = checked.map(|(id, label)| (id, blank(label))).collect();
        for finding in findings.iter().filter(|finding| !finding.skill_id.is_empty()) {
            let own = by_id.entry(&finding.skill_id).or_insert_with(|| blank(&finding.skill));
            let (tally, penalty) = match finding.severity {
                Severity::Error => (&mut own.errors, 30),
                Severity::Warning => (&mut own.warnings, 10),
                Severity::Note => (&mut own.notes, 0),
            };
            *tally += 1;
            // A rule costs once, however many places break it.
            if penalty > 0 && own.rules.insert(finding.rule) {
                own.score = own.score.saturating_sub(penalty);
            }
        }
        let mut skills: Vec<SkillScore> = by_id.into_values().collect();
        skills.sort_by(|a, b| (a.score, &a.skill).cmp(&(b.score, &b.skill)));
        let score = skills.iter().map(|skill| skill.score).sum::<u64>().checked_div(skills.len() as u64).unwrap_or(100);
        let grade = [(90, 'A'), (80, 'B'), (70, 'C'), (60, 'D')]
            .into_iter()
            .find(|(least, _)| score >= *least)
            .map_or('F', |(_, grade)| grade);
        Self { score, grade, skills }
    }

    pub fn summary(&self, findings: &[Finding]) -> String {
        let of = |severity: Severity| {
            count(findings.iter().filter(|finding| finding.severity == severity).count(), severity.as_str())
        };
        let (errors, warnings, notes) = (of(Severity::Error), of(Severity::Warning), of(Severity::Note));
        if self.skills.is_empty() {
            return format!("{errors}, {warnings} and {notes}, with no skill to score.");
        }
        let (skills, each) = (count(self.skills.len(), "skill"), findings.len() as f64 / self.skills.len() as f64);
        format!(
            "{errors}, {warnings} and {notes} in {skills} ({each:.1} per skill). Score {}, grade {}.",
            self.score, self.grade
        )
    }
}

/// The report's health section; nothing when no skill is on disk.
pub fn health(dataset: &Dataset, filter: &Filter) -> Result<Option<Health>> {
    let linted =
        super::lint(dataset, filter, &Settings { profile: Profile::Claude, ignored: &[], is_inventory: true })?;
    let ailing = linted.scores.skills.iter().filter(|skill| skill.score < 100);
    Ok((!linted.scores.skills.is_empty()).then(|| Health {
        summary: format!(
            "{} Run skillstats lint for each finding and its cure.",
            linted.scores.summary(&linted.findings)
        ),
        score: linted.scores.score,
        with_errors: linted
            .scores
            .skills
            .iter()
            .filter(|skill| skill.errors > 0)
            .map(|skill| skill.skill.clone())
            .collect(),
        skills: ailing
            .map(|skill| (skill.skill.clone(), skill.score, Vec::from_iter(skill.rules.iter().copied()).join(", ")))
            .collect(),
    }))
}
