//! Grades recorded runs against their cases, offline.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::archive::EARLIER;
use super::case::{Case, Check};
use super::checks::{Evidence, Judged};
use super::run::{Run, Variant};
use super::subjects::Subjects;
use crate::agents::client::Thoroughness;
use crate::events;
use crate::history::{self, Plan, Source};
use crate::paths;
use crate::words::words;

words!(Status { Pass = "pass", Skipped = "skipped", Fail = "fail", Error = "error" });

/// One case under one variant, over all its runs.
#[derive(Clone, Default, Serialize)]
pub struct Graded {
    pub case: String,
    pub prompt: String,
    pub variant: String,
    pub baseline: bool,
    pub status: Status,
    pub runs: u64,
    pub passed: u64,
    pub errors: u64,
    pub skipped_checks: u64,
    /// Every skill that was activated.
    pub fired: BTreeSet<String>,
    /// Every skill that was chosen and failed to load.
    pub not_loaded: BTreeSet<String>,
    pub problems: BTreeSet<String>,
    /// Its skills have changed since a run was recorded.
    pub stale: bool,
    pub cost_usd: f64,
    pub tokens: u64,
    /// Of whole runs, so that a baseline can be set beside them.
    pub tool_errors: u64,
    pub output_tokens: Option<u64>,
    /// For each check on a skill in each run: whether it should have fired, and whether it did.
    #[serde(skip)]
    pub triggers: Vec<(bool, bool)>,
}

impl Default for Status {
    /// Nothing passes without a run.
    fn default() -> Self {
        Self::Error
    }
}

type RunsByCase<'a> = BTreeMap<&'a str, Vec<Evidence<'a>>>;

fn grade_case(case: &Case, variant: &Variant, runs: &[Evidence]) -> Graded {
    let (name, prompt, baseline) = (case.name.clone(), case.prompt.clone(), variant.is_baseline);
    let mut graded =
        Graded { case: name, prompt, variant: variant.label(), baseline, runs: runs.len() as u64, ..Graded::default() };
    let mut judged_runs = 0;
    for evidence in runs {
        (graded.cost_usd, graded.tokens) =
            (graded.cost_usd + evidence.run.summary.cost, graded.tokens.saturating_add(evidence.run.summary.tokens));
        graded.stale |= evidence.run.is_stale(case);
        graded.tool_errors += evidence.run.errors();
        graded.output_tokens =
            graded.output_tokens.into_iter().chain(evidence.run.summary.output_tokens).reduce(u64::saturating_add);
        graded.not_loaded.extend(evidence.failed_to_load().map(|(name, _)| name.into()));
        if let Some(fault) = evidence.run.fault(case).or_else(|| evidence.unfit(case).filter(|_| !baseline)) {
            graded.errors += 1;
            graded.problems.insert(fault);
            continue;
        }
        graded.fired.extend(evidence.activations().map(|event| event.skill.name.clone()));
        let (mut skipped, mut is_passing) = (0, true);
        for check in &case.checks {
            let judged = evidence.judge(check, case);
            match (check, &judged) {
                (_, Judged::Skipped) => skipped += 1,
                // A check that allows either has no right answer.
                (Check::Activates(skill, times), _) if *times.start() > 0 || *times.end() == 0 => {
                    graded.triggers.push((*times.end() > 0, evidence.count(skill) > 0))
                }
                (Check::UsesTool { tool, times, .. }, _) if tool == "Skill" => {
                    graded.triggers.push((*times.end() > 0, (*times.end() > 0) == matches!(judged, Judged::Held)))
                }
                _ => {}
            }
            if let Judged::Broken(problem) = judged {
                graded.problems.insert(problem);
                is_passing = false;
            }
        }
        graded.skipped_checks = graded.skipped_checks.max(skipped as u64);
        if skipped < case.checks.len() {
            (judged_runs, graded.passed) = (judged_runs + 1, graded.passed + u64::from(is_passing));
        }
    }
    // A trigger query fires when it does so in at least half of its runs.
    let should_fire = case.skills().any(|(_, times)| *times.start() > 0);
    let is_enough = if case.is_trigger_query {
        2 * graded.passed + u64::from(should_fire) > judged_runs
    } else {
        graded.passed == judged_runs
    };
    graded.status = match () {
        _ if runs.is_empty() || graded.errors > 0 => Status::Error,
        _ if judged_runs == 0 => Status::Skipped,
        _ if is_enough => Status::Pass,
        _ => Status::Fail,
    };
    graded.problems.extend(runs.is_empty().then(|| format!("no run is recorded, such as {}.0.jsonl", case.name)));
    graded
}

/// Grades every variant found in `folder`, and those that were asked for even if they have no runs.
pub fn grade(cases: &[Case], folder: &Path, asked: &[Variant], subjects: &Subjects) -> Result<Vec<Graded>> {
    ensure!(folder.is_dir(), "there is no folder {}. Add --run to record runs there", folder.display());
    let gathered =
        history::gather(&subjects.inventory, &Plan::Only(vec![folder.into()]), Thoroughness::Prefiltered, 0, &())?;
    let (root, inventory) = (paths::of(folder), &gathered.inventory);
    let skills = subjects.available();
    let names: BTreeSet<&str> = cases.iter().map(|case| case.name.as_str()).collect();
    let logs: Vec<_> = gathered.sources.iter().flat_map(Source::present).collect();
    let evidence = logs.par_iter().filter_map(|(file, transcript)| {
        let path = paths::of(&file.path);
        let (variant, name) =
            Variant::of_log(paths::below(&path, &root).filter(|own| own.split('/').next() != Some(EARLIER))?);
        Some((
            variant,
            *names.get(name)?,
            Evidence {
                run: Run::read(&file.path),
                events: events::derive(&[transcript], inventory).events,
                skills: &skills,
            },
        ))
    });
    let mut by_variant: BTreeMap<(bool, String), (Variant, RunsByCase)> = BTreeMap::new();
    let key = |variant: &Variant| (variant.is_baseline, variant.label());
    by_variant.extend(asked.iter().map(|variant| (key(variant), (variant.clone(), BTreeMap::new()))));
    for (variant, name, evidence) in evidence.collect::<Vec<_>>() {
        if asked.is_empty() || by_variant.contains_key(&key(&variant)) {
            by_variant
                .entry(key(&variant))
                .or_insert((variant, BTreeMap::new()))
                .1
                .entry(name)
                .or_default()
                .push(evidence);
        }
    }
    ensure!(
        !by_variant.is_empty(),
        "{} holds no run of these cases. Logs are named like {}.0.jsonl; --run records them",
        folder.display(),
        cases[0].name
    );
    let of_case = |case: &Case| {
        by_variant
            .values()
            .map(|(variant, runs)| grade_case(case, variant, runs.get(case.name.as_str()).map_or(&[], Vec::as_slice)))
            .collect::<Vec<_>>()
    };
    Ok(cases.iter().flat_map(of_case).collect())
}
