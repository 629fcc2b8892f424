//! Takes changes back. What cannot be restored stays in the journal, to be tried again.

use std::fs;

use anyhow::{Context, Result, bail, ensure};

use super::change::{Change, Deed, Moved};
use super::journal::{Entry, Lock};
use super::{moves, switches};

pub type Outcome = (Change, Result<()>);

/// Undoes every change, or those that answer to `target`, the latest first. Each comes with its outcome.
/// Records that cannot be read come apart.
pub fn undo(target: Option<&str>, lock: &Lock) -> Result<(Vec<Outcome>, Vec<anyhow::Error>)> {
    let (mut entries, faults) = lock.journal.entries()?;
    let is_exact = entries.iter().any(|entry| Some(&*entry.change.target) == target);
    entries.retain(|entry| {
        target.is_none_or(|typed| if is_exact { entry.change.target == typed } else { entry.change.answers_to(typed) })
    });
    let mut outcomes = Vec::new();
    for entry in entries.into_iter().rev() {
        match take_back(&entry).and_then(|was_in_force| entry.discard().map(|()| was_in_force)) {
            Ok(false) => {}
            outcome => outcomes.push((entry.change, outcome.map(drop))),
        }
    }
    Ok((outcomes, faults))
}

/// Says whether there was anything to take back.
fn take_back(entry: &Entry) -> Result<bool> {
    match &entry.change.deed {
        Deed::Moved(_) if entry.kept_file().symlink_metadata().is_err() => Ok(false),
        Deed::Moved(moved) => restore(moved, entry).map(|()| true),
        // The user has set it otherwise since, and that stands.
        Deed::Switched(switched) if !switches::is_in_force(&switched.switch)? => Ok(false),
        Deed::Switched(switched) => switches::unset(&switched.switch, &switched.before).map(|()| true),
    }
}

fn restore(moved: &Moved, entry: &Entry) -> Result<()> {
    let (original, kept) = (moved.original(), entry.kept_file());
    if moves::are_twins(&original, &kept) {
        return Ok(fs::remove_file(&kept)?);
    }
    if original.symlink_metadata().is_ok() {
        bail!(
            "another file is now at {}. Move that aside and try again; ours stays at {}",
            original.display(),
            kept.display()
        );
    }
    let skill = original.ancestors().nth(moved.file.split('/').count()).unwrap_or(&original);
    ensure!(skill.is_dir(), "its skill is no longer at {}. The file stays at {}", skill.display(), kept.display());
    original
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| moves::move_file(&kept, &original))
        .with_context(|| format!("cannot move it back from {}", kept.display()))
}
