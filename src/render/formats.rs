//! Any rows, in each of the formats that every command offers.

use std::borrow::Borrow;
use std::io::{self, Write};

use serde::ser::{Serialize, Serializer};
use serde_json::Value;

use super::escape;
use super::terminal::{Cell, Grid, Page};
use crate::analysis::Rows;
use crate::words::words;

/// Raised when a change to JSON output could break a program that reads it.
pub const SCHEMA: u32 = 1;

words!(Format { Table = "table", Json = "json", Jsonl = "jsonl", Csv = "csv", Markdown = "md", Github = "github", Sarif = "sarif", Junit = "junit" });

struct Object<'a>(&'a [String], &'a [Value]);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1))
    }
}

/// Writes rows for a file or a program; [`table`] draws them for a terminal. They come in batches,
/// so that a long result is never held whole. `extra`'s fields go beside the rows in JSON.
pub fn write(
    out: &mut dyn Write,
    format: Format,
    batches: impl IntoIterator<Item = impl Borrow<Rows>>,
    extra: &Value,
) -> io::Result<()> {
    if format == Format::Json {
        write!(out, "{{\"schema\":{SCHEMA},")?;
        for (name, value) in extra.as_object().into_iter().flatten() {
            write!(out, "\n{}:{value},", Value::from(name.as_str()))?;
        }
        write!(out, "\n\"rows\":[")?;
    }
    for (index, rows) in batches.into_iter().enumerate() {
        out.write_all(&batch(format, rows.borrow(), index == 0)?)?;
    }
    if format == Format::Json { writeln!(out, "\n]}}") } else { Ok(()) }
}

fn batch(format: Format, rows: &Rows, is_first: bool) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match format {
        Format::Json | Format::Jsonl => {
            for (index, row) in rows.rows.iter().enumerate() {
                if format == Format::Json {
                    bytes.extend(if is_first && index == 0 { "\n" } else { ",\n" }.bytes());
                }
                serde_json::to_writer(&mut bytes, &Object(&rows.columns, row))?;
                bytes.extend((format == Format::Jsonl).then_some(b'\n'));
            }
        }
        Format::Csv => csv(&mut bytes, rows, is_first)?,
        _ => {
            let numeric: Vec<bool> = (0..rows.columns.len()).map(|column| is_numeric(rows, column)).collect();
            let cells = rows.rows.iter().map(|row| row.iter().map(for_people).collect());
            let text = if is_first {
                markdown_table(&rows.columns, &numeric, cells)
            } else {
                cells.map(markdown_row).collect()
            };
            bytes = text.into();
        }
    }
    Ok(bytes)
}

fn is_numeric(rows: &Rows, column: usize) -> bool {
    rows.rows.iter().map(|row| &row[column]).find(|value| !value.is_null()).is_some_and(Value::is_number)
}

fn exact(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn for_people(value: &Value) -> String {
    // Rounding must not make a rare thing read as never, or a common one as always.
    let rounded = value.as_f64().filter(|_| value.is_f64()).map(|number| format!("{number:.3}"));
    rounded.filter(|text| !text.ends_with(".000")).unwrap_or_else(|| exact(value))
}

fn csv(out: &mut Vec<u8>, rows: &Rows, has_header: bool) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    if has_header {
        writer.write_record(rows.columns.iter().map(|name| escape::spreadsheet(name).into_owned()))?;
    }
    for row in &rows.rows {
        writer.write_record(
            row.iter()
                .map(|value| value.as_str().map_or_else(|| exact(value), |text| escape::spreadsheet(text).into())),
        )?;
    }
    writer.flush()
}

fn markdown_row(cells: Vec<String>) -> String {
    format!("| {} |\n", cells.iter().map(|cell| escape::markdown(cell)).collect::<Vec<_>>().join(" | "))
}

pub fn markdown_table(
    headers: &[impl AsRef<str>],
    numeric: &[bool],
    rows: impl Iterator<Item = Vec<String>>,
) -> String {
    let mut table = markdown_row(headers.iter().map(|header| header.as_ref().into()).collect());
    let alignments: Vec<&str> = numeric.iter().map(|is_numeric| if *is_numeric { "--:" } else { "---" }).collect();
    table += &format!("| {} |\n", alignments.join(" | "));
    table.extend(rows.map(markdown_row));
    table
}

pub fn table(rows: &Rows, width: usize) -> Page {
    let mut grid = Grid::default();
    for (index, name) in rows.columns.iter().enumerate() {
        // Columns that do not fit go from the right, and those that hold a rate last of all.
        let expendability = if name.ends_with("_rate") { index.min(1) } else { index };
        grid = if is_numeric(rows, index) { grid.number(name) } else { grid.text(name) }.optional(expendability);
    }
    for row in &rows.rows {
        grid.row(row.iter().map(|value| Cell::from(for_people(value))));
    }
    let mut page = Page::new(width);
    page.whole_grid(&grid);
    if rows.rows.is_empty() {
        page.hint("No rows. `skillstats doctor` shows what was read.");
    }
    page
}
