//! What reading and writing exports share: the files, and the keys of their rows.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use polars::prelude::{DataFrame, DataType};
use polars_io::SerReader;
use polars_io::parquet::read::{ParallelStrategy, ParquetReader};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::analysis::schema::Table;

/// The folder of this version of the schema. Adding a column does not change it.
pub const VERSION_FOLDER: &str = "v1";
pub const FILE_NAME: &str = "data.parquet";

/// Reads the named columns of a file, or all of them.
pub fn read_file(path: &Path, columns: Option<&[&str]>) -> Result<DataFrame> {
    let read = || -> Result<DataFrame> {
        let reader = ParquetReader::new(File::open(path)?).read_parallel(ParallelStrategy::None);
        Ok(reader.with_columns(columns.map(|columns| columns.iter().map(|name| (*name).into()).collect())).finish()?)
    };
    read().with_context(|| {
        format!(
            "cannot read {}. Run `skillstats export` again on its machine, after deleting that file",
            path.display()
        )
    })
}

pub fn stored_key(table: Table) -> Vec<&'static str> {
    table.key().iter().copied().filter(|name| *name != "machine").collect()
}

pub fn add_to_key(hash: u64, part: &str) -> u64 {
    xxh3_64_with_seed(part.as_bytes(), hash)
}

/// A hash of each row's key.
pub fn key_hashes(table: Table, frame: &DataFrame, machine: &str) -> Result<Vec<u64>> {
    let start = if table.key().contains(&"machine") { add_to_key(0, machine) } else { 0 };
    hashes(frame, &stored_key(table), start)
}

pub fn hashes(frame: &DataFrame, columns: &[&str], start: u64) -> Result<Vec<u64>> {
    let mut hashes = vec![start; frame.height()];
    for name in columns {
        let column = frame.column(name)?.cast(&DataType::String)?;
        for (hash, value) in hashes.iter_mut().zip(column.str()?.iter()) {
            *hash = add_to_key(*hash, value.unwrap_or_default());
        }
    }
    Ok(hashes)
}

/// Gives a text column new values, if the frame has it.
pub fn rewrite(frame: &mut DataFrame, name: &str, change: impl Fn(&str) -> String) -> Result<()> {
    use polars::prelude::{IntoColumn, StringChunkedBuilder};
    let Ok(column) = frame.column(name) else { return Ok(()) };
    let mut changed: foldhash::HashMap<&str, String> = foldhash::HashMap::default();
    let mut builder = StringChunkedBuilder::new(name.into(), column.len());
    for value in column.str()?.iter() {
        builder.append_option(value.map(|value| changed.entry(value).or_insert_with(|| change(value)).as_str()));
    }
    let rewritten = builder.finish().into_column();
    frame.with_column(rewritten)?;
    Ok(())
}
