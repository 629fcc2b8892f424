//! Joins the spans of a session's transcripts into one session.

use std::sync::Arc;

use foldhash::HashMap;

use crate::calendar::Instant;
use crate::skills::Inventory;
use crate::transcripts::{Span, Transcript};
use crate::words::Agent;

#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub id: String,
    pub agent: Agent,
    /// Where it started. Later records follow the shell into other folders.
    pub project: Option<Arc<str>>,
    pub start: Instant,
    pub end: Instant,
    pub forked_from: Option<String>,
}

pub fn sessions<'a>(transcripts: &[&'a Transcript], inventory: &Inventory) -> HashMap<&'a str, Arc<Session>> {
    let mut spans: HashMap<&str, (Agent, Vec<&Span>)> = HashMap::default();
    for transcript in transcripts {
        for span in &transcript.spans {
            spans.entry(&span.session).or_insert((transcript.agent, Vec::new())).1.push(span);
        }
    }
    let join = |(id, (agent, spans)): (&'a str, (Agent, Vec<&Span>))| {
        let first = spans.iter().min_by_key(|span| (span.cwd.is_empty(), span.is_subagent, span.start, &span.cwd))?;
        let session = Session {
            id: id.into(),
            agent,
            project: inventory.project_of(&first.cwd).filter(|project| !project.is_empty()).cloned(),
            start: spans.iter().map(|span| span.start).min()?,
            end: spans.iter().map(|span| span.end).max()?,
            forked_from: spans.iter().filter_map(|span| span.forked_from.clone()).min(),
        };
        Some((id, Arc::new(session)))
    };
    spans.into_iter().filter_map(join).collect()
}
