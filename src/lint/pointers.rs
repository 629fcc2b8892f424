//! The places where a Markdown file claims that a file of the skill exists.
//!
//! The reference graph takes any word that could name a file. To call a pointer broken takes more care.

use crate::skills::path_words::{self, FOLDER_PLACEHOLDERS, Markup, Style, Word};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// It starts with a placeholder for the skill's folder.
    Anchored,
    /// The same, in a block of code or in a longer command.
    Command,
    Link,
    Code,
}

pub struct Pointer<'a> {
    pub path: String,
    pub line: usize,
    /// Its line.
    pub around: &'a str,
    pub form: Form,
}

pub const USUAL_FOLDERS: [&str; 4] = ["references", "reference", "scripts", "assets"];

fn after_anchor(word: &str) -> Option<&str> {
    FOLDER_PLACEHOLDERS.iter().find_map(|anchor| word.strip_prefix(anchor))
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

pub fn pointers(text: &str, style: Style) -> Vec<Pointer<'_>> {
    let mut found = Vec::new();
    path_words::each(text, style, |word| {
        if let Some((path, form)) = claim(word).filter(|_| !word.line.in_frontmatter && !word.before().contains("<!--"))
        {
            found.push(Pointer { path, line: word.line.number as usize, around: word.line.text, form });
        }
    });
    found
}

fn claim(word: &Word) -> Option<(String, Form)> {
    let whole = |text: &str, form| {
        plain_path(text).map(|(path, is_anchored)| (path, if is_anchored { Form::Anchored } else { form }))
    };
    let is_set_alone = word.opens_markup && !word.line.is_code;
    match word.markup {
        Markup::Link(destination) if is_set_alone => whole(&destination.replace('\\', ""), Form::Link),
        Markup::CodeSpan(code) | Markup::LoadCommand(code) if is_set_alone && !code.contains(' ') => {
            whole(code, Form::Code)
        }
        _ if !word.text.starts_with(['$', '{']) => None,
        _ => {
            let is_unquoted_span = matches!(word.markup, Markup::CodeSpan(_) | Markup::LoadCommand(_))
                && !word.line.is_code
                && !word.before().ends_with('"');
            let goes_on = word.after().starts_with(|c: char| !c.is_ascii());
            let (path, _) =
                plain_path(word.text.trim_end_matches('.')).filter(|(_, is_anchored)| *is_anchored && !goes_on)?;
            Some((path, if is_unquoted_span { Form::Anchored } else { Form::Command }))
        }
    }
}
