//! What the user has asked history to forget, applied to every reading of a transcript.

use foldhash::HashMap;

use crate::calendar::Instant;
use crate::transcripts::Transcript;

/// Everything before a time is forgotten: in all sessions, or in some.
#[derive(Default)]
pub struct Forgetting {
    pub before: Option<Instant>,
    pub sessions: HashMap<String, Instant>,
}

impl Forgetting {
    pub fn covers(&self, session: &str, time: Instant) -> bool {
        Some(time) < self.limit(session)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.before.is_none() && self.sessions.is_empty()
    }

    fn limit(&self, session: &str) -> Option<Instant> {
        self.before.max(self.sessions.get(session).copied())
    }

    pub fn apply(&self, transcript: &mut Transcript) {
        if self.is_empty() {
            return;
        }
        let origins = std::mem::take(&mut transcript.origins);
        let mut observations = std::mem::take(&mut transcript.observations);
        observations.retain(|seen| !self.covers(&origins[seen.origin as usize].session, seen.time));
        for seen in &mut observations {
            seen.origin = transcript.intern(origins[seen.origin as usize].clone());
        }
        transcript.observations = observations;
        transcript.listings.retain(|listing| !self.covers(&listing.session, listing.time));
        transcript.spans.retain(|span| !self.covers(&span.session, span.end));
        for span in &mut transcript.spans {
            span.start = span.start.max(self.limit(&span.session).unwrap_or(span.start));
        }
    }
}
