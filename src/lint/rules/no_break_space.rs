use super::{Check, Finding, Rule, Severity, Subject};

pub const RULE: Rule = Rule {
    name: "no-break-space",
    explanation: "The frontmatter has a no-break space where YAML needs an ordinary one, as happens to text pasted from a web page or a \
        word processor. It looks the same, but the field is lost. Type the space again.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let finding = Finding::new(
        Severity::Error,
        "this line has a no-break space (U+00A0) in place of a space, so its field is lost",
        "replace it with an ordinary space",
    );
    skill.document.line_with_no_break_space().map(|line| skill.at_frontmatter(line, finding)).into_iter().collect()
}
