//! Reads `SKILL.md` as Claude Code does: strict YAML first, then again with awkward values quoted.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::disk;

#[derive(Clone, Debug, PartialEq)]
pub enum Syntax {
    Valid,
    /// Strict YAML refuses it, but the client repairs it.
    Repaired(YamlFault),
    Invalid(YamlFault),
    Absent,
    /// The opening `---` is not the first line.
    Displaced {
        line: usize,
    },
    Unclosed,
    Unreadable(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct YamlFault {
    pub line: usize,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Document {
    pub text: String,
    pub syntax: Syntax,
    pub fields: Map<String, Value>,
    /// The byte at which the instructions start.
    pub body_start: usize,
}

/// Parses YAML 1.2, in which `yes` and `no` are words.
pub fn parse_yaml(text: &str) -> Result<Value, YamlFault> {
    // A commit such as `68e1477` reads as a number that is too large, which is no fault.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        static PLACE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r",? at line \d+,? column \d+|, set \w+ in Options.*").unwrap());
        let message = PLACE.replace_all(error.to_string().lines().next().unwrap_or_default(), "").into_owned();
        YamlFault { line: error.location().map_or(1, |place| place.line() as usize), message }
    })
}

impl Document {
    pub fn read(path: &str) -> Self {
        disk::read_text(path)
            .map_or_else(|error| Self::bare(String::new(), Syntax::Unreadable(error.to_string())), Self::parse)
    }

    fn bare(text: String, syntax: Syntax) -> Self {
        Self { text, syntax, fields: Map::new(), body_start: 0 }
    }

    pub fn parse(text: String) -> Self {
        let text = if text.contains('\r') { text.replace("\r\n", "\n") } else { text };
        let Some(opening) =
            text.split_inclusive('\n').next().filter(|line| line.ends_with('\n') && line.trim_end() == "---")
        else {
            let first_text = text.lines().enumerate().find(|(_, line)| !line.trim().is_empty());
            let displaced =
                first_text.filter(|(index, line)| *index > 0 && line.trim() == "---").map(|(index, _)| index + 1);
            return Self::bare(text, displaced.map_or(Syntax::Absent, |line| Syntax::Displaced { line }));
        };
        // The client ends the frontmatter at the next `---`, even in the middle of a line.
        let Some(yaml_end) = text[opening.len()..].find("---").map(|length| opening.len() + length) else {
            return Self::bare(text, Syntax::Unclosed);
        };
        let (yaml, after) = (&text[opening.len()..yaml_end], &text[yaml_end + "---".len()..]);
        let body_start = text.len() - after.trim_start_matches([' ', '\t']).strip_prefix('\n').unwrap_or(after).len();
        let (syntax, fields) = match parse_fields(yaml) {
            Ok(fields) => (Syntax::Valid, fields),
            Err(fault) => match parse_fields(&repaired(yaml)) {
                Ok(fields) => (Syntax::Repaired(fault), fields),
                // The first fault may be one that the client repairs.
                Err(lasting) => (Syntax::Invalid(lasting), Map::new()),
            },
        };
        Self { text, syntax, fields, body_start }
    }

    pub fn body(&self) -> &str {
        &self.text[self.body_start..]
    }

    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    /// A field that is a boolean, in any of the ways that the client accepts.
    pub fn flag(&self, key: &str) -> Option<bool> {
        match self.fields.get(key)?.to_string().trim_matches('"').to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    /// The line in the middle of which a `---` ends the frontmatter too soon.
    pub fn line_cut_by_dashes(&self) -> Option<usize> {
        let head = &self.text[..self.text[..self.body_start].rfind("---").filter(|at| *at > 0)?];
        (!head.ends_with('\n')).then(|| head.lines().count())
    }

    /// The first line that has a no-break space after a key or as its indentation.
    pub fn line_with_no_break_space(&self) -> Option<usize> {
        static MISPLACED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(?:\x{a0}|[\w-]+:\x{a0})").unwrap());
        let head = &self.text[..self.body_start];
        head.contains('\u{a0}').then(|| head.lines().position(|line| MISPLACED.is_match(line)))?.map(|index| index + 1)
    }

    /// The line on which a frontmatter key stands.
    pub fn line_of(&self, key: &str) -> usize {
        let has_key =
            |line: &str| line.split_once(':').is_some_and(|(name, _)| name.trim_end().trim_matches(['"', '\'']) == key);
        self.text[..self.body_start].lines().position(has_key).map_or(1, |index| index + 1)
    }

    /// What the model is told about the skill. Without a description, that is its first line.
    pub fn listed_description(&self) -> String {
        let first_line =
            || self.body().lines().map(|line| line.trim_start_matches('#').trim()).find(|line| !line.is_empty());
        let parts = [self.description().or_else(|| first_line().map(Into::into)), self.when_to_use()];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" - ")
    }

    /// Claude Code takes a number here, but no list.
    pub fn description(&self) -> Option<String> {
        self.fields.get("description").and_then(as_plain_text)
    }

    /// Claude Code joins a list here with commas.
    pub fn when_to_use(&self) -> Option<String> {
        match self.fields.get("when_to_use")? {
            Value::Array(items) => items.iter().filter_map(as_plain_text).reduce(|all, item| format!("{all},{item}")),
            value => as_plain_text(value),
        }
    }
}

fn as_plain_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn parse_fields(yaml: &str) -> Result<Map<String, Value>, YamlFault> {
    match parse_yaml(yaml).map_err(|fault| YamlFault { line: fault.line + 1, ..fault })? {
        Value::Object(fields) => Ok(fields),
        Value::Null => Ok(Map::new()),
        _ => Err(YamlFault { line: 2, message: "it is not a list of `key: value` lines".into() }),
    }
}

/// The YAML with awkward values quoted, tabs as spaces, and only the last of a key that is repeated.
fn repaired(yaml: &str) -> String {
    let quoted = |line: &str| {
        let (key, value) = line.split_once(": ").map(|(key, value)| (key, value.trim()))?;
        let is_key = key.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '_' | '-'));
        let is_awkward =
            value.contains(": ") || value.ends_with(':') || value.contains(|c| "{}[]*&#!|>%@`\"'".contains(c));
        (is_key && is_awkward && parse_yaml(line).is_err()).then(|| format!("{key}: {}", Value::from(value)))
    };
    let key_of = |line: &str| {
        line.split_once(':').map(|(key, _)| key.to_owned()).filter(|key| key.starts_with(char::is_alphabetic))
    };
    let last_lines: foldhash::HashMap<String, usize> =
        yaml.lines().enumerate().filter_map(|(at, line)| Some((key_of(line)?, at))).collect();
    let (mut text, mut is_replaced) = (String::new(), false);
    for (at, line) in yaml.lines().enumerate() {
        is_replaced = key_of(line).map_or(is_replaced, |key| last_lines[&key] != at);
        let (indent, rest) = line.split_at(line.len() - line.trim_start_matches('\t').len());
        if !is_replaced {
            text += &quoted(line).unwrap_or_else(|| "  ".repeat(indent.len()) + rest);
        }
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;

    fn parse(text: &str) -> Document {
        Document::parse(text.into())
    }

    #[test]
    fn what_the_client_repairs_is_read() {
        let document = parse("---\r\ndescription: Use when: asked\r\nargument-hint: [a] or [b]\r\n---\r\nGo.\r\n");
        assert_matches!(document.syntax, Syntax::Repaired(YamlFault { line: 2, .. }));
        assert_eq!(document.text_of("description"), Some("Use when: asked"));
        assert_eq!(document.body(), "Go.\n");
        let odd =
            parse("---\ndescription: one\ndescription: two\nuser-invocable: No\nmetadata:\n\tby: me\n----\nGo.\n");
        assert_eq!((odd.text_of("description"), odd.flag("user-invocable")), (Some("two"), Some(false)));
        let cut = parse("---\nname: x\ndescription: One --- two.\n---\nGo.\n");
        assert_eq!((cut.text_of("description"), cut.line_cut_by_dashes()), (Some("One"), Some(3)));
    }

    #[test]
    fn a_number_and_a_list_are_listed_as_the_client_spells_them() {
        let listed = parse("---\ndescription: 2024\nwhen_to_use:\n  - a\n  - b\n---\n");
        assert_eq!(listed.listed_description(), "2024 - a,b");
    }

    #[test]
    fn a_commit_that_looks_like_a_huge_number_is_valid() {
        assert_eq!(parse("---\ndescription: Go.\nhash: 68e1477\n---\n").syntax, Syntax::Valid);
    }

    #[test]
    fn the_fault_that_is_named_is_the_one_that_lasts() {
        let document = parse("---\nversion: 1\nversion: 2\ngoals:\n  - speed: >4.5\n---\n");
        assert_matches!(document.syntax, Syntax::Invalid(YamlFault { line: 5, .. }));
    }

    #[test]
    fn broken_frontmatter_leaves_the_first_line_as_description() {
        let document = parse("---\ndescription: \"never closed\n  - [oops\n\tbad: {\n---\n\n# Heading\n");
        assert_matches!(document.syntax, Syntax::Invalid(_));
        assert_eq!(document.listed_description(), "Heading");
        assert_eq!(parse("\n---\nname: x\n---\n").syntax, Syntax::Displaced { line: 2 });
        assert_eq!(parse("---\nname: x\n").syntax, Syntax::Unclosed);
    }
}
