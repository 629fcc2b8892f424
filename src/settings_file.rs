//! Edits an agent's JSON settings, and leaves every other byte of the file alone. Removing what was
//! added gives back the same bytes.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use crate::disk;

pub struct SettingsFile {
    pub path: PathBuf,
    pub json: Value,
    text: String,
    /// Where the JSON starts, after any byte order mark.
    start: usize,
}

/// An object or a list, by its place in the text.
struct Holder {
    opening: usize,
    members: Vec<Member>,
}

struct Member {
    /// Its key, or its number in a list.
    name: String,
    whole: Range<usize>,
    value: Range<usize>,
}

pub fn refusal(path: &Path, cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("cannot use {}: {cause}. It has not been changed. Mend it and try again", path.display())
}

/// The text of a settings file that is to be written back, so no byte of it may be replaced.
pub fn exact_text(path: &Path) -> Result<Option<String>> {
    if path.exists() && !path.is_file() {
        return Err(refusal(path, "it is not a regular file"));
    }
    match fs::read_to_string(path) {
        Err(error) if disk::is_absent(&error) => Ok(None),
        other => other.map(Some).map_err(|error| refusal(path, error)),
    }
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    }
    disk::write_atomically(path, text.as_bytes())
}

fn members<'a, 't>(value: &'a ast::Value<'t>) -> Option<Vec<(String, usize, &'a ast::Value<'t>)>> {
    match value {
        ast::Value::Object(object) => Some(
            object.properties.iter().map(|field| (field.name.as_str().into(), field.start(), &field.value)).collect(),
        ),
        ast::Value::Array(list) => {
            Some(list.elements.iter().enumerate().map(|(at, item)| (at.to_string(), item.start(), item)).collect())
        }
        _ => None,
    }
}

impl SettingsFile {
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let (path, text) = (path.as_ref(), exact_text(path.as_ref())?.unwrap_or_default());
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        let text = if text[start..].trim().is_empty() { format!("{}{{}}\n", &text[..start]) } else { text };
        let json: Value = serde_json::from_str(&text[start..])
            .map_err(|error| refusal(path, format!("it is not valid JSON ({error})")))?;
        if !json.is_object() {
            return Err(refusal(path, "it should be an object"));
        }
        Ok(Self { path: path.into(), json, text, start })
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().try_fold(&self.json, |json, key| json.get(key).or_else(|| json.get(key.parse::<usize>().ok()?)))
    }

    /// Of a key that is there twice the last counts, as it does for the client.
    fn holder(&self, keys: &[&str]) -> Result<Holder> {
        let parsed = jsonc_parser::parse_to_ast(&self.text[self.start..], &Default::default(), &Default::default());
        let top = parsed.ok().and_then(|parsed| parsed.value);
        let found = top.as_ref().and_then(|top| {
            let value = keys
                .iter()
                .try_fold(top, |value, key| Some(members(value)?.into_iter().rfind(|(name, ..)| name == key)?.2))?;
            let member = |(name, start, value): (String, usize, &ast::Value)| Member {
                name,
                whole: self.start + start..self.start + value.end(),
                value: self.start + value.start()..self.start + value.end(),
            };
            Some(Holder {
                opening: self.start + value.start(),
                members: members(value)?.into_iter().map(member).collect(),
            })
        });
        found.ok_or_else(|| refusal(&self.path, format!("`{}` has a value of the wrong kind", keys.join("."))))
    }

    fn replace(&mut self, range: Range<usize>, text: &str) -> Result<()> {
        self.text.replace_range(range, text);
        self.json = serde_json::from_str(&self.text[self.start..]).map_err(|error| refusal(&self.path, error))?;
        Ok(())
    }

    fn space_before(&self, at: usize) -> &str {
        &self.text[self.text[..at].trim_end().len()..at]
    }

    /// Adds a last member, laid out like the one before it.
    fn append(&mut self, keys: &[&str], key: Option<&str>, value: &Value) -> Result<()> {
        let holder = self.holder(keys)?;
        let (at, comma, space) = match holder.members.last() {
            Some(last) => (last.whole.end, ",", self.space_before(last.whole.start)),
            None => (holder.opening + 1, "", ""),
        };
        let mut text = value.to_string();
        if space.contains('\n') {
            let first = self.holder(&[])?.members[0].whole.start;
            let (indent, mut bytes) = (self.space_before(first).rsplit('\n').next().unwrap_or_default(), Vec::new());
            value.serialize(&mut Serializer::with_formatter(
                &mut bytes,
                PrettyFormatter::with_indent(indent.as_bytes()),
            ))?;
            text = String::from_utf8(bytes)?.replace('\n', space);
        }
        let label = key.map(|key| format!("{}: ", json!(key))).unwrap_or_default();
        self.replace(at..at, &format!("{comma}{space}{label}{text}"))
    }

    /// Sets a value, and makes the objects that lead to it.
    pub fn set(&mut self, keys: &[&str], value: Value) -> Result<()> {
        let Some((key, above)) = keys.split_last() else { return Ok(()) };
        match self.get(above) {
            Some(Value::Object(fields)) if fields.contains_key(*key) => {
                let member = self.holder(above)?.members.into_iter().rfind(|member| member.name == *key);
                member.map_or(Ok(()), |member| self.replace(member.value, &value.to_string()))
            }
            Some(Value::Object(_)) if !self.path.exists() && self.json == json!({}) => {
                self.replace(0..self.text.len(), &format!("{:#}\n", json!({*key: value})))
            }
            Some(Value::Object(_)) => self.append(above, Some(key), &value),
            None | Some(Value::Null) => self.set(above, json!({*key: value})),
            Some(_) => Err(refusal(&self.path, format!("`{}` should be an object", above.join(".")))),
        }
    }

    /// Adds an item to a list, and makes the list if it is absent.
    pub fn push(&mut self, keys: &[&str], item: Value) -> Result<()> {
        if self.get(keys).is_some_and(Value::is_array) {
            self.append(keys, None, &item)
        } else {
            self.set(keys, json!([item]))
        }
    }

    pub fn remove(&mut self, keys: &[&str]) -> Result<()> {
        let Some((key, above)) = keys.split_last().filter(|_| self.get(keys).is_some()) else { return Ok(()) };
        let members = self.holder(above)?.members;
        let Some(at) = members.iter().rposition(|member| member.name == *key) else { return Ok(()) };
        let own = members[at].whole.clone();
        let range = match (members[..at].last(), members.get(at + 1)) {
            (Some(before), _) => before.whole.end..own.end,
            (None, Some(after)) => own.start..after.whole.start,
            (None, None) => own,
        };
        self.replace(range, "")
    }

    pub fn remove_if_empty(&mut self, keys: &[&str]) -> Result<()> {
        let is_empty = self.get(keys).is_some_and(|value| *value == json!({}) || *value == json!([]));
        if is_empty { self.remove(keys) } else { Ok(()) }
    }

    pub fn save(&self) -> Result<()> {
        write(&self.path, &self.text)
    }
}
