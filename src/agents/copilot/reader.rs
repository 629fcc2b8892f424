//! Reads Copilot CLI's events. Subagents share the file, and a fork starts with a copy of its parent's.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::agents::conversation::{Answer, Attached, Conversation, Format, Status, Tool, edited_by_patch, line_number};
use crate::agents::fields::{self, between, count, text};
use crate::agents::jsonl::prefilter::Markers;
use crate::agents::xml_listing;
use crate::episode::Usage;
use crate::paths;
use crate::words::{Ended, Trigger};

#[derive(Default)]
pub struct Reader {
    /// Older versions name the model only when it is chosen.
    chosen_model: Option<String>,
}

impl Format for Reader {
    const CALL_MARKER: &'static str = "n_start\"";

    fn markers() -> &'static Markers {
        static ALL: LazyLock<Markers> = LazyLock::new(|| {
            let of_skills = ["kill\"", "kill.invoked", "kill tool", "_skills"];
            let of_session = ["fork\"", "l_change\"", ".resume\"", "xt_changed\""];
            Markers::new(&[&[Reader::CALL_MARKER][..], &of_skills, &of_session].concat())
        });
        &ALL
    }

    fn take(&mut self, record: &Value, conversation: &mut Conversation) {
        let (Some(time), data) = (fields::time(&record["timestamp"]), &record["data"]) else { return };
        if let Some(chosen) = data["newModel"].as_str().or(data["selectedModel"].as_str()) {
            self.chosen_model = Some(chosen.into());
        }
        conversation.time = time;
        conversation.subagent = record["agentId"].as_str().or(data["parentToolCallId"].as_str()).map(Into::into);
        conversation.model = data["model"].as_str().map(Into::into).or_else(|| self.chosen_model.clone());
        let call = text(&data["toolCallId"]);
        match text(&record["type"]) {
            "session.start" => conversation.begin(text(&data["sessionId"]), text(&data["context"]["cwd"])),
            "session.resume" | "session.context_changed" => {
                let cwd = data["context"]["cwd"].as_str().or(data["cwd"].as_str());
                cwd.into_iter().for_each(|cwd| conversation.cwd = paths::clean(cwd));
            }
            "session.info" if data["infoType"] == "fork" => take_fork(text(&data["message"]), conversation),
            "system.message" => conversation.offer(xml_listing::entries(text(&data["content"]))),
            // The client's own messages, such as a skill's text, have a source.
            "user.message" if data["source"].is_null() || data["source"] == "user" => take_prompt(data, conversation),
            "abort" => conversation.end_turn(Ended::Interrupted),
            "session.usage_record" => take_usage(&data["usage"], conversation),
            "assistant.message" => match data["apiCallId"].as_str() {
                Some(request) => conversation.reply(request, None),
                None => {
                    let usage = Usage { output: count(&data["outputTokens"]), ..Usage::default() };
                    conversation.reply(text(&data["messageId"]), Some(usage));
                }
            },
            "skill.invoked" | "skill.invoked_ref" => take_skill(text(&record["id"]), data, conversation),
            "tool.execution_start" => {
                let name = text(&data["toolName"]);
                conversation.call(call, name, tool_of(name, &data["arguments"]));
            }
            "tool.execution_complete" if conversation.awaits(call) => conversation.answer(call, &answer_of(data)),
            "subagent.completed" | "subagent.failed" => conversation.end_subagent(call, data["totalTokens"].as_u64()),
            _ => {}
        }
    }
}

/// The notice reads `Forked from "TITLE" (ID) as "TITLE" (ID).` The parent gets another.
fn take_fork(notice: &str, conversation: &mut Conversation) {
    static PARENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)\AForked from .*?([0-9a-f-]{36})").unwrap());
    if let Some(found) = PARENT.captures(notice) {
        conversation.forked_from(Some(&found[1]));
    }
}

fn take_prompt(data: &Value, conversation: &mut Conversation) {
    conversation.prompt();
    // Older versions turn a typed skill into an order to the model.
    if let Some(name) = between(text(&data["transformedContent"]), "Use the skill tool to invoke the \"", "\"") {
        conversation.user_asks_for(name);
    }
}

fn take_usage(usage: &Value, conversation: &mut Conversation) {
    let (output, cached) = (count(&usage["outputTokens"]), count(&usage["cacheReadTokens"]));
    let input = count(&usage["inputTokens"]).saturating_sub(cached);
    if let Some(request) = usage["apiCallId"].as_str() {
        conversation.model = usage["model"].as_str().map(Into::into);
        conversation.reply(request, Some(Usage { output, input, cached }));
    }
}

fn take_skill(id: &str, data: &Value, conversation: &mut Conversation) {
    let (name, file) = (text(&data["name"]), paths::clean(text(&data["path"])));
    let chars = data["content"].as_str().map_or(count(&data["contentLength"]) as usize, |body| body.chars().count());
    let trigger = match text(&data["trigger"]) {
        "user-invoked" => Trigger::User,
        "agent-invoked" | "" if conversation.deliver_skill(name, paths::parent(&file), chars) => return,
        "agent-invoked" | "" => Trigger::Model,
        _ => Trigger::Preload,
    };
    conversation.attach(Attached { id: id.into(), name, folder: paths::parent(&file), chars }, trigger);
}

fn tool_of<'a>(name: &str, input: &'a Value) -> Tool<'a> {
    let (path, range) = (text(&input["path"]), &input["view_range"]);
    match name {
        "skill" => Tool::Skill { name: text(&input["skill"]) },
        "view" => Tool::Read { path, first: line_number(&range[0]), last: line_number(&range[1]) },
        "bash" | "powershell" => Tool::Shell { command: text(&input["command"]), folder: None },
        "edit" => Tool::Edit { paths: vec![path] },
        "create" => Tool::Write { path, text: text(&input["file_text"]) },
        "apply_patch" => edited_by_patch(input.as_str().unwrap_or(text(&input["input"]))),
        "grep" | "rg" => Tool::Search { path },
        "glob" => Tool::List { path },
        "task" => Tool::Subagent,
        _ => Tool::Other,
    }
}

fn answer_of(data: &Value) -> Answer<'_> {
    let output = data["result"]["content"].as_str().unwrap_or(text(&data["error"]["message"]));
    let in_trailer = || output.strip_suffix('>')?.rsplit_once("with exit code ")?.1.parse().ok();
    let code = data["shellExecution"]["exitCode"].as_i64().map(|code| code as i32).or_else(in_trailer);
    // Such a read is reported as a success, and loads nothing.
    let is_too_large = output.starts_with("File too large to read at once");
    let status = match code {
        Some(code) => Status::Exited(code),
        None if matches!(text(&data["error"]["code"]), "denied" | "rejected") => Status::Denied,
        None if data["success"] == false || is_too_large => Status::Failed,
        None => Status::Done,
    };
    Answer { status, text: output, is_too_large, ..Answer::default() }
}
