use serde_json::json;

use crate::home::{Home, pick};

#[test]
fn an_episode_ends_at_the_next_activation_prompt_or_interruption() {
    let home = Home::new();
    let (folder, mut session) = (home.skill("pdf", "", &[]), home.recorder("2025-12-10"));
    session.chosen("pdf", &folder, 9).bash("ls", 0, "").reply("Next.");
    session.chosen("pdf", &folder, 9).bash("make", 2, "").prompt("Thanks.").bash("make", 2, "");
    session.typed("pdf", &folder, 9).reply("First.").prompt("[Request interrupted by user]");
    session.output_tokens = 0;
    home.save(session.typed("pdf", &folder, 9));
    let wanted = ["3 0 300 activation", "1 1 100 prompt", "1 0 100 interrupted", "0 0 null end"];
    assert_eq!(
        home.rows("query 'SELECT * FROM episodes ORDER BY time'", "requests errors output_tokens ended"),
        wanted
    );
    assert_eq!(home.rows("profile", "episodes with_errors interrupted with_usage"), ["4 1 1 3"]);
}

#[test]
fn a_finding_rests_on_two_episodes_and_points_to_its_evidence() {
    let home = Home::new();
    let folder = home.skill("pdf", "", &[]);
    for missing in ["pandoc", "pandoc", "jq"] {
        let mut session = home.recorder("2025-12-10");
        session.chosen("pdf", &folder, 9).bash(missing, 127, &format!("bash: {missing}: command not found"));
        let call = session.call("Write", json!({"file_path": "/tmp/a.py", "content": "print(1)"}));
        home.save(session.result(&call, "", false, json!({})).bash("python3 /tmp/a.py", 0, "1"));
    }
    let printed = home.stdout("profile pdf");
    for wanted in ["pandoc was missing in 2 of 3 uses", "its own script in 3 of 3 uses", ".jsonl:5"] {
        assert!(printed.contains(wanted), "{printed}");
    }
    assert!(!printed.contains("jq was missing"));
    home.stdout("export out");
    let exported = home.json("query 'SELECT * FROM errors ORDER BY subject' --from out");
    assert_eq!(
        pick(exported["rows"].as_array().unwrap(), "subject transcript"),
        ["pandoc null", "pandoc null", "null null"]
    );
}

#[test]
fn the_demo_has_each_kind_of_finding() {
    let printed = Home::new().stdout("--demo profile --skill office:pdf --skill office:slides --skill release-notes --skill sql-review --skill pr-ready --skill commit-message");
    for finding in [
        "pandoc was missing",
        "module pypdf",
        "its own script",
        "searched the",
        "refused its",
        "was denied",
        "timed out",
        "check.sh failed",
        "user interrupted",
    ] {
        assert!(printed.contains(finding), "{finding}");
    }
}
