//! Keeps observations after the agent deletes its transcripts, and spares reading them again.

mod carve;
mod contents;
mod files;
mod forgetting;
mod format1;
mod gather;
mod last_sync;
mod learn;
mod memory;
mod records;
mod repair;
mod source;
mod store;

pub use files::{has_history, has_transcripts, other_histories, own_stores};
pub use forgetting::Forgetting;
pub use gather::{Gathered, Plan, gather};
pub use last_sync::LastSync;
pub use memory::{Memory, Sighting, SkillMemory, UseMark};
pub use repair::Repair;
pub use source::{Progress, Source};
pub use store::Store;
