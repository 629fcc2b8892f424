//! The case folders of `claude plugin eval`, for their `tool_used` graders.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use walkdir::WalkDir;

use super::{document, items, text};
use crate::eval::case::{Case, Check, Times, regex};
use crate::frontmatter::Document;
use crate::{disk, paths};

pub fn cases(folder: &str) -> Result<Vec<Case>> {
    let folders = WalkDir::new(folder)
        .max_depth(4)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .map(|entry| paths::of(entry.path()));
    let is_case =
        |folder: &String| ["prompt.md", "case.yaml"].iter().any(|name| Path::new(folder).join(name).is_file());
    folders
        .filter(is_case)
        .map(|folder| case(&folder).with_context(|| format!("case {}", paths::name(&folder))))
        .collect()
}

fn case(folder: &str) -> Result<Case> {
    let file = format!("{folder}/case.yaml");
    let fields = if Path::new(&file).exists() { document(&file)? } else { Value::Null };
    let written = Document::read(&format!("{folder}/prompt.md"));
    let stated = fields["execution"]["prompt"].as_str().or(fields["prompt"].as_str());
    let prompt =
        Some(written.body().trim()).filter(|prompt| !prompt.is_empty()).or(stated).context("it has no prompt")?;
    let files = disk::names_in(format!("{folder}/graders")).into_iter().filter(|name| name.ends_with(".md"));
    let graders = files.map(|name| Value::Object(Document::read(&format!("{folder}/graders/{name}")).fields));
    let checks =
        items(&fields["graders"]).iter().cloned().chain(graders).map(|grader| check(&grader)).collect::<Result<_>>()?;
    Ok(Case::new(Some(paths::name(folder)), prompt, checks))
}

fn check(grader: &Value) -> Result<Check> {
    Ok(match grader["type"].as_str().unwrap_or_default() {
        "tool_used" => Check::UsesTool {
            tool: text(&grader["tool"]).context("a tool_used grader needs `tool`")?,
            input: grader["input_match"].as_str().map(regex).transpose()?,
            times: times(grader),
        },
        _ => Check::Unjudged,
    })
}

/// `min` and `max`, which mean at least once unless they say otherwise.
fn times(bounds: &Value) -> Times {
    let most = bounds["max"].as_u64().unwrap_or(u64::MAX);
    bounds["min"].as_u64().unwrap_or(most.min(1))..=most
}
