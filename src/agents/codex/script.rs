//! Finds the shell commands and patches in the JavaScript that newer Codex writes for `exec`.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::{Captures, Regex};

use super::javascript::{self, Piece, Start, Value};
use crate::paths;

/// Constants and folders are copied up to this many bytes in all, since copies can multiply.
const MAX_COPIED_BYTES: usize = 1 << 20;

/// A command with its working folder, if it names one.
type Command = (String, Option<String>);

#[derive(Default)]
struct Object {
    command: Option<String>,
    workdir: Option<String>,
    /// Its command is a variable of no known value, as in a loop.
    is_variable: bool,
}

enum Open {
    Object(Object),
    /// With its strings so far.
    Array(Vec<String>),
}

#[derive(Default)]
struct Script<'a> {
    calls_the_shell: bool,
    constants: HashMap<&'a str, String>,
    copied_bytes: usize,
    open: Vec<Open>,
    /// The strings of arrays that could be commands, for a later call to loop over.
    listed: Vec<Command>,
    /// What was assigned to a variable that is called a command.
    assigned: Vec<String>,
    found: Vec<Command>,
}

pub fn commands(text: &str) -> Vec<Command> {
    let mut script = Script { calls_the_shell: text.contains("_command"), ..Script::default() };
    javascript::pieces(text).for_each(|piece| script.take(piece));
    // Such a command may reach its call through a function.
    let called: foldhash::HashSet<String> = script.found.iter().map(|(command, _)| command.clone()).collect();
    let uncalled = script.assigned.into_iter().filter(|command| !called.contains(command));
    script.found.into_iter().chain(uncalled.map(|command| (command, None))).collect()
}

fn is_command(name: &str) -> bool {
    matches!(name, "cmd" | "command")
}

impl<'a> Script<'a> {
    fn take(&mut self, piece: Piece<'a>) {
        match piece {
            Piece::Named { name, value, is_field: true } => self.take_field(name, &value),
            Piece::Named { name, value, is_field: false } => {
                let text = self.text_of(&value.start);
                self.assigned.extend(text.clone().filter(|_| is_command(name)));
                match text.filter(|_| value.is_whole() || is_command(name)) {
                    Some(text) => self.constants.insert(name, text),
                    None => self.constants.remove(name),
                };
            }
            Piece::String(literal) => {
                let text = matches!(self.open.last(), Some(Open::Array(_))).then(|| self.filled_in(literal));
                if let Some(Open::Array(strings)) = self.open.last_mut() {
                    strings.extend(text);
                }
            }
            Piece::ObjectStart => self.open.push(Open::Object(Object::default())),
            Piece::ArrayStart => self.open.push(Open::Array(Vec::new())),
            Piece::ObjectEnd => self.close_object(),
            Piece::ArrayEnd(rest) => self.close_array(rest),
        }
    }

    fn take_field(&mut self, name: &str, value: &Value) {
        let text = (is_command(name) || name == "workdir").then(|| self.text_of(&value.start)).flatten();
        let Some(Open::Object(object)) = self.open.last_mut() else { return };
        if name == "workdir" {
            object.workdir = text;
        } else if is_command(name) {
            let is_picked = value.rest.strip_prefix('[').is_some_and(|index| index.starts_with(char::is_numeric));
            object.is_variable = text.is_none() && matches!(value.start, Start::Variable(_)) && !is_picked;
            object.command = text;
        }
    }

    fn can_copy(&mut self, bytes: usize) -> bool {
        self.copied_bytes = self.copied_bytes.saturating_add(bytes);
        self.copied_bytes <= MAX_COPIED_BYTES
    }

    fn text_of(&mut self, start: &Start) -> Option<String> {
        match *start {
            Start::String(literal) => Some(self.filled_in(literal)),
            Start::Variable(name) => {
                self.can_copy(self.constants.get(name)?.len()).then(|| self.constants[name].clone())
            }
            Start::Other => None,
        }
    }

    fn filled_in(&mut self, literal: &str) -> String {
        static SLOT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([A-Za-z0-9_]+)\}").unwrap());
        let text = javascript::unquote(literal);
        let filled = |slot: &Captures| self.text_of(&Start::Variable(&slot[1])).unwrap_or_else(|| slot[0].into());
        if literal.starts_with('`') { SLOT.replace_all(&text, filled).into() } else { text }
    }

    fn close_object(&mut self) {
        // A regular expression can leave a bracket open.
        while self.open.pop_if(|open| matches!(open, Open::Array(_))).is_some() {}
        let Some(Open::Object(Object { command, workdir, is_variable })) = self.open.pop() else { return };
        let folder_bytes = workdir.as_ref().map_or(0, String::len);
        if is_variable && self.calls_the_shell && self.can_copy(self.listed.len().saturating_mul(folder_bytes)) {
            self.found.extend(self.listed.drain(..).map(|(command, own)| (command, workdir.clone().or(own))));
        }
        self.found.extend(command.map(|command| (command, workdir)));
    }

    /// A row such as `["label", "cat a.md", "/folder"]` holds a command and its folder.
    fn close_array(&mut self, rest: &str) {
        let Some(Open::Array(strings)) = self.open.pop_if(|open| matches!(open, Open::Array(_))) else { return };
        if rest.trim_start().starts_with(".join") {
            return;
        }
        let (commands, words): (Vec<_>, Vec<_>) = strings.into_iter().partition(|text| text.contains(' '));
        let workdir = words.into_iter().find(|word| paths::is_absolute(word)).filter(|_| commands.len() == 1);
        self.listed.extend(commands.into_iter().map(|command| (command, workdir.clone())));
    }
}

/// The files that a patch writes. In a script its line ends are still escaped.
pub fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    static HEADER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)(?:^|\\n)\*\*\* (?:Add File|Update File|Move to): (.+?)(?:\\n[@+*]|\r?$)").unwrap()
    });
    HEADER.captures_iter(patch).filter_map(|header| Some(header.get(1)?.as_str()))
}
