//! Finds the shell commands and patches in the JavaScript that newer Codex writes for `exec`.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::{Captures, Match, Regex};

use crate::paths;

const STRING: &str = r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`"#;

/// Constants are put in up to this many bytes in all, since they can be made of each other.
const MAX_PUT_IN_BYTES: usize = 1 << 20;

/// A command with its working folder, if it names one.
type Command = (String, Option<String>);

#[derive(Default)]
struct Object {
    command: Option<String>,
    workdir: Option<String>,
    /// Its command is a variable that is no known constant.
    is_variable: bool,
}

enum Open {
    Object(Object),
    /// With its strings so far.
    Array(Vec<String>),
}

#[derive(Default)]
struct Script {
    constants: HashMap<String, String>,
    put_in_bytes: usize,
    open: Vec<Open>,
    /// The strings of arrays that could be commands, for a later call to loop over.
    listed: Vec<Command>,
    found: Vec<Command>,
}

pub fn commands(text: &str) -> Vec<Command> {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        let (name, literal) = (r"[A-Za-z_][A-Za-z0-9_]*", format!(r"(?:String\.raw)?(?<literal>{STRING})"));
        let key = format!(
            r#"(?-u:\b)(?:const|let|var)\s+(?<constant>{name})\s*=|["']?(?-u:\b)(?<key>cmd|command|workdir)["']?\s*[:=]"#
        );
        let field = format!(r"(?:{key})\s*(?:{literal}|(?<variable>{name}(?:\.{name})?))");
        Regex::new(&format!(
            r"(?s){field}|(?<string>{STRING})|//[^\n]*|[{{}}\[\]]|(?-u:\b)(?<short>cmd|workdir)(?-u:\b)"
        ))
        .unwrap()
    });
    let mut script = Script::default();
    PIECE.captures_iter(text).for_each(|piece| script.take(&piece, text));
    script.found
}

impl Script {
    fn take(&mut self, piece: &Captures, text: &str) {
        let group = |name| piece.name(name).map(|found| found.as_str());
        let is_field = |word: &Match| {
            text[..word.start()].trim_end().ends_with(['{', ','])
                && text[word.end()..].trim_start().starts_with([',', '}'])
        };
        let shorthand = piece.name("short").filter(is_field).map(|word| word.as_str());
        let known = group("variable").or(shorthand).and_then(|name| self.constant(name));
        let value = group("literal").or(group("string")).map(|literal| self.value_of(literal)).or(known);
        if let Some(name) = group("constant") {
            match value {
                Some(value) => self.constants.insert(name.into(), value),
                None => self.constants.remove(name),
            };
            return;
        }
        match (group("key").or(shorthand), &piece[0], self.open.last_mut()) {
            (Some("workdir"), _, Some(Open::Object(object))) => object.workdir = value,
            (Some(_), _, Some(Open::Object(object))) => (object.is_variable, object.command) = (value.is_none(), value),
            (Some("cmd" | "command"), _, None) => self.found.extend(value.map(|command| (command, None))),
            (None, "{", _) => self.open.push(Open::Object(Object::default())),
            (None, "[", _) => self.open.push(Open::Array(Vec::new())),
            (None, "}", _) | (None, "]", Some(Open::Array(_))) => match self.open.pop() {
                Some(Open::Object(object)) => self.close_object(object),
                Some(Open::Array(strings)) => self.close_array(strings),
                None => {}
            },
            (None, _, Some(Open::Array(strings))) => strings.extend(value),
            _ => {}
        }
    }

    fn constant(&mut self, name: &str) -> Option<String> {
        let value = self.constants.get(name)?;
        self.put_in_bytes = self.put_in_bytes.saturating_add(value.len());
        (self.put_in_bytes <= MAX_PUT_IN_BYTES).then(|| value.clone())
    }

    fn value_of(&mut self, literal: &str) -> String {
        static SLOT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([A-Za-z0-9_]+)\}").unwrap());
        let text = unquote(literal);
        let filled = |slot: &Captures| self.constant(&slot[1]).unwrap_or_else(|| slot[0].into());
        if literal.starts_with('`') { SLOT.replace_all(&text, filled).into() } else { text }
    }

    fn close_object(&mut self, Object { command, workdir, is_variable }: Object) {
        let listed = if is_variable { std::mem::take(&mut self.listed) } else { Vec::new() };
        let commands = listed.into_iter().chain(command.map(|command| (command, None)));
        self.found.extend(commands.map(|(command, own)| (command, workdir.clone().or(own))));
    }

    /// A row such as `["label", "cat a.md", "/folder"]` holds a command and its folder.
    fn close_array(&mut self, strings: Vec<String>) {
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

fn unquote(literal: &str) -> String {
    if let Ok(text) = serde_json::from_str(literal) {
        return text;
    }
    let mut chars = literal[1..literal.len() - 1].chars();
    let next = || match chars.next()? {
        '\\' => chars.next().map(|escaped| match escaped {
            'n' => '\n',
            't' => '\t',
            other => other,
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}
