//! Codex's commands and patches. One command may be recorded three times: as a call, as an
//! execution and as an output. The execution knows best.

use serde_json::Value;

use super::reader::Reader;
use super::record::Payload;
use super::script;
use crate::agents::action::{Action, Command};
use crate::agents::jsonl::one_or_many::text_in;
use crate::calendar::Timestamp;
use crate::observation::Observation;
use crate::paths;
use crate::shell::{Dialect, Ending};
use crate::words::{Kind, Outcome, Via};

/// How far back an execution looks for the script that started it.
const RECENT_ACTIONS: usize = 64;

enum Request {
    Command { text: String, cwd: String, dialect: Option<Dialect> },
    File(Kind, String),
}

/// A command given as one string or as a shell's arguments, and the shell if that is named.
pub fn command_text(command: &Value) -> Option<(String, Option<Dialect>)> {
    let Some(words) = command.as_array() else { return Some((command.as_str()?.into(), None)) };
    let words: Vec<&str> = words.iter().filter_map(Value::as_str).collect();
    Some(match words[..] {
        [_, .., "-c" | "-lc", text] => (text.into(), Some(Dialect::Posix)),
        [_, .., "-Command", text] => (text.into(), Some(Dialect::PowerShell)),
        _ => (shlex::try_join(words).ok()?, Some(Dialect::Posix)),
    })
}

pub fn ending_in(output: &str) -> Ending {
    let head = output.split_once("Output:").map_or(output, |(head, _)| head);
    // A sandbox's complaint that comes with an exit code is about a command that did start.
    let in_sandbox =
        || output.split_once("ExecToolCallOutput { exit_code:").filter(|(before, _)| before.contains("Sandbox"));
    let signs = ["Process exited with code ", "Exit code: ", "\"exit_code\":"];
    let after = signs.iter().find_map(|sign| head.split_once(sign)).or_else(in_sandbox).map(|(_, after)| after);
    let code =
        after.and_then(|rest| rest.trim_start().split(|c: char| c != '-' && !c.is_ascii_digit()).next()?.parse().ok());
    let is_refusal = || {
        head.len() == output.len()
            && ["rejected", "failed", "aborted"]
                .iter()
                .any(|sign| head.lines().next().is_some_and(|line| line.contains(sign)))
    };
    code.map_or_else(|| if is_refusal() { Ending::Refused } else { Ending::Unknown }, Ending::Exited)
}

impl Reader<'_> {
    fn folder(&self, named: Option<&str>) -> String {
        let Some(named) = named else { return self.thread.cwd.clone() };
        let path = &paths::from_file_url(named);
        paths::resolve(path, &self.thread.cwd).unwrap_or_else(|| self.thread.cwd.clone())
    }

    /// Returns the slot of the new action, if it could concern a skill.
    fn start(&mut self, call: &str, time: Timestamp, request: Request) -> Option<usize> {
        let action = match request {
            Request::Command { text, cwd, dialect } if self.filter.may_be_reached(&text, &cwd) => {
                let (template, home) =
                    (self.thread.observe(call, time, Kind::Run, Via::Shell), self.filter.home_for(&cwd, None));
                let dialect = dialect.unwrap_or_else(|| Dialect::usual_in(&cwd));
                Action::Command(Command::started(template, text, dialect, Some(cwd.clone()), home))
            }
            Request::File(kind, path) if self.filter.covers(&path) => {
                let seen = self.thread.observe(call, time, kind, Via::Tool);
                Action::exact(Observation { path: Some(path), outcome: Outcome::Unknown, provisional: true, ..seen })
            }
            _ => return None,
        };
        let slot = self.thread.reading.actions.len();
        self.thread.reading.actions.push(action);
        self.thread.by_call.entry(call.into()).or_default().push(slot);
        Some(slot)
    }

    pub(super) fn take_call(&mut self, payload: &Payload, time: Timestamp) {
        let Some(call) = payload.call_id.as_deref().filter(|call| !self.thread.by_call.contains_key(*call)) else {
            return;
        };
        let input = payload.input.as_str().unwrap_or_default();
        let parsed = payload.arguments.as_str().and_then(|json| serde_json::from_str::<Value>(json).ok());
        let arguments = parsed.as_ref().unwrap_or(&payload.action);
        let mut requests = Vec::new();
        let file = |kind, path: &str| paths::resolve(path, &self.thread.cwd).map(|path| Request::File(kind, path));
        let command =
            |(text, dialect), workdir: Option<&str>| Request::Command { text, cwd: self.folder(workdir), dialect };
        match payload.name.as_deref() {
            Some("exec") => {
                requests.extend(
                    script::commands(input)
                        .into_iter()
                        .map(|(text, workdir)| command((text, None), workdir.as_deref())),
                );
                requests.extend(script::patched_files(input).filter_map(|path| file(Kind::Edit, path)));
            }
            Some("apply_patch") => {
                let patch = arguments["input"].as_str().unwrap_or(input);
                requests.extend(script::patched_files(patch).filter_map(|path| file(Kind::Edit, path)));
            }
            Some("view_image") => requests.extend(arguments["path"].as_str().and_then(|path| file(Kind::Read, path))),
            Some("exec_command" | "shell_command" | "shell") | None => {
                let text = command_text(&arguments["cmd"]).or_else(|| command_text(&arguments["command"]));
                requests.extend(text.map(|text| command(text, arguments["workdir"].as_str())));
            }
            Some(_) => {}
        }
        for request in requests {
            if self.start(call, time, request).is_some() {
                self.thread.awaited.insert(call.into());
            }
        }
    }

    pub fn take_output(&mut self, payload: &Payload) {
        let thread = &mut self.thread;
        let Some(call) = payload.call_id.as_ref().filter(|call| thread.awaited.remove(*call)) else { return };
        let (text, slots) = (text_in(payload.output).joined(""), &thread.by_call[call]);
        let is_scripted = text.starts_with("Script ");
        let ending = if is_scripted { Ending::Unknown } else { ending_in(&text) };
        for &slot in slots.iter().filter(|slot| !thread.executed.contains(slot)) {
            match &mut thread.reading.actions[slot] {
                Action::Command(command) => {
                    command.end(ending, text.split_once("Output:\n").map_or(&text, |(_, output)| output));
                    command.output.chars.take_if(|_| is_scripted);
                    let has_executions = thread.last_execution >= slots.first().copied();
                    thread.wrong_guesses.extend((is_scripted && has_executions).then_some(slot));
                }
                Action::Direct { seen, .. } => {
                    seen.provisional = false;
                    seen.outcome = match ending {
                        Ending::Exited(0) => Outcome::Ok,
                        Ending::Unknown => Outcome::Unknown,
                        _ => Outcome::Refused,
                    };
                }
                _ => {}
            }
        }
    }

    pub fn take_execution(&mut self, execution: &Payload, time: Timestamp) {
        let (Some(id), Some((text, dialect))) =
            (execution.call_id.as_ref().or(execution.id.as_ref()), command_text(&execution.command))
        else {
            return;
        };
        let (thread, cwd) = (&self.thread, self.folder(execution.cwd.as_deref()));
        let actions = &thread.reading.actions;
        let is_this = |slot: &usize| {
            !thread.executed.contains(slot) && matches!(&actions[*slot], Action::Command(asked) if asked.text == text)
        };
        // Beside a script, an execution has an id of its own, so only its text ties it to the call.
        let by_text =
            || (actions.len().saturating_sub(RECENT_ACTIONS).max(thread.turn_start)..actions.len()).find(is_this);
        let known = thread.by_call.get(id).and_then(|slots| slots.first().copied()).or_else(by_text);
        let request = || Request::Command { text: text.clone(), cwd: cwd.clone(), dialect };
        let Some(slot) = known.or_else(|| self.start(id, time, request())) else { return };
        self.thread.executed.insert(slot);
        self.thread.last_execution = self.thread.last_execution.max(Some(slot));
        if let Action::Command(command) = &mut self.thread.reading.actions[slot] {
            let ending = match execution.exit_code {
                _ if execution.status == "declined" => Ending::Refused,
                code => code.map_or(Ending::Unknown, Ending::Exited),
            };
            command.end(ending, &text_in(execution.aggregated_output).joined(""));
            (command.dialect, command.text, command.cwd) =
                (dialect.unwrap_or_else(|| Dialect::usual_in(&cwd)), text, Some(cwd));
        }
    }
}
