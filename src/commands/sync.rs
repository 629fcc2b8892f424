use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::workspace::Workspace;
use super::{Console, Options, Status, notices};
use crate::analysis::Rows;
use crate::history::Source;
use crate::phrase::count;
use crate::render::formats::Format;
use crate::transcripts::Thoroughness;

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

pub fn run(options: &Options, console: &mut Console) -> Result<Status> {
    options.require_history("sync")?;
    let workspace = Workspace::open_quietly(options, Thoroughness::Sieved)?;
    let (gathered, dataset) = (workspace.gathered, &workspace.dataset);
    ensure!(gathered.save().is_empty(), "history is not up to date. What was stored before is intact");
    notices::about_scan(gathered, options);
    // Judging is what records the files that skills have now.
    dataset.judgements()?;
    let synced = Synced {
        transcripts: gathered.sources.iter().map(|source| source.files.len()).sum(),
        read: gathered.sources.iter().map(Source::read_count).sum(),
        sessions: dataset.tables.local.events.sessions.len(),
        events: dataset.tables.local.events.events.len(),
    };
    if console.format == Format::Table {
        let (transcripts, events, sessions) =
            (count(synced.transcripts, "transcript"), count(synced.events, "event"), count(synced.sessions, "session"));
        console.line(&format!("Read {} of {transcripts}; history holds {events} from {sessions}.", synced.read))?;
    } else {
        console.rows(&Rows::of([&synced]), &json!({}))?;
    }
    Ok(Status::Done)
}
