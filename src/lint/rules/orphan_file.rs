use super::{Check, Finding, Rule, Severity, Subject};
use crate::words::Verdict;

pub const RULE: Rule = Rule {
    name: "orphan-file",
    explanation: "Nothing leads to the file: not `SKILL.md`, a file that it leads to, the plugin or a sibling skill. The agent will not find it. \
        Point to it or delete it.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let finding =
        || Finding::new(Severity::Warning, "nothing leads to this file", "point to it from SKILL.md, or delete it");
    skill
        .files
        .iter()
        .filter(|row| row.verdict == Verdict::Orphan)
        .map(|row| skill.at(&row.file, None, finding()))
        .collect()
}
