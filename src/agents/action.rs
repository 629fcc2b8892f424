//! What a reader makes of a transcript. It is what the transcript says, with nothing from today's disk.

use crate::calendar::Timestamp;
use crate::episode::Usage;
use crate::observation::{Observation, Sessions, Skipped};
use crate::shell::{Dialect, Ending, Output};
use crate::words::{Ended, ErrorClass};

#[derive(Default)]
pub struct Reading {
    pub sessions: Sessions,
    /// In the order of the calls.
    pub actions: Vec<Action>,
    pub steps: Vec<Step>,
    pub skipped: Skipped,
    /// It only repeats another agent's sessions.
    pub is_imported: bool,
}

pub enum Action {
    /// A skill's activation, or a file tool's call, which says itself what it touched.
    Direct {
        seen: Observation,
        path_form: PathForm,
    },
    Command(Command),
    /// The shell is in this folder, and commands that name none start where the last one ended.
    ShellIn(String),
    /// A prompt starts the model's next turn.
    Turn,
    /// A hook put this text in the context. It may be a skill's.
    Injected {
        template: Observation,
        text: String,
    },
}

/// Something that a thread did at a time when it may have been in an episode.
pub struct Step {
    /// The subagent, if the transcript holds more than one thread.
    pub thread: Option<String>,
    pub time: Timestamp,
    pub kind: StepKind,
}

pub enum StepKind {
    /// A request to the model. Several steps may share an id, and the last usage counts.
    Request {
        id: String,
        usage: Option<Usage>,
    },
    Call {
        call: String,
        tool: String,
        deeds: Vec<Deed>,
    },
    /// An activation that is no tool call, such as a typed one.
    Activation {
        call: String,
    },
    Error {
        call: String,
        class: ErrorClass,
        subject: Option<String>,
    },
    SubagentEnd {
        call: String,
        tokens: u64,
    },
    End(Ended),
}

/// What a call does, as far as an episode cares.
pub enum Deed {
    Command(String),
    Write {
        path: String,
        chars: usize,
    },
    /// It lists or searches this folder or pattern.
    Look(String),
    StartSubagent,
}

/// How far a call's path can be taken at its word.
#[derive(Clone, Copy, PartialEq)]
pub enum PathForm {
    Exact,
    /// It counts only if it is a file, as when a tool searches a file or a whole folder.
    FileOrFolder,
    /// An address, a pattern or a range of lines may stand in its place.
    Unchecked,
}

pub struct Command {
    /// What each of its observations starts from.
    pub template: Observation,
    pub text: String,
    pub dialect: Dialect,
    /// `None` for wherever the shell is.
    pub cwd: Option<String>,
    /// What `~` meant.
    pub home: String,
    pub ending: Ending,
    pub output: Output,
}

impl Action {
    pub fn exact(seen: Observation) -> Self {
        Self::Direct { seen, path_form: PathForm::Exact }
    }

    pub fn seen_mut(&mut self) -> Option<&mut Observation> {
        match self {
            Self::Direct { seen, .. } | Self::Command(Command { template: seen, .. }) => Some(seen),
            _ => None,
        }
    }
}

impl Command {
    /// One whose result has not been seen yet.
    pub fn started(template: Observation, text: String, dialect: Dialect, cwd: Option<String>, home: &str) -> Self {
        let template = Observation { provisional: true, ..template };
        Self { template, text, dialect, cwd, home: home.into(), ending: Ending::Unknown, output: Output::default() }
    }

    pub fn end(&mut self, ending: Ending, output: &str) {
        (self.template.provisional, self.ending, self.output) = (false, ending, Output::of(output));
    }
}
