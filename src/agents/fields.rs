//! Reads the fields of a record that was parsed without a schema. An absent one is empty.

use serde_json::Value;

use crate::calendar::{self, Timestamp};

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

/// A time in RFC 3339, or in milliseconds.
pub fn time(value: &Value) -> Option<Timestamp> {
    value
        .as_i64()
        .filter(|time| (0..=calendar::LATEST).contains(time))
        .or_else(|| calendar::parse_time(value.as_str()?))
}

/// The texts of a message's content, which is a string or a list of parts.
pub fn texts(content: &Value) -> impl Iterator<Item = &str> {
    let parts = content.as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
    content.as_str().into_iter().chain(parts)
}

/// The strings of a list.
pub fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

pub fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}
