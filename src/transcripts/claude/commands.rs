//! Shell commands: the folder each one started in, how it ended, and what it touched.

use super::Reader;
use super::calls::{Pending, Tool};
use super::record::between;
use crate::paths;
use crate::transcripts::observation::Observation;
use crate::transcripts::shell::{self, Dialect, Ending, Output};

/// Reading a block pushes the shell parser out of the CPU's cache, so commands go to it in batches.
const BATCH: usize = 256;
/// A longer command is not kept waiting, which bounds a batch's memory.
const MAX_WAITING_BYTES: usize = 16 << 10;
const MAX_CALLS_IN_A_MESSAGE: usize = 256;

pub(super) struct Command {
    pub text: String,
    pub dialect: Dialect,
    pub cwd: String,
    pub may_move: bool,
    pub message: String,
    pub in_background: bool,
    pub template: Observation,
}

/// A command that is ready to be analysed.
pub(super) struct Ended {
    slot: usize,
    command: Command,
    home: String,
    ending: Ending,
    output: Output,
    is_subagent: bool,
}

pub(super) fn ending_of(command: &Command, text: &str, is_error: bool) -> Ending {
    let is_running = command.in_background || (text.starts_with("Command ") && text.contains("background"));
    let code = text.strip_prefix("Exit code ").and_then(|rest| rest.split_whitespace().next()?.parse().ok());
    match code {
        _ if !is_error && is_running => Ending::Unknown,
        _ if !is_error => Ending::Exited(0),
        Some(code) => Ending::Exited(code),
        None if text.starts_with("Command timed out") => Ending::Unknown,
        None => Ending::Refused,
    }
}

impl Reader<'_> {
    /// The commands still to run in a message start where the last result says the shell is.
    pub(super) fn follow_shell_to(&mut self, cwd: &String) {
        let cwd = self.stream_cwd.as_ref().unwrap_or(cwd);
        for pending in self.pending.values_mut().take(MAX_CALLS_IN_A_MESSAGE) {
            if let Tool::Shell(command) = &mut pending.tool
                && Some(&command.message) == self.moving_message.as_ref()
            {
                command.cwd.clone_from(cwd);
            }
        }
    }

    pub(super) fn end_command(
        &mut self,
        slot: usize,
        command: Command,
        ending: Ending,
        output: &str,
        is_subagent: bool,
    ) {
        let home = self.reach.home_for(&command.cwd, self.announced_home.as_deref()).into();
        // What comes next depends on a command that goes on running, or that moves a stream's shell.
        let can_wait =
            ending != Ending::Unknown && self.stream_cwd.is_none() && command.text.len() <= MAX_WAITING_BYTES;
        self.ended.push(Ended { slot, command, home, ending, output: Output::of(output), is_subagent });
        if self.ended.len() == BATCH || !can_wait {
            self.analyse_ended();
        }
    }

    fn analyse_ended(&mut self) {
        std::mem::take(&mut self.ended).into_iter().for_each(|ended| self.analyse(ended));
    }

    fn analyse(&mut self, Ended { slot, command, home, ending, output, is_subagent }: Ended) {
        let Command { text, dialect, cwd, template, .. } = command;
        let is_relevant = self.stream_cwd.is_some() || self.reach.may_be_reached(&text, &cwd);
        let analysis = is_relevant.then(|| shell::analyse(&text, dialect, &cwd, &home, self.reach));
        if let Some(Ok(analysis)) = &analysis {
            self.slots[slot] = analysis.observations(&template, ending, &output, self.reach);
        }
        if self.slots[slot].is_empty() && !template.provisional {
            self.transcript.cleared.push(template.call.clone());
        }
        match analysis {
            Some(Ok(analysis)) => {
                if let (Some(cwd), Some(launch)) = (&mut self.stream_cwd, self.transcript.spans.first())
                    && !is_subagent
                    && ending == Ending::Exited(0)
                {
                    // The client goes back to the project when a command leaves it.
                    let is_inside = paths::below(&analysis.cwd, &launch.cwd).is_some();
                    cwd.clone_from(if is_inside { &analysis.cwd } else { &launch.cwd });
                }
                if ending == Ending::Unknown && !self.slots[slot].is_empty() {
                    let call = template.call.clone();
                    self.pending.insert(call, Pending { slot, tool: Tool::Background(analysis, template) });
                }
            }
            Some(Err(shell::Unparsed)) => self.transcript.skipped.unparsed_commands += 1,
            None => {}
        }
    }

    pub(super) fn take_notification(&mut self, text: &str) {
        let Some(call) = between(text, "<tool-use-id>", "</tool-use-id>") else { return };
        let Some(Pending { slot, tool: Tool::Background(analysis, template) }) = self.pending.get(call) else { return };
        let code = text
            .rsplit_once("exit code ")
            .and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
        let ending = match between(text, "<status>", "</status>") {
            Some("completed") => Ending::Exited(0),
            Some("failed") => Ending::Exited(code.unwrap_or(1)),
            _ => Ending::Unknown,
        };
        self.slots[*slot] = analysis.observations(template, ending, &Output::default(), self.reach);
        self.pending.remove(call);
    }

    /// A killed client leaves a call with no result, though its command ran.
    pub(super) fn close_commands(&mut self) {
        for (_, Pending { slot, tool }) in std::mem::take(&mut self.pending) {
            if let Tool::Shell(command) = tool {
                self.end_command(slot, command, Ending::Unknown, "", true);
            }
        }
        self.analyse_ended();
    }
}
