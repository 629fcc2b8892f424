//! The report. One outline says what is in it, and HTML and Markdown supply only syntax.

mod html;
mod markdown;
mod outline;

pub use html::html;
pub use markdown::markdown;
pub use outline::outline;
use serde::Serialize;
use serde_json::{Value, json};

use crate::analysis::charts::Chart;
use crate::analysis::digest::{Digest, Period};
use crate::calendar::rfc3339;

/// What lint found, with no path or snippet.
#[derive(Serialize)]
pub struct Health {
    pub summary: String,
    pub score: u64,
    /// Each skill that has an error or warning, with its score and the rules it breaks.
    pub skills: Vec<(String, u64, String)>,
}

pub struct Outline<'a> {
    title: String,
    blocks: Vec<Block<'a>>,
}

enum Block<'a> {
    Heading(&'static str),
    Subheading(String),
    Paragraph(String),
    /// A number, what it counts, and what it was before.
    Figures(Vec<[String; 3]>),
    /// A tag, a subject and what there is to say.
    Points(Vec<[String; 3]>),
    Table(Table),
    Chart(&'a Chart),
}

struct Table {
    headers: &'static [&'static str],
    rows: Vec<Vec<Cell>>,
}

#[derive(Default)]
struct Cell {
    text: String,
    /// What a number sorts by.
    value: Option<f64>,
    /// `name`, `rate` or a verdict.
    class: &'static str,
}

impl Table {
    fn is_numeric(&self, column: &usize) -> bool {
        self.rows.iter().any(|row| row[*column].value.is_some())
    }
}

/// The fields that go beside the `usage` rows in JSON.
pub fn json(digest: &Digest, health: Option<&Health>) -> Value {
    let window = |period: Period| json!({"since": rfc3339(period.start), "before": rfc3339(period.end), "timezone": digest.calendar.zone.name()});
    json!({
        "period": digest.name,
        "window": window(digest.period),
        "covered": digest.coverage,
        "totals": digest.usage.totals(),
        "previous": {"window": window(digest.previous), "covered": digest.previous_coverage, "totals": digest.previous_totals},
        "changes": digest.changes,
        "skills": digest.skills,
        "dead": digest.dead.rows,
        "missed": digest.missed,
        "unused_skills": digest.dead.unused_skills,
        "cost": digest.cost.rows,
        "cost_totals": digest.cost.totals,
        "listing": digest.cost.listing,
        "health": health,
    })
}
