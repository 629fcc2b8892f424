//! An observation on its way to being an event.

use std::sync::Arc;

use crate::calendar::Timestamp;
use crate::episode::Episode;
use crate::observation::{Observation, Origin};
use crate::skills::Identity;

#[derive(Clone)]
pub(super) struct Draft<'a> {
    pub seen: &'a Observation,
    pub origin: &'a Origin,
    /// `None` for an activation that is known only by name so far.
    pub skill: Option<Arc<Identity>>,
    pub file: Option<&'a str>,
    pub version: &'a str,
    pub chars: Option<u32>,
    pub episode: Option<&'a Episode>,
    /// Timestamps step backwards, so order within a transcript goes by the latest time so far.
    pub order: (Timestamp, bool, usize),
}
