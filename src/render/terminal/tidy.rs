//! What `tidy` would do, and what it has done.

use super::{BOLD, Cell, DIM, Grid, Page, View, WARNING, estimate, tally};
use crate::phrase;
use crate::tidy::{Action, Plan, Standing, Step};

const ENOUGH: usize = 30;

/// As in `put away 2 files (3.1 kB) and hide 1 skill`, with the verbs for before or after.
pub fn in_words(steps: &[&Step], is_done: bool) -> String {
    let mut parts = Vec::new();
    for (action, verbs, noun) in [
        (Action::PutAway, ["put away", "put away"], "file"),
        (Action::Hide, ["hide", "hid"], "skill"),
        (Action::DisablePlugin, ["disable", "disabled"], "plugin"),
    ] {
        let own: Vec<_> = steps.iter().copied().filter(|step| step.action == action).collect();
        let saving = match action {
            Action::PutAway => phrase::bytes(own.iter().filter_map(|step| step.bytes).sum()),
            _ => format!("~{} tokens a session", phrase::number(Step::tokens_a_session(&own))),
        };
        parts.extend(
            (!own.is_empty())
                .then(|| format!("{} {} ({saving})", verbs[usize::from(is_done)], phrase::count(own.len(), noun))),
        );
    }
    parts.join(", ")
}

pub fn plan(plan: &Plan, can_apply: bool, view: &View) -> Page {
    let steps: Vec<&Step> = plan.steps.iter().collect();
    let mut page = view.page(&if steps.is_empty() {
        "Nothing to tidy".into()
    } else {
        format!("The plan: {}", in_words(&steps, false))
    });
    let mut grid = Grid::default()
        .text("action")
        .text("target")
        .number("bytes")
        .optional(1)
        .number("~tokens a session")
        .optional(1)
        .text("reason")
        .optional(2);
    for group in steps.chunk_by(|a, b| a.action == b.action) {
        let shown = view.shown(group.len(), ENOUGH);
        for step in &group[..shown] {
            let figure = |figure: Option<u64>| figure.map_or_else(Cell::default, |figure| estimate(Some(figure)));
            grid.row([
                step.action.as_str().into(),
                Cell::styled(BOLD, &step.target),
                figure(step.bytes),
                figure(step.tokens),
                Cell::styled(DIM, &step.reason),
            ]);
        }
        if shown < group.len() {
            grid.row([Cell::default(), Cell::styled(DIM, format!("… {} more (--all)", group.len() - shown))]);
        }
    }
    if !steps.is_empty() {
        page.grid(&grid);
        page.blank();
    }
    for (reason, skills) in &plan.left_alone {
        page.line(&format!(
            "Idle, but left alone: {}. {}.",
            phrase::some_of(skills, view.shown(skills.len(), 4)),
            phrase::capitalised(reason)
        ));
    }
    page.hint(match () {
        _ if steps.is_empty() => "No file is proved safe to remove, and no skill can be hidden. `skillstats dead` shows what is still in doubt.",
        _ if can_apply => "Nothing has changed. `skillstats tidy --apply` does this, and `skillstats tidy --undo` takes it back.",
        _ => "Nothing has changed. Only a plan made from this machine's history can be applied.",
    });
    page
}

pub fn list(standings: &[Standing], view: &View) -> Page {
    let saved = standings.iter().filter_map(|standing| standing.tokens_saved).sum();
    let mut page = view.page(&format!(
        "{} in force, which saved ~{} tokens so far",
        phrase::count(standings.len(), "change"),
        phrase::rounded(saved)
    ));
    let mut grid = Grid::default()
        .text("action")
        .text("target")
        .number("since")
        .number("bytes")
        .optional(2)
        .number("~saved so far")
        .optional(1)
        .number("wanted since");
    for standing in standings {
        let figure = |figure: Option<u64>| figure.map_or_else(Cell::default, tally);
        let wanted = if standing.wanted > 0 { Cell::styled(WARNING, standing.wanted.to_string()) } else { tally(0) };
        grid.row([
            standing.action.as_str().into(),
            Cell::styled(BOLD, &standing.target),
            view.ago(Some(&standing.since)).into(),
            figure(standing.bytes),
            figure(standing.tokens_saved),
            wanted,
        ]);
    }
    if !standings.is_empty() {
        page.grid(&grid);
        page.blank();
        page.hint("`skillstats tidy --undo TARGET` takes one back, and `skillstats tidy --undo` all.");
    }
    page
}
