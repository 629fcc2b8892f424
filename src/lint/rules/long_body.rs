use super::{Check, Finding, Rule, Severity, Subject};
use crate::skills::MANIFEST;

pub const RULE: Rule = Rule {
    name: "long-body",
    explanation: "The body is over 500 lines, and all of it enters the context at every activation. Move what is seldom needed into a \
        file of its own, and point to that.",
    check: Check::Skill(check),
};

const ADVISED_LINES: usize = 500;

fn check(skill: &Subject) -> Vec<Finding> {
    let lines = memchr::memchr_iter(b'\n', skill.document.body().trim().as_bytes()).count() + 1;
    let finding = || {
        Finding::new(
            Severity::Warning,
            format!("the body has {lines} lines, and {ADVISED_LINES} are advised"),
            "move what is seldom needed into references",
        )
    };
    (lines > ADVISED_LINES).then(|| skill.at(MANIFEST, Some(ADVISED_LINES + 1), finding())).into_iter().collect()
}
