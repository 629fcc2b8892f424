//! promptfoo's configuration, for its `skill-used` and `not-skill-used` assertions.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::{Captures, Regex};
use serde_json::Value;

use super::{items, text, times};
use crate::disk;
use crate::eval::case::{Case, Check, NEVER, SkillPattern, regex};

pub fn cases(config: &Value, folder: &str) -> Result<Vec<Case>> {
    let mut templates = Vec::new();
    for prompt in items(&config["prompts"]) {
        let template = text(prompt.get("raw").unwrap_or(prompt))?;
        let file = template
            .strip_prefix("file://")
            .map(|file| disk::read_text(format!("{folder}/{file}")).with_context(|| format!("cannot read {file}")));
        templates.push(file.transpose()?.unwrap_or(template));
    }
    if templates.is_empty() {
        templates.push("{{prompt}}".into());
    }
    let (defaults, mut cases) = (&config["defaultTest"], Vec::new());
    for test in items(&config["tests"]) {
        test.as_object().context("`tests` must list the tests themselves, not name other files")?;
        for template in &templates {
            let checks = items(&defaults["assert"])
                .iter()
                .chain(items(&test["assert"]))
                .map(checks)
                .collect::<Result<Vec<_>>>()?;
            let name = test["description"].as_str().filter(|_| templates.len() == 1);
            cases.push(Case::new(
                name,
                &fill(template, &test["vars"], &defaults["vars"])?,
                checks.into_iter().flatten().collect(),
            ));
        }
    }
    Ok(cases)
}

fn fill(template: &str, own: &Value, defaults: &Value) -> Result<String> {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{\s*([^{}\s]+)\s*\}\}").unwrap());
    let only =
        own.as_object().filter(|own| own.len() == 1 && template == "{{prompt}}").and_then(|own| own.values().next());
    let value = |name: &str| own.get(name).or(defaults.get(name)).or(only).and_then(|value| text(value).ok());
    for variable in VARIABLE.captures_iter(template) {
        value(&variable[1]).with_context(|| format!("a test has no text for the variable `{}`", &variable[1]))?;
    }
    Ok(VARIABLE.replace_all(template, |variable: &Captures| value(&variable[1]).unwrap_or_default()).into())
}

fn checks(assertion: &Value) -> Result<Vec<Check>> {
    let (kind, value) = (assertion["type"].as_str().unwrap_or_default(), &assertion["value"]);
    let skill = |one: &Value| {
        let name = text(one.get("name").or(one.get("pattern")).unwrap_or(one))?;
        Ok(Check::Activates(SkillPattern::new(&name)?, if kind == "skill-used" { times(one) } else { NEVER }))
    };
    Ok(match kind {
        "skill-used" | "not-skill-used" => items(value).iter().map(skill).collect::<Result<_>>()?,
        "icontains" | "not-icontains" => vec![Check::Mentions(text(value)?, kind == "icontains")],
        "contains" => vec![Check::Matches(regex(&regex::escape(&text(value)?))?)],
        "regex" => vec![Check::Matches(regex(&text(value)?)?)],
        _ => vec![Check::Unjudged],
    })
}
