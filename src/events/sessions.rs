//! Joins the spans of a session's transcripts into one session.

use std::sync::Arc;

use foldhash::HashMap;

use crate::agents::Agent;
use crate::calendar::Timestamp;
use crate::observation::Span;
use crate::observe::Transcript;
use crate::skills::Inventory;

#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub id: String,
    pub agent: Agent,
    /// Where it started. Later records follow the shell into other folders.
    pub project: Option<Arc<str>>,
    pub start: Timestamp,
    pub end: Timestamp,
    pub forked_from: Option<String>,
    /// A model replied in it.
    pub is_answered: bool,
    /// The first model that replied, outside its subagents.
    pub model: Option<String>,
    pub context_tokens: Option<u64>,
}

pub fn sessions<'a>(transcripts: &[&'a Transcript], inventory: &Inventory) -> HashMap<&'a str, Arc<Session>> {
    let mut spans: HashMap<&str, (Agent, Vec<&Span>)> = HashMap::default();
    for transcript in transcripts {
        for span in &transcript.sessions.spans {
            spans.entry(&span.session).or_insert((transcript.agent, Vec::new())).1.push(span);
        }
    }
    let join = |(id, (agent, spans)): (&'a str, (Agent, Vec<&Span>))| {
        let first = spans.iter().min_by_key(|span| (span.cwd.is_empty(), span.is_subagent, span.start, &span.cwd))?;
        let session = Session {
            id: id.into(),
            agent,
            project: first
                .project
                .as_deref()
                .map(Arc::from)
                .or_else(|| inventory.project_of(&first.cwd).cloned())
                .filter(|project| !project.is_empty()),
            start: spans.iter().map(|span| span.start).min()?,
            end: spans.iter().map(|span| span.end).max()?,
            forked_from: spans.iter().filter_map(|span| span.forked_from.clone()).min(),
            is_answered: spans.iter().any(|span| !span.is_unanswered),
            model: first.model.clone(),
            context_tokens: first.context_tokens,
        };
        Some((id, Arc::new(session)))
    };
    spans.into_iter().filter_map(join).collect()
}
