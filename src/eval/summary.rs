//! Totals for each variant, and what got worse since an earlier set of runs.

use serde::Serialize;

use super::grade::{Graded, Status};

#[derive(Serialize)]
pub struct Summary {
    pub variant: String,
    pub baseline: bool,
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
    pub skipped: usize,
    /// Of the times that a skill fired, the share in which it should have.
    pub precision: Option<f64>,
    /// Of the times that a skill should have fired, the share in which it did.
    pub recall: Option<f64>,
    pub cost_usd: f64,
    pub tokens: u64,
    pub tool_errors: u64,
    pub output_tokens: Option<u64>,
}

#[derive(Serialize)]
pub struct Regression {
    pub case: String,
    pub variant: String,
    pub now: Status,
}

impl Summary {
    /// A baseline is expected to fail, and where nothing could be judged nothing has passed.
    pub fn meets(&self, threshold: f64) -> bool {
        self.baseline || self.passed as f64 / (self.passed + self.failed + self.errors).max(1) as f64 >= threshold
    }
}

pub fn summarise(graded: &[Graded]) -> Vec<Summary> {
    let summary = |first: &Graded| {
        let own: Vec<&Graded> = graded.iter().filter(|other| other.variant == first.variant).collect();
        let with = |status| own.iter().filter(|graded| graded.status == status).count();
        let triggers =
            |pair| own.iter().flat_map(|graded| &graded.triggers).filter(|trigger| **trigger == pair).count() as f64;
        let hits = triggers((true, true));
        let share = |misses: f64| (hits + misses > 0.0).then(|| hits / (hits + misses));
        Summary {
            variant: first.variant.clone(),
            baseline: first.baseline,
            passed: with(Status::Pass),
            failed: with(Status::Fail),
            errors: with(Status::Error),
            skipped: with(Status::Skipped),
            precision: share(triggers((false, true))),
            recall: share(triggers((true, false))),
            cost_usd: own.iter().map(|graded| graded.cost_usd).sum(),
            tokens: own.iter().map(|graded| graded.tokens).fold(0, u64::saturating_add),
            tool_errors: own.iter().map(|graded| graded.tool_errors).sum(),
            output_tokens: own.iter().filter_map(|graded| graded.output_tokens).reduce(u64::saturating_add),
        }
    };
    graded.iter().take_while(|other| other.case == graded[0].case).map(summary).collect()
}

pub fn regressions(now: &[Graded], before: &[Graded]) -> Vec<Regression> {
    let passed: foldhash::HashSet<_> =
        before.iter().filter(|old| old.status == Status::Pass).map(|old| (&old.case, &old.variant)).collect();
    let worse = now
        .iter()
        .filter(|new| !new.baseline && new.status > Status::Skipped && passed.contains(&(&new.case, &new.variant)));
    worse.map(|new| Regression { case: new.case.clone(), variant: new.variant.clone(), now: new.status }).collect()
}
