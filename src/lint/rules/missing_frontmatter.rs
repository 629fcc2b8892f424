use super::{Check, Finding, Rule, Severity, Subject};
use crate::frontmatter::Syntax;
use crate::skills::MANIFEST;

pub const RULE: Rule = Rule {
    name: "missing-frontmatter",
    explanation: "`SKILL.md` does not start with frontmatter between two `---` lines. The skill still loads by name, but the model \
        sees no usable description and so never chooses it. Put `---` on the very first line, then `description: ...`, then `---`.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let (line, message, cure) = match &skill.document.syntax {
        Syntax::Absent if skill.document.text.trim_start_matches(['-', ' ']).starts_with('\r') => (
            1,
            "its lines end with a bare CR, so the frontmatter is not seen".into(),
            "save it with LF or CRLF line ends",
        ),
        Syntax::Absent => {
            (1, "there is no frontmatter".into(), "start the file with `---`, a `description:` line and `---`")
        }
        Syntax::Displaced { line } => {
            (*line, "the frontmatter does not start on the first line".into(), "remove what comes before `---`")
        }
        Syntax::Unclosed => (1, "the frontmatter is never closed".into(), "end it with a `---` line"),
        Syntax::Unreadable(cause) => (1, format!("the file cannot be read: {cause}"), "make it a readable text file"),
        _ => return Vec::new(),
    };
    vec![skill.at(MANIFEST, Some(line), Finding::new(Severity::Error, message, cure))]
}
