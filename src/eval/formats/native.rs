//! Our own format: a list of cases, at the top or under `cases`.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{items, text};
use crate::eval::case::{Case, Check, NEVER, SOME, SkillPattern, regex};
use crate::phrase;
use crate::words::Kind;

const KEYS: [&str; 16] = [
    "name",
    "prompt",
    "activates",
    "not_activates",
    "reads",
    "not_reads",
    "runs",
    "not_runs",
    "loads",
    "not_loads",
    "mentions",
    "not_mentions",
    "matches",
    "max_words",
    "max_errors",
    "max_output_tokens",
];

pub fn cases(document: &Value) -> Result<Vec<Case>> {
    let list = document
        .get("cases")
        .unwrap_or(document)
        .as_array()
        .context("expected a list under `cases:`, each with a `prompt`")?;
    list.iter().enumerate().map(|(index, fields)| case(fields).with_context(|| format!("case {}", index + 1))).collect()
}

fn case(fields: &Value) -> Result<Case> {
    let mut checks = Vec::new();
    for (key, values) in fields.as_object().context("expected keys such as `prompt`")? {
        ensure!(
            KEYS.contains(&key.as_str()),
            "`{key}` is not a key.{} The keys are {}",
            phrase::suggestion(key, KEYS),
            KEYS.join(", ")
        );
        let (subject, times) = key.strip_prefix("not_").map_or((key.as_str(), SOME), |subject| (subject, NEVER));
        for value in items(values) {
            let value = text(value).with_context(|| format!("`{key}`"))?;
            let limit = || value.parse::<u64>().with_context(|| format!("`{key}` must be a whole number"));
            let loads = |kind| {
                glob::Pattern::new(value.trim_start_matches("./")).map(|file| Check::Loads {
                    kind,
                    file,
                    times: times.clone(),
                })
            };
            checks.push(match subject {
                "activates" => Check::Activates(SkillPattern::new(&value)?, times.clone()),
                "reads" => loads(Some(Kind::Read))?,
                "runs" => loads(Some(Kind::Run))?,
                "loads" => loads(None)?,
                "mentions" => Check::Mentions(value, times == SOME),
                "matches" => Check::Matches(regex(&value)?),
                "max_words" => Check::MaxWords(limit()? as usize),
                "max_errors" => Check::MaxErrors(limit()?),
                "max_output_tokens" => Check::MaxOutputTokens(limit()?),
                _ => continue,
            });
        }
    }
    let prompt =
        text(&fields["prompt"]).ok().filter(|prompt| !prompt.trim().is_empty()).context("it has no `prompt`")?;
    if checks.is_empty() {
        bail!("it checks nothing; add a key such as `activates`");
    }
    Ok(Case::new(text(&fields["name"]).ok().as_deref(), &prompt, checks))
}
