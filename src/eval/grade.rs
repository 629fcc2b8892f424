//! Grades recorded runs against their cases, offline.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::case::{Case, Check, SkillPattern, Times};
use super::run::{Run, Variant};
use crate::agents::client::Thoroughness;
use crate::events::{self, Event};
use crate::history::{self, Plan, Source};
use crate::skills::Inventory;
use crate::words::{Kind, words};
use crate::{paths, phrase};

words!(Status { Pass = "pass", Skipped = "skipped", Fail = "fail", Error = "error" });

/// One case under one variant, over all its runs.
#[derive(Clone, Serialize)]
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
    pub problems: BTreeSet<String>,
    pub cost_usd: f64,
    pub tokens: u64,
    /// For each check on a skill in each run: whether it should have fired, and whether it did.
    #[serde(skip)]
    pub triggers: Vec<(bool, bool)>,
}

impl Default for Graded {
    fn default() -> Self {
        let (case, prompt, variant, fired, problems, triggers) = Default::default();
        Self {
            case,
            prompt,
            variant,
            baseline: false,
            status: Status::Error,
            runs: 0,
            passed: 0,
            errors: 0,
            skipped_checks: 0,
            fired,
            problems,
            cost_usd: 0.0,
            tokens: 0,
            triggers,
        }
    }
}

struct Evidence<'a> {
    run: Run,
    events: Vec<Event<'a>>,
}

type RunsByCase<'a> = BTreeMap<&'a str, Vec<Evidence<'a>>>;

enum Judged {
    Held,
    Broken(String),
    Skipped,
}

fn within(count: usize, times: &Times, subject: &str, verb: &str) -> Judged {
    match count as u64 {
        count if times.contains(&count) => Judged::Held,
        0 => Judged::Broken(format!("{subject} was not {verb}")),
        count => Judged::Broken(format!("{subject} was {verb} {}", phrase::count(count, "time"))),
    }
}

impl Evidence<'_> {
    fn activations(&self) -> impl Iterator<Item = &Event<'_>> {
        self.events.iter().filter(|event| event.seen.kind == Kind::Activation && event.seen.outcome.happened())
    }

    fn count(&self, skill: &SkillPattern) -> usize {
        self.activations()
            .filter(|event| {
                skill.matches(&event.skill.name) || event.seen.name.as_ref().is_some_and(|asked| skill.matches(asked))
            })
            .count()
    }

    fn judge(&self, check: &Check, case: &Case) -> Judged {
        let answer = self.run.summary.answer.as_deref().unwrap_or_default();
        let holds = |is_true: bool, problem: String| if is_true { Judged::Held } else { Judged::Broken(problem) };
        match check {
            // A typed skill leaves no trace in a stream.
            Check::Activates(skill, _)
                if self.count(skill) == 0
                    && case
                        .prompt
                        .strip_prefix('/')
                        .and_then(|typed| typed.split_whitespace().next())
                        .is_some_and(|typed| skill.matches(typed)) =>
            {
                Judged::Skipped
            }
            Check::Activates(skill, times) => within(self.count(skill), times, skill.as_str(), "activated"),
            Check::Loads { kind, file, times } => {
                let is_load = |event: &&Event| {
                    event.seen.outcome.happened()
                        && kind.map_or(event.seen.kind.loads(), |kind| kind == event.seen.kind)
                };
                let expected: Vec<_> =
                    case.skills().filter(|(_, times)| *times.start() > 0).map(|(skill, _)| skill).collect();
                let is_named = |event: &&Event| {
                    let is_expected =
                        expected.is_empty() || expected.iter().any(|skill| skill.matches(&event.skill.name));
                    event.file.is_some_and(|own| {
                        (is_expected && file.matches(own))
                            || (!file.as_str().starts_with('*') && file.matches(&format!("{}/{own}", event.skill.name)))
                    })
                };
                within(
                    self.events.iter().filter(is_load).filter(is_named).count(),
                    times,
                    file.as_str(),
                    kind.map_or("loaded", Kind::as_str),
                )
            }
            Check::Mentions(text, is_wanted) => holds(
                answer.to_lowercase().contains(&text.to_lowercase()) == *is_wanted,
                format!("the answer {} `{text}`", if *is_wanted { "lacks" } else { "mentions" }),
            ),
            Check::Matches(pattern) => {
                holds(pattern.is_match(answer).unwrap_or(false), format!("the answer does not match `{pattern}`"))
            }
            Check::MaxWords(limit) => {
                holds(answer.split_whitespace().count() <= *limit, format!("the answer is over {limit} words"))
            }
            Check::UsesTool { tool, input, times } => {
                let mut calls = self
                    .run
                    .summary
                    .calls
                    .iter()
                    .filter(|(name, _)| name == tool)
                    .map(|(_, json)| input.as_ref().map_or(Ok(true), |input| input.is_match(json)));
                let subject = input.as_ref().map_or(tool.clone(), |input| format!("{tool} with `{input}`"));
                match calls.try_fold(0, |count, is_match| is_match.map(|is_match| count + usize::from(is_match))) {
                    Ok(count) => within(count, times, &subject, "called"),
                    Err(error) => Judged::Broken(format!("{subject} could not be checked: {error}")),
                }
            }
            Check::Unjudged => Judged::Skipped,
        }
    }

    /// A skill that the client lacked cannot fire, so its silence proves nothing.
    fn lacking(&self, case: &Case) -> Option<String> {
        let offered = self.run.summary.offered.as_ref()?;
        let mut unseen = case.skills().filter(|(skill, _)| !skill.is_glob() && self.count(skill) == 0);
        unseen
            .find(|(skill, _)| !offered.iter().any(|name| skill.matches(name)))
            .map(|(skill, _)| format!("the client had no skill called {}", skill.as_str()))
    }
}

fn grade_case(case: &Case, variant: &Variant, runs: &[Evidence]) -> Graded {
    let (name, prompt, baseline) = (case.name.clone(), case.prompt.clone(), variant.is_baseline);
    let mut graded =
        Graded { case: name, prompt, variant: variant.label(), baseline, runs: runs.len() as u64, ..Graded::default() };
    let mut judged_runs = 0;
    for evidence in runs {
        (graded.cost_usd, graded.tokens) =
            (graded.cost_usd + evidence.run.summary.cost, graded.tokens.saturating_add(evidence.run.summary.tokens));
        if let Some(fault) = evidence.run.fault(case).or_else(|| evidence.lacking(case).filter(|_| !baseline)) {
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
                (Check::Activates(skill, times), _) => {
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
pub fn grade(cases: &[Case], folder: &Path, asked: &[Variant], base: &Inventory) -> Result<Vec<Graded>> {
    ensure!(folder.is_dir(), "there is no folder {}. Add --run to record runs there", folder.display());
    let gathered = history::gather(base, &Plan::Only(vec![folder.into()]), Thoroughness::Prefiltered, 0, &())?;
    let (root, inventory) = (paths::of(folder), &gathered.inventory);
    let names: BTreeSet<&str> = cases.iter().map(|case| case.name.as_str()).collect();
    let logs: Vec<_> = gathered.sources.iter().flat_map(Source::present).collect();
    let evidence = logs.par_iter().filter_map(|(file, transcript)| {
        let path = paths::of(&file.path);
        let (variant, name) = Variant::of_log(paths::below(&path, &root)?);
        Some((
            variant,
            *names.get(name)?,
            Evidence { run: Run::read(&file.path), events: events::derive(&[transcript], inventory).events },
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
