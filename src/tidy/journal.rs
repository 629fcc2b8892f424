//! The folder in which each change is written down before it is made.
//!
//! ```text
//! tidy/000001/change.json   what is done, and how to undo it
//! tidy/000001/file          the file, if one is put away
//! ```
//!
//! Whether a change is in force is never stored. The disk says so, and so a crash leaves no false record.

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::change::{Change, FORMAT};
use crate::disk;
use crate::locations::Locations;

const RECORD: &str = "change.json";

pub struct Journal {
    folder: PathBuf,
}

/// While this lives, any other `tidy` that would change something waits.
pub struct Lock<'a> {
    pub(super) journal: &'a Journal,
    _file: File,
}

pub struct Entry {
    pub folder: PathBuf,
    pub change: Change,
}

impl Entry {
    pub fn kept_file(&self) -> PathBuf {
        self.folder.join("file")
    }

    /// Only for a change that is not in force. A folder that still has its file is never removed.
    pub(super) fn discard(&self) -> Result<()> {
        ensure!(self.kept_file().symlink_metadata().is_err(), "{} is still there", self.kept_file().display());
        fs::remove_dir_all(&self.folder).with_context(|| format!("cannot remove {}", self.folder.display()))
    }
}

impl Journal {
    pub fn of(locations: &Locations) -> Self {
        Self { folder: locations.data.join("tidy") }
    }

    pub fn exists(&self) -> bool {
        !self.folder.metadata().is_err_and(|error| disk::is_absent(&error))
    }

    pub fn lock(&self) -> Result<Lock<'_>> {
        let lock = || {
            disk::create_private_folder(&self.folder)?;
            let file = File::options().create(true).append(true).open(self.folder.join("lock"))?;
            file.lock().map(|()| file)
        };
        let cure = || {
            format!(
                "cannot write in {}. Free some space, or set SKILLSTATS_HOME to a writable folder",
                self.folder.display()
            )
        };
        Ok(Lock { journal: self, _file: lock().with_context(cure)? })
    }

    fn numbers(&self) -> Result<Vec<u64>> {
        if !self.exists() {
            return Ok(Vec::new());
        }
        let names = self.folder.read_dir().with_context(|| format!("cannot read {}", self.folder.display()))?.flatten();
        let mut numbers: Vec<u64> = names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        numbers.sort_unstable();
        Ok(numbers)
    }

    fn folder_of(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{number:06}"))
    }

    /// Oldest first, and apart from them each record that cannot be read.
    pub fn entries(&self) -> Result<(Vec<Entry>, Vec<anyhow::Error>)> {
        let read = |folder: PathBuf| -> Result<Option<Entry>> {
            // A crash before the record was whole left nothing done.
            if !folder.join(RECORD).exists() && !folder.join("file").exists() {
                return Ok(None);
            }
            let record = disk::read_json(folder.join(RECORD))?;
            ensure!(record["format"].as_u64() <= Some(FORMAT.into()), "a newer skillstats wrote it; upgrade");
            Ok(Some(Entry { change: serde_json::from_value(record)?, folder }))
        };
        let (mut entries, mut faults) = (Vec::new(), Vec::new());
        for folder in self.numbers()?.into_iter().map(|number| self.folder_of(number)) {
            match read(folder.clone()) {
                Ok(entry) => entries.extend(entry),
                Err(error) => {
                    faults.push(error.context(format!(
                        "cannot read the record in {}, which has been left as it is",
                        folder.display()
                    )))
                }
            }
        }
        Ok((entries, faults))
    }
}

impl Lock<'_> {
    pub(super) fn next_number(&self) -> Result<u64> {
        Ok(self.journal.numbers()?.last().map_or(1, |last| last + 1))
    }

    pub(super) fn write(&self, number: u64, change: Change) -> Result<Entry> {
        let folder = self.journal.folder_of(number);
        disk::write_privately(&folder.join(RECORD), &serde_json::to_vec_pretty(&change)?)?;
        Ok(Entry { folder, change })
    }
}
