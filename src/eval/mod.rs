//! Tests that a skill fires on the right prompts and loads the right files.
//!
//! A *case* is a prompt with checks. A *run* is one recorded `stream-json` log of it. A *variant*
//! is a model, with the skill on or, as a baseline, off.

pub mod archive;
mod budget;
mod case;
mod checks;
mod formats;
mod grade;
pub mod output;
mod run;
pub mod runner;
pub mod stage;
pub mod subjects;
mod summary;

pub use case::{Case, SkillPattern};
pub use formats::load;
pub use grade::{Graded, Status, grade};
pub use run::Variant;
pub use summary::{Regression, Summary, regressions, summarise};
