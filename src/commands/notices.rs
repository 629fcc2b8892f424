//! One-line messages about what a scan found missing, skipped or at risk.

use super::console;
use super::options::Options;
use super::workspace::Workspace;
use crate::agents::Agent;
use crate::agents::client::Problems;
use crate::calendar::{DAY, Timestamp};
use crate::history::{Gathered, Source};
use crate::hook::{self, Hook};
use crate::observation::Skipped;
use crate::tidy::Standing;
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
        + gathered.inventory.problems.0.len();
    let mut parts = in_words(&skipped);
    parts.extend((unreadable > 0).then(|| phrase::count(unreadable, "unreadable file")));
    if !parts.is_empty() {
        console::warning(&format!("skipped {}; `skillstats doctor` has the details", parts.join(", ")));
    }
    for source in gathered.sources.iter().filter(|source| source.files.is_empty()) {
        if let Some((agent, (_, cause))) = source.agent.zip(source.unreadable.first()) {
            let agent = agent.facts().title;
            console::warning(&format!(
                "cannot read {agent}'s sessions: {cause}. Until that is mended, no file of a skill that it sees is removable"
            ));
        }
    }
    if options.from.is_empty() && gathered.transcripts().is_empty() {
        console::note(&where_it_looked(gathered, |folder| folder));
    }
}

/// For when no transcript was found.
pub fn where_it_looked(gathered: &Gathered, shown: impl Fn(String) -> String) -> String {
    let folders = gathered.sources.iter().flat_map(|source| source.folders.first());
    let folders: Vec<String> =
        folders.map(|folder| gathered.inventory.locations().abbreviate(&paths::of(folder))).map(shown).collect();
    format!(
        "no transcripts in {}. Set {} or pass --transcripts if they are elsewhere, or try --demo",
        folders.join(", "),
        Agent::DEFAULT.facts().config_variable.unwrap_or("HOME")
    )
}

pub fn about_expiry(gathered: &Gathered, options: &Options, now: Timestamp) {
    let locations = gathered.inventory.locations();
    let at_risk = |(agent, settings_file): (Agent, String)| {
        let retention = agent.settings(locations, &locations.working, &mut Problems::default()).retention_days()?;
        let mut files = gathered.sources.iter().flat_map(|source| &source.files).map(|(_, file)| file);
        let is_expiring = files.any(|file| {
            now - file.modified > (retention - NOTICE_DAYS).max(retention / 2) * DAY
                && file.path.starts_with(paths::parent(&settings_file))
        });
        (is_expiring && !Hook::is_in(&settings_file)).then_some((agent.facts().title, retention))
    };
    if let Some((agent, days)) = hook::files(locations).into_iter().filter(|_| options.uses_history()).find_map(at_risk)
    {
        console::note(&format!(
            "{agent} deletes transcripts after {days} days; `skillstats hook install` saves each session's events in time"
        ));
    }
}

pub fn about_what_is_missed(workspace: &Workspace, options: &Options) {
    workspace.standings(options).iter().filter_map(Standing::alert).for_each(|alert| console::warning(&alert));
}
