use super::{Check, Finding, Rule, Severity, Subject};

pub const RULE: Rule = Rule {
    name: "long-description",
    explanation: "The specification allows a description 1,024 characters. Claude Code cuts `description` plus `when_to_use` at 1,536, \
        so triggers written after that are never seen. Put the triggers first, and move the rest into the body.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let Some(own) = skill.document.text_of("description").map(|text| text.chars().count()) else { return Vec::new() };
    let listed = skill.document.listed_description().chars().count();
    let limit =
        skill.entries().iter().filter_map(|entry| entry.settings.description_limit()).min().unwrap_or(usize::MAX);
    let is_cut = listed > limit;
    let message = match () {
        _ if is_cut => {
            format!("the description takes {listed} characters, and the listing cuts it at {limit}")
        }
        _ if own > 1024 => format!("the description has {own} characters, and the specification allows 1024"),
        _ => return Vec::new(),
    };
    let severity = if own > 1024 { skill.portability() } else { Severity::Note }.min(if is_cut {
        Severity::Warning
    } else {
        Severity::Note
    });
    vec![
        skill.at_key(
            "description",
            Finding::new(severity, message, "keep the triggers, and move the rest into the body"),
        ),
    ]
}
