//! Patterns that stand for many words: braces, globs and `find`. They match the disk as it is now.

use std::path::Path;

use brush_parser::word::{self, BraceExpressionMember, BraceExpressionOrText};
use glob::{MatchOptions, Pattern};
use walkdir::WalkDir;

use super::UNKNOWN;
use super::parsing::{OPTIONS, is_too_deep};
use super::state::Shell;
use crate::file_kinds;
use crate::{disk, paths};

/// A pattern that would make more words than this stands for one unknown word.
const MAX_MATCHES: usize = 4096;

#[derive(Clone, Copy)]
pub enum End {
    ShortPrefix,
    LongPrefix,
    ShortSuffix,
    LongSuffix,
}

/// In a shell pattern `**` is just `*`. Many stars make matching exponential.
fn pattern(text: &str) -> Option<Pattern> {
    let text = text.replace("**", "*");
    (text.matches('*').count() <= 4).then(|| Pattern::new(&text).ok()).flatten()
}

/// `value` without the end of it that matches, as in `${value%pattern}`.
pub fn remove<'a>(value: &'a str, text: &str, end: End) -> Option<&'a str> {
    let pattern = pattern(text).filter(|_| value.len() < 1024)?;
    let mut cuts = (0..=value.len()).filter(|cut| value.is_char_boundary(*cut)).map(|cut| value.split_at(cut));
    let kept = match end {
        End::ShortPrefix => cuts.find(|(head, _)| pattern.matches(head)).map(|(_, tail)| tail),
        End::LongPrefix => cuts.rfind(|(head, _)| pattern.matches(head)).map(|(_, tail)| tail),
        End::ShortSuffix => cuts.rfind(|(_, tail)| pattern.matches(tail)).map(|(head, _)| head),
        End::LongSuffix => cuts.find(|(_, tail)| pattern.matches(tail)).map(|(head, _)| head),
    };
    Some(kept.unwrap_or(value))
}

fn brace_words(pieces: &[BraceExpressionOrText]) -> Option<Vec<String>> {
    let mut words = vec![String::new()];
    for piece in pieces {
        let mut choices = Vec::new();
        match piece {
            BraceExpressionOrText::Text(text) => choices.push(text.clone()),
            BraceExpressionOrText::Expr(members) => {
                for member in members {
                    match *member {
                        BraceExpressionMember::NumberSequence { start, end, .. } => {
                            choices
                                .extend((start.min(end)..=start.max(end)).take(MAX_MATCHES + 1).map(|n| n.to_string()));
                        }
                        BraceExpressionMember::CharSequence { start, end, .. } => {
                            choices.extend((start..=end).map(String::from))
                        }
                        BraceExpressionMember::Child(ref inner) => choices.extend(brace_words(inner)?),
                    }
                    if words.len() * choices.len() > MAX_MATCHES {
                        return None;
                    }
                }
            }
        }
        words = words.iter().flat_map(|word| choices.iter().map(move |choice| format!("{word}{choice}"))).collect();
    }
    Some(words)
}

impl Shell<'_> {
    pub fn expand_braces(&mut self, raw: &str) -> Vec<String> {
        let is_quoted = raw.starts_with(['"', '\'']) && raw.ends_with(['"', '\'']);
        let may_expand =
            raw.contains('{') && (raw.contains(',') || raw.contains("..")) && !is_quoted && raw.len() < 4096;
        match (may_expand && !is_too_deep(raw)).then(|| word::parse_brace_expansions(raw, &OPTIONS)) {
            Some(Ok(Some(pieces))) => brace_words(&pieces).unwrap_or_else(|| vec![UNKNOWN.into()]),
            _ => vec![raw.into()],
        }
    }

    /// The files that a glob matches. With none, the word stays, marked as naming no known file.
    pub fn matches(&mut self, text: &str, literal: &str) -> Vec<String> {
        let found =
            self.resolve(text).and_then(|absolute| self.matches_on_disk(&absolute)).filter(|found| !found.is_empty());
        found.unwrap_or_else(|| {
            vec![if Path::new(literal).exists() { literal.into() } else { format!("{literal}{UNKNOWN}") }]
        })
    }

    fn matches_on_disk(&mut self, absolute: &str) -> Option<Vec<String>> {
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        let mut parts = absolute.split('/');
        let mut found = vec![parts.next()?.to_owned()];
        for part in parts {
            if !part.contains(['*', '?', '[']) {
                found.iter_mut().for_each(|path| path.extend(["/", part]));
                continue;
            }
            let (pattern, mut deeper) = (pattern(part)?, Vec::new());
            for folder in &found {
                let names = disk::names_in(format!("{folder}/"));
                deeper.extend(
                    names
                        .iter()
                        .filter(|name| pattern.matches_with(name, options))
                        .map(|name| format!("{folder}/{name}")),
                );
                if deeper.len() > MAX_MATCHES || !self.spend(1 + names.len() / 16) {
                    return None;
                }
            }
            found = deeper;
        }
        found.retain(|path| Path::new(path).exists());
        Some(found)
    }

    /// The files under a folder in or near a skill whose names match, if they can be told.
    pub fn files_under(&mut self, folder: &str, name: Option<&str>, depth: usize) -> Option<Vec<String>> {
        let folder = self.resolve(folder).filter(|folder| self.reach.is_near(folder) && Path::new(folder).exists())?;
        let name = pattern(name.unwrap_or("*"))?;
        let walk = WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter();
        let walk =
            walk.filter_entry(|entry| !entry.file_type().is_dir() || !file_kinds::is_dependency_folder(entry.path()));
        let entries: Vec<_> = walk.flatten().take(4 * MAX_MATCHES).collect();
        let files = entries.iter().filter(|entry| entry.path().is_file()).map(|entry| paths::of(entry.path()));
        let found: Vec<String> = files.filter(|file| name.matches(paths::name(file))).collect();
        (self.spend(entries.len() / 4) && found.len() <= MAX_MATCHES).then_some(found)
    }
}
