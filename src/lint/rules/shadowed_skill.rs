use super::{Check, Finding, Rule, Severity, Subject};
use crate::skills::Installed;
use crate::words::{Agent, Scope};

pub const RULE: Rule = Rule {
    name: "shadowed-skill",
    explanation: "Another skill has the same name and wins: managed beats personal, and personal beats project. This one never loads. \
        Rename or remove one of them.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let own = skill.identity;
    let is_claudes = |installed: &Installed| {
        !installed.is_command && installed.manifest.contains("/.claude/") || installed.agents.contains(&Agent::Claude)
    };
    let mut rivals = skill
        .inventory
        .installed()
        .filter(|(other, _)| other.scope < own.scope && other.name == own.name && own.scope <= Scope::Project);
    let Some((winner, installed)) = rivals.find(|(_, other)| is_claudes(other) && is_claudes(skill.installed)) else {
        return Vec::new();
    };
    let message = format!(
        "the {} skill in {} has the same name, and wins",
        winner.scope,
        skill.inventory.locations.abbreviate(installed.root())
    );
    vec![skill.at_key("name", Finding::new(Severity::Warning, message, "rename or remove one of them"))]
}
