use super::{Check, Finding, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "long-compatibility",
    explanation: "The specification allows `compatibility` 500 characters. Move the detail into the body.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let length =
        skill.document.text_of("compatibility").map(|text| text.chars().count()).filter(|length| *length > 500);
    let finding = |length| {
        Finding::new(
            skill.portability(),
            format!("compatibility has {length} characters, and 500 are allowed"),
            "move the detail into the body",
        )
    };
    length.map(|length| skill.at_key("compatibility", finding(length))).into_iter().collect()
}
