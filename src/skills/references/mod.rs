//! The reference graph: which file leads to which, and at what line.
//!
//! It decides what is an orphan. It never decides that a file can be removed, which takes the
//! separate proof in `verdicts/removal.rs`.

mod companions;
mod conventions;
mod graph;
mod index;
mod link;
mod lookup;
mod mention;
mod patterns;
mod resolve;
mod skill_files;
mod titles;

pub use graph::Graph;
pub use link::{Link, LinkKind};
pub use skill_files::{Content, SkillFiles};
pub use titles::after_browsing_verb;
