use super::{Check, Finding, Rule, Severity, Subject};
use crate::analysis::files::FileRow;
use crate::file_kinds;
use crate::lint::passages::passages;
use crate::skills::MANIFEST;
use crate::skills::roles::Role;
use crate::words::Verdict;
use regex::{Captures, Regex};
use std::borrow::Cow;
use std::sync::LazyLock;

pub const RULE: Rule = Rule {
    name: "home-path",
    explanation: "A path spells one person's home folder, so it fails on every other machine and gives their user name away. \
        Use `${CLAUDE_SKILL_DIR}`, `~` or a relative path.",
    check: Check::Skill(check),
};

const STAND_INS: &str = "you me agent sandbox example test dev developer demo someone foo runner claude ubuntu node app \
    appuser vscode linuxbrew shared public jovyan ec2-user admin john jane alice bob ada suspect victim target \
    attacker analyst administrator default guest kali deploy git pi jenkins workdir workspace";

/// An account that the instructions set up or switch to belongs to a program.
fn is_a_service(account: &str, text: &str) -> bool {
    let signs = ["useradd", "adduser", "sudo -u", "User=", "USER "];
    text.lines()
        .any(|line| signs.iter().any(|sign| line.split_once(sign).is_some_and(|(_, rest)| rest.contains(account))))
}

fn check(skill: &Subject) -> Vec<Finding> {
    static HOME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"[/\\](?:home|Users)[/\\]([A-Za-z][A-Za-z0-9._-]+)[/\\]([^\s"'`]*)"#).unwrap());
    static DATE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\s20\d\d-\d\d-\d\d\b").unwrap());
    let skill_folder = format!("skills/{}", crate::paths::name(skill.installed.root()));
    let finding = |(row, text): &(&FileRow, Cow<str>)| {
        let is_person = |path: &Captures| {
            let before = &text[..path.get_match().start()];
            let is_whole = before.ends_with("C:")
                || before.chars().next_back().is_none_or(|c| c.is_whitespace() || "\"'`=(".contains(c));
            is_whole
                && !["user", "name"].iter().any(|part| path[1].to_lowercase().contains(part))
                && !STAND_INS.split_whitespace().any(|stand_in| stand_in.eq_ignore_ascii_case(&path[1]))
        };
        let path = HOME.captures_iter(text).find(is_person)?;
        let line = super::line_at(text, path.get(1)?.start());
        let is_illustration =
            || row.file.ends_with(".md") && passages(text).nth(line - 1).is_some_and(|line| line.is_illustration());
        // A dated line or a file of data records what once happened.
        let is_record = || {
            file_kinds::is_structured(&row.file) || text.lines().nth(line - 1).is_some_and(|line| DATE.is_match(line))
        };
        let is_followed = (row.file == MANIFEST || path[2].contains(&skill_folder))
            && !is_illustration()
            && !is_record()
            && !is_a_service(&path[1], text);
        let severity = if is_followed { Severity::Warning } else { Severity::Note };
        Some(skill.at_words(
            &row.file,
            line,
            &path[0],
            Finding::new(
                severity,
                "this path is in one person's home folder",
                "use ${CLAUDE_SKILL_DIR}, ~ or a relative path",
            ),
        ))
    };
    let is_for_the_agent = |row: &FileRow| row.verdict != Verdict::Support && Role::of(&row.file) != Role::Test;
    skill.texts.iter().filter(|(row, _)| is_for_the_agent(row)).filter_map(finding).collect()
}
