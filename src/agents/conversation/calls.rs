//! A call becomes an action when it is made, and its result completes that action.

use std::ops::Range;

use super::Conversation;
use super::tool::{Answer, Lines, Status, Tool};
use crate::agents::action::{Action, Command, Deed, PathForm, StepKind};
use crate::agents::failures;
use crate::calendar::Timestamp;
use crate::file_kinds::MANIFEST;
use crate::observation::Observation;
use crate::paths;
use crate::shell::{Dialect, Ending};
use crate::words::{ErrorClass, Kind, Outcome, Trigger, Via};

/// An id with no run of this many letters and digits is a counter, which other sessions share.
const RANDOM_ID_CHARS: usize = 12;
/// How far back the body of a skill looks for the call that asked for it.
const RECENT_ACTIONS: usize = 64;

pub(super) struct Call {
    /// Tells it from every other call, and is the same in each copy.
    pub key: String,
    slots: Range<usize>,
    is_search: bool,
}

fn key_of(id: &str, time: Timestamp) -> String {
    let is_random = id.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| run.len() >= RANDOM_ID_CHARS);
    if is_random { id.into() } else { format!("{id}@{time}") }
}

fn deed_of(tool: &Tool) -> Option<Deed> {
    Some(match *tool {
        Tool::Shell { command, .. } => Deed::Command(command.into()),
        Tool::Write { path, text } => Deed::Write { path: path.into(), chars: text.chars().count() },
        Tool::Search { path } | Tool::List { path } => Deed::Look(path.into()),
        Tool::Subagent => Deed::StartSubagent,
        _ => return None,
    })
}

impl Conversation<'_> {
    /// `name` is the agent's own for the tool. A call that is recorded again is still one call.
    pub fn call(&mut self, id: &str, name: &str, tool: Tool) {
        let (key, first_slot) = (key_of(id, self.time), self.reading.actions.len());
        if self.calls.get(id).is_some_and(|known| known.key == key) {
            return;
        }
        let actions = self.actions_of(&key, name, &tool);
        let may_activate = |action: &Action| match action {
            Action::Direct { seen, .. } => {
                seen.kind == Kind::Activation || seen.path.as_deref().map(paths::name) == Some(MANIFEST)
            }
            Action::Command(command) => command.text.contains("SKILL") || command.text.contains('*'),
            _ => false,
        };
        if actions.iter().any(may_activate) {
            self.follow();
        }
        let is_followed = self.following.contains(&self.subagent);
        if is_followed {
            self.step(StepKind::Call { call: key.clone(), tool: name.into(), deeds: Vec::from_iter(deed_of(&tool)) });
        }
        if is_followed || !actions.is_empty() {
            self.awaited.insert(id.into());
            self.reading.actions.extend(actions);
            let is_search = matches!(tool, Tool::Shell { command, .. } if failures::is_search(command));
            self.calls.insert(id.into(), Call { key, slots: first_slot..self.reading.actions.len(), is_search });
        }
    }

    fn actions_of(&mut self, key: &str, tool_name: &str, tool: &Tool) -> Vec<Action> {
        let mut file = |kind, path| self.file_action(key, kind, path);
        match *tool {
            Tool::Skill { name } => Vec::from_iter(self.skill_action(key, name)),
            Tool::Shell { command, folder } => Vec::from_iter(self.command_action(key, tool_name, command, folder)),
            Tool::Read { path, first, last } => {
                let with_range = |seen| Observation { first_line: first.or(last.map(|_| 1)), last_line: last, ..seen };
                Vec::from_iter(file(Kind::Read, path).map(with_range).map(Action::exact))
            }
            Tool::Edit { ref paths } => {
                paths.iter().filter_map(|path| file(Kind::Edit, path)).map(Action::exact).collect()
            }
            Tool::Write { path, .. } => Vec::from_iter(file(Kind::Edit, path).map(Action::exact)),
            Tool::Search { path } => Vec::from_iter(
                file(Kind::Search, path).map(|seen| Action::Direct { seen, path_form: PathForm::FileOrFolder }),
            ),
            Tool::List { .. } | Tool::Subagent | Tool::Other => Vec::new(),
        }
    }

    fn unanswered(&mut self, key: &str, kind: Kind, via: Via) -> Option<Observation> {
        Some(Observation { outcome: Outcome::Unknown, provisional: true, ..self.observe(key, kind, via)? })
    }

    fn resolve(&self, path: &str) -> Option<String> {
        paths::resolve_with_home(path, &self.cwd, self.filter.home_for(&self.cwd, None))
    }

    fn skill_action(&mut self, key: &str, name: &str) -> Option<Action> {
        let is_typed = self.typed_name.take_if(|typed| typed == name).is_some();
        let (name, trigger) =
            (Some(name).filter(|name| !name.is_empty())?, if is_typed { Trigger::User } else { Trigger::Model });
        let seen = self.unanswered(key, Kind::Activation, Via::Tool)?;
        Some(Action::exact(Observation { name: Some(name.into()), trigger: Some(trigger), ..seen }))
    }

    fn file_action(&mut self, key: &str, kind: Kind, path: &str) -> Option<Observation> {
        let path = self.resolve(path).filter(|path| self.filter.covers(path))?;
        Some(Observation { path: Some(path), ..self.unanswered(key, kind, Via::Tool)? })
    }

    fn command_action(&mut self, key: &str, tool_name: &str, command: &str, folder: Option<&str>) -> Option<Action> {
        let cwd = folder.and_then(|folder| self.resolve(folder)).unwrap_or_else(|| self.cwd.clone());
        if !self.filter.may_be_reached(command, &cwd) {
            return None;
        }
        let (template, home) = (self.observe(key, Kind::Run, Via::Shell)?, self.filter.home_for(&cwd, None));
        let dialect = match tool_name {
            "bash" => Dialect::Posix,
            "powershell" => Dialect::PowerShell,
            _ => Dialect::usual_in(&cwd),
        };
        Some(Action::Command(Command::started(template, command.into(), dialect, Some(cwd.clone()), home)))
    }

    /// Whether a result with this id would change anything.
    pub fn awaits(&self, id: &str) -> bool {
        self.awaited.contains(id)
    }

    pub fn answer(&mut self, id: &str, answer: &Answer) {
        let Some(call) = self.calls.get(id).filter(|_| self.awaited.remove(id)) else { return };
        for action in &mut self.reading.actions[call.slots.clone()] {
            match action {
                Action::Command(command) => end_command(command, answer),
                Action::Direct { seen, .. } => complete(seen, answer, &self.cwd),
                _ => {}
            }
        }
        let class = match answer.status {
            Status::Done | Status::Unrecorded | Status::Exited(0) => return,
            Status::Exited(1) if call.is_search => return,
            Status::Denied => Some(ErrorClass::Denied),
            Status::Exited(_) | Status::Failed => None,
        };
        self.step(failures::error(&call.key, answer.text, class));
    }

    /// Gives a skill's folder and size to the call that asked for it. False if no call did.
    pub fn deliver_skill(&mut self, name: &str, folder: &str, chars: usize) -> bool {
        let (sessions, recent) = (&self.reading.sessions, self.reading.actions.len().saturating_sub(RECENT_ACTIONS));
        let calls = self.reading.actions[recent..].iter_mut().filter_map(Action::seen_mut).filter(|seen| {
            let is_unplaced = seen.kind == Kind::Activation && seen.path.is_none() && seen.outcome.happened();
            is_unplaced && sessions.origin_of(seen).subagent == self.subagent
        });
        let Some(seen) = calls.min_by_key(|seen| seen.name.as_deref() != Some(name)) else { return false };
        (seen.path, seen.chars) = (paths::resolve(folder, &self.cwd), Some(chars as u32));
        true
    }
}

fn end_command(command: &mut Command, answer: &Answer) {
    let ending = match answer.status {
        Status::Exited(code) => Ending::Exited(code),
        Status::Denied => Ending::Refused,
        Status::Done | Status::Failed | Status::Unrecorded => Ending::Unknown,
    };
    command.end(ending, answer.text);
    command.output.chars.take_if(|_| answer.status == Status::Unrecorded);
}

fn complete(seen: &mut Observation, answer: &Answer, cwd: &str) {
    let is_absent = || {
        let signs = ["not found", "not exist", "ENOENT", "Unable to load skill", "one of the allowed values"];
        signs.iter().any(|sign| answer.text.contains(sign))
    };
    seen.provisional = false;
    seen.too_large = answer.is_too_large;
    seen.outcome = match answer.status {
        Status::Done | Status::Exited(_) => Outcome::Ok,
        Status::Unrecorded => Outcome::Unknown,
        // An edit also fails when the text to replace is not found.
        Status::Failed if seen.kind != Kind::Edit && is_absent() => Outcome::Missing,
        Status::Failed | Status::Denied => Outcome::Refused,
    };
    let chars = || Some(answer.text.chars().count() as u32);
    match (seen.kind, seen.outcome, answer.folder) {
        (Kind::Activation, Outcome::Ok, Some(folder)) => {
            (seen.path, seen.chars) = (paths::resolve(folder, cwd), chars())
        }
        (Kind::Read, Outcome::Ok, _) => {
            seen.chars = chars();
            take_lines(seen, answer);
        }
        (_, Outcome::Missing | Outcome::Refused, _) => (seen.first_line, seen.last_line) = (None, None),
        _ => {}
    }
}

fn take_lines(seen: &mut Observation, answer: &Answer) {
    let counted = || {
        let (first, count) = (seen.first_line.unwrap_or(1).max(1), answer.text.lines().count() as u32);
        let last = (first - 1).saturating_add(count).min(seen.last_line.unwrap_or(u32::MAX));
        Lines { first, last, total: seen.last_line.is_none().then_some(last) }
    };
    let Lines { first, last, total } = answer.lines.unwrap_or_else(counted);
    // A file that ends in a newline is said to have one line more than it has.
    seen.too_large |= seen.last_line.is_none() && total.is_some_and(|total| last.saturating_add(1) < total);
    if first <= last {
        (seen.first_line, seen.last_line, seen.total_lines) = (Some(first), Some(last), total);
    }
}
