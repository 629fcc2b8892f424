//! Builds a [`Reading`] from prompts, replies, calls and results, for agents whose transcripts hold
//! no more than those. Such an agent's reader only says which of its records is which.

mod calls;
mod lines;
mod tool;

use foldhash::{HashMap, HashSet};

pub use lines::{Format, read};
pub use tool::{Answer, Lines, Status, Tool, edited_by_patch, line_number};

use super::action::{Action, Reading, Step, StepKind};
use crate::calendar::Timestamp;
use crate::episode::Usage;
use crate::observation::{Listing, Observation, Origin, Span};
use crate::paths;
use crate::skill_paths::SkillPathFilter;
use crate::words::{Ended, Kind, Trigger, Via};

pub struct Conversation<'a> {
    /// When the record being read was written.
    pub time: Timestamp,
    /// The subagent that the record being read belongs to.
    pub subagent: Option<String>,
    pub model: Option<String>,
    pub cwd: String,
    filter: &'a SkillPathFilter,
    reading: Reading,
    span: Option<Span>,
    calls: HashMap<String, calls::Call>,
    /// Calls that concern a skill and have no result yet.
    awaited: HashSet<String>,
    /// The threads that may be in an episode, whose every step is recorded.
    following: HashSet<Option<String>>,
    /// The latest request outside an episode. It is the one that asked, if an episode starts now.
    last_request: Option<String>,
    /// A typed skill has started, and the prompt that goes with it may still come.
    is_prompt_due: bool,
    /// The user typed this skill, and the model has been told to call it.
    typed_name: Option<String>,
}

/// A skill whose text the client put in the context without a call from the model.
pub struct Attached<'a> {
    /// The same in every copy of the record.
    pub id: String,
    pub name: &'a str,
    pub folder: &'a str,
    pub chars: usize,
}

impl<'a> Conversation<'a> {
    fn new(filter: &'a SkillPathFilter) -> Self {
        Self {
            time: 0,
            subagent: None,
            model: None,
            cwd: String::new(),
            filter,
            reading: Reading::default(),
            span: None,
            calls: HashMap::default(),
            awaited: HashSet::default(),
            following: HashSet::default(),
            last_request: None,
            is_prompt_due: false,
            typed_name: None,
        }
    }

    /// Starts the session, now. A record that is older than its session was copied from another.
    pub fn begin(&mut self, session: &str, cwd: &str) {
        if self.span.is_none() && !session.is_empty() {
            self.cwd = paths::clean(cwd);
            self.span = Some(Span {
                session: session.into(),
                cwd: self.cwd.clone(),
                start: self.time,
                end: self.time,
                is_subagent: self.subagent.is_some(),
                is_unanswered: true,
                ..Span::default()
            });
        }
    }

    pub fn forked_from(&mut self, parent: Option<&str>) {
        if let Some(span) = &mut self.span {
            span.forked_from = parent.filter(|parent| *parent != span.session).map(Into::into);
        }
    }

    /// For a session whose folder shows only after it has begun.
    pub fn found_folder(&mut self, cwd: &str) {
        self.cwd = cwd.into();
        self.span.iter_mut().for_each(|span| span.cwd = cwd.into());
        for action in &mut self.reading.actions {
            if let Action::Command(command) = action {
                command.cwd.iter_mut().filter(|folder| folder.is_empty()).for_each(|folder| *folder = cwd.into());
            }
        }
    }

    /// The skills that the model was offered, each with the length of its entry.
    pub fn offer<'e>(&mut self, entries: impl IntoIterator<Item = (&'e str, usize)>) {
        let (Some(span), listings) = (&self.span, &mut self.reading.sessions.listings) else { return };
        let entries = Listing::pack(entries);
        if !entries.is_empty() && listings.last().is_none_or(|last| last.entries != entries) {
            let (session, time) = (span.session.clone(), self.time.max(span.start));
            listings.push(Listing { session, time, entries, undescribed: Vec::new() });
        }
    }

    pub fn prompt(&mut self) {
        if !self.is_prompt_due {
            self.end_turn(Ended::Prompt);
        }
    }

    pub fn end_turn(&mut self, ended: Ended) {
        if self.following.remove(&self.subagent) {
            self.reading.actions.push(Action::Turn);
            self.step(StepKind::End(ended));
        }
        if self.subagent.is_none() {
            self.typed_name = None;
        }
    }

    /// A subagent's thread is over, and the call that started it took this many tokens.
    pub fn end_subagent(&mut self, call: &str, tokens: Option<u64>) {
        self.following.remove(&self.subagent);
        if let Some((call, tokens)) = self.calls.get(call).map(|call| call.key.clone()).zip(tokens) {
            self.step(StepKind::SubagentEnd { call, tokens });
        }
    }

    /// The model replied. Several records may be parts of one request.
    pub fn reply(&mut self, request: &str, usage: Option<Usage>) {
        self.is_prompt_due = false;
        if let Some(span) = self.span.as_mut().filter(|span| span.is_unanswered && self.time >= span.start) {
            (span.is_unanswered, span.model) = (false, self.model.clone());
        }
        if self.following.contains(&self.subagent) {
            self.step(StepKind::Request { id: request.into(), usage: usage.and_then(Usage::if_recorded) });
        } else {
            self.last_request = Some(request.into());
        }
    }

    /// The model's next call of this skill is the user's doing.
    pub fn user_asks_for(&mut self, name: &str) {
        self.typed_name = Some(name.into());
    }

    pub fn attach(&mut self, Attached { id, name, folder, chars }: Attached, trigger: Trigger) {
        if trigger == Trigger::User {
            self.prompt();
            self.is_prompt_due = true;
        }
        let Some(seen) = self.observe(&id, Kind::Activation, Via::Mention) else { return };
        self.reading.actions.push(Action::exact(Observation {
            name: Some(name.into()),
            path: paths::resolve(folder, &self.cwd),
            trigger: Some(trigger),
            chars: Some(chars as u32),
            ..seen
        }));
        self.follow();
        self.step(StepKind::Activation { call: id });
    }

    fn follow(&mut self) {
        if self.following.insert(self.subagent.clone())
            && let Some(id) = self.last_request.take()
        {
            self.step(StepKind::Request { id, usage: None });
        }
    }

    fn step(&mut self, kind: StepKind) {
        self.reading.steps.push(Step { thread: self.subagent.clone(), time: self.time, kind });
    }

    /// Nothing is observed before the session has begun.
    fn observe(&mut self, call: &str, kind: Kind, via: Via) -> Option<Observation> {
        let span = self.span.as_ref()?;
        let origin =
            Origin { session: span.session.clone(), subagent: self.subagent.clone(), model: self.model.clone() };
        let seen = Observation::new(call, self.time, self.reading.sessions.intern(origin), kind, via);
        Some(Observation { copied: self.time < span.start, ..seen })
    }

    /// Whether any record can matter just now, whatever it names.
    fn is_waiting(&self) -> bool {
        self.span.as_ref().is_none_or(|span| span.is_unanswered)
            || !self.awaited.is_empty()
            || !self.following.is_empty()
            || self.typed_name.is_some()
    }

    fn finish(mut self, end: Timestamp) -> Reading {
        self.reading.sessions.spans.extend(self.span.map(|span| Span { end: span.end.max(end), ..span }));
        self.reading
    }
}
