use super::{Check, Finding, Rule, Severity, Subject};
use crate::frontmatter::Syntax;

pub const RULE: Rule = Rule {
    name: "invalid-yaml",
    explanation: "The frontmatter is not valid YAML. Claude Code repairs an unquoted `: ` or bracket in a value, so that is only a note \
        unless the profile is `spec`. Anything else loses every field. Write `description: 'Use when: asked'`, with the quotes.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let (fault, severity, consequence) = match &skill.document.syntax {
        _ if skill.document.line_with_no_break_space().is_some() => return Vec::new(),
        Syntax::Invalid(fault) => (fault, Severity::Error, "every field is lost"),
        Syntax::Repaired(fault) => (fault, skill.portability(), "Claude Code accepts this, but other agents may not"),
        _ => return Vec::new(),
    };
    let finding = Finding::new(
        severity,
        format!("invalid YAML: {}", fault.message),
        format!("{consequence}; check the quotes and indentation"),
    );
    vec![skill.at_frontmatter(fault.line, finding)]
}
