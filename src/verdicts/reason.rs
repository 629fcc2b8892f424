//! Why a file has its verdict.

use std::fmt;

use super::evidence::{Loads, USE_LEFT_OUT};
use crate::phrase::count;
use crate::skills::roles::Role;
use crate::words::Verdict;

/// Where a link is written, and what it names there.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// The skill that has the source, if that is another one.
    pub skill: Option<String>,
    pub source: String,
    pub line: Option<u32>,
    /// The folder or pattern that the link names, if it does not name the file itself.
    pub group: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    Activated {
        times: u64,
    },
    Loaded(Loads),
    UseLeftOutOfExport,
    LoadedWithoutACall(Place),
    SameFileAs(Place),
    NeededBy(Place),
    /// Its path says that it is support, or that it is generated.
    HasRole(Role),
    BelongsWith(Place),
    FoundByAClient,
    FoundByATool,
    Written,
    NeverActivated,
    LoadedFromFormerSkill {
        name: String,
    },
    UsedInForgottenSession,
    NotOnDisk,
    Refused {
        times: u64,
    },
    /// This file could lead to it, and could not be searched.
    BlindSpot(String),
    TooFewChances {
        pointer: Place,
        chances: u64,
        needed: u64,
    },
    NeverLoaded {
        pointer: Place,
        chances: u64,
    },
    NothingLeadsToIt,
    OnlyItsFolderIsNamed(Place),
}

impl Reason {
    pub fn verdict(&self) -> Verdict {
        use Reason::*;
        match self {
            Activated { .. } | Loaded(_) => Verdict::Used,
            UseLeftOutOfExport | LoadedWithoutACall(_) | SameFileAs(_) | NeededBy(_) => Verdict::Indirect,
            HasRole(role) if role.as_generated().is_some() => Verdict::Generated,
            HasRole(_) | BelongsWith(_) | FoundByAClient | FoundByATool => Verdict::Support,
            Written => Verdict::Generated,
            NeverActivated | LoadedFromFormerSkill { .. } | UsedInForgottenSession | NotOnDisk => Verdict::Unproven,
            Refused { .. } | BlindSpot(_) | TooFewChances { .. } => Verdict::Unproven,
            NeverLoaded { .. } => Verdict::Ignored,
            NothingLeadsToIt | OnlyItsFolderIsNamed(_) => Verdict::Orphan,
        }
    }
}

impl Place {
    fn pointing(&self) -> String {
        let object = match &self.group {
            None => "it",
            Some(group) if group.starts_with("**/") => "its name",
            Some(group) => group.trim_start_matches("./").trim_end_matches('*'),
        };
        format!("{self} points to {object}")
    }
}

impl fmt::Display for Place {
    /// As in `SKILL.md:42`.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.skill.iter().try_for_each(|skill| write!(out, "{skill}'s "))?;
        out.write_str(&self.source)?;
        self.line.iter().try_for_each(|line| write!(out, ":{line}"))
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Reason::*;
        match self {
            Activated { times } => write!(out, "activated {}", count(*times, "time")),
            Loaded(loads) => write!(out, "{loads}"),
            UseLeftOutOfExport => write!(out, "loaded by {USE_LEFT_OUT}"),
            LoadedWithoutACall(place) => write!(out, "{place} loads it without a call"),
            SameFileAs(place) => write!(out, "the same file as {place}"),
            NeededBy(place) => write!(out, "needed by {place}"),
            HasRole(role) => write!(out, "{}", role.as_support().or(role.as_generated()).unwrap_or(role.as_str())),
            BelongsWith(place) => write!(out, "belongs with {place}"),
            FoundByAClient => {
                write!(out, "a memory file, or part of a nested skill or plugin, which a client finds unasked")
            }
            FoundByATool => write!(out, "settings that a tool may find by their name"),
            Written => write!(out, "written while the skill was in use"),
            NeverActivated => write!(out, "the skill was never activated"),
            LoadedFromFormerSkill { name } => {
                write!(out, "it was loaded from {name}, which is gone and may be this skill before a move or renaming")
            }
            UsedInForgottenSession => write!(out, "it was used in a session that history has forgotten"),
            NotOnDisk => write!(out, "not on disk"),
            Refused { times } => write!(out, "the agent tried to load it and was refused {}", count(*times, "time")),
            BlindSpot(file) => write!(out, "{file} or its folder could not be searched in full, and may lead to it"),
            TooFewChances { pointer, chances: 0, .. } => {
                write!(out, "{}; it has had no chance to load", pointer.pointing())
            }
            TooFewChances { pointer, chances, needed } => {
                let sessions = count(*chances, "session");
                write!(out, "{}; not loaded in {sessions}, and {needed} are needed to judge", pointer.pointing())
            }
            NeverLoaded { pointer, chances } => {
                // Rounded up, so that the bound stays a bound.
                let bound = ((1.0 - 0.05_f64.powf(1.0 / *chances as f64)) * 1000.0).ceil() / 10.0;
                let sessions = count(*chances, "session");
                write!(out, "{}; never loaded in {sessions} (under {bound:.1}% at 95% confidence)", pointer.pointing())
            }
            NothingLeadsToIt => write!(out, "nothing leads to it"),
            OnlyItsFolderIsNamed(place) => {
                write!(out, "{place} names only its folder, while its siblings are named one by one")
            }
        }
    }
}
