//! How the last `sync` ended. The hook that runs it has nobody to tell of a failure.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::calendar::Timestamp;
use crate::disk;
use crate::locations::Locations;

#[derive(Serialize, Deserialize)]
pub struct LastSync {
    pub time: Timestamp,
    pub failure: Option<String>,
}

fn path(locations: &Locations) -> PathBuf {
    locations.data.join("last-sync.json")
}

impl LastSync {
    pub fn read(locations: &Locations) -> Option<Self> {
        serde_json::from_str(&disk::read_text(path(locations)).ok()?).ok()
    }

    /// A folder that cannot take this note has already made the sync fail, and that is the error to give.
    pub fn note(&self, locations: &Locations) {
        if self.failure.is_some() || locations.data.is_dir() {
            disk::write_privately(&path(locations), &serde_json::to_vec(self).unwrap_or_default()).ok();
        }
    }
}
