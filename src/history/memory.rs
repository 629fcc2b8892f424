//! What history remembers of files, apart from any transcript.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rusqlite::params;
use xxhash_rust::xxh3::xxh3_64;

use super::Store;
use crate::calendar::Instant;

/// A skill's id, a file in it, and the plugin version that had the file.
pub type FileKey = (String, String, String);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    pub appeared: Instant,
    pub is_orphan: bool,
    pub led_since: Option<Instant>,
}

/// A file that was run or loaded in a session since forgotten. Hashes keep its names out of history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UseMark {
    pub skill: i64,
    pub file: i64,
}

#[derive(Default)]
pub struct Memory {
    /// The files that skills have had, since the disk forgets when a file appeared.
    pub sightings: HashMap<FileKey, Sighting>,
    pub use_marks: HashSet<UseMark>,
}

pub struct ForgottenUse<'a> {
    marks: &'a HashSet<UseMark>,
    /// Files of skills that are gone, and may be here again under another name.
    in_gone_skills: HashSet<i64>,
}

fn hash(name: &str) -> i64 {
    xxh3_64(crate::paths::fold(name).as_bytes()) as i64
}

impl UseMark {
    pub fn new(skill_id: &str, file: &str) -> Self {
        Self { skill: hash(skill_id), file: hash(file) }
    }
}

impl Memory {
    /// `present` are the ids of the skills on disk.
    pub fn forgotten_use<'s>(&self, present: impl IntoIterator<Item = &'s str>) -> ForgottenUse<'_> {
        let present: HashSet<i64> = present.into_iter().map(hash).collect();
        let gone = self.use_marks.iter().filter(|mark| !present.contains(&mark.skill));
        ForgottenUse { marks: &self.use_marks, in_gone_skills: gone.map(|mark| mark.file).collect() }
    }
}

impl ForgottenUse<'_> {
    pub fn covers(&self, skill_id: &str, file: &str) -> bool {
        let mark = (!self.marks.is_empty()).then(|| UseMark::new(skill_id, file));
        mark.is_some_and(|mark| self.marks.contains(&mark) || self.in_gone_skills.contains(&mark.file))
    }
}

impl Store {
    pub fn sightings(&self) -> Result<HashMap<FileKey, Sighting>> {
        let Some(connection) = &self.connection else { return Ok(HashMap::default()) };
        let mut select =
            connection.prepare("SELECT skill_id, file, version, appeared, is_orphan, led_since FROM sightings")?;
        let rows = select.query_map([], |row| {
            let sighting = Sighting { appeared: row.get(3)?, is_orphan: row.get(4)?, led_since: row.get(5)? };
            Ok(((row.get(0)?, row.get(1)?, row.get(2)?), sighting))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn save_sightings(&mut self, changed: &[(FileKey, Sighting)]) -> Result<()> {
        if changed.is_empty() {
            return Ok(());
        }
        self.change(|transaction| {
            let mut insert = transaction.prepare("INSERT OR REPLACE INTO sightings VALUES (?, ?, ?, ?, ?, ?)")?;
            for ((skill_id, file, version), seen) in changed {
                insert.execute(params![skill_id, file, version, seen.appeared, seen.is_orphan, seen.led_since])?;
            }
            Ok(())
        })
    }
}
