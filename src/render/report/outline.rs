//! What the report says, and in what order.

use super::blocks::{Block, Outline, Point, Section};
use super::{Report, skill, tables, terms, todo};
use crate::analysis::digest::Digest;
use crate::calendar::DAY;
use crate::phrase::{self, count, number};
use crate::render::terminal::cost::listing_in_words;
use crate::render::worth_showing;
use crate::tidy::Standing;

const ENOUGH_OF_A_KIND: usize = 4;

pub(super) const CHANGES: &str = "changes";
pub(super) const DEAD: &str = "dead";
pub(super) const UNUSED: &str = "unused";
pub(super) const HEALTH: &str = "health";
pub(super) const USE: &str = "use";

pub fn outline(report: &Report) -> Outline<'_> {
    let digest = &report.digest;
    let when = |is_shown: bool, block| Vec::from_iter(is_shown.then_some(block));
    let tokens = format!(
        "Tokens are estimates, at {} characters each, except output, which is measured.",
        report.chars_per_token
    );
    let sections = [
        (CHANGES, "What changed", changes(report)),
        (DEAD, "Dead files", dead(report)),
        (
            UNUSED,
            "Skills never used",
            when(!digest.dead.unused_skills.is_empty(), Block::Table(tables::unused(digest))),
        ),
        ("machines", "Machines", when(!digest.machines.is_empty(), Block::Table(tables::machines(digest)))),
        (USE, "Use and cost", use_and_cost(digest)),
        ("skills", "Each skill", digest.skills.iter().map(|own| Block::Fold(skill::section(own, digest))).collect()),
        (HEALTH, "Health", health(report)),
        ("terms", "Terms", vec![Block::Terms(terms::TERMS), Block::Paragraph(tokens)]),
    ];
    let sections = sections.into_iter().filter(|(.., blocks)| !blocks.is_empty());
    let section = |(anchor, title, blocks): (&str, &str, _)| Section {
        anchor: anchor.into(),
        title: title.into(),
        gist: String::new(),
        blocks,
    };
    Outline {
        title: format!("Skills report: {}", digest.name),
        summary: summary(report),
        sections: sections.map(section).collect(),
    }
}

fn summary(report: &Report) -> Vec<Block<'_>> {
    let (digest, mut blocks) = (&report.digest, vec![Block::paragraph(&scope(report))]);
    blocks.extend(report.scope.where_it_looked.as_ref().map(|places| Block::paragraph(&format!("It found {places}."))));
    blocks.extend((digest.coverage.sessions > 0).then(|| figures(digest)));
    let points = todo::most_harmful(report);
    if !points.is_empty() {
        blocks.extend([Block::Heading("What to do"), Block::Points(points)]);
    } else if digest.coverage.sessions > 0 {
        blocks.extend([
            Block::Heading("What to do"),
            Block::paragraph("Nothing that this report covers calls for a change."),
        ]);
    }
    blocks
}

/// The period, sources and filters, and what the figures are set against.
fn scope(Report { digest, scope, .. }: &Report) -> String {
    let (calendar, is_unfinished) = (&digest.calendar, digest.period.is_unfinished(&digest.calendar));
    let unfinished = if is_unfinished { ", which is unfinished" } else { "" };
    let mut words = format!("{} ({}){unfinished}. ", digest.period.days(calendar), calendar.zone.name());
    let agents: Vec<&str> = digest.coverage.agents.iter().map(|agent| agent.facts().title).collect();
    words += &match digest.coverage.sessions {
        0 => format!("No session was recorded in it, in {}.", scope.source),
        sessions => format!(
            "{} of {}, from {}.",
            count(sessions, "session"),
            phrase::some_of(&agents, agents.len()),
            scope.source
        ),
    };
    if !scope.filters.is_empty() {
        words += &format!(" Only {}.", scope.filters.join("; only "));
    }
    let late_start = digest.history_start.filter(|start| *start > digest.previous.start + DAY);
    match (digest.coverage.sessions, digest.previous_coverage.sessions) {
        (0, _) => {}
        (_, 0) => words += " The period before has no sessions, so there is nothing to compare with.",
        _ => {
            let which = if is_unfinished { "the same part of the period before" } else { "the period before" };
            let caveat = late_start.map(|start| format!(", though history begins only on {}", calendar.day(start)));
            words +=
                &format!(" Set against {which}, {}{}.", digest.previous.days(calendar), caveat.unwrap_or_default());
        }
    }
    words
}

fn figures<'a>(digest: &Digest) -> Block<'a> {
    let (now, before) = (digest.usage.totals(), &digest.previous_totals);
    let figures = [
        (now.activations, ["activation", "activations"], before.activations),
        (now.skills_used, ["skill used", "skills used"], before.skills_used),
        (now.reads, ["file read", "file reads"], before.reads),
        (now.runs, ["script run", "script runs"], before.runs),
    ];
    let figure = |(now, [one, many], before): (u64, [&str; 2], u64)| {
        let before = (digest.previous_coverage.sessions > 0).then(|| format!("{} before", number(before)));
        [number(now), if now == 1 { one } else { many }.into(), before.unwrap_or_default()]
    };
    Block::Figures(figures.map(figure).into())
}

fn changes(Report { digest, tidying, .. }: &Report) -> Vec<Block<'_>> {
    let missed = |standing: &Standing| {
        let point = Point::new("missed", "", &format!("{}.", standing.how_missed()?));
        Some(point.with_command(standing.undo.clone(), None))
    };
    let mut points: Vec<Point> = tidying.missed.iter().filter_map(missed).collect();
    for alike in digest.changes.chunk_by(|a, b| a.kind == b.kind) {
        let (tag, (shown, rest)) =
            (alike[0].kind.as_str(), alike.split_at(worth_showing(alike.len(), ENOUGH_OF_A_KIND)));
        for change in shown {
            let detail = change.file.as_ref().map_or(change.detail.clone(), |file| format!("{file} {}", change.detail));
            let section = digest.skills.iter().find(|skill| skill.skill == change.skill);
            let anchor = section.and_then(|section| skill::anchor_of(digest, &section.skill_id));
            points.push(Point::new(tag, &format!("{}:", change.skill), &detail).shown_at(anchor));
        }
        let names: Vec<&str> = rest.iter().map(|change| change.skill.as_str()).collect();
        points.extend(
            (!rest.is_empty())
                .then(|| Point::new(tag, &format!("{}:", count(rest.len(), "other")), &phrase::some_of(&names, 4))),
        );
    }
    match (points.is_empty(), digest.coverage.sessions, digest.previous_coverage.sessions) {
        (false, ..) => vec![Block::Points(points)],
        (_, 0, _) => Vec::new(),
        (.., 0) => vec![Block::paragraph("There is nothing to compare with.")],
        _ => vec![Block::paragraph("Nothing changed much.")],
    }
}

fn dead(Report { digest, scope, .. }: &Report) -> Vec<Block<'_>> {
    let (dead, mut blocks) = (&digest.dead, Vec::new());
    if !dead.rows.is_empty() {
        blocks.push(Block::Table(tables::dead(digest)));
    } else if dead.judged_files > 0 {
        let among = if scope.filters.is_empty() { "" } else { " that the filters take in" };
        blocks.push(Block::Paragraph(format!(
            "Of {}{among}, none is known to be dead.",
            count(dead.judged_files, "file")
        )));
    }
    if !dead.absent_skills.is_empty() {
        let (skills, names) = (count(dead.absent_skills.len(), "used skill"), phrase::some_of(&dead.absent_skills, 3));
        blocks.push(Block::paragraph(&format!("The files of {skills} are not at hand, and were not judged: {names}.")));
    }
    blocks
}

fn use_and_cost(digest: &Digest) -> Vec<Block<'_>> {
    if digest.coverage.sessions == 0 {
        return Vec::new();
    }
    let (usage, has_activations) = (tables::usage(digest), digest.usage.totals().activations > 0);
    let mut blocks = vec![if usage.rows.is_empty() {
        Block::paragraph("No skill was used in this period.")
    } else {
        Block::Table(usage)
    }];
    blocks
        .extend((digest.coverage.agents.len() > 1 && has_activations).then(|| Block::Table(tables::by_agent(digest))));
    blocks.extend(digest.charts.iter().map(Block::Chart));
    blocks.push(Block::paragraph(&listing_in_words(&digest.cost.listing)));
    if digest.cost.totals.listing.is_none() && digest.cost.listing.tokens > 0 {
        blocks.push(Block::paragraph("No session in this period recorded its listing, so the totals leave that out."));
    }
    blocks
}

fn health(report: &Report) -> Vec<Block<'_>> {
    let Some(health) = &report.health else { return Vec::new() };
    let table = (!health.skills.is_empty()).then(|| Block::Table(tables::health(health)));
    [Block::paragraph(&health.summary)].into_iter().chain(table).collect()
}
