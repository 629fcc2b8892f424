//! Reads cases in our own format and in those of other tools, one file for each.

mod native;
mod plugin_eval;
mod promptfoo;
mod skill_creator;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use super::case::Case;
use crate::disk::{self, items};
use crate::skills::MANIFEST;
use crate::{frontmatter, paths};

/// `skill` names the skill for a format that does not.
pub fn load(path: &str, skill: Option<&str>) -> Result<Vec<Case>> {
    let load = || {
        let enclosing =
            paths::ancestors(path).take(4).find(|folder| Path::new(folder).join(MANIFEST).is_file()).map(paths::name);
        let cases = if Path::new(path).is_dir() {
            plugin_eval::cases(path)?
        } else if matches!(paths::name(path), "prompt.md" | "case.yaml") {
            plugin_eval::cases(paths::parent(path))?
        } else {
            match &document(path)? {
                set @ Value::Array(queries) if queries.iter().any(|query| query.get("query").is_some()) => {
                    skill_creator::triggers(set, skill.or(enclosing))?
                }
                set if set.get("evals").is_some() => skill_creator::evals(set, skill.or(enclosing))?,
                config if config.get("tests").is_some() => promptfoo::cases(config, paths::parent(path))?,
                own => native::cases(own)?,
            }
        };
        ensure!(!cases.is_empty(), "it holds no case");
        let mut names = BTreeSet::new();
        if let Some(twin) = cases.iter().find(|case| !names.insert(case.name.to_lowercase())) {
            bail!("two cases are called `{}`; give each its own name or prompt", twin.name);
        }
        Ok(cases)
    };
    load().with_context(|| format!("cannot use the cases in {path}"))
}

fn document(path: &str) -> Result<Value> {
    let text = disk::read_text(path)?;
    if paths::extension(path) == "json" {
        return serde_json::from_str(&text).context("it is not valid JSON");
    }
    frontmatter::parse_yaml(&text).map_err(|fault| anyhow!("line {} is not valid YAML: {}", fault.line, fault.message))
}

fn text(value: &Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => bail!("expected text, and found {value}"),
    }
}
