use super::{Check, Finding, Rule, Severity, Subject, Whole};
use crate::skills::StrayKind;

pub const RULE: Rule = Rule {
    name: "broken-symlink",
    explanation: "A skill, or a file in one, is a symbolic link to something that is gone. Point the link at the new place, or remove it.",
    check: Check::Both(check, check_folders),
};

fn finding() -> Finding {
    Finding::new(Severity::Error, "this link leads nowhere", "point it at the new place, or remove it")
}

fn check(skill: &Subject) -> Vec<Finding> {
    skill.broken_links.iter().map(|file| skill.at(file, None, finding())).collect()
}

fn check_folders(whole: &Whole) -> Vec<Finding> {
    whole
        .inventory
        .strays()
        .filter(|stray| stray.kind == StrayKind::BrokenLink)
        .map(|stray| finding().about_stray(stray))
        .collect()
}
