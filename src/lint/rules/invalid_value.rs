use super::{Check, Finding, Rule, Severity, Subject};
use serde_json::Value;

pub const RULE: Rule = Rule {
    name: "invalid-value",
    explanation: "A field has a value that the client cannot use, such as `disable-model-invocation: maybe`, or a `context` other than `fork`. \
        The message names the values that work.",
    check: Check::Skill(check),
};

fn wanted(key: &str, value: &Value) -> Option<&'static str> {
    let is_one_of =
        |choices: &[&str]| value.as_str().is_some_and(|text| choices.contains(&text.to_lowercase().as_str()));
    let (is_right, wanted) = match key {
        _ if value.is_null() => return None,
        "disable-model-invocation" | "user-invocable" | "background" => {
            (value.is_boolean() || is_one_of(&["true", "false"]), "true or false")
        }
        "description" | "compatibility" | "when_to_use" | "model" | "agent" => {
            (!value.is_array() && !value.is_object(), "text")
        }
        "allowed-tools" | "disallowed-tools" | "paths" => (value.is_string() || value.is_array(), "text or a list"),
        "metadata" | "hooks" => (value.is_object(), "a map of keys and values"),
        "context" => (is_one_of(&["fork", "inline"]), "fork"),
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
        let severity = match key.as_str() {
            "description" => Severity::Error,
            "compatibility" | "metadata" => skill.portability(),
            _ => Severity::Warning,
        };
        Some(skill.at_key(
            key,
            Finding::new(
                severity,
                format!("`{key}` cannot take this value"),
                format!("make it {}", wanted(key, value)?),
            ),
        ))
    };
    skill.document.fields.iter().filter_map(finding).collect()
}
