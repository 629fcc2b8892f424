//! What a transcript says happened, in names, paths and sizes. There is no conversation in it.

use crate::calendar::Timestamp;
use crate::episode::Episode;
use crate::words::{Kind, Outcome, Trigger, Via};

/// An origin or span that was last seen longer ago than this is stored twice. That does no harm, and
/// keeps a file of many sessions quick to read.
const LOOKED_BACK: usize = 64;

/// The sessions of one transcript, apart from what they did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sessions {
    pub spans: Vec<Span>,
    pub origins: Vec<Origin>,
    pub listings: Vec<Listing>,
}

/// The part of a session that one transcript holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Span {
    pub session: String,
    pub cwd: String,
    pub start: Timestamp,
    pub end: Timestamp,
    pub is_subagent: bool,
    pub forked_from: Option<String>,
    /// The checkout that `cwd` was in when it was first seen, if that is another folder.
    pub project: Option<String>,
    /// No model replied, so the session was no chance for a skill to be chosen.
    pub is_unanswered: bool,
    /// The first model that replied.
    pub model: Option<String>,
    /// How large its context had grown by its end.
    pub context_tokens: Option<u64>,
}

/// Who made a call. Many observations share one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    pub session: String,
    pub subagent: Option<String>,
    pub model: Option<String>,
}

/// A forked skill leaves its call and its body in different transcripts.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Fork {
    #[default]
    No,
    Call {
        subagent: Option<String>,
    },
    Body,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    pub call: String,
    pub time: Timestamp,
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
    /// Its command only looked over many skills.
    pub is_survey: bool,
    /// A script that its command ran wrote the file.
    pub is_script_output: bool,
    /// The read was refused or cut short for its size.
    pub too_large: bool,
    pub first_line: Option<u32>,
    pub last_line: Option<u32>,
    pub total_lines: Option<u32>,
    pub chars: Option<u32>,
    /// What followed an activation.
    pub episode: Option<Box<Episode>>,
}

/// The skills that a session was offered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Listing {
    pub session: String,
    pub time: Timestamp,
    /// A line for each skill: the characters its entry took, a space, and its name.
    pub entries: String,
    /// The skills that it names without their descriptions.
    pub undescribed: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
    /// Takes in another part of the same session.
    pub fn take_in(&mut self, other: &Self) {
        self.is_unanswered &= other.is_unanswered;
        self.context_tokens = self.context_tokens.max(other.context_tokens);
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
    pub fn new(call: &str, time: Timestamp, origin: u32, kind: Kind, via: Via) -> Self {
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
            is_survey: false,
            is_script_output: false,
            too_large: false,
            first_line: None,
            last_line: None,
            total_lines: None,
            chars: None,
            episode: None,
        }
    }

    /// With the lines that a read asked for: the first, counted from 1, and how many.
    pub fn with_range(self, offset: Option<u32>, limit: Option<u32>) -> Self {
        let first = offset.or(limit).map(|_| offset.unwrap_or(1).max(1));
        Self {
            first_line: first,
            last_line: first.zip(limit).map(|(first, limit)| (first - 1).saturating_add(limit)),
            ..self
        }
    }

    /// Lower for the version of a call that was seen more completely.
    pub fn incompleteness(&self) -> (bool, bool, bool) {
        (self.provisional, self.path.is_none(), self.outcome == Outcome::Unknown)
    }
}

impl Sessions {
    pub fn origin_of(&self, seen: &Observation) -> &Origin {
        &self.origins[seen.origin as usize]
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
}
