//! Judges each file by all the evidence there is, and decides which orphans are safe to remove.
//!
//! Everything here is a pure function: typed evidence in, a typed reason out.

mod chances;
mod evidence;
mod judge;
mod reason;
pub mod removal;
mod routes;

pub use evidence::{Activation, Evidence, FileEvidence, FileId, Loads, OnDisk, Sighting, USE_LEFT_OUT};
pub use judge::{Judgement, judge};
pub use reason::{Place, Reason};
