//! Reads a pi session. A fork starts with a copy of its parent's records.

use std::sync::LazyLock;

use serde_json::Value;

use crate::agents::conversation::{Answer, Attached, Conversation, Format, Lines, Status, Tool};
use crate::agents::fields::{self, between, count, text, texts};
use crate::agents::jsonl::prefilter::Markers;
use crate::agents::xml_listing;
use crate::episode::Usage;
use crate::words::{Ended, Trigger};
use crate::{disk, paths};

pub struct Reader;

impl Format for Reader {
    const CALL_MARKER: &'static str = "Call\"";

    fn markers() -> &'static Markers {
        static ALL: LazyLock<Markers> = LazyLock::new(|| Markers::new(&[Reader::CALL_MARKER, "kill name=", "_skills"]));
        &ALL
    }

    fn take(&mut self, record: &Value, conversation: &mut Conversation) {
        let (Some(time), message) = (fields::time(&record["timestamp"]), &record["message"]) else { return };
        conversation.time = time;
        match (text(&record["type"]), text(&message["role"])) {
            ("session", _) => {
                conversation.begin(text(&record["id"]), text(&record["cwd"]));
                // The parent is given by its file, which is named `TIME_ID.jsonl`.
                let parent = text(&record["parentSession"]).strip_suffix(".jsonl");
                conversation.forked_from(parent.and_then(|file| Some(file.rsplit_once('_')?.1)));
            }
            (_, "system") => conversation.offer(xml_listing::entries(text(&message["sections"]["skills"]))),
            (_, "user") => take_prompt(text(&record["id"]), message, conversation),
            (_, "assistant") => take_reply(text(&record["id"]), message, conversation),
            (_, "toolResult") => take_result(message, conversation),
            _ => {}
        }
    }
}

fn take_prompt(id: &str, message: &Value, conversation: &mut Conversation) {
    conversation.prompt();
    for prompt in texts(&message["content"]).filter(|prompt| prompt.starts_with("<skill name=\"")) {
        let Some((name, file)) = between(prompt, "name=\"", "\"").zip(between(prompt, "\" location=\"", "\">")) else {
            continue;
        };
        let (file, body) = (paths::clean(file), prompt.rsplit_once("</skill>").map_or(prompt, |(body, _)| body));
        // A record's id has only eight digits.
        let id = format!("{id}@{}", conversation.time);
        conversation
            .attach(Attached { id, name, folder: paths::parent(&file), chars: body.chars().count() }, Trigger::User);
    }
}

fn take_reply(id: &str, message: &Value, conversation: &mut Conversation) {
    let (used, stop) = (|name| count(&message["usage"][name]), text(&message["stopReason"]));
    conversation.model = message["model"].as_str().map(Into::into);
    if stop != "error" {
        let input = used("input").saturating_add(used("cacheWrite"));
        conversation.reply(id, Some(Usage { output: used("output"), input, cached: used("cacheRead") }));
    }
    if stop == "aborted" {
        // The calls of a reply that was cut off are never made.
        return conversation.end_turn(Ended::Interrupted);
    }
    for call in disk::items(&message["content"]).iter().filter(|block| block["type"] == "toolCall" && stop != "error") {
        let (name, input) = (text(&call["name"]), &call["arguments"]);
        let path = text(&input["path"]).trim_start_matches('@');
        let tool = match name {
            "read" => Tool::read_from_offset(path, input),
            "bash" | "powershell" => Tool::Shell { command: text(&input["command"]), folder: None },
            "edit" => Tool::Edit { paths: vec![path] },
            "write" => Tool::Write { path, text: text(&input["content"]) },
            "grep" => Tool::Search { path },
            "ls" | "find" => Tool::List { path },
            _ => Tool::Other,
        };
        conversation.call(text(&call["id"]), name, tool);
    }
}

fn take_result(message: &Value, conversation: &mut Conversation) {
    let output = texts(&message["content"]).next().unwrap_or_default();
    let (last_line, is_shell) =
        (output.lines().next_back().unwrap_or_default(), matches!(text(&message["toolName"]), "bash" | "powershell"));
    let code = last_line.strip_prefix("Command exited with code ").and_then(|code| code.parse().ok());
    let status = match message["isError"] == true {
        true => code.map_or(Status::Failed, Status::Exited),
        false if is_shell => Status::Exited(0),
        false => Status::Done,
    };
    let answer = Answer { status, text: output, lines: Lines::in_notice(last_line), ..Answer::default() };
    conversation.answer(text(&message["toolCallId"]), &answer);
}
