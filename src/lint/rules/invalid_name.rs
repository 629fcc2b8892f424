use super::{Check, Finding, Rule, Subject};
use crate::lint::Profile;

pub const RULE: Rule = Rule {
    name: "invalid-name",
    explanation: "The specification requires a `name` of 1 to 64 lower-case letters, digits and single inner hyphens. Claude Code goes by \
        the folder and accepts any. Write `release-check`, not `Release_Check`.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
    let message = match skill.document.text_of("name") {
        Some(name) if name.chars().count() > 64 || !name.split('-').all(is_word) => {
            format!("`{name}` is not a portable name")
        }
        None if skill.has_fields()
            && skill.profile == Profile::Spec
            && !skill.document.fields.get("name").is_some_and(|name| name.is_number()) =>
        {
            "there is no name".into()
        }
        _ => return Vec::new(),
    };
    vec![skill.at_key(
        "name",
        Finding::new(skill.portability(), message, "use up to 64 lower-case letters, digits and single hyphens"),
    )]
}
