//! Names come from transcripts and skills, so they are untrusted. These keep them plain text.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
}

/// Spells out the characters that would steer a terminal, break a line or reorder text.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_unprintable(c) { c.escape_default().to_string() } else { c.into() })
        .collect::<String>()
        .into()
}

/// As [`printable`], for text whose own line breaks are meant.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

pub fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).replace("://", ":\u{200b}//").chars() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '!' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
pub fn spreadsheet(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}").into() } else { text }
}

/// Shortens text from the middle until `measure` finds it no wider than `room`. Both ends of a
/// name tell: the start of a skill's, and the end of a file's.
pub fn shorten(text: &str, room: usize, measure: impl Fn(char) -> usize) -> Cow<'_, str> {
    if text.chars().map(&measure).sum::<usize>() <= room {
        return text.into();
    }
    let take = |chars: &mut dyn Iterator<Item = char>, mut room: usize| -> Vec<char> {
        chars.take_while(|c| room.checked_sub(measure(*c)).map(|left| room = left).is_some()).collect()
    };
    let room = room.saturating_sub(measure('…'));
    let (head, tail) = (take(&mut text.chars(), room / 2), take(&mut text.chars().rev(), room - room / 2));
    head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect::<String>().into()
}

/// Shortens text to a number of terminal columns.
pub fn fit(text: &str, columns: usize) -> Cow<'_, str> {
    if text.width() <= columns { text.into() } else { shorten(text, columns, |c| c.width().unwrap_or(0)) }
}
