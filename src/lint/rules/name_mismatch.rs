use super::{Check, Finding, Rule, Subject};
use crate::paths;
use unicode_normalization::UnicodeNormalization;

pub const RULE: Rule = Rule {
    name: "name-mismatch",
    explanation: "The `name` differs from the folder's. Claude Code answers to both, but the specification requires them to be equal. \
        Rename one of them.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let root = skill.installed.root();
    let is_folders =
        |name: &str| [root, &skill.installed.real_root].iter().any(|folder| paths::name(folder).nfkc().eq(name.nfkc()));
    let Some(name) = skill.document.text_of("name").filter(|name| !is_folders(name)) else { return Vec::new() };
    let message = format!("the name `{name}` is not the folder's, `{}`", paths::name(root));
    vec![skill.at_key("name", Finding::new(skill.portability(), message, "rename one to match the other"))]
}
