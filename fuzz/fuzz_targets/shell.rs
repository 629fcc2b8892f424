#![no_main]

mod reach;

use skillstats::transcripts::shell::{self, Dialect};

libfuzzer_sys::fuzz_target!(init: shell::silence_parser_panics(), |command: &str| {
    // Globs list folders, so every path is kept under one that does not exist.
    let command = command.replace('/', "x/").replace("..", "up");
    for dialect in [Dialect::Posix, Dialect::PowerShell] {
        let _ = shell::analyse(&command, dialect, "/nonexistent/home/.claude/skills/pdf", reach::HOME, &reach::REACH);
    }
});
