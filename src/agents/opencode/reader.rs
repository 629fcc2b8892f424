//! Reads the rows of one session, as `database.rs` gives them. Version 2 renamed some tools and
//! keys, and keeps the old names in the sessions that it copied.

use std::sync::LazyLock;

use serde_json::Value;

use crate::agents::conversation::{Answer, Attached, Conversation, Format, Lines, Status, Tool, edited_by_patch};
use crate::agents::fields::{self, between, count, text, texts};
use crate::agents::jsonl::prefilter::Markers;
use crate::agents::xml_listing;
use crate::calendar::Timestamp;
use crate::episode::Usage;
use crate::words::{Ended, Trigger};
use crate::{disk, paths};

const FOLDER_LINE: &str = "\nBase directory for this skill: ";

#[derive(Default)]
pub struct Reader {
    updated: Option<Timestamp>,
}

impl Format for Reader {
    const CALL_MARKER: &'static str = "put\"";

    fn markers() -> &'static Markers {
        static ALL: LazyLock<Markers> = LazyLock::new(|| Markers::new(&[Reader::CALL_MARKER, "kill\"", "kill: "]));
        &ALL
    }

    fn take(&mut self, row: &Value, conversation: &mut Conversation) {
        let (message, part) = (&row["message"], &row["part"]);
        // A fork's copies get new ids, and keep their times.
        let Some(time) = fields::time(&message["time"]["created"]).or_else(|| fields::time(&row["created"])) else {
            return;
        };
        conversation.time = time;
        match row["type"].as_str().unwrap_or(text(&message["role"])) {
            "session" => {
                self.updated = fields::time(&row["updated"]);
                take_heading(row, conversation);
            }
            "user" if part["synthetic"] != true => take_prompt(message, part, conversation),
            "assistant" => take_reply(text(&row["id"]), message, part, conversation),
            "idle" if message["outcome"] == "interrupted" => conversation.end_turn(Ended::Interrupted),
            _ => {}
        }
    }

    fn end(&self) -> Option<Timestamp> {
        self.updated
    }
}

fn take_heading(session: &Value, conversation: &mut Conversation) {
    conversation.subagent = (session["id"] != session["root"]).then(|| text(&session["id"]).into());
    conversation.begin(text(&session["root"]), text(&session["directory"]));
    conversation.forked_from(session["forked_from"].as_str());
    conversation.offer(disk::items(&session["skills"]).iter().map(|skill| {
        let [id, name, description] = ["id", "name", "description"].map(|key| text(&skill[key]));
        (id, xml_listing::entry_chars(name, description, id))
    }));
}

fn folder_in(body: &str) -> Option<String> {
    let folder = body.rsplit_once(FOLDER_LINE)?.1.lines().next()?.trim();
    Some(paths::from_file_url(folder))
}

fn take_prompt(message: &Value, part: &Value, conversation: &mut Conversation) {
    conversation.prompt();
    let attached = disk::items(&message["skills"]).iter().map(|skill| &skill["text"]);
    for body in attached.chain([&message["text"], &part["text"]]).map(text) {
        let Some(folder) = folder_in(body).filter(|_| body.contains("\nRelative paths in this skill")) else {
            continue;
        };
        let name = paths::name(&folder);
        let id = format!("{}/{name}", conversation.time);
        conversation.attach(Attached { id, name, folder: &folder, chars: body.chars().count() }, Trigger::User);
    }
}

fn take_reply(id: &str, message: &Value, part: &Value, conversation: &mut Conversation) {
    let (tokens, sent) = (&message["tokens"], conversation.time);
    let usage = Usage {
        output: count(&tokens["output"]).saturating_add(count(&tokens["reasoning"])),
        input: count(&tokens["input"]).saturating_add(count(&tokens["cache"]["write"])),
        cached: count(&tokens["cache"]["read"]),
    };
    conversation.model = message["modelID"].as_str().or(message["model"]["id"].as_str()).map(Into::into);
    if message["error"].is_null() || usage.output > 0 {
        conversation.time = fields::time(&message["time"]["completed"]).unwrap_or(sent);
        conversation.reply(id, Some(usage));
    }
    conversation.time = sent;
    for call in disk::items(&message["content"]).iter().chain([part]).filter(|item| item["type"] == "tool") {
        take_call(call, conversation);
    }
    // Version 1 repeats a message with each of its parts, so its error alone does not end the turn.
    if message["error"]["name"] == "MessageAbortedError" && part["type"] != "step-start" {
        conversation.end_turn(Ended::Interrupted);
    }
}

fn take_call(call: &Value, conversation: &mut Conversation) {
    let (state, name) = (&call["state"], call["tool"].as_str().unwrap_or(text(&call["name"])));
    let (id, metadata) = (call["callID"].as_str().unwrap_or(text(&call["id"])), &state["metadata"]);
    conversation.call(id, name, tool_of(name, &state["input"]));
    let outputs = [&state["output"], &state["content"], &state["error"], &state["error"]["message"]];
    let output = outputs.into_iter().flat_map(texts).next().unwrap_or_default();
    let is_denied = || state["error"]["type"] == "permission.rejected" || output.starts_with("The user ");
    let status = match text(&state["status"]) {
        "completed" => metadata["exit"].as_i64().map_or(Status::Done, |code| Status::Exited(code as i32)),
        "error" if is_denied() => Status::Denied,
        "error" => Status::Failed,
        _ => return,
    };
    if conversation.awaits(id) {
        let folder =
            metadata["dir"].as_str().or(metadata["directory"].as_str()).map(Into::into).or_else(|| folder_in(output));
        let lines = (name == "read").then(|| numbered_lines(output)).flatten();
        let is_too_large = name == "read" && metadata["truncated"] == true && state["input"]["limit"].is_null();
        conversation.answer(id, &Answer { status, text: output, lines, is_too_large, folder: folder.as_deref() });
    }
}

fn tool_of<'a>(name: &str, input: &'a Value) -> Tool<'a> {
    let path = input["filePath"].as_str().unwrap_or(text(&input["path"]));
    match name {
        "skill" => Tool::Skill { name: input["name"].as_str().unwrap_or(text(&input["id"])) },
        "read" => Tool::read_from_offset(path, input),
        "bash" | "shell" => Tool::Shell { command: text(&input["command"]), folder: input["workdir"].as_str() },
        "edit" | "multiedit" => Tool::Edit { paths: vec![path] },
        "write" => Tool::Write { path, text: text(&input["content"]) },
        "apply_patch" | "patch" => edited_by_patch(text(&input["patchText"])),
        "grep" => Tool::Search { path },
        "glob" | "list" => Tool::List { path },
        "task" | "subagent" => Tool::Subagent,
        _ => Tool::Other,
    }
}

/// A read puts its number before each line.
fn numbered_lines(output: &str) -> Option<Lines> {
    let content = output.split_once("\n</content>").map_or(output, |(content, _)| content);
    let mut numbers = content.lines().filter_map(|line| line.split_once([':', '|'])?.0.parse().ok());
    let (first, notice) = (numbers.next()?, content.lines().next_back()?);
    let at_end = || between(notice, "(End of file - total ", " lines)")?.parse().ok();
    let total = Lines::in_notice(notice).and_then(|lines| lines.total).or_else(at_end);
    Some(Lines { first, last: numbers.next_back().unwrap_or(first), total })
}
