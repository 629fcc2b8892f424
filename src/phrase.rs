//! Numbers and names as they read in a sentence.

/// `12345` as `12,345`.
pub fn number(value: u64) -> String {
    let digits = value.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 file` or `2 files`.
pub fn count(value: impl TryInto<u64>, noun: &str) -> String {
    let value = value.try_into().unwrap_or_default();
    let ending = match value {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", number(value))
}

/// `12345` as `12.3k`, for estimates.
pub fn rounded(value: u64) -> String {
    match value {
        0..1_000 => value.to_string(),
        1_000..99_950 => format!("{:.1}k", value as f64 / 1e3),
        99_950..999_500 => format!("{:.0}k", value as f64 / 1e3),
        _ => format!("{:.1}M", value as f64 / 1e6),
    }
}

/// `12345` as `12.3 kB`.
pub fn bytes(value: u64) -> String {
    let rounded = rounded(value);
    let (number, prefix) = rounded.split_at(rounded.trim_end_matches(char::is_alphabetic).len());
    format!("{number} {prefix}B")
}

/// A share as a percentage that reads 0% or 100% only when it is exactly that.
pub fn percent(share: f64) -> String {
    match share {
        _ if share > 0.0 && share < 0.01 => "<1%".into(),
        _ if share > 0.99 && share < 1.0 => ">99%".into(),
        _ => format!("{:.0}%", share * 100.0),
    }
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[impl AsRef<str>], shown: usize) -> String {
    let list = names.iter().take(shown).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > shown { format!("{list} and {} more", names.len() - shown) } else { list }
}

/// The known names that look most like `typed`, best first.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let part_of = if typed.len() > 2 && name.contains(&typed) { 0.7 } else { 0.0 };
        let letters = typed.chars().count().max(name.chars().count());
        (1.0 - strsim::osa_distance(&typed, &name) as f64 / letters as f64).max(part_of)
    };
    let mut near: Vec<_> =
        known.into_iter().map(|name| (likeness(name), name)).filter(|(score, _)| *score >= 0.6).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    near.dedup();
    near.into_iter().take(3).map(|(_, name)| name).collect()
}

/// ` Did you mean X?`, or nothing when no name is near.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let near = nearest(typed, known);
    if near.is_empty() { String::new() } else { format!(" Did you mean `{}`?", near.join("` or `")) }
}

/// As in `45s`, `4m 10s` and `2h 5m`.
pub fn duration(seconds: u64) -> String {
    match seconds {
        0..60 => format!("{seconds}s"),
        60..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        _ => format!("{}h {}m", seconds / 3600, seconds % 3600 / 60),
    }
}

pub fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

/// A word of a command that the reader is to run. A leading `~/` keeps its meaning.
pub fn shell_word(word: &str) -> String {
    let (home, rest) = word.split_at(if word.starts_with("~/") { 2 } else { 0 });
    format!("{home}{}", shlex::try_quote(rest).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_reads_as_never_or_always() {
        assert_eq!([0.0, 0.001, 0.5, 0.999, 1.0].map(percent), ["0%", "<1%", "50%", ">99%", "100%"]);
        assert_eq!(count(1234567, "run"), "1,234,567 runs");
    }

    #[test]
    fn names_are_alike_by_their_letters_however_many_bytes_those_take() {
        assert_eq!(nearest("отчёт", ["отчет", "поиск"]), ["отчет"]);
        assert!(nearest("共通", ["文書"]).is_empty());
    }
}
