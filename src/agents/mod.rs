//! One folder for each agent: the facts about it, and a reader from its transcripts to actions.
//!
//! Nothing outside this folder tests for an agent by name. `ARCHITECTURE.md` shows how to add one.

pub mod action;
mod claude;
pub mod client;
mod codex;
mod failures;
pub mod files;
pub mod jsonl;
mod registry;

pub use claude::stream;
pub use registry::{Agent, AgentSet};
