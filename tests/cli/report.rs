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
    for kind in ["map", "files", "usage", "timeline", "heatmap", "cost", "profile"] {
        assert!(home.stdout(&format!("--demo chart {kind} -o -")).contains("house-voice"), "{kind}");
    }
    home.stdout("--demo chart files -o c.png");
    assert!(std::fs::read(home.path("shop/c.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn the_figures_on_the_page_agree_with_each_other() {
    let page = Home::new().stdout("--demo report -o -");
    let numbers = |pattern: &str, text: &str| -> Vec<u64> {
        regex::Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].parse().unwrap()).collect()
    };
    let table = page.split("Use of each skill").nth(1).unwrap().split("<tfoot>").next().unwrap();
    let column = |name: &str| numbers(&format!(r#"data-label="{name}"[^>]*data-value="(\d+)""#), table);
    let sum = |name: &str| column(name).iter().sum::<u64>();
    let used = column("Activations").iter().filter(|count| **count > 0).count() as u64;
    assert_eq!(numbers(r"<li><b>(\d+)</b>", &page), [sum("Activations"), used, sum("Reads"), sum("Script runs")]);
    assert_eq!(numbers(r"<small>(\d+) before", &page)[0], sum("Period before"));
    assert_eq!(sum("By the model") + sum("Typed"), sum("Activations"));
    for pattern in [r"<small>(\d+) activation", r"Of (\d+) uses? in this period"] {
        assert_eq!(numbers(pattern, &page).iter().sum::<u64>(), sum("Activations"), "{pattern}");
    }
    assert_eq!(
        numbers(r"(\d+) dead file", &page).iter().sum::<u64>(),
        page.split("id=\"dead\"").nth(1).unwrap().split("</tbody>").next().unwrap().matches("<tr><td").count() as u64
    );
}

#[test]
fn it_claims_no_more_than_it_saw() {
    let home = Home::new();
    let empty = home.stdout("report -o -");
    assert!(empty.contains("no transcripts in ~/.claude/projects") && !empty.contains("class=\"figures\""));
    assert!(home.stdout("--demo report --agent codex -o -").contains("Only the agent Codex"));
    let first = home.stdout("--demo report --week 2026-W49 -o -");
    assert!(first.contains("nothing to compare with") && !first.contains(" before</small>"));
    let unfinished = home.json("--demo report --week 2026-W53");
    assert!(unfinished["previous"]["window"]["before"].as_str().unwrap().starts_with("2026-12-21"));
}

#[test]
fn each_thing_to_do_has_a_command_that_runs() {
    let home = Home::new();
    let report = home.json("--demo report --project shop");
    let todo = report["todo"].as_array().unwrap();
    assert_eq!((todo.len() <= 5, &todo[0]["tag"]), (true, &"failing".into()));
    for command in pick(todo, "command") {
        assert!(!home.stdout(command.strip_prefix("skillstats ").unwrap()).is_empty(), "{command}");
    }
}

#[test]
fn one_load_that_outweighs_all_others_is_a_thing_to_do() {
    let home = Home::new();
    home.used(&home.skill("small", "", &[]), 3, &[]);
    home.save(home.recorder("2025-12-10").chosen("huge", &home.skill("huge", "", &[]), 90_000));
    assert_eq!(
        pick(home.json("report --week 2025-W50")["todo"].as_array().unwrap(), "subject"),
        ["Look at the cost of huge:"]
    );
}
