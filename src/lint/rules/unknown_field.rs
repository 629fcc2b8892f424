use super::{Check, Finding, Rule, Severity, Subject};
use crate::lint::Profile;
use crate::skills::MANIFEST;

pub const RULE: Rule = Rule {
    name: "unknown-field",
    explanation: "A frontmatter key is not one that the client reads, so it does nothing. A near miss of a real key, such as `allowed_tools` \
        for `allowed-tools`, is a warning. Keys of your own belong under `metadata`.",
    check: Check::Skill(check),
};

const SPECIFIED: [&str; 6] = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];
const CLAUDE_ONLY: [&str; 14] = [
    "when_to_use",
    "argument-hint",
    "arguments",
    "disable-model-invocation",
    "user-invocable",
    "disallowed-tools",
    "model",
    "effort",
    "context",
    "agent",
    "background",
    "hooks",
    "paths",
    "shell",
];

pub fn misspelling_of(key: &str) -> Option<&'static str> {
    let bare = |key: &str| key.to_lowercase().replace(['-', '_', ' '], "");
    // Short keys a letter apart, such as `mode` and `model`, are different words.
    let is_near = |known: &&str| strsim::osa_distance(&bare(key), &bare(known)) <= usize::from(known.len() > 6);
    let mut known = SPECIFIED.into_iter().chain(CLAUDE_ONLY);
    if known.clone().any(|known| known == key) { None } else { known.find(is_near) }
}

fn check(skill: &Subject) -> Vec<Finding> {
    let finding = |key: &str| match misspelling_of(key).filter(|meant| !skill.document.fields.contains_key(*meant)) {
        Some(meant) => Some(Finding::new(
            // Asking for the default in the wrong words changes nothing.
            if meant == "user-invocable" && skill.document.flag(key) == Some(true) {
                skill.portability()
            } else {
                skill.portability().min(Severity::Warning)
            },
            format!("`{key}` is not a field, so it is ignored"),
            format!("write `{meant}`"),
        )),
        None if !CLAUDE_ONLY.contains(&key) => Some(Finding::new(
            skill.portability(),
            format!("`{key}` is not a field, so it is ignored"),
            "move it under `metadata`",
        )),
        None => (skill.profile == Profile::Spec).then(|| {
            Finding::new(
                Severity::Error,
                format!("only Claude Code reads `{key}`"),
                "remove it, or use --profile claude",
            )
        }),
    };
    let unspecified = skill.document.fields.keys().filter(|key| !SPECIFIED.contains(&key.as_str()));
    unspecified
        .filter_map(|key| Some(skill.at_words(MANIFEST, skill.document.line_of(key), key, finding(key)?)))
        .take(super::MOST_IN_A_FILE)
        .collect()
}
