//! What a reader makes of a transcript. It is what the transcript says, with nothing from today's disk.

use crate::observation::{Observation, Sessions, Skipped};
use crate::shell::{Dialect, Ending, Output};

#[derive(Default)]
pub struct Reading {
    pub sessions: Sessions,
    /// In the order of the calls.
    pub actions: Vec<Action>,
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
