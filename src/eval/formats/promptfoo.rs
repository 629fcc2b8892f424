//! promptfoo's configuration, for its `skill-used` and `not-skill-used` assertions.
//!
//! What would change a prompt or a verdict, and cannot be done here, is refused before anything is sent.

use anyhow::{Context, Result, bail, ensure};
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Map, Value, json};

use super::{items, text};
use crate::eval::case::{Case, Check, NEVER, SkillPattern, regex};
use crate::{disk, paths};

/// Each value of a list makes a test of its own, and each test costs money.
const MAX_COMBINATIONS: usize = 1000;
const UNSUPPORTED: [&str; 11] = [
    "scenarios",
    "extensions",
    "nunjucksFilters",
    "$ref",
    "transform",
    "transformVars",
    "postprocess",
    "threshold",
    "assertScoringFunction",
    "providerOutput",
    "storeOutputAs",
];

type Variables = Map<String, Value>;

fn refuse_unsupported(fields: &Value) -> Result<()> {
    match UNSUPPORTED.iter().find(|key| fields.get(key).or(fields["options"].get(key)).is_some()) {
        Some(key) => bail!("skillstats cannot honour `{key}`; take it out, or run these cases with promptfoo"),
        None => Ok(()),
    }
}

/// The text of a `file://` value. Any other is itself.
fn loaded(value: &str, folder: &str) -> Result<String> {
    let Some(file) = value.strip_prefix("file://") else { return Ok(value.into()) };
    ensure!(
        matches!(paths::extension(file), "txt" | "md" | "j2" | "njk" | "") && !file.contains('*'),
        "skillstats reads only text files, and {file} is not one; put its text in a .txt or .md file"
    );
    let text = disk::read_text(paths::resolve(file, folder).unwrap_or_default());
    Ok(text.with_context(|| format!("cannot read {file}"))?.trim().into())
}

/// Nunjucks is Jinja with small differences, and what Jinja does not know is an error.
fn render(template: &str, variables: &Variables) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    // Jinja would write `True`.
    environment.set_formatter(|out, state, value| match value.kind() {
        minijinja::value::ValueKind::Bool => Ok(write!(out, "{}", value.is_true())?),
        _ => minijinja::escape_formatter(out, state, value),
    });
    let rendered = environment.render_str(template, minijinja::value::Serde(variables));
    rendered.with_context(|| format!("cannot fill in the template `{}`", template.chars().take(80).collect::<String>()))
}

/// One set for each combination of the values that lists give.
fn variable_sets(test: &Value, defaults: &Value, folder: &str) -> Result<Vec<Variables>> {
    let mut all = Variables::new();
    for own in [defaults, test].map(|fields| &fields["vars"]).into_iter().filter(|own| !own.is_null()) {
        all.extend(own.as_object().context("`vars` must list the variables themselves, not name a file")?.clone());
    }
    let is_expanded = [test, defaults].iter().all(|fields| fields["options"]["disableVarExpansion"] != true);
    let mut sets = vec![Variables::new()];
    for (name, value) in &all {
        let is_choice = is_expanded && value[0].is_string();
        let load =
            |value: &Value| value.as_str().map_or(Ok(value.clone()), |text| loaded(text, folder).map(Value::from));
        let choices = if is_choice { items(value) } else { std::slice::from_ref(value) };
        let choices: Vec<Value> = choices.iter().map(load).collect::<Result<_>>()?;
        ensure!(
            sets.len() * choices.len() <= MAX_COMBINATIONS,
            "a test's lists make over {MAX_COMBINATIONS} cases; split it"
        );
        let with =
            |set: &Variables, choice: &Value| set.clone().into_iter().chain([(name.clone(), choice.clone())]).collect();
        sets = sets.iter().flat_map(|set| choices.iter().map(move |choice| with(set, choice))).collect();
    }
    // A variable may itself be a template over the others.
    for set in &mut sets {
        for name in all.keys() {
            if let Some(template) = set[name].as_str().filter(|text| text.contains("{{")) {
                set[name] = render(template, set)?.into();
            }
        }
    }
    Ok(sets)
}

fn templates(config: &Value, folder: &str) -> Result<Vec<String>> {
    let mut templates = Vec::new();
    for prompt in items(&config["prompts"]) {
        let written = text(prompt.get("raw").or(prompt.get("id")).unwrap_or(prompt))?;
        // A prompt that is one word with a file's ending is a file, with or without `file://`.
        let is_bare_path = !written.contains([' ', '{', ':'])
            && matches!(paths::extension(&written), "txt" | "md" | "json" | "yaml" | "js" | "py");
        let written = if is_bare_path { format!("file://{written}") } else { written };
        let template = loaded(&written, folder)?.replace("\r\n", "\n");
        let separator = if written.starts_with("file://") && written.ends_with(".txt") { "\n---\n" } else { "\0" };
        templates.extend(template.split(separator).map(|part| part.trim().to_owned()));
    }
    Ok(if templates.is_empty() { vec![ONLY_VARIABLE.into()] } else { templates })
}

const ONLY_VARIABLE: &str = "{{prompt}}";

pub fn cases(config: &Value, folder: &str) -> Result<Vec<Case>> {
    let (defaults, templates, mut cases) = (&config["defaultTest"], templates(config, folder)?, Vec::new());
    ensure!(!defaults.is_string(), "`defaultTest` must be written out, not name another file");
    [config, defaults].into_iter().try_for_each(refuse_unsupported)?;
    for test in items(&config["tests"]) {
        test.as_object().context("`tests` must list the tests themselves, not name other files")?;
        refuse_unsupported(test)?;
        ensure!(
            test.get("prompts").is_none(),
            "skillstats cannot honour a test's own `prompts`; give it a file of its own"
        );
        let option = |name: &str| test["options"].get(name).unwrap_or(&defaults["options"][name]);
        let inherited = if *option("disableDefaultAsserts") == true { &[] } else { items(&defaults["assert"]) };
        let sets = variable_sets(test, defaults, folder)?;
        let name = test["description"].as_str().filter(|_| templates.len() * sets.len() == 1);
        for mut variables in sets {
            if variables.len() == 1 && templates == [ONLY_VARIABLE] {
                variables.extend(variables.values().next().map(|only| ("prompt".into(), only.clone())));
            }
            for template in &templates {
                let [prefix, suffix] = ["prefix", "suffix"].map(|name| option(name).as_str().unwrap_or_default());
                let prompt = render(&format!("{prefix}{template}{suffix}"), &variables)?;
                let assertions = inherited.iter().chain(items(&test["assert"]));
                let checks =
                    assertions.map(|assertion| checks(assertion, &variables, folder)).collect::<Result<Vec<_>>>()?;
                cases.push(Case::new(name, &prompt, checks.into_iter().flatten().collect()));
            }
        }
    }
    Ok(cases)
}

fn checks(assertion: &Value, variables: &Variables, folder: &str) -> Result<Vec<Check>> {
    let (kind, value) = (assertion["type"].as_str().unwrap_or_default(), &assertion["value"]);
    let filled = |value: &Value| render(&loaded(&text(value)?, folder)?, variables);
    let skill = |one: &Value| {
        let name = filled(one.get("name").or(one.get("pattern")).unwrap_or(one))?;
        // A maximum alone sets no minimum.
        let (least, most) = (one["min"].as_u64(), one["max"].as_u64());
        let times = least.unwrap_or(most.is_none().into())..=most.unwrap_or(u64::MAX);
        Ok(Check::Activates(SkillPattern::new(&name)?, if kind == "skill-used" { times } else { NEVER }))
    };
    let checks = match kind {
        // With no weight, an assertion cannot fail.
        _ if assertion["weight"] == json!(0) => return Ok(vec![Check::Unjudged]),
        "skill-used" | "not-skill-used" => items(value).iter().map(skill).collect::<Result<_>>()?,
        "icontains" | "not-icontains" => vec![Check::Mentions(filled(value)?, kind == "icontains")],
        "contains" => vec![Check::Matches(regex(&regex::escape(&filled(value)?))?)],
        "regex" => vec![Check::Matches(regex(&filled(value)?)?)],
        _ => {
            ensure!(assertion.get("$ref").is_none(), "skillstats cannot honour `$ref`; write the assertion out");
            return Ok(vec![Check::Unjudged]);
        }
    };
    refuse_unsupported(assertion).map(|()| checks)
}
