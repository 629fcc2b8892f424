//! What walking a command finds, before its outcome is known.

use crate::words::Kind;

/// Stands in a word for text that is not known. No real path holds it.
pub const UNKNOWN: char = '\0';

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

impl Dialect {
    /// For an agent that does not say which shell it used.
    pub fn usual_in(cwd: &str) -> Self {
        if crate::paths::has_drive(cwd) { Self::PowerShell } else { Self::Posix }
    }
}

/// The command is not valid shell, or is past a limit.
#[derive(Debug)]
pub struct Unparsed;

#[derive(Debug, Default)]
pub struct Analysis {
    pub(super) touches: Vec<Touch>,
    pub(super) programs: foldhash::HashSet<String>,
    /// Commands that can fail and whose failure would be the whole command's.
    pub(super) deciding_commands: usize,
    pub(super) printing_commands: usize,
    /// What each glob and `find` matched.
    pub matches: Vec<Vec<String>>,
    /// Where the shell is afterwards.
    pub cwd: String,
}

#[derive(Debug)]
pub(super) struct Touch {
    /// `None` for entering a folder.
    pub kind: Option<Kind>,
    pub path: String,
    /// The path as an error message would give it.
    pub spelled: String,
    pub position: Position,
    pub lines: Option<(u32, Option<u32>)>,
    /// It is written by a script that the same command runs.
    pub is_script_output: bool,
}

/// Where a command stands among the others, which decides what the exit status says about it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    /// The whole command can only succeed if this part does.
    pub decides: bool,
    /// Its output goes to the agent as it is.
    pub is_shown: bool,
    /// Parts of one `&&` chain share this number.
    pub chain: usize,
    /// Its place in that chain.
    pub link: usize,
}
