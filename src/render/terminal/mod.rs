//! What commands print on a terminal. It leads with what is active and rolls up the rest.

pub mod cost;
pub mod dead;
pub mod events;
pub mod files;
mod grid;
mod page;
pub mod profile;
pub mod sections;
pub mod tidy;
pub mod usage;

use anstyle::{AnsiColor, Style};
pub use grid::{Cell, Grid};
pub use page::Page;

use crate::analysis::usage::{Coverage, Labels};
use crate::calendar::{self, Calendar};
use crate::phrase;
use crate::words::Verdict;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// What every view needs besides its own rows.
pub struct View {
    pub width: usize,
    pub shows_all: bool,
    pub calendar: Calendar,
    pub coverage: Coverage,
    pub labels: Labels,
}

impl View {
    /// A page that opens with a title and the span of time really covered.
    pub fn page(&self, title: &str) -> Page {
        let mut page = Page::new(self.width);
        page.styled(BOLD, title);
        page.styled(DIM, &covered(&self.coverage, &self.calendar));
        page.blank();
        page
    }

    /// How many of `total` rows to show, given how many are worth a first look.
    fn shown(&self, total: usize, enough: usize) -> usize {
        if self.shows_all { total } else { super::worth_showing(total, enough) }
    }

    fn ago(&self, time: Option<&str>) -> String {
        let Some(day) = time.and_then(calendar::parse_time).map(|time| self.calendar.day(time)) else {
            return String::new();
        };
        match (self.calendar.day(self.calendar.now) - day).num_days() {
            0 => "today".into(),
            1 => "yesterday".into(),
            days @ 2..60 => format!("{days}d ago"),
            _ => day.to_string(),
        }
    }
}

pub fn covered(coverage: &Coverage, calendar: &Calendar) -> String {
    let ((first, last), sessions) = (coverage.days(calendar), phrase::count(coverage.sessions, "session"));
    match coverage.span {
        None => sessions,
        Some(_) if first == last => format!("{sessions} on {first}"),
        Some(_) => {
            format!("{sessions} from {first} to {last} ({})", phrase::count((last - first).num_days() + 1, "day"))
        }
    }
}

fn pointer_to_errors(skill: &str) -> String {
    format!(
        "`skillstats profile {}` shows why runs failed, with the transcript and line.",
        shlex::try_quote(skill).unwrap_or_default()
    )
}

fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Used => GOOD,
        Verdict::Indirect => ACCENT,
        Verdict::Orphan => BAD,
        Verdict::Ignored => WARNING,
        Verdict::Support | Verdict::Generated | Verdict::Unproven => DIM,
    }
}

/// A count, with zero shown faintly so that the rest stands out.
fn tally(count: u64) -> Cell {
    if count == 0 { Cell::styled(DIM, "·") } else { phrase::number(count).into() }
}

fn estimate(tokens: Option<u64>) -> Cell {
    tokens.map(phrase::rounded).unwrap_or_default().into()
}

/// A bar that is empty or full only when the share is exactly that.
fn bar(share: Option<f64>, style: Style) -> Cell {
    const LENGTH: usize = 10;
    let Some(share) = share else { return Cell::default() };
    let filled = if share <= 0.0 || share >= 1.0 {
        share as usize * LENGTH
    } else {
        ((share * LENGTH as f64).round() as usize).clamp(1, LENGTH - 1)
    };
    Cell::styled(if filled == 0 { DIM } else { style }, "█".repeat(filled) + &"·".repeat(LENGTH - filled))
}

/// The end of a session's id. Several agents start theirs with the time, which many sessions share.
fn short_session(id: &str) -> Cell {
    let start = id.char_indices().nth_back(6).map_or(0, |(at, _)| at);
    Cell::styled(DIM, if start == 0 { id.into() } else { format!("…{}", &id[start..]) })
}
