//! The tables that span skills.

use super::Health;
use super::blocks::{Cell, Column, Table};
use super::skill::anchor_of;
use crate::analysis::digest::Digest;
use crate::analysis::files::FileRow;
use crate::analysis::team::Machine;
use crate::analysis::usage::UsageRow;
use crate::calendar;
use crate::phrase::{self, number};

pub fn verdict(row: &FileRow) -> Cell {
    Cell::text(row.verdict.as_str(), if row.removable { "removable" } else { row.verdict.as_str() })
}

fn skill(digest: &Digest, skill_id: &str, name: &str) -> Cell {
    Cell::text("name", digest.labels.of(skill_id, name)).linked_to(anchor_of(digest, skill_id))
}

/// Skills that went quiet have a row too, so that each column adds up to its figure at the top.
pub fn usage(digest: &Digest) -> Table {
    let mut rows: Vec<UsageRow> = digest.usage.rows.iter().filter(|row| row.is_used_or_tried()).cloned().collect();
    for UsageRow { skill, skill_id, .. } in &digest.previous_usage {
        if rows.iter().all(|row| row.skill_id != *skill_id) {
            rows.push(UsageRow { skill: skill.clone(), skill_id: skill_id.clone(), ..UsageRow::default() });
        }
    }
    let before = |row: &UsageRow| {
        let earlier = digest.previous_usage.iter().find(|earlier| earlier.skill_id == row.skill_id);
        Cell::measure((digest.previous_coverage.sessions > 0).then(|| earlier.map_or(0, |row| row.activations)), number)
    };
    let if_any = |field: fn(&UsageRow) -> u64| {
        let is_shown = rows.iter().any(|row| field(row) > 0);
        move |row: &UsageRow| Cell::measure(is_shown.then(|| field(row)), number)
    };
    let columns: &[Column<UsageRow>] = &[
        ("Skill", &|row| skill(digest, &row.skill_id, &row.skill)),
        ("Activations", &|row| Cell::number(row.activations)),
        ("Period before", &before),
        ("By the model", &|row| Cell::number(row.by_model)),
        ("Typed", &|row| Cell::number(row.by_user)),
        ("Preloaded", &if_any(|row| row.by_preload)),
        ("Not loaded", &if_any(|row| row.failed)),
        ("Reads", &|row| Cell::number(row.reads)),
        ("Script runs", &|row| Cell::number(row.runs)),
        ("Used by", &|row| Cell::text("reason", &digest.usage.used_by(&row.skill_id))),
    ];
    Table::of(&format!("Use of each skill in {}", digest.name), &rows, columns).with_totals()
}

pub fn by_agent(digest: &Digest) -> Table {
    let rows: Vec<UsageRow> = digest.usage.rows.iter().filter(|row| row.activations > 0).cloned().collect();
    let agents = digest.coverage.agents.iter();
    let cells: Vec<_> =
        agents.map(|agent| (agent.facts().title, |row: &UsageRow| Cell::number(row.by_agent.of(*agent)))).collect();
    let name = |row: &UsageRow| skill(digest, &row.skill_id, &row.skill);
    let mut columns: Vec<Column<UsageRow>> = vec![("Skill", &name)];
    columns.extend(cells.iter().map(|(title, cell)| -> Column<UsageRow> { (title, cell) }));
    Table::of(&format!("Activations in each agent in {}", digest.name), &rows, &columns).with_totals()
}

pub fn dead(digest: &Digest) -> Table {
    Table::of(
        "Dead files, judged by all history",
        &digest.dead.rows,
        &[
            ("File", &|row| Cell::text("name", &row.file.file)),
            ("Skill", &|row| skill(digest, &row.file.skill_id, &row.file.skill)),
            ("Size", &|row| Cell::measure(row.file.bytes, phrase::bytes)),
            ("Verdict", &|row| verdict(&row.file)),
            ("In the copy on", &|row| Cell::text("", row.machines.as_deref().unwrap_or_default())),
            ("Reason", &|row| Cell::text("reason", &row.file.reason)),
        ],
    )
}

pub fn unused(digest: &Digest) -> Table {
    let spent = |tokens: Option<u64>| tokens.map_or_else(|| Cell::text("number", "not recorded"), Cell::number);
    Table::of(
        "Listed skills that were never used, in all history",
        &digest.dead.unused_skills,
        &[
            ("Skill", &|row| skill(digest, &row.skill_id, &row.skill)),
            ("Sessions unused", &|row| Cell::number(row.chances)),
            ("Tokens a session", &|row| Cell::number(row.listing_tokens)),
            ("Tokens this period", &|row| spent(row.listing_total)),
            ("Advice", &|row| Cell::text("reason", &format!("{}{}", if row.idle { "idle: " } else { "" }, row.advice))),
        ],
    )
}

pub fn machines(digest: &Digest) -> Table {
    let day =
        |day: Option<chrono::NaiveDate>| Cell::text("", &day.map_or("not recorded".into(), |day| day.to_string()));
    let last_session = |row: &Machine| Some(digest.calendar.day(calendar::parse_time(row.last_session.as_ref()?)?));
    let listing_of = |row: &Machine| {
        let listing = row.listing.as_ref()?;
        let project = listing.project.as_deref().map(|project| format!(" in {project}"));
        Some(format!("{}{}", listing.agent.facts().title, project.unwrap_or_default()))
    };
    Table::of(
        &format!("Each machine in {}", digest.name),
        &digest.machines,
        &[
            ("Machine", &|row| Cell::text("name", &row.machine)),
            ("Sessions", &|row| Cell::number(row.sessions)),
            ("Activations", &|row| Cell::number(row.activations)),
            ("Listing tokens", &|row| Cell::measure(row.listing.as_ref().map(|listing| listing.tokens), number)),
            ("Listing of", &|row| Cell::text("", &listing_of(row).unwrap_or_default())),
            ("Last session", &|row| day(last_session(row))),
            ("Last export", &|row| day(row.last_export)),
        ],
    )
}

pub fn health(health: &Health) -> Table {
    Table::of(
        "Skills with an error or a warning today",
        &health.skills,
        &[
            ("Skill", &|(skill, ..)| Cell::text("name", skill)),
            ("Score", &|(_, score, _)| Cell::number(*score)),
            ("Rules broken", &|(.., rules)| Cell::text("reason", rules)),
        ],
    )
}
