use super::{Check, Finding, Rule, Severity, Subject};
use crate::phrase;

pub const RULE: Rule = Rule {
    name: "too-large-file",
    explanation: "History shows reads of a file being refused or cut short for its size. Split it, or tell the agent to search it.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let finding = |reads| {
        Finding::new(
            Severity::Warning,
            format!("{} of this file went over the size limit", phrase::count(reads, "read")),
            "split it, or tell the agent to search it",
        )
    };
    skill
        .files
        .iter()
        .filter(|row| row.on_disk && row.too_large > 0)
        .map(|row| skill.at(&row.file, None, finding(row.too_large)))
        .collect()
}
