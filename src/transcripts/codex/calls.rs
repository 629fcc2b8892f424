//! Codex's commands and patches. One command may be recorded three times: as a call, as an
//! execution and as an output. The execution knows best.

use serde_json::Value;

use super::record::Payload;
use super::{Reader, Step, script};
use crate::calendar::Instant;
use crate::paths;
use crate::transcripts::loose::text_in;
use crate::transcripts::observation::{Observation, Transcript};
use crate::transcripts::reach::Reach;
use crate::transcripts::shell::{self, Dialect, Ending};
use crate::words::{Kind, Outcome, Via};

/// How far back an execution looks for the script that started it.
const RECENT_STEPS: usize = 64;

pub(super) struct Call {
    template: Observation,
    action: Action,
    ending: Ending,
    output: shell::Output,
    is_executed: bool,
    /// It was read from a script whose executions show other commands.
    is_wrong_guess: bool,
}

enum Action {
    Command { text: String, cwd: String, dialect: Option<Dialect> },
    File(String),
}

/// A command given as one string or as a shell's arguments, and the shell if that is named.
fn command_text(command: &Value) -> Option<(String, Option<Dialect>)> {
    let Some(words) = command.as_array() else { return Some((command.as_str()?.into(), None)) };
    let words: Vec<&str> = words.iter().filter_map(Value::as_str).collect();
    Some(match words[..] {
        [_, .., "-c" | "-lc", text] => (text.into(), Some(Dialect::Posix)),
        [_, .., "-Command", text] => (text.into(), Some(Dialect::PowerShell)),
        _ => (shlex::try_join(words).ok()?, Some(Dialect::Posix)),
    })
}

fn ending_in(output: &str) -> Ending {
    let head = output.split_once("Output:").map_or(output, |(head, _)| head);
    let after = ["Process exited with code ", "Exit code: ", "\"exit_code\":"]
        .iter()
        .find_map(|sign| Some(head.split_once(sign)?.1));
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
        let Some(named) = named else { return self.cwd.clone() };
        let from_url =
            named.strip_prefix("file://").map(|path| percent_encoding::percent_decode_str(path).decode_utf8_lossy());
        let path = from_url.as_deref().unwrap_or(named);
        let path = path.strip_prefix('/').filter(|rest| paths::has_drive(rest)).unwrap_or(path);
        paths::resolve(path, &self.cwd).unwrap_or_else(|| self.cwd.clone())
    }

    fn start(&mut self, call: &str, time: Instant, kind: Kind, action: Action) -> Option<usize> {
        let (is_relevant, via) = match &action {
            Action::Command { text, cwd, .. } => (self.reach.may_be_reached(text, cwd), Via::Shell),
            Action::File(path) => (self.reach.covers(path), Via::Tool),
        };
        if !is_relevant {
            return None;
        }
        let template = Observation { provisional: true, ..self.observe(call, time, kind, via) };
        let started = Call {
            template,
            action,
            ending: Ending::Unknown,
            output: shell::Output::default(),
            is_executed: false,
            is_wrong_guess: false,
        };
        self.by_call.entry(call.into()).or_default().push(self.steps.len());
        self.steps.push((self.turn, Step::Call(started)));
        Some(self.steps.len() - 1)
    }

    pub(super) fn take_call(&mut self, payload: &Payload, time: Instant) {
        let Some(call) = payload.call_id.as_deref().filter(|call| !self.by_call.contains_key(*call)) else { return };
        let input = payload.input.as_str().unwrap_or_default();
        let parsed = payload.arguments.as_str().and_then(|json| serde_json::from_str::<Value>(json).ok());
        let arguments = parsed.as_ref().unwrap_or(&payload.action);
        let mut actions = Vec::new();
        let file = |kind, path: &str| paths::resolve(path, &self.cwd).map(|path| (kind, Action::File(path)));
        let command =
            |(text, dialect), workdir| (Kind::Run, Action::Command { text, cwd: self.folder(workdir), dialect });
        match payload.name.as_deref() {
            Some("exec") => {
                actions.extend(script::commands(input).into_iter().map(|(text, workdir)| {
                    (Kind::Run, Action::Command { text, cwd: self.folder(workdir.as_deref()), dialect: None })
                }));
                actions.extend(script::patched_files(input).filter_map(|path| file(Kind::Edit, path)));
            }
            Some("apply_patch") => {
                let patch = arguments["input"].as_str().unwrap_or(input);
                actions.extend(script::patched_files(patch).filter_map(|path| file(Kind::Edit, path)));
            }
            Some("view_image") => actions.extend(arguments["path"].as_str().and_then(|path| file(Kind::Read, path))),
            Some("exec_command" | "shell_command" | "shell") | None => {
                let text = command_text(&arguments["cmd"]).or_else(|| command_text(&arguments["command"]));
                actions.extend(text.map(|text| command(text, arguments["workdir"].as_str())));
            }
            Some(_) => {}
        }
        for (kind, action) in actions {
            if self.start(call, time, kind, action).is_some() {
                self.awaited.insert(call.into());
            }
        }
    }

    pub(super) fn take_output(&mut self, payload: &Payload) {
        let Some(call) = payload.call_id.as_ref().filter(|call| self.awaited.remove(*call)) else { return };
        let text = text_in(payload.output).joined("");
        let steps = &self.by_call[call];
        let has_executions = self.last_execution >= steps.first().copied();
        for &step in steps {
            let Step::Call(started) = &mut self.steps[step].1 else { continue };
            started.template.provisional = false;
            if !started.is_executed {
                let is_scripted = text.starts_with("Script ");
                started.is_wrong_guess = is_scripted && has_executions;
                started.ending = if is_scripted { Ending::Unknown } else { ending_in(&text) };
                started.output = shell::Output::of(text.split_once("Output:\n").map_or(&text, |(_, output)| output));
                started.output.chars = started.output.chars.filter(|_| !is_scripted);
            }
        }
    }

    pub(super) fn take_execution(&mut self, execution: &Payload, time: Instant) {
        let (Some(id), Some((text, dialect))) =
            (execution.call_id.as_ref().or(execution.id.as_ref()), command_text(&execution.command))
        else {
            return;
        };
        let is_this = |step: &usize| matches!(&self.steps[*step].1, Step::Call(Call { is_executed: false, action: Action::Command { text: asked, .. }, .. }) if *asked == text);
        // Beside a script, an execution has an id of its own, so only its text ties it to the call.
        let by_text = || {
            (self.steps.len().saturating_sub(RECENT_STEPS)..self.steps.len())
                .filter(|step| self.steps[*step].0 == self.turn)
                .find(is_this)
        };
        let known = self.by_call.get(id).and_then(|steps| steps.first().copied()).or_else(by_text);
        let cwd = self.folder(execution.cwd.as_deref());
        let action = || Action::Command { text: text.clone(), cwd: cwd.clone(), dialect };
        let Some(step) = known.or_else(|| self.start(id, time, Kind::Run, action())) else { return };
        self.last_execution = self.last_execution.max(Some(step));
        if let Step::Call(started) = &mut self.steps[step].1 {
            (started.action, started.is_executed, started.template.provisional) = (action(), true, false);
            started.output = shell::Output::of(&text_in(execution.aggregated_output).joined(""));
            started.ending = match execution.exit_code {
                _ if execution.status == "declined" => Ending::Refused,
                code => code.map_or(Ending::Unknown, Ending::Exited),
            };
        }
    }
}

impl Call {
    pub(super) fn observations(self, reach: &Reach, transcript: &mut Transcript) -> Vec<Observation> {
        match self.action {
            Action::Command { .. } if self.is_wrong_guess && !self.is_executed => Vec::new(),
            Action::File(path) => {
                let outcome = match self.ending {
                    Ending::Exited(0) => Outcome::Ok,
                    Ending::Unknown => Outcome::Unknown,
                    _ => Outcome::Refused,
                };
                let mut seen = Observation { outcome, ..self.template };
                reach.set_path(&mut seen, path);
                vec![seen]
            }
            Action::Command { text, cwd, dialect } => {
                let dialect =
                    dialect.unwrap_or(if paths::has_drive(&cwd) { Dialect::PowerShell } else { Dialect::Posix });
                let analysis = shell::analyse(&text, dialect, &cwd, reach.home_for(&cwd, None), reach);
                transcript.skipped.unparsed_commands += u64::from(analysis.is_err());
                analysis
                    .map(|analysis| analysis.observations(&self.template, self.ending, &self.output, reach))
                    .unwrap_or_default()
            }
        }
    }
}
