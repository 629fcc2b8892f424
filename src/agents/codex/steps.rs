//! The requests, calls and errors of a turn in which a skill may have been activated.

use foldhash::HashSet;
use serde_json::Value;

use super::calls::{command_text, ending_in};
use super::record::Payload;
use super::script;
use crate::agents::action::{Deed, Step, StepKind};
use crate::agents::failures::{self, is_search};
use crate::agents::jsonl::one_or_many::text_in;
use crate::calendar::Timestamp;
use crate::episode::Usage;
use crate::shell::Ending;
use crate::words::{Ended, ErrorClass};

/// Codex does not name its requests. One is all that the model says between two results.
#[derive(Default)]
pub struct Following {
    pub steps: Vec<Step>,
    pub is_on: bool,
    /// The turn has ended, and whether an episode ended with a prompt is still to be seen.
    is_between_turns: bool,
    requests: usize,
    is_in_request: bool,
    has_request_in_turn: bool,
    /// A script's commands are recorded under ids of their own.
    last_script: Option<String>,
    calls: HashSet<String>,
    /// Searches, for which status 1 only means that nothing matched.
    searches: HashSet<String>,
}

/// The scripts that a patch adds, each with its length.
fn added_scripts(patch: &str) -> impl Iterator<Item = Deed> {
    let patch =
        if patch.contains('\n') && !patch.contains("\\n*** ") { patch.to_owned() } else { patch.replace("\\n", "\n") };
    let added = patch.split("\n*** ").filter_map(|part| part.strip_prefix("Add File: ")?.split_once('\n'));
    let deeds = added.map(|(path, text)| Deed::Write {
        path: path.trim().into(),
        chars: text.lines().map(|line| line.chars().count()).sum(),
    });
    deeds.collect::<Vec<_>>().into_iter()
}

fn deeds_of(call: &Payload) -> Vec<Deed> {
    let input = call.input.as_str().unwrap_or_default();
    let parsed = call.arguments.as_str().and_then(|json| serde_json::from_str::<Value>(json).ok());
    let arguments = parsed.as_ref().unwrap_or(&call.action);
    match call.name.as_deref() {
        Some("exec") => added_scripts(input)
            .chain(script::commands(input).into_iter().map(|(text, _)| Deed::Command(text)))
            .collect(),
        Some("apply_patch") => added_scripts(arguments["input"].as_str().unwrap_or(input)).collect(),
        Some("spawn_agent") => vec![Deed::StartSubagent],
        _ => command_text(&arguments["cmd"])
            .or_else(|| command_text(&arguments["command"]))
            .map(|(text, _)| Deed::Command(text))
            .into_iter()
            .collect(),
    }
}

impl Following {
    fn step(&mut self, time: Timestamp, kind: StepKind) {
        self.steps.push(Step { thread: None, time, kind });
    }

    pub fn activate(&mut self, call: &str, time: Timestamp) {
        self.is_on = true;
        self.step(time, StepKind::Activation { call: call.into() });
    }

    pub fn end(&mut self, ended: Ended, time: Timestamp) {
        if self.is_on || self.is_between_turns {
            self.step(time, StepKind::End(ended));
        }
        (self.is_on, self.is_between_turns, self.is_in_request, self.has_request_in_turn) = Default::default();
    }

    fn request(&mut self, time: Timestamp, usage: Option<Usage>) {
        self.step(time, StepKind::Request { id: self.requests.to_string(), usage });
    }

    fn model_speaks(&mut self, time: Timestamp) {
        self.requests += usize::from(!self.is_in_request);
        (self.is_in_request, self.has_request_in_turn) = (true, true);
        self.request(time, None);
    }

    fn fail(&mut self, call: &str, ending: Ending, output: &str, time: Timestamp) {
        let known = match ending {
            Ending::Exited(0) => return,
            Ending::Exited(1) if self.searches.contains(call) => return,
            Ending::Exited(124) => Some(ErrorClass::Timeout),
            Ending::Exited(_) => None,
            _ if output.starts_with("Script failed") => None,
            _ if ["apply_patch verification failed", "failed to parse", "unsupported call"]
                .iter()
                .any(|start| output.starts_with(start)) =>
            {
                Some(ErrorClass::Client)
            }
            Ending::Refused
                if output.contains("rejected") || output.contains("aborted") || output.contains("Sandbox") =>
            {
                Some(ErrorClass::Denied)
            }
            Ending::Refused => None,
            Ending::Unknown => return,
        };
        self.step(
            time,
            failures::error(call, output.split_once("Output:\n").map_or(output, |(_, printed)| printed), known),
        );
    }

    /// `may_activate` is set for a record that gave a command which could read a `SKILL.md`.
    pub fn take(&mut self, kind: &str, payload: &Payload, time: Timestamp, may_activate: bool) {
        self.is_on |= may_activate;
        if !self.is_on {
            return;
        }
        match (kind, payload.kind.as_str()) {
            ("response_item", "reasoning") => self.model_speaks(time),
            ("response_item", "message") if payload.role.as_deref() == Some("assistant") => self.model_speaks(time),
            ("response_item", "function_call" | "custom_tool_call" | "local_shell_call") => {
                self.model_speaks(time);
                let (call, tool) =
                    (payload.call_id.clone().unwrap_or_default(), payload.name.clone().unwrap_or("shell".into()));
                let deeds = deeds_of(payload);
                self.searches
                    .extend(matches!(deeds.last(), Some(Deed::Command(text)) if is_search(text)).then(|| call.clone()));
                self.last_script = (tool == "exec").then(|| call.clone());
                self.calls.insert(call.clone());
                self.step(time, StepKind::Call { call, tool, deeds });
            }
            ("response_item", "function_call_output" | "custom_tool_call_output") => {
                self.is_in_request = false;
                let text = text_in(payload.output).joined("");
                let ending = if text.starts_with("Script ") { Ending::Unknown } else { ending_in(&text) };
                self.fail(payload.call_id.as_deref().unwrap_or_default(), ending, &text, time);
            }
            ("event_msg", "item_completed") => {
                let Some(execution) = payload.item.as_ref().filter(|item| item.kind == "CommandExecution") else {
                    return;
                };
                let Some(id) = execution.id.as_ref().filter(|id| !self.calls.contains(*id)) else { return };
                // An execution that no call foretold is what activates, if it read a `SKILL.md`.
                self.step(time, StepKind::Activation { call: id.clone() });
                let found_nothing = execution.exit_code == Some(1)
                    && command_text(&execution.command).is_some_and(|(text, _)| is_search(&text));
                if let Some((call, code)) =
                    self.last_script.clone().zip(execution.exit_code).filter(|(_, code)| *code != 0 && !found_nothing)
                {
                    self.searches.remove(&call);
                    self.fail(&call, Ending::Exited(code), &text_in(execution.aggregated_output).joined(""), time);
                }
            }
            ("event_msg", "token_count") if self.has_request_in_turn => {
                let count = |name: &str| payload.info["last_token_usage"][name].as_u64().unwrap_or(0);
                let (cached, output) = (count("cached_input_tokens"), count("output_tokens"));
                self.request(
                    time,
                    Usage { output, input: count("input_tokens").saturating_sub(cached), cached }.if_recorded(),
                );
            }
            ("event_msg", "user_message") if self.has_request_in_turn => self.end(Ended::Prompt, time),
            ("event_msg", "turn_aborted") => self.end(Ended::Interrupted, time),
            ("event_msg", "task_complete") => (self.is_on, self.is_between_turns) = (false, true),
            _ => {}
        }
    }
}
