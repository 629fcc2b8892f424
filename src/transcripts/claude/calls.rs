//! Tool calls, and the results that say what became of them.

use std::collections::BTreeSet;
use std::path::Path;

use super::activations::skill_name;
use super::commands::{Command, ending_of};
use super::record::{Block, Details, Input, Message, Record, number};
use super::{Place, Reader, served};
use crate::transcripts::loose::shaped;
use crate::transcripts::observation::{Fork, Observation};
use crate::transcripts::shell::{self, Analysis, Dialect};
use crate::words::{Kind, Outcome, Trigger, Via};

/// A call that waits for its result. Its slot holds what is known so far.
pub(super) struct Pending {
    pub slot: usize,
    pub tool: Tool,
}

pub(super) enum Tool {
    Skill,
    File { is_ranged: bool },
    Served,
    Shell(Command),
    Background(Analysis, Observation),
}

pub(super) fn kind_of_tool(tool: &[u8]) -> Option<Kind> {
    Some(match tool {
        b"Skill" | b"SlashCommand" => Kind::Activation,
        b"Read" | b"NotebookRead" => Kind::Read,
        b"Grep" => Kind::Search,
        b"Edit" | b"Write" | b"MultiEdit" | b"NotebookEdit" => Kind::Edit,
        b"Bash" | b"PowerShell" | b"Monitor" => Kind::Run,
        _ => served::kind_of_tool(tool)?,
    })
}

pub(super) fn take_file_details(seen: &mut Observation, details: &Details) {
    let Some(file) = details.file.objects.first() else { return };
    seen.too_large |= shaped::<bool>(file.truncated_by_token_cap);
    seen.total_lines = number(file.total_lines);
    seen.chars = seen.chars.or_else(|| Some(shaped::<Option<String>>(file.content)?.chars().count() as u32));
    if let (Some(first), Some(count @ 1..)) =
        (number(file.start_line).map(|first| first.max(1)), number(file.num_lines))
    {
        (seen.first_line, seen.last_line) = (Some(first), Some(first.saturating_add(count - 1)));
    }
}

/// The number that the client puts before a line that it read.
fn line_number(line: &str) -> Option<u32> {
    line.trim_start().split_once(['\t', '→'])?.0.parse().ok()
}

impl Reader<'_> {
    pub(super) fn take_assistant(&mut self, message: &Message, place: &Place) {
        self.take_reply(message);
        for block in message.content.objects.iter().filter(|block| block.kind == "tool_use") {
            let (Some(call), Some(tool)) = (block.id.as_deref(), block.name.as_deref()) else { continue };
            let message_id = message.id.as_deref().unwrap_or(call);
            self.is_replaying = false;
            self.moving_message.take_if(|moving| moving != message_id);
            if self.pending.contains_key(call) {
                continue;
            }
            let Some(kind) = kind_of_tool(tool.as_bytes()) else { continue };
            let input: Input = shaped(block.input);
            let observe = |reader: &mut Self, via| Observation {
                outcome: Outcome::Unknown,
                provisional: true,
                ..reader.observe(call, place, message.model.as_deref(), kind, via)
            };
            let (observations, tool) = match kind {
                Kind::Activation => {
                    let asked = input.skill.as_deref().or_else(|| input.command.as_deref()?.split_whitespace().next());
                    // A call with a wrong key still names its skill.
                    let stray_value =
                        || shaped::<serde_json::Map<_, _>>(block.input).get("name")?.as_str().map(skill_name);
                    let Some(name) = asked.map(skill_name).or_else(stray_value).filter(|name| !name.is_empty()) else {
                        continue;
                    };
                    self.activations.insert(call.into(), self.slots.len());
                    let seen = observe(self, Via::Tool);
                    (vec![Observation { name: Some(name), trigger: Some(Trigger::Model), ..seen }], Tool::Skill)
                }
                Kind::Run => {
                    let Some(command) = input.command else { continue };
                    let is_reached = self.reach.may_be_reached(&command, &place.cwd);
                    if !is_reached && self.moving_message.is_none() && self.stream_cwd.is_none() {
                        continue;
                    }
                    let may_move = shell::may_change_folder(&command);
                    if is_reached && may_move {
                        self.moving_message = Some(message_id.into());
                    }
                    let call = Command {
                        text: command.0.into_owned(),
                        dialect: if tool == "PowerShell" { Dialect::PowerShell } else { Dialect::Posix },
                        cwd: place.cwd.clone(),
                        may_move,
                        message: message_id.into(),
                        in_background: tool == "Monitor" || shaped(input.run_in_background),
                        template: observe(self, Via::Shell),
                    };
                    (Vec::new(), Tool::Shell(call))
                }
                _ if tool.starts_with(served::PREFIX) => {
                    let files = served::paths_in(block.input).filter_map(|path| self.resolve(&path, &place.cwd));
                    let files: BTreeSet<String> = files.filter(|path| served::is_file(path, self.reach)).collect();
                    if files.is_empty() {
                        continue;
                    }
                    let mut all = vec![observe(self, Via::Tool); files.len()];
                    all.iter_mut().zip(files).for_each(|(seen, path)| self.reach.set_path(seen, path));
                    (all, Tool::Served)
                }
                _ => {
                    let path = input
                        .file_path
                        .or(input.notebook_path)
                        .or(input.path)
                        .and_then(|path| self.resolve(&path, &place.cwd));
                    let Some(path) = path.filter(|path| kind != Kind::Search || self.reach.may_be_file(path)) else {
                        continue;
                    };
                    let mut seen = observe(self, Via::Tool);
                    let (offset, limit) = (number(input.offset), number(input.limit));
                    if offset.or(limit).is_some() {
                        let first = offset.unwrap_or(1).max(1);
                        (seen.first_line, seen.last_line) =
                            (Some(first), limit.map(|limit| (first - 1).saturating_add(limit)));
                    }
                    self.reach.set_path(&mut seen, path);
                    (vec![seen], Tool::File { is_ranged: limit.is_some() })
                }
            };
            let slot = self.file(observations);
            self.pending.insert(call.into(), Pending { slot, tool });
        }
    }

    pub(super) fn take_result(&mut self, block: Block, record: &Record, place: &Place) {
        let call = block.tool_use_id.as_deref().unwrap_or_default();
        if let Some(Pending { slot, tool }) = self.pending.remove(call) {
            let (text, is_error) = (block.content.joined("\n"), block.is_error == Some(true));
            let absent = Details::default();
            let details = record.tool_use_result.objects.first().or(record.stream_result.objects.first());
            let details = details.unwrap_or(&absent);
            match tool {
                Tool::Skill => {
                    self.activations.extend(record.uuid.as_deref().map(|uuid| (uuid.into(), slot)));
                    self.unanswered.push(slot);
                    finish_skill(&mut self.slots[slot][0], &text, is_error, details);
                }
                Tool::File { is_ranged } => finish_file(&mut self.slots[slot][0], &text, is_error, details, is_ranged),
                Tool::Served => self.slots[slot].iter_mut().for_each(|seen| take_outcome(seen, &text, is_error)),
                Tool::Shell(mut command) => {
                    // A command that stays where it is ends where it began, and its result knows that best.
                    if record.cwd.is_some() && !command.may_move {
                        command.cwd.clone_from(&place.cwd);
                    }
                    command.template.provisional = false;
                    let ending = ending_of(&command, &text, is_error);
                    self.end_command(slot, command, ending, &text, place.is_subagent);
                }
                tool @ Tool::Background(..) => drop(self.pending.insert(call.into(), Pending { slot, tool })),
            }
        }
        if self.moving_message.is_some() && !place.is_subagent {
            self.follow_shell_to(&place.cwd);
        }
    }
}

fn finish_skill(seen: &mut Observation, text: &str, is_error: bool, details: &Details) {
    seen.provisional = false;
    seen.outcome = match is_error {
        true if text.contains("Unknown skill") || text.contains("Unknown slash command") => Outcome::Missing,
        true => Outcome::Refused,
        false => Outcome::Ok,
    };
    if !is_error && (shaped::<&str>(details.status) == "forked" || text.contains("(forked execution")) {
        seen.fork = Fork::Call { subagent: shaped(details.agent_id) };
    }
}

fn take_outcome(seen: &mut Observation, text: &str, is_error: bool) {
    (seen.provisional, seen.outcome) = (false, Outcome::Ok);
    if is_error {
        let is_absent = ["does not exist", "No such file", "ENOENT"].iter().any(|sign| text.contains(sign));
        let is_folder = text.contains("EISDIR") || seen.path.as_ref().is_some_and(|path| Path::new(path).is_dir());
        seen.outcome = if is_absent && !is_folder { Outcome::Missing } else { Outcome::Refused };
        seen.too_large = text.contains("exceeds maximum allowed");
        (seen.first_line, seen.last_line) = (None, None);
    }
}

fn finish_file(seen: &mut Observation, text: &str, is_error: bool, details: &Details, is_ranged: bool) {
    take_outcome(seen, text, is_error);
    if is_error || seen.kind != Kind::Read {
        return;
    }
    if shaped::<&str>(details.kind) == "file_unchanged" || text.starts_with("File unchanged since last read") {
        seen.chars = Some(0);
        return;
    }
    seen.chars = Some(text.chars().count() as u32).filter(|chars| *chars > 0);
    // A subagent's result has no details, but its text has the line numbers.
    if let Some(first) = text.lines().find_map(line_number) {
        (seen.first_line, seen.last_line) = (Some(first), text.lines().rev().find_map(line_number));
    }
    take_file_details(seen, details);
    seen.too_large |=
        !is_ranged && seen.last_line.zip(seen.total_lines).is_some_and(|(last, total)| last.saturating_add(1) < total);
}
