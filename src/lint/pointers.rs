//! The places where a Markdown file claims that a file of the skill exists.
//!
//! The reference graph assumes a link when unsure. To call one broken takes the opposite care.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// It starts with a placeholder for the skill's folder.
    Anchored,
    Link,
    Code,
}

pub struct Pointer {
    pub path: String,
    pub line: usize,
    pub form: Form,
}

static ANCHOR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(?:\$\{?CLAUDE_SKILL_DIR\}?|\{baseDir\})/").unwrap());

/// The path within the skill that a word spells, if it is a plain one.
pub fn plain_path(word: &str) -> Option<(String, bool)> {
    let word = percent_encoding::percent_decode_str(word.split(['#', '?']).next()?).decode_utf8().ok()?;
    let path = ANCHOR.replace(&word, "");
    let ending = crate::paths::extension(&path);
    let is_file = (1..=5).contains(&ending.len())
        && ending.starts_with(|c: char| c.is_ascii_alphabetic())
        && !matches!(ending, "com" | "org" | "io" | "net");
    let is_plain =
        !path.starts_with(['/', '~']) && !path.contains(|c| ":{}<>[]*$|\\`\"'=,@".contains(c)) && !path.contains("...");
    (is_file && is_plain).then(|| (path.trim_start_matches("./").into(), path.len() < word.len()))
}

pub fn pointers(text: &str) -> Vec<Pointer> {
    let (mut found, mut line, mut counted_to) = (Vec::new(), 1, 0);
    for (event, range) in
        Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_TABLES).into_offset_iter()
    {
        let (word, form) = match &event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => (&**dest_url, Form::Link),
            Event::Code(code) => (
                code.split(' ').find(|word| ANCHOR.is_match(word) || word.len() == code.len()).unwrap_or_default(),
                Form::Code,
            ),
            _ => continue,
        };
        if let Some((path, is_anchored)) = plain_path(word) {
            line += text[counted_to..range.start.max(counted_to)].matches('\n').count();
            counted_to = range.start.max(counted_to);
            found.push(Pointer { path, line, form: if is_anchored { Form::Anchored } else { form } });
        }
    }
    found
}
