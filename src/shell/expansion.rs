//! Expands a word as the shell does: braces, `~`, variables, substitutions, splitting and globs.

use brush_parser::word::{self, Parameter, ParameterExpr, SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource};

use super::analysis::UNKNOWN;
use super::parsing::{OPTIONS, is_too_deep};
use super::state::{SEPARATOR, Shell};
use super::wildcards;
use crate::paths;

pub fn is_plain_name(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The text before `$name`, the name and the text after, if nothing else in it is special in quotes.
fn around_one_variable(text: &str) -> Option<[&str; 3]> {
    let (before, rest) = text.split_once('$')?;
    let (name, after) =
        rest.split_at(rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count());
    let is_special = |text: &str| text.bytes().any(|byte| matches!(byte, b'"' | b'\\' | b'$' | b'`'));
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit());
    (is_name && !is_special(before) && !is_special(after)).then_some([before, name, after])
}

/// A run of expanded text, and whether the shell may still split or glob it.
struct Part {
    text: String,
    splits: bool,
    globs: bool,
}

#[derive(Default)]
struct Field {
    text: String,
    pattern: String,
    is_pattern: bool,
}

impl Shell<'_> {
    /// The arguments that a word becomes.
    pub fn expand(&mut self, raw: &str) -> Vec<String> {
        if !raw
            .bytes()
            .any(|byte| matches!(byte, b'"' | b'\'' | b'\\' | b'$' | b'`' | b'~' | b'*' | b'?' | b'[' | b'{'))
        {
            return vec![raw.into()];
        }
        let mut words = Vec::new();
        for raw in self.expand_braces(raw) {
            let mut fields: Vec<Option<Field>> = vec![None];
            let parts = self.parts(&raw);
            let may_glob = parts.iter().any(|part| part.globs && part.text.contains(['*', '?', '[']));
            for part in parts {
                for (index, piece) in
                    part.text.split(|c: char| c == SEPARATOR || (part.splits && c.is_whitespace())).enumerate()
                {
                    if index > 0 {
                        fields.push(None);
                    }
                    if let Some(field) = fields.last_mut().filter(|_| !piece.is_empty() || !part.splits) {
                        let field = field.get_or_insert_default();
                        field.text += piece;
                        if may_glob {
                            field.pattern += &if part.globs { piece.into() } else { glob::Pattern::escape(piece) };
                            field.is_pattern |= part.globs && piece.contains(['*', '?', '[']) && piece != "[";
                        }
                    }
                }
            }
            for field in fields.into_iter().flatten() {
                if field.is_pattern {
                    words.extend(self.matches(&field.pattern, &field.text))
                } else {
                    words.push(field.text)
                }
            }
        }
        self.spend(words.len());
        words
    }

    /// A word where the shell neither splits nor globs, such as the value of an assignment.
    pub fn expand_whole(&mut self, raw: &str) -> String {
        self.parts(raw).into_iter().map(|part| part.text).collect()
    }

    pub fn expand_here_document(&mut self, raw: &str) -> String {
        let is_worth_it = raw.contains(['$', '`']) && !is_too_deep(raw);
        let Some(pieces) = is_worth_it.then(|| word::parse_heredoc(raw, &OPTIONS).ok()).flatten() else {
            return raw.into();
        };
        let mut parts = Vec::new();
        self.add_parts(&pieces, true, &mut parts);
        parts.into_iter().map(|part| part.text).collect()
    }

    fn parts(&mut self, raw: &str) -> Vec<Part> {
        let literal = |text: &str, globs| vec![Part { text: text.into(), splits: false, globs }];
        let is_plain = |text: &str| !text.bytes().any(|byte| matches!(byte, b'"' | b'\'' | b'\\' | b'$' | b'`' | b'~'));
        let within = |quote| raw.strip_circumfix(quote, quote);
        // The parser's word cache is behind one lock, and most words need no parser.
        if is_plain(raw) {
            return literal(raw, true);
        }
        if let Some(text) =
            within('"').filter(|text| is_plain(text)).or(within('\'').filter(|text| !text.contains('\'')))
        {
            return literal(text, false);
        }
        if let Some([before, name, after]) = within('"').and_then(around_one_variable) {
            let value = self.variable(name).filter(|value| self.spend(value.len() / 64));
            return literal(&[before, &value.unwrap_or(UNKNOWN.into()), after].concat(), false);
        }
        if let Some(command) = within('"')
            .unwrap_or(raw)
            .strip_prefix("$(")
            .and_then(|rest| rest.strip_suffix(')'))
            .filter(|inner| !inner.contains(['(', ')']))
        {
            let text = self.capture(|shell| shell.run_text(command)).map_or(UNKNOWN.into(), |lines| lines.join("\n"));
            return vec![Part { text, splits: !raw.starts_with('"'), globs: !raw.starts_with('"') }];
        }
        let is_affordable = self.spend(raw.len() / 16) && !is_too_deep(raw);
        let Some(pieces) = is_affordable.then(|| word::parse(raw, &OPTIONS).ok()).flatten() else {
            return literal(&UNKNOWN.to_string(), false);
        };
        let mut parts = Vec::new();
        self.add_parts(&pieces, false, &mut parts);
        parts
    }

    fn add_parts(&mut self, pieces: &[WordPieceWithSource], is_quoted: bool, parts: &mut Vec<Part>) {
        for WordPieceWithSource { piece, .. } in pieces {
            let (text, splits, globs) = match piece {
                WordPiece::Text(text) => (Some(text.clone()), false, !is_quoted),
                WordPiece::SingleQuotedText(text) => (Some(text.clone()), false, false),
                WordPiece::AnsiCQuotedText(text) => (Some(text.replace("\\n", "\n")), false, false),
                WordPiece::EscapeSequence(escape) => (Some(escape[1..].replace('\n', "")), false, false),
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.add_parts(inner, true, parts);
                    (Some(String::new()), false, false)
                }
                WordPiece::TildeExpansion(TildeExpr::Home) => (self.variable("HOME"), false, false),
                WordPiece::TildeExpansion(TildeExpr::UserHome(user)) => {
                    (self.variable("HOME").filter(|home| paths::name(home) == user), false, false)
                }
                WordPiece::TildeExpansion(_) | WordPiece::ArithmeticExpression(_) => (None, false, false),
                WordPiece::ParameterExpansion(expression) => (self.parameter(expression), !is_quoted, !is_quoted),
                WordPiece::CommandSubstitution(command) | WordPiece::BackquotedCommandSubstitution(command) => (
                    self.capture(|shell| shell.run_text(command)).map(|lines| lines.join("\n")),
                    !is_quoted,
                    !is_quoted,
                ),
            };
            let text = text.filter(|text| self.spend(text.len() / 64));
            parts.push(Part { text: text.unwrap_or(UNKNOWN.into()), splits, globs });
        }
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        let locations = &self.filter.locations;
        let is_this_machine = || self.environment.variables.get("HOME").is_some_and(|home| **home == locations.home);
        match name {
            "PWD" => Some(self.environment.cwd.clone()),
            "OLDPWD" => self.environment.earlier_folders.last().cloned(),
            _ if self.environment.variables.contains_key(name) => Some(self.environment.variables[name].to_string()),
            "USER" | "USERNAME" => self.variable("HOME").map(|home| paths::name(&home).into()),
            _ => self.disk.config_variable(name).filter(|_| is_this_machine()),
        }
    }

    fn value_of(&self, parameter: &Parameter) -> Option<String> {
        match parameter {
            Parameter::Named(name) | Parameter::NamedWithAllIndices { name, .. } => self.variable(name),
            Parameter::NamedWithIndex { name, index } => {
                Some(self.variable(name)?.split(SEPARATOR).nth(index.parse().ok()?)?.into())
            }
            Parameter::Positional(index) => self.variable(&index.to_string()),
            Parameter::Special(SpecialParameter::ShellName) => self.variable("0"),
            Parameter::Special(SpecialParameter::AllPositionalParameters { .. }) => self.variable("@"),
            Parameter::Special(_) => None,
        }
    }

    fn parameter(&mut self, expression: &ParameterExpr) -> Option<String> {
        use ParameterExpr::*;
        let (parameter, pattern, end) = match expression {
            Parameter { parameter, indirect: false } | IndicateErrorIfNullOrUnset { parameter, .. } => {
                return self.value_of(parameter);
            }
            UseDefaultValues { parameter, default_value, .. }
            | AssignDefaultValues { parameter, default_value, .. } => {
                let value = self.value_of(parameter).filter(|value| !value.is_empty());
                let value = value.unwrap_or_else(|| self.expand_whole(default_value.as_deref().unwrap_or_default()));
                if let (AssignDefaultValues { .. }, word::Parameter::Named(name)) = (expression, parameter) {
                    self.set(name, &value);
                }
                return Some(value);
            }
            RemoveSmallestSuffixPattern { parameter, pattern, .. } => (parameter, pattern, wildcards::End::ShortSuffix),
            RemoveLargestSuffixPattern { parameter, pattern, .. } => (parameter, pattern, wildcards::End::LongSuffix),
            RemoveSmallestPrefixPattern { parameter, pattern, .. } => (parameter, pattern, wildcards::End::ShortPrefix),
            RemoveLargestPrefixPattern { parameter, pattern, .. } => (parameter, pattern, wildcards::End::LongPrefix),
            _ => return None,
        };
        let (value, pattern) = (self.value_of(parameter)?, self.expand_whole(pattern.as_deref()?));
        self.spend(value.len().saturating_pow(2) / 4096)
            .then(|| wildcards::remove(&value, &pattern, end).map(Into::into))
            .flatten()
    }
}
