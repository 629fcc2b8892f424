//! The section on one skill.

use super::blocks::{Block, Cell, Point, Section, Table};
use crate::analysis::digest::{Digest, SkillDigest};
use crate::analysis::files::{FileRow, Rollup};
use crate::analysis::profile::ProfileRow;
use crate::calendar;
use crate::phrase::{self, count, number};
use crate::render::escape::printable;
use crate::skills::MANIFEST;
use crate::words::Verdict;

const ENOUGH_FILES: usize = 40;

/// Nothing for a skill that has no section.
pub fn anchor_of(digest: &Digest, skill_id: &str) -> Option<String> {
    digest.skills.iter().position(|skill| skill.skill_id == skill_id).map(|at| format!("skill-{}", at + 1))
}

pub fn section<'a>(skill: &'a SkillDigest, digest: &Digest) -> Section<'a> {
    let mut blocks = Vec::new();
    if !skill.findings.is_empty() {
        let findings = skill.findings.iter().map(|finding| Point::new("finding", "", &format!("{}.", finding.text)));
        blocks.push(Block::Points(findings.collect()));
    }
    blocks.extend(skill.profile.as_ref().map(|profile| Block::paragraph(&in_words(profile))));
    blocks.extend(skill.map.as_ref().map(Block::Chart));
    blocks.extend(files(skill, digest));
    blocks.extend(skill.heatmap.as_ref().map(Block::Chart));

    let with_errors = skill.profile.as_ref().map_or(0, |profile| profile.with_errors);
    let dead = skill.files.iter().filter(|file| file.verdict.is_dead()).count();
    let gist = [
        Some(count(skill.activations, "activation")),
        (with_errors > 0).then(|| format!("{} with errors", number(with_errors))),
        (dead > 0).then(|| count(dead, "dead file")),
    ];
    Section {
        anchor: anchor_of(digest, &skill.skill_id).unwrap_or_default(),
        title: printable(&skill.skill).into(),
        gist: gist.into_iter().flatten().collect::<Vec<_>>().join(", "),
        blocks,
    }
}

fn in_words(profile: &ProfileRow) -> String {
    let took = |requests: f64, output: Option<u64>, seconds: Option<u64>| {
        let requests = if requests == 1.0 { "1 request".into() } else { format!("{requests} requests") };
        let parts = [Some(requests), output.map(|tokens| count(tokens, "output token")), seconds.map(phrase::duration)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    };
    let whole = |median: Option<f64>| median.map(|median| median.round() as u64);
    let mut words = format!(
        "Of {} in this period, {} had errors and {} interrupted. The median: {}.",
        count(profile.episodes, "use"),
        number(profile.with_errors),
        if profile.interrupted == 1 { "1 was".into() } else { format!("{} were", number(profile.interrupted)) },
        took(profile.median_requests, whole(profile.median_output_tokens), whole(profile.median_seconds)),
    );
    if profile.episodes > 1 {
        words += &format!(
            " The most: {}.",
            took(profile.max_requests as f64, profile.max_output_tokens, profile.max_seconds)
        );
    }
    if (1..profile.episodes).contains(&profile.with_usage) {
        words += &format!(" Tokens were recorded for {}.", count(profile.with_usage, "use"));
    }
    words
}

fn files<'a>(skill: &SkillDigest, digest: &Digest) -> Vec<Block<'a>> {
    let mut files: Vec<&FileRow> = skill.files.iter().collect();
    files.sort_by_key(|row| (row.file != MANIFEST, std::cmp::Reverse((row.loads() + row.missing, row.tokens))));
    let rest = files.split_off(files.len().min(ENOUGH_FILES));
    files.sort_by_key(|row| (row.file != MANIFEST, crate::paths::parent(&row.file), &row.file));
    let rate = |row: &&FileRow| {
        let rate = row.load_rate.filter(|_| !matches!(row.verdict, Verdict::Indirect | Verdict::Support));
        Cell { text: rate.map(phrase::percent).unwrap_or_default(), value: rate, class: "rate", anchor: None }
    };
    let note = |row: &&FileRow| {
        let last_load = skill.last_loads.get(&row.file).and_then(|time| calendar::parse_time(time));
        // A used file's reason counts all history, which would contradict the period's counts beside it.
        let reason = match row.verdict {
            Verdict::Used if row.loads() > 0 || row.file == MANIFEST => None,
            Verdict::Used => last_load.map(|time| format!("last loaded on {}", digest.calendar.day(time))),
            _ => Some(row.reason.clone()),
        };
        Cell::text("reason", &reason.into_iter().chain(row.troubles()).collect::<Vec<_>>().join("; "))
    };
    let has_other_loads = files.iter().any(|row| row.inputs + row.searches > 0);
    let table = Table::of(
        &format!("Loads in {}, and verdicts from all history", digest.name),
        &files,
        &[
            ("File", &|row| Cell::text("name", &row.file)),
            ("Load rate", &rate),
            ("Reads", &|row| Cell::number(row.reads)),
            ("Runs", &|row| Cell::number(row.runs)),
            ("Other loads", &|row| Cell::measure(has_other_loads.then_some(row.inputs + row.searches), number)),
            ("Size", &|row| Cell::measure(row.bytes, phrase::bytes)),
            ("Verdict", &|row| super::tables::verdict(row)),
            ("Note", &note),
        ],
    );
    let others =
        Rollup::of(&rest).verdicts.into_iter().map(|(verdict, files)| count(files, &format!("more {verdict} file")));
    let unlisted: Vec<String> =
        others.chain((skill.generated_files > 0).then(|| count(skill.generated_files, "generated file"))).collect();
    let unlisted = (!unlisted.is_empty()).then(|| Block::Paragraph(format!("Not listed: {}.", unlisted.join(", "))));
    (!files.is_empty()).then_some(Block::Table(table)).into_iter().chain(unlisted).collect()
}
