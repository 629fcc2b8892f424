use serde_json::json;
use skillstats::demo::Recorder;

use crate::home::{Home, instant};

#[test]
fn triggers_failures_and_direct_use_are_told_apart() {
    let home = Home::new();
    let ship = home.skill("ship", "", &[("a.md", "a")]);
    let mut session = home.recorder("2025-12-10");
    session.read(&format!("{ship}/a.md"), "a", None).typed("ship", &ship, 0).chosen("ship", &ship, 0).read(
        &format!("{ship}/a.md"),
        "a\nb\nc",
        Some(2),
    );
    session.refused("Skill", json!({"skill": "ship"}), "blocked by permission rules").refused(
        "Skill",
        json!({"skill": "nope"}),
        "Unknown skill: nope",
    );
    let preload = json!([{"type": "text", "text": "<command-message>ship</command-message>\n<command-name>ship</command-name>"},
        {"type": "text", "text": format!("Base directory for this skill: {ship}")}]);
    session.record("user", json!({"agentId": "a1", "isMeta": true, "message": {"content": preload}}));
    session.prompt(&format!("quoting <command-message>ship</command-message><command-name>/ship</command-name> Base directory for this skill: {ship}"));
    home.save(&session);
    assert_eq!(
        home.rows("usage", "skill activations by_model by_user by_preload failed reads direct"),
        ["ship 3 1 1 1 1 2 1", "nope 0 0 0 0 1 0 0"]
    );
    assert_eq!(home.rows("events", "context last_line total_lines")[3], "active 2 3");
}

#[test]
fn a_forked_skill_is_one_activation_by_whoever_asked() {
    let home = Home::new();
    let folder = home.skill("deep", "", &[]);
    for is_called in [true, false] {
        let mut main = home.recorder("2025-12-10");
        let mut fork = Recorder::new(&main.session, &main.cwd, main.time + 1_500);
        if is_called {
            let call = main.call("Skill", json!({"skill": "deep"}));
            main.result(&call, "done", false, json!({"status": "forked", "agentId": "other"}));
        }
        fork.record(
            "user",
            json!({"agentId": "a", "message": {"content": format!("Base directory for this skill: {folder}")}}),
        );
        home.write(&format!(".claude/projects/p/{}/subagents/x/y/agent-a.jsonl", main.session), &fork.text);
        home.save(&main);
    }
    assert_eq!(home.rows("usage", "by_model by_user"), ["1 1"]);
}

#[test]
fn a_copied_history_counts_once_and_makes_the_copy_active() {
    let home = Home::new();
    let folder = home.skill("ship", "", &[("a.md", "")]);
    let (mut first, mut fork) = (home.recorder("2025-12-10"), home.recorder("2025-12-11"));
    home.save(first.chosen("ship", &folder, 0));
    fork.text = first.text.replace(&format!("\"{}\"", first.session), &format!("\"{}\"", fork.session));
    home.save(fork.read(&format!("{folder}/a.md"), "a", None));
    assert_eq!(
        home.rows("events", "kind session context"),
        [format!("activation {} active", first.session), format!("read {} active", fork.session)]
    );
}

#[test]
fn mentions_count_unless_compaction_replays_them() {
    let home = Home::new();
    let mention = json!({"attachment": {"type": "file", "filename": format!("{}/a.md", home.skill("ship", "", &[("a.md", "")]))}});
    let mut session = home.recorder("2025-12-10");
    session
        .prompt("see @a.md")
        .record("attachment", mention.clone())
        .record("system", json!({"subtype": "compact_boundary"}));
    home.save(session.record("attachment", mention.clone()).prompt("again @a.md").record("attachment", mention));
    assert_eq!(home.rows("events", "kind via"), ["read mention"; 2]);
}

#[test]
fn damage_costs_no_whole_record() {
    let home = Home::new();
    let folder = home.skill("ship", "", &[]);
    let cut_result = r#"{"parentUuid":null,"message":{"role":"user","content":[{"tool_use_id":"x","content":"cut of"#;
    for damage in [r#"{"type":"summary"}"#, cut_result, "\0\0\0", "12}}\n", "\u{feff}"] {
        let mut session = home.recorder("2025-12-10");
        if damage != "\u{feff}" {
            session.prompt("hello");
        }
        session.text += damage;
        session.chosen("ship", &folder, 0);
        session.text = session.text.replace("Do the job", r"half \ud83d");
        home.save(&session);
    }
    assert_eq!(home.rows("usage", "activations"), ["5"]);
    assert!(home.stderr("usage").contains("damaged line"));
    assert_eq!(home.stdout("doctor").matches("1 damaged line").count(), 3);
}

#[test]
fn doctor_notices_a_new_format() {
    let home = Home::new();
    home.used(&home.skill("kit", "", &[]), 1, &[]);
    home.stdout("history forget --before 2026-01-01 --yes");
    assert!(home.stdout("doctor").contains("no sign of a change"));
    home.write(".claude/projects/p/a.jsonl", "{\"kind\":\"turn\",\"conversation\":\"x\"}\n".repeat(50));
    assert!(home.stdout("doctor").contains("may have changed format"));
}

#[cfg(unix)]
#[test]
fn one_skill_keeps_one_identity_and_namesakes_stay_apart() {
    let home = Home::new();
    let real = home.skill_in("dotfiles/real", "", &[("a.md", "")]);
    let link = home.link(".claude/skills/voice", &real);
    let cache = ".claude/plugins/cache/market/kit";
    let new = home.skill_in(&format!("{cache}/2.0/skills/ship"), "", &[]);
    home.write(
        ".claude/plugins/installed_plugins.json",
        json!({"plugins": {"kit@market": [{"installPath": home.path(&format!("{cache}/2.0"))}]}}).to_string(),
    );
    let own = home.skill_in("shop/.claude/skills/voice", "", &[]);
    let mut session = home.recorder("2025-12-10");
    session.chosen("voice", &link, 0).read(&format!("{real}/a.md"), "a", None).chosen("kit:ship", &new, 0).chosen(
        "ship",
        &new.replace("/2.0/", "/1.0/"),
        0,
    );
    home.save(session.chosen("voice", &own, 0).chosen(
        "voice",
        &home.path("shop/.claude/worktrees/w/.claude/skills/voice"),
        0,
    ));
    assert_eq!(
        home.rows("usage", "skill scope activations reads"),
        ["kit:ship plugin 2 0", "voice project 2 0", "voice personal 1 1"]
    );
}

#[test]
fn windows_transcripts_read_on_any_host() {
    let home = Home::new();
    let mut session = Recorder::new("windows", r"C:\Users\Zoë Ng\shop", instant("2025-12-10"));
    session.chosen("ship", r"C:\Users\Zoë Ng\.claude\skills\ship", 0).read(
        "c:/users/Zoë Ng/.claude/skills/ship/a.md",
        "a",
        None,
    );
    session.bash(r#"cd "/c/Users/Zoë Ng" && python .claude/skills/ship/x.py"#, 0, "");
    for command in [
        r#"& "$env:USERPROFILE\.claude\skills\ship\go.ps1""#,
        r#"$d = "$HOME\.claude\skills\ship"; Get-Content -Path "$d\b.md" -Raw"#,
    ] {
        let call = session.call("PowerShell", json!({"command": command}));
        session.result(&call, "", false, json!({}));
    }
    home.save(&session);
    assert_eq!(
        home.rows("events", "kind file"),
        ["activation null", "read a.md", "run x.py", "run go.ps1", "read b.md"]
    );
    assert_eq!(home.rows("usage", "skill_id"), ["personal/ship"]);
}

#[test]
fn an_early_clients_echo_of_a_call_is_not_a_second_activation() {
    let home = Home::new();
    let (folder, mut session) = (home.skill("ship", "", &[]), home.recorder("2025-12-10"));
    let call = session.call("Skill", json!({"command": "ship"}));
    session.result(&call, "Launching skill: ship", false, json!({}));
    session
        .prompt("<command-message>The \"ship\" skill is running</command-message>\n<command-name>ship</command-name>");
    session.record(
        "user",
        json!({"isMeta": true, "message": {"content": format!("Base directory for this skill: {folder}")}}),
    );
    home.save(&session);
    home.write(
        "shop/stream.jsonl",
        session
            .text
            .replace("sessionId", "session_id")
            .replace("parentUuid", "unused")
            .replace("isMeta", "isSynthetic"),
    );
    for line in ["events", "events --transcripts stream.jsonl"] {
        assert_eq!(home.rows(line, "trigger skill_id"), ["model personal/ship"], "{line}");
    }
}

#[test]
fn an_mcp_server_can_read_a_file_too() {
    let home = Home::new();
    let folder = home.skill_in("shop/.claude/skills/kit", "", &[("a.md", ""), ("b.md", ""), ("c.md", "")]);
    let (path, mut session) = (|file: &str| format!("{folder}/{file}"), home.recorder("2025-12-10"));
    for (tool, input) in [
        ("mcp__files__read_text_file", json!({"path": path("a.md"), "head": 3})),
        ("mcp__files__read_multiple_files", json!({"paths": [path("a.md"), path("b.md"), "/etc/hosts"]})),
        ("mcp__files__write_file", json!({"path": path("c.md"), "content": "new"})),
        ("mcp__files__get_file_info", json!({"path": path("c.md")})),
        ("mcp__ide__editor_open", json!({"path": path("c.md")})),
        ("mcp__files__edit_file", json!({"path": path("c.md"), "dryRun": true})),
        ("mcp__web__read_url", json!({"path": "/api/skills/kit/list.json?token=1"})),
        ("mcp__hub__read_file", json!({"repo": "other", "path": ".claude/skills/kit/c.md"})),
    ] {
        let call = session.call(tool, input);
        session.result(&call, "1\tcell", false, json!([{"type": "text", "text": "1\tcell"}]));
    }
    home.save(session.refused("mcp__ide__readFile", json!({"filePath": path("gone.md")}), "ENOENT"));
    assert_eq!(
        home.rows("events", "kind file outcome first_line"),
        [
            "read a.md ok null",
            "read a.md ok null",
            "read b.md ok null",
            "edit c.md ok null",
            "read gone.md missing null"
        ]
    );
}

#[test]
fn a_result_counts_whatever_shape_its_details_have() {
    let home = Home::new();
    let (file, mut session) = (home.skill("kit", "", &[("a.md", "")]) + "/a.md", home.recorder("2025-12-10"));
    let shapes =
        [json!(1.5), json!([["a"], null]), json!({"type": 1, "file": "a"}), json!({"file": {"startLine": []}})];
    for details in &shapes {
        let call = session.call("Read", json!({"file_path": file}));
        session.result(&call, "text", false, details.clone());
    }
    home.save(&session);
    assert_eq!(home.rows("events", "outcome chars"), vec!["ok 4"; shapes.len()]);
}
