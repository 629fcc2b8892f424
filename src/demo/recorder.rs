//! Writes records as Claude Code does. The demo, the tests and the benchmark all use it.

use serde_json::{Value, json};

use crate::calendar::{self, Timestamp};

pub struct Recorder {
    pub session: String,
    pub cwd: String,
    pub model: String,
    /// What each request records.
    pub output_tokens: u64,
    pub time: Timestamp,
    /// The transcript so far.
    pub text: String,
    count: usize,
}

impl Recorder {
    pub fn new(session: &str, cwd: &str, start: Timestamp) -> Self {
        Self {
            session: session.into(),
            cwd: cwd.into(),
            model: "claude-opus-5".into(),
            output_tokens: 100,
            time: start,
            text: String::new(),
            count: 0,
        }
    }

    fn uuid(&self) -> String {
        format!("{}-{}", self.session, self.count)
    }

    /// Adds a record with these fields beside the usual ones.
    pub fn record(&mut self, kind: &str, fields: Value) -> &mut Self {
        let mut record =
            json!({"parentUuid": (self.count > 0).then(|| self.uuid()), "isSidechain": false, "type": kind});
        (self.count, self.time) = (self.count + 1, self.time + 1_000);
        let usual = json!({"uuid": self.uuid(), "timestamp": calendar::rfc3339(self.time), "cwd": self.cwd, "sessionId": self.session, "version": "2.1.247"});
        for more in [usual, fields] {
            if let (Value::Object(record), Value::Object(more)) = (&mut record, more) {
                record.extend(more);
            }
        }
        self.text += &format!("{record}\n");
        self
    }

    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.record("user", json!({"message": {"role": "user", "content": text}}))
    }

    fn assistant(&mut self, block: Value) -> &mut Self {
        let (id, usage) = (
            self.uuid(),
            json!({"input_tokens": 10, "output_tokens": self.output_tokens, "cache_read_input_tokens": 20_000}),
        );
        let message = json!({"model": self.model, "id": format!("msg_{id}"), "role": "assistant", "content": [block], "usage": usage});
        self.record("assistant", json!({"message": message, "requestId": format!("req_{id}")}))
    }

    pub fn reply(&mut self, text: &str) -> &mut Self {
        self.assistant(json!({"type": "text", "text": text}))
    }

    /// Adds a tool call, and returns its id.
    pub fn call(&mut self, tool: &str, input: Value) -> String {
        let id = format!("toolu_{}_", self.uuid());
        self.assistant(json!({"type": "tool_use", "id": id, "name": tool, "input": input}));
        id
    }

    pub fn result(&mut self, call: &str, text: &str, is_error: bool, details: Value) -> &mut Self {
        let content = json!([{"tool_use_id": call, "type": "tool_result", "content": text, "is_error": is_error}]);
        self.record("user", json!({"message": {"role": "user", "content": content}, "toolUseResult": details}))
    }

    pub fn refused(&mut self, tool: &str, input: Value, reason: &str) -> &mut Self {
        let call = self.call(tool, input);
        self.result(&call, reason, true, json!(format!("Error: {reason}")))
    }

    /// The body takes `chars` characters, or as few as its folder allows.
    fn body(&mut self, folder: &str, chars: usize, call: Option<&str>) -> &mut Self {
        let mut text = format!("Base directory for this skill: {folder}\n\nDo the job.");
        text += &" ".repeat(chars.saturating_sub(text.chars().count()));
        self.record("user", json!({"message": {"role": "user", "content": [{"type": "text", "text": text}]}, "isMeta": true, "sourceToolUseID": call}))
    }

    pub fn chosen(&mut self, name: &str, folder: &str, chars: usize) -> &mut Self {
        let call = self.call("Skill", json!({"skill": name}));
        self.result(&call, &format!("Launching skill: {name}"), false, json!({"success": true})).body(
            folder,
            chars,
            Some(&call),
        )
    }

    pub fn typed(&mut self, name: &str, folder: &str, chars: usize) -> &mut Self {
        self.prompt(&format!("<command-message>{name}</command-message>\n<command-name>/{name}</command-name>"))
            .body(folder, chars, None)
    }

    /// Reads all of a file, or its first `limit` lines.
    pub fn read(&mut self, path: &str, content: &str, limit: Option<usize>) -> &mut Self {
        let call = self.call("Read", json!({"file_path": path, "limit": limit}));
        let lines: Vec<&str> = content.lines().take(limit.unwrap_or(usize::MAX)).collect();
        let file = json!({"startLine": 1, "numLines": lines.len(), "totalLines": content.lines().count()});
        self.result(&call, &lines.join("\n"), false, json!({"type": "text", "file": file}))
    }

    pub fn bash(&mut self, command: &str, exit: i32, output: &str) -> &mut Self {
        let call = self.call("Bash", json!({"command": command}));
        let text = if exit == 0 { output.into() } else { format!("Exit code {exit}\n{output}") };
        self.result(&call, &text, exit != 0, json!({"stdout": output}))
    }

    /// Offers the session these skills, by name and description.
    pub fn listing(&mut self, skills: &[(String, String)]) -> &mut Self {
        let lines: Vec<String> = skills.iter().map(|(name, description)| format!("- {name}: {description}")).collect();
        let names: Vec<&String> = skills.iter().map(|(name, _)| name).collect();
        self.record(
            "attachment",
            json!({"attachment": {"type": "skill_listing", "content": lines.join("\n"), "names": names}}),
        )
    }
}
