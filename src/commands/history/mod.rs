mod describe;
mod forget;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::scan::Scan;
use super::{Console, Options, Status, console};
use crate::agents::client::Thoroughness;
use crate::history::{self, Gathered, Repair, Store};
use crate::locations::Locations;
use crate::{calendar, events, phrase};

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
    /// Merge in another history, from an old laptop for example. No event is counted twice
    #[command(after_help = "Example:\n  skillstats history import /mnt/old/claude.sqlite")]
    Import {
        /// A history file; `skillstats history` on its machine says where that is
        file: PathBuf,
    },
    /// Set a damaged history aside, and keep every sound record of it
    #[command(after_help = "Example:\n  skillstats history repair --yes")]
    Repair {
        /// A history file [default: those in use]
        file: Option<PathBuf>,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    options.require_history("history")?;
    match &arguments.action {
        Some(Action::Forget { before, yes }) => forget::run(before.as_deref(), *yes, options, console)?,
        Some(Action::Import { file }) => import(file, options, console)?,
        Some(Action::Repair { file, yes }) => repair(file.as_deref(), *yes, console)?,
        None => describe::run(options, console)?,
    }
    Ok(Status::Done)
}

fn import(file: &Path, options: &Options, console: &mut Console) -> Result<()> {
    let mut scan = Scan::new(options, Thoroughness::Prefiltered)?;
    let count = |gathered: &Gathered| {
        let known = events::derive(&gathered.transcripts(), &gathered.inventory);
        (known.events.len(), known.sessions.len())
    };
    let before = count(&scan.gathered);
    scan.gathered.import(Path::new(&scan.gathered.inventory.locations().absolute(file)))?;
    scan.gathered.save()?;
    let after = count(&scan.gathered);
    let (events, sessions) = (after.0.saturating_sub(before.0), after.1.saturating_sub(before.1));
    let (events, sessions) = (phrase::count(events, "new event"), phrase::count(sessions, "new session"));
    console.line(&format!("Imported {events} and {sessions}. {} has not been changed.", file.display()))
}

fn repair(file: Option<&Path>, is_confirmed: bool, console: &mut Console) -> Result<()> {
    let locations = Locations::from_environment()?;
    let named = file.map(|file| Store::at(locations.absolute(file).into(), &locations));
    ensure!(
        named.as_ref().is_none_or(Store::exists),
        "there is no such file; `skillstats history` lists the histories"
    );
    let own = history::own_stores(&locations);
    let stores = named.map_or_else(|| own.clone(), |store| vec![store]);
    let repairs: Vec<Repair> =
        stores.into_iter().filter_map(|store| Repair::plan(store).transpose()).collect::<Result<_>>()?;
    if repairs.is_empty() {
        return console.line("No history is damaged.");
    }
    for repair in repairs {
        let (path, sound) = (repair.store.path.display(), phrase::count(repair.sound_transcripts(), "transcript"));
        ensure!(
            repair.found_any_record() || own.iter().any(|store| store.path == repair.store.path),
            "{path} holds no record of a history, and has not been changed. `skillstats history` lists the histories"
        );
        if !is_confirmed
            && !console::confirm(&format!(
                "{path} is damaged: {}. Set it aside, and keep the {sound} whose records are sound?",
                repair.cause
            ))?
        {
            console.line("Nothing was changed.")?;
            continue;
        }
        let aside = repair.carry_out(calendar::now())?;
        let lost =
            repair.lost_records().map_or("an unknown number of records".into(), |lost| phrase::count(lost, "record"));
        console.line(&format!(
            "Repaired {path}: kept {sound}, and lost {lost}. Transcripts still on disk will be read again."
        ))?;
        if repair.lost_records() != Some(0) {
            console.line(
                "A use in a deleted transcript may no longer be known, so read `tidy`'s next plan with care. \
                 `skillstats history import FILE` takes it back from a backup.",
            )?;
        }
        if repair.lost_records().is_none() {
            console.line("If you had run `skillstats history forget`, run it again: its record is lost too.")?;
        }
        console.line(&format!("The damaged file is now {}.", aside.display()))?;
    }
    Ok(())
}
