//! One thing that happened to a skill.

use std::sync::Arc;

use super::sessions::Session;
use crate::episode::Episode;
use crate::observation::{Observation, Origin};
use crate::skills::Identity;
use crate::words::Context;

/// Sixteen hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId([u8; 16]);

impl EventId {
    pub(super) fn of(parts: [&str; 4]) -> Self {
        let hash = parts.iter().fold(0, |seed, part| xxhash_rust::xxh3::xxh3_64_with_seed(part.as_bytes(), seed));
        Self(std::array::from_fn(|digit| b"0123456789abcdef"[(hash >> (60 - 4 * digit)) as usize & 15]))
    }

    pub fn as_str(&self) -> &str {
        std::str::from_utf8(&self.0).unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub struct Event<'a> {
    pub id: EventId,
    pub seen: &'a Observation,
    pub origin: &'a Origin,
    pub session: Arc<Session>,
    pub skill: Arc<Identity>,
    pub file: Option<&'a str>,
    /// The version of the plugin that the path was in, or empty.
    pub version: &'a str,
    pub context: Context,
    pub activation: Option<EventId>,
    pub chars: Option<u32>,
    /// What followed an activation, unless its transcript was gone before episodes were kept.
    pub episode: Option<&'a Episode>,
}

impl Event<'_> {
    /// Whether this shows a file being put to use, as opposed to being worked on.
    pub fn is_load(&self) -> bool {
        self.seen.outcome.happened()
            && self.seen.kind.loads()
            && matches!(self.context, Context::Active | Context::Direct)
    }
}

#[derive(Default)]
pub struct Events<'a> {
    /// In order of time.
    pub events: Vec<Event<'a>>,
    pub sessions: Vec<Arc<Session>>,
    /// Skills known only by a name that was asked for.
    pub unplaced_skills: Vec<Arc<Identity>>,
}
