//! A skill that is listed and was never used, and what can be done about it.

use foldhash::HashMap;
use serde::Serialize;

use crate::skills::SkillId;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct UnusedSkill {
    pub skill: String,
    pub scope: String,
    pub listing_tokens: u64,
    pub sessions_offered: u64,
    pub listing_total: Option<u64>,
    /// Sessions that could have used it, in all history.
    pub chances: u64,
    /// It had enough chances, and nothing relies on it.
    pub idle: bool,
    pub relied_on_by: Option<String>,
    pub description_dropped: bool,
    pub plugin: Option<String>,
    pub advice: String,
    #[serde(skip)]
    pub fate: Fate,
    pub skill_id: SkillId,
}

/// What can be done about an unused skill, in the order that output has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Hide,
    DisablePlugin,
    /// Idle, but the client can only switch it off along with what is still wanted, or not at all.
    Stays,
    ReliedOn,
    TooEarly,
}

pub type Unused = HashMap<SkillId, UnusedSkill>;

impl UnusedSkill {
    pub fn can_go(&self) -> bool {
        matches!(self.fate, Fate::Hide | Fate::DisablePlugin)
    }
}
