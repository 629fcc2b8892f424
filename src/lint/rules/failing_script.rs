use super::{Check, Finding, Rule, Severity, Subject};

pub const RULE: Rule = Rule {
    name: "failing-script",
    explanation: "History shows a script failing in most of its runs, and at least twice. Runs with no known outcome count as runs. `skillstats profile NAME` shows the errors. \
        Mend the script, or the way that `SKILL.md` says to call it.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let failing = skill.files.iter().filter(|row| row.on_disk && row.fails_often() && row.failure_rate() > 0.5);
    let finding = |failures| {
        Finding::new(
            Severity::Warning,
            format!("this script {failures}"),
            "mend it, or the way that SKILL.md says to call it",
        )
    };
    failing.map(|row| skill.at(&row.file, None, finding(row.failures_in_words()))).collect()
}
