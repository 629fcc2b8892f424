//! Reads Codex rollouts. Codex has no skill tool and no read tool: a skill is named by the user,
//! or the model reads its `SKILL.md` in the shell.

mod calls;
mod javascript;
mod record;
mod script;

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use self::calls::Call;
use self::record::{Payload, Record};
use super::loose::text_in;
use super::observation::{Listing, Observation, Origin, Span, Transcript};
use super::reach::Reach;
use super::sieve::{Glance, LastRecord, Markers, RecordReader, end_before_next, finder, values};
use crate::calendar::{self, Instant};
use crate::paths;
use crate::skills::MANIFEST;
use crate::words::{Agent, Kind, Trigger, Via};

const COMMAND_MARKERS: [&str; 3] = ["_call\"", "dExecution\"", "_end\""];
const OUTPUT_MARKER: &str = "_call_output\"";
const OTHER_MARKERS: [&str; 5] = ["kill>", r"kill\u003", "kills_instructions", "k_started\"", "n_context\""];

pub struct Reader<'a> {
    reach: &'a Reach,
    transcript: Transcript,
    has_started: bool,
    session: String,
    subagent: Option<String>,
    model: Option<String>,
    cwd: String,
    turn: usize,
    turn_id: Option<String>,
    /// What happened in order, with the turn it happened in.
    steps: Vec<(usize, Step)>,
    /// The steps of each call id.
    by_call: HashMap<String, Vec<usize>>,
    awaited: HashSet<String>,
    /// The latest step that has an execution.
    last_execution: Option<usize>,
}

enum Step {
    Named(Observation),
    Call(Call),
}

impl<'a> Reader<'a> {
    pub fn new(reach: &'a Reach) -> Self {
        Self {
            reach,
            transcript: Transcript::new(Agent::Codex),
            has_started: false,
            session: String::new(),
            subagent: None,
            model: None,
            cwd: String::new(),
            turn: 0,
            turn_id: None,
            steps: Vec::new(),
            by_call: HashMap::default(),
            awaited: HashSet::default(),
            last_execution: None,
        }
    }

    fn observe(&mut self, call: &str, time: Instant, kind: Kind, via: Via) -> Observation {
        let origin =
            Origin { session: self.session.clone(), subagent: self.subagent.clone(), model: self.model.clone() };
        Observation::new(call, time, self.transcript.intern(origin), kind, via)
    }

    fn take_session(&mut self, meta: Payload, time: Instant) {
        let id = meta.id.unwrap_or_default();
        let spawn = meta.source["subagent"]["thread_spawn"].as_object().into_iter().flatten();
        let parent =
            spawn.filter(|(key, _)| key.ends_with("thread_id")).find_map(|(_, id)| id.as_str()).map(str::to_owned);
        let is_subagent = meta.source.get("subagent").is_some();
        self.session =
            meta.session_id.filter(|root| is_subagent && *root != id).or(parent).unwrap_or_else(|| id.clone());
        self.subagent = is_subagent.then_some(id);
        self.cwd = paths::clean(&meta.cwd.unwrap_or_default());
        let (session, cwd) = (self.session.clone(), self.cwd.clone());
        let forked_from = meta.forked_from_id.filter(|_| !is_subagent);
        self.transcript.add_span(Span { session, cwd, start: time, end: time, is_subagent, forked_from });
    }

    fn take_turn(&mut self, payload: Payload) {
        // A turn's context is written again after compaction, with the same id.
        if payload.turn_id.is_none() || payload.turn_id != self.turn_id {
            self.turn += 1;
        }
        self.turn_id = payload.turn_id;
        self.model = payload.model.or(self.model.take());
        if let Some(cwd) = payload.cwd {
            self.cwd = paths::clean(&cwd);
        }
    }

    fn take_message(&mut self, payload: &Payload, time: Instant) {
        for text in text_in(payload.content).into_texts() {
            if text.starts_with("<skills_instructions>") {
                self.transcript.listings.push(Listing {
                    session: self.session.clone(),
                    time,
                    entries: Listing::pack(text.lines().filter_map(listing_entry)),
                });
            }
            let named = text.strip_prefix("<skill>\n<name>").filter(|_| payload.role.as_deref() == Some("user"));
            let Some((name, rest)) = named.and_then(|rest| rest.split_once("</name>\n<path>")) else { continue };
            let Some(file) = rest.split_once("</path>").and_then(|(file, _)| paths::resolve(file, &self.cwd)) else {
                continue;
            };
            let occasion = self.turn_id.clone().unwrap_or_else(|| calendar::rfc3339(time));
            let mut seen = self.observe(&format!("{occasion}/{name}"), time, Kind::Activation, Via::Mention);
            (seen.name, seen.trigger, seen.chars) =
                (Some(name.into()), Some(Trigger::User), Some(text.chars().count() as u32));
            self.reach.set_path(&mut seen, paths::parent(&file).into());
            self.steps.push((self.turn, Step::Named(seen)));
        }
    }

    /// Reading `SKILL.md`, in however many pieces, is one activation in a turn.
    fn observations(&mut self) -> Vec<Observation> {
        let folder_of = |seen: &Observation| seen.real.clone().or_else(|| seen.path.clone());
        let mut activated: HashMap<(usize, Option<String>), Option<usize>> = HashMap::default();
        for (turn, step) in &self.steps {
            if let Step::Named(seen) = step {
                activated.insert((*turn, folder_of(seen)), None);
            }
        }
        let mut all: Vec<Observation> = Vec::new();
        for (turn, step) in std::mem::take(&mut self.steps) {
            let observations = match step {
                Step::Named(seen) => vec![seen],
                Step::Call(call) => call.observations(self.reach, &mut self.transcript),
            };
            for mut seen in observations {
                let manifest =
                    seen.path.as_deref().filter(|path| seen.kind == Kind::Read && paths::name(path) == MANIFEST);
                if let Some(folder) = manifest.map(|manifest| paths::parent(manifest).to_owned()) {
                    (seen.kind, seen.trigger) = (Kind::Activation, Some(Trigger::Model));
                    (seen.first_line, seen.last_line) = (None, None);
                    self.reach.set_path(&mut seen, folder);
                    if let Some(earlier) = activated.get(&(turn, folder_of(&seen))) {
                        if let Some(first) = earlier.map(|at| &mut all[at]) {
                            first.chars = first.chars.zip(seen.chars).map(|(before, more)| before.saturating_add(more));
                        }
                        continue;
                    }
                    if seen.outcome.happened() {
                        activated.insert((turn, folder_of(&seen)), Some(all.len()));
                    }
                }
                all.push(seen);
            }
        }
        all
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
            OUTPUT_MARKER => Glance::DullUntil(end_before_next(finder!("\"payload\""), text, at)),
            _ if COMMAND_MARKERS.contains(&marker) => Glance::IfNamed,
            _ => Glance::Wanted,
        }
    }

    fn is_named(&self, line: &[u8]) -> bool {
        self.reach.is_named_in(line) || self.reach.is_near(&self.cwd)
    }

    fn is_waiting(&self) -> bool {
        !self.has_started || !self.awaited.is_empty()
    }

    fn awaits(&self, line: &[u8]) -> bool {
        let mut calls = values(line, finder!("\"call_id\"")).chain(values(line, finder!("\"id\"")));
        !self.has_started || calls.any(|call| self.awaited.contains(call))
    }

    fn take(&mut self, record: &str) -> serde_json::Result<()> {
        let is_first = !std::mem::replace(&mut self.has_started, true);
        let Record { timestamp, kind, payload } = serde_json::from_str(record)?;
        let time = calendar::parse_instant(&timestamp).unwrap_or_default();
        match (&*kind, payload.kind.as_str()) {
            // An old fork repeats its parent's first record after its own.
            ("session_meta", _) if is_first => self.take_session(payload, time),
            ("turn_context", _) | ("event_msg", "task_started") => self.take_turn(payload),
            ("response_item", "message") => self.take_message(&payload, time),
            ("response_item", "function_call" | "custom_tool_call" | "local_shell_call") => {
                self.take_call(&payload, time)
            }
            ("response_item", "function_call_output" | "custom_tool_call_output") => self.take_output(&payload),
            ("event_msg", "exec_command_end") => self.take_execution(&payload, time),
            ("event_msg", "item_completed") => {
                if let Some(item) = payload.item.filter(|item| item.kind == "CommandExecution") {
                    self.take_execution(&item, time);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self, last: LastRecord) -> Transcript {
        self.transcript.observations = self.observations();
        if let (Some(span), Some(end)) = (self.transcript.spans.first_mut(), last.time) {
            span.end = span.end.max(end);
        }
        self.transcript
    }
}
