//! Why the sessions that were read may not be all that there were.

use crate::agents::{Agent, AgentSet};
use crate::verdicts::removal::Obstacle;

/// Each gap with the agent whose sessions it is in, or with none if it may be in anybody's.
#[derive(Clone, Default)]
pub struct Gaps(pub Vec<(Option<Agent>, Obstacle)>);

impl Gaps {
    /// For a source of every agent's sessions that was left out, if it has any.
    pub fn unread(has_sessions: bool, source: &'static str) -> Self {
        Self(Vec::from_iter(has_sessions.then_some((None, Obstacle::SessionsNotRead(source)))))
    }

    /// The first that could hide a use of a skill that these agents see.
    pub fn affecting(&self, agents: AgentSet) -> Option<&Obstacle> {
        self.0.iter().find(|(agent, _)| agent.is_none_or(|agent| agents.allows(agent))).map(|(_, gap)| gap)
    }
}
