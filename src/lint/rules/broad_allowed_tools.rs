use super::{Check, Finding, Rule, Severity, Subject};
use regex::Regex;
use std::sync::LazyLock;

pub const RULE: Rule = Rule {
    name: "broad-allowed-tools",
    explanation: "`allowed-tools` approves every shell command without asking, for as long as the skill is active. Name the commands that it \
        needs, as in `Bash(git status:*)`.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    static BROAD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"[\s,"](Bash(?:\(:?\*(?::\*)?\))?)[\s,"]|^\[?"(\*)""#).unwrap());
    let tools = skill
        .document
        .fields
        .get("allowed-tools")
        .map(|tools| tools.to_string().replace("\\n", " "))
        .unwrap_or_default();
    let finding = || {
        Finding::new(
            Severity::Warning,
            "this approves every shell command without asking",
            "name the commands, as in Bash(git status:*)",
        )
    };
    BROAD.is_match(&tools).then(|| skill.at_key("allowed-tools", finding())).into_iter().collect()
}
