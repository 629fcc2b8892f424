//! skill-creator's trigger sets and its `evals.json`.

use anyhow::{Context, Result};
use serde_json::Value;

use super::{items, text};
use crate::eval::case::{Case, Check, NEVER, SOME, SkillPattern};

const NO_SKILL: &str = "it does not say which skill it tests; add --skill NAME, or keep it inside the skill's folder";

pub fn triggers(set: &Value, skill: Option<&str>) -> Result<Vec<Case>> {
    let case = |query: &Value| {
        let should_trigger =
            query["should_trigger"].as_bool().context("each query needs `should_trigger`, true or false")?;
        let check =
            Check::Activates(SkillPattern::new(skill.context(NO_SKILL)?)?, if should_trigger { SOME } else { NEVER });
        Ok(Case { is_trigger_query: true, ..Case::new(None, &text(&query["query"])?, vec![check]) })
    };
    items(set).iter().map(case).collect()
}

pub fn evals(set: &Value, skill: Option<&str>) -> Result<Vec<Case>> {
    let skill = set["skill_name"].as_str().or(skill).context(NO_SKILL)?;
    let case = |eval: &Value| {
        let prose = ["expectations", "assertions", "expected_output"].into_iter().flat_map(|key| items(&eval[key]));
        let checks =
            [Check::Activates(SkillPattern::new(skill)?, SOME)].into_iter().chain(prose.map(|_| Check::Unjudged));
        let name = text(&eval["id"]).ok().map(|id| format!("eval-{id}"));
        Ok(Case::new(name.as_deref(), &text(&eval["prompt"]).context("each eval needs a `prompt`")?, checks.collect()))
    };
    items(&set["evals"]).iter().map(case).collect()
}
