use super::{Check, Finding, Rule, Severity, Whole};
use crate::skills::{Stray, StrayKind};

pub const RULE: Rule = Rule {
    name: "not-loadable",
    explanation: "Claude Code loads only `skills/NAME/SKILL.md`. It never sees a lower-case `skill.md`, or a skill in `skills/group/NAME/`. \
        Rename the file or move the folder up, or list the group under `skills` in a plugin's manifest. \
        A skill in a folder such as `_archived` or `disabled` was put away on purpose, and is left alone.",
    check: Check::Whole(check),
};

fn check(whole: &Whole) -> Vec<Finding> {
    let finding = |stray: &Stray| {
        let (message, cure) = match stray.kind {
            StrayKind::WrongCase => {
                ("the file's name is in the wrong case, so the skill never loads", "rename it to SKILL.md")
            }
            StrayKind::TooDeep => (
                "the skill is nested too deep to load",
                "move its folder directly under skills/, or list its group in the plugin's manifest",
            ),
            StrayKind::BrokenLink => return None,
        };
        Some(Finding::new(Severity::Error, message, cure).about_stray(stray))
    };
    whole.inventory.strays().filter_map(finding).collect()
}
