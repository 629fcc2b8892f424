//! Runs the real binary in throwaway homes. It is one test binary, because linking is slow.

mod activations;
mod agents;
mod codex;
mod docs;
#[cfg(unix)]
mod eval;
#[cfg(unix)]
mod faults;
mod fixtures;
mod history;
mod home;
mod hook;
mod limits;
mod lint;
mod listing;
mod output;
mod profile;
mod properties;
mod queries;
mod references;
mod released;
mod removal;
mod report;
mod secrets;
mod shell;
mod teams;
mod tidy;
#[cfg(unix)]
mod tidy_faults;
mod verdicts;
