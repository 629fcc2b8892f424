//! Tests that a skill fires on the right prompts and loads the right files.
//!
//! A *case* is a prompt with checks. A *run* is one recorded `stream-json` log of it. A *variant*
//! is a model, with the skill on or, as a baseline, off.

mod case;
mod formats;
mod grade;
pub mod output;
mod run;
pub mod runner;
mod summary;

pub use case::Case;
pub use formats::load;
pub use grade::{Graded, Status, grade};
pub use run::Variant;
pub use summary::{Regression, Summary, regressions, summarise};
