use unicode_width::UnicodeWidthStr;

use crate::home::Home;

#[test]
fn tables_fit_the_terminal() {
    let home = Home::new();
    for line in ["usage --all", "files", "files house-voice examples.md", "dead", "cost", "events", "query together"] {
        for width in [60, 80] {
            let output = home.command(&format!("--demo {line}")).env("COLUMNS", width.to_string()).output().unwrap();
            let text = String::from_utf8(output.stdout).unwrap();
            assert!(!text.is_empty() && text.lines().all(|line| line.width() <= width), "{text}");
        }
    }
}

#[cfg(unix)]
#[test]
fn hostile_names_stay_text() {
    let home = Home::new();
    home.used(&home.skill("=a|b<script>\u{1b}[31m", "", &[("<script>\u{1b}.md", "x")]), 1, &[]);
    for line in [
        "usage",
        "files",
        "dead",
        "cost",
        "events",
        "lint --all",
        "lint --format github",
        "files --format md",
        "files --format csv",
    ] {
        assert!(!home.stdout(line).contains('\u{1b}'), "{line}");
    }
    assert!(home.stdout("usage --format csv").contains("\n'=a|b"));
    assert!(home.stdout("usage --format md").contains(r"=a\|b&lt;script&gt;"));
    assert_eq!(home.stdout("report --week 2025-W50 -o -").matches("<script>").count(), 1);
    assert!(!home.stdout("chart files -o -").contains("<script>"));
    home.assert_fails("dead --paths", "add -0");
}

/// Wine gives another error for a closed pipe than Windows does.
#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_quietly() {
    let home = Home::new();
    let mut run = home
        .command("--demo events --json")
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    drop(run.stdout.take());
    let output = run.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn mistakes_name_their_cure() {
    let home = Home::new();
    home.assert_fails("--demo files hose-voice", "Did you mean `house-voice`?");
    home.assert_fails("--demo --project shap", "Did you mean `shop`?");
    home.assert_fails("--since 2026-02-30", "Write it like 3w");
    home.assert_fails("--since 2026-12-02 --until 2026-12-01", "swap them");
    home.assert_fails("--timezone Europe/Pariss", "Europe/Paris");
    home.assert_fails("--transcripts nowhere", "no such file");
    assert!(home.status("usage") == 0 && home.stderr("usage").contains("no transcripts in ~/.claude/projects"));
}

#[test]
fn days_are_local() {
    let home = Home::new();
    home.used(&home.skill("ship", "", &[]), 1, &[]);
    assert_eq!(home.rows("usage --since 2025-12-11 --timezone Pacific/Kiritimati", "activations"), ["1"]);
    assert_eq!(home.rows("usage --since 2025-12-11", "activations"), ["0"]);
}

#[test]
fn output_is_the_same_at_any_thread_count() {
    let home = Home::new();
    let with = |threads| {
        home.command("--demo report --json")
            .envs([("RAYON_NUM_THREADS", threads), ("POLARS_MAX_THREADS", threads)])
            .output()
            .unwrap()
            .stdout
    };
    assert!(with("1").len() > 1000 && with("1") == with("7"));
}

#[test]
fn help_shows_the_shared_options_that_a_command_heeds() {
    let home = Home::new();
    let shown = |command: &str| {
        ["--since <", "--project <"].map(|option| home.stdout(&format!("{command} --help")).contains(option))
    };
    assert_eq!(["usage", "history forget", "sync"].map(shown), [[true, true], [false, true], [false, false]]);
    home.assert_fails("--demo sync", "leave out");
    home.assert_fails("sync --no-history", "leave out");
}
