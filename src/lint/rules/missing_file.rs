use super::{Check, Finding, Rule, Severity, Subject};
use crate::phrase;

pub const RULE: Rule = Rule {
    name: "missing-file",
    explanation: "History shows the agent looking for a file that the skill does not have. Add it, or reword whatever suggests that it exists.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let mut missed: Vec<_> = skill.files.iter().filter(|row| row.is_missed() && row.is_authored()).collect();
    if !missed.is_empty() {
        let reported = super::broken_reference::broken(skill);
        missed.retain(|row| reported.iter().all(|(path, _)| *path != row.file));
    }
    let finding = |times| {
        Finding::new(
            Severity::Warning,
            format!("the agent looked for this file {} and it is not there", phrase::count(times, "time")),
            "add it, or reword what suggests it",
        )
    };
    missed.into_iter().map(|row| skill.at(&row.file, None, finding(row.missing))).collect()
}
