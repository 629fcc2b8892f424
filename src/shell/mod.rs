//! Works out which files a shell command touches, without running anything.
//!
//! The command is parsed and then walked as the shell would run it, with the working folder and
//! variables followed. A value that only running could tell is unknown, and touches no file.

mod analysis;
mod arguments;
mod builtins;
mod disk;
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

use std::sync::LazyLock;

use regex::Regex;

pub use analysis::{Analysis, Dialect, Unparsed};
pub use disk::{Disk, Entry, MAX_MATCHES, Matches};
pub use outcome::{Effect, Ending, Output};
pub use parsing::{MAX_COMMAND_BYTES, MAX_NESTING};
pub use wildcards::pattern;

use crate::skill_paths::SkillPathFilter;

pub fn analyse(
    command: &str,
    dialect: Dialect,
    (cwd, home): (&str, &str),
    filter: &SkillPathFilter,
    disk: &dyn Disk,
) -> Result<Analysis, Unparsed> {
    let walk = || {
        let mut shell = state::Shell::new(cwd, home, filter, disk);
        match dialect {
            Dialect::Posix => {
                let command = parsing::without_inert_text(command);
                (filter.may_be_reached(&command, cwd) || may_change_folder(&command))
                    .then(|| shell.run_text(&command))
                    .flatten()
            }
            Dialect::PowerShell => shell.run_text(&powershell::translate(command)),
        };
        shell.finish()
    };
    // The parser panics on some odd input, such as a huge number before `>`.
    crate::guard::catching(walk).unwrap_or(Err(Unparsed))
}

/// False only when the command surely leaves the shell where it was.
pub fn may_change_folder(command: &str) -> bool {
    static MOVES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i-u)\b(?:cd|pushd|popd|sl|chdir)\b|-Location").unwrap());
    MOVES.is_match(command)
}
