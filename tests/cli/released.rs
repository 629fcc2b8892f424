//! What a release stored opens, whole, today.

use std::fs;

use crate::fixtures::{FIXTURES, files_in};
use crate::home::Home;

const EVENTS: &str = "query 'SELECT time, agent, session, subagent, model, kind, skill, file, trigger, via, outcome, first_line, \
    last_line, total_lines, too_large, chars FROM events ORDER BY time, session, kind, skill, file' --format csv";

fn sorted(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort_unstable();
    lines
}

#[test]
fn history_in_format_1_migrates_whole() {
    let home = Home::new();
    for name in ["claude.sqlite", "codex.sqlite"] {
        home.write(&format!("history/{name}"), fs::read(format!("{FIXTURES}/released/{name}")).unwrap());
    }
    let wanted = fs::read_to_string(format!("{FIXTURES}/released/events.csv")).unwrap();
    // The first run migrates, and the second reads what that wrote.
    for _ in 0..2 {
        assert_eq!(sorted(&home.stdout(EVENTS)), sorted(&wanted));
    }
    let store = rusqlite::Connection::open(home.path("history/claude.sqlite")).unwrap();
    assert_eq!(store.query_row("PRAGMA user_version", [], |row| row.get(0)), Ok(2));

    let mut forgotten = home.recorder("2025-12-10");
    forgotten.session = "forgotten".into();
    home.save(forgotten.chosen("ship", &home.skill("ship", "", &[]), 0));
    assert_eq!(home.rows("usage ship", "activations"), ["0"]);
}

#[test]
fn an_export_in_version_1_is_read_and_added_to() {
    let home = Home::new();
    files_in("released/export").iter().for_each(|(path, bytes)| drop(home.write(&format!("shop/team/{path}"), bytes)));
    assert_eq!(home.rows("events --from team", "id").len(), 283);
    assert!(home.stdout("report --from team --week 2026-W53 -o -").contains("not recorded"));
    home.used(&home.skill("ship", "", &[]), 1, &[]);
    home.stdout("export team --machine released");
    assert_eq!(home.rows("events --from team", "id").len(), 284);
    assert_eq!(home.rows("profile --from team", "skill episodes"), ["ship 1"]);
}

#[test]
fn a_journal_in_format_1_is_undone() {
    let home = Home::new();
    for (path, bytes) in files_in("tidy-format-1") {
        home.write(&path, String::from_utf8(bytes).unwrap().replace("/home/ada", &home.root));
    }
    assert!(!home.has(".agents/skills/idle/old-draft.md"));
    home.stdout("tidy --undo");
    assert_eq!(home.read(".agents/skills/idle/old-draft.md"), "A draft.\n");
    assert_eq!(
        [".claude/settings.json", ".gemini/settings.json", ".codex/config.toml"].map(|file| home.has(file)),
        [false; 3]
    );
}
