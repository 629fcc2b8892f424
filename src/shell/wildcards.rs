//! Patterns that stand for many words: braces, globs and `find`.

use brush_parser::word::{self, BraceExpressionMember, BraceExpressionOrText};
use glob::Pattern;

use super::analysis::UNKNOWN;
use super::disk::MAX_MATCHES;
use super::parsing::{OPTIONS, is_too_deep};
use super::state::Shell;
use crate::paths;

#[derive(Clone, Copy)]
pub enum End {
    ShortPrefix,
    LongPrefix,
    ShortSuffix,
    LongSuffix,
}

/// In a shell pattern `**` is just `*`. Many stars make matching exponential.
pub fn pattern(text: &str) -> Option<Pattern> {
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
        let found = self.resolve(text).and_then(|absolute| self.disk.glob(&absolute));
        match found.filter(|found| self.spend(1 + found.work / 16) && !found.paths.is_empty()) {
            Some(found) => {
                self.analysis.matches.push(found.paths.clone());
                found.paths
            }
            None if paths::is_absolute(literal) && self.disk.entry(literal).is_some() => vec![literal.into()],
            None => vec![format!("{literal}{UNKNOWN}")],
        }
    }

    /// The files under a folder in or near a skill whose names match, if they can be told.
    pub fn files_under(&mut self, folder: &str, name: Option<&str>, depth: usize) -> Option<Vec<String>> {
        let folder = self.resolve(folder).filter(|folder| self.filter.is_near(folder))?;
        let (name, mut found) = (pattern(name.unwrap_or("*"))?, self.disk.files_under(&folder, depth)?);
        found.paths.retain(|file| name.matches(paths::name(file)));
        (self.spend(found.work / 4) && found.paths.len() <= MAX_MATCHES).then_some(found.paths)
    }
}
