//! Holds events and the inventory as polars frames, and answers questions about them.
//!
//! Every aggregate is a file in `queries/`. What SQL cannot say, such as a verdict, is here.

pub(crate) mod catalog;
pub mod changes;
pub mod charts;
mod columns;
pub mod cost;
mod dataset;
pub mod dead;
pub mod digest;
pub mod exports;
pub mod files;
mod filter;
mod privacy;
pub mod queries;
mod rows;
pub mod sections;
mod sql;
pub mod tables;
pub mod trend;
pub mod unused;
pub mod usage;
pub mod verdicts;

pub use dataset::{Assumptions, Dataset};
pub use filter::Filter;
pub use rows::{Answer, Rows};
