//! The list of agents, and handles to them.

use std::fmt;
use std::ops::Deref;

use super::client::Client;
use super::{claude, codex, copilot, cursor, gemini, opencode, pi};

/// The first is the one assumed for a transcript or folder that could be anybody's.
const CLIENTS: &[&dyn Client] = &[
    &claude::Claude,
    &codex::Codex,
    &opencode::OpenCode,
    &gemini::Gemini,
    &copilot::Copilot,
    &pi::Pi,
    &cursor::Cursor,
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Agent(u8);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AgentSet(u32);

impl Agent {
    pub const DEFAULT: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..CLIENTS.len() as u8).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|agent| agent.as_str() == name)
    }

    /// Whose transcript starts with these lines. Only a file that the user named has to be guessed at.
    pub fn guess(start: &[u8]) -> Self {
        let mut records = start.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        let first = records.next().unwrap_or_default();
        Self::all().find(|agent| agent.recognises(&first)).unwrap_or(Self::DEFAULT)
    }

    pub fn as_str(self) -> &'static str {
        self.facts().name
    }
}

impl std::str::FromStr for Agent {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::named(name).ok_or_else(|| format!("the agent `{name}` is unknown; upgrade skillstats"))
    }
}

impl Deref for Agent {
    type Target = dyn Client;

    fn deref(&self) -> &Self::Target {
        CLIENTS[usize::from(self.0)]
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl serde::Serialize for Agent {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> serde::Deserialize<'de> for Agent {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl AgentSet {
    pub fn contains(self, agent: Agent) -> bool {
        self.0 & (1 << agent.0) != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// A skill that is installed for no agent in particular may be any agent's.
    pub fn allows(self, agent: Agent) -> bool {
        self.is_empty() || self.contains(agent)
    }

    pub fn iter(self) -> impl Iterator<Item = Agent> {
        Agent::all().filter(move |agent| self.contains(*agent))
    }

    /// Reads the form that tables hold: names with commas between.
    pub fn parse(names: &str) -> Self {
        names.split(',').filter_map(Agent::named).collect()
    }

    /// The form that tables hold; nothing for the empty set.
    pub fn to_text(self) -> Option<String> {
        (!self.is_empty()).then(|| self.iter().map(Agent::as_str).collect::<Vec<_>>().join(","))
    }
}

impl Extend<Agent> for AgentSet {
    fn extend<Agents: IntoIterator<Item = Agent>>(&mut self, agents: Agents) {
        agents.into_iter().for_each(|agent| self.0 |= 1 << agent.0);
    }
}

impl FromIterator<Agent> for AgentSet {
    fn from_iter<Agents: IntoIterator<Item = Agent>>(agents: Agents) -> Self {
        let mut set = Self::default();
        set.extend(agents);
        set
    }
}

impl serde::Serialize for AgentSet {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_text().serialize(serializer)
    }
}

impl<'de> serde::Deserialize<'de> for AgentSet {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<String>::deserialize(deserializer)?.as_deref().map(Self::parse).unwrap_or_default())
    }
}
