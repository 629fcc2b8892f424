//! Writes a switch into an agent's settings, and takes it out again.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table};

use super::change::Before;
use crate::agents::client::{Setting, Switch};
use crate::settings_file::{self, SettingsFile, exact_text, refusal};

fn parse_toml(file: &Path, text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        refusal(file, format!("it is not valid TOML ({})", error.message().trim()))
    })
}

fn table_text(section: &str, list: &str, path: &str, file_text: &str) -> String {
    let text = format!("\n[[{section}.{list}]]\npath = {}\nenabled = false\n", toml_edit::Value::from(path));
    if file_text.contains("\r\n") { text.replace('\n', "\r\n") } else { text }
}

fn is_our_table(table: &Table, path: &str) -> bool {
    table.get("path").and_then(Item::as_str) == Some(path)
        && table.get("enabled").and_then(Item::as_bool) == Some(false)
}

fn as_path(keys: &[String]) -> Vec<&str> {
    keys.iter().map(String::as_str).collect()
}

fn position_of(item: &Value, keys: &[String], settings: &SettingsFile) -> Option<usize> {
    settings.get(&as_path(keys))?.as_array()?.iter().rposition(|known| known == item)
}

/// The keys of the object or list that a JSON setting goes in.
pub fn holder_of(setting: &Setting) -> &[String] {
    match setting {
        Setting::Json { keys, .. } => keys.split_last().map_or(&[], |(_, above)| above),
        Setting::JsonItem { keys, .. } => keys,
        Setting::TomlTable { .. } => &[],
    }
}

pub fn is_in_force(switch: &Switch) -> Result<bool> {
    let file = Path::new(&switch.file);
    Ok(match &switch.setting {
        Setting::Json { keys, value } => SettingsFile::read(file)?.get(&as_path(keys)) == Some(value),
        Setting::JsonItem { keys, item } => position_of(item, keys, &SettingsFile::read(file)?).is_some(),
        Setting::TomlTable { section, list, path } => {
            let document = parse_toml(file, &exact_text(file)?.unwrap_or_default())?;
            let tables = document.get(section).and_then(|section| section.get(list)?.as_array_of_tables());
            tables.is_some_and(|tables| tables.iter().any(|table| is_our_table(table, path)))
        }
    })
}

pub fn look_before(switch: &Switch) -> Result<Before> {
    let text = exact_text(Path::new(&switch.file))?;
    let mut before = Before { had_no_file: text.is_none(), ..Before::default() };
    let holder = as_path(holder_of(&switch.setting));
    if !holder.is_empty() {
        let settings = SettingsFile::read(&switch.file)?;
        if let Setting::Json { keys, .. } = &switch.setting {
            before.value = settings.get(&as_path(keys)).cloned();
        }
        let is_absent = |depth: &usize| settings.get(&holder[..*depth]).is_none_or(Value::is_null);
        before.absent_holders = (1..=holder.len()).filter(is_absent).count();
        before.blank_text = text.filter(|text| text.trim_start_matches('\u{feff}').trim().is_empty());
    }
    Ok(before)
}

pub fn set(switch: &Switch) -> Result<()> {
    let file = Path::new(&switch.file);
    match &switch.setting {
        Setting::Json { keys, value } => {
            let mut settings = SettingsFile::read(file)?;
            settings.set(&as_path(keys), value.clone())?;
            settings.save()
        }
        Setting::JsonItem { keys, item } => {
            let mut settings = SettingsFile::read(file)?;
            if settings.get(&as_path(keys)).is_some_and(|list| !list.is_array() && !list.is_null()) {
                return Err(refusal(file, format!("`{}` should be a list", keys.join("."))));
            }
            settings.push(&as_path(keys), item.clone())?;
            settings.save()
        }
        Setting::TomlTable { section, list, path } => {
            let mut text = exact_text(file)?.unwrap_or_default();
            parse_toml(file, &text)?;
            text += &table_text(section, list, path, &text);
            text.parse::<DocumentMut>().map_err(|_| {
                refusal(file, format!("it has `{section}.{list}` inline; write it as [[{section}.{list}]] tables"))
            })?;
            settings_file::write(file, &text)
        }
    }
}

/// Only for a switch that is in force. Whatever else has changed in the file stays.
pub fn unset(switch: &Switch, before: &Before) -> Result<()> {
    let file = Path::new(&switch.file);
    let remove_file = || {
        std::fs::remove_file(dunce::canonicalize(file)?).with_context(|| format!("cannot remove {}", file.display()))
    };
    if let Setting::TomlTable { section, list, path } = &switch.setting {
        let text = without_table(file, section, list, path)?;
        return if text.is_empty() && before.had_no_file { remove_file() } else { settings_file::write(file, &text) };
    }
    let (mut settings, holder) = (SettingsFile::read(file)?, as_path(holder_of(&switch.setting)));
    match (&switch.setting, &before.value) {
        (Setting::Json { keys, .. }, Some(value)) => settings.set(&as_path(keys), value.clone())?,
        (Setting::Json { keys, .. }, None) => settings.remove(&as_path(keys))?,
        (Setting::JsonItem { keys, item }, _) => {
            let position = position_of(item, keys, &settings).map(|position| position.to_string());
            position.map_or(Ok(()), |position| settings.remove(&[&holder[..], &[&position]].concat()))?;
        }
        (Setting::TomlTable { .. }, _) => {}
    }
    for depth in (1..=holder.len()).rev().take(before.absent_holders) {
        settings.remove_if_empty(&holder[..depth])?;
    }
    match &before.blank_text {
        _ if settings.json != json!({}) => settings.save(),
        Some(text) => settings_file::write(file, text),
        None if before.had_no_file => remove_file(),
        None => settings.save(),
    }
}

fn without_table(file: &Path, section: &str, list: &str, path: &str) -> Result<String> {
    let text = exact_text(file)?.unwrap_or_default();
    // Cutting out the very text gives back the same bytes, unless a key has since been added under it.
    let as_written = text.rsplit_once(&table_text(section, list, path, &text)).filter(|(before, after)| {
        let next = after.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        next.is_none_or(|line| line.starts_with('['))
            && (before.is_empty() || before.ends_with('\n') || after.is_empty() || after.starts_with(['\r', '\n']))
    });
    if let Some((before, after)) = as_written {
        return Ok(format!("{before}{after}"));
    }
    let mut document = parse_toml(file, &text)?;
    let tables = document.get_mut(section).and_then(|section| section.get_mut(list)?.as_array_of_tables_mut());
    tables.into_iter().for_each(|tables| tables.retain(|table| !is_our_table(table, path)));
    Ok(document.to_string())
}
