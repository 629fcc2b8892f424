use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::scan::Scan;
use super::workspace::Workspace;
use super::{Console, Options, Status, notices};
use crate::agents::Agent;
use crate::agents::client::Thoroughness;
use crate::analysis::Rows;
use crate::history::{self, Gathered, Source};
use crate::hook::{self, Hook};
use crate::render::terminal::{BOLD, PLAIN, WARNING};
use crate::skills::Inventory;
use crate::words::Kind;
use crate::{paths, phrase};

const ENOUGH: usize = 10;
/// A smaller transcript may hold only a title or a journal.
const SUBSTANTIAL_BYTES: u64 = 512;

/// Where it looked, what it found, and what it skipped
#[derive(clap::Args)]
#[command(after_help = "Example:\n  skillstats doctor --all")]
pub struct Arguments {}

#[derive(Default, Serialize)]
struct Check {
    topic: &'static str,
    is_warning: bool,
    path: Option<String>,
    detail: String,
}

#[derive(Default)]
struct Checks(Vec<Check>);

impl Checks {
    fn add(&mut self, topic: &'static str, is_warning: bool, path: Option<String>, detail: impl Into<String>) {
        self.0.push(Check { topic, is_warning, path, detail: detail.into() });
    }

    fn transcripts(&mut self, source: &Source) {
        let owner = source.agent.map(|agent| format!(" ({})", agent.facts().title)).unwrap_or_default();
        let shown = source.folders.iter().enumerate().filter(|(index, folder)| *index == 0 || folder.exists());
        for (_, folder) in shown {
            let files = source.files.iter().filter(|(_, file)| file.path.starts_with(folder));
            let sizes: Vec<u64> = files.map(|(_, file)| file.bytes).collect();
            let is_unreadable = source.unreadable.iter().any(|(path, _)| path == folder);
            let found = match folder.exists() {
                true if is_unreadable => "cannot be read".into(),
                true => format!("{}, {}", phrase::count(sizes.len(), "transcript"), phrase::bytes(sizes.iter().sum())),
                false => "not there".into(),
            };
            self.add("Transcripts", is_unreadable, Some(paths::of(folder)), format!("{found}{owner}"));
            let outdated = source.agent.map(|agent| agent.find_outdated(folder).files).unwrap_or_default();
            let holds_all = |holder: &&Path| outdated.iter().all(|file| file.path.starts_with(holder));
            if let Some(holder) = outdated.first().and_then(|first| first.path.ancestors().skip(1).find(holds_all)) {
                let count = phrase::count(outdated.len(), "session");
                self.add(
                    "Transcripts",
                    true,
                    Some(paths::of(holder)),
                    format!("{count} in an old format that is not read{owner}"),
                );
            }
        }
    }

    fn skills(&mut self, inventory: &Inventory) {
        let mut by_folder: BTreeMap<&str, usize> = BTreeMap::new();
        for (_, installed) in inventory.installed() {
            let holder = if installed.is_command { installed.root() } else { paths::parent(installed.root()) };
            *by_folder.entry(holder).or_default() += 1;
        }
        let personal: Vec<String> = Agent::DEFAULT
            .config_folders(inventory.locations())
            .iter()
            .map(|config| format!("{config}/skills"))
            .collect();
        personal.iter().for_each(|folder| *by_folder.entry(folder).or_default() += 0);
        for (folder, count) in by_folder {
            self.add("Skills", false, Some(folder.into()), phrase::count(count, "skill"));
        }
        let absent = inventory.skills.iter().filter(|skill| skill.installed.is_none()).count();
        if absent > 0 {
            self.add(
                "Skills",
                false,
                None,
                format!("{} known only from transcripts", phrase::count(absent, "skill folder")),
            );
        }
        for stray in inventory.strays() {
            self.add("Skills", true, Some(stray.path.clone()), "never loads; `skillstats lint` says why");
        }
    }

    fn history(&mut self, gathered: &Gathered, failure: Option<anyhow::Error>) {
        let locations = gathered.inventory.locations();
        gathered.stores().for_each(|store| self.add("History", false, Some(paths::of(&store.path)), "in use"));
        failure.into_iter().for_each(|failure| self.add("History", true, None, format!("{failure:#}")));
        for other in history::other_histories(locations) {
            self.add("History", false, Some(paths::of(&other)), "not in use; `skillstats history` says more");
        }
        for (_, file) in hook::files(locations) {
            let detail = if Hook::is_in(&file) {
                "the hook is installed"
            } else {
                "no hook; `skillstats hook install` adds one"
            };
            self.add("History", false, Some(paths::parent(&file).into()), detail);
        }
    }

    fn skipped(&mut self, gathered: &Gathered) {
        let unreadable =
            gathered.sources.iter().flat_map(|source| &source.unreadable).map(|(path, cause)| (paths::of(path), cause));
        for (path, cause) in
            unreadable.chain(gathered.inventory.problems.0.iter().map(|(path, cause)| (path.clone(), cause)))
        {
            self.add("Skipped", true, Some(path), format!("cannot be read: {cause}"));
        }
        for (file, transcript) in gathered.sources.iter().flat_map(Source::present) {
            let parts = notices::in_words(&transcript.skipped);
            if !parts.is_empty() {
                self.add("Skipped", true, Some(paths::of(&file.path)), parts.join(", "));
            }
        }
        if self.0.last().is_none_or(|last| last.topic != "Skipped") {
            self.add("Skipped", false, None, "nothing");
        }
    }

    /// Looks for the signs that a new client writes something this version cannot read.
    fn format(&mut self, gathered: &Gathered) {
        let present = || gathered.sources.iter().flat_map(Source::present);
        let is_conversation = |path: &Path| path.file_name().is_some_and(|name| name != "journal.jsonl");
        let files =
            gathered.sources.iter().flat_map(|source| source.files.iter().map(move |(key, file)| (source, key, file)));
        let substantial: Vec<_> =
            files.filter(|(_, _, file)| file.bytes >= SUBSTANTIAL_BYTES && is_conversation(&file.path)).collect();
        let unrecognised = substantial.iter().filter(|(source, key, _)| source.found_no_session_in(key)).count();
        let strange: u64 = present().map(|(_, transcript)| transcript.skipped.strange_records).sum();
        let activations = || {
            present().flat_map(|(_, transcript)| &transcript.observations).filter(|seen| seen.kind == Kind::Activation)
        };
        let unanswered = activations().filter(|seen| seen.provisional).count();
        let signs = [
            (unrecognised * 4 > substantial.len())
                .then(|| format!("{} with no session in them", phrase::count(unrecognised, "transcript"))),
            (strange > 0).then(|| format!("{} that fit no known pattern", phrase::count(strange, "skill record"))),
            (unanswered > 2 && unanswered * 2 > activations().count())
                .then(|| format!("{} with no result", phrase::count(unanswered, "skill call"))),
        ];
        let signs: Vec<String> = signs.into_iter().flatten().collect();
        let changed = format!(
            "transcripts may have changed format: {}. Counts may be low; upgrade skillstats before deleting files",
            signs.join(", ")
        );
        self.add("Format", !signs.is_empty(), None, if signs.is_empty() { "no sign of a change" } else { &changed });
    }
}

pub fn run(options: &Options, console: &mut Console) -> Result<Status> {
    // This is the command that people reach for when history does not open.
    let (scan, failure) = match Scan::new(options, Thoroughness::EveryLine) {
        Ok(scan) => (scan, None),
        Err(error) => {
            (Scan::new(&Options { no_history: true, ..options.clone() }, Thoroughness::EveryLine)?, Some(error))
        }
    };
    let failure = failure.or_else(|| scan.gathered.save().err());
    let workspace = Workspace::new(&scan, options)?;
    let (gathered, mut checks) = (workspace.gathered, Checks::default());
    if let Some(exports) = &workspace.dataset.tables.exports {
        checks.add("Exports", false, None, phrase::count(exports.machines().len(), "machine"));
    } else {
        gathered.sources.iter().for_each(|source| checks.transcripts(source));
        checks.skills(&gathered.inventory);
        if options.uses_history() {
            checks.history(gathered, failure);
        }
        checks.skipped(gathered);
        checks.format(gathered);
    }
    let mut page = workspace.view(console)?.page(&format!("skillstats {}", env!("CARGO_PKG_VERSION")));
    for topic in checks.0.chunk_by(|a, b| a.topic == b.topic) {
        page.styled(BOLD, topic[0].topic);
        let shown = if options.all || topic[0].topic == "Transcripts" { topic.len() } else { topic.len().min(ENOUGH) };
        for check in &topic[..shown] {
            let path = check
                .path
                .as_ref()
                .map(|path| format!("{}: ", gathered.inventory.locations().abbreviate(path)))
                .unwrap_or_default();
            page.indented(if check.is_warning { WARNING } else { PLAIN }, "  ", &format!("{path}{}", check.detail));
        }
        if shown < topic.len() {
            page.hint(&format!("  … and {} more; --all lists them.", topic.len() - shown));
        }
        page.blank();
    }
    console.show(|| Rows::of(&checks.0), &json!({}), || Ok(page))?;
    Ok(Status::Done)
}
