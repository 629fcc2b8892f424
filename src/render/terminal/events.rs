//! The latest events, one to a line.

use anyhow::Result;
use serde::Deserialize;

use super::{Cell, DIM, Grid, PLAIN, Page, View, WARNING, short_session};
use crate::analysis::Answer;
use crate::words::{Context, Kind, Outcome};
use crate::{calendar, phrase};

pub const COLUMNS: &str = "time, skill, kind, file, trigger, outcome, context, session";
const ENOUGH: usize = 40;

#[derive(Deserialize)]
struct Row {
    time: String,
    skill: String,
    kind: Kind,
    file: Option<String>,
    trigger: Option<String>,
    outcome: Outcome,
    context: Context,
    session: String,
}

pub fn render(events: &Answer, view: &View) -> Result<Page> {
    let total = events.row_count();
    let mut page = view.page(&phrase::count(total, "event"));
    let hidden = total - view.shown(total, ENOUGH);
    let grid = Grid::default().text("time").text("skill").text("kind").text("what").text("outcome").optional(1);
    let mut grid = grid.text("context").optional(2).text("session").optional(3);
    let rows = events.last(total - hidden).parse::<Row>()?;
    let failing = rows.iter().rfind(|row| row.outcome == Outcome::Failed).map(|row| row.skill.clone());
    for row in rows {
        grid.row([
            Cell::styled(DIM, view.calendar.minute(calendar::parse_time(&row.time).unwrap_or_default())),
            row.skill.into(),
            row.kind.as_str().into(),
            row.file.or(row.trigger.map(|trigger| format!("by {trigger}"))).unwrap_or_default().into(),
            Cell::styled(
                if matches!(row.outcome, Outcome::Ok | Outcome::Unknown) { PLAIN } else { WARNING },
                row.outcome.as_str(),
            ),
            Cell::styled(DIM, row.context.as_str()),
            short_session(&row.session),
        ]);
    }
    if total > 0 {
        page.grid(&grid);
        page.blank();
    }
    failing.iter().for_each(|skill| page.hint(&super::pointer_to_errors(skill)));
    let earlier = if hidden > 0 {
        format!("--all adds the {} before these. ", phrase::number(hidden as u64))
    } else {
        String::new()
    };
    page.hint(&if total == 0 {
        "`skillstats doctor` shows what was read.".into()
    } else {
        format!("{earlier}--json has every column.")
    });
    Ok(page)
}
