//! Carries out a plan's steps, each after its record is safely in the journal.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::change::{Change, Deed, FORMAT, Moved, Switched};
use super::journal::{Entry, Lock};
use super::plan::Step;
use super::{moves, switches};
use crate::calendar::{self, Timestamp};
use crate::disk;

/// The outcome of each step. One that fails does not stop the rest.
pub fn apply(steps: &[Step], lock: &Lock, now: Timestamp) -> Result<Vec<Result<()>>> {
    let (mut entries, mut number) = (lock.journal.entries()?.0, lock.next_number()?);
    let mut carry_out = |step: &Step, deed: &Deed| -> Result<()> {
        let deed = match deed {
            Deed::Moved(moved) => check_again(moved, step).map(|()| deed.clone())?,
            Deed::Switched(switched) if switches::is_in_force(&switched.switch)? => return Ok(()),
            Deed::Switched(switched) => Deed::Switched(with_what_was_before(switched, &entries)?.into()),
        };
        let change = Change {
            format: FORMAT,
            action: step.action,
            target: step.target.clone(),
            time: now,
            skills: step.skills.clone(),
            deed,
        };
        number += 1;
        let entry = lock.write(number - 1, change)?;
        let outcome = match &entry.change.deed {
            Deed::Moved(moved) => moves::move_file(&moved.original(), &entry.kept_file()).context("cannot move it"),
            Deed::Switched(switched) => switches::set(&switched.switch),
        };
        match outcome {
            Ok(()) => entries.push(entry),
            // The record of a change that was not made does no harm if it has to stay.
            Err(_) => drop(entry.discard()),
        }
        outcome
    };
    Ok(steps.iter().map(|step| step.deeds.iter().try_for_each(|deed| carry_out(step, deed))).collect())
}

/// It must still be the very file that was judged.
fn check_again(moved: &Moved, step: &Step) -> Result<()> {
    let path = moved.original();
    let metadata = path.symlink_metadata().context("it is no longer there")?;
    let is_unchanged = metadata.is_file()
        && !disk::has_hard_links(&metadata)
        && (metadata.len(), calendar::of_system_time(metadata.modified()?)) == (moved.bytes, step.modified)
        && path.parent().map(Path::canonicalize).transpose()?.as_deref().map(dunce::simplified) == path.parent();
    ensure!(is_unchanged, "it has changed since it was judged");
    Ok(())
}

/// A file or section that an earlier switch made goes with whichever switch is the last to be undone.
fn with_what_was_before(switched: &Switched, entries: &[Entry]) -> Result<Switched> {
    let mut before = switches::look_before(&switched.switch)?;
    for entry in entries {
        if let Deed::Switched(earlier) = &entry.change.deed
            && earlier.switch.file == switched.switch.file
        {
            before.had_no_file |= earlier.before.had_no_file;
            before.blank_text = before.blank_text.or(earlier.before.blank_text.clone());
            if switches::holder_of(&earlier.switch.setting) == switches::holder_of(&switched.switch.setting) {
                before.absent_holders = before.absent_holders.max(earlier.before.absent_holders);
            }
        }
    }
    Ok(Switched { before, ..switched.clone() })
}
