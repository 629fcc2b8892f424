//! Cuts text into the words that could be paths, each with the markup and code around it.
//!
//! The reference graph and lint both read text through this, so they agree on what a word is.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::MANIFEST;
use super::fences::Fences;
use crate::{file_kinds, paths};

/// Each stands for the skill's folder at the start of a path.
pub const FOLDER_PLACEHOLDERS: [&str; 3] = ["${CLAUDE_SKILL_DIR}/", "$CLAUDE_SKILL_DIR/", "{baseDir}/"];

/// The end of a code span or link is looked for this far, which keeps one long line quick to read.
const MAX_MARKUP_BYTES: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// `SKILL.md`, which can also run and attach files as it loads.
    Instructions,
    Prose,
    Script,
    /// Markup, configuration and the like.
    Data,
    /// A hook, or settings that start one.
    Hook,
    /// A project's build or CI file.
    Automation,
}

impl Style {
    pub fn of(file: &str) -> Self {
        match file {
            _ if paths::name(file) == MANIFEST => Self::Instructions,
            _ if file_kinds::is_prose(file) => Self::Prose,
            _ if file_kinds::is_script(file) || paths::extension(file).is_empty() => Self::Script,
            _ => Self::Data,
        }
    }

    pub fn is_prose(self) -> bool {
        matches!(self, Self::Instructions | Self::Prose)
    }
}

/// One line, with what the lines before it say about it.
#[derive(Clone, Copy, Default)]
pub struct Line<'a> {
    pub text: &'a str,
    /// From 1.
    pub number: u32,
    /// The language of the fenced block that it is in.
    pub fence: Option<&'a str>,
    pub in_frontmatter: bool,
    /// It is under `hooks:` in the frontmatter.
    pub in_hooks: bool,
    pub is_code: bool,
    pub is_import: bool,
    /// The line before it ended with a backslash.
    pub is_continuation: bool,
}

/// The Markdown that a word is inside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Markup<'a> {
    None,
    /// With all of the span's text.
    CodeSpan(&'a str),
    /// A span after `!` in `SKILL.md`, which the client runs as the skill loads.
    LoadCommand(&'a str),
    /// With the link's whole destination.
    Link(&'a str),
}

#[derive(Clone, Copy)]
pub struct Word<'a, 'line> {
    pub text: &'a str,
    pub line: &'line Line<'a>,
    pub markup: Markup<'a>,
    /// No other word comes before it in its markup.
    pub opens_markup: bool,
    start: usize,
}

impl<'a> Word<'a, '_> {
    /// Its line up to it.
    pub fn before(&self) -> &'a str {
        &self.line.text[..self.start]
    }

    /// Its line after it.
    pub fn after(&self) -> &'a str {
        &self.line.text[self.start + self.text.len()..]
    }
}

const WORD_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric()
            || matches!(byte, b'_' | b'-' | b'.' | b'/' | b'\\' | b'@' | b'+' | b'$' | b'%' | b'*')
            || matches!(byte, b'{' | b'}' | b'<' | b'>' | b'[' | b']');
        byte += 1;
    }
    table
};

/// Calls `visit` for each word of `text`, in order.
pub fn each<'a>(text: &'a str, style: Style, mut visit: impl FnMut(&Word<'a, '_>)) {
    let (mut lines, mut start) =
        (Lines { style, line: Line::default(), fences: Fences::default(), import_goes_on: false }, 0);
    for end in memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        lines.advance(text[start..end].trim_end_matches('\r'));
        words_of(&lines.line, style, &mut visit);
        start = end + 1;
    }
}

struct Lines<'a> {
    style: Style,
    line: Line<'a>,
    fences: Fences<'a>,
    import_goes_on: bool,
}

impl<'a> Lines<'a> {
    fn advance(&mut self, text: &'a str) {
        let trimmed = text.trim_ascii_start();
        if self.style.is_prose() && self.fences.take(trimmed) {
            self.line.fence = self.fences.language();
        }
        let line = &mut self.line;
        line.is_continuation = line.text.ends_with('\\');
        (line.text, line.number) = (text, line.number + 1);
        if self.style == Style::Instructions && (line.number == 1 || line.in_frontmatter) {
            line.in_frontmatter = text.starts_with("---") == (line.number == 1);
            let is_indented = text.bytes().next().is_none_or(|byte| byte <= b' ');
            line.in_hooks = line.in_frontmatter && (text.starts_with("hooks:") || (line.in_hooks && is_indented));
        }
        let is_indented_code = text.starts_with("    ") && !trimmed.starts_with(['-', '*']);
        line.is_code = !self.style.is_prose() || line.fence.is_some() || line.in_hooks || is_indented_code;

        let starts_import = line.is_code && starts_import(trimmed);
        line.is_import = starts_import || self.import_goes_on;
        let is_closed = || text.split('#').next().unwrap_or_default().contains(')');
        let has_open_bracket = (self.import_goes_on || (starts_import && text.contains('('))) && !is_closed();
        self.import_goes_on = has_open_bracket || (starts_import && text.ends_with('\\'));
    }
}

fn starts_import(line: &str) -> bool {
    let starts = ["import ", "from ", "source ", ". ", "use ", "mod ", "pub mod ", "@import ", "#include"];
    starts.iter().any(|start| line.starts_with(start))
}

fn words_of<'a>(line: &Line<'a>, style: Style, visit: &mut impl FnMut(&Word<'a, '_>)) {
    let bytes = line.text.as_bytes();
    let (mut at, mut markup, mut markup_end, mut opens_markup) = (0, Markup::None, 0, false);
    while at < bytes.len() {
        if WORD_BYTES[usize::from(bytes[at])] {
            let end = word_end(bytes, at);
            let markup = if at < markup_end { markup } else { Markup::None };
            visit(&Word { text: &line.text[at..end], line, markup, opens_markup, start: at });
            (at, opens_markup) = (end, false);
            continue;
        }
        let may_open = style.is_prose() && matches!(bytes[at], b'`' | b'(' | b':') && at >= markup_end;
        if let Some((found, end)) = may_open.then(|| markup_at(line, at, style)).flatten() {
            (markup, markup_end, opens_markup) = (found, end, true);
        }
        at += 1;
    }
}

fn word_end(bytes: &[u8], start: usize) -> usize {
    let (mut end, mut open_braces) = (start, 0);
    // A comma in braces belongs to a list of names, as in `{a,b}.md`.
    while end < bytes.len() && (WORD_BYTES[usize::from(bytes[end])] || (bytes[end] == b',' && open_braces > 0)) {
        open_braces += i32::from(bytes[end] == b'{') - i32::from(bytes[end] == b'}');
        end += 1;
    }
    end
}

/// The markup that the byte at `at` opens, and where that ends.
fn markup_at<'a>(line: &Line<'a>, at: usize, style: Style) -> Option<(Markup<'a>, usize)> {
    let before = &line.text[..at];
    let near = &line.text[..line.text.floor_char_boundary(at + MAX_MARKUP_BYTES)];
    if near.as_bytes()[at] == b'`' {
        let start = near.len() - near[at..].trim_start_matches('`').len();
        let end = start + near[start..].find(&near[at..start])?;
        let runs = style == Style::Instructions && before.strip_suffix('!').is_some_and(ends_between_words);
        let text = near[start..end].trim();
        return Some((if runs { Markup::LoadCommand(text) } else { Markup::CodeSpan(text) }, end + start - at));
    }
    let label = before.strip_suffix(']')?;
    let is_definition = || label.trim_start().strip_prefix('[').is_some_and(|name| !name.contains([']', '^']));
    let destination = (near.as_bytes()[at] == b'(' || is_definition()).then(|| destination(near, at + 1))??;
    Some((Markup::Link(&near[destination.clone()]), destination.end))
}

fn ends_between_words(text: &str) -> bool {
    text.chars().next_back().is_none_or(char::is_whitespace)
}

/// A link's destination is in angle brackets, or ends at a space or at the link's closing bracket.
fn destination(text: &str, from: usize) -> Option<Range<usize>> {
    let start = text.len() - text[from..].trim_start().len();
    let rest = &text.as_bytes()[start..];
    if rest.first() == Some(&b'<') {
        return Some(start + 1..start + memchr(b'>', rest)?);
    }
    let mut depth = 0;
    let is_end = |byte: &u8| {
        depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
        depth < 0 || byte.is_ascii_whitespace()
    };
    Some(start..start + rest.iter().position(is_end).unwrap_or(rest.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markup_of<'a>(text: &'a str, wanted: &str) -> Option<(Markup<'a>, bool)> {
        let mut found = None;
        each(text, Style::Instructions, |word| {
            found = found.or((word.text == wanted).then_some((word.markup, word.line.is_code)));
        });
        found
    }

    #[test]
    fn a_word_knows_the_span_or_link_that_holds_it() {
        let text = "Run `sh a.sh`, !`b.sh` and c.md. See [x](d(1).md 'D') or ``e ` f``.\n[y]: <g h.md>";
        assert_eq!(markup_of(text, "a.sh"), Some((Markup::CodeSpan("sh a.sh"), false)));
        assert_eq!(markup_of(text, "b.sh"), Some((Markup::LoadCommand("b.sh"), false)));
        assert_eq!(markup_of(text, "c.md."), Some((Markup::None, false)));
        assert_eq!(markup_of(text, "d"), Some((Markup::Link("d(1).md"), false)));
        assert_eq!(markup_of(text, "f"), Some((Markup::CodeSpan("e ` f"), false)));
        assert_eq!(markup_of(text, "<g"), Some((Markup::Link("g h.md"), false)));
    }

    #[test]
    fn a_fence_inside_a_longer_one_closes_nothing() {
        let text = "````md\n```sh\n```\ninside\n````\noutside";
        assert_eq!(markup_of(text, "inside"), Some((Markup::None, true)));
        assert_eq!(markup_of(text, "outside"), Some((Markup::None, false)));
    }
}
