//! What the user has asked history to forget, applied to every reading of a transcript.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::memory::{UseMark, hash};
use crate::calendar::Timestamp;
use crate::observation::Span;
use crate::observe::{Transcript, Watched};
use crate::paths;

/// Everything before a time is forgotten: in all sessions, or in some. Folders are kept as hashes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Forgetting {
    pub before: Option<Timestamp>,
    pub sessions: BTreeMap<String, Timestamp>,
    /// Where forgotten sessions started. A later fork copies their records under another session's id.
    pub(super) folders: BTreeMap<i64, Timestamp>,
    /// No path in these is watched for, unless a skill is there now.
    pub(super) whole_projects: BTreeSet<i64>,
    pub use_marks: BTreeSet<UseMark>,
}

fn extend_limits<K: Ord>(limits: &mut BTreeMap<K, Timestamp>, more: impl IntoIterator<Item = (K, Timestamp)>) {
    for (key, before) in more {
        let limit = limits.entry(key).or_insert(before);
        *limit = before.max(*limit);
    }
}

impl Forgetting {
    pub fn all_before(time: Timestamp) -> Self {
        Self { before: Some(time), ..Self::default() }
    }

    pub fn add_folder(&mut self, folder: &str, before: Timestamp) {
        extend_limits(&mut self.folders, [(hash(folder), before)]);
    }

    pub fn add_whole_project(&mut self, project: &str) {
        self.whole_projects.insert(hash(project));
    }

    pub fn is_in_whole_project(&self, path: &str) -> bool {
        !self.whole_projects.is_empty()
            && paths::ancestors(path).any(|folder| self.whole_projects.contains(&hash(folder)))
    }

    pub fn take_in(&mut self, other: &Self) {
        self.before = self.before.max(other.before);
        extend_limits(&mut self.sessions, other.sessions.clone());
        extend_limits(&mut self.folders, other.folders.clone());
        self.whole_projects.extend(&other.whole_projects);
        self.use_marks.extend(&other.use_marks);
    }

    pub fn covers(&self, session: &str, time: Timestamp) -> bool {
        Some(time) < self.before.max(self.sessions.get(session).copied())
    }

    pub fn is_empty(&self) -> bool {
        self.before.is_none() && self.sessions.is_empty()
    }

    fn limit(&self, span: &Span) -> Option<Timestamp> {
        let of_sessions = [&span.session].into_iter().chain(&span.forked_from).filter_map(|id| self.sessions.get(id));
        // A subagent may start anywhere, and belongs to its session all the same.
        let folder = span.project.as_ref().unwrap_or(&span.cwd);
        let of_folder = self.folders.get(&hash(folder)).filter(|_| !span.is_subagent);
        of_sessions.chain(of_folder).copied().max().max(self.before)
    }

    pub fn apply(&self, transcript: &mut Transcript) {
        if self.is_empty() {
            return;
        }
        let Transcript { sessions, observations, .. } = transcript;
        let limits: HashMap<String, Timestamp> =
            sessions.spans.iter().filter_map(|span| Some((span.session.clone(), self.limit(span)?))).collect();
        let stays = |session: &str, time: Timestamp| !self.covers(session, time) && limits.get(session) <= Some(&time);
        let origins = std::mem::take(&mut sessions.origins);
        observations.retain(|seen| stays(&origins[seen.origin as usize].session, seen.time));
        for seen in observations {
            seen.origin = sessions.intern(origins[seen.origin as usize].clone());
        }
        sessions.listings.retain(|listing| stays(&listing.session, listing.time));
        sessions.spans.retain(|span| stays(&span.session, span.end));
        for span in &mut sessions.spans {
            span.start = span.start.max(limits.get(&span.session).copied().unwrap_or(span.start));
        }
    }

    pub(super) fn apply_to_watched(&self, watched: &mut Watched) {
        watched.forget(|path| self.is_in_whole_project(path));
    }
}
