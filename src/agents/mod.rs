//! One folder for each agent: the facts about it, and a reader from its transcripts to actions.
//!
//! Nothing outside this folder tests for an agent by name. `ARCHITECTURE.md` shows how to add one.

pub mod action;
mod claude;
pub mod client;
mod codex;
mod conversation;
mod copilot;
mod cursor;
mod failures;
mod fields;
pub mod files;
mod gemini;
pub mod jsonl;
mod opencode;
mod pi;
mod registry;
mod xml_listing;

pub use claude::stream;
pub use registry::{Agent, AgentSet};
