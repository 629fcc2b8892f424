#![no_main]

mod filter;

use skillstats::shell::{self, Dialect, Disk, Entry, Matches};

struct EmptyDisk;

impl Disk for EmptyDisk {
    fn entry(&self, _: &str) -> Option<Entry> {
        None
    }
    fn real(&self, _: &str) -> Option<String> {
        None
    }
    fn glob(&self, _: &str) -> Option<Matches> {
        Some(Matches::default())
    }
    fn files_under(&self, _: &str, _: usize) -> Option<Matches> {
        None
    }
    fn command(&self, _: &str) -> Option<String> {
        None
    }
    fn checkout_of(&self, _: &str) -> Option<String> {
        None
    }
    fn config_variable(&self, _: &str) -> Option<String> {
        None
    }
}

libfuzzer_sys::fuzz_target!(init: skillstats::guard::silence_caught_panics(), |command: &str| {
    for dialect in [Dialect::Posix, Dialect::PowerShell] {
        let folders = ("/nonexistent/home/.claude/skills/pdf", filter::HOME);
        let _ = shell::analyse(command, dialect, folders, &filter::FILTER, &EmptyDisk);
    }
});
