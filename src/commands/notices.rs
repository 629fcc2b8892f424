//! One-line messages about what a scan found missing, skipped or at risk.

use super::console;
use super::options::Options;
use crate::calendar::{DAY, Instant};
use crate::history::{Gathered, Source};
use crate::hook::SettingsFile;
use crate::transcripts::Skipped;
use crate::words::Agent;
use crate::{paths, phrase};

/// How long before a transcript's deletion the user is told.
const NOTICE_DAYS: i64 = 7;

pub fn in_words(skipped: &Skipped) -> Vec<String> {
    let counts = [
        (skipped.damaged_lines, "damaged line"),
        (skipped.oversized_lines, "oversized line"),
        (skipped.unparsed_commands, "unparsable shell command"),
        (skipped.strange_records, "unrecognised skill record"),
    ];
    counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| phrase::count(count, noun)).collect()
}

pub fn about_unsaved(failure: &anyhow::Error) {
    console::warning(&format!(
        "{failure:#}. This result is whole, but was not kept: free some space, or set SKILLSTATS_HOME to a writable folder"
    ));
}

pub fn about_scan(gathered: &Gathered, options: &Options) {
    let mut skipped = Skipped::default();
    gathered.sources.iter().flat_map(Source::present).for_each(|(_, transcript)| skipped += transcript.skipped);
    let unreadable = gathered.sources.iter().map(|source| source.unreadable.len()).sum::<usize>()
        + gathered.inventory.problems.len();
    let mut parts = in_words(&skipped);
    parts.extend((unreadable > 0).then(|| phrase::count(unreadable, "unreadable file")));
    if !parts.is_empty() {
        console::warning(&format!("skipped {}; `skillstats doctor` has the details", parts.join(", ")));
    }
    if options.from.is_empty() && gathered.transcripts().is_empty() {
        let folders = gathered.sources.iter().flat_map(|source| source.folders.first());
        let folders: Vec<String> =
            folders.map(|folder| gathered.inventory.locations.abbreviate(&paths::of(folder))).collect();
        console::note(&format!(
            "no transcripts in {}. Set CLAUDE_CONFIG_DIR or pass --transcripts if they are elsewhere, or try --demo",
            folders.join(" or ")
        ));
    }
}

pub fn about_expiry(gathered: &Gathered, options: &Options, now: Instant) {
    let claude = gathered.sources.iter().filter(|source| source.agent == Some(Agent::Claude));
    let retention = gathered.inventory.settings.retention_days();
    let is_at_risk = |(source, config): &(&Source, &String)| {
        let is_expiring = source
            .files
            .iter()
            .any(|(_, file)| now - file.modified > (retention - NOTICE_DAYS).max(retention / 2) * DAY);
        is_expiring && SettingsFile::read(config).is_ok_and(|settings| settings.installed_program().is_none())
    };
    if options.uses_history() && claude.zip(&gathered.inventory.locations.claude).any(|pair| is_at_risk(&pair)) {
        console::note(&format!(
            "Claude Code deletes transcripts after {retention} days; `skillstats hook install` saves each session's events in time"
        ));
    }
}
