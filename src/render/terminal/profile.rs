//! What happens after a skill fires: for all skills, and for one.

use super::{BOLD, Cell, DIM, Grid, Page, View, WARNING, estimate, short_session, tally};
use crate::analysis::profile::ProfileRow;
use crate::analysis::skill_profile::SkillProfile;
use crate::locations::Locations;
use crate::{calendar, phrase};

const ENOUGH_SKILLS: usize = 20;
const ENOUGH_ERRORS: usize = 8;

fn alarming(count: u64) -> Cell {
    if count > 0 { Cell::styled(WARNING, phrase::number(count)) } else { tally(0) }
}

fn grid(rows: &[ProfileRow], view: &View) -> Grid {
    let grid = Grid::default().text("skill").number("uses").number("with errors").number("interrupted").optional(2);
    let grid = grid.number("requests").number("most").optional(4).number("output").number("largest").optional(3);
    let mut grid = grid.number("time").optional(1).number("longest").optional(3).number("with usage").optional(2);
    let (whole, faint) =
        (|median: f64| median.round() as u64, |text: Option<String>| Cell::styled(DIM, text.unwrap_or_default()));
    for row in rows {
        grid.row([
            Cell::styled(BOLD, view.labels.of(&row.skill_id, &row.skill)),
            tally(row.episodes),
            alarming(row.with_errors),
            alarming(row.interrupted),
            row.median_requests.to_string().into(),
            faint(Some(phrase::number(row.max_requests))),
            estimate(row.median_output_tokens.map(whole)),
            faint(row.max_output_tokens.map(phrase::rounded)),
            row.median_seconds.map(whole).map(phrase::duration).unwrap_or_default().into(),
            faint(row.max_seconds.map(phrase::duration)),
            faint((row.with_usage < row.episodes).then(|| format!("{} of {}", row.with_usage, row.episodes))),
        ]);
    }
    grid
}

pub fn all(rows: &[ProfileRow], view: &View) -> Page {
    let sum = |field: fn(&ProfileRow) -> u64| rows.iter().map(field).sum::<u64>();
    let title = format!(
        "{} of {}, {} with errors",
        phrase::count(sum(|row| row.episodes), "use"),
        phrase::count(rows.len(), "skill"),
        phrase::number(sum(|row| row.with_errors))
    );
    let mut page = view.page(&title);
    let Some(first) = rows.first() else {
        page.line(
            "No skill was activated in this time, its agent records no results, or its transcripts were deleted before skillstats kept episodes.",
        );
        return page;
    };
    let shown = view.shown(rows.len(), ENOUGH_SKILLS);
    page.whole_grid(&grid(&rows[..shown], view));
    if shown < rows.len() {
        page.hint(&format!("… and {} more; --all lists them.", rows.len() - shown));
    }
    page.blank();
    page.hint("A use runs from an activation to the end of that turn. Requests, output tokens and time are medians.");
    page.hint(&format!(
        "Next: `skillstats profile {}` shows its errors, and what to mend.",
        shlex::try_quote(&first.skill).unwrap_or_default()
    ));
    page
}

pub fn some(profiles: &[SkillProfile], locations: &Locations, view: &View) -> Page {
    let rows: Vec<ProfileRow> = profiles.iter().map(|profile| profile.row.clone()).collect();
    let names: Vec<&str> = rows.iter().map(|row| view.labels.of(&row.skill_id, &row.skill)).collect();
    let mut page = view.page(&format!("What happened after {} fired", phrase::some_of(&names, 3)));
    for profile in profiles {
        page.whole_grid(&grid(std::slice::from_ref(&profile.row), view));
        page.blank();
        add_errors(&mut page, profile, locations, view);
        add_scripts(&mut page, profile);
        add_slowest(&mut page, profile, view);
        page.styled(BOLD, "Findings");
        profile.findings.iter().for_each(|finding| page.indented(WARNING, "  ", &format!("{}.", finding.text)));
        if profile.findings.is_empty() {
            page.indented(DIM, "  ", "Nothing went wrong often enough to call for a change.");
        }
        page.blank();
    }
    page
}

fn add_errors(page: &mut Page, profile: &SkillProfile, locations: &Locations, view: &View) {
    let mut grid = Grid::default().text("class").text("subject").number("errors").number("uses").number("latest");
    let shown = view.shown(profile.errors.len(), ENOUGH_ERRORS);
    for group in &profile.errors[..shown] {
        grid.row([
            group.class.as_str().into(),
            group.subject.as_deref().unwrap_or_default().into(),
            tally(group.errors),
            tally(group.episodes),
            view.ago(Some(&group.last_seen)).into(),
        ]);
        if let Some(transcript) = &group.transcript {
            grid.remark(
                "  ",
                &format!(
                    "{}{}",
                    locations.abbreviate(transcript),
                    group.line.map(|line| format!(":{line}")).unwrap_or_default()
                ),
            );
        }
    }
    if shown > 0 {
        page.styled(BOLD, "Errors");
        page.grid(&grid);
    }
    if shown < profile.errors.len() {
        page.hint(&format!("… and {} more; --all lists them.", profile.errors.len() - shown));
    }
    page.blank();
}

fn add_scripts(page: &mut Page, SkillProfile { row, scripts, .. }: &SkillProfile) {
    let mut grid = Grid::default().text("script").number("worked").number("failed").number("unknown");
    scripts.iter().for_each(|script| {
        grid.row([script.file.as_str().into(), tally(script.worked), alarming(script.failed), tally(script.unknown)])
    });
    if !scripts.is_empty() {
        page.styled(BOLD, "Its scripts");
        page.grid(&grid);
        page.blank();
    }
    let uses = phrase::count(row.episodes, "use");
    page.line(&match row.with_scratch {
        0 => "Scratch code: none.".into(),
        count => format!(
            "Scratch code: in {count} of {uses}, {} characters in each on average.",
            phrase::number(row.scratch_chars / count)
        ),
    });
    page.line(&match row.with_lookups {
        0 => "Searches of its own folder: none.".into(),
        count => format!("Searches of its own folder: in {count} of {uses}."),
    });
    page.blank();
}

fn add_slowest(page: &mut Page, profile: &SkillProfile, view: &View) {
    let grid =
        Grid::default().text("began").number("time").number("requests").number("errors").number("output").optional(1);
    let mut grid = grid.text("ended by").optional(2).text("session").optional(3);
    for slow in &profile.slowest {
        grid.row([
            view.calendar.minute(calendar::parse_time(&slow.time).unwrap_or_default()).into(),
            phrase::duration(slow.seconds).into(),
            tally(slow.requests),
            alarming(slow.errors),
            estimate(slow.output_tokens),
            slow.ended.as_str().into(),
            short_session(&slow.session),
        ]);
    }
    if !profile.slowest.is_empty() {
        page.styled(BOLD, "Slowest uses");
        page.grid(&grid);
        page.blank();
    }
}
