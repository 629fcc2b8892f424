use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::workspace::{self, Workspace};
use super::{Console, Options, Status, console};
use crate::analysis::Rows;
use crate::calendar::{self, Instant};
use crate::history::{Forgetting, Source};
use crate::render::terminal::{BOLD, PLAIN, Page, WARNING};
use crate::{events, paths, phrase};

/// Where history is kept and what it covers
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillstats history\n  skillstats history forget --before 2026-01-01")]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Remove events for good: those before a date, those of a --project, or those that are both
    #[command(
        after_help = "Examples:\n  skillstats history forget --before 1y\n  skillstats history forget --project shop --yes"
    )]
    Forget {
        /// Forget what happened before this time; a date itself is kept
        #[arg(long, value_name = "WHEN")]
        before: Option<String>,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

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

pub fn run(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    options.require_history("history")?;
    match &arguments.action {
        Some(Action::Forget { before, yes }) => forget(before.as_deref(), *yes, options, console)?,
        None => describe(&Workspace::open(options)?, console)?,
    }
    Ok(Status::Done)
}

fn describe(workspace: &Workspace, console: &mut Console) -> Result<()> {
    let (inventory, calendar) = (&workspace.gathered.inventory, workspace.dataset.assumptions().calendar);
    let (mut page, mut rows) = (Page::new(console.width), Vec::new());
    workspace.gathered.save();
    let stores = workspace.gathered.sources.iter().filter_map(|source: &Source| Some((source, source.store()?)));
    for (source, store) in stores.filter(|(_, store)| store.exists()) {
        let transcripts: Vec<_> = source.transcripts().collect();
        let derived = events::derive(&transcripts, inventory);
        let (first, last) = (
            derived.sessions.iter().map(|session| session.start).min(),
            derived.sessions.iter().map(|session| session.end).max(),
        );
        let gaps = source.gaps(inventory.settings.retention_days(), calendar.now);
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
        let days = |from: Instant, to: Instant| format!("from {} to {}", calendar.day(from), calendar.day(to));
        page.styled(
            BOLD,
            &format!("{} ({}B)", inventory.locations.abbreviate(&kept.path), phrase::rounded(kept.bytes)),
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
        if gaps.is_empty() {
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
            inventory.locations.history.display()
        ));
    }
    console.show(|| Rows::of(&rows), &json!({}), || Ok(page))
}

fn forget(before: Option<&str>, is_confirmed: bool, options: &Options, console: &mut Console) -> Result<()> {
    ensure!(
        before.is_some() || !options.project.is_empty(),
        "say what to forget, with --before DATE or --project PROJECT"
    );
    let has_other_filter =
        options.since.is_some() || options.until.is_some() || !options.skill.is_empty() || options.agent.is_some();
    ensure!(!has_other_filter, "`history forget` selects by --before and --project only; leave out the other filters");
    let (calendar, is_whole) = (workspace::calendar(options)?, before.is_none());
    let before = before.map(|text| calendar.stretch(text)).transpose()?.map(|(start, _)| start);
    let workspace = Workspace::open(options)?;
    let (known, mut forgetting) = (&workspace.dataset.tables.local.events, Forgetting::default());
    // What has not happened yet is not forgotten in advance.
    let latest = known
        .sessions
        .iter()
        .map(|session| session.end)
        .chain(known.events.last().map(|event| event.seen.time))
        .max()
        .unwrap_or(0)
        + 1;
    let before = before.map_or(latest, |before| before.min(latest.max(calendar.now)));
    match &workspace.filter.projects {
        Some(projects) => {
            let sessions = known
                .sessions
                .iter()
                .filter(|session| session.project.as_deref().is_some_and(|project| projects.contains(project)));
            forgetting.sessions = sessions.map(|session| (session.id.clone(), before)).collect();
        }
        None => forgetting.before = Some(before),
    }
    let events = known.events.iter().filter(|event| forgetting.covers(&event.session.id, event.seen.time)).count();
    let sessions = known.sessions.iter().filter(|session| forgetting.covers(&session.id, session.start)).count();
    let what = format!("{} from {}", phrase::count(events, "event"), phrase::count(sessions, "session"));
    if sessions + events == 0 {
        return console.line("There is nothing to forget.");
    }
    if !is_confirmed && !console::confirm(&format!("Forget {what} for good?"))? {
        return console.line("Nothing was forgotten.");
    }
    let is_forgotten = |own: &String| {
        is_whole && workspace.filter.projects.iter().flatten().any(|project| paths::below(own, project).is_some())
    };
    let skills = workspace.gathered.inventory.skills.iter().map(|skill| &skill.identity);
    let own_skills: Vec<&str> =
        skills.filter(|skill| skill.project.as_ref().is_some_and(is_forgotten)).map(|skill| &*skill.id).collect();
    workspace.gathered.save();
    for mut store in workspace.gathered.sources.iter().filter_map(Source::store) {
        store.forget(&forgetting, &own_skills)?;
    }
    console.line(&format!("Forgot {what}."))
}
