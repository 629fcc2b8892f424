//! Runs the real binary in throwaway homes. It is one test binary, because linking is slow.

mod activations;
mod codex;
mod docs;
#[cfg(unix)]
mod eval;
#[cfg(unix)]
mod faults;
mod history;
mod home;
mod hook;
mod limits;
mod lint;
mod output;
mod properties;
mod queries;
mod references;
mod report;
mod shell;
mod teams;
mod verdicts;
