//! The report. One outline says what is in it, and HTML and Markdown supply only syntax.

mod blocks;
mod html;
mod markdown;
mod outline;
mod skill;
mod tables;
mod terms;
mod todo;

pub use html::html;
pub use markdown::markdown;
pub use outline::outline;
use serde::Serialize;
use serde_json::{Value, json};

use crate::analysis::digest::{Digest, Period};
use crate::calendar::rfc3339;
use crate::tidy::Standing;

/// All that a report rests on.
pub struct Report {
    pub digest: Digest,
    pub health: Option<Health>,
    pub tidying: Tidying,
    pub scope: Scope,
    pub chars_per_token: f64,
}

/// What lint found, with no path or snippet.
#[derive(Serialize)]
pub struct Health {
    pub summary: String,
    pub score: u64,
    /// Each skill that has an error or warning, with its score and the rules it breaks.
    pub skills: Vec<(String, u64, String)>,
    /// The skills that have an error.
    pub with_errors: Vec<String>,
}

/// What `tidy` would do, and what is missed of what it did.
#[derive(Default)]
pub struct Tidying {
    pub files: usize,
    pub bytes: u64,
    /// The skills that would leave the listing.
    pub switches: usize,
    pub tokens: u64,
    /// The changes that a later session ran into.
    pub missed: Vec<Standing>,
}

/// What was asked for and read, in words that are safe to send.
#[derive(Default)]
pub struct Scope {
    pub filters: Vec<String>,
    pub source: String,
    /// The options that make a command read the same sources, each after a space.
    pub source_options: String,
    /// The same for the period, projects and agent.
    pub filter_options: String,
    /// Set when no session was found at all.
    pub where_it_looked: Option<String>,
}

/// The fields that go beside the `usage` rows in JSON.
pub fn json(report: &Report) -> Value {
    let digest = &report.digest;
    let window = |period: Period| json!({"since": rfc3339(period.start), "before": rfc3339(period.end), "timezone": digest.calendar.zone.name()});
    json!({
        "period": digest.name,
        "window": window(digest.period),
        "filters": report.scope.filters,
        "covered": digest.coverage,
        "totals": digest.usage.totals(),
        "previous": {"window": window(digest.previous), "covered": digest.previous_coverage, "totals": digest.previous_totals},
        "todo": todo::most_harmful(report),
        "changes": digest.changes,
        "skills": digest.skills,
        "dead": digest.dead.rows,
        "missed": report.tidying.missed.iter().filter_map(Standing::alert).collect::<Vec<_>>(),
        "unused_skills": digest.dead.unused_skills,
        "cost": digest.cost.rows,
        "cost_totals": digest.cost.totals,
        "listing": digest.cost.listing,
        "machines": digest.machines,
        "health": report.health,
    })
}
