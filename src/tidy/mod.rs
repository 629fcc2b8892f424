//! Acts on the findings, and takes it back. Nothing is deleted, and every change is journalled first.

mod apply;
mod change;
mod journal;
mod moves;
mod plan;
mod switches;
mod undo;
mod watch;

pub use apply::apply;
pub use change::{Action, Change};
pub use journal::{Journal, Lock};
pub use plan::{Plan, Step};
pub use undo::undo;
pub use watch::{Standing, standings};
