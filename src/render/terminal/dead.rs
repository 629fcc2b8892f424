//! What is dead, in parts, each ranked by size.

use super::{BOLD, Grid, Page, View, estimate, tally};
use crate::analysis::dead::{Dead, DeadRow};
use crate::analysis::unused::UnusedSkill;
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
    if !removable.is_empty() {
        page.hint("`skillstats dead --paths` lists the removable files. skillstats deletes nothing.");
    }
    page
}

fn add_unused_skills(page: &mut Page, skills: &[UnusedSkill], min_sessions: u64, view: &View) {
    let (can_go, others) = skills.split_at(skills.partition_point(|skill| skill.can_go));
    for (skills, title) in [
        (can_go, "Skills never used: turn them off"),
        (others, "Skills not used so far: too early to judge, or still needed"),
    ] {
        let mut grid =
            Grid::default().text("skill").number("~per session").number("chances").number("~so far").optional(1);
        for skill in &skills[..view.shown(skills.len(), ENOUGH)] {
            let name = view.labels.of(&skill.skill_id, &skill.skill);
            let is_early = skill.chances < min_sessions;
            grid.row([
                name.into(),
                estimate(Some(skill.listing_tokens)),
                if is_early { format!("{} of {min_sessions}", skill.chances).into() } else { tally(skill.chances) },
                estimate(Some(skill.listing_total)),
            ]);
            if !skill.can_go && !is_early {
                grid.remark("  ", &skill.advice);
            }
        }
        if !skills.is_empty() {
            let tokens = phrase::rounded(skills.iter().map(|skill| skill.listing_tokens).sum());
            add_part(page, &format!("{title} (~{tokens} tokens a session)"), &grid, skills.len(), view);
        }
    }
    if !can_go.is_empty() {
        page.hint(
            "To turn a skill off, set it to \"off\" under skillOverrides in settings.json, or disable its plugin.",
        );
        page.blank();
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
    let mut grid = Grid::default().text("skill").text("file").number("~tokens").number("bytes").optional(1);
    for DeadRow { file, manager, .. } in &rows[..view.shown(rows.len(), ENOUGH)] {
        grid.row([
            view.labels.of(&file.skill_id, &file.skill).into(),
            file.file.as_str().into(),
            estimate(file.tokens),
            estimate(file.bytes),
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
