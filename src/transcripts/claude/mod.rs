//! Reads Claude Code's transcripts and its `stream-json` logs, record by record.

mod activations;
mod attachments;
mod calls;
mod commands;
mod markers;
mod record;
mod served;

use foldhash::HashMap;
use memchr::memmem::Finder;

use self::calls::Pending;
use self::commands::Ended;
use self::record::{Borrowed, ForkedFrom, Record};
use super::loose::{Loose, shaped};
use super::observation::{Observation, Origin, Span, Transcript};
use super::reach::Reach;
use super::sieve::{Glance, LastRecord, Markers, RecordReader, finder, last_value, values};
use crate::calendar::{self, Instant};
use crate::paths;
use crate::words::{Agent, Kind, Via};

/// A transcript that has not said whose it is after this many records is read by markers alone.
const MAX_HEAD_RECORDS: usize = 64;

pub struct Reader<'a> {
    reach: &'a Reach,
    transcript: Transcript,
    /// The observations of each call, in the order of the calls.
    slots: Vec<Vec<Observation>>,
    pending: HashMap<String, Pending>,
    ended: Vec<Ended>,
    /// The slot of the activation that each call id or record uuid belongs to.
    activations: HashMap<String, usize>,
    /// Activations that nothing has answered since, so their body or model is still to come.
    unanswered: Vec<usize>,
    /// The message whose shell commands may have changed folder. Its later calls carry a stale `cwd`.
    moving_message: Option<String>,
    /// Compaction replays earlier reads, in the shape of new mentions.
    is_replaying: bool,
    head_records: usize,
    first_time: Option<Instant>,
    last_time: Option<Instant>,
    /// A stream names its folder once, so there `cd` has to be followed.
    stream_cwd: Option<String>,
    announced_home: Option<String>,
}

/// What a record says about where and when it was written.
struct Place {
    session: String,
    subagent: Option<String>,
    is_subagent: bool,
    cwd: String,
    time: Instant,
    copied: bool,
}

impl<'a> Reader<'a> {
    pub fn new(reach: &'a Reach) -> Self {
        Self {
            reach,
            transcript: Transcript::new(Agent::Claude),
            slots: Vec::new(),
            pending: HashMap::default(),
            ended: Vec::new(),
            activations: HashMap::default(),
            unanswered: Vec::new(),
            moving_message: None,
            is_replaying: false,
            head_records: 0,
            first_time: None,
            last_time: None,
            stream_cwd: None,
            announced_home: None,
        }
    }

    fn needs_every_line(&self) -> bool {
        self.is_in_head() || self.stream_cwd.is_some() || self.is_replaying
    }

    fn is_in_head(&self) -> bool {
        self.transcript.spans.is_empty() && self.head_records < MAX_HEAD_RECORDS
    }

    fn place(&mut self, record: &Record) -> Option<Place> {
        let time = record.timestamp.as_deref().and_then(calendar::parse_instant);
        self.transcript.skipped.strange_records += u64::from(time.is_none() && record.timestamp.is_some());
        if self.is_in_head() {
            self.head_records += 1;
            self.first_time = self.first_time.or(time);
        }
        let session = record.session_id.as_deref().or(record.stream_session.as_deref())?;
        if record.session_id.is_none() {
            let named = record.cwd.as_deref().map(paths::clean);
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
        self.transcript.add_span(Span { session, cwd, start, end: start, is_subagent, forked_from });
    }

    /// Starts an observation, which the caller files in a slot.
    fn observe(&mut self, call: &str, place: &Place, model: Option<&str>, kind: Kind, via: Via) -> Observation {
        let model = model.filter(|model| !model.starts_with('<')).map(Into::into);
        let origin =
            self.transcript.intern(Origin { session: place.session.clone(), subagent: place.subagent.clone(), model });
        if self.transcript.recent_span(&place.session).is_none() {
            self.note_span(place, None);
        }
        Observation { copied: place.copied, ..Observation::new(call, place.time, origin, kind, via) }
    }

    fn file(&mut self, observations: Vec<Observation>) -> usize {
        self.slots.push(observations);
        self.slots.len() - 1
    }

    fn resolve(&self, path: &str, cwd: &str) -> Option<String> {
        let home = self.reach.home_for(cwd, self.announced_home.as_deref());
        paths::resolve_with_home(path, cwd, home).filter(|path| self.reach.covers(path))
    }

    fn take_record(&mut self, record: Record) {
        let Some(place) = self.place(&record) else { return };
        match &*record.kind {
            "assistant" => self.take_assistant(&record.message, &place),
            "user" => self.take_user(record, &place),
            "attachment" => self.take_attachment(&record, &place),
            "system" if record.subtype.as_deref() == Some("compact_boundary") => self.is_replaying = true,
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
        let Loose { mut texts, objects: blocks } = std::mem::take(&mut record.message.content);
        for block in blocks {
            match &*block.kind {
                "tool_result" => self.take_result(block, &record, place),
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
        self.take_text(&texts, is_meta, &record, place);
    }
}

impl RecordReader for Reader<'_> {
    fn markers() -> &'static Markers {
        &markers::MARKERS
    }

    fn glance(&self, marker: &str, text: &[u8], at: usize) -> Glance {
        markers::glance(self.reach, marker, text, at)
    }

    fn is_named(&self, line: &[u8]) -> bool {
        self.reach.is_named_in(line)
    }

    fn is_waiting(&self) -> bool {
        self.needs_every_line()
            || !self.unanswered.is_empty()
            || !self.pending.is_empty()
            || self.moving_message.is_some()
    }

    fn awaits(&self, line: &[u8]) -> bool {
        let has = |finder: &Finder| finder.find(line).is_some();
        let mut answered = values(line, finder!("\"tool_use_id\""));
        self.needs_every_line()
            || (!self.unanswered.is_empty() && (has(finder!("\"user\"")) || has(finder!("\"assistant\""))))
            || (self.moving_message.is_some() && has(finder!("\"input\"")))
            || answered.any(|call| self.pending.contains_key(call) || self.moving_message.is_some())
            || (!self.pending.is_empty() && has(finder!("task-notification")))
    }

    /// Older clients open a resumed session's file with the records of the one before it.
    fn may_end_in_another_session(&self, last_block: &[u8]) -> bool {
        last_value(last_block, finder!("\"sessionId\""))
            != self.transcript.spans.first().map(|head| head.session.as_str())
    }

    fn take(&mut self, record: &str) -> serde_json::Result<()> {
        serde_json::from_str(record).map(|record| self.take_record(record))
    }

    fn finish(mut self, last: LastRecord) -> Transcript {
        self.close_commands();
        let mut transcript = self.transcript;
        // A typed command that no body followed did not activate anything.
        let is_complete = |seen: &Observation| !(seen.provisional && seen.trigger == Some(crate::words::Trigger::User));
        transcript.observations = self.slots.into_iter().flatten().filter(is_complete).collect();
        if let (Some(end), Some(head)) = (last.time, transcript.spans.first().cloned()) {
            // A stream's first records have no time.
            let start = self.first_time.unwrap_or(end);
            for span in transcript.spans.iter_mut().filter(|span| span.start == 0) {
                (span.start, span.end) = (start, start);
            }
            for seen in transcript.observations.iter_mut().filter(|seen| seen.time == 0) {
                seen.time = start;
            }
            transcript.add_span(Span {
                session: last.session.unwrap_or(head.session.clone()),
                start: end,
                end,
                forked_from: None,
                ..head
            });
        }
        transcript
    }
}
