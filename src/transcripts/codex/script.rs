//! Finds the shell commands and patches in the JavaScript that newer Codex writes for `exec`.

use std::sync::LazyLock;

use regex::Regex;

const STRING: &str = r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`"#;

/// Each command with its working folder, if it names one.
pub fn commands(script: &str) -> Vec<(String, Option<String>)> {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        let field = format!(r#"["']?(?-u:\b)(cmd|command|workdir)["']?\s*[:=]\s*(?:String\.raw)?({STRING})"#);
        Regex::new(&format!("(?s){field}|{STRING}|//[^\n]*|[{{}}]")).unwrap()
    });
    let mut found = Vec::new();
    let mut objects: Vec<(Option<String>, Option<String>)> = Vec::new();
    for piece in PIECE.captures_iter(script) {
        match (piece.get(1).map(|key| key.as_str()), &piece[0], objects.last_mut()) {
            (Some("workdir"), _, Some((_, workdir))) => *workdir = Some(unquote(&piece[2])),
            (Some("cmd" | "command"), _, None) => found.push((unquote(&piece[2]), None)),
            (Some(_), _, Some((command, _))) => *command = Some(unquote(&piece[2])),
            (None, "{", _) => objects.push((None, None)),
            (None, "}", _) => found.extend(objects.pop().and_then(|(command, workdir)| Some((command?, workdir)))),
            _ => {}
        }
    }
    found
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
