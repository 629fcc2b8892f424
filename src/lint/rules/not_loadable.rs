use super::{Check, Finding, Rule, Severity, Whole};
use crate::skills::{Stray, StrayKind};

pub const RULE: Rule = Rule {
    name: "not-loadable",
    explanation: "Claude Code loads only `skills/NAME/SKILL.md`. It never sees a lower-case `skill.md`, or a skill in `skills/group/NAME/`. \
        Rename the file or move the folder up.",
    check: Check::Whole(check),
};

fn check(whole: &Whole) -> Vec<Finding> {
    let finding = |stray: &Stray| {
        let (message, cure) = match stray.kind {
            StrayKind::WrongCase => {
                ("the file's name is in the wrong case, so the skill never loads", "rename it to SKILL.md")
            }
            StrayKind::TooDeep => ("the skill is nested too deep to load", "move its folder directly under skills/"),
            StrayKind::BrokenLink => return None,
        };
        Some(Finding::new(Severity::Error, message, cure).about_stray(stray))
    };
    whole.inventory.strays.iter().filter_map(finding).collect()
}
