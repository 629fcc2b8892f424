//! Turns a reader's actions into observations: "this call read this path". It is the one step
//! between a transcript and history that asks today's disk and `PATH`.

mod actions;
mod call_disk;
mod deeds;
mod episodes;
mod injections;
mod observer;
mod surveys;
mod transcript;
mod watched;

pub use observer::{Observer, READING_RULES};
pub use surveys::mark_long_lists;
pub use transcript::Transcript;
pub use watched::Watched;
