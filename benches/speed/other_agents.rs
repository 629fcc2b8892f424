//! The same sessions as `generate` makes, as each of the other agents would write them.

use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::generate::{SESSION_BYTES, STEPS_IN_A_TURN, prose, write};

const TIME: &str = "2026-12-20T10:00:00.000Z";
const MILLISECONDS: i64 = 1_797_760_800_000;
const PROJECT: &str = "/home/bench/project";

/// The model says something and runs a command. A step with a prompt starts a turn.
struct Step<'a> {
    id: String,
    prompt: Option<&'a str>,
    said: &'a str,
    command: &'a str,
    output: &'a str,
}

/// The records of one session, from its first and those that each step gives.
fn session(index: usize, first: Value, records_of: impl Fn(Step) -> Vec<Value>) -> Vec<String> {
    let (mut random, mut lines) = (Rng::with_seed(index as u64), vec![first.to_string()]);
    let (text, mut bytes) = (prose(&mut random, 40_000), 0);
    for step in 0.. {
        let uses_skill = index.is_multiple_of(3) && step == 1;
        let records = records_of(Step {
            id: format!("call{index:08}{step:08}"),
            prompt: (step % STEPS_IN_A_TURN == 0).then(|| &text[..300]),
            said: &text[..random.usize(100..2_500)],
            command: if uses_skill { "cat ~/.agents/skills/pdf/SKILL.md" } else { "cargo test 2>&1 | tail" },
            output: &text[..[200, 400, 900, 2_000, 5_000, 16_000][random.usize(..6)]],
        });
        lines.extend(records.iter().map(Value::to_string).inspect(|line| bytes += line.len()));
        if bytes > SESSION_BYTES {
            break;
        }
    }
    lines
}

fn files(megabytes: usize, make: impl Fn(usize) -> (std::path::PathBuf, Vec<String>) + Sync) -> Result<()> {
    (0..megabytes * 1_000_000 / SESSION_BYTES).into_par_iter().try_for_each(|index| {
        let (path, lines) = make(index);
        write(path, &(lines.join("\n") + "\n"))
    })
}

pub fn pi(home: &Path, megabytes: usize) -> Result<()> {
    let records = |Step { id, prompt, said, command, output }: Step| {
        let call = json!({"type": "toolCall", "id": id, "name": "bash", "arguments": {"command": command}});
        let messages = prompt.map(|text| json!({"role": "user", "content": text})).into_iter().chain([
            json!({"role": "assistant", "model": "m", "content": [{"type": "text", "text": said}, call], "usage": {"output": 9}}),
            json!({"role": "toolResult", "toolCallId": id, "toolName": "bash", "content": [{"type": "text", "text": output}]}),
        ]);
        messages.map(|message| json!({"type": "message", "id": id, "timestamp": TIME, "message": message})).collect()
    };
    files(megabytes, |index| {
        let first = json!({"type": "session", "id": index.to_string(), "timestamp": TIME, "cwd": PROJECT});
        (home.join(format!(".pi/agent/sessions/p/{index}.jsonl")), session(index, first, records))
    })
}

pub fn gemini(home: &Path, megabytes: usize) -> Result<()> {
    let records = |Step { id, prompt, said, command, output }: Step| {
        let result = json!([{"functionResponse": {"id": id, "response": {"output": output}}}]);
        let message = |status, result| {
            let call = json!({"id": id, "name": "run_shell_command", "args": {"command": command}, "status": status, "result": result});
            json!({"id": id, "timestamp": TIME, "type": "gemini", "content": said, "model": "m", "toolCalls": [call]})
        };
        let from_user = |content| json!({"timestamp": TIME, "type": "user", "content": content});
        let replies = [message("scheduled", Value::Null), message("success", result.clone()), from_user(result)];
        prompt.map(|text| from_user(json!([{"text": text}]))).into_iter().chain(replies).collect()
    };
    write(home.join(".gemini/tmp/p/.project_root"), PROJECT)?;
    files(megabytes, |index| {
        let first = json!({"sessionId": index.to_string(), "startTime": TIME});
        (home.join(format!(".gemini/tmp/p/chats/session-{index}.jsonl")), session(index, first, records))
    })
}

pub fn copilot(home: &Path, megabytes: usize) -> Result<()> {
    let event = |kind: &str, data| json!({"type": kind, "data": data, "timestamp": TIME});
    let records = |Step { id, prompt, said, command, output }: Step| {
        let rest = [
            event("assistant.message", json!({"apiCallId": id, "content": said})),
            event(
                "tool.execution_start",
                json!({"toolCallId": id, "toolName": "bash", "arguments": {"command": command}}),
            ),
            event("tool.execution_complete", json!({"toolCallId": id, "success": true, "result": {"content": output}})),
        ];
        prompt.map(|text| event("user.message", json!({"content": text}))).into_iter().chain(rest).collect()
    };
    files(megabytes, |index| {
        let first = event("session.start", json!({"sessionId": index.to_string(), "context": {"cwd": PROJECT}}));
        (home.join(format!(".copilot/session-state/{index}/events.jsonl")), session(index, first, records))
    })
}

/// Cursor keeps no results, so its bytes are in what the model writes.
pub fn cursor(home: &Path, megabytes: usize) -> Result<()> {
    let message = |role: &str, content| json!({"role": role, "message": {"content": content}});
    let from_user = |text: &str| {
        message(
            "user",
            json!([{"type": "text", "text": format!("<timestamp>Sunday, Dec 20, 2026, 10:00 AM (UTC)</timestamp>{text}")}]),
        )
    };
    let records = |Step { prompt, said, command, output, .. }: Step| {
        let run =
            json!({"type": "tool_use", "name": "Shell", "input": {"command": command, "working_directory": PROJECT}});
        let write = json!({"type": "tool_use", "name": "Write", "input": {"path": "a.rs", "contents": output}});
        prompt
            .map(from_user)
            .into_iter()
            .chain([message("assistant", json!([{"type": "text", "text": said}, run, write]))])
            .collect()
    };
    files(megabytes, |index| {
        let path = format!(".cursor/projects/home-bench-project/agent-transcripts/{index}/{index}.jsonl");
        (home.join(path), session(index, from_user("Hello."), records))
    })
}

pub fn opencode(home: &Path, megabytes: usize) -> Result<()> {
    let records = |Step { id, prompt, said, command, output }: Step| {
        let state = json!({"status": "completed", "input": {"command": command}, "content": [{"text": output}], "metadata": {"exit": 0}});
        let content =
            json!([{"type": "text", "text": said}, {"type": "tool", "id": id, "name": "shell", "state": state}]);
        let prompt = prompt.map(|text| json!({"text": text, "time": {"created": MILLISECONDS}}));
        prompt.into_iter().chain([json!({"content": content, "time": {"created": MILLISECONDS}})]).collect()
    };
    let file = home.join(".local/share/opencode/opencode.db");
    write(&file, "")?;
    let database = rusqlite::Connection::open(file)?;
    database.execute_batch(
        "BEGIN; CREATE TABLE session_v2 (id PRIMARY KEY, parent_id, fork_session_id, directory, time_created, time_updated);
        CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_created, time_updated, data);
        CREATE INDEX in_order ON session_message (session_id, seq)",
    )?;
    for index in 0..megabytes * 1_000_000 / SESSION_BYTES {
        let id = format!("ses_{index}");
        database.execute("INSERT INTO session_v2 VALUES (?1, NULL, NULL, ?2, ?3, ?3)", (&id, PROJECT, MILLISECONDS))?;
        for (data, seq) in session(index, Value::Null, records).iter().skip(1).zip(0..) {
            let kind = if data.starts_with(r#"{"text""#) { "user" } else { "assistant" };
            let insert = "INSERT INTO session_message VALUES (?1 || '-' || ?3, ?1, ?2, ?3, ?4, ?4, ?5)";
            database.execute(insert, (&id, kind, seq, MILLISECONDS, data))?;
        }
    }
    Ok(database.execute_batch("COMMIT; PRAGMA journal_mode = WAL")?)
}
