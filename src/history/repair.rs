//! Rebuilds a damaged history from its sound records, and sets the damaged file aside.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::contents::Contents;
use super::store::{Fault, Store};
use super::{carve, format1};
use crate::calendar::Timestamp;
use crate::disk;

pub struct Repair {
    pub store: Store,
    pub cause: String,
    bytes: Vec<u8>,
    sound: Contents,
}

impl Repair {
    /// Nothing if the history is sound.
    pub fn plan(store: Store) -> Result<Option<Self>> {
        let cause = match store.inspect() {
            Ok(_) => return Ok(None),
            Err(Fault::Damaged(cause)) => cause.to_string(),
            Err(other) => return Err(other.explain(&store.path)),
        };
        let bytes = fs::read(&store.path).with_context(|| format!("cannot read {}", store.path.display()))?;
        let mut sound = Contents::default();
        for row in carve::rows(&bytes) {
            if row.is_sound() {
                // A sound record that means nothing here is a newer release's, and must not be dropped.
                sound.add(row.key, row.record().with_context(|| format!("cannot repair {}", store.path.display()))?);
            } else if let Ok(entry) = format1::entry(&row, &store.locations) {
                sound.add_entry(row.key, entry);
            }
        }
        // This fails for format 2, and for whatever of format 1 is damaged.
        store.connect().and_then(|connection| format1::read_rest(&connection, &mut sound)).ok();
        sound.entries.values_mut().for_each(|entry| sound.ledger.forgotten.apply(&mut entry.transcript));
        Ok(Some(Self { store, cause, bytes, sound }))
    }

    pub fn sound_transcripts(&self) -> usize {
        self.sound.entries.len()
    }

    /// Whether anything in the file shows that it was a history.
    pub fn found_any_record(&self) -> bool {
        self.sound != Contents::default()
    }

    /// Unknown if the record that counts the others is lost.
    pub fn lost_records(&self) -> Option<u64> {
        let (stated, sound) = (self.sound.ledger.record_count, self.sound.entries.len() + self.sound.skills.len());
        (stated > 0).then(|| stated.saturating_sub(sound as u64))
    }

    /// Returns where the damaged file now is.
    pub fn carry_out(&self, now: Timestamp) -> Result<PathBuf> {
        let aside = self.store.path.with_extension(format!("{now}.damaged"));
        disk::write_privately(&aside, &self.bytes)?;
        let target = dunce::canonicalize(&self.store.path)?;
        let draft = Store::at(target.clone(), &self.store.locations).draft(|change| change.put_all(&self.sound))?;
        draft.persist(&target).with_context(|| format!("cannot replace {}", target.display()))?;
        Ok(aside)
    }
}
