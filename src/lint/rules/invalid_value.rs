use super::{Check, Finding, Rule, Severity, Subject};
use crate::lint::Profile;
use serde_json::Value;

pub const RULE: Rule = Rule {
    name: "invalid-value",
    explanation: "A field has a value that the client cannot use, such as `disable-model-invocation: maybe`, or a `context` other than `fork`. \
        The message names the values that work. With `--profile spec`, `metadata` must map text to text, and `allowed-tools` and `compatibility` must be text.",
    check: Check::Skill(check),
};

/// The specification's own types, which are stricter than the client's.
fn specified(key: &str, value: &Value) -> Option<&'static str> {
    match key {
        "metadata" if !value.as_object().is_some_and(|map| map.values().all(Value::is_string)) => {
            Some("a map in which every value is text; put numbers in quotes")
        }
        "allowed-tools" if !value.is_string() => Some("one text, with spaces between the tools"),
        "compatibility" if value.as_str().is_none_or(|text| text.trim().is_empty()) => Some("text"),
        _ => None,
    }
}

fn wanted(skill: &Subject, key: &str, value: &Value) -> Option<&'static str> {
    let is_one_of =
        |choices: &[&str]| value.as_str().is_some_and(|text| choices.contains(&text.to_lowercase().as_str()));
    let (is_right, wanted) = match key {
        _ if value.is_null() => return None,
        "disable-model-invocation" | "user-invocable" | "background" => {
            (skill.document.flag(key).is_some(), "true or false")
        }
        "when_to_use" => {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            (!items.iter().any(Value::is_object), "text, or a list of texts; put any that has `: ` in quotes")
        }
        "description" | "compatibility" | "model" | "agent" => (!value.is_array() && !value.is_object(), "text"),
        "allowed-tools" | "disallowed-tools" | "paths" => (value.is_string() || value.is_array(), "text or a list"),
        "metadata" | "hooks" => (value.is_object(), "a map of keys and values"),
        "context" => (is_one_of(&["fork", "inline"]), "inline, or fork to run it in a subagent"),
        "effort" => {
            (value.is_u64() || is_one_of(&["low", "medium", "high", "xhigh", "max"]), "low, medium, high, xhigh or max")
        }
        "shell" => (is_one_of(&["bash", "powershell"]), "bash or powershell"),
        _ => return None,
    };
    (!is_right).then_some(wanted)
}

fn check(skill: &Subject) -> Vec<Finding> {
    let finding = |(key, value): (&String, &Value)| {
        let by_specification = specified(key, value).filter(|_| skill.profile == Profile::Spec);
        let severity = match key.as_str() {
            _ if by_specification.is_some() => Severity::Error,
            "description" => Severity::Error,
            "compatibility" | "metadata" => skill.portability(),
            _ => Severity::Warning,
        };
        Some(skill.at_key(
            key,
            Finding::new(
                severity,
                format!("`{key}` cannot take this value"),
                format!("make it {}", by_specification.or_else(|| wanted(skill, key, value))?),
            ),
        ))
    };
    skill.document.fields.iter().filter_map(finding).collect()
}
