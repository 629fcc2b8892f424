//! Keeps observations after the agent deletes its transcripts, and spares reading them again.

mod forgetting;
mod gather;
mod learn;
mod memory;
mod store;

pub use forgetting::Forgetting;
pub use gather::{Gathered, Plan, Progress, Source, gather};
pub use memory::{FileKey, Memory, Sighting, UseMark};
pub use store::Store;
