//! Shell commands: the folder each one started in, and how it ended.

use super::reader::{Pending, Place, Reader};
use super::record::{Block, Input, between};
use crate::agents::action::{Action, Command};
use crate::agents::jsonl::one_or_many::shaped;
use crate::observation::Observation;
use crate::shell::{self, Dialect, Ending};
use crate::words::Via;

const MAX_CALLS_IN_A_MESSAGE: usize = 256;

fn ending_of(in_background: bool, text: &str, is_error: bool) -> Ending {
    let is_running = in_background || (text.starts_with("Command ") && text.contains("background"));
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
    fn command(&mut self, slot: usize) -> Option<&mut Command> {
        if let Action::Command(command) = &mut self.reading.actions[slot] { Some(command) } else { None }
    }

    pub fn start_command(
        &mut self,
        block: &Block,
        message: &str,
        place: &Place,
        start: impl Fn(&mut Self, Via) -> Observation,
    ) -> Option<Pending> {
        let (input, tool, is_stream): (Input, _, _) =
            (shaped(block.input), block.name.as_deref()?, self.stream_cwd.is_some());
        let text = input.command?;
        let is_reached = self.filter.may_be_reached(&text, &place.cwd);
        if !is_reached && self.moving_message.is_none() && !is_stream {
            return None;
        }
        let may_move = shell::may_change_folder(&text);
        if is_reached && may_move && !is_stream {
            self.moving_message = Some(message.into());
        }
        let dialect = if tool == "PowerShell" { Dialect::PowerShell } else { Dialect::Posix };
        let (template, cwd) = (start(self, Via::Shell), (!is_stream).then(|| place.cwd.clone()));
        let command = Command::started(template, text.0.into_owned(), dialect, cwd, self.home(&place.cwd));
        let in_background = tool == "Monitor" || shaped(input.run_in_background);
        Some(Pending::Shell {
            slot: self.add(Action::Command(command)),
            message: message.into(),
            may_move,
            in_background,
        })
    }

    /// The commands still to run in a message start where the last result says the shell is.
    pub fn follow_shell_to(&mut self, cwd: &str) {
        for pending in self.pending.values().take(MAX_CALLS_IN_A_MESSAGE) {
            if let Pending::Shell { slot, message, .. } = pending
                && Some(message) == self.moving_message.as_ref()
                && let Action::Command(command) = &mut self.reading.actions[*slot]
            {
                command.cwd = Some(cwd.into());
            }
        }
    }

    pub fn end_command(&mut self, slot: usize, cwd: Option<&str>, in_background: bool, text: &str, is_error: bool) {
        let Some(command) = self.command(slot) else { return };
        if let (Some(own), Some(cwd)) = (&mut command.cwd, cwd) {
            cwd.clone_into(own);
        }
        command.end(ending_of(in_background, text, is_error), text);
        if command.ending == Ending::Unknown {
            let call = command.template.call.clone();
            self.pending.insert(call, Pending::Background { slot });
        }
    }

    /// A command in the background ends with a notification.
    pub fn take_notification(&mut self, text: &str) {
        let Some(call) = between(text, "<tool-use-id>", "</tool-use-id>") else { return };
        let Some(&Pending::Background { slot }) = self.pending.get(call) else { return };
        let code = text
            .rsplit_once("exit code ")
            .and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
        let ending = match between(text, "<status>", "</status>") {
            Some("completed") => Ending::Exited(0),
            Some("failed") => Ending::Exited(code.unwrap_or(1)),
            _ => Ending::Unknown,
        };
        self.pending.remove(call);
        if let Some(command) = self.command(slot) {
            (command.ending, command.output) = (ending, shell::Output::default());
        }
    }
}
