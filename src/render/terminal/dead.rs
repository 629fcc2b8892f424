//! What is dead, in parts, each ranked by size.

use super::{BOLD, Grid, Page, View, estimate, tally};
use crate::analysis::dead::{Dead, DeadRow};
use crate::analysis::unused::{Fate, UnusedSkill};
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
    let (removable, others): (Vec<_>, Vec<_>) = part(Verdict::Orphan).into_iter().partition(|row| row.file.removable);
    add_files(&mut page, "Removable: nothing leads here, and every test passed", &removable, view);
    add_files(&mut page, "Other orphans: link it or remove it", &others, view);
    add_files(&mut page, "Pointed to but never opened: check the pointer", &part(Verdict::Ignored), view);
    add_files(&mut page, "Used once but not lately", &part(Verdict::Used), view);
    if !dead.waiting.is_empty() {
        let mut grid = Grid::default().text("skill").number("files").number("tokens if read").number("sessions so far");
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
    add_unused_skills(&mut page, &dead.unused_skills, min_sessions, view);
    if !dead.absent_skills.is_empty() {
        page.line(&format!(
            "Not on this disk, so not judged: the files of {} ({}). --skills DIR adds a folder of skills.",
            phrase::count(dead.absent_skills.len(), "used skill"),
            phrase::some_of(&dead.absent_skills, 3)
        ));
    } else if dead.judged_files == 0 {
        page.line("There is no skill's folder to judge. `skillstats doctor` shows where it looked.");
    }
    if dead.rows.is_empty() && dead.judged_files > 0 {
        page.line("No file is dead. `skillstats files --all` gives the verdict on each.");
    }
    if !removable.is_empty() || dead.unused_skills.iter().any(UnusedSkill::can_go) {
        page.hint("Next: `skillstats tidy` plans what to put away and hide. All of it can be undone.");
    }
    page
}

fn add_unused_skills(page: &mut Page, skills: &[UnusedSkill], min_sessions: u64, view: &View) {
    // Idle skills share their advice, plugin by plugin, so it is said once.
    for group in skills.chunk_by(|a, b| a.fate == b.fate && (!a.idle || a.advice == b.advice)) {
        let mut grid = Grid::default()
            .text("skill")
            .number("tokens a session")
            .number("sessions unused")
            .number("tokens spent")
            .optional(1);
        grid = grid.text("relied on by").optional(2);
        for skill in &group[..view.shown(group.len(), ENOUGH)] {
            grid.row([
                view.labels.of(&skill.skill_id, &skill.skill).into(),
                estimate(Some(skill.listing_tokens)),
                if skill.chances < min_sessions {
                    format!("{} of {min_sessions}", skill.chances).into()
                } else {
                    tally(skill.chances)
                },
                estimate(skill.listing_total),
                skill.relied_on_by.as_deref().unwrap_or_default().into(),
            ]);
            if skill.description_dropped {
                grid.remark("  ", "the listing had no room for its description, which is why it may never fire");
            } else if skill.fate == Fate::TooEarly && skill.chances >= min_sessions {
                grid.remark("  ", &skill.advice);
            }
        }
        let title = match group[0].fate {
            Fate::Hide => "Idle skills: turn them off for the model".into(),
            Fate::DisablePlugin | Fate::Stays => format!("Idle skills: {}", group[0].advice),
            Fate::ReliedOn => "Skills never used, but relied on: keep them".into(),
            Fate::TooEarly => "Skills not used so far: too early to judge".into(),
        };
        let tokens = phrase::rounded(group.iter().map(|skill| skill.listing_tokens).sum());
        add_part(page, &format!("{title} (~{tokens} tokens a session)"), &grid, group.len(), view);
    }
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
    let mut grid = Grid::default()
        .text("skill")
        .text("file")
        .number("bytes")
        .number("tokens if read")
        .optional(1)
        .text("in the copy on")
        .optional(2);
    for DeadRow { file, manager, machines, .. } in &rows[..view.shown(rows.len(), ENOUGH)] {
        grid.row([
            view.labels.of(&file.skill_id, &file.skill).into(),
            file.file.as_str().into(),
            estimate(file.bytes),
            estimate(file.tokens),
            machines.as_deref().unwrap_or_default().into(),
        ]);
        let reason = (!file.removable).then(|| file.reason.clone());
        let advice = manager
            .as_ref()
            .filter(|_| file.verdict != Verdict::Orphan)
            .map(|manager| format!("an update by {manager} restores it: disable the skill, or tell its author"));
        if reason.is_some() || advice.is_some() {
            grid.remark("  ", &reason.into_iter().chain(advice).collect::<Vec<_>>().join("; "));
        }
    }
    let bytes = phrase::bytes(rows.iter().filter_map(|row| row.file.bytes).sum());
    add_part(page, &format!("{title} ({}, {bytes})", phrase::count(rows.len(), "file")), &grid, rows.len(), view);
}
