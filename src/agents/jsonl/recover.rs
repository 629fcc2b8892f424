//! Parses a line as a record, and recovers the whole records from a line that is damaged.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use regex::{Captures, Regex};
use serde::de::IgnoredAny;

/// Each failed attempt may read the rest of the line, so their number bounds the time.
const MAX_FAILED_STARTS: usize = 64;

/// Gives each JSON object on the line to `take`. Returns whether all of the line was understood.
pub fn parse_line(line: &[u8], mut take: impl FnMut(&str) -> serde_json::Result<()>) -> bool {
    let line = line.trim_ascii();
    if line.is_empty() {
        return true;
    }
    let text = simdutf8::basic::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Into::into);
    let text = without_lone_surrogates(&text);
    if text.starts_with('{') && take(&text).is_ok() {
        return true;
    }
    let (mut rest, mut is_whole, mut failures) = (&*text, true, 0);
    while let Some(start) = object_start(rest).filter(|_| failures < MAX_FAILED_STARTS) {
        is_whole &= rest[..start].trim().is_empty();
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<IgnoredAny>();
        let length = match values.next() {
            Some(Ok(_)) => {
                // Sound JSON in a shape we do not know is another kind of record, not damage.
                let _ = take(&rest[start..start + values.byte_offset()]);
                values.byte_offset()
            }
            _ => {
                (is_whole, failures) = (false, failures + 1);
                1
            }
        };
        rest = &rest[start + length..];
    }
    is_whole && rest.trim().is_empty()
}

/// Inside a JSON string every quote is escaped, so a brace before a bare quote opens an object.
fn object_start(text: &str) -> Option<usize> {
    memchr::memchr_iter(b'{', text.as_bytes()).find(|&at| text[at + 1..].trim_start().starts_with(['"', '}']))
}

/// Clients cut text in the middle of an emoji, which leaves an escape that is not a character.
fn without_lone_surrogates(text: &str) -> std::borrow::Cow<'_, str> {
    static START: LazyLock<Finder> = LazyLock::new(|| Finder::new(r"\u"));
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})").unwrap()
    });
    if !START.find_iter(text.as_bytes()).any(|at| text[at + 2..].starts_with(['d', 'D'])) {
        return text.into();
    }
    ESCAPES
        .replace_all(text, |escape: &Captures| if escape.get(1).is_some() { "\u{fffd}" } else { &escape[0] }.to_owned())
}
