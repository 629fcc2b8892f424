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
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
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
        let is_fence = |line: &str| line.trim_end() == "---";
        let mut lines = text.split_inclusive('\n');
        let Some(opening) = lines.next().filter(|line| is_fence(line)) else {
            let first_text = text.lines().enumerate().find(|(_, line)| !line.trim().is_empty());
            let displaced = first_text.filter(|(_, line)| line.trim() == "---").map(|(index, _)| index + 1);
            return Self::bare(text, displaced.map_or(Syntax::Absent, |line| Syntax::Displaced { line }));
        };
        let yaml_end = opening.len() + lines.take_while(|line| !is_fence(line)).map(str::len).sum::<usize>();
        let Some(closing) = text[yaml_end..].split_inclusive('\n').next() else {
            return Self::bare(text, Syntax::Unclosed);
        };
        let (yaml, body_start) = (&text[opening.len()..yaml_end], yaml_end + closing.len());
        let (syntax, fields) = match parse_fields(yaml) {
            Ok(fields) => (Syntax::Valid, fields),
            Err(fault) => match parse_fields(&quote_awkward_values(yaml)) {
                Ok(fields) => (Syntax::Repaired(fault), fields),
                Err(_) => (Syntax::Invalid(fault), Map::new()),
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

    pub fn is_on(&self, key: &str) -> bool {
        self.fields.get(key).is_some_and(|value| *value == true || *value == "true")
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
        let parts = [self.text_of("description").or_else(first_line), self.text_of("when_to_use")];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" - ")
    }
}

fn parse_fields(yaml: &str) -> Result<Map<String, Value>, YamlFault> {
    match parse_yaml(yaml).map_err(|fault| YamlFault { line: fault.line + 1, ..fault })? {
        Value::Object(fields) => Ok(fields),
        Value::Null => Ok(Map::new()),
        _ => Err(YamlFault { line: 2, message: "it is not a list of `key: value` lines".into() }),
    }
}

fn quote_awkward_values(yaml: &str) -> String {
    let quoted = |line: &str| {
        let (key, value) = line.split_once(": ").map(|(key, value)| (key, value.trim()))?;
        let is_key = key.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '_' | '-'));
        let is_awkward =
            value.contains(": ") || value.ends_with(':') || value.contains(|c| "{}[]*&#!|>%@`".contains(c));
        (is_key && is_awkward && parse_yaml(line).is_err()).then(|| format!("{key}: {}", Value::from(value)))
    };
    yaml.lines().map(|line| quoted(line).unwrap_or_else(|| line.into()) + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Document {
        Document::parse(text.into())
    }

    #[test]
    fn what_the_client_repairs_is_read() {
        let document = parse("---\r\ndescription: Use when: asked\r\nargument-hint: [a] or [b]\r\n---\r\nGo.\r\n");
        assert!(matches!(document.syntax, Syntax::Repaired(YamlFault { line: 2, .. })));
        assert_eq!(document.text_of("description"), Some("Use when: asked"));
        assert_eq!(document.body(), "Go.\n");
    }

    #[test]
    fn broken_frontmatter_leaves_the_first_line_as_description() {
        let document = parse("---\ndescription: \"never closed\n  - [oops\n\tbad: {\n---\n\n# Heading\n");
        assert!(matches!(document.syntax, Syntax::Invalid(_)));
        assert_eq!(document.listed_description(), "Heading");
        assert_eq!(parse("\n---\nname: x\n---\n").syntax, Syntax::Displaced { line: 2 });
        assert_eq!(parse("---\nname: x\n").syntax, Syntax::Unclosed);
    }
}
