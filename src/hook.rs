//! The `SessionEnd` hook in Claude Code's `settings.json`, which keeps history up to date.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use crate::disk;

const EVENT: &str = "SessionEnd";

/// The shell keeps the hook silent and successful even after skillstats is uninstalled.
const ARGUMENTS: &str = " hook run >/dev/null 2>&1 || true";

pub struct SettingsFile {
    pub path: PathBuf,
    text: String,
    json: Value,
}

fn program_of(hook: &Value) -> Option<&str> {
    hook["command"].as_str()?.strip_suffix(ARGUMENTS)
}

impl SettingsFile {
    pub fn read(config: &str) -> Result<Self> {
        let path = Path::new(config).join("settings.json");
        let refuse = |cause: String| {
            anyhow!("cannot use {}: {cause}. It has not been changed. Mend it and try again", path.display())
        };
        if path.exists() && !path.is_file() {
            return Err(refuse("it is not a regular file".into()));
        }
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            other => other.map_err(|error| refuse(error.to_string()))?,
        };
        let content = text.trim_start_matches('\u{feff}');
        let json = if content.trim().is_empty() { Ok(json!({})) } else { serde_json::from_str(content) };
        let json: Value = json.map_err(|error| refuse(format!("it is not valid JSON ({error})")))?;
        let (hooks, groups) = (&json["hooks"], &json["hooks"][EVENT]);
        if !(json.is_object() && (hooks.is_null() || hooks.is_object()) && (groups.is_null() || groups.is_array())) {
            return Err(refuse(format!("it should be an object in which `hooks.{EVENT}` is a list")));
        }
        Ok(Self { path, text, json })
    }

    /// The program that the installed hook runs.
    pub fn installed_program(&self) -> Option<String> {
        let groups = self.json["hooks"][EVENT].as_array()?;
        let quoted = groups.iter().filter_map(|group| group["hooks"].as_array()).flatten().find_map(program_of)?;
        shlex::split(quoted)?.pop()
    }

    /// Says whether the file had to change.
    pub fn install(&mut self, program: &str) -> Result<bool> {
        if self.installed_program().as_deref() == Some(program) {
            return Ok(false);
        }
        self.remove_ours();
        let group =
            json!({"hooks": [{"type": "command", "command": format!("{}{ARGUMENTS}", shlex::try_quote(program)?)}]});
        match &mut self.json["hooks"][EVENT] {
            Value::Array(groups) => groups.push(group),
            absent => *absent = json!([group]),
        }
        self.write().map(|()| true)
    }

    /// Says whether the file had to change.
    pub fn uninstall(&mut self) -> Result<bool> {
        if self.installed_program().is_none() {
            return Ok(false);
        }
        self.remove_ours();
        if self.json["hooks"][EVENT] == json!([]) {
            self.json["hooks"].as_object_mut().and_then(|hooks| hooks.shift_remove(EVENT));
        }
        if self.json["hooks"] == json!({}) {
            self.json.as_object_mut().and_then(|settings| settings.shift_remove("hooks"));
        }
        self.write().map(|()| true)
    }

    fn remove_ours(&mut self) {
        let Some(Value::Array(groups)) = self.json.pointer_mut(&format!("/hooks/{EVENT}")) else { return };
        groups.retain_mut(|group| {
            let Some(Value::Array(hooks)) = group.get_mut("hooks") else { return true };
            let was_empty = hooks.is_empty();
            hooks.retain(|hook| program_of(hook).is_none());
            was_empty || !hooks.is_empty()
        });
    }

    /// Writes with the indentation and line ends that the file had.
    fn write(&self) -> Result<()> {
        let indent = self
            .text
            .lines()
            .nth(1)
            .map(|line| &line[..line.len() - line.trim_start().len()])
            .filter(|indent| !indent.is_empty());
        let mut bytes = Vec::new();
        self.json.serialize(&mut Serializer::with_formatter(
            &mut bytes,
            PrettyFormatter::with_indent(indent.unwrap_or("  ").as_bytes()),
        ))?;
        let mut text = String::from_utf8(bytes)?;
        if self.text.is_empty() || self.text.ends_with('\n') {
            text.push('\n');
        }
        if self.text.contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        }
        disk::write_atomically(&self.path, text.as_bytes())
    }
}
