//! How a column is described once, and then built, derived and documented from that.

use anyhow::Result;
use chrono::NaiveDate;
use polars::prelude::*;
use rayon::prelude::*;

use super::assumptions::Assumptions;
use crate::calendar;

pub enum Values<T> {
    Text(fn(&T) -> Option<&str>),
    Number(fn(&T) -> Option<i64>),
    Flag(fn(&T) -> bool),
    Time(fn(&T) -> i64),
    Derived(Derivation),
}

/// A column that depends on the reader's options, and so is made anew from a stored one.
#[derive(Clone, Copy, PartialEq)]
pub enum Derivation {
    Day,
    Week,
    Tokens(&'static str),
    /// Exports keep this in the path of each file.
    Machine,
}

pub struct Definition<T>(pub &'static str, pub &'static str, pub Values<T>);

/// A column's description, without the means to build it.
#[derive(Clone, Copy)]
pub struct Description {
    pub name: &'static str,
    pub about: &'static str,
    pub type_name: &'static str,
    pub derivation: Option<Derivation>,
}

pub const LOCAL_MACHINE: &str = "local";

impl<T> Definition<T> {
    pub fn describe(&self) -> Description {
        let type_name = match self.2 {
            Values::Number(_) | Values::Derived(Derivation::Tokens(_)) => "integer",
            Values::Flag(_) => "boolean",
            Values::Time(_) => "timestamp",
            _ => "text",
        };
        let derivation = if let Values::Derived(derivation) = self.2 { Some(derivation) } else { None };
        Description { name: self.0, about: self.1, type_name, derivation }
    }
}

impl Description {
    pub fn data_type(&self) -> DataType {
        match self.type_name {
            "integer" => DataType::Int64,
            "boolean" => DataType::Boolean,
            "timestamp" => DataType::Datetime(TimeUnit::Milliseconds, None),
            _ => DataType::String,
        }
    }
}

impl Derivation {
    pub fn source(self) -> Option<&'static str> {
        match self {
            Self::Day | Self::Week => Some("time"),
            Self::Tokens(chars) => Some(chars),
            Self::Machine => None,
        }
    }

    pub fn make(self, name: &str, frame: &DataFrame, machine: &str, assumptions: &Assumptions) -> Result<Column> {
        let local_dates = |name_of: fn(NaiveDate) -> String| -> Result<Series> {
            let mut builder = StringChunkedBuilder::new(name.into(), frame.height());
            let (mut day, mut text) = (0..0, String::new());
            for time in frame.column("time")?.datetime()?.physical().iter().map(Option::unwrap_or_default) {
                if !day.contains(&time) {
                    let date = assumptions.calendar.day(time);
                    day = assumptions.calendar.start_of(date)
                        ..assumptions.calendar.start_of(date.succ_opt().unwrap_or(date));
                    text = name_of(date);
                }
                builder.append_value(&text);
            }
            Ok(builder.finish().into_series())
        };
        let series = match self {
            Self::Day => local_dates(|date| date.to_string())?,
            Self::Week => local_dates(calendar::week_name)?,
            Self::Tokens(chars) => {
                frame.column(chars)?.i64()?.apply_values(|chars| assumptions.tokens(chars as u64) as i64).into_series()
            }
            Self::Machine => StringChunked::full(name.into(), machine, frame.height()).into_series(),
        };
        Ok(series.with_name(name.into()).into())
    }
}

/// Builds the stored columns that are named.
pub fn frame<T: Sync>(definitions: &[Definition<T>], items: &[T], names: &[&str]) -> Result<DataFrame> {
    let build = |Definition(name, _, values): &Definition<T>| {
        let (label, items) = (PlSmallStr::from_static(name), items.iter());
        let series = match values {
            Values::Text(get) => StringChunked::from_iter_options(label, items.map(get)).into_series(),
            Values::Number(get) => Int64Chunked::from_iter_options(label, items.map(get)).into_series(),
            Values::Flag(get) => BooleanChunked::from_iter_values(label, items.map(get)).into_series(),
            Values::Time(get) => Int64Chunked::from_iter_values(label, items.map(get))
                .into_datetime(TimeUnit::Milliseconds, None)
                .into_series(),
            Values::Derived(_) => return None,
        };
        Some(Column::from(series))
    };
    Ok(DataFrame::new(
        items.len(),
        definitions.par_iter().filter(|column| names.contains(&column.0)).filter_map(build).collect(),
    )?)
}
