//! Where history is kept and what it covers.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use crate::agents::client::{Problems, Thoroughness};
use crate::analysis::Rows;
use crate::calendar::{self, Timestamp};
use crate::commands::scan::Scan;
use crate::commands::{Console, Options, notices};
use crate::render::terminal::{BOLD, PLAIN, Page, WARNING};
use crate::{events, history, paths, phrase};

#[derive(Default, Serialize)]
struct Kept {
    agent: String,
    path: String,
    bytes: u64,
    transcripts: usize,
    deleted_transcripts: usize,
    sessions: usize,
    events: usize,
    first: Option<String>,
    last: Option<String>,
    gaps: Vec<[String; 2]>,
}

pub fn run(options: &Options, console: &mut Console) -> Result<()> {
    let scan = Scan::new(options, Thoroughness::Prefiltered)?;
    notices::about_scan(&scan.gathered, options);
    scan.gathered.save().err().iter().for_each(notices::about_unsaved);
    let (inventory, calendar) = (&scan.gathered.inventory, scan.assumptions.calendar);
    let (locations, mut page, mut rows) = (inventory.locations(), Page::new(console.width), Vec::new());
    let others: Vec<String> = history::other_histories(locations).iter().map(|path| paths::of(path)).collect();
    let stores = scan.gathered.sources.iter().filter_map(|source| Some((source, source.store.as_ref()?)));
    for (source, store) in stores.filter(|(_, store)| store.exists()) {
        let transcripts: Vec<_> = source.transcripts().collect();
        let derived = events::derive(&transcripts, inventory);
        let (first, last) = (
            derived.sessions.iter().map(|session| session.start).min(),
            derived.sessions.iter().map(|session| session.end).max(),
        );
        let retention = source
            .agent
            .and_then(|agent| agent.settings(locations, &locations.working, &mut Problems::default()).retention_days());
        let gaps = retention.map(|days| source.gaps(days, calendar.now)).unwrap_or_default();
        let kept = Kept {
            agent: source.agent.map(|agent| agent.to_string()).unwrap_or_default(),
            path: paths::of(&store.path),
            bytes: store.path.metadata().map_or(0, |metadata| metadata.len()),
            transcripts: transcripts.len(),
            deleted_transcripts: transcripts.len() - source.present().count(),
            sessions: derived.sessions.len(),
            events: derived.events.len(),
            first: first.map(calendar::rfc3339),
            last: last.map(calendar::rfc3339),
            gaps: gaps.iter().map(|(from, to)| [*from, *to].map(calendar::rfc3339)).collect(),
        };
        let days = |from: Timestamp, to: Timestamp| format!("from {} to {}", calendar.day(from), calendar.day(to));
        page.styled(
            BOLD,
            &format!("{} ({}B)", inventory.locations().abbreviate(&kept.path), phrase::rounded(kept.bytes)),
        );
        let span = first.zip(last).map(|(first, last)| format!(" {}", days(first, last))).unwrap_or_default();
        page.indented(
            PLAIN,
            "  ",
            &format!("{} in {}{span}", phrase::count(kept.events, "event"), phrase::count(kept.sessions, "session")),
        );
        page.indented(
            PLAIN,
            "  ",
            &format!(
                "{}, of which {} no longer on disk",
                phrase::count(kept.transcripts, "transcript"),
                kept.deleted_transcripts
            ),
        );
        for (from, to) in &gaps {
            page.indented(
                WARNING,
                "  ",
                &format!(
                    "Gap: transcripts {} may have expired unseen. `skillstats hook install` prevents this.",
                    days(*from, *to)
                ),
            );
        }
        let stem = kept.path.trim_suffix("sqlite");
        if others.iter().any(|other| other.starts_with(stem) && other.ends_with(".damaged")) {
            page.indented(WARNING, "  ", "It was repaired, and may have lost sessions");
        } else if gaps.is_empty() {
            page.indented(PLAIN, "  ", "No gaps since the first sync");
        }
        if source.has_forgotten() {
            page.indented(PLAIN, "  ", "What `history forget` removed is left out of every command");
        }
        rows.push(kept);
    }
    if rows.is_empty() {
        page.line(&format!(
            "There is no history yet. It will be kept in {} once there are transcripts.",
            locations.data.display()
        ));
    }
    for other in &others {
        let what = if other.ends_with(".damaged") {
            "was set aside by `history repair`"
        } else {
            "is the history of a config folder that has moved or is not in use. `skillstats history import FILE` merges it"
        };
        page.styled(WARNING, &format!("{} {what}.", locations.abbreviate(other)));
    }
    console.show(|| Rows::of(&rows), &json!({"other_histories": others}), || Ok(page))
}
