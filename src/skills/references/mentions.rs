//! Cuts text into the words that might name a file, each with the setting it stands in.

use std::ops::Range;

use memchr::memchr_iter;

use super::LinkKind;
use crate::skills::{MANIFEST, markdown, roles};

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
            MANIFEST => Self::Instructions,
            _ if roles::is_prose(file) => Self::Prose,
            _ if roles::is_script(file) || crate::paths::extension(file).is_empty() => Self::Script,
            _ => Self::Data,
        }
    }

    pub fn is_prose(self) -> bool {
        matches!(self, Self::Instructions | Self::Prose)
    }
}

#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub word: &'a str,
    /// Its line on either side of it.
    pub before: &'a str,
    pub after: &'a str,
    pub line: u32,
    pub kind: LinkKind,
    /// Set as code in prose, as a string in code, or as the target of a link.
    pub is_marked: bool,
    pub is_code: bool,
    pub is_import: bool,
}

const WORD_BYTES: [bool; 256] = {
    let (mut table, mut rest) = ([false; 256], br"abcdefghijklmnopqrstuvwxyz0123456789_-./\@+$%*{}<>[]".as_slice());
    while let [byte, others @ ..] = rest {
        (table[*byte as usize], rest) = (true, others);
    }
    table
};

fn is_word_byte(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)]
}

fn starts_import(line: &[u8]) -> bool {
    let starts = ["import ", "from ", "source ", ". ", "use ", "mod ", "pub mod ", "@import ", "#include"];
    starts.iter().any(|start| line.starts_with(start.as_bytes()))
}

/// What the lines so far say about the current one.
struct Setting<'a> {
    style: Style,
    line: u32,
    /// The language of the fenced block.
    fence: Option<&'a str>,
    in_frontmatter: bool,
    in_hooks: bool,
    is_code: bool,
    is_import: bool,
    import_goes_on: bool,
}

impl<'a> Setting<'a> {
    fn advance(&mut self, line: &'a str) {
        let trimmed = line.trim_ascii_start();
        self.line += 1;
        if self.style == Style::Instructions && (self.line == 1 || self.in_frontmatter) {
            self.in_frontmatter = (line.trim_end() == "---") == (self.line == 1);
            let is_indented = line.bytes().next().is_none_or(|byte| byte <= b' ');
            self.in_hooks = self.in_frontmatter && (line.starts_with("hooks:") || (self.in_hooks && is_indented));
        }
        if self.style.is_prose() {
            self.fence = markdown::fence_after(trimmed, self.fence);
        }
        self.is_code = !self.style.is_prose() || self.fence.is_some() || self.in_hooks || line.starts_with("    ");
        let starts = self.is_code && starts_import(trimmed.as_bytes());
        self.is_import = starts || self.import_goes_on;
        let code = || line.split('#').next().unwrap_or_default();
        let is_open = (starts && line.contains('(') || self.import_goes_on) && !code().contains(')');
        self.import_goes_on = is_open || (starts && line.ends_with('\\'));
    }

    fn kind(&self, line: &str) -> LinkKind {
        let is_comment = || ["# ", "//", "* ", "/*"].iter().any(|start| line.trim_start().starts_with(start));
        match self.style {
            Style::Script | Style::Automation if is_comment() => LinkKind::Points,
            Style::Hook | Style::Automation => LinkKind::Loads,
            Style::Instructions if self.in_hooks || self.fence == Some("!") => LinkKind::Loads,
            // A template includes another.
            Style::Prose if line.contains("{%") || line.contains("{{>") => LinkKind::Needs,
            Style::Instructions | Style::Prose => LinkKind::Points,
            Style::Script | Style::Data => LinkKind::Needs,
        }
    }

    fn mentions(&self, line: &'a str, places: impl Iterator<Item = usize>, visit: &mut impl FnMut(Mention<'a>)) {
        let (bytes, line_kind, is_instructions) = (line.as_bytes(), self.kind(line), self.style == Style::Instructions);
        let is_import = self.is_import
            || line.contains(" -m ")
            || (line.contains("import ") && (self.is_code || bytes.contains(&b';')));
        let (mut done, mut in_span, mut is_run) = (0, false, false);
        for place in places {
            if place < done {
                continue;
            }
            let word = word_around(bytes, done, place);
            for tick in memchr_iter(b'`', &bytes[done..word.start]).filter(|_| self.style.is_prose()) {
                in_span = !in_span;
                is_run = in_span && is_instructions && bytes[..done + tick].ends_with(b"!");
            }
            done = word.end;
            let is_quote = |byte: Option<&u8>| matches!(byte, Some(b'"' | b'\'' | b'`'));
            let is_string = self.is_code && (is_quote(bytes[..word.start].last()) || is_quote(bytes.get(word.end)));
            let is_attached = is_instructions && bytes[word.start] == b'@' && !in_span && self.fence.is_none();
            // A link, a wiki link and LaTeX's `\input{intro}` all name a file without its ending.
            let is_target = bytes[..word.start].ends_with(b"](")
                || matches!(bytes[word.clone()], [b'[', b'[', ..] | [b'\\', .., b'}']);
            visit(Mention {
                is_marked: in_span || is_string || is_target,
                before: &line[..word.start],
                after: &line[word.end..],
                word: &line[word],
                line: self.line,
                kind: if is_run || is_attached { LinkKind::Loads } else { line_kind },
                is_code: self.is_code || in_span,
                is_import,
            });
        }
    }
}

/// The word that holds the byte at `place`. No word starts before `from` and ends after it.
fn word_around(line: &[u8], from: usize, place: usize) -> Range<usize> {
    let gap = line[from..place].iter().rposition(|byte| !is_word_byte(*byte) && *byte != b',');
    let (mut start, mut open_braces) = (gap.map_or(from, |gap| from + gap + 1), 0);
    for (at, &byte) in line.iter().enumerate().skip(start) {
        open_braces += i32::from(byte == b'{') - i32::from(byte == b'}');
        // A comma in braces belongs to a list of names, as in `{a,b}.md`.
        if !(is_word_byte(byte) || (byte == b',' && open_braces > 0)) {
            if at > place {
                return start..at;
            }
            (start, open_braces) = (at + 1, 0);
        }
    }
    start..line.len()
}

/// Calls `visit` for each word that holds one of the `places` in `text`, which is in lower case.
pub fn each<'a>(text: &'a str, style: Style, mut places: &[usize], mut visit: impl FnMut(Mention<'a>)) {
    let [in_frontmatter, in_hooks, is_code, is_import, import_goes_on] = [false; 5];
    let mut setting =
        Setting { style, line: 0, fence: None, in_frontmatter, in_hooks, is_code, is_import, import_goes_on };
    let mut start = 0;
    for end in memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let Some(&next) = places.first() else { break };
        let line = text[start..end].trim_end_matches('\r');
        setting.advance(line);
        if next < end {
            let here;
            (here, places) = places.split_at(places.iter().take_while(|place| **place < end).count());
            setting.mentions(line, here.iter().map(|place| place - start), &mut visit);
        }
        start = end + 1;
    }
}
