//! Coverage for Agent Skills. `ARCHITECTURE.md` follows the data through these modules.
//!
//! The library exists for the binary, its tests and its benchmark. It is not a stable interface.

pub mod agents;
pub mod analysis;
pub mod calendar;
pub mod commands;
pub mod demo;
pub mod disk;
pub mod episode;
pub mod eval;
pub mod events;
pub mod file_kinds;
pub mod frontmatter;
pub mod guard;
pub mod history;
pub mod hook;
pub mod lint;
pub mod locations;
mod memo;
pub mod observation;
pub mod observe;
pub mod paths;
pub mod phrase;
pub mod privacy;
pub mod render;
pub mod settings_file;
pub mod shell;
pub mod skill_paths;
pub mod skills;
pub mod tidy;
pub mod verdicts;
pub mod words;
