//! Coverage for Agent Skills. `ARCHITECTURE.md` follows the data through these modules.
//!
//! The library exists for the binary, its tests and its benchmark. It is not a stable interface.

pub mod analysis;
pub mod calendar;
pub mod commands;
pub mod demo;
pub mod disk;
pub mod eval;
pub mod events;
pub mod file_kinds;
pub mod history;
pub mod hook;
pub mod lint;
pub mod locations;
pub mod paths;
pub mod phrase;
mod remembered;
pub mod render;
pub mod skills;
pub mod transcripts;
pub mod verdicts;
pub mod words;
