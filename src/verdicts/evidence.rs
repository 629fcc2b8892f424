//! What verdicts rest on.

use crate::calendar::Timestamp;
use crate::phrase;
use crate::skills::MANIFEST;
use crate::skills::references::Link;
use crate::skills::roles::Role;

/// The source of a link that stands for use which a filter kept out of an export.
pub const USE_LEFT_OUT: &str = "a call that an export's filters left out";

/// A skill's id, and a file, folder or pattern in that skill.
pub type FileId<'a> = (&'a str, &'a str);

#[derive(Default)]
pub struct Evidence<'a> {
    /// Every file that is on disk or that a session touched.
    pub files: Vec<FileEvidence<'a>>,
    pub links: Vec<Link<&'a str>>,
    pub activations: Vec<Activation<'a>>,
    pub sightings: Vec<Sighting<'a>>,
}

#[derive(Clone, Copy, Default)]
pub struct FileEvidence<'a> {
    pub id: FileId<'a>,
    pub skill_name: &'a str,
    pub on_disk: Option<OnDisk>,
    /// Of its skill.
    pub activations: u64,
    pub loads: Loads,
    pub refused: u64,
    /// Times that it was written while its skill was being used.
    pub writes: u64,
    /// Runs that are no loads, such as those while authoring.
    pub other_runs: u64,
    /// It ran or loaded in a session that history has since forgotten.
    pub has_forgotten_use: bool,
}

#[derive(Clone, Copy)]
pub struct OnDisk {
    pub role: Role,
    /// It could not be searched, so it may point anywhere.
    pub is_unread: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Loads {
    pub reads: u64,
    pub runs: u64,
    pub inputs: u64,
    pub searches: u64,
}

/// The last time that one session activated one copy of a skill.
pub struct Activation<'a> {
    pub skill_id: &'a str,
    pub machine: &'a str,
    pub version: &'a str,
    pub session: &'a str,
    pub time: Timestamp,
}

/// One copy of a skill has had a file since this time.
pub struct Sighting<'a> {
    pub file: FileId<'a>,
    pub machine: &'a str,
    pub version: &'a str,
    pub since: Timestamp,
}

impl Loads {
    pub fn total(self) -> u64 {
        self.reads + self.runs + self.inputs + self.searches
    }
}

impl std::fmt::Display for Loads {
    /// As in `3 reads, 1 run`.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let counts = [(self.reads, "read"), (self.runs, "run"), (self.inputs, "input"), (self.searches, "search")];
        let said = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| phrase::count(count, noun));
        formatter.write_str(&said.collect::<Vec<_>>().join(", "))
    }
}

impl FileEvidence<'_> {
    pub fn is_used(&self) -> bool {
        self.loads.total() > 0 || (self.id.1 == MANIFEST && self.activations > 0)
    }

    /// Whether a session ever ran it, in any context, or loaded it outside authoring.
    pub fn was_ever_needed(&self) -> bool {
        self.is_used() || self.other_runs > 0 || self.has_forgotten_use
    }
}
