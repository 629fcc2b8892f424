//! The SQLite file that holds the history of one set of sessions.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior};

use super::contents::{Contents, Entry, Key, Ledger};
use super::forgetting::Forgetting;
use super::format1;
use super::memory::SkillMemory;
use super::records::{LEDGER_KEYS, Record, Row, skill_key};
use crate::agents::files::Stamp;
use crate::disk;
use crate::locations::Locations;

/// Every later release must open this format, as it is or through a tested migration.
const FORMAT: i32 = 2;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"skst");
pub(super) const PAGE_BYTES: usize = 1 << 14;

#[derive(Clone)]
pub struct Store {
    pub path: PathBuf,
    pub(super) locations: Locations,
}

pub(super) enum Fault {
    Unreadable(anyhow::Error),
    Damaged(anyhow::Error),
    Newer(i32),
}

pub(super) struct Stored {
    pub contents: Contents,
    pub is_old_format: bool,
}

/// The file, inside a transaction.
pub(super) struct Change<'a> {
    connection: &'a Connection,
    pub ledger: Ledger,
}

fn format_of(connection: &Connection) -> Result<i32> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    ensure!(pragma("schema_version")? != 0, "it is empty");
    ensure!(pragma("application_id")? == APPLICATION_ID, "it is not a skillstats history");
    Ok(pragma("user_version")?)
}

fn row_of(row: &rusqlite::Row) -> rusqlite::Result<Row> {
    Ok(Row { key: row.get(0)?, checksum: row.get(1)?, body: row.get(2)? })
}

fn read_records(connection: &Connection) -> Result<Contents> {
    let mut select = connection.prepare("SELECT key, checksum, body FROM records")?;
    let rows: Vec<Row> = select.query_map([], row_of)?.collect::<Result<_, _>>()?;
    let records: Vec<(Key, Record)> =
        rows.into_par_iter().map(|row| Ok((row.key, row.record()?))).collect::<Result<_>>()?;
    let (found, mut contents) = (records.len() as u64, Contents::default());
    records.into_iter().for_each(|(key, record)| contents.add(key, record));
    ensure!(found == contents.ledger.record_count + LEDGER_KEYS.len() as u64, "records are missing from it");
    Ok(contents)
}

impl Fault {
    fn of(error: anyhow::Error) -> Self {
        use ErrorCode::{CannotOpen, DatabaseBusy, PermissionDenied, ReadOnly, SystemIoFailure};
        let code = error.downcast_ref::<rusqlite::Error>().and_then(rusqlite::Error::sqlite_error_code);
        let is_locked_out =
            matches!(code, Some(DatabaseBusy | CannotOpen | PermissionDenied | ReadOnly | SystemIoFailure));
        if is_locked_out { Self::Unreadable(error) } else { Self::Damaged(error) }
    }

    pub fn explain(self, path: &Path) -> anyhow::Error {
        let path = path.display();
        match self {
            Self::Unreadable(error) => anyhow!(
                "cannot open the history in {path}: {error}. Check its permissions and try again, or pass --no-history"
            ),
            Self::Damaged(error) => anyhow!(
                "the history in {path} is damaged: {error}. It has not been changed. \
                 `skillstats history repair` keeps every sound record; or restore it from a backup, or pass --no-history"
            ),
            Self::Newer(format) => anyhow!(
                "the history in {path} has format {format}, and this skillstats reads up to format {FORMAT}. \
                 It has not been changed. Upgrade skillstats, or pass --no-history"
            ),
        }
    }
}

impl Store {
    pub fn at(path: PathBuf, locations: &Locations) -> Self {
        Self { path, locations: locations.clone() }
    }

    pub fn exists(&self) -> bool {
        self.path.is_file()
    }

    pub(super) fn connect(&self) -> Result<Connection> {
        let connection = Connection::open_with_flags(
            &self.path,
            OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )?;
        connection.busy_timeout(Duration::from_secs(60))?;
        // With a rollback journal this is safe against any crash of ours, and saves a slow flush.
        connection.pragma_update(None, "synchronous", "NORMAL")?;
        Ok(connection)
    }

    /// All that is kept, or nothing if there is no file. A file that cannot be trusted is a fault,
    /// because verdicts on part of the evidence would condemn files that are in use.
    pub(super) fn inspect(&self) -> Result<Option<Stored>, Fault> {
        let is_absent = || self.path.symlink_metadata().is_err_and(|error| disk::is_absent(&error));
        match self.path.metadata() {
            Err(_) if is_absent() => return Ok(None),
            Err(error) => return Err(Fault::Unreadable(error.into())),
            Ok(metadata) if !metadata.is_file() => return Err(Fault::Unreadable(anyhow!("it is not a regular file"))),
            Ok(_) => {}
        }
        let mut connection = match self.connect() {
            // Another process has just moved it to its new name.
            Err(_) if is_absent() => return Ok(None),
            opened => opened.map_err(Fault::of)?,
        };
        let snapshot = connection.transaction().map_err(|error| Fault::of(error.into()))?;
        let format = format_of(&snapshot).map_err(Fault::of)?;
        let contents = match format {
            1 => format1::read(&snapshot, &self.locations),
            FORMAT => read_records(&snapshot),
            ..=0 => Err(anyhow!("its format is not stated")),
            newer => return Err(Fault::Newer(newer)),
        };
        Ok(Some(Stored { contents: contents.map_err(Fault::of)?, is_old_format: format < FORMAT }))
    }

    pub(super) fn read(&self) -> Result<Option<Stored>> {
        self.inspect().map_err(|fault| fault.explain(&self.path))
    }

    pub fn check(&self) -> Result<()> {
        self.read().map(drop)
    }

    /// A whole history under a temporary name. No reader ever sees a file that is half made.
    pub(super) fn draft(&self, fill: impl FnOnce(&mut Change) -> Result<()>) -> Result<tempfile::TempPath> {
        let draft = disk::private_draft(self.path.parent().unwrap_or(Path::new(".")))?.into_temp_path();
        let mut connection = Self::at(draft.to_path_buf(), &self.locations).connect()?;
        connection.pragma_update(None, "page_size", PAGE_BYTES as i64)?;
        connection.pragma_update(None, "journal_mode", "OFF")?;
        let transaction = connection.transaction()?;
        let mut change = Change::create(&transaction)?;
        fill(&mut change)?;
        change.finish()?;
        transaction.commit()?;
        Ok(draft)
    }

    /// Makes a change whole or not at all, while other processes wait.
    pub(super) fn change(&self, make: impl Fn(&mut Change) -> Result<()>) -> Result<()> {
        let attempt = || -> Result<()> {
            if !self.exists() {
                match self.draft(&make)?.persist_noclobber(&self.path) {
                    Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => {}
                    outcome => return Ok(outcome.map_err(|failure| failure.error)?),
                }
            }
            let mut connection = self.connect()?;
            // What is forgotten or replaced must leave no trace in the file.
            connection.pragma_update(None, "secure_delete", true)?;
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut change = match format_of(&transaction)? {
                1 => Change::migrate(&transaction, &self.locations)?,
                FORMAT => Change::open(&transaction)?,
                _ => bail!("a newer skillstats has just changed its format"),
            };
            make(&mut change)?;
            change.finish()?;
            Ok(transaction.commit()?)
        };
        attempt().with_context(|| format!("cannot save history in {}", self.path.display()))
    }

    /// Removes observations for good, and all that is remembered of the named skills.
    pub fn forget(&self, forgetting: &Forgetting, skill_ids: &[&str]) -> Result<()> {
        self.change(|change| {
            let mut contents = read_records(change.connection)?;
            contents.take_in(Contents {
                ledger: Ledger { forgotten: forgetting.clone(), ..Ledger::default() },
                ..Contents::default()
            });
            contents.skills.retain(|id, _| !skill_ids.contains(&id.as_str()));
            change.connection.execute("DELETE FROM records", [])?;
            change.put_all(&contents)
        })?;
        Ok(self.connect()?.execute_batch("VACUUM")?)
    }
}

impl<'a> Change<'a> {
    fn create(connection: &'a Connection) -> Result<Self> {
        connection.execute_batch(include_str!("schema.sql"))?;
        connection.pragma_update(None, "application_id", APPLICATION_ID)?;
        connection.pragma_update(None, "user_version", FORMAT)?;
        Ok(Self { connection, ledger: Ledger::default() })
    }

    fn open(connection: &'a Connection) -> Result<Self> {
        let blank = Self { connection, ledger: Ledger::default() };
        Ok(Self { ledger: blank.get(LEDGER_KEYS[0])?.ledger.context("its ledger is missing")?, ..blank })
    }

    fn migrate(connection: &'a Connection, locations: &Locations) -> Result<Self> {
        let contents = format1::read(connection, locations)?;
        format1::TABLES.iter().try_for_each(|table| connection.execute_batch(&format!("DROP TABLE {table}")))?;
        let mut change = Self::create(connection)?;
        change.put_all(&contents)?;
        Ok(change)
    }

    fn finish(mut self) -> Result<()> {
        let count = "SELECT COUNT(*) FROM records WHERE key NOT IN (?, ?)";
        self.ledger.record_count = self.connection.query_row(count, LEDGER_KEYS, |row| row.get::<_, i64>(0))? as u64;
        LEDGER_KEYS.into_iter().try_for_each(|key| self.put(&Row::of_ledger(key, &self.ledger)?))
    }

    fn get(&self, key: Key) -> Result<Record> {
        let mut select = self.connection.prepare_cached("SELECT key, checksum, body FROM records WHERE key = ?")?;
        select.query_row([key], row_of).optional()?.map_or(Ok(Record::default()), |row| row.record())
    }

    fn put(&self, row: &Row) -> Result<()> {
        let mut insert = self.connection.prepare_cached("INSERT OR REPLACE INTO records VALUES (?, ?, ?)")?;
        Ok(insert.execute((row.key, row.checksum, &row.body)).map(drop)?)
    }

    pub fn put_all(&mut self, contents: &Contents) -> Result<()> {
        self.ledger = contents.ledger.clone();
        contents.entries.iter().try_for_each(|(key, entry)| self.put(&Row::of_entry(*key, entry)?))?;
        contents.skills.values().try_for_each(|skill| self.put(&Row::of_skill(skill)?))
    }

    /// `included` is the stored reading that `entry` has already taken in. Any other was saved by
    /// another process meanwhile, and is joined instead of overwritten.
    pub fn save_entry(&self, key: Key, entry: &Entry, included: Option<(Stamp, u64)>) -> Result<()> {
        let mut entry = Cow::Borrowed(entry);
        if let Some(stored) = self.get(key)?.entry.filter(|stored| Some(stored.version()) != included) {
            entry.to_mut().take_in(&stored);
        }
        if !self.ledger.forgotten.is_empty() {
            self.ledger.forgotten.apply(&mut entry.to_mut().transcript);
        }
        self.put(&Row::of_entry(key, &entry)?)
    }

    pub fn save_skill(&self, skill: &SkillMemory) -> Result<()> {
        let mut skill = skill.clone();
        self.get(skill_key(&skill.skill_id))?.skill.iter().for_each(|stored| skill.take_in(stored));
        self.put(&Row::of_skill(&skill)?)
    }
}
