use super::{Check, Finding, Rule, Severity, Subject};

pub const RULE: Rule = Rule {
    name: "not-invocable",
    explanation: "`disable-model-invocation: true` keeps the model from starting the skill, and `user-invocable: false` keeps the user from it. \
        With both, nobody can. Remove one. A skill whose files another skill or a hook reads by path is left alone.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let is_shut = skill.document.flag("disable-model-invocation") == Some(true)
        && skill.document.flag("user-invocable") == Some(false);
    let finding = || {
        Finding::new(
            Severity::Warning,
            "neither the model nor the user can start this skill",
            "remove `disable-model-invocation` or `user-invocable`",
        )
    };
    (is_shut && !skill.is_reached_from_outside())
        .then(|| skill.at_key("user-invocable", finding()))
        .into_iter()
        .collect()
}
