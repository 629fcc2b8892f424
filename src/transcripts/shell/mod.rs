//! Works out which files a shell command touches, without running anything.
//!
//! The command is parsed and then walked as the shell would run it, with the working folder and
//! variables followed. A value that only running could tell is [`UNKNOWN`], and touches no file.

mod arguments;
mod builtins;
mod expansion;
mod inline_code;
mod launchers;
mod outcome;
mod parsing;
mod powershell;
mod programs;
mod simple;
mod state;
mod walk;
mod wildcards;

use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use regex::Regex;

pub use outcome::{Ending, Output};
pub use parsing::{MAX_COMMAND_BYTES, MAX_NESTING};

use super::reach::Reach;
use crate::file_kinds;
use crate::paths;
use crate::words::Kind;

/// Stands in a word for text that is not known. No real path holds it.
const UNKNOWN: char = '\0';

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

/// The command is not valid shell, or is past a limit.
#[derive(Debug)]
pub struct Unparsed;

#[derive(Debug, Default)]
pub struct Analysis {
    touches: Vec<Touch>,
    programs: foldhash::HashSet<String>,
    /// Commands that can fail and whose failure would be the whole command's.
    deciding_commands: usize,
    printing_commands: usize,
    /// Where the shell is afterwards.
    pub cwd: String,
}

#[derive(Debug)]
struct Touch {
    /// `None` for entering a folder.
    kind: Option<Kind>,
    path: String,
    /// The path as an error message would give it.
    spelled: String,
    position: state::Position,
    lines: Option<(u32, Option<u32>)>,
}

pub fn analyse(command: &str, dialect: Dialect, cwd: &str, home: &str, reach: &Reach) -> Result<Analysis, Unparsed> {
    let walk = || {
        let mut shell = state::Shell::new(cwd, home, reach);
        match dialect {
            Dialect::Posix => {
                let command = parsing::without_inert_text(command);
                (reach.may_be_reached(&command, cwd) || may_change_folder(&command))
                    .then(|| shell.run_text(&command))
                    .flatten()
            }
            Dialect::PowerShell => shell.run_text(&powershell::translate(command)),
        };
        shell.finish()
    };
    // The parser panics on some odd input, such as a huge number before `>`.
    catch_unwind(AssertUnwindSafe(walk)).unwrap_or(Err(Unparsed))
}

/// Keeps the parser's panics, which [`analyse`] turns into [`Unparsed`], off the user's terminal.
pub fn silence_parser_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("brush-parser")) {
            report(panic);
        }
    }));
}

/// False only when the command surely leaves the shell where it was.
pub fn may_change_folder(command: &str) -> bool {
    static MOVES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i-u)\b(?:cd|pushd|popd|sl|chdir)\b|-Location").unwrap());
    MOVES.is_match(command)
}

/// Whether a word that names nothing on disk is a path all the same. A pattern, program or address
/// that was mistaken for one must not be kept, since it is text from a command line.
fn spells_a_path(word: &str, reach: &Reach) -> bool {
    const ENDINGS: &str = "json jsonl yaml yml toml csv tsv xml xsd html css svg png jpg pdf docx xlsx pptx sql log ini cfg conf \
        tex j2 tmpl patch ipynb db";
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "._-+/\\ ".contains(c)) && !word.starts_with("s/");
    let is_familiar = || {
        let top = word.split_once('/').map_or("", |(top, _)| top);
        file_kinds::is_script(word)
            || file_kinds::is_prose(word)
            || ENDINGS.split_whitespace().any(|ending| ending == paths::extension(word))
            || matches!(top, "." | ".." | "scripts" | "bin" | "references" | "assets" | "templates")
            || (!top.is_empty() && !top.contains(['.', ' ']) && (1..=5).contains(&paths::extension(word).len()))
            || reach.is_named_in(word)
    };
    paths::is_absolute(word) || (is_plain && is_familiar())
}
