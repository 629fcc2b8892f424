//! What one file of history holds.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::forgetting::Forgetting;
use super::memory::SkillMemory;
use crate::agents::files::Stamp;
use crate::calendar::{DAY, Timestamp};
use crate::observe::{Transcript, Watched};

const SYNC_RECORD_INTERVAL: i64 = DAY / 24;

/// Names a transcript by a hash of its path, which would otherwise spell its project.
pub type Key = i64;

pub fn key_of(name: &[u8]) -> Key {
    xxh3_64(name) as Key
}

/// What was seen in one transcript, whether or not that is still on disk.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub stamp: Stamp,
    pub rules: u64,
    pub transcript: Transcript,
}

/// What belongs to no one transcript or skill.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ledger {
    pub watched: Watched,
    pub forgotten: Forgetting,
    /// When history was brought up to date, at most once an hour.
    pub syncs: BTreeSet<Timestamp>,
    /// How many other records the file has, so that a lost one is missed.
    pub record_count: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    pub entries: BTreeMap<Key, Entry>,
    pub skills: BTreeMap<String, SkillMemory>,
    pub ledger: Ledger,
}

impl Entry {
    /// Tells one reading of a transcript from another.
    pub fn version(&self) -> (Stamp, u64) {
        (self.stamp, self.rules)
    }

    pub fn take_in(&mut self, other: &Self) {
        self.transcript.take_in(&other.transcript, &HashSet::default());
    }
}

impl Ledger {
    pub fn take_in(&mut self, other: &Self) {
        self.watched.take_in(&other.watched);
        self.forgotten.take_in(&other.forgotten);
        self.syncs.extend(&other.syncs);
        self.forgotten.apply_to_watched(&mut self.watched);
    }

    pub fn is_sync_due(&self, now: Timestamp) -> bool {
        self.syncs.range(now - SYNC_RECORD_INTERVAL..=now).next().is_none()
    }
}

impl Contents {
    pub fn add_entry(&mut self, key: Key, entry: Entry) {
        self.entries.entry(key).and_modify(|own| own.take_in(&entry)).or_insert(entry);
    }

    /// Joins another history. Where both have read one call, this one's reading stays.
    pub fn take_in(&mut self, other: Self) {
        other.entries.into_iter().for_each(|(key, entry)| self.add_entry(key, entry));
        for (id, skill) in other.skills {
            self.skills.entry(id).and_modify(|own| own.take_in(&skill)).or_insert(skill);
        }
        self.ledger.take_in(&other.ledger);
        self.entries.values_mut().for_each(|entry| self.ledger.forgotten.apply(&mut entry.transcript));
    }
}
