//! Reads Claude Code's transcripts and its `stream-json` logs, record by record.

use foldhash::HashMap;
use memchr::memmem::Finder;

use super::markers;
use super::record::{Borrowed, ForkedFrom, Message, Record};
use super::steps::Following;
use crate::agents::action::{Action, Reading};
use crate::agents::jsonl::one_or_many::{OneOrMany, shaped};
use crate::agents::jsonl::prefilter::{Glance, LastRecord, Markers, RecordReader, finder, last_value, numbers, values};
use crate::calendar::{self, Timestamp};
use crate::observation::{Observation, Origin, Span};
use crate::paths;
use crate::skill_paths::SkillPathFilter;
use crate::words::{Kind, Trigger, Via};

/// A transcript that has not said whose it is after this many records is read by markers alone.
const MAX_HEAD_RECORDS: usize = 64;
/// The last requests of a transcript, which are its largest, lie within this much of its end.
const END_BYTES: usize = 16 << 10;

/// The other files of this folder add the methods for each kind of record. A *slot* is a position
/// among the reading's actions, which is filled when a call is made and completed by later records.
pub struct Reader<'a> {
    pub filter: &'a SkillPathFilter,
    pub reading: Reading,
    /// Calls that wait for their results, by id.
    pub pending: HashMap<String, Pending>,
    /// The slot of the activation that each call id or record uuid belongs to.
    pub activations: HashMap<String, usize>,
    /// Activations that nothing has answered since, so their body or model is still to come.
    pub unanswered: Vec<usize>,
    /// The message whose shell commands may have changed folder. Its later calls carry a stale `cwd`.
    pub moving_message: Option<String>,
    /// Compaction replays earlier reads, in the shape of new mentions.
    pub is_replaying: bool,
    /// The folder that a `stream-json` log started in. Its other records name none.
    pub stream_cwd: Option<String>,
    pub announced_home: Option<String>,
    pub following: Following,
    head_records: usize,
    first_time: Option<Timestamp>,
    last_time: Option<Timestamp>,
    /// The first model that replied.
    model: Option<String>,
    context_tokens: Option<u64>,
}

pub enum Pending {
    Skill { slot: usize },
    File { slot: usize, is_ranged: bool },
    Mcp { slots: std::ops::Range<usize> },
    Shell { slot: usize, message: String, may_move: bool, in_background: bool },
    Background { slot: usize },
}

/// What a record says about where and when it was written.
pub struct Place {
    pub session: String,
    pub subagent: Option<String>,
    pub is_subagent: bool,
    pub cwd: String,
    pub time: Timestamp,
    pub copied: bool,
}

impl<'a> Reader<'a> {
    pub fn new(filter: &'a SkillPathFilter) -> Self {
        Self {
            filter,
            reading: Reading::default(),
            pending: HashMap::default(),
            activations: HashMap::default(),
            unanswered: Vec::new(),
            moving_message: None,
            is_replaying: false,
            stream_cwd: None,
            announced_home: None,
            following: Following::default(),
            head_records: 0,
            first_time: None,
            last_time: None,
            model: None,
            context_tokens: None,
        }
    }

    fn needs_every_line(&self) -> bool {
        self.is_in_head() || self.stream_cwd.is_some() || self.is_replaying
    }

    fn awaits_a_reply(&self) -> bool {
        self.model.is_none() || !self.unanswered.is_empty()
    }

    /// Before the first reply or just after compaction, where the hooks for a session's start run.
    pub fn is_at_start(&self) -> bool {
        self.model.is_none() || self.is_replaying
    }

    fn is_in_head(&self) -> bool {
        self.reading.sessions.spans.is_empty() && self.head_records < MAX_HEAD_RECORDS
    }

    fn place(&mut self, record: &Record) -> Option<Place> {
        let time = record.timestamp.as_deref().and_then(calendar::parse_time);
        self.reading.skipped.strange_records += u64::from(time.is_none() && record.timestamp.is_some());
        if self.is_in_head() {
            self.head_records += 1;
            self.first_time = self.first_time.or(time);
        }
        let session = record.session_id.as_deref().or(record.stream_session.as_deref())?;
        if record.session_id.is_none() {
            let named = record.cwd.as_deref().map(paths::clean);
            self.reading.actions.extend(named.clone().map(Action::ShellIn));
            self.stream_cwd = named.or(self.stream_cwd.take()).or(Some(String::new()));
            self.first_time = self.first_time.or(time);
            self.last_time = time.or(self.last_time);
        }
        let subagent = record.agent_id.as_deref().or(record.stream_parent_call.as_deref());
        let place = Place {
            session: session.into(),
            subagent: subagent.map(Into::into),
            is_subagent: subagent.is_some() || record.is_sidechain == Some(true),
            cwd: record.cwd.as_deref().map(paths::clean).or_else(|| self.stream_cwd.clone()).unwrap_or_default(),
            time: time.or(self.last_time).or(self.first_time).unwrap_or_default(),
            copied: record.forked_from.is_some() || time.is_some_and(|time| Some(time) < self.first_time),
        };
        if self.is_in_head() && !place.cwd.is_empty() {
            self.note_span(&place, shaped::<ForkedFrom>(record.forked_from).session_id);
        }
        Some(place)
    }

    fn note_span(&mut self, place: &Place, forked_from: Option<String>) {
        let (session, cwd, is_subagent) = (place.session.clone(), place.cwd.clone(), place.is_subagent);
        let start = if place.copied { self.first_time.unwrap_or(place.time) } else { place.time };
        self.reading.sessions.add_span(Span {
            session,
            cwd,
            start,
            end: start,
            is_subagent,
            forked_from,
            ..Span::default()
        });
    }

    /// Starts an observation, which the caller puts in a slot.
    pub fn observe(&mut self, call: &str, place: &Place, model: Option<&str>, kind: Kind, via: Via) -> Observation {
        let model = model.filter(|model| !model.starts_with('<')).map(Into::into);
        let origin = self.reading.sessions.intern(Origin {
            session: place.session.clone(),
            subagent: place.subagent.clone(),
            model,
        });
        if self.reading.sessions.recent_span(&place.session).is_none() {
            self.note_span(place, None);
        }
        Observation { copied: place.copied, ..Observation::new(call, place.time, origin, kind, via) }
    }

    /// Returns the action's slot.
    pub fn add(&mut self, action: Action) -> usize {
        self.reading.actions.push(action);
        self.reading.actions.len() - 1
    }

    pub fn seen(&mut self, slot: usize) -> &mut Observation {
        self.reading.actions[slot].seen_mut().expect("only calls are given slots")
    }

    pub fn home<'p>(&'p self, cwd: &'p str) -> &'p str {
        self.filter.home_for(cwd, self.announced_home.as_deref())
    }

    /// A tool's path, if a skill could hold it. In a stream, a relative one starts wherever the shell is.
    pub fn resolve(&self, path: &str, cwd: &str) -> Option<String> {
        if self.stream_cwd.is_some() && !paths::is_absolute(path) && !path.starts_with('~') {
            return Some(path.into());
        }
        paths::resolve_with_home(path, cwd, self.home(cwd)).filter(|path| self.filter.covers(path))
    }

    fn take_assistant(&mut self, message: &Message, place: &Place) {
        if self.model.is_none() && message.model.as_deref() != Some("<synthetic>") {
            self.model = Some(message.model.as_deref().unwrap_or_default().into());
        }
        self.take_reply(message);
        self.follow_request(message, place);
        self.take_calls(message, place);
    }

    fn take_record(&mut self, record: Record) {
        let Some(place) = self.place(&record) else { return };
        match &*record.kind {
            "assistant" => self.take_assistant(&record.message, &place),
            "user" => self.take_user(record, &place),
            "attachment" => self.take_attachment(&record, &place),
            "system" if record.subtype.as_deref() == Some("compact_boundary") => self.is_replaying = true,
            "system" => self.take_background_fork(&record, &place),
            "progress" => {
                let progress = record.data;
                if let Some(nested) = progress.message.filter(|nested| matches!(&*nested.kind, "assistant" | "user")) {
                    let nested = *nested;
                    self.take_record(Record {
                        session_id: Some(Borrowed(place.session.as_str().into())),
                        cwd: nested.cwd.or_else(|| record.cwd.clone()),
                        timestamp: nested.timestamp.or_else(|| record.timestamp.clone()),
                        agent_id: progress.agent_id,
                        is_sidechain: Some(true),
                        forked_from: record.forked_from,
                        ..nested
                    });
                }
            }
            _ => {}
        }
    }

    fn take_user(&mut self, mut record: Record, place: &Place) {
        let OneOrMany { mut texts, objects: blocks } = std::mem::take(&mut record.message.content);
        let is_result = blocks.iter().any(|block| block.kind == "tool_result");
        for block in blocks {
            match &*block.kind {
                "tool_result" => {
                    self.follow_result(&block, &record, place);
                    self.take_result(block, &record, place);
                }
                _ => texts.extend(block.text.texts),
            }
        }
        let Some(first) = texts.first() else { return };
        if first.starts_with("<task-notification>") {
            self.take_notification(first);
        }
        let is_meta = record.is_meta.or(record.is_synthetic) == Some(true);
        let is_local = first.starts_with("<command-name>") || first.starts_with("<local-command");
        self.is_replaying &= is_meta || is_local || record.is_compact_summary == Some(true);
        if !is_meta && !is_result && record.is_compact_summary != Some(true) {
            self.follow_text(&texts, place);
        }
        self.take_text(&texts, is_meta, &record, place);
    }
}

impl RecordReader for Reader<'_> {
    fn markers() -> &'static Markers {
        &markers::MARKERS
    }

    fn glance(&self, marker: &str, text: &[u8], at: usize) -> Glance {
        markers::glance(self.filter, marker, text, at)
    }

    fn is_named(&self, line: &[u8]) -> bool {
        self.filter.is_named_in(line)
    }

    fn is_waiting(&self) -> bool {
        self.needs_every_line()
            || self.awaits_a_reply()
            || !self.pending.is_empty()
            || self.moving_message.is_some()
            || self.following.is_on()
    }

    fn awaits(&self, line: &[u8], rest: &[u8]) -> bool {
        let has = |finder: &Finder| finder.find(line).is_some();
        let is_awaited = |call| self.pending.contains_key(call) || self.moving_message.is_some();
        let has_open_calls = !self.pending.is_empty() || self.moving_message.is_some();
        self.needs_every_line()
            || (self.following.is_on() && self.following.awaits(line, rest))
            || (self.is_at_start() && has(finder!("\"hook_success\"")))
            || (self.awaits_a_reply() && has(finder!("\"assistant\"")))
            || (!self.unanswered.is_empty() && has(finder!("\"user\"")))
            || (self.moving_message.is_some() && has(finder!("\"input\"")))
            || (has_open_calls && values(line, finder!("\"tool_use_id\"")).any(is_awaited))
            || (!self.pending.is_empty() && has(finder!("task-notification")))
    }

    /// Older clients open a resumed session's file with the records of the one before it.
    fn needs_last_record_parsed(&self, last_block: &[u8]) -> bool {
        last_value(last_block, finder!("\"sessionId\""))
            != self.reading.sessions.spans.first().map(|head| head.session.as_str())
    }

    fn glance_at_end(&mut self, last_block: &[u8]) {
        let tail = &last_block[last_block.len().saturating_sub(END_BYTES)..];
        self.context_tokens = numbers(tail, finder!("\"cache_read_input_tokens\"")).max();
    }

    fn take(&mut self, record: &str) -> serde_json::Result<()> {
        serde_json::from_str(record).map(|record| self.take_record(record))
    }

    fn finish(self, last: LastRecord) -> Reading {
        let Self { mut reading, first_time, model, context_tokens, .. } = self;
        // A typed command that no body followed did not activate anything.
        let is_bodiless = |seen: &mut Observation| seen.provisional && seen.trigger == Some(Trigger::User);
        reading.actions.retain_mut(|action| !action.seen_mut().is_some_and(is_bodiless));
        let sessions = &mut reading.sessions;
        if let (Some(end), Some(head)) = (last.time, sessions.spans.first().cloned()) {
            // A stream's first records have no time.
            let start = first_time.unwrap_or(end);
            for span in sessions.spans.iter_mut().filter(|span| span.start == 0) {
                (span.start, span.end) = (start, start);
            }
            for seen in reading.actions.iter_mut().filter_map(Action::seen_mut).filter(|seen| seen.time == 0) {
                seen.time = start;
            }
            let session = last.session.unwrap_or(head.session.clone());
            sessions.add_span(Span { session, start: end, end, forked_from: None, ..head });
        }
        for span in &mut sessions.spans {
            (span.is_unanswered, span.context_tokens) = (model.is_none(), context_tokens);
            span.model = model.clone().filter(|model| !model.is_empty());
        }
        reading
    }
}
