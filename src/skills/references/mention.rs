//! What the setting of a word says about whether, and how, it could lead to a file.

use super::link::LinkKind;
use crate::skills::path_words::{Markup, Style, Word};

#[derive(Clone, Copy)]
pub struct Mention<'a> {
    /// In lower case.
    pub word: &'a str,
    /// In its own letter case.
    pub written: &'a str,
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

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The end of a line is enough to judge a word by, and a minified file is one very long line.
fn near_end(text: &str) -> &str {
    &text[text.floor_char_boundary(text.len().saturating_sub(256))..]
}

pub fn is_camel_case(word: &str) -> bool {
    word.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
}

impl<'a> Mention<'a> {
    pub fn new(word: &Word<'a, '_>, written: &'a str, style: Style) -> Self {
        let (line, before, after) = (word.line, near_end(word.before()), word.after());
        let after = &after[..after.floor_char_boundary(256)];
        let is_string = line.is_code && (before.ends_with(QUOTES) || after.starts_with(QUOTES));
        // A wiki link and LaTeX's `\input{intro}` both name a file without its ending.
        let is_target = matches!(word.text.as_bytes(), [b'[', b'[', ..] | [b'\\', .., b'}']);
        let in_span = matches!(word.markup, Markup::CodeSpan(_) | Markup::LoadCommand(_));
        // In `cargo test`, `test` is part of a command and no name by itself.
        let is_set_alone = match word.markup {
            Markup::CodeSpan(span) | Markup::Link(span) => !span.contains(' ') || word.text.contains(['.', '/', '-']),
            markup => markup != Markup::None,
        };
        let is_inline_import = before.contains("import ") && (line.is_code || in_span || before.contains(';'));
        Self {
            word: word.text,
            written,
            before,
            after,
            line: line.number,
            kind: kind_of(word, style),
            is_marked: is_set_alone || is_string || is_target,
            is_code: line.is_code || in_span,
            is_import: line.is_import || is_inline_import || before.contains(" -m ") || after.starts_with(" import "),
        }
    }

    /// Whether it is the end of an HTML element, or the anchor of a heading.
    pub fn is_markup(&self) -> bool {
        let is_anchor = self.before.ends_with("(#") || self.before.ends_with(".md#") || self.before.ends_with(".html#");
        is_anchor || (self.word.starts_with("</") && self.word.ends_with('>') && !self.word.contains('.'))
    }

    /// Whether the words around it say that it is a folder, or that it is copied or listed as one.
    pub fn is_called_a_folder(&self) -> bool {
        const NOUNS_AFTER: [&str; 9] =
            ["folder", "dir", "subfolder", "subdir", "目录", "目錄", "文件夹", "フォルダ", "폴더"];
        const WORDS_BEFORE: [&str; 10] = [
            "folder",
            "directory",
            "cp -r",
            "cp -a",
            "dir:",
            "dir=",
            "folder:",
            "directory:",
            "path=",
            "$psscriptroot",
        ];
        let (before, after) =
            (self.before.trim_end_matches([' ', '"', '*']), self.after.trim_start_matches([' ', '`', '"', '*']));
        NOUNS_AFTER.iter().any(|noun| after.starts_with(noun))
            || WORDS_BEFORE.iter().any(|words| before.ends_with(words))
            || matches!(before, "copy" | "add")
    }

    /// Whether it is a string in an example, a key or label in code, or one word of a longer string.
    pub fn is_label(&self) -> bool {
        if !self.is_code || self.word.contains(['/', '\\']) {
            return false;
        }
        match (self.before.strip_suffix(QUOTES), self.after.strip_prefix(QUOTES)) {
            (Some(before), Some(after)) => {
                let is_subscript = before
                    .strip_suffix('[')
                    .is_some_and(|name| name.ends_with(|c: char| c.is_alphanumeric() || matches!(c, ']' | ')' | '_')));
                let is_span = self.after.starts_with('`');
                let is_key = after.starts_with(':') && !before.ends_with("/ ") && !is_span;
                let is_in_example = self.kind == LinkKind::Points && !is_span;
                is_key
                    || is_in_example
                    || is_subscript
                    || [".get(", "== ", "!= "].iter().any(|sign| before.ends_with(sign))
            }
            (None, None) => false,
            _ => true,
        }
    }
}

fn kind_of(word: &Word, style: Style) -> LinkKind {
    let line = word.line;
    let is_comment = || ["# ", "//", "* ", "/*"].iter().any(|start| line.text.trim_ascii_start().starts_with(start));
    let is_attached = word.text.starts_with('@') && word.markup == Markup::None && line.fence.is_none();
    let runs_on_load = line.in_hooks || line.fence == Some("!") || matches!(word.markup, Markup::LoadCommand(_));
    let is_template_include = || ["{%", "{{>"].iter().any(|tag| near_end(word.before()).contains(tag));
    match style {
        Style::Script | Style::Automation if is_comment() => LinkKind::Points,
        Style::Hook | Style::Automation => LinkKind::Loads,
        Style::Instructions if runs_on_load || is_attached => LinkKind::Loads,
        Style::Prose if is_template_include() => LinkKind::Needs,
        Style::Instructions | Style::Prose => LinkKind::Points,
        Style::Script | Style::Data => LinkKind::Needs,
    }
}
