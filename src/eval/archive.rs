//! Keeps the runs of a skill as it was, for `--compare`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::case::Case;
use super::run::{Run, Variant};
use crate::{disk, paths};

/// In the folder of runs, it holds a numbered folder for each time that stale runs were moved.
pub const EARLIER: &str = "earlier";

/// Moves away the runs whose skills have changed. Says where to and how many, if there were any.
pub fn move_stale(cases: &[Case], variants: &[Variant], folder: &Path) -> Result<Option<(PathBuf, usize)>> {
    let numbers = disk::names_in(folder.join(EARLIER)).into_iter().filter_map(|name| name.parse::<u32>().ok());
    let (target, mut moved) = (folder.join(EARLIER).join((numbers.max().unwrap_or(0) + 1).to_string()), 0);
    // A baseline never had the skill.
    for variant in variants.iter().filter(|variant| !variant.is_baseline) {
        let (from, to) = (variant.folder(folder), variant.folder(&target));
        for name in disk::names_in(&from).iter().filter(|name| paths::extension(name) == "jsonl") {
            let case = cases.iter().find(|case| case.name == Variant::of_log(name).1);
            if case.is_some_and(|case| Run::read(&from.join(name)).may_be_stale(case)) {
                let outcome = fs::create_dir_all(&to).and_then(|()| fs::rename(from.join(name), to.join(name)));
                outcome.with_context(|| format!("cannot move an earlier run to {}", to.display()))?;
                moved += 1;
            }
        }
    }
    Ok((moved > 0).then_some((target, moved)))
}
