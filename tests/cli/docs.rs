//! Keeps the manual true. `UPDATE_DOCS=1 cargo test docs` rewrites what is generated.

use std::fs;

use clap::{CommandFactory, Parser};
use skillstats::commands::Cli;
use skillstats::disk;
use skillstats::lint::RULES;

use crate::home::Home;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn assert_current(file: &str, wanted: &str) {
    let path = format!("{ROOT}/{file}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, wanted).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), wanted, "{file} is stale; run `UPDATE_DOCS=1 cargo test docs`");
}

fn pages() -> Vec<String> {
    let manual = disk::names_in(format!("{ROOT}/docs"))
        .into_iter()
        .filter(|name| name.ends_with(".md") && name != "lint-rules.md");
    manual
        .map(|name| format!("docs/{name}"))
        .chain(["README.md".into(), "skills/skill-audit/SKILL.md".into()])
        .collect()
}

fn assert_parses(line: &str) {
    let Some(command) = line.trim().trim_start_matches("- run: ").trim_start_matches("$ ").strip_prefix("skillstats ")
    else {
        return;
    };
    let words = shlex::split(command).unwrap().into_iter().take_while(|word| !matches!(word.as_str(), "|" | ">"));
    assert!(Cli::try_parse_from(["skillstats".into()].into_iter().chain(words)).is_ok(), "{line}");
}

#[test]
fn the_output_shown_is_what_the_commands_print() {
    let (home, shown) = (Home::new(), regex::Regex::new(r"(?s)```console\n\$ skillstats ([^\n]*)\n.*?```\n").unwrap());
    for page in pages() {
        let text = fs::read_to_string(format!("{ROOT}/{page}")).unwrap();
        text.split("```").skip(1).step_by(2).flat_map(str::lines).for_each(assert_parses);
        let fresh = shown.replace_all(&text, |block: &regex::Captures| {
            let output = home.command(&block[1]).env("COLUMNS", "90").output().unwrap();
            format!("```console\n$ skillstats {}\n{}```\n", &block[1], String::from_utf8(output.stdout).unwrap())
        });
        assert_current(&page, &fresh);
    }
    assert_current("docs/map.svg", &home.stdout("--demo chart map -o -"));
    let rules: String =
        RULES.iter().map(|rule| format!("\n## {}\n\n{}\n", rule.name, textwrap::fill(rule.explanation, 100))).collect();
    assert_current(
        "docs/lint-rules.md",
        &format!("# Lint rules\n\n`skillstats lint --explain RULE` prints the same text.\n{rules}"),
    );
}

#[test]
fn every_command_has_examples_that_parse() {
    for command in Cli::command().get_subcommands() {
        let help = command.get_after_help().unwrap().to_string();
        assert!(help.contains("skillstats "), "{}", command.get_name());
        help.lines().for_each(assert_parses);
    }
}

#[test]
fn the_shipped_skill_meets_the_specification_and_has_cases() {
    let home = Home::new();
    assert!(home.rows(&format!("lint \"{ROOT}/skills\" --profile spec"), "rule").is_empty());
    assert!(skillstats::eval::load(&format!("{ROOT}/skills/skill-audit/evals/cases.yaml"), None).unwrap().len() > 5);
}

#[test]
fn the_plugin_and_the_changelog_have_the_programs_version() {
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(disk::read_json(format!("{ROOT}/skills/.claude-plugin/plugin.json")).unwrap()["version"], version);
    assert!(fs::read_to_string(format!("{ROOT}/CHANGELOG.md")).unwrap().contains(&format!("\n## {version}\n")));
}
