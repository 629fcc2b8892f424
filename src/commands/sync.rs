use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;

use super::scan::Scan;
use super::workspace::Workspace;
use super::{Console, Options, Status, notices};
use crate::agents::client::Thoroughness;
use crate::analysis::Rows;
use crate::calendar;
use crate::history::{LastSync, Source};
use crate::locations::Locations;
use crate::phrase::count;
use crate::render::formats::Format;

/// Bring history up to date
#[derive(clap::Args)]
#[command(after_help = "Example:\n  skillstats sync")]
pub struct Arguments {}

#[derive(Default, Serialize)]
struct Synced {
    transcripts: usize,
    read: usize,
    sessions: usize,
    events: usize,
}

fn sync(options: &Options) -> Result<Synced> {
    const UNSAVED: &str = "history is not up to date, though what was stored before is intact. Free some space, or set SKILLSTATS_HOME to a writable folder";
    let scan = Scan::new(options, Thoroughness::Prefiltered)?;
    scan.gathered.save().context(UNSAVED)?;
    notices::about_scan(&scan.gathered, options);
    let workspace = Workspace::new(&scan, options)?;
    // Judging is what records the files that skills have now.
    workspace.dataset.judgements()?;
    workspace.save_memories().context(UNSAVED)?;
    let (sources, known) = (&scan.gathered.sources, &workspace.dataset.tables.local.events);
    Ok(Synced {
        transcripts: sources.iter().map(|source| source.files.len()).sum(),
        read: sources.iter().map(Source::read_count).sum(),
        sessions: known.sessions.len(),
        events: known.events.len(),
    })
}

pub fn run(options: &Options, console: &mut Console) -> Result<Status> {
    options.require_history("sync")?;
    let outcome = sync(options);
    let failure = outcome.as_ref().err().map(|error| format!("{error:#}"));
    LastSync { time: calendar::now(), failure }.note(&Locations::from_environment()?);
    let synced = outcome?;
    if console.format == Format::Table {
        let (transcripts, events, sessions) =
            (count(synced.transcripts, "transcript"), count(synced.events, "event"), count(synced.sessions, "session"));
        console.line(&format!("Read {} of {transcripts}; history holds {events} from {sessions}.", synced.read))?;
    } else {
        console.rows(&Rows::of([&synced]), &json!({}))?;
    }
    Ok(Status::Done)
}
