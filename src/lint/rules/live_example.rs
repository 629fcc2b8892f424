use super::{Check, Finding, Rule, Severity, Subject};
use crate::lint::passages::passages;
use crate::skills::MANIFEST;
use regex::Regex;
use std::sync::LazyLock;

pub const RULE: Rule = Rule {
    name: "live-example",
    explanation: "Claude Code runs every !`command` in `SKILL.md` as the skill loads, even one in a block of code that is only meant as an \
        example. If it fails, the skill does not load. Move the example to a file of its own, or put a space after the `!`.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:^|\s)(!`[^`\s][^`]*`)").unwrap());
    if !skill.document.body().contains("!`") {
        return Vec::new();
    }
    let in_examples = passages(&skill.document.text).filter(|line| {
        line.fence.is_some_and(|language| {
            line.is_introduced_as_example || matches!(language, "markdown" | "md" | "mdx" | "yaml")
        })
    });
    let finding = || {
        Finding::new(
            Severity::Warning,
            "this example runs whenever the skill loads",
            "move it to a file of its own, or put a space after the `!`",
        )
    };
    let commands = in_examples.filter_map(|line| Some((line.number, COMMAND.captures(line.text)?.get(1)?)));
    commands.take(1).map(|(line, command)| skill.at_words(MANIFEST, line, command.as_str(), finding())).collect()
}
