//! Holds events and the inventory as polars frames, and answers questions about them.
//!
//! Every aggregate is a file in `queries/`. Nothing here writes, except to make an export.

mod assumptions;
pub(crate) mod catalog;
pub mod changes;
pub mod charts;
mod columns;
pub mod cost;
mod cost_rows;
mod dataset;
pub mod dead;
pub mod digest;
mod episodes;
pub mod export_writer;
pub mod exports;
pub mod files;
mod filter;
pub mod findings;
mod gaps;
pub mod idle;
mod judgements;
pub mod listing;
mod local;
pub mod map;
mod offers;
pub mod profile;
pub mod queries;
mod reliance;
mod removable;
mod rows;
pub mod schema;
pub mod sections;
pub mod skill_profile;
mod sql;
mod tables;
pub mod team;
pub mod trend;
pub mod unused;
pub mod usage;

pub use assumptions::Assumptions;
pub use dataset::Dataset;
pub use filter::Filter;
pub use gaps::Gaps;
pub use local::Local;
pub use rows::{Answer, Rows};
pub use tables::Tables;
