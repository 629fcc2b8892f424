use super::{Check, Finding, Rule, Severity, Subject};

pub const RULE: Rule = Rule {
    name: "missing-description",
    explanation: "There is no `description`, so the model sees only the body's first line when it decides whether to use the skill. \
        Add one that says what the skill does and when to use it.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let document = skill.document;
    let is_blank = document
        .fields
        .get("description")
        .is_none_or(|value| value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()));
    let is_misspelt =
        document.fields.keys().any(|key| super::unknown_field::misspelling_of(key) == Some("description"));
    if !skill.has_fields() || !is_blank || is_misspelt {
        return Vec::new();
    }
    let is_needed = document.flag("disable-model-invocation") != Some(true) && document.when_to_use().is_none();
    let severity = if is_needed { skill.portability().min(Severity::Warning) } else { skill.portability() };
    vec![skill.at_key(
        "description",
        Finding::new(severity, "there is no description", "say what the skill does and when to use it"),
    )]
}
