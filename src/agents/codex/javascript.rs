//! Cuts JavaScript into the few pieces that say which commands it runs. It is no parser.

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub enum Piece<'a> {
    /// `name = value`, `name: value`, or `name` alone as an object's field.
    Named {
        name: &'a str,
        value: Value<'a>,
        is_field: bool,
    },
    String(&'a str),
    ObjectStart,
    ObjectEnd,
    ArrayStart,
    /// It comes with the text that follows.
    ArrayEnd(&'a str),
}

/// How an expression starts, and the text after that start.
pub struct Value<'a> {
    pub start: Start<'a>,
    pub rest: &'a str,
}

pub enum Start<'a> {
    /// With its quotes.
    String(&'a str),
    Variable(&'a str),
    Other,
}

impl Value<'_> {
    pub fn is_whole(&self) -> bool {
        !self.rest.trim_start().starts_with(['+', '.', '[', '(', '?', '|'])
    }
}

pub fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        let (string, name) = (r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`"#, "[A-Za-z_][A-Za-z0-9_]*");
        let value = format!(r"(?:String\.raw)?(?<literal>{string})|(?<variable>{name})");
        let named = format!(r#"(?<name>{name}|"{name}"|'{name}')(?:\s*(?<sign>:|\+?=[=>]?)\s*(?:{value})?)?"#);
        Regex::new(&format!(r"(?s){named}|{string}|//[^\n]*|[{{}}\[\]]")).unwrap()
    });
    PIECE.captures_iter(text).filter_map(move |found| piece(&found, text))
}

fn piece<'a>(found: &Captures<'a>, text: &'a str) -> Option<Piece<'a>> {
    let (whole, group) = (found.get_match(), |name| found.name(name).map(|group| group.as_str()));
    let (before, rest) = (&text[..whole.start()], &text[whole.end()..]);
    let name = group("name").unwrap_or_default().trim_matches(['"', '\'']);
    let named = |start, is_field| Piece::Named { name, value: Value { start, rest }, is_field };
    Some(match (group("sign"), whole.as_str()) {
        (Some(sign @ (":" | "=")), _) => {
            let start = group("literal").map(Start::String).or(group("variable").map(Start::Variable));
            named(start.unwrap_or(Start::Other), sign == ":")
        }
        (Some("+="), _) => named(Start::Other, false),
        (Some(_), _) => return None,
        (None, "{") => Piece::ObjectStart,
        (None, "[") => Piece::ArrayStart,
        (None, "}") => Piece::ObjectEnd,
        (None, "]") => Piece::ArrayEnd(rest),
        (None, string) if string.starts_with(['"', '\'', '`']) => Piece::String(string),
        (None, _) => {
            let stands_alone = before.trim_end_matches([' ', '\t']).ends_with(['{', ',', '\n'])
                && rest.trim_start().starts_with([',', '}']);
            return (stands_alone && !name.is_empty()).then(|| named(Start::Variable(name), true));
        }
    })
}

pub fn unquote(literal: &str) -> String {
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
