//! What every agent's reader makes of its real client's sessions.

use std::fs;

use skillstats::observe::READING_RULES;

use crate::fixtures::{DATABASE, FIXTURES, RECORDINGS};
use crate::home::Home;

fn recorded(name: &str) -> Home {
    let home = Home::new();
    home.add_recording(name);
    home
}

#[test]
fn a_change_in_what_is_read_raises_the_reading_rules() {
    let queries = [
        "SELECT agent, call, subagent, model, kind, skill, file, trigger, via, outcome, first_line, last_line, chars FROM events ORDER BY time, call, kind, file",
        "SELECT call, requests, calls, errors, output_tokens, input_tokens, ended, subagents FROM episodes ORDER BY time, call",
        "SELECT session, project, time, ended, answered FROM sessions ORDER BY time, session",
        "SELECT COUNT(*) AS offers, SUM(chars) AS chars FROM listings",
    ];
    let read = |name| {
        let home = recorded(name);
        queries.map(|query| home.stdout(&format!("query '{query}' --format csv"))).concat()
    };
    let (readings, path) = (RECORDINGS.map(read).concat(), format!("{FIXTURES}/readings.txt"));
    let heading = format!("READING_RULES = {READING_RULES}\n");
    if std::env::var_os("UPDATE_DOCS").is_some()
        && !fs::read_to_string(&path).is_ok_and(|known| known.starts_with(&heading))
    {
        fs::write(&path, format!("{heading}{readings}")).unwrap();
    }
    let cure = "raise READING_RULES, so that history is read again, and run `UPDATE_DOCS=1 cargo test reading_rules`";
    assert_eq!(fs::read_to_string(path).unwrap(), heading + &readings, "{cure}");
}

#[test]
fn each_agent_gives_typed_and_chosen_skills_and_the_failed_script() {
    for name in ["version-1", "version-2", "gemini", "copilot", "pi"] {
        let home = recorded(name);
        let events = home.rows("events pdf-notes", "kind trigger file outcome");
        for wanted in [
            "activation model null ok",
            "activation user null ok",
            "read null references/guide.md ok",
            "run null scripts/fail.sh failed",
        ] {
            assert!(events.iter().any(|event| event == wanted), "{name} lacks {wanted}: {events:?}");
        }
        assert!(home.rows("query 'SELECT * FROM errors'", "class subject").contains(&"exit fail.sh".into()), "{name}");
    }
}

#[test]
fn cursor_has_unknown_outcomes_and_finds_its_project_from_its_calls() {
    let home = recorded("cursor");
    let wanted = [
        "pr-ready run scripts/check.sh unknown null",
        "pdf-notes activation null unknown null",
        "pdf-notes read references/guide.md unknown 14",
        "pdf-notes run scripts/check.sh unknown null",
        "draft activation null ok null",
        "draft edit references/guide.md unknown null",
        "pdf-notes read assets/template.txt unknown null",
    ];
    assert_eq!(home.rows("events --agent cursor --project shop", "skill kind file outcome last_line"), wanted);
    assert!(home.rows("profile", "skill").is_empty());
}

#[test]
fn a_shared_skill_keeps_one_identity() {
    let home = Home::new();
    ["version-2", "gemini", "pi"].into_iter().for_each(|name| home.add_recording(name));
    let apart =
        ["version-2", "gemini", "pi"].map(|name| recorded(name).rows("usage pdf-notes", "activations").concat());
    assert_eq!(home.rows("usage pdf-notes", "in_opencode in_gemini in_pi"), [apart.join(" ")]);
    assert!(home.stdout("report --week 2027-W01 -o -").contains("Activations in each agent"));
}

#[test]
fn an_upgraded_database_counts_each_call_once() {
    let home = recorded("version-1");
    let before = home.rows("events", "id outcome");
    let copy = "CREATE TABLE session_v2 AS SELECT *, NULL AS fork_session_id FROM session;
        CREATE TABLE session_message AS SELECT id, session_id, data ->> 'role' AS type, time_created AS seq, time_created, time_updated,
            json_set(data, '$.text', (SELECT data ->> 'text' FROM part WHERE message_id = message.id), '$.content', json((
                SELECT json_group_array(json_object('type', 'tool', 'id', data ->> 'callID', 'name', data ->> 'tool', 'state', data -> 'state'))
                FROM part WHERE message_id = message.id AND data ->> 'type' = 'tool'))) AS data FROM message";
    home.database().execute_batch(copy).unwrap();
    assert_eq!(
        (home.rows("events", "id outcome"), home.rows("events --no-history", "id outcome")),
        (before.clone(), before)
    );
}

#[test]
fn a_database_is_read_while_it_is_written_and_never_changed() {
    let home = recorded("version-2");
    let before = home.snapshot(".local/share/opencode");
    let total = home.rows("sync", "read").concat();
    assert_eq!(home.snapshot(".local/share/opencode"), before);
    assert_eq!(home.rows("sync", "read"), ["0"]);

    let writer = home.database();
    writer.execute_batch("UPDATE session_message SET time_updated = time_updated + 9000 WHERE rowid = 1; BEGIN IMMEDIATE; DELETE FROM session_message").unwrap();
    assert_eq!(home.rows("sync", "read transcripts"), [format!("1 {total}")]);
    writer.execute_batch("COMMIT").unwrap();
}

#[test]
fn a_damaged_store_costs_only_its_agent() {
    let home = recorded("pi");
    home.write(".config/opencode/opencode.json", "{}");
    home.write(DATABASE, "not a database");
    home.write(".local/share/opencode/storage/session/p/ses_1.json", "{}");
    for folder in [".agents/skills/shared", ".pi/agent/skills/own"] {
        home.skill_in(folder, "", &[("old-draft.md", "")]);
    }
    assert!(home.stderr("usage").contains("cannot read OpenCode's sessions"));
    assert_eq!(home.rows("dead", "skill removable"), ["own true", "shared false"]);
    let doctor = home.stdout("doctor");
    assert!(doctor.contains("cannot be read (OpenCode)") && doctor.contains("old format"), "{doctor}");
}

#[test]
fn variables_move_each_agents_sessions() {
    for (name, usual, variable, value) in [
        ("version-1", DATABASE, "OPENCODE_DB", "moved/x"),
        ("version-1", ".local/share/opencode", "XDG_DATA_HOME", "moved"),
        ("gemini", ".gemini", "GEMINI_CLI_HOME", "moved"),
        ("copilot", ".copilot", "COPILOT_HOME", "moved/x"),
        ("pi", ".pi/agent", "PI_CODING_AGENT_DIR", "moved/x"),
        ("pi", ".pi/agent/sessions", "PI_CODING_AGENT_SESSION_DIR", "moved/x"),
    ] {
        let home = recorded(name);
        let before = home.stdout("events --no-history --format csv");
        let target = if value == "moved" { format!("moved/{}", skillstats::paths::name(usual)) } else { value.into() };
        fs::create_dir(home.path("moved")).unwrap();
        fs::rename(home.path(usual), home.path(&target)).unwrap();
        let after = home.command("events --no-history --format csv").env(variable, home.path(value)).output().unwrap();
        assert_eq!(String::from_utf8(after.stdout).unwrap(), before, "{variable}");
    }
}

#[test]
fn an_older_copilot_turns_a_typed_skill_into_a_call() {
    let home = Home::new();
    let records = [
        ("session.start", serde_json::json!({"sessionId": "s", "context": {"cwd": "/work"}})),
        ("user.message", serde_json::json!({"transformedContent": "Use the skill tool to invoke the \"pdf\" skill"})),
        (
            "tool.execution_start",
            serde_json::json!({"toolCallId": "call_0", "toolName": "skill", "arguments": {"skill": "pdf"}}),
        ),
        (
            "skill.invoked",
            serde_json::json!({"name": "pdf", "path": "/home/ada/.copilot/skills/pdf/SKILL.md", "content": "Go."}),
        ),
        ("tool.execution_complete", serde_json::json!({"toolCallId": "call_0", "success": true})),
    ];
    let line = |(kind, data)| {
        format!("{}\n", serde_json::json!({"type": kind, "data": data, "timestamp": "2025-12-10T10:00:00Z"}))
    };
    let file = home.write("log.jsonl", records.map(line).concat());
    assert_eq!(home.rows(&format!("events --transcripts \"{file}\""), "agent trigger chars"), ["copilot user 3"]);
}
