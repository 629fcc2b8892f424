//! A made-up month of use. It is written to a temporary home, and then read like any other.

mod month;
mod recorder;
mod skills;

use anyhow::{Context, Result};
pub use recorder::Recorder;
use tempfile::TempDir;

use crate::calendar::Timestamp;

/// The evening of Monday 2026-12-28, the month's last day.
pub const NOW: Timestamp = 1_798_480_800_000;

pub fn build() -> Result<TempDir> {
    let build = || -> std::io::Result<TempDir> {
        let home = tempfile::Builder::new().prefix("skillstats-demo-").tempdir()?;
        skills::install(home.path())?;
        month::record(home.path())?;
        Ok(home)
    };
    build().context("cannot unpack the demo; check that the temporary folder is writable")
}
