//! Reads the exports of many machines as one set of tables, with each row counted once.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};
use chrono::NaiveDate;
use foldhash::{HashMap, HashSet};
use polars::prelude::*;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::parquet::{
    EXPORT_DAYS, FILE_NAME, VERSION_FOLDER, add_to_key, key_hashes, read_file, rewrite, stored_key, verify,
};
use crate::analysis::rows::Answer;
use crate::analysis::schema::Table;
use crate::disk;
use crate::skills::references::LinkKind;
use crate::skills::{Inventory, SkillId, identity};

pub struct Exports {
    tables: HashMap<Table, TableFiles>,
    /// Skills given with `--skills` stand in for the exported skills of the same folder name.
    local_ids: HashMap<String, String>,
    /// The latest day on which each machine exported, where it left one.
    pub export_days: HashMap<String, NaiveDate>,
}

#[derive(Default)]
struct TableFiles {
    /// Each file with its machine, sorted by machine.
    files: Vec<(String, PathBuf)>,
    /// For each file, which of its rows no earlier file has.
    first_copies: OnceLock<Vec<BooleanChunked>>,
}

impl Exports {
    pub fn open(folders: &[PathBuf], inventory: &Inventory) -> Result<Self> {
        let mut tables: HashMap<Table, TableFiles> = HashMap::default();
        let mut export_days: HashMap<String, NaiveDate> = HashMap::default();
        for folder in folders {
            ensure!(
                folder.is_dir(),
                "--from {}: there is no such folder. `skillstats export DIR` makes one",
                folder.display()
            );
            let root = if folder.ends_with(VERSION_FOLDER) { folder.clone() } else { folder.join(VERSION_FOLDER) };
            let is_newer =
                |name: &String| name.strip_prefix('v').and_then(|version| version.parse::<u32>().ok()) > Some(1);
            if let Some(newer) = disk::names_in(folder).iter().find(|name| is_newer(name)) {
                bail!("{} holds exports in the newer schema {newer}. Upgrade skillstats", folder.display());
            }
            ensure!(
                root.is_dir(),
                "{} holds no exports. Run `skillstats export` with that folder first",
                folder.display()
            );
            for machine in disk::names_in(root.join(EXPORT_DAYS)) {
                let day = disk::read_text(root.join(EXPORT_DAYS).join(&machine)).unwrap_or_default();
                if let Ok(day) = day.trim().parse::<NaiveDate>() {
                    export_days.entry(machine).and_modify(|known| *known = day.max(*known)).or_insert(day);
                }
            }
            for table in Table::ALL {
                tables.entry(table).or_default().files.extend(files_of(&root.join(table.as_str()))?);
            }
        }
        tables.values_mut().for_each(|table| table.files.sort_unstable());
        tables.values().try_for_each(|table| table.files.par_iter().try_for_each(|(_, path)| verify(path)))?;
        let mut local_ids = HashMap::default();
        for (identity, _) in inventory.installed() {
            let name = identity::unprefixed(&identity.name);
            let earlier = local_ids.insert(name.to_owned(), identity.id.to_string());
            ensure!(
                earlier.is_none(),
                "--skills holds two skills called `{name}`, which exports cannot tell apart. Name one folder at a time"
            );
        }
        Ok(Self { tables, local_ids, export_days })
    }

    pub fn machines(&self) -> Vec<&str> {
        self.tables[&Table::Skills].files.chunk_by(|a, b| a.0 == b.0).map(|own| own[0].0.as_str()).collect()
    }

    /// The machines whose other tables show that a file of their events has not arrived.
    pub fn incomplete_machines(&self) -> Result<BTreeSet<&str>> {
        let files = |table: Table| self.tables[&table].files.iter().map(|(machine, path)| (machine.as_str(), path));
        let months: HashSet<_> = files(Table::Events).map(|(machine, path)| (machine, month_of(path))).collect();
        let with_events: HashSet<&str> = months.iter().map(|(machine, _)| *machine).collect();
        let mut incomplete: BTreeSet<&str> =
            files(Table::Sessions).map(|(machine, _)| machine).filter(|own| !with_events.contains(own)).collect();
        // A month may have sessions and no event, but each episode begins with one.
        for (machine, path) in files(Table::Episodes) {
            if !months.contains(&(machine, month_of(path))) && read_file(path, Table::Episodes, &["call"])?.height() > 0
            {
                incomplete.insert(machine);
            }
        }
        Ok(incomplete)
    }

    /// Each machine's own rows, whether or not another has them too.
    pub(in crate::analysis) fn by_machine(&self, table: Table, columns: &[&str]) -> Result<Vec<(&str, Answer)>> {
        let files = self.tables[&table].files.iter();
        files.map(|(machine, path)| Ok((machine.as_str(), Answer(self.read_mapped(path, table, columns)?)))).collect()
    }

    fn local_id(&self, exported: &str) -> Option<&String> {
        self.local_ids.get(SkillId::from(exported).folder_name()?)
    }

    fn read_mapped(&self, path: &Path, table: Table, columns: &[&str]) -> Result<DataFrame> {
        let mut frame = read_file(path, table, columns)?;
        if !self.local_ids.is_empty() {
            for name in ["skill_id", "source_skill_id"] {
                rewrite(&mut frame, name, |id| self.local_id(id).map_or(id, String::as_str).into())?;
            }
            if frame.column("installed").is_ok() {
                frame.with_column(BooleanChunked::full("installed".into(), false, frame.height()).into_column())?;
            }
        }
        Ok(frame)
    }

    fn first_copies(&self, table: Table) -> Result<&[BooleanChunked]> {
        let TableFiles { files, first_copies } = &self.tables[&table];
        if let Some(known) = first_copies.get() {
            return Ok(known);
        }
        let keys = |(machine, path): &(String, PathBuf)| {
            key_hashes(table, &self.read_mapped(path, table, &stored_key(table))?, machine)
        };
        let keys: Vec<Vec<u64>> = files.par_iter().map(keys).collect::<Result<_>>()?;
        let mut seen = HashSet::with_capacity_and_hasher(keys.iter().map(Vec::len).sum(), Default::default());
        let mut order: Vec<(usize, usize)> = Vec::new();
        if table == Table::Skills {
            seen.extend(self.local_ids.values().map(|id| add_to_key(0, id)));
            // A machine that has the skill describes it better than one that only remembers it.
            for (file, (_, path)) in files.iter().enumerate() {
                let installed = read_file(path, table, &["installed"])?;
                let installed = installed.column("installed")?.bool()?.iter().enumerate();
                order.extend(installed.filter(|(_, flag)| *flag == Some(true)).map(|(row, _)| (file, row)));
            }
        }
        let preferred: HashSet<(usize, usize)> =
            order.into_iter().filter(|(file, row)| seen.insert(keys[*file][*row])).collect();
        let mask = |(file, keys): (usize, &Vec<u64>)| {
            keys.iter().enumerate().map(|(row, key)| seen.insert(*key) || preferred.contains(&(file, row))).collect()
        };
        let masks = keys.iter().enumerate().map(mask).collect();
        Ok(first_copies.get_or_init(|| masks))
    }

    /// The given folders speak for their own links, but not for a teammate's hooks and other skills.
    fn unseen_links(&self, path: &Path) -> Result<BooleanChunked> {
        let frame = read_file(path, Table::Links, &["source_skill_id", "kind"])?;
        let links = frame.column("source_skill_id")?.str()?.iter().zip(frame.column("kind")?.str()?.iter());
        Ok(links
            .map(|(source, kind)| {
                source.is_none_or(|id| self.local_id(id).is_none()) || kind == Some(LinkKind::Includes.as_str())
            })
            .collect())
    }

    /// The table in parts, each passed through `finish` with its machine as soon as it is read.
    pub(in crate::analysis) fn read(
        &self,
        table: Table,
        columns: &[&str],
        finish: &(impl Fn(DataFrame, &str) -> Result<DataFrame> + Sync),
    ) -> Result<Vec<DataFrame>> {
        if !self.local_ids.is_empty() && table == Table::Files {
            return Ok(Vec::new());
        }
        let columns = if columns.is_empty() { &stored_key(table) } else { columns };
        let read = |((machine, path), kept): (&(String, PathBuf), &BooleanChunked)| {
            let frame = self.read_mapped(path, table, columns)?;
            ensure!(frame.height() == kept.len(), "{} changed while it was being read. Try again", path.display());
            let kept = if table == Table::Links && !self.local_ids.is_empty() {
                &(kept & &self.unseen_links(path)?)
            } else {
                kept
            };
            finish(if kept.all() { frame } else { frame.filter(kept)? }, machine)
        };
        self.tables[&table].files.par_iter().zip(self.first_copies(table)?).map(read).collect()
    }
}

fn month_of(file: &Path) -> Option<&OsStr> {
    file.parent()?.file_name()
}

fn files_of(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for name in disk::names_in(folder) {
        let Some(machine) = name.strip_prefix("machine=") else { continue };
        for entry in WalkDir::new(folder.join(&name)).max_depth(2) {
            let entry = entry?;
            if entry.file_name() == FILE_NAME && entry.path().is_file() {
                files.push((machine.to_owned(), entry.into_path()));
            }
        }
    }
    Ok(files)
}
