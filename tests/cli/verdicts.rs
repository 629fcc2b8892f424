use serde_json::json;

use crate::home::Home;

fn with(home: &Home, verdict: &str) -> Vec<String> {
    let rows = home.rows("files", "file verdict");
    rows.iter()
        .filter_map(|row| row.strip_suffix(&format!(" {verdict}")))
        .filter(|file| *file != "SKILL.md")
        .map(Into::into)
        .collect()
}

#[test]
fn every_style_of_pointer_leads_somewhere() {
    let home = Home::new();
    let body = "See [a]({baseDir}/r/a.md#top), FORMS.md, `deep`, [b](my%20notes.md) and 请看说明.md. Pick from themes/. Use `+form-get`, \
                rules/<name>.md, step-by-* and t/map.json.\n```\npython -m s.sum\n```\nAn ordinary stray word leads nowhere.";
    let led = [
        "forms.md",
        "my notes.md",
        "r/a.md",
        "r/base-form-get.md",
        "r/second.md",
        "r/x/deep.md",
        "rules/one.md",
        "s/sum.py",
        "step-by-step.txt",
        "t/map.draw",
        "themes/dark.md",
        "说明.md",
    ];
    let files: Vec<_> = led
        .into_iter()
        .chain(["stray.md", "rules/x.txt", "r/base-form-list.md"])
        .map(|file| (file, if file == "r/a.md" { "Then second.md." } else { "" }))
        .collect();
    home.used(&home.skill("kit", body, &files), 10, &[]);
    assert_eq!(with(&home, "ignored"), led);
    assert_eq!(with(&home, "orphan"), ["r/base-form-list.md", "rules/x.txt", "stray.md"]);
    assert!(
        home.stdout("dead")
            .contains("SKILL.md:5 points to it; never loaded in 10 sessions (under 25.9% at 95% confidence)")
    );
}

#[test]
fn what_running_code_needs_is_alive() {
    let home = Home::new();
    let files = [
        ("s/go.py", "from lib import (\n  check,\n)\nopen(HERE / 'forms' / 'one.xml')\nrun(['node', 'app.mjs'])"),
        ("s/lib/check.py", "load(HERE / 'schemas' / name)"),
        ("s/app.mjs", "import x from './util.js'; read(`p/${name}.txt`)"),
        ("s/util.ts", ""),
        ("s/p/hello.txt", ""),
        ("s/lib/schemas/a.xsd", ""),
        ("s/forms/one.xml", ""),
        ("s/forms/two.xml", ""),
        ("s/old.py", "import older"),
        ("s/older.py", "import old"),
        ("facts.sh", ""),
        ("hooked.sh", ""),
        ("LICENSE", ""),
        (".env", "s/old.py"),
        ("outputs/deck.pptx", ""),
        ("node_modules/x/y.js", ""),
    ];
    home.write(
        ".claude/settings.json",
        r#"{"hooks":{"Stop":[{"hooks":[{"command":"~/.claude/skills/kit/hooked.sh"}]}]}}"#,
    );
    home.used(&home.skill("kit", "Run s/go.py. !`${CLAUDE_SKILL_DIR}/facts.sh`", &files), 1, &["python s/go.py"]);
    assert_eq!(
        with(&home, "indirect"),
        [
            "facts.sh",
            "hooked.sh",
            "s/app.mjs",
            "s/forms/one.xml",
            "s/lib/check.py",
            "s/lib/schemas/a.xsd",
            "s/p/hello.txt",
            "s/util.ts"
        ]
    );
    assert_eq!(with(&home, "orphan"), ["s/forms/two.xml", "s/old.py", "s/older.py"]);
    assert_eq!(with(&home, "support"), [".env", "LICENSE"]);
    assert_eq!(with(&home, "generated"), ["node_modules/", "outputs/deck.pptx"]);
}

#[test]
fn siblings_agents_and_memory_lead_into_a_skill() {
    let home = Home::new();
    home.skill("kit", "", &["a.md", "b.md", "c.md", "d.md"].map(|file| (file, "")));
    home.skill("other", "Read ../kit/a.md.", &[]);
    home.write(".claude/agents/helper.md", "---\nskills: kit\n---\nRead b.md.");
    home.write(".claude/CLAUDE.md", "Read ~/.claude/skills/kit/c.md.");
    assert_eq!(with(&home, "orphan"), ["d.md"]);
    assert_eq!(home.json("dead")["unused_skills"], json!([]), "no session has been seen");
    assert_eq!(home.stdout("dead --paths -0"), home.path(".claude/skills/kit/d.md") + "\0");
    assert_eq!((home.status("dead --check"), home.status("dead --check --skill other")), (1, 0));
}

#[test]
fn a_file_is_not_condemned_without_its_chances() {
    let home = Home::new();
    let folder = home.skill(
        "kit",
        "See old.md, new.md, big.md and once.md.",
        &["old.md", "big.md", "once.md", "late.md"].map(|file| (file, "")),
    );
    home.write_on("2025-12-20", ".claude/skills/kit/new.md", "");
    home.used(&folder, 10, &[]);
    let mut early = home.recorder("2025-07-01");
    home.save(early.read(&format!("{folder}/once.md"), "", None).refused(
        "Read",
        json!({"file_path": format!("{folder}/big.md")}),
        "exceeds maximum allowed size",
    ));
    assert_eq!(home.rows("dead --since 2025-12-01", "file verdict"), ["late.md orphan", "old.md ignored"]);
    assert_eq!(home.rows("dead --stale 2025-08-01 --min-sessions 11", "file stale"), ["late.md false", "once.md true"]);
    home.skill("kit", "See old.md, new.md, big.md and late.md.", &[]);
    assert_eq!(with(&home, "unproven"), ["big.md", "late.md", "new.md"]);
    assert!(home.stdout("files kit").contains("big.md: 1 read refused or cut short for size"));
}

#[test]
fn another_plugin_version_gives_no_chance_to_a_file_it_lacked() {
    let home = Home::new();
    let cache = ".claude/plugins/cache/market/kit";
    home.skill_in(
        &format!("{cache}/2/skills/ship"),
        "See a.md and b.md.",
        &["a.md", "b.md", "c.md"].map(|file| (file, "")),
    );
    home.write(
        ".claude/plugins/installed_plugins.json",
        json!({"plugins": {"kit@market": {"installPath": home.path(&format!("{cache}/2"))}}}).to_string(),
    );
    home.used(&home.skill_in(&format!("{cache}/1/skills/ship"), "", &[("a.md", "")]), 10, &[]);
    assert_eq!(
        home.rows("dead", "file verdict manager"),
        ["c.md orphan the plugin kit@market", "a.md ignored the plugin kit@market"]
    );
    assert_eq!(home.stdout("dead --paths"), "");
}

#[test]
fn sections_show_which_headings_are_reached() {
    let home = Home::new();
    let text = "# One\na\n```\n# code\n```\n# Two\nb\n";
    let folder = home.skill("kit", "", &[("a.md", text)]);
    home.save(home.recorder("2025-12-10").read(&format!("{folder}/a.md"), text, Some(2)));
    assert_eq!(home.rows("files kit a.md", "heading first_line last_line reads"), ["One 1 5 1", "Two 6 7 0"]);
}

#[test]
fn cost_has_three_levels() {
    let home = Home::new();
    let folder = home.skill("kit", "", &[("a.md", "")]);
    home.skill("idle", "", &[]);
    let listing = [("kit", "Does a job."), ("idle", "Does a job.")].map(|(name, about)| (name.into(), about.into()));
    for _ in 0..2 {
        home.save(home.recorder("2025-12-10").listing(&listing).listing(&listing).chosen("kit", &folder, 300).read(
            &format!("{folder}/a.md"),
            &"x".repeat(30),
            None,
        ));
    }
    assert_eq!(
        home.rows("cost", "skill sessions_offered listing_total body_total resource_total"),
        ["kit 2 14 200 20", "idle 2 14 0 0"]
    );
    assert_eq!(
        home.json("cost")["listing"],
        json!({"tokens": 14, "budget": 10000, "unused_skills": 1, "unused_tokens": 7, "idle_skills": 0, "idle_tokens": 0, "descriptions_dropped": []})
    );
}
