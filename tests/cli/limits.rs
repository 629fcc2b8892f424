use serde_json::json;

use crate::home::Home;

#[test]
fn transcripts_joined_into_one_file_count_as_they_did_apart() {
    let home = Home::new();
    let folder = home.skill("pdf", "", &[("a.md", "")]);
    let mut sessions: Vec<_> = (0..100).map(|_| home.recorder("2025-12-10")).collect();
    let mut joined = String::new();
    for is_first_half in [true, false] {
        for session in &mut sessions {
            if is_first_half {
                session.chosen("pdf", &folder, 9)
            } else {
                session.read(&format!("{folder}/a.md"), "a", None)
            };
            joined += &std::mem::take(&mut session.text);
        }
    }
    for tail in ["", "\n"] {
        home.write(".claude/projects/p/all.jsonl", [&joined, tail].concat());
        assert_eq!(home.rows("usage", "activations sessions reads direct"), ["100 100 100 0"]);
    }
}

#[test]
fn a_line_past_the_limit_is_skipped_and_the_rest_counted() {
    let home = Home::new();
    let (folder, mut session) = (home.skill("pdf", "", &[]), home.recorder("2025-12-10"));
    session.chosen("pdf", &folder, 9).text +=
        &("x".repeat(skillstats::agents::jsonl::lines::MAX_LINE_BYTES + (1 << 20)) + "\n");
    home.save(session.chosen("pdf", &folder, 9));
    assert!(home.stderr("usage").contains("skipped 1 oversized line"));
    assert_eq!(home.rows("usage", "activations"), ["2"]);
}

#[test]
fn a_text_past_the_limit_leaves_its_skill_without_orphans() {
    let home = Home::new();
    let long = " ".repeat(skillstats::disk::MAX_TEXT_BYTES as usize + 1);
    home.skill("pdf", "See long.md.", &[("long.md", &long), ("other.md", "")]);
    assert_eq!(home.rows("files", "verdict"), ["unproven"; 3]);
}

#[test]
fn a_rule_reports_fifty_places_in_a_file() {
    let home = Home::new();
    home.skill("pdf", &(0..60).map(|at| format!("[a](references/{at}.md)\n")).collect::<String>(), &[]);
    assert_eq!(home.rows("lint", "rule"), ["broken-reference"; 50]);
}

#[test]
fn a_result_of_many_batches_is_whole_in_every_format() {
    let home = Home::new();
    let (folder, mut session) = (home.skill("pdf", "", &[]), home.recorder("2025-12-10"));
    for _ in 0..2100 {
        session.call("Read", json!({"file_path": format!("{folder}/SKILL.md")}));
    }
    home.save(&session);
    assert_eq!(home.rows("events", "kind"), ["read"; 2100]);
    let lines = ["jsonl", "csv", "md"].map(|format| home.stdout(&format!("events --format {format}")).lines().count());
    assert_eq!(lines, [2100, 2101, 2102]);
}

#[test]
fn input_that_is_far_too_large_crashes_nothing() {
    let home = Home::new();
    let (folder, mut session) = (home.skill("pdf", "", &[("a.md", "")]), home.recorder("2025-12-10"));
    session.chosen("pdf", &folder, 9).bash(
        &format!("[[ {} -f ~/.claude/skills/pdf/a.md ]]", "a &&".repeat(100_000)),
        0,
        "",
    );
    home.save(session.record("user", json!({"timestamp": "+262000-01-01T00:00:00Z", "message": {"content": "Hi."}})));
    assert_eq!(home.rows("usage", "activations"), ["1"]);
    home.assert_fails(&format!("query 'SELECT id FROM events WHERE {} 1=1'", "1=2 OR ".repeat(3000)), "500");
    assert_eq!(home.status("query \"SELECT time + INTERVAL '99999999999 years' FROM events\""), 2);
}
