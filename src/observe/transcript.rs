//! All that is kept of one transcript.

use foldhash::{HashMap, HashSet};

use crate::agents::Agent;
use crate::observation::{Listing, Observation, Sessions, Skipped};

#[derive(Clone, Debug, PartialEq)]
pub struct Transcript {
    pub agent: Agent,
    pub sessions: Sessions,
    /// In the order of the calls.
    pub observations: Vec<Observation>,
    pub skipped: Skipped,
    /// A hash of each call and glob that matched nothing when it was first seen.
    pub empty_globs: Vec<u64>,
}

impl Transcript {
    pub fn new(agent: Agent) -> Self {
        Self {
            agent,
            sessions: Sessions::default(),
            observations: Vec::new(),
            skipped: Skipped::default(),
            empty_globs: Vec::new(),
        }
    }

    pub fn session_of(&self, seen: &Observation) -> &str {
        &self.sessions.origin_of(seen).session
    }

    /// The observations of each call, by session and call.
    pub fn calls(&self) -> HashMap<(&str, &str), Vec<&Observation>> {
        let mut calls: HashMap<_, Vec<_>> = HashMap::default();
        self.observations
            .iter()
            .for_each(|seen| calls.entry((self.session_of(seen), &*seen.call)).or_default().push(seen));
        calls
    }

    /// Joins an earlier reading of the same file. Each call that was read again replaces its earlier
    /// reading, unless its result is no longer there; the calls that are gone stay. `untouching` are
    /// the calls that were read to their end and touched no skill.
    pub fn take_in(&mut self, earlier: &Self, untouching: &HashSet<String>) {
        let (new, old) = (self.calls(), earlier.calls());
        let completeness =
            |call: &[&Observation]| call.iter().map(|seen| (!seen.provisional, seen.path.is_some())).max();
        let stays = |call: &(&str, &str)| match new.get(call) {
            Some(again) => completeness(again) < completeness(&old[call]),
            None => !untouching.contains(call.1),
        };
        let staying: HashSet<(&str, &str)> = old.keys().copied().filter(stays).collect();
        drop(new);
        if !staying.is_empty() {
            let sessions = &self.sessions;
            self.observations.retain(|seen| !staying.contains(&(&sessions.origin_of(seen).session, &seen.call)));
            let kept =
                earlier.observations.iter().filter(|seen| staying.contains(&(earlier.session_of(seen), &seen.call)));
            let kept = kept.map(|seen| Observation {
                origin: self.sessions.intern(earlier.sessions.origin_of(seen).clone()),
                ..seen.clone()
            });
            let kept: Vec<Observation> = kept.collect();
            self.observations.splice(0..0, kept);
            self.observations.sort_by_key(|seen| seen.time);
        }
        self.take_in_sessions(&earlier.sessions);
        self.empty_globs.extend(&earlier.empty_globs);
        self.empty_globs.sort_unstable();
        self.empty_globs.dedup();
    }

    fn take_in_sessions(&mut self, earlier: &Sessions) {
        let own = &mut self.sessions;
        let places: HashMap<String, usize> = own.spans.iter().map(|span| span.session.clone()).zip(0..).collect();
        for span in &earlier.spans {
            match places.get(&span.session).map(|at| &mut own.spans[*at]) {
                Some(again) => {
                    (again.start, again.end) = (again.start.min(span.start), again.end.max(span.end));
                    // A worktree's project can no longer be told once it is removed.
                    again.project = span.project.clone().filter(|_| span.cwd == again.cwd).or(again.project.take());
                }
                None => own.spans.push(span.clone()),
            }
        }
        let known: HashSet<(&str, i64)> =
            own.listings.iter().map(|listing| (&*listing.session, listing.time)).collect();
        let gone = earlier.listings.iter().filter(|listing| !known.contains(&(&*listing.session, listing.time)));
        let gone: Vec<Listing> = gone.cloned().collect();
        own.listings.extend(gone);
    }
}
