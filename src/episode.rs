//! What the agent did between an activation and the end of that turn, in counts. No words are in it.

use crate::calendar::Timestamp;
use crate::words::{Ended, ErrorClass};

#[derive(Clone, Debug, PartialEq)]
pub struct Episode {
    pub requests: u32,
    pub calls: u32,
    pub errors: Vec<ToolError>,
    /// Unknown if no request recorded any.
    pub usage: Option<Usage>,
    /// When the last thing in it happened.
    pub last_time: Timestamp,
    pub ended: Ended,
    pub subagents: u32,
    pub subagent_tokens: Option<u64>,
    /// Listings and searches of the skill's own folder.
    pub lookups: u32,
    pub scratch_scripts: u32,
    pub scratch_chars: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub output: u64,
    /// What was not read from the cache.
    pub input: u64,
    pub cached: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolError {
    pub call: String,
    pub time: Timestamp,
    pub tool: String,
    pub class: ErrorClass,
    /// The missing command or module, or the skill's script.
    pub subject: Option<String>,
}

impl Default for Episode {
    fn default() -> Self {
        Self {
            requests: 0,
            calls: 0,
            errors: Vec::new(),
            usage: None,
            last_time: 0,
            ended: Ended::End,
            subagents: 0,
            subagent_tokens: None,
            lookups: 0,
            scratch_scripts: 0,
            scratch_chars: 0,
        }
    }
}

impl Default for ToolError {
    fn default() -> Self {
        Self { call: String::new(), time: 0, tool: String::new(), class: ErrorClass::Exit, subject: None }
    }
}

impl Usage {
    /// Some models report only zeros, which says nothing.
    pub fn if_recorded(self) -> Option<Self> {
        Some(self).filter(|usage| *usage != Self::default())
    }

    /// Some clients record only the output.
    pub fn if_input_is_known(self) -> Option<Self> {
        Some(self).filter(|usage| usage.input > 0 || usage.cached > 0)
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            output: self.output.saturating_add(other.output),
            input: self.input.saturating_add(other.input),
            cached: self.cached.saturating_add(other.cached),
        }
    }
}
