//! The SQLite file that holds one config folder's history.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Transaction, TransactionBehavior, params};
use xxhash_rust::xxh3::xxh3_64;

use super::Forgetting;
use crate::calendar::{DAY, Instant};
use crate::paths;
use crate::transcripts::{Stamp, Transcript, Watched};
use crate::words::Agent;

/// Every later release must open this format, as it is or through a tested migration.
pub const FORMAT: i32 = 1;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"skst");
const SYNC_RECORD_INTERVAL: i64 = DAY / 24;

/// Names a transcript by a hash of its path, which would otherwise spell its project.
pub type Key = i64;

pub struct Store {
    pub path: PathBuf,
    /// `None` until there is something to keep.
    pub(super) connection: Option<Connection>,
}

#[derive(Clone)]
pub struct Entry {
    pub stamp: Stamp,
    pub rules: u64,
    pub transcript: Transcript,
}

#[derive(Default)]
pub struct Contents {
    pub entries: Vec<(Key, Entry)>,
    pub watched: Watched,
    pub forgotten: Forgetting,
    pub syncs: Vec<Instant>,
}

fn decode(checksum: i64, body: &[u8]) -> Result<Transcript> {
    ensure!(xxh3_64(body) as i64 == checksum, "a stored transcript does not match its checksum");
    Ok(postcard::from_bytes(body)?)
}

fn put(transaction: &Transaction, key: Key, entry: &Entry) -> Result<()> {
    let body = postcard::to_stdvec(&entry.transcript)?;
    let mut insert = transaction.prepare_cached("INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?)")?;
    insert.execute(params![key, entry.stamp as i64, entry.rules as i64, xxh3_64(&body) as i64, body])?;
    Ok(())
}

fn forgotten(connection: &Connection) -> Result<Forgetting> {
    let mut forgetting = Forgetting::default();
    let mut select = connection.prepare("SELECT session, MAX(before) FROM forgotten GROUP BY session")?;
    for row in select.query_map([], |row| Ok((row.get::<_, Option<String>>(0)?, row.get(1)?)))? {
        match row? {
            (Some(session), before) => drop(forgetting.sessions.insert(session, before)),
            (None, before) => forgetting.before = Some(before),
        }
    }
    Ok(forgetting)
}

fn entries(connection: &Connection) -> Result<Vec<(Key, Entry)>> {
    let mut select = connection.prepare("SELECT key, stamp, rules, checksum, body FROM transcripts")?;
    let rows = select.query_map([], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?)))?;
    let rows: Vec<(Key, i64, i64, i64, Vec<u8>)> = rows.collect::<Result<_, _>>()?;
    let entry = |(key, stamp, rules, checksum, body): (Key, i64, i64, i64, Vec<u8>)| {
        Ok((key, Entry { stamp: stamp as u64, rules: rules as u64, transcript: decode(checksum, &body)? }))
    };
    rows.into_par_iter().map(entry).collect()
}

/// The format of an open file; 0 if nothing has been written to it.
fn format_of(connection: &Connection) -> Result<i32> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    let (application, format) = (pragma("application_id")?, pragma("user_version")?);
    ensure!(application == APPLICATION_ID || pragma("schema_version")? == 0, "it is some other program's database");
    Ok(format)
}

impl Store {
    pub fn at(folder: &Path, agent: Agent, config: &str) -> Self {
        let config = paths::real(config).unwrap_or_else(|| config.into());
        Self { path: folder.join(format!("{agent}-{:016x}.sqlite", xxh3_64(config.as_bytes()))), connection: None }
    }

    pub fn exists(&self) -> bool {
        self.connection.is_some()
    }

    fn connect(&self) -> Result<Connection> {
        ensure!(self.path.is_file(), "it is not a regular file");
        let connection = Connection::open_with_flags(
            &self.path,
            OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )?;
        connection.busy_timeout(Duration::from_secs(60))?;
        // With a rollback journal this is safe against any crash of ours, and saves a slow flush.
        connection.pragma_update(None, "synchronous", "NORMAL")?;
        // Only a new file takes this, and is then written in fewer calls.
        connection.pragma_update(None, "page_size", 1 << 14)?;
        Ok(connection)
    }

    /// Reads all that is kept. A file that cannot be trusted is an error and is left as it is,
    /// because verdicts on part of the evidence would condemn files that are in use.
    pub fn read(&mut self) -> Result<Contents> {
        if !self.path.exists() {
            return Ok(Contents::default());
        }
        let path = self.path.display().to_string();
        let explain = |error: anyhow::Error| {
            let code = error.downcast_ref::<rusqlite::Error>().and_then(rusqlite::Error::sqlite_error_code);
            match code {
                Some(
                    ErrorCode::DatabaseBusy | ErrorCode::CannotOpen | ErrorCode::PermissionDenied | ErrorCode::ReadOnly,
                ) => {
                    anyhow!(
                        "cannot open the history in {path}: {error}. Check its permissions and try again, or pass --no-history"
                    )
                }
                _ => anyhow!(
                    "the history in {path} is damaged: {error}. It has not been changed. \
                     Restore it from a backup, or move it aside to start again, or pass --no-history"
                ),
            }
        };
        let mut connection = self.connect().map_err(explain)?;
        let snapshot = connection.transaction().map_err(|error| explain(error.into()))?;
        let contents = match format_of(&snapshot).map_err(explain)? {
            0 => return Ok(Contents::default()),
            FORMAT => Self::contents(&snapshot).map_err(explain)?,
            newer => bail!(
                "the history in {path} has format {newer}, and this skillstats reads format {FORMAT}. \
                 It has not been changed. Upgrade skillstats, or pass --no-history"
            ),
        };
        drop(snapshot);
        self.connection = Some(connection);
        Ok(contents)
    }

    fn contents(connection: &Connection) -> Result<Contents> {
        let mut watched = Watched::default();
        for row in connection
            .prepare("SELECT is_command_folder, path FROM watched")?
            .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
        {
            let (is_command_folder, path): (bool, String) = row?;
            if is_command_folder { &mut watched.command_folders } else { &mut watched.folders }.insert(path);
        }
        let syncs = connection
            .prepare("SELECT time FROM syncs ORDER BY time")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        Ok(Contents { entries: entries(connection)?, watched, forgotten: forgotten(connection)?, syncs })
    }

    fn create_file(&self) -> std::io::Result<()> {
        let (mut folder, mut file) = (fs::DirBuilder::new(), fs::File::options());
        #[cfg(unix)]
        {
            use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
            folder.mode(0o700);
            file.mode(0o600);
        }
        folder.recursive(true).create(self.path.parent().unwrap_or(&self.path))?;
        file.create(true).append(true).open(&self.path).map(drop)
    }

    /// Makes a change whole or not at all, while other processes wait.
    pub(super) fn change(&mut self, change: impl FnOnce(&Transaction) -> Result<()>) -> Result<()> {
        let was_open = self.exists();
        let attempt = || -> Result<()> {
            if self.connection.is_none() {
                self.create_file()?;
                self.connection = Some(self.connect()?);
            }
            let connection = self.connection.as_mut().context("no connection")?;
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            match format_of(&transaction)? {
                0 => {
                    transaction.execute_batch(include_str!("schema.sql"))?;
                    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
                    transaction.pragma_update(None, "user_version", FORMAT)?;
                }
                format => ensure!(format == FORMAT, "a newer skillstats has just changed its format"),
            }
            change(&transaction)?;
            Ok(transaction.commit()?)
        };
        let outcome = { attempt }();
        self.connection.take_if(|_| outcome.is_err() && !was_open);
        outcome.with_context(|| format!("cannot save history in {}", self.path.display()))
    }

    /// Saves fresh readings. Each comes with the stamp and rules of the stored row that it already
    /// includes, so that what another process saved meanwhile is taken in and not overwritten.
    pub(super) fn save<'a>(
        &mut self,
        changed: impl Iterator<Item = (Key, &'a Entry, Option<(Stamp, u64)>)>,
        watched: &Watched,
        now: Instant,
    ) -> Result<()> {
        self.change(|transaction| {
            let forgetting = forgotten(transaction)?;
            let mut select =
                transaction.prepare("SELECT stamp, rules, checksum, body FROM transcripts WHERE key = ?")?;
            for (key, entry, included) in changed {
                let mut entry = Cow::Borrowed(entry);
                let row = select
                    .query_row([key], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?)))
                    .optional()?;
                let row: Option<(i64, i64, i64, Vec<u8>)> = row;
                if let Some((_, _, checksum, body)) =
                    row.filter(|(stamp, rules, ..)| included != Some((*stamp as u64, *rules as u64)))
                {
                    entry.to_mut().transcript.keep_from(decode(checksum, &body)?);
                }
                if !forgetting.is_empty() {
                    forgetting.apply(&mut entry.to_mut().transcript);
                }
                put(transaction, key, &entry)?;
            }
            let folders = watched
                .folders
                .iter()
                .map(|path| (false, path))
                .chain(watched.command_folders.iter().map(|path| (true, path)));
            for row in folders {
                transaction.execute("INSERT OR IGNORE INTO watched VALUES (?, ?)", row)?;
            }
            let sql = "INSERT INTO syncs SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM syncs WHERE time BETWEEN ?2 AND ?1)";
            transaction.execute(sql, [now, now - SYNC_RECORD_INTERVAL])?;
            Ok(())
        })
    }

    pub(super) fn is_sync_due(syncs: &[Instant], now: Instant) -> bool {
        syncs.last().is_none_or(|last| now - last > SYNC_RECORD_INTERVAL)
    }

    /// Removes observations and the named skills' sightings for good, leaving no trace of them in the file.
    pub fn forget(&mut self, forgetting: &Forgetting, skill_ids: &[&str]) -> Result<()> {
        let Some(connection) = &self.connection else { return Ok(()) };
        connection.pragma_update(None, "secure_delete", true)?;
        self.change(|transaction| {
            let sessions = forgetting.sessions.iter().map(|(session, before)| (Some(session), *before));
            for rule in sessions.chain(forgetting.before.map(|before| (None, before))) {
                transaction.execute("INSERT INTO forgotten VALUES (?, ?)", rule)?;
            }
            for id in skill_ids {
                transaction.execute("DELETE FROM sightings WHERE skill_id = ?", [id])?;
            }
            for (key, mut entry) in entries(transaction)? {
                forgetting.apply(&mut entry.transcript);
                put(transaction, key, &entry)?;
            }
            Ok(())
        })?;
        self.connection.iter().try_for_each(|connection| connection.execute_batch("VACUUM"))?;
        Ok(())
    }
}
