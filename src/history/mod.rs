//! Keeps observations after the agent deletes its transcripts, and spares reading them again.

mod forgetting;
mod gather;
mod learn;
mod sightings;
mod store;

pub use forgetting::Forgetting;
pub use gather::{Gathered, Plan, Progress, Source, gather};
pub use sightings::{FileKey, Sighting};
pub use store::Store;
