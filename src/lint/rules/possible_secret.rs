use super::{Check, Finding, Rule, Severity, Subject};
use crate::skills::roles::Role;
use regex::Regex;
use std::sync::LazyLock;

pub const RULE: Rule = Rule {
    name: "possible-secret",
    explanation: "A line holds what looks like a real key or token. Skills get copied and shared, and their text goes to the model. \
        Revoke the key and read it from the environment. The finding never prints it, and `.env` and key files are never opened.",
    check: Check::Skill(check),
};

static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let tokens = r"sk-(?:ant-|proj-)?[\w-]{32,}|gh[pousr]_\w{36,}|github_pat_\w{50,}|glpat-[\w-]{20,}|xox[abpr]-[\w-]{24,}|AKIA[0-9A-Z]{16}|[sr]k_live_\w{24,}|hf_[A-Za-z]{34}|AIza[\w-]{35}";
    Regex::new(&format!(r"(?-u)\b(?:{tokens})|-----BEGIN [A-Z ]*PRIVATE KEY-----\s+[A-Za-z0-9+/]{{40,}}")).unwrap()
});

pub fn without_secrets(text: &str) -> String {
    SECRET.replace_all(text, "[hidden]").into()
}

/// A placeholder repeats itself, counts up, or says what it is.
fn is_real(token: &str) -> bool {
    let lower = token.to_lowercase();
    let variety = token.bytes().collect::<foldhash::HashSet<_>>().len();
    variety >= 10
        && lower != token
        && !["example", "xxxx", "your", "fake", "dummy", "placeholder", "123456", "abcdef", "a1b2c3"]
            .iter()
            .any(|sign| lower.contains(sign))
}

/// A signed address names the key that signed it, and is made to be handed out.
fn is_in_signed_address(before: &str) -> bool {
    ["X-Amz-Credential=", "AWSAccessKeyId="].iter().any(|field| before.ends_with(field))
}

/// Manuals show the start of a key, which is the same for all keys of its kind.
fn is_cut_short(after: &str) -> bool {
    after.starts_with("...") || after.starts_with('…')
}

/// What finds or hides secrets is full of made-up ones.
fn is_about_secrets(name: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)redact|saniti[sz]|(?:scan|detect)\w*[-_](?:for[-_])?secret|secrets?[-_](?:scan|detect)")
            .unwrap()
    });
    NAME.is_match(name)
}

fn check(skill: &Subject) -> Vec<Finding> {
    let finding = |file: &str, line| {
        let is_sample =
            [skill.identity.name.as_str(), file].into_iter().any(is_about_secrets) || Role::of(file) == Role::Test;
        let finding = Finding::new(
            if is_sample { Severity::Note } else { Severity::Warning },
            "this line holds what looks like a key or token",
            "revoke it, and read it from the environment",
        );
        skill.at(file, Some(line), finding)
    };
    let secrets = skill.texts.iter().flat_map(|(row, text)| {
        SECRET
            .find_iter(text)
            .filter(|token| is_real(token.as_str()) && !is_in_signed_address(&text[..token.start()]))
            .filter(|token| !is_cut_short(&text[token.end()..]))
            .take(super::MOST_IN_A_FILE)
            .map(|token| finding(&row.file, super::line_at(text, token.start())))
    });
    secrets.collect()
}
