//! What is kept of a transcript. It holds names, paths and sizes, and no conversation.
//!
//! History stores these types field by field: changing one needs a new history format.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::calendar::Instant;
use crate::paths;
use crate::words::{Agent, Kind, Outcome, Trigger, Via};

/// An origin or span that was last seen longer ago than this is stored twice. That does no harm, and
/// keeps a file of many sessions quick to read.
const LOOKED_BACK: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    pub agent: Agent,
    pub spans: Vec<Span>,
    pub origins: Vec<Origin>,
    /// In the order of the calls.
    pub observations: Vec<Observation>,
    pub listings: Vec<Listing>,
    pub skipped: Skipped,
    /// Calls that got a result and turned out to touch no skill. Only a fresh scan knows them.
    #[serde(skip)]
    pub cleared: Vec<String>,
}

/// The part of a session that one transcript holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub session: String,
    pub cwd: String,
    pub start: Instant,
    pub end: Instant,
    pub is_subagent: bool,
    pub forked_from: Option<String>,
}

/// Who made a call. Many observations share one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Origin {
    pub session: String,
    pub subagent: Option<String>,
    pub model: Option<String>,
}

/// A forked skill leaves its call and its body in different transcripts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Fork {
    #[default]
    No,
    Call {
        subagent: Option<String>,
    },
    Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub call: String,
    pub time: Instant,
    /// An index into the transcript's origins.
    pub origin: u32,
    pub kind: Kind,
    pub via: Via,
    pub outcome: Outcome,
    /// The file, or an activation's folder.
    pub path: Option<String>,
    /// Where `path` led when it was first seen, if elsewhere: links and worktrees get deleted.
    pub real: Option<String>,
    /// The name an activation asked for. Without one, its folder is only inferred from a read.
    pub name: Option<String>,
    pub trigger: Option<Trigger>,
    pub fork: Fork,
    /// The call had no result yet.
    pub provisional: bool,
    /// The record shows signs of having been copied from another session.
    pub copied: bool,
    /// The read was refused or cut short for its size.
    pub too_large: bool,
    pub first_line: Option<u32>,
    pub last_line: Option<u32>,
    pub total_lines: Option<u32>,
    pub chars: Option<u32>,
}

/// The skills that a session was offered.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Listing {
    pub session: String,
    pub time: Instant,
    /// A line for each skill: the characters its entry took, a space, and its name.
    pub entries: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub damaged_lines: u64,
    pub oversized_lines: u64,
    pub unparsed_commands: u64,
    /// Records about skills that did not have the shape expected.
    pub strange_records: u64,
}

impl std::ops::AddAssign for Skipped {
    fn add_assign(&mut self, other: Self) {
        self.damaged_lines += other.damaged_lines;
        self.oversized_lines += other.oversized_lines;
        self.unparsed_commands += other.unparsed_commands;
        self.strange_records += other.strange_records;
    }
}

impl Span {
    fn take_in(&mut self, other: &Self) {
        (self.start, self.end) = (self.start.min(other.start), self.end.max(other.end));
    }
}

impl Listing {
    pub fn pack<'a>(entries: impl IntoIterator<Item = (&'a str, usize)>) -> String {
        let mut text = String::new();
        for (name, chars) in entries {
            text.extend([&chars.to_string(), " ", name, "\n"]);
        }
        text
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, u32)> {
        self.entries
            .lines()
            .filter_map(|line| line.split_once(' ').and_then(|(chars, name)| Some((name, chars.parse().ok()?))))
    }
}

impl Observation {
    pub fn new(call: &str, time: Instant, origin: u32, kind: Kind, via: Via) -> Self {
        Self {
            call: call.into(),
            time,
            origin,
            kind,
            via,
            outcome: Outcome::Ok,
            path: None,
            real: None,
            name: None,
            trigger: None,
            fork: Fork::No,
            provisional: false,
            copied: false,
            too_large: false,
            first_line: None,
            last_line: None,
            total_lines: None,
            chars: None,
        }
    }

    /// Lower for the version of a call that was seen more completely.
    pub fn incompleteness(&self) -> (bool, bool, bool) {
        (self.provisional, self.path.is_none(), self.outcome == Outcome::Unknown)
    }

    fn key(&self) -> (String, Kind, Option<String>) {
        // A named activation learns its folder later than the rest.
        (self.call.clone(), self.kind, self.path.clone().filter(|_| self.name.is_none()))
    }
}

impl Transcript {
    pub fn new(agent: Agent) -> Self {
        let (spans, origins, observations, listings, cleared) = Default::default();
        Self { agent, spans, origins, observations, listings, cleared, skipped: Skipped::default() }
    }

    pub fn intern(&mut self, origin: Origin) -> u32 {
        let recent = self.origins.len().saturating_sub(LOOKED_BACK)..self.origins.len();
        recent.rev().find(|known| self.origins[*known] == origin).unwrap_or_else(|| {
            self.origins.push(origin);
            self.origins.len() - 1
        }) as u32
    }

    pub fn recent_span(&mut self, session: &str) -> Option<&mut Span> {
        self.spans.iter_mut().rev().take(LOOKED_BACK).find(|known| known.session == session)
    }

    pub fn add_span(&mut self, span: Span) {
        match self.recent_span(&span.session) {
            Some(known) => known.take_in(&span),
            None => self.spans.push(span),
        }
    }

    /// Takes in what an earlier reading of the same file saw and this one did not.
    pub fn keep_from(&mut self, earlier: Self) {
        let current: HashMap<_, usize> =
            self.observations.iter().enumerate().map(|(at, seen)| (seen.key(), at)).collect();
        let answered = self.observations.iter().filter(|seen| !seen.provisional).map(|seen| seen.call.clone());
        let answered: HashSet<String> = answered.chain(self.cleared.iter().cloned()).collect();
        let files = self.observations.iter().filter_map(|seen| Some((&seen.call, seen.path.as_deref()?)));
        let touched: HashSet<(String, Option<String>)> = files
            .flat_map(|(call, path)| {
                [path, paths::split_extension(path).0].map(|path| (call.clone(), Some(path.into())))
            })
            .collect();
        // Better rules now give the file another kind or ending, or see that a word was no path.
        let is_misread = |old: &Observation| {
            let file = old.path.as_deref().and_then(|path| path.rsplit_once("/skills/")).map_or("", |(_, file)| file);
            touched.contains(&(old.call.clone(), old.path.clone()))
                || file.contains([':', '|', '"', '$'])
                || file.contains(" /")
        };
        let rank = |seen: &Observation, origins: &[Origin]| {
            (seen.incompleteness(), origins[seen.origin as usize].model.is_none())
        };
        let mut gone = Vec::new();
        for mut old in earlier.observations {
            let origin = &earlier.origins[old.origin as usize];
            let same_session =
                |at: &&usize| self.origins[self.observations[**at].origin as usize].session == origin.session;
            match current.get(&old.key()).filter(same_session).copied() {
                Some(at) if rank(&self.observations[at], &self.origins) <= rank(&old, &earlier.origins) => {
                    let new = &mut self.observations[at];
                    new.real = old.real.or(new.real.take());
                    new.chars = new.chars.or(old.chars);
                }
                Some(at) => {
                    old.origin = self.intern(origin.clone());
                    self.observations[at] = old;
                }
                None if old.provisional && answered.contains(&old.call) => {}
                None if old.via == Via::Shell && answered.contains(&old.call) && is_misread(&old) => {}
                None => {
                    old.origin = self.intern(origin.clone());
                    gone.push(old);
                }
            }
        }
        if !gone.is_empty() {
            self.observations.splice(0..0, gone);
            self.observations.sort_by_key(|seen| seen.time);
        }
        let places: HashMap<String, usize> = self.spans.iter().map(|span| span.session.clone()).zip(0..).collect();
        for span in earlier.spans {
            match places.get(&span.session) {
                Some(&at) => self.spans[at].take_in(&span),
                None => self.spans.push(span),
            }
        }
        let known: HashSet<&Listing> = self.listings.iter().collect();
        let listed: Vec<Listing> = earlier.listings.into_iter().filter(|old| !known.contains(old)).collect();
        self.listings.extend(listed);
    }
}
