//! Cuts text into the words that might name a file, each with the setting it stands in.

use super::LinkKind;
use crate::skills::{MANIFEST, roles};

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
    /// The rest of its line.
    pub after: &'a str,
    pub line: u32,
    pub kind: LinkKind,
    /// Set as code in prose, or as a string in code.
    pub is_marked: bool,
    pub is_code: bool,
    pub is_import: bool,
}

const WORD_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 128 {
        table[byte] = (byte as u8).is_ascii_alphanumeric()
            || matches!(
                byte as u8,
                b'_' | b'-'
                    | b'.'
                    | b'/'
                    | b'\\'
                    | b'@'
                    | b'+'
                    | b'$'
                    | b'%'
                    | b'*'
                    | b'{'
                    | b'}'
                    | b'<'
                    | b'>'
                    | b'['
                    | b']'
            );
        byte += 1;
    }
    table
};

const IMPORT_STARTS: [&str; 9] =
    ["import ", "from ", "source ", ". ", "use ", "mod ", "pub mod ", "@import ", "#include"];

/// Calls `visit` for each word of `text`, which is in lower case.
pub fn each<'a>(text: &'a str, style: Style, mut visit: impl FnMut(Mention<'a>)) {
    let (mut fence, mut in_frontmatter, mut in_hooks, mut in_import) = (None::<&str>, false, false, false);
    for (index, line) in text.lines().enumerate() {
        let trimmed = line.trim_start();
        if style == Style::Instructions {
            in_frontmatter =
                if index == 0 { line.trim_end() == "---" } else { in_frontmatter && line.trim_end() != "---" };
            in_hooks = in_frontmatter
                && (line.starts_with("hooks:") || (in_hooks && line.bytes().next().is_none_or(|b| b <= b' ')));
        }
        if style.is_prose() && (trimmed.starts_with("```") || trimmed.starts_with("~~~")) {
            fence = if fence.is_some() { None } else { Some(trimmed.trim_start_matches(['`', '~']).trim()) };
        }
        let is_code = !style.is_prose() || fence.is_some() || in_hooks || line.starts_with("    ");
        let starts_import = is_code && IMPORT_STARTS.iter().any(|start| trimmed.starts_with(start));
        let is_import = starts_import
            || in_import
            || (line.as_bytes().contains(&b';') && line.contains("import "))
            || line.contains(" -m ");
        in_import = (starts_import && line.contains('(') || in_import) && !line.contains(')')
            || (starts_import && line.ends_with('\\'));
        let is_comment =
            style == Style::Script && ["# ", "//", "* ", "/*"].iter().any(|start| trimmed.starts_with(start));
        let line_kind = match style {
            Style::Hook => LinkKind::Loads,
            Style::Instructions if in_hooks || fence == Some("!") => LinkKind::Loads,
            _ if style.is_prose() || is_comment => LinkKind::Points,
            _ => LinkKind::Needs,
        };
        let (bytes, mut at, mut in_span, mut is_run) = (line.as_bytes(), 0, false, false);
        while at < bytes.len() {
            if !WORD_BYTES[usize::from(bytes[at])] {
                if bytes[at] == b'`' && style.is_prose() {
                    in_span = !in_span;
                    is_run = in_span && style == Style::Instructions && bytes[..at].ends_with(b"!");
                }
                at += 1;
                continue;
            }
            let (start, mut open_braces) = (at, 0);
            // A comma in braces belongs to a list of names, as in `{a,b}.md`.
            while at < bytes.len() && (WORD_BYTES[usize::from(bytes[at])] || (bytes[at] == b',' && open_braces > 0)) {
                open_braces += i32::from(bytes[at] == b'{') - i32::from(bytes[at] == b'}');
                at += 1;
            }
            let is_quote = |byte: Option<&u8>| matches!(byte, Some(b'"' | b'\'' | b'`'));
            let is_string = is_code && (is_quote(bytes[..start].last()) || is_quote(bytes.get(at)));
            let is_attached = style == Style::Instructions && bytes[start] == b'@' && !in_span && fence.is_none();
            visit(Mention {
                word: &line[start..at],
                after: &line[at..],
                line: index as u32 + 1,
                kind: if is_run || is_attached { LinkKind::Loads } else { line_kind },
                is_marked: in_span || is_string,
                is_code: is_code || in_span,
                is_import,
            });
        }
    }
}
