//! A finished result: named columns and rows of plain values. Every format renders these.

use anyhow::{Context, Result};
use polars::prelude::{AnyValue, DataFrame, DataType, TimeUnit};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_json::{Map, Value};

use crate::calendar::{self, Timestamp};

#[derive(Debug, Default, PartialEq)]
pub struct Rows {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

fn plain(value: AnyValue) -> Value {
    match value {
        AnyValue::Null => Value::Null,
        AnyValue::Boolean(flag) => flag.into(),
        AnyValue::String(text) => text.into(),
        AnyValue::Datetime(time, unit, _) => {
            let per_millisecond = match unit {
                TimeUnit::Milliseconds => 1,
                TimeUnit::Microseconds => 1_000,
                TimeUnit::Nanoseconds => 1_000_000,
            };
            calendar::rfc3339(time / per_millisecond).into()
        }
        AnyValue::List(items) => items.rechunk().iter().map(plain).collect(),
        _ if value.dtype().is_integer() => value.extract::<i64>().into(),
        _ if value.dtype().is_float() || value.dtype().is_decimal() => value.extract::<f64>().into(),
        _ => value.str_value().into(),
    }
}

/// A query's result, which takes far less memory than its [`Rows`] do.
#[derive(Clone)]
pub struct Answer(pub(super) DataFrame);

impl Answer {
    pub fn row_count(&self) -> usize {
        self.0.height()
    }

    pub fn rows(&self) -> Rows {
        Rows::of_frame(&self.0)
    }

    /// Each of these gives one column's values. A column that is absent or of another type is an error.
    pub fn optional_texts(&self, column: &str) -> Result<Vec<Option<&str>>> {
        Ok(self.0.column(column)?.str()?.iter().collect())
    }

    pub fn texts(&self, column: &str) -> Result<Vec<&str>> {
        whole(column, self.0.column(column)?.str()?.iter())
    }

    pub fn flags(&self, column: &str) -> Result<Vec<bool>> {
        whole(column, self.0.column(column)?.bool()?.iter())
    }

    pub fn optional_counts(&self, column: &str) -> Result<Vec<Option<u64>>> {
        let numbers = self.0.column(column)?.strict_cast(&DataType::Int64)?;
        Ok(numbers.i64()?.iter().map(|number| number?.try_into().ok()).collect())
    }

    pub fn counts(&self, column: &str) -> Result<Vec<u64>> {
        whole(column, self.optional_counts(column)?.into_iter())
    }

    pub fn times(&self, column: &str) -> Result<Vec<Timestamp>> {
        whole(column, self.0.column(column)?.datetime()?.physical().iter())
    }

    pub fn last(&self, count: usize) -> Rows {
        Rows::of_frame(&self.0.tail(Some(count)))
    }

    /// At least one, so that the columns are known.
    pub fn batches(&self) -> impl Iterator<Item = Rows> {
        const ROWS: usize = 1024;
        (0..self.row_count().max(1)).step_by(ROWS).map(|start| Rows::of_frame(&self.0.slice(start as i64, ROWS)))
    }
}

fn whole<T>(column: &str, values: impl Iterator<Item = Option<T>>) -> Result<Vec<T>> {
    values.collect::<Option<_>>().with_context(|| format!("a row has no value for `{column}`"))
}

impl Rows {
    pub(super) fn of_frame(frame: &DataFrame) -> Self {
        let mut rows: Vec<Vec<Value>> = (0..frame.height()).map(|_| Vec::with_capacity(frame.width())).collect();
        for column in frame.columns() {
            let values = column.as_materialized_series().rechunk();
            rows.iter_mut().zip(values.iter()).for_each(|(row, value)| row.push(plain(value)));
        }
        Self { columns: frame.columns().iter().map(|column| column.name().to_string()).collect(), rows }
    }

    /// A struct's fields become the columns. Its default names them even when there are no rows.
    pub fn of<'a, T: Serialize + Default + 'a>(items: impl IntoIterator<Item = &'a T>) -> Self {
        let fields = |item: &T| match serde_json::to_value(item) {
            Ok(Value::Object(fields)) => fields,
            _ => Map::new(),
        };
        let rows = items.into_iter().map(|item| fields(item).into_values().collect()).collect();
        Self { columns: fields(&T::default()).into_iter().map(|(name, _)| name).collect(), rows }
    }

    pub fn parse<T: DeserializeOwned>(self) -> Result<Vec<T>> {
        let parse =
            |row: Vec<Value>| T::deserialize(MapDeserializer::new(self.columns.iter().map(String::as_str).zip(row)));
        Ok(self.rows.into_iter().map(parse).collect::<Result<_, serde_json::Error>>()?)
    }
}
