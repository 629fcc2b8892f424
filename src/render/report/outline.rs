//! What the report says, and in what order.

use super::{Block, Cell, Health, Outline, Table};
use crate::analysis::digest::{Digest, SkillDigest};
use crate::analysis::files::{FileRow, Rollup};
use crate::phrase::{self, count, number, rounded};
use crate::render::escape::printable;
use crate::render::terminal::{cost::listing_in_words, covered};
use crate::render::worth_showing;
use crate::skills::MANIFEST;
use crate::words::Verdict;

const ENOUGH_OF_A_KIND: usize = 4;
const ENOUGH_FILES: usize = 40;

fn text(class: &'static str, text: &str) -> Cell {
    Cell { text: printable(text).into(), value: None, class }
}

fn figure(value: Option<u64>) -> Cell {
    Cell { text: value.map(number).unwrap_or_default(), value: value.map(|value| value as f64), class: "" }
}

fn point(tag: &str, subject: &str, detail: &str) -> [String; 3] {
    [tag, subject, detail].map(|part| printable(part).into())
}

pub fn outline<'a>(digest: &'a Digest, health: Option<&Health>, chars_per_token: f64) -> Outline<'a> {
    let (calendar, totals, before) = (&digest.calendar, digest.usage.totals(), &digest.previous_totals);
    let seen = if digest.coverage.sessions == 0 {
        "No session was recorded in it".into()
    } else {
        format!("It covers {}", covered(&digest.coverage, calendar))
    };
    let compared = if digest.previous_coverage.sessions == 0 {
        "which has no sessions to compare with"
    } else {
        "the period before"
    };
    let period = format!(
        "{} ({}). {seen}. Figures are set against {}, {compared}.",
        digest.period.days(calendar),
        calendar.zone.name(),
        digest.previous.days(calendar)
    );
    let figures = [
        (totals.activations, "activations", before.activations),
        (totals.skills_used, "skills used", before.skills_used),
        (totals.reads, "reads", before.reads),
        (totals.runs, "script runs", before.runs),
    ];
    let figures = figures.map(|(now, what, before)| [number(now), what.into(), format!("{} before", number(before))]);
    let mut blocks = vec![Block::Paragraph(period), Block::Figures(figures.into()), Block::Heading("What changed")];
    blocks.push(points_or(
        changes(digest),
        if totals.skills_used == 0 { "No skill was used in this period." } else { "Nothing changed much." },
    ));
    blocks.extend([
        Block::Heading("What to do"),
        points_or(actions(digest), "No file on this disk is dead, and no installed skill is known to be idle."),
    ]);
    if digest.coverage.sessions > 0 {
        blocks.push(Block::Heading("Use and cost"));
        blocks.extend(digest.charts.iter().map(Block::Chart));
        blocks.push(Block::Paragraph(listing_in_words(&digest.cost.listing)));
    }
    if totals.skills_used > 0 {
        blocks.extend([Block::Heading("Active skills"), Block::Table(usage(digest))]);
        blocks.extend(digest.skills.iter().flat_map(skill));
    }
    if !digest.dead.rows.is_empty() {
        let row = |file: &FileRow| {
            vec![
                text("name", digest.labels.of(&file.skill_id, &file.skill)),
                text("name", &file.file),
                figure(file.tokens),
                text(file.verdict.as_str(), if file.removable { "removable" } else { file.verdict.as_str() }),
                text("reason", &file.reason),
            ]
        };
        let rows = digest.dead.rows.iter().map(|dead| row(&dead.file)).collect();
        blocks.extend([
            Block::Heading("Dead resources"),
            Block::Table(Table { headers: &["Skill", "File", "Tokens", "Verdict", "Reason"], rows }),
        ]);
    }
    if !digest.dead.unused_skills.is_empty() {
        let skills = digest.dead.unused_skills.iter();
        let rows = skills.map(|idle| {
            vec![
                text("name", digest.labels.of(&idle.skill_id, &idle.skill)),
                figure(Some(idle.listing_tokens)),
                figure(idle.listing_total),
                text("reason", &idle.advice),
            ]
        });
        blocks.extend([
            Block::Heading("Skills never used"),
            Block::Table(Table {
                headers: &["Skill", "Tokens a session", "This period", "Advice"],
                rows: rows.collect(),
            }),
        ]);
    }
    if let Some(health) = health {
        blocks.extend([Block::Heading("Health"), Block::Paragraph(health.summary.clone())]);
        let rows = health
            .skills
            .iter()
            .map(|(skill, score, rules)| vec![text("name", skill), figure(Some(*score)), text("reason", rules)]);
        blocks.extend(
            (!health.skills.is_empty())
                .then(|| Block::Table(Table { headers: &["Skill", "Score", "Findings"], rows: rows.collect() })),
        );
    }
    blocks.push(Block::Paragraph(format!("Counts are this period's; verdicts rest on all history. Tokens are estimates, at {chars_per_token} characters each.")));
    Outline { title: format!("Skills report: {}", digest.name), blocks }
}

fn points_or<'a>(points: Vec<[String; 3]>, otherwise: &str) -> Block<'a> {
    if points.is_empty() { Block::Paragraph(otherwise.into()) } else { Block::Points(points) }
}

fn changes(digest: &Digest) -> Vec<[String; 3]> {
    let mut points = Vec::new();
    for alike in digest.changes.chunk_by(|a, b| a.kind == b.kind) {
        let (tag, (shown, rest)) =
            (alike[0].kind.as_str(), alike.split_at(worth_showing(alike.len(), ENOUGH_OF_A_KIND)));
        points.extend(shown.iter().map(|change| {
            point(
                tag,
                &format!("{}:", change.skill),
                &change.file.as_ref().map_or(change.detail.clone(), |file| format!("{file} {}", change.detail)),
            )
        }));
        let names: Vec<&str> = rest.iter().map(|change| change.skill.as_str()).collect();
        points.extend((!rest.is_empty()).then(|| point(tag, &count(rest.len(), "other"), &phrase::some_of(&names, 4))));
    }
    points
}

fn actions(digest: &Digest) -> Vec<[String; 3]> {
    let mut points = Vec::new();
    for (verdict, is_removable, advice) in [
        (Verdict::Orphan, true, "can be removed: nothing leads there, and every test passed"),
        (Verdict::Orphan, false, "that nothing leads to: link it or remove it"),
        (Verdict::Ignored, false, "never opened: check the pointer"),
    ] {
        let files = digest.dead.rows.iter().map(|row| &row.file);
        let files: Vec<&FileRow> =
            files.filter(|file| (file.verdict, file.removable) == (verdict, is_removable)).collect();
        if let Some(largest) = files.first() {
            let detail = format!(
                "({}) {advice}. The largest is {} in {}.",
                phrase::bytes(files.iter().filter_map(|file| file.bytes).sum()),
                largest.file,
                largest.skill
            );
            points.push(point(
                if is_removable { "removable" } else { verdict.as_str() },
                &count(files.len(), "file"),
                &detail,
            ));
        }
    }
    points.extend(digest.missed.iter().map(|alert| point("missed", "Undo a change", &format!("{alert}."))));
    let can_go = || digest.dead.unused_skills.iter().filter(|skill| skill.can_go());
    let idle: Vec<&str> = can_go().map(|skill| skill.skill.as_str()).collect();
    let detail = format!(
        "never used, at ~{} tokens a session: {}. `skillstats tidy` hides them, and can undo that.",
        rounded(can_go().map(|skill| skill.listing_tokens).sum()),
        phrase::some_of(&idle, 5)
    );
    points.extend((!idle.is_empty()).then(|| point("idle", &count(idle.len(), "skill"), &detail)));
    points
}

fn usage(digest: &Digest) -> Table {
    let rows = digest.usage.rows.iter().filter(|row| row.is_used()).map(|row| {
        let before = digest.previous_activations.get(&row.skill_id).copied().unwrap_or(0);
        let counts = [row.activations, before, row.by_model, row.by_user, row.failed, row.reads, row.runs]
            .map(|count| figure(Some(count)));
        [text("name", digest.labels.of(&row.skill_id, &row.skill))].into_iter().chain(counts).collect()
    });
    Table { headers: &["Skill", "Uses", "Before", "Model", "User", "Failed", "Reads", "Runs"], rows: rows.collect() }
}

fn skill(skill: &SkillDigest) -> Vec<Block<'_>> {
    let mut files: Vec<&FileRow> = skill.files.iter().collect();
    files.sort_by_key(|row| (row.file != MANIFEST, std::cmp::Reverse((row.loads() + row.missing, row.tokens))));
    let rest = files.split_off(files.len().min(ENOUGH_FILES));
    files.sort_by_key(|row| (row.file != MANIFEST, crate::paths::parent(&row.file), &row.file));
    let row = |row: &&FileRow| {
        let rate = row.load_rate.filter(|_| !matches!(row.verdict, Verdict::Indirect | Verdict::Support));
        // A used file's reason counts all history, which would contradict the period's counts beside it.
        let reason = (row.verdict != Verdict::Used)
            .then(|| row.reason.clone())
            .into_iter()
            .chain(row.troubles())
            .collect::<Vec<_>>()
            .join("; ");
        let rate = Cell { text: rate.map(phrase::percent).unwrap_or_default(), value: rate, class: "rate" };
        vec![
            text("name", &row.file),
            rate,
            figure(Some(row.reads)),
            figure(Some(row.runs)),
            figure(row.tokens),
            text(row.verdict.as_str(), row.verdict.as_str()),
            text("reason", &reason),
        ]
    };
    let mut blocks = vec![Block::Subheading(
        printable(&format!("{}: {}", skill.skill, count(skill.activations, "activation"))).into(),
    )];
    blocks.extend(skill.charts.iter().map(Block::Chart));
    blocks.push(Block::Table(Table {
        headers: &["File", "Load rate", "Reads", "Runs", "Tokens", "Verdict", "Reason"],
        rows: files.iter().map(row).collect(),
    }));
    let others =
        Rollup::of(&rest).verdicts.into_iter().map(|(verdict, files)| count(files, &format!("more {verdict} file")));
    let unlisted: Vec<String> =
        others.chain((skill.generated_files > 0).then(|| count(skill.generated_files, "generated file"))).collect();
    blocks.extend((!unlisted.is_empty()).then(|| Block::Paragraph(format!("Not listed: {}.", unlisted.join(", ")))));
    blocks
}
