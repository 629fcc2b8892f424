//! What is dead, in parts, each ranked by size.

use super::{BOLD, Cell, DIM, Grid, Page, View, estimate, tally};
use crate::analysis::dead::{Dead, DeadRow};
use crate::analysis::files::Rollup;
use crate::phrase;
use crate::words::Verdict;

const ENOUGH: usize = 12;

pub fn render(dead: &Dead, min_sessions: u64, view: &View) -> Page {
    let title = format!(
        "{} and {}",
        phrase::count(dead.rows.len(), "dead file"),
        phrase::count(dead.unused_skills.len(), "unused skill")
    );
    let mut page = view.page(&title);
    let part = |verdict| dead.rows.iter().filter(|row| row.file.verdict == verdict).collect::<Vec<_>>();
    add_files(&mut page, "Nothing points here: these can go", &part(Verdict::Orphan), view);
    add_files(&mut page, "Pointed to but never opened: check the pointer", &part(Verdict::Ignored), view);
    add_files(&mut page, "Used once but not lately", &part(Verdict::Used), view);
    if !dead.waiting.is_empty() {
        let mut grid = Grid::default().text("skill").number("files").number("~tokens").number("sessions so far");
        for skill in &dead.waiting[..view.shown(dead.waiting.len(), ENOUGH)] {
            let progress = format!("{} of {min_sessions}", skill.chances);
            grid.row([
                view.labels.of(&skill.skill_id, &skill.skill).into(),
                tally(skill.files),
                estimate(Some(skill.tokens)),
                progress.into(),
            ]);
        }
        add_part(&mut page, "Not opened so far: too early to judge", &grid, dead.waiting.len(), view);
    }
    if !dead.unused_skills.is_empty() {
        let grid = Grid::default()
            .text("skill")
            .number("~per session")
            .number("sessions")
            .optional(2)
            .number("~so far")
            .optional(1);
        let mut grid = grid.text("").optional(0);
        for skill in &dead.unused_skills[..view.shown(dead.unused_skills.len(), ENOUGH)] {
            let (name, advice) = (view.labels.of(&skill.skill_id, &skill.skill), Cell::styled(DIM, &skill.advice));
            grid.row([
                name.into(),
                estimate(Some(skill.listing_tokens)),
                tally(skill.sessions_offered),
                estimate(Some(skill.listing_total)),
                advice,
            ]);
        }
        let title = format!(
            "Skills never used: ~{} tokens in each session offered them all",
            phrase::rounded(dead.unused_tokens())
        );
        add_part(&mut page, &title, &grid, dead.unused_skills.len(), view);
        page.hint(
            "To turn a skill off, set it to \"off\" under skillOverrides in settings.json, or disable its plugin.",
        );
    }
    if dead.rows.is_empty() && dead.unused_skills.is_empty() {
        page.line("Nothing is dead. `skillstats files --all` gives the verdict on every file.");
    }
    if dead.rows.iter().any(|row| row.file.verdict == Verdict::Orphan && row.manager.is_none()) {
        page.hint("`skillstats dead --paths` lists the files that can go. skillstats deletes nothing.");
    }
    page
}

fn add_part(page: &mut Page, title: &str, grid: &Grid, total: usize, view: &View) {
    page.styled(BOLD, title);
    page.grid(grid);
    let hidden = total - view.shown(total, ENOUGH);
    if hidden > 0 {
        page.hint(&format!("… and {} more; --all lists them.", phrase::number(hidden as u64)));
    }
    page.blank();
}

fn add_files(page: &mut Page, title: &str, rows: &[&DeadRow], view: &View) {
    if rows.is_empty() {
        return;
    }
    let mut grid = Grid::default().text("skill").text("file").number("~tokens").number("bytes").optional(1);
    for DeadRow { file, manager, .. } in &rows[..view.shown(rows.len(), ENOUGH)] {
        grid.row([
            view.labels.of(&file.skill_id, &file.skill).into(),
            file.file.as_str().into(),
            estimate(file.tokens),
            estimate(file.bytes),
        ]);
        let reason = (file.verdict != Verdict::Orphan).then(|| file.reason.clone());
        let advice = manager
            .as_ref()
            .map(|manager| format!("an update by {manager} restores it: disable the skill, or tell its author"));
        if reason.is_some() || advice.is_some() {
            grid.remark("  ", &reason.into_iter().chain(advice).collect::<Vec<_>>().join("; "));
        }
    }
    let tokens = Rollup::of(&rows.iter().map(|row| &row.file).collect::<Vec<_>>()).tokens;
    add_part(
        page,
        &format!("{title} ({}, ~{} tokens)", phrase::count(rows.len(), "file"), phrase::rounded(tokens)),
        &grid,
        rows.len(),
        view,
    );
}
