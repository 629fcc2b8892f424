//! Reads a rollout, record by record.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::record::{Payload, Record};
use super::steps::Following;
use crate::agents::action::{Action, Reading};
use crate::agents::jsonl::one_or_many::text_in;
use crate::agents::jsonl::prefilter::{Glance, LastRecord, Markers, RecordReader, end_before_next, finder, values};
use crate::calendar::{self, Timestamp};
use crate::observation::{Listing, Observation, Origin, Span};
use crate::paths;
use crate::skill_paths::SkillPathFilter;
use crate::words::{Ended, Kind, Trigger, Via};

const COMMAND_MARKERS: [&str; 3] = ["_call\"", "dExecution\"", "_end\""];
const OUTPUT_MARKER: &str = "_call_output\"";
const OTHER_MARKERS: [&str; 5] = ["kill>", r"kill\u003", "kills_instructions", "k_started\"", "n_context\""];

/// Sessions that were brought over from another agent have turns with such ids.
const IMPORTED_TURN: &str = "external-import-turn-";

/// What has been read of one thread so far.
#[derive(Default)]
pub struct Thread {
    pub reading: Reading,
    pub cwd: String,
    /// Where the current turn starts among the actions.
    pub turn_start: usize,
    /// The actions of each call id.
    pub by_call: HashMap<String, Vec<usize>>,
    pub awaited: HashSet<String>,
    /// The actions that have a record of their execution.
    pub executed: HashSet<usize>,
    pub last_execution: Option<usize>,
    /// Commands that were read from a script whose executions show other commands.
    pub wrong_guesses: HashSet<usize>,
    following: Following,
    has_started: bool,
    session: String,
    /// The session whose turns these are. A fork starts with a copy of its parent's.
    author: String,
    subagent: Option<String>,
    model: Option<String>,
    turn_id: Option<String>,
    /// How often each turn id has been used. Small ones start again when a session is resumed.
    turn_counts: HashMap<String, usize>,
    has_own_turn: bool,
    is_answered: bool,
}

/// `calls.rs` adds the methods for commands and patches.
pub struct Reader<'a> {
    pub filter: &'a SkillPathFilter,
    pub thread: Thread,
}

impl<'a> Reader<'a> {
    pub fn new(filter: &'a SkillPathFilter) -> Self {
        Self { filter, thread: Thread::default() }
    }

    fn take_item(&mut self, kind: &str, payload: &Payload, time: Timestamp) {
        let (known, thread) = (self.thread.reading.actions.len(), &mut self.thread);
        match (kind, payload.kind.as_str()) {
            ("response_item", "message") => {
                thread.is_answered |= payload.role.as_deref() == Some("assistant");
                thread.take_message(payload, time);
            }
            ("response_item", "function_call" | "custom_tool_call" | "local_shell_call") => {
                thread.is_answered = true;
                self.take_call(payload, time);
            }
            ("response_item", "function_call_output" | "custom_tool_call_output") => self.take_output(payload),
            ("event_msg", "exec_command_end") => self.take_execution(payload, time),
            ("event_msg", "item_completed") => {
                if let Some(item) = payload.item.as_ref().filter(|item| item.kind == "CommandExecution") {
                    self.take_execution(item, time);
                }
            }
            _ => {}
        }

        let may_activate = self.thread.reading.actions[known..].iter().any(|action| matches!(action, Action::Command(command) if command.text.contains("SKILL") || command.text.contains('*')));
        self.thread.following.take(kind, payload, time, may_activate);
    }
}

impl Thread {
    pub fn observe(&mut self, call: &str, time: Timestamp, kind: Kind, via: Via) -> Observation {
        let origin =
            Origin { session: self.session.clone(), subagent: self.subagent.clone(), model: self.model.clone() };
        Observation::new(call, time, self.reading.sessions.intern(origin), kind, via)
    }

    fn take_session(&mut self, meta: Payload, time: Timestamp, is_own: bool) {
        let id = meta.id.unwrap_or_default();
        let spawn = meta.source["subagent"]["thread_spawn"].as_object().into_iter().flatten();
        let parent =
            spawn.filter(|(key, _)| key.ends_with("thread_id")).find_map(|(_, id)| id.as_str()).map(str::to_owned);
        let is_subagent = meta.source.get("subagent").is_some();
        self.author =
            meta.session_id.filter(|root| is_subagent && *root != id).or(parent).unwrap_or_else(|| id.clone());
        if !is_own {
            return;
        }
        (self.session, self.subagent) = (self.author.clone(), is_subagent.then_some(id));
        self.cwd = paths::clean(&meta.cwd.unwrap_or_default());
        let (session, cwd) = (self.session.clone(), self.cwd.clone());
        let forked_from = meta.forked_from_id.filter(|_| !is_subagent);
        self.reading.sessions.add_span(Span {
            session,
            cwd,
            start: time,
            end: time,
            is_subagent,
            forked_from,
            ..Span::default()
        });
    }

    fn take_turn(&mut self, payload: Payload, time: Timestamp) {
        // A turn's context is written again after compaction, with the same id.
        if payload.turn_id.is_none() || payload.turn_id != self.turn_id {
            self.reading.actions.push(Action::Turn);
            self.following.end(Ended::Prompt, time);
            self.turn_start = self.reading.actions.len();
            *self.turn_counts.entry(payload.turn_id.clone().unwrap_or_default()).or_default() += 1;
        }
        self.turn_id = payload.turn_id;
        self.reading.is_imported |= self.is_in_imported_turn();
        self.has_own_turn |= !self.is_in_imported_turn();
        self.model = payload.model.or(self.model.take());
        if let Some(cwd) = payload.cwd {
            self.cwd = paths::clean(&cwd);
        }
    }

    fn is_in_imported_turn(&self) -> bool {
        self.turn_id.as_ref().is_some_and(|id| id.starts_with(IMPORTED_TURN))
    }

    /// What tells the turn of a message from every other, in copies too.
    fn occasion(&self, message: &Payload, time: Timestamp) -> Option<String> {
        // A subagent may copy its parent's last turn without the records that start it.
        let Some(turn) = self.turn_id.as_deref().or(message.metadata["turn_id"].as_str()) else {
            let is_inherited = self.subagent.is_some() && self.turn_counts.is_empty();
            return (!is_inherited).then(|| calendar::rfc3339(time));
        };
        Some(match self.turn_counts.get(turn).copied().unwrap_or(1) {
            _ if turn.parse::<u32>().is_err() => turn.into(),
            1 => format!("{}/{turn}", self.author),
            nth => format!("{}/{turn}.{nth}", self.author),
        })
    }

    fn take_message(&mut self, payload: &Payload, time: Timestamp) {
        for text in text_in(payload.content).into_texts() {
            if text.starts_with("<skills_instructions>") {
                let (session, entries) = (self.session.clone(), Listing::pack(text.lines().filter_map(listing_entry)));
                self.reading.sessions.listings.push(Listing { session, time, entries, undescribed: Vec::new() });
            }
            let named = text.strip_prefix("<skill>\n<name>").filter(|_| payload.role.as_deref() == Some("user"));
            let Some((name, rest)) = named.and_then(|rest| rest.split_once("</name>\n<path>")) else { continue };
            let file = rest.split_once("</path>").and_then(|(file, _)| paths::resolve(file, &self.cwd));
            let Some((file, occasion)) = file.zip(self.occasion(payload, time)) else { continue };
            let seen = Observation {
                name: Some(name.into()),
                trigger: Some(Trigger::User),
                chars: Some(text.chars().count() as u32),
                path: Some(paths::parent(&file).into()),
                ..self.observe(&format!("{occasion}/{name}"), time, Kind::Activation, Via::Mention)
            };
            self.following.activate(&seen.call, time);
            self.reading.actions.push(Action::exact(seen));
        }
    }
}

/// A line such as `- name: description (file: path/SKILL.md)`, as a skill's name and its length.
fn listing_entry(line: &str) -> Option<(&str, usize)> {
    let (label, rest) = line.strip_prefix("- ")?.split_once(": ")?;
    let folder = rest.rsplit_once("(file: ")?.1.rsplit(['/', '\\']).nth(1)?;
    Some((if label.contains(':') { label } else { folder }, line.chars().count() + 1))
}

impl RecordReader for Reader<'_> {
    fn markers() -> &'static Markers {
        static ALL: LazyLock<Markers> =
            LazyLock::new(|| Markers::new(&[&COMMAND_MARKERS[..], &[OUTPUT_MARKER], &OTHER_MARKERS].concat()));
        &ALL
    }

    fn glance(&self, marker: &str, text: &[u8], at: usize) -> Glance {
        match marker {
            // Outputs are most of all bytes, and are found by their ids when they matter.
            OUTPUT_MARKER => Glance::SkipTo(end_before_next(finder!("\"payload\""), text, at)),
            _ if COMMAND_MARKERS.contains(&marker) => Glance::IfNamed,
            _ => Glance::Wanted,
        }
    }

    fn is_named(&self, line: &[u8]) -> bool {
        self.filter.is_named_in(line) || self.filter.is_near(&self.thread.cwd)
    }

    fn is_waiting(&self) -> bool {
        !self.thread.is_answered || !self.thread.awaited.is_empty() || self.thread.following.is_on
    }

    fn awaits(&self, line: &[u8], _: &[u8]) -> bool {
        let mut calls = values(line, finder!("\"call_id\"")).chain(values(line, finder!("\"id\"")));
        let may_be_reply =
            || [finder!("\"assistant\""), finder!("_call\"")].iter().any(|sign| sign.find(line).is_some());
        !self.thread.has_started
            || self.thread.following.is_on
            || (!self.thread.is_answered && may_be_reply())
            || calls.any(|call| self.thread.awaited.contains(call))
    }

    fn take(&mut self, record: &str) -> serde_json::Result<()> {
        let thread = &mut self.thread;
        let is_first = !std::mem::replace(&mut thread.has_started, true);
        let Record { timestamp, kind, payload } = serde_json::from_str(record)?;
        let time = calendar::parse_time(&timestamp).unwrap_or_default();
        match (&*kind, payload.kind.as_str()) {
            ("session_meta", _) => thread.take_session(payload, time, is_first),
            ("turn_context", _) | ("event_msg", "task_started") => thread.take_turn(payload, time),
            _ if thread.is_in_imported_turn() => {}
            _ => self.take_item(&kind, &payload, time),
        }
        Ok(())
    }

    fn finish(self, last: LastRecord) -> Reading {
        let Thread { mut reading, wrong_guesses, executed, has_own_turn, is_answered, following, .. } = self.thread;
        if reading.is_imported && !has_own_turn {
            return Reading { is_imported: true, ..Reading::default() };
        }
        for slot in wrong_guesses.difference(&executed) {
            if let Action::Command(command) = &mut reading.actions[*slot] {
                command.text.clear();
            }
        }
        if let Some(span) = reading.sessions.spans.first_mut() {
            (span.end, span.is_unanswered) = (span.end.max(last.time.unwrap_or(span.end)), !is_answered);
        }
        Reading { is_imported: false, steps: following.steps, ..reading }
    }
}
