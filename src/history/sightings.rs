//! Remembers which files skills have had, since the disk forgets when a file appeared.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::params;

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
