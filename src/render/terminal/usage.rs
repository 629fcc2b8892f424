//! The skills that fire, ranked.

use super::{ACCENT, BOLD, Cell, DIM, Grid, Page, View, WARNING, tally};
use crate::analysis::trend::Buckets;
use crate::analysis::usage::{Usage, UsageRow};
use crate::phrase;

const ENOUGH_SKILLS: usize = 25;
const SPARKLINE_LENGTH: u64 = 10;

fn sparkline(counts: &[u64]) -> String {
    const LEVELS: [char; 7] = ['▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let highest = counts.iter().copied().max().unwrap_or(0);
    counts
        .iter()
        .map(|count| if *count == 0 { '·' } else { LEVELS[(count * 7).div_ceil(highest) as usize - 1] })
        .collect()
}

pub fn render(usage: &Usage, view: &View) -> Page {
    let (totals, activated) = (usage.totals(), usage.rows.iter().filter(|row| row.activations > 0).count() as u64);
    let mut title =
        format!("{} of {}", phrase::count(totals.activations, "activation"), phrase::count(activated, "skill"));
    if totals.skills_used > activated {
        title += &format!(", and loads from {} more", totals.skills_used - activated);
    }
    let mut page = view.page(&title);
    let (active, unused): (Vec<&UsageRow>, Vec<&UsageRow>) = usage.rows.iter().partition(|row| row.is_used_or_tried());
    let shown = view.shown(active.len(), ENOUGH_SKILLS);
    let listed: Vec<&UsageRow> =
        active[..shown].iter().chain(unused.iter().filter(|_| view.shows_all)).copied().collect();
    if listed.is_empty() {
        page.line("No skill was activated or loaded from.");
    } else {
        page.whole_grid(&grid(&listed, usage, view));
    }
    page.blank();
    let names = |rows: &[&UsageRow]| {
        phrase::some_of(&rows.iter().map(|row| view.labels.of(&row.skill_id, &row.skill)).collect::<Vec<_>>(), 4)
    };
    if shown < active.len() {
        page.line(&format!(
            "{} used less: {}.",
            phrase::count(active.len() - shown, "more skill"),
            names(&active[shown..])
        ));
    }
    if !unused.is_empty() && !view.shows_all {
        page.line(&format!("{} unused: {}.", phrase::count(unused.len(), "installed skill"), names(&unused)));
    }
    let all = if listed.len() < usage.rows.len() { "--all lists every skill. " } else { "" };
    let next = if active.is_empty() {
        "`skillstats doctor` shows what was read."
    } else {
        "Next: `skillstats files` or `skillstats dead`."
    };
    page.hint(&format!("{all}{next}"));
    page
}

fn grid(rows: &[&UsageRow], usage: &Usage, view: &View) -> Grid {
    let (first, last) = view.coverage.days(&view.calendar);
    let buckets = Buckets::fitting(first, last, SPARKLINE_LENGTH);
    let agents = if view.coverage.agents.len() > 1 { view.coverage.agents.as_slice() } else { &[] };
    let mut grid = Grid::default()
        .text("skill")
        .number("uses")
        .text("trend")
        .optional(3)
        .number("by model")
        .optional(1)
        .number("typed")
        .optional(1);
    grid =
        agents.iter().fold(grid.number("preloaded").optional(4), |grid, agent| grid.number(agent.as_str()).optional(2));
    grid = grid.number("not loaded").optional(2).number("reads").optional(1).number("runs").optional(1);
    grid = grid.number("last used").optional(2).text("scope").optional(6).text("used by").optional(4);
    let if_any = |field: fn(&UsageRow) -> u64, row: &UsageRow| {
        if rows.iter().any(|row| field(row) > 0) { tally(field(row)) } else { Cell::default() }
    };
    for row in rows {
        let uses = [
            Cell::styled(if row.is_used() { BOLD } else { DIM }, view.labels.of(&row.skill_id, &row.skill)),
            tally(row.activations),
            Cell::styled(
                ACCENT,
                if row.activations > 0 && buckets.count > 1 {
                    sparkline(&usage.trend(&row.skill_id, &buckets))
                } else {
                    String::new()
                },
            ),
            tally(row.by_model),
            tally(row.by_user),
            if_any(|row| row.by_preload, row),
        ];
        let loads = [
            if row.failed > 0 {
                Cell::styled(WARNING, phrase::number(row.failed))
            } else {
                if_any(|row| row.failed, row)
            },
            tally(row.reads),
            tally(row.runs),
            view.ago(row.last_used.as_deref()).into(),
            Cell::styled(DIM, &row.scope),
            usage.used_by(&row.skill_id).into(),
        ];
        grid.row(uses.into_iter().chain(agents.iter().map(|agent| tally(row.by_agent.of(*agent)))).chain(loads));
    }
    grid
}
