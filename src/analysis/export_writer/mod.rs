//! Writes this machine's share of an export.

mod disclosure;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use foldhash::HashSet;
use polars::prelude::{BooleanChunked, ChunkFull, DataFrame, IdxCa, IdxSize, IntoColumn};
use serde::Serialize;

use self::disclosure::Disclosure;
use crate::agents::Agent;
use crate::analysis::exports::parquet::{
    EXPORT_DAYS, FILE_NAME, VERSION_FOLDER, encode, hashes, key_hashes, read_file, verify,
};
use crate::analysis::files::FileRow;
use crate::analysis::schema::{self, Table};
use crate::analysis::usage::UsageRow;
use crate::analysis::{Dataset, Filter, columns, queries};
use crate::locations::Locations;
use crate::skills::mentions::Mention;
use crate::skills::references::{Link, LinkKind};
use crate::verdicts::USE_LEFT_OUT;
use crate::{calendar, disk};

#[derive(Default, Serialize)]
pub struct Written {
    pub table: &'static str,
    pub rows: usize,
    pub files: usize,
}

/// Stays the same from run to run, and spells neither the host nor the user.
pub fn machine_name(locations: &Locations) -> String {
    let who =
        format!("{:?} {} {:?}", gethostname::gethostname(), locations.home, Agent::DEFAULT.config_folders(locations));
    format!("m{:012x}", xxhash_rust::xxh3::xxh3_64(who.as_bytes()) >> 16)
}

impl Dataset<'_> {
    pub fn export(&self, folder: &Path, machine: &str, keeps_paths: bool, filter: &Filter) -> Result<Vec<Written>> {
        let disclosure = Disclosure::new(self, keeps_paths, filter)?;
        let export_table = |table: Table| {
            let mut frame = self.tables.exported_table(table, filter)?;
            let names: Vec<&str> = frame.get_column_names().into_iter().map(|name| name.as_str()).collect();
            if table == Table::Links {
                frame.vstack_mut_owned(columns::frame(&schema::links(), &self.uses_left_out(filter)?, &names)?)?;
            } else if table == Table::Mentions {
                frame.vstack_mut_owned(columns::frame(&schema::mentions(), &self.skills_left_out(filter)?, &names)?)?;
            }
            let frame = disclosure.hide_subjects(table, disclosure.limit_to_projects(table, frame)?)?;
            let frame = disclosure.make_public(table, frame)?;
            let own = folder.join(VERSION_FOLDER).join(table.as_str()).join(format!("machine={machine}"));
            let mut parts: BTreeMap<String, Vec<IdxSize>> = BTreeMap::new();
            if table.is_timed() {
                for (row, time) in frame.column("time")?.datetime()?.physical().iter().enumerate() {
                    parts
                        .entry(format!("month={}", &calendar::rfc3339(time.unwrap_or(0))[..7]))
                        .or_default()
                        .push(row as IdxSize);
                }
                if parts.is_empty() && !own.exists() {
                    // Other engines need a file to learn the columns from.
                    parts.insert(
                        format!("month={}", &calendar::rfc3339(self.assumptions().calendar.now)[..7]),
                        Vec::new(),
                    );
                }
            } else {
                parts.insert(String::new(), (0..frame.height() as IdxSize).collect());
            }
            let written = Written { table: table.as_str(), rows: frame.height(), files: parts.len() };
            // A filter leaves skills out without their being gone.
            let is_whole = Filter { window: filter.window, ..Filter::default() } == *filter;
            for (part, rows) in parts {
                write_part(
                    table,
                    frame.take(&IdxCa::from_vec("".into(), rows))?,
                    &own.join(part),
                    is_whole,
                    &disclosure,
                )?;
            }
            Ok(written)
        };
        // Events refer to skills, so a reader in between must find the skills there first.
        let written: Vec<Written> = Table::ALL.into_iter().rev().map(export_table).collect::<Result<_>>()?;
        let (calendar, days) = (&self.assumptions().calendar, folder.join(VERSION_FOLDER).join(EXPORT_DAYS));
        write_if_changed(&days, machine, format!("{}\n", calendar.day(calendar.now)).as_bytes())?;
        Ok(written.into_iter().rev().collect())
    }

    /// A filter must not make a used file look dead to those who read the export.
    fn uses_left_out(&self, filter: &Filter) -> Result<Vec<Link>> {
        let rows = if *filter == Filter::default() { Vec::new() } else { self.files(filter)? };
        let judgements = self.judgements()?;
        let is_left_out = |row: &FileRow| {
            let was_used = judgements.get(&row.skill_id, &row.file).is_some_and(|file| file.may_have_been_used);
            was_used && row.on_disk && row.loads() == 0 && row.file != crate::skills::MANIFEST
        };
        let link = |FileRow { skill_id, file, .. }| Link {
            skill_id,
            file,
            source_skill_id: None,
            source: USE_LEFT_OUT.into(),
            line: None,
            kind: LinkKind::Loads,
        };
        Ok(rows.into_iter().filter(is_left_out).map(link).collect())
    }

    /// Nor must it make a used skill look idle.
    fn skills_left_out(&self, filter: &Filter) -> Result<Vec<Mention>> {
        if *filter == Filter::default() {
            return Ok(Vec::new());
        }
        let used = |filter: &Filter| -> Result<BTreeSet<String>> {
            let rows = self.tables.rows::<UsageRow>(queries::USAGE, filter)?;
            Ok(rows.into_iter().filter(|row| row.installed && row.is_used_or_tried()).map(|row| row.skill_id).collect())
        };
        let at_all = used(&Filter { skills: filter.skills.clone(), ..Filter::default() })?;
        let mention =
            |id: &String| Mention { skill_id: id.as_str().into(), source_skill_id: None, source: USE_LEFT_OUT.into() };
        Ok(at_all.difference(&used(filter)?).map(mention).collect())
    }
}

/// Writes one file, keeping the rows that an earlier export had and this one lacks.
fn write_part(
    table: Table,
    mut frame: DataFrame,
    folder: &Path,
    is_whole: bool,
    disclosure: &Disclosure,
) -> Result<()> {
    let path = folder.join(FILE_NAME);
    if path.exists() && (table.is_timed() || table == Table::Skills || !is_whole) {
        verify(&path)?;
        let names: Vec<&str> = frame.get_column_names().into_iter().map(|name| name.as_str()).collect();
        let mut earlier = disclosure.make_public(table, read_file(&path, table, &names)?)?;
        if table == Table::Skills && is_whole {
            earlier.with_column(BooleanChunked::full("installed".into(), false, earlier.height()).into_column())?;
        }
        if matches!(table, Table::Events | Table::Episodes) && is_whole {
            // An event gets another id when its skill does, or when it is read as another kind.
            let touch = |frame: &DataFrame| {
                hashes(frame, if table == Table::Events { &["call", "file"] } else { &["call"] }, 0)
            };
            let current: HashSet<u64> = touch(&frame)?.into_iter().collect();
            earlier = earlier.filter(&touch(&earlier)?.iter().map(|touch| !current.contains(touch)).collect())?;
        }
        frame.vstack_mut_owned(earlier)?;
    }
    let mut seen = HashSet::default();
    let is_first: BooleanChunked = key_hashes(table, &frame, "")?.into_iter().map(|key| seen.insert(key)).collect();
    write_if_changed(folder, FILE_NAME, &encode(&mut frame.filter(&is_first)?)?)
}

fn write_if_changed(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let path = folder.join(name);
    if fs::read(&path).is_ok_and(|existing| existing == bytes) {
        return Ok(());
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    disk::write_atomically(&path, bytes)
}
