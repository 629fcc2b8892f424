//! Reads format 1, which stored each transcript's fields by position, in postcard encoding.
//!
//! The order of every field and variant here is that of the stored bytes, and must never change.

use anyhow::{Result, ensure};
use rusqlite::Connection;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::contents::{Contents, Entry, Ledger};
use super::memory::{Sighting, SkillMemory};
use super::records::Row;
use crate::calendar::{LATEST, Timestamp};
use crate::locations::Locations;
use crate::observation::{Fork, Listing, Observation, Origin, Sessions, Skipped, Span};
use crate::observe::{Transcript, mark_long_lists};
use crate::privacy;
use crate::skill_paths::SkillPathFilter;
use crate::words::{Kind, Outcome, Trigger, Via};

pub const TABLES: [&str; 5] = ["transcripts", "watched", "sightings", "forgotten", "syncs"];

const AGENTS: [&str; 2] = ["claude", "codex"];
const KINDS: [Kind; 6] = [Kind::Activation, Kind::Read, Kind::Run, Kind::Input, Kind::Search, Kind::Edit];
const VIAS: [Via; 3] = [Via::Tool, Via::Shell, Via::Mention];
const OUTCOMES: [Outcome; 5] = [Outcome::Ok, Outcome::Failed, Outcome::Unknown, Outcome::Missing, Outcome::Refused];
const TRIGGERS: [Trigger; 3] = [Trigger::Model, Trigger::User, Trigger::Preload];

#[derive(Deserialize)]
struct OldTranscript {
    agent: usize,
    /// Session, folder, start, end, whether it is a subagent's, and the session it was forked from.
    spans: Vec<(String, String, Timestamp, Timestamp, bool, Option<String>)>,
    /// Session, subagent and model.
    origins: Vec<(String, Option<String>, Option<String>)>,
    observations: Vec<OldObservation>,
    /// Session, time and entries.
    listings: Vec<(String, Timestamp, String)>,
    skipped: [u64; 4],
}

#[derive(Deserialize)]
enum OldFork {
    No,
    Call(Option<String>),
    Body,
}

#[derive(Deserialize)]
struct OldObservation {
    call: String,
    time: Timestamp,
    origin: u32,
    kind: usize,
    via: usize,
    outcome: usize,
    path: Option<String>,
    real: Option<String>,
    name: Option<String>,
    trigger: Option<usize>,
    fork: OldFork,
    provisional: bool,
    copied: bool,
    too_large: bool,
    first_line: Option<u32>,
    last_line: Option<u32>,
    total_lines: Option<u32>,
    chars: Option<u32>,
}

fn observation(old: OldObservation, session: &str) -> Observation {
    let (outcome, via) = (OUTCOMES[old.outcome], VIAS[old.via]);
    // A small turn id is the same in many sessions, so the call is now named after its session too.
    let has_small_turn =
        via == Via::Mention && old.call.split_once('/').is_some_and(|(turn, _)| turn.parse::<u32>().is_ok());
    let call = if has_small_turn { format!("{session}/{}", old.call) } else { old.call };
    Observation {
        name: old.name.map(|name| {
            privacy::asked_name(&name, old.path.is_some() || (outcome.happened() && !old.provisional)).into()
        }),
        outcome,
        path: old.path,
        real: old.real,
        trigger: old.trigger.map(|trigger| TRIGGERS[trigger]),
        fork: match old.fork {
            OldFork::No => Fork::No,
            OldFork::Call(subagent) => Fork::Call { subagent },
            OldFork::Body => Fork::Body,
        },
        provisional: old.provisional,
        copied: old.copied,
        too_large: old.too_large,
        first_line: old.first_line,
        last_line: old.last_line,
        total_lines: old.total_lines,
        chars: old.chars,
        ..Observation::new(&call, old.time.min(LATEST), old.origin, KINDS[old.kind], via)
    }
}

/// Its stamp is left blank, so a transcript that is still on disk is read again by today's rules.
pub fn entry(row: &Row, locations: &Locations) -> Result<Entry> {
    ensure!(xxh3_64(&row.body) as i64 == row.checksum, "a record does not match its checksum");
    let old: OldTranscript = postcard::from_bytes(&row.body)?;
    let spans = old.spans.into_iter().map(|(session, cwd, start, end, is_subagent, forked_from)| Span {
        session,
        cwd,
        start: start.min(LATEST),
        end: end.min(LATEST),
        is_subagent,
        forked_from,
        ..Span::default()
    });
    let listings = old.listings.into_iter().map(|(session, time, entries)| Listing {
        session,
        time: time.min(LATEST),
        entries,
        undescribed: Vec::new(),
    });
    let origins = old.origins.into_iter().map(|(session, subagent, model)| Origin { session, subagent, model });
    let sessions = Sessions { spans: spans.collect(), origins: origins.collect(), listings: listings.collect() };
    let convert = |old: OldObservation| {
        let session = &sessions.origins[old.origin as usize].session;
        observation(old, session)
    };
    let mut observations: Vec<Observation> = old.observations.into_iter().map(convert).collect();
    let filter = SkillPathFilter::new(locations, Default::default(), std::iter::empty());
    observations.chunk_by_mut(|a, b| a.call == b.call).for_each(|call| mark_long_lists(call, &filter));
    let [damaged_lines, oversized_lines, unparsed_commands, strange_records] = old.skipped;
    let skipped = Skipped { damaged_lines, oversized_lines, unparsed_commands, strange_records };
    let agent = AGENTS[old.agent].parse().map_err(anyhow::Error::msg)?;
    Ok(Entry {
        stamp: 0,
        rules: 0,
        transcript: Transcript { sessions, observations, skipped, ..Transcript::new(agent) },
    })
}

fn each_row(connection: &Connection, sql: &str, mut take: impl FnMut(&rusqlite::Row) -> Result<()>) -> Result<()> {
    let mut select = connection.prepare(sql)?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        take(row)?;
    }
    Ok(())
}

/// Adds all but the transcripts. What it read before an error stays.
pub fn read_rest(connection: &Connection, contents: &mut Contents) -> Result<()> {
    let Ledger { watched, forgotten, syncs, .. } = &mut contents.ledger;
    each_row(connection, "SELECT session, MAX(before) FROM forgotten GROUP BY session", |row| {
        match (row.get::<_, Option<String>>(0)?, row.get(1)?) {
            (Some(session), before) => drop(forgotten.sessions.insert(session, before)),
            (None, before) => forgotten.before = Some(before),
        }
        Ok(())
    })?;
    each_row(connection, "SELECT is_command_folder, path FROM watched", |row| {
        if row.get(0)? { &mut watched.command_folders } else { &mut watched.folders }.insert(row.get(1)?);
        Ok(())
    })?;
    each_row(connection, "SELECT time FROM syncs", |row| {
        syncs.extend([row.get::<_, Timestamp>(0)?]);
        Ok(())
    })?;
    each_row(connection, "SELECT skill_id, file, version, appeared, is_orphan, led_since FROM sightings", |row| {
        let skill_id: String = row.get(0)?;
        let skill =
            contents.skills.entry(skill_id.clone()).or_insert(SkillMemory { skill_id, ..SkillMemory::default() });
        let sighting = Sighting { appeared: row.get(3)?, is_orphan: row.get(4)?, led_since: row.get(5)? };
        skill.files.entry(row.get(1)?).or_default().insert(row.get(2)?, sighting);
        Ok(())
    })
}

pub fn read(connection: &Connection, locations: &Locations) -> Result<Contents> {
    let mut contents = Contents::default();
    each_row(connection, "SELECT key, checksum, body FROM transcripts", |row| {
        let row = Row { key: row.get(0)?, checksum: row.get(1)?, body: row.get(2)? };
        contents.add_entry(row.key, entry(&row, locations)?);
        Ok(())
    })?;
    read_rest(connection, &mut contents)?;
    Ok(contents)
}
