//! GitHub Actions' workflow commands, which it shows beside a pull request's lines.

use super::escape::printable;

/// `place` is a file and a line.
pub fn annotation(level: &str, place: Option<(&str, usize)>, title: &str, message: &str) -> String {
    let data = |text: &str| printable(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = place.map(|(file, line)| format!("file={},line={line},", property(file)));
    format!("::{level} {}title={}::{}\n", place.unwrap_or_default(), property(title), data(message))
}
