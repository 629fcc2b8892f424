//! The places where a Markdown file claims that a file of the skill exists.
//!
//! The reference graph assumes a link when unsure. To call one broken takes the opposite care.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;

use crate::skills::markdown::FOLDER_PLACEHOLDERS;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// It starts with a placeholder for the skill's folder.
    Anchored,
    /// The same, in a block of code or in quotes.
    Command,
    Link,
    Code,
}

pub struct Pointer<'a> {
    pub path: String,
    pub line: usize,
    /// Its line, or the near part of a very long one.
    pub around: &'a str,
    pub form: Form,
}

const MAX_PATH_BYTES: usize = 256;
const MAX_IN_A_BLOCK: usize = 64;
const MAX_NEAR_BYTES: usize = 2048;

pub const USUAL_FOLDERS: [&str; 4] = ["references", "reference", "scripts", "assets"];

fn after_anchor(word: &str) -> Option<&str> {
    FOLDER_PLACEHOLDERS.iter().find_map(|anchor| word.strip_prefix(anchor))
}

/// Every path that could be a claim, with examples and the like, found far sooner than by parsing.
pub fn possible_paths(text: &str, is_main: bool) -> impl Iterator<Item = String> {
    static STARTS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let anywhere = format!(r"\]\(|\]:|{}", FOLDER_PLACEHOLDERS.map(regex::escape).join("|"));
        [anywhere.clone(), format!(r"{anywhere}|` ?(?:\./)?(?:{})/", USUAL_FOLDERS.join("|"))]
            .map(|starts| Regex::new(&starts).unwrap())
    });
    STARTS[usize::from(is_main)].find_iter(text).filter_map(move |start| {
        let from = if start.as_str().starts_with('`') { start.start() + 1 } else { start.end() };
        let rest = text[from..].trim_start();
        let (rest, ends) = rest.strip_prefix('<').map_or((rest, ")`\" \t\n\r"), |rest| (rest, ">\n"));
        let word = rest[..rest.floor_char_boundary(MAX_PATH_BYTES)].split(|c| ends.contains(c)).next()?;
        // Only the parser can tell what an escape or a bracket makes of it.
        let is_unclear = word.contains(['\\', '(', '&', '\'']) && !word.contains("://");
        if is_unclear { Some(word.into()) } else { Some(plain_path(word)?.0) }
    })
}

/// The path within the skill that a word spells, if it is a plain one.
pub fn plain_path(word: &str) -> Option<(String, bool)> {
    let word = word.split(['#', '?']).next().filter(|word| word.contains('.'))?;
    let word = percent_encoding::percent_decode_str(word).decode_utf8().ok()?;
    let path = after_anchor(&word).unwrap_or(&word);
    let ending = crate::paths::extension(path);
    let is_file = (1..=5).contains(&ending.len())
        && ending.starts_with(|c: char| c.is_ascii_alphabetic())
        && !matches!(ending, "com" | "org" | "io" | "net");
    let is_plain =
        !path.starts_with(['/', '~']) && !path.contains(|c| ":{}<>[]*$|\\`\"'=,@".contains(c)) && !path.contains("...");
    (is_file && is_plain).then(|| (path.trim_start_matches("./").into(), path.len() < word.len()))
}

/// The words in a piece of Markdown that may be paths.
fn candidates<'a>(event: &'a Event) -> impl Iterator<Item = (&'a str, Form)> {
    let whole = match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some((&**dest_url, Form::Link)),
        Event::Code(code) => code
            .split(' ')
            .find(|word| after_anchor(word).is_some() || word.len() == code.len())
            .map(|word| (word, Form::Code)),
        _ => None,
    };
    let command = if let Event::Code(code) | Event::Text(code) = event { &**code } else { "" };
    let in_command = command
        .split_whitespace()
        .map(|word| word.trim_matches('"'))
        .filter(move |inner| after_anchor(inner).is_some() && whole.is_none_or(|(word, _)| word != *inner));
    in_command.take(MAX_IN_A_BLOCK).map(|word| (word, Form::Command)).chain(whole)
}

fn line_near(text: &str, at: usize) -> &str {
    let near =
        text.floor_char_boundary(at.saturating_sub(MAX_NEAR_BYTES))..text.floor_char_boundary(at + MAX_NEAR_BYTES);
    let start = text[near.start..at].rfind('\n').map_or(near.start, |end| near.start + end + 1);
    text[start..near.end].lines().next().unwrap_or_default()
}

pub fn pointers(text: &str) -> Vec<Pointer<'_>> {
    let (mut found, mut line, mut counted_to) = (Vec::new(), 1, 0);
    for (event, range) in
        Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_TABLES).into_offset_iter()
    {
        for (word, form) in candidates(&event) {
            let Some((path, is_anchored)) = plain_path(word) else { continue };
            let at = range.start + if form == Form::Command { text[range.clone()].find(word).unwrap_or(0) } else { 0 };
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted_to..at.max(counted_to)]).count();
            counted_to = at.max(counted_to);
            let form = if is_anchored && form != Form::Command { Form::Anchored } else { form };
            found.push(Pointer { path, line, around: line_near(text, at), form });
        }
    }
    found
}
