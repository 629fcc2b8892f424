//! The tables as Parquet files, in a folder that a whole team can write to.
//!
//! Each machine writes only under its own name, and replaces a file in one step:
//!
//! ```text
//! v1/events/machine=NAME/month=2026-12/data.parquet
//! v1/skills/machine=NAME/data.parquet
//! v1/exported/NAME
//! ```

pub(super) mod parquet;
mod read;

pub use read::Exports;
