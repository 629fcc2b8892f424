//! Reads sessions from OpenCode's database while OpenCode may be writing to it.
//!
//! Only the tables named here are ever read: others hold logins. Version 2 copies version 1's
//! sessions into tables of its own, and leaves the old ones.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rayon::prelude::*;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Rows, ToSql};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::agents::files::TranscriptFile;
use crate::{calendar, disk};

const PATIENCE: Duration = Duration::from_secs(2);
/// Each page is read once, so a small cache stays in the processor's own.
const START: &str = "PRAGMA cache_size = 32; BEGIN";
/// A chain of subagents longer than this is a loop.
const MAX_DEPTH: usize = 16;

/// The tables of one version.
struct Layout {
    sessions: &'static str,
    contents: &'static [&'static str],
    forked_from: &'static str,
}

const NEW: Layout = Layout { sessions: "session_v2", contents: &["session_message"], forked_from: "fork_session_id" };
const OLD: Layout = Layout { sessions: "session", contents: &["message", "part"], forked_from: "NULL" };

/// The columns of a row make a line together. Joining them in SQL would copy each large one again.
const NEW_ROWS: &str = r#"
    SELECT concat('{"id":', json_quote(id), ',"type":', json_quote(type), ',"message":'), data, '}'
    FROM session_message WHERE session_id = ?1 ORDER BY seq"#;
const OLD_ROWS: &str = r#"
    SELECT concat('{"id":', json_quote(message.id), ',"message":', message.data, ',"part":'), coalesce(part.data, '{}'), '}'
    FROM message LEFT JOIN part ON part.message_id = message.id
    WHERE message.session_id = ?1 AND {is_not_copied} ORDER BY message.time_created, message.id, part.id"#;
const LISTING: &str = r#"
    SELECT instruction_blob.value FROM instruction_state
    JOIN instruction_blob ON hash = current_values ->> '$."core/skill-guidance"' WHERE session_id = ?1"#;

fn open(file: &Path, options: &str) -> io::Result<Connection> {
    let address = format!("file:{}?{options}", percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let database = Connection::open_with_flags(address, flags).map_err(io::Error::other)?;
    database.busy_timeout(PATIENCE).and_then(|()| database.execute_batch(START)).map_err(io::Error::other)?;
    Ok(database)
}

/// Runs `read` on one state of the database.
fn in_snapshot<T>(file: &Path, mut read: impl FnMut(&Connection) -> anyhow::Result<T>) -> io::Result<T> {
    let mut attempt = |options| read(&open(file, options)?).map_err(io::Error::other);
    let written = || file.metadata().and_then(|file| file.modified()).ok();
    // Even a read-only connection would leave a new log beside a closed database.
    let (before, log) = (written(), PathBuf::from(format!("{}-wal", file.display())));
    if !log.exists() {
        let result = attempt("immutable=1");
        if written() == before {
            return result;
        }
    }
    attempt("mode=ro")
}

fn layouts(database: &Connection) -> rusqlite::Result<Vec<&'static Layout>> {
    let present = |layout: &'static Layout| Ok(database.table_exists(None, layout.sessions)?.then_some(layout));
    [&NEW, &OLD].into_iter().filter_map(|layout| present(layout).transpose()).collect()
}

/// Whether version 2 has used the database.
pub fn is_upgraded(file: &Path) -> bool {
    let has_table = |database: &Connection| Ok(database.table_exists(None, NEW.sessions)?);
    file.is_file() && in_snapshot(file, has_table).unwrap_or(false)
}

/// Every session, stamped by the number, size and times of its rows.
pub fn sessions(file: &Path) -> io::Result<Vec<TranscriptFile>> {
    match file.metadata() {
        Err(error) if disk::is_absent(&error) => return Ok(Vec::new()),
        Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a regular file")),
        other => other?,
    };
    let mut sessions = BTreeMap::new();
    let mut add = |(id, rows, updated, bytes): Summary| {
        let new = |id: &String| TranscriptFile { path: file.join(id), bytes: 0, modified: 0, stamp: 0 };
        let session = sessions.entry(id).or_insert_with_key(new);
        session.stamp = xxh3_64([session.stamp as i64, rows, updated, bytes].map(i64::to_le_bytes).as_flattened());
        session.modified = session.modified.max(updated.min(calendar::LATEST));
        session.bytes += bytes as u64;
    };
    let layouts = in_snapshot(file, |database| Ok(layouts(database)?))?;
    if layouts.is_empty() {
        return Err(io::Error::other("it has no table of sessions that this skillstats knows"));
    }
    for layout in layouts {
        let own = summaries(file, &format!("SELECT id, 1, time_updated, 0 FROM {} ORDER BY id", layout.sessions), &[])?;
        // This touches a page for each row, so the cores share the sessions.
        let shares = own.par_chunks(own.len().div_ceil(rayon::current_num_threads()).max(1));
        let contents: Vec<_> = shares.map(|share| contents_of(file, layout, share)).collect::<io::Result<_>>()?;
        own.into_iter().chain(contents.into_iter().flatten()).for_each(&mut add);
    }
    Ok(sessions.into_values().collect())
}

/// A session's id, and of some of its rows the number, the last change and the bytes.
type Summary = (String, i64, i64, i64);

fn summaries(file: &Path, query: &str, values: &[&dyn ToSql]) -> io::Result<Vec<Summary>> {
    in_snapshot(file, |database| {
        Ok(database.prepare(query)?.query_map(values, |row| Summary::try_from(row))?.collect::<Result<_, _>>()?)
    })
}

/// `sessions` are in order of id, and are not empty.
fn contents_of(file: &Path, layout: &Layout, sessions: &[Summary]) -> io::Result<Vec<Summary>> {
    let (first, last, mut found) = (&sessions[0].0, &sessions[sessions.len() - 1].0, Vec::new());
    for table in layout.contents {
        let query = format!(
            "SELECT session_id, count(*), max(time_updated), sum(octet_length(data)) FROM {table} \
             WHERE session_id BETWEEN ?1 AND ?2 GROUP BY session_id"
        );
        found.extend(summaries(file, &query, &[first, last])?);
    }
    found.retain(|(id, ..)| sessions.binary_search_by(|(known, ..)| known.cmp(id)).is_ok());
    Ok(found)
}

/// The first line that the reader gets. Nothing if the session has been deleted.
fn heading(database: &Connection, layouts: &[&Layout], id: &str) -> rusqlite::Result<Option<Value>> {
    type Session = (Option<String>, String, i64, Option<String>);
    let find = |id: &str| {
        let in_layout = |Layout { sessions, forked_from, .. }: &&Layout| {
            let query =
                format!("SELECT parent_id, directory, time_created, {forked_from} FROM {sessions} WHERE id = ?1");
            database.query_row(&query, [id], |row| Session::try_from(row)).optional().transpose()
        };
        layouts.iter().find_map(in_layout).transpose()
    };
    let Some((mut parent, directory, created, forked_from)) = find(id)? else { return Ok(None) };
    let mut root = id.to_owned();
    for _ in 0..MAX_DEPTH {
        let Some(above) = parent else { break };
        (parent, root) = (find(&above)?.and_then(|(parent, ..)| parent), above);
    }
    let mut skills = Value::Null;
    if database.table_exists(None, "instruction_state")? {
        let listing: Option<String> = database.query_row(LISTING, [id], |row| row.get(0)).optional()?;
        skills = listing.and_then(|listing| serde_json::from_str(&listing).ok()).unwrap_or_default();
    }
    Ok(Some(json!({
        "id": id, "type": "session", "root": root, "directory": directory, "created": created,
        "forked_from": forked_from, "skills": skills,
    })))
}

/// Gives `read` a session as JSON Lines: a heading, then each message, or in version 1 each part with its message.
pub fn with_rows<T>(session: &TranscriptFile, mut read: impl FnMut(&mut dyn Read) -> io::Result<T>) -> io::Result<T> {
    let (file, id) = session.path.parent().zip(session.path.file_name()).ok_or(io::ErrorKind::NotFound)?;
    let id = id.to_string_lossy();
    let found = in_snapshot(file, |database| {
        let layouts = layouts(database)?;
        let Some(mut heading) = heading(database, &layouts, &id)? else { return Ok(None) };
        heading["updated"] = session.modified.into();
        let is_not_copied =
            if layouts.len() > 1 { "message.id NOT IN (SELECT id FROM session_message)" } else { "TRUE" };
        let query_of = |layout: &Layout| match layout.sessions == OLD.sessions {
            true => OLD_ROWS.replace("{is_not_copied}", is_not_copied),
            false => NEW_ROWS.into(),
        };
        let mut statements =
            layouts.iter().map(|layout| database.prepare(&query_of(layout))).collect::<Result<Vec<_>, _>>()?;
        let queries = statements.iter_mut().map(|statement| statement.query([&id])).collect::<Result<_, _>>()?;
        Ok(Some(read(&mut RowLines { queries, line: io::Cursor::new(format!("{heading}\n").into()) })?))
    });
    found?.ok_or(io::ErrorKind::NotFound.into())
}

struct RowLines<'a> {
    /// The last is read first.
    queries: Vec<Rows<'a>>,
    line: io::Cursor<Vec<u8>>,
}

impl Read for RowLines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.line.read(buffer)?;
            let Some(query) = self.queries.last_mut().filter(|_| count == 0 && !buffer.is_empty()) else {
                return Ok(count);
            };
            let Some(row) = query.next().map_err(io::Error::other)? else {
                self.queries.pop();
                continue;
            };
            let line = self.line.get_mut();
            line.clear();
            for column in 0..row.as_ref().column_count() {
                let (start, text) = (
                    line.len(),
                    row.get_ref_unwrap(column).as_bytes_or_null().map_err(io::Error::other)?.unwrap_or_default(),
                );
                line.extend_from_slice(text);
                // In JSON a line break is only ever spacing.
                memchr::memchr_iter(b'\n', text).for_each(|at| line[start + at] = b' ');
            }
            line.push(b'\n');
            self.line.set_position(0);
        }
    }
}
