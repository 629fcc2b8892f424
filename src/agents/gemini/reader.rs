//! Reads a Gemini CLI chat. A message is written again each time that one of its calls changes.

use std::sync::LazyLock;

use serde_json::Value;

use crate::agents::conversation::{Answer, Attached, Conversation, Format, Lines, Status, Tool, line_number};
use crate::agents::fields::{self, between, count, text, texts};
use crate::agents::jsonl::prefilter::Markers;
use crate::disk;
use crate::episode::Usage;
use crate::words::{Ended, Trigger};

/// The id of a typed skill's call starts so. The model's ids have underscores.
const TYPED: &str = "activate_skill-";

pub struct Reader {
    pub project: String,
    /// The name of the transcript's folder, which for a subagent is its session's id.
    pub holder: String,
}

impl Format for Reader {
    const CALL_MARKER: &'static str = "Calls\"";

    fn markers() -> &'static Markers {
        static ALL: LazyLock<Markers> = LazyLock::new(|| Markers::new(&[Reader::CALL_MARKER, "kill\""]));
        &ALL
    }

    fn take(&mut self, record: &Value, conversation: &mut Conversation) {
        let Some(time) = fields::time(&record["timestamp"]).or_else(|| fields::time(&record["startTime"])) else {
            return;
        };
        conversation.time = time;
        match (record["sessionId"].as_str(), text(&record["type"])) {
            (Some(id), _) => {
                let is_subagent = record["kind"] == "subagent";
                conversation.subagent = is_subagent.then(|| id.into());
                let cwd = if self.project.is_empty() { text(&record["directories"][0]) } else { &self.project };
                conversation.begin(if is_subagent && !self.holder.is_empty() { &self.holder } else { id }, cwd);
            }
            // Results come back as the user's messages too, with no text.
            (_, "user") if texts(&record["content"]).next().is_some() => conversation.prompt(),
            (_, "info") if texts(&record["content"]).any(|notice| notice.starts_with("Request cancelled")) => {
                conversation.end_turn(Ended::Interrupted);
            }
            (_, "gemini") => take_message(record, conversation),
            _ => {}
        }
    }
}

fn take_message(message: &Value, conversation: &mut Conversation) {
    let (calls, used) = (disk::items(&message["toolCalls"]), |name| count(&message["tokens"][name]));
    let sent = conversation.time;
    conversation.model = message["model"].as_str().map(Into::into);
    // The client writes messages of its own for a typed skill.
    if conversation.model.is_some() && !calls.iter().any(|call| text(&call["id"]).starts_with(TYPED)) {
        let (output, cached) = (used("output").saturating_add(used("thoughts")), used("cached"));
        conversation
            .reply(text(&message["id"]), Some(Usage { output, input: used("input").saturating_sub(cached), cached }));
    }
    for call in calls {
        let (id, name, answer) = (text(&call["id"]), text(&call["name"]), answer_of(call));
        conversation.time = sent;
        if id.starts_with(TYPED) {
            if let Some((answer, folder)) = answer.as_ref().and_then(|answer| Some((answer, answer.folder?))) {
                let (name, chars) = (text(&call["args"]["name"]), answer.text.chars().count());
                conversation.attach(Attached { id: id.into(), name, folder, chars }, Trigger::User);
            }
            continue;
        }
        conversation.call(id, name, tool_of(name, &call["args"]));
        if let Some(answer) = answer {
            conversation.time = fields::time(&call["timestamp"]).unwrap_or(sent);
            conversation.answer(id, &answer);
        }
    }
}

fn tool_of<'a>(name: &str, input: &'a Value) -> Tool<'a> {
    let (path, folder) = (text(&input["file_path"]), input["dir_path"].as_str());
    match name {
        "activate_skill" => Tool::Skill { name: text(&input["name"]) },
        "read_file" => {
            Tool::Read { path, first: line_number(&input["start_line"]), last: line_number(&input["end_line"]) }
        }
        "run_shell_command" => Tool::Shell { command: text(&input["command"]), folder },
        "replace" => Tool::Edit { paths: vec![path] },
        "write_file" => Tool::Write { path, text: text(&input["content"]) },
        "grep_search" | "search_file_content" => Tool::Search { path: folder.unwrap_or_default() },
        "list_directory" | "glob" => Tool::List { path: folder.unwrap_or_default() },
        "invoke_agent" => Tool::Subagent,
        _ => Tool::Other,
    }
}

/// Nothing while the call is under way.
fn answer_of(call: &Value) -> Option<Answer<'_>> {
    let response = &call["result"][0]["functionResponse"]["response"];
    let output = response["output"].as_str().unwrap_or(text(&response["error"]));
    let status = match text(&call["status"]) {
        "success" if call["name"] == "run_shell_command" => shell_status(output, &call["args"]),
        "success" => Status::Done,
        "error" if output.starts_with("Path not in workspace") || output.contains("denied by policy") => Status::Denied,
        "error" => Status::Failed,
        "cancelled" => Status::Denied,
        _ => return None,
    };
    let notice = output.strip_prefix("\nIMPORTANT: ").and_then(|rest| rest.lines().nth(1));
    let folder = between(text(&call["resultDisplay"]), "Resources loaded from `", "`");
    Some(Answer { status, text: output, lines: notice.and_then(Lines::in_notice), folder, ..Answer::default() })
}

/// A command that worked has no line for its exit code. The client's lines follow the command's own.
fn shell_status(output: &str, input: &Value) -> Status {
    let is_clients = |line: &&str| {
        ["</untrusted", "Process Group", "Background PIDs", "Signal: ", "Exit Code: "]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let trailer: Vec<&str> = output.lines().rev().take_while(is_clients).collect();
    let code = trailer.iter().find_map(|line| line.strip_prefix("Exit Code: ")?.parse().ok());
    let was_stopped = trailer.iter().any(|line| line.starts_with("Signal: ") && !line.ends_with("(none)"))
        || output.lines().take(2).any(|line| line.starts_with("Command was "));
    match code {
        Some(code) => Status::Exited(code),
        None if was_stopped => Status::Failed,
        None if input["is_background"] == true => Status::Unrecorded,
        None => Status::Exited(0),
    }
}
