//! Turns observations into events: attributes each to a skill, sets its context, and counts every
//! copy once. It reads nothing but its arguments, so history and a full scan give the same events.

mod derive;
mod draft;
mod event;
mod forks;
mod listings;
mod names;
mod sessions;

pub use derive::derive;
pub use event::{Event, EventId, Events};
pub use listings::{Entry, Offer, offers};
pub use sessions::Session;
