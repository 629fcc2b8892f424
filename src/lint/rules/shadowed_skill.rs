use super::{Check, Finding, Rule, Severity, Subject};

pub const RULE: Rule = Rule {
    name: "shadowed-skill",
    explanation: "Another skill has the same name and wins: managed beats personal, and personal beats project. This one never loads. \
        Rename or remove one of them.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let winner = skill.entries().iter().find_map(|entry| skill.inventory.get(entry.shadowed_by.as_ref()?));
    let Some((winner, installed)) = winner.and_then(|winner| Some((&winner.identity, winner.installed.as_ref()?)))
    else {
        return Vec::new();
    };
    let message = format!(
        "the {} skill in {} has the same name, and wins",
        winner.scope,
        skill.inventory.locations().abbreviate(installed.root())
    );
    vec![skill.at_key("name", Finding::new(Severity::Warning, message, "rename or remove one of them"))]
}
