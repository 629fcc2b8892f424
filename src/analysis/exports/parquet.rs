//! What reading and writing exports share: the files, and the keys of their rows.

use std::fs::{self, File};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use polars::prelude::{Column, DataFrame, DataType};
use polars_io::SerReader;
use polars_io::parquet::read::{ParallelStrategy, ParquetReader};
use polars_io::parquet::write::{KeyValueMetadata, ParquetWriter};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use crate::analysis::schema::Table;
use crate::guard;

/// The folder of this version of the schema. Adding a column does not change it.
pub const VERSION_FOLDER: &str = "v1";
/// Holds a file for each machine, with the day of its last export. Files' times do not survive copying.
pub const EXPORT_DAYS: &str = "exported";
pub const FILE_NAME: &str = "data.parquet";

/// Parquet as polars writes it has no checksum, so a flipped bit could change a count unnoticed. Each
/// file's metadata has this mark, and after it the XXH3 of all its other bytes in 16 hexadecimal digits.
const CHECKSUM_MARK: &str = "skillstats-xxh3:";

fn checksum_place(bytes: &[u8]) -> Option<Range<usize>> {
    let start = memchr::memmem::rfind(bytes, CHECKSUM_MARK.as_bytes())? + CHECKSUM_MARK.len();
    Some(start..start + 16).filter(|place| place.end <= bytes.len())
}

fn checksum(bytes: &[u8], place: &Range<usize>) -> String {
    let mut hash = Xxh3::new();
    hash.update(&bytes[..place.start]);
    hash.update(&bytes[place.end..]);
    format!("{:016x}", hash.digest())
}

pub fn encode(frame: &mut DataFrame) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let metadata = KeyValueMetadata::from_static(vec![("checksum".into(), format!("{CHECKSUM_MARK}{:016x}", 0))]);
    ParquetWriter::new(&mut bytes).with_key_value_metadata(Some(metadata)).finish(frame.rechunk_mut())?;
    let place = checksum_place(&bytes).context("the Parquet writer left out the metadata")?;
    let checksum = checksum(&bytes, &place);
    bytes[place].copy_from_slice(checksum.as_bytes());
    Ok(bytes)
}

fn cure(path: &Path) -> String {
    format!("cannot read {}. Run `skillstats export` again on its machine, after deleting that file", path.display())
}

/// A file from a release before checksums passes.
pub fn verify(path: &Path) -> Result<()> {
    let verify = || -> Result<()> {
        let bytes = fs::read(path)?;
        let is_sound = checksum_place(&bytes).is_none_or(|place| checksum(&bytes, &place).as_bytes() == &bytes[place]);
        ensure!(is_sound, "it is damaged: it does not match its checksum");
        Ok(())
    };
    verify().with_context(|| cure(path))
}

/// Reads the named columns of a file. One that an earlier release did not write is all nulls.
pub fn read_file(path: &Path, table: Table, columns: &[&str]) -> Result<DataFrame> {
    let read = || -> Result<DataFrame> {
        let mut reader = ParquetReader::new(File::open(path)?).read_parallel(ParallelStrategy::None);
        let (schema, key) = (reader.schema()?, stored_key(table));
        ensure!(key.iter().all(|name| schema.contains(name)), "it is not a skillstats export");
        let present = columns.iter().copied().filter(|name| schema.contains(name));
        let mut present: Vec<String> = present.map(Into::into).collect();
        // With no column at all, the frame would not know its height.
        present.extend(present.is_empty().then(|| key[0].into()));
        let mut frame = reader.with_columns(Some(present)).finish()?;
        for absent in
            table.columns().iter().filter(|column| columns.contains(&column.name) && !schema.contains(column.name))
        {
            frame.with_column(Column::full_null(absent.name.into(), frame.height(), &absent.data_type()))?;
        }
        Ok(frame.select(columns.iter().copied())?)
    };
    guard::catching(read).unwrap_or_else(|_| Err(anyhow!("it is damaged"))).with_context(|| cure(path))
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
