use serde_json::Value;

use crate::home::{Home, pick};

#[test]
fn every_number_is_what_the_commands_give() {
    let home = Home::new();
    let mut report = home.json("--demo report");
    assert_eq!(report["period"], "2026-W52");
    let command = |name: &str| home.json(&format!("--demo {name} --since 2026-W52 --until 2026-W52"));
    assert_eq!((&report["rows"], &report["totals"]), (&command("usage")["rows"], &command("usage")["totals"]));
    assert_eq!(
        (&report["dead"], &report["unused_skills"]),
        (&command("dead")["rows"], &command("dead")["unused_skills"])
    );
    assert_eq!((&report["cost"], &report["listing"]), (&command("cost")["rows"], &command("cost")["listing"]));
    let files = command("files");
    let reported: Vec<Value> = report["skills"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .flat_map(|skill| skill["files"].as_array().unwrap().clone())
        .collect();
    assert!(reported.len() > 15 && reported.iter().all(|row| files["rows"].as_array().unwrap().contains(row)));
    let changes = [
        "failing pr-ready",
        "missing office:pdf",
        "appeared office:slides",
        "fell pr-ready",
        "went quiet release-notes",
    ];
    assert_eq!(pick(report["changes"].as_array().unwrap(), "kind skill"), changes);
}

#[test]
fn it_is_safe_to_send_and_the_same_each_time() {
    let home = Home::new();
    let folder = home.skill_in("shop/.claude/skills/kit", "", &[("a.md", ""), ("outputs/merger.md", "")]);
    home.write("shop/.claude/agents/helper.md", "Read kit/a.md.");
    home.used(&folder, 1, &["cat outputs/merger.md"]);
    for name in ["r.html", "r.md", "r.json"] {
        let write =
            || (home.stdout(&format!("report --week 2025-W50 -o {name}")), home.read(&format!("shop/{name}"))).1;
        let text = write();
        assert!(
            text.contains("a.md")
                && ["zoë", "session0", "merger", "~/shop"].iter().all(|private| !text.contains(private)),
            "{name}"
        );
        assert_eq!(write(), text);
    }
    assert!(home.read("shop/r-1-usage.svg").contains("kit"));
    assert!(home.stdout("report --week 2025-W01 -o -").contains("No session was recorded"));
    home.assert_fails("report -o r.pdf", ".html, .md or .json");
}

#[test]
fn every_chart_is_written_as_svg_and_png() {
    let home = Home::new();
    for kind in ["files", "usage", "timeline", "heatmap", "cost"] {
        assert!(home.stdout(&format!("--demo chart {kind} -o -")).contains("house-voice"), "{kind}");
    }
    home.stdout("--demo chart files -o c.png");
    assert!(std::fs::read(home.path("shop/c.png")).unwrap().starts_with(b"\x89PNG"));
}
