//! Tool calls, and the results that say what became of them.

use std::collections::BTreeSet;

use super::activations::skill_name;
use super::mcp;
use super::reader::{Pending, Place, Reader};
use super::record::{Block, Details, Input, Message, Record, number};
use crate::agents::action::{Action, PathForm};
use crate::agents::jsonl::one_or_many::shaped;
use crate::observation::{Fork, Observation};
use crate::words::{Kind, Outcome, Trigger, Via};

pub(super) fn kind_of_tool(tool: &[u8]) -> Option<Kind> {
    Some(match tool {
        b"Skill" | b"SlashCommand" => Kind::Activation,
        b"Read" | b"NotebookRead" => Kind::Read,
        b"Grep" => Kind::Search,
        b"Edit" | b"Write" | b"MultiEdit" | b"NotebookEdit" => Kind::Edit,
        b"Bash" | b"PowerShell" | b"Monitor" | b"mcp__workspace__bash" => Kind::Run,
        _ => mcp::kind_of_tool(tool)?,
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
    pub fn take_calls(&mut self, message: &Message, place: &Place) {
        for block in message.content.objects.iter().filter(|block| block.kind == "tool_use") {
            let (Some(call), Some(tool)) = (block.id.as_deref(), block.name.as_deref()) else { continue };
            let message_id = message.id.as_deref().unwrap_or(call);
            self.is_replaying = false;
            self.moving_message.take_if(|moving| moving != message_id);
            let Some(kind) = kind_of_tool(tool.as_bytes()).filter(|_| !self.pending.contains_key(call)) else {
                continue;
            };
            let start = |reader: &mut Self, via| Observation {
                outcome: Outcome::Unknown,
                provisional: true,
                ..reader.observe(call, place, message.model.as_deref(), kind, via)
            };
            let pending = match kind {
                Kind::Activation => self.start_skill(block, start),
                Kind::Run => self.start_command(block, message_id, place, start),
                _ if tool.starts_with(mcp::PREFIX) => self.start_mcp(block, place, start),
                _ => self.start_file(block, kind, place, start),
            };
            self.pending.extend(pending.map(|pending| (call.into(), pending)));
        }
    }

    fn start_skill(&mut self, block: &Block, start: impl Fn(&mut Self, Via) -> Observation) -> Option<Pending> {
        let input: Input = shaped(block.input);
        let asked = input.skill.as_deref().or_else(|| input.command.as_deref()?.split_whitespace().next());
        // A call with a wrong key still names its skill.
        let stray_value = || shaped::<serde_json::Map<_, _>>(block.input).get("name")?.as_str().map(skill_name);
        let name = asked.map(skill_name).or_else(stray_value).filter(|name| !name.is_empty())?;
        let seen = Observation { name: Some(name), trigger: Some(Trigger::Model), ..start(self, Via::Tool) };
        self.activations.insert(seen.call.clone(), self.reading.actions.len());
        Some(Pending::Skill { slot: self.add(Action::exact(seen)) })
    }

    fn start_mcp(
        &mut self,
        block: &Block,
        place: &Place,
        start: impl Fn(&mut Self, Via) -> Observation,
    ) -> Option<Pending> {
        let files: BTreeSet<String> =
            mcp::paths_in(block.input).filter_map(|path| self.resolve(&path, &place.cwd)).collect();
        let first = self.reading.actions.len();
        for path in files {
            let seen = Observation { path: Some(path), ..start(self, Via::Tool) };
            self.add(Action::Direct { seen, path_form: PathForm::Unchecked });
        }
        Some(first..self.reading.actions.len()).filter(|slots| !slots.is_empty()).map(|slots| Pending::Mcp { slots })
    }

    fn start_file(
        &mut self,
        block: &Block,
        kind: Kind,
        place: &Place,
        start: impl Fn(&mut Self, Via) -> Observation,
    ) -> Option<Pending> {
        let input: Input = shaped(block.input);
        let path = self.resolve(&input.file_path.or(input.notebook_path).or(input.path)?, &place.cwd)?;
        let (offset, limit) = (number(input.offset), number(input.limit));
        let seen = Observation { path: Some(path), ..start(self, Via::Tool) }.with_range(offset, limit);
        let path_form = if kind == Kind::Search { PathForm::FileOrFolder } else { PathForm::Exact };
        Some(Pending::File { slot: self.add(Action::Direct { seen, path_form }), is_ranged: limit.is_some() })
    }

    pub fn take_result(&mut self, block: Block, record: &Record, place: &Place) {
        let call = block.tool_use_id.as_deref().unwrap_or_default();
        if let Some(pending) = self.pending.remove(call) {
            let (text, is_error) = (block.content.joined("\n"), block.is_error == Some(true));
            let absent = Details::default();
            let details = record.tool_use_result.objects.first().or(record.stream_result.objects.first());
            let details = details.unwrap_or(&absent);
            match pending {
                Pending::Skill { slot } => {
                    self.activations.extend(record.uuid.as_deref().map(|uuid| (uuid.into(), slot)));
                    self.unanswered.push(slot);
                    finish_skill(self.seen(slot), &text, is_error, details);
                }
                Pending::File { slot, is_ranged } => finish_file(self.seen(slot), &text, is_error, details, is_ranged),
                Pending::Mcp { slots } => slots.for_each(|slot| take_outcome(self.seen(slot), &text, is_error)),
                Pending::Shell { slot, may_move, in_background, .. } => {
                    // A command that stays where it is ends where it began, and its result knows that best.
                    let cwd = (record.cwd.is_some() && !may_move).then_some(place.cwd.as_str());
                    self.end_command(slot, cwd, in_background, &text, is_error);
                }
                Pending::Background { .. } => drop(self.pending.insert(call.into(), pending)),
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
        seen.outcome = if is_absent && !text.contains("EISDIR") { Outcome::Missing } else { Outcome::Refused };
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
