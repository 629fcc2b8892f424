use proptest::prelude::*;
use serde_json::json;

use crate::home::{Home, seeded};

#[test]
fn the_plan_changes_nothing_and_spares_what_is_relied_on() {
    let home = Home::new();
    home.used(&home.skill("lead", "Use the `helper` skill first.", &[("old-draft.md", "x")]), 1, &[]);
    for name in ["helper", "idle", "young"] {
        home.skill(name, "", &[]);
    }
    home.offered(&["helper", "idle"], 10);
    let before = home.snapshot(".claude");
    assert_eq!(home.rows("tidy", "action target bytes"), ["put-away lead/old-draft.md 1", "hide idle null"]);
    assert_eq!(home.rows("tidy --only skills", "target"), ["idle"]);
    home.assert_fails("tidy --apply", "--yes");
    home.assert_fails("tidy --apply --yes --demo", "--demo");
    assert_eq!(home.snapshot(".claude"), before);
}

#[test]
fn undo_overwrites_nothing_and_keeps_later_settings() {
    let home = Home::new();
    home.skill("idle", "", &[("old-draft.md", "old")]);
    home.offered(&["idle"], 10);
    home.stdout("tidy --apply --yes");
    assert_eq!(home.rows("tidy --list", "action"), ["put-away", "hide"]);
    home.write(".claude/skills/idle/old-draft.md", "new");
    home.write(".claude/settings.json", home.read(".claude/settings.json").replacen('{', r#"{"model": "x","#, 1));
    home.stdout("history forget --before 2026-01-01 --yes");
    home.assert_fails("tidy --undo", "another file is now at");
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&home.read(".claude/settings.json")).unwrap(),
        json!({"model": "x"})
    );
    std::fs::remove_file(home.path(".claude/skills/idle/old-draft.md")).unwrap();
    home.stdout("tidy --undo idle/old-draft.md");
    assert_eq!(home.read(".claude/skills/idle/old-draft.md"), "old");
}

#[test]
fn names_that_differ_only_in_case_lose_nothing() {
    let home = Home::new();
    let folder =
        home.skill("kit", "Read GUIDE.md.", &[("guide.md", ""), ("seen-once.md", ""), ("old-draft.md", "old")]);
    let ignores_case = home.has(".claude/skills/kit/GUIDE.md");
    home.used(&folder, 1, &[if ignores_case { "cat SEEN-ONCE.md" } else { "cat seen-once.md" }]);
    assert_eq!(home.rows("tidy --only files", "target"), ["kit/old-draft.md"]);
    home.stdout("tidy --apply --yes");
    home.write(".claude/skills/kit/Old-Draft.md", "new");
    assert_eq!(home.status("tidy --undo") == 0, !ignores_case);
    assert_eq!(home.read(".claude/skills/kit/Old-Draft.md"), "new");
    std::fs::remove_file(home.path(".claude/skills/kit/Old-Draft.md")).unwrap();
    home.run("tidy --undo");
    assert_eq!(home.read(".claude/skills/kit/old-draft.md"), "old");
}

#[test]
fn a_later_session_that_misses_a_file_is_reported_with_the_cure() {
    let home = Home::new();
    let folder = home.skill("kit", "", &[("old-draft.md", "")]);
    home.stdout("tidy --apply --yes");
    let mut session = home.recorder("2025-12-10");
    session.time = skillstats::calendar::now();
    home.save(session.refused("Read", json!({"file_path": format!("{folder}/old-draft.md")}), "File does not exist."));
    for text in [home.stderr("usage"), home.stderr("tidy"), home.stdout("report -o -"), home.stdout("lint")] {
        assert!(
            text.split_whitespace().collect::<Vec<_>>().join(" ").contains("skillstats tidy --undo kit/old-draft.md"),
            "{text}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_shared_skill_is_switched_off_in_each_agent_that_has_a_switch() {
    let home = Home::new();
    home.link(".claude/skills/idle", &home.skill_in(".agents/skills/idle", "", &[("old-draft.md", "")]));
    let files = [
        ".codex/config.toml",
        ".config/opencode/opencode.json",
        ".gemini/settings.json",
        ".copilot/settings.json",
        ".pi/agent/settings.json",
    ];
    files.iter().for_each(|file| drop(home.write(file, if file.ends_with("toml") { "" } else { "{\"theme\": 1}" })));
    home.write(".cursor/mcp.json", "{}");
    home.offered(&["idle"], 10);
    assert!(home.rows("tidy --apply --yes", "reason").concat().ends_with("it stays listed in Cursor"));
    let wanted = [
        "enabled = false",
        r#"{"skill":{"idle":"deny"}}"#,
        r#"{"disabled":["idle"]}"#,
        r#""disabledSkills": ["idle"]"#,
        "idle/SKILL.md\"]",
    ];
    files
        .iter()
        .zip(wanted)
        .for_each(|(file, setting)| assert!(home.read(file).contains(setting), "{}", home.read(file)));
    assert!(home.rows("tidy", "target").is_empty() && !home.has(".agents/skills/idle/old-draft.md"));
    home.stdout("tidy --undo");
    assert_eq!(files.map(|file| home.read(file).len()), [0, 12, 12, 12, 12]);
}

proptest! {
    #![proptest_config(seeded(12))]
    #[test]
    fn apply_and_then_undo_restores_every_byte_and_mode(
        files in prop::collection::vec((0..3usize, prop::collection::vec(any::<u8>(), 0..64), 0..0o1000u32), 1..6),
        settings in prop::sample::select(&["", "{}", "{\r\n\t\"a\": 1\r\n}", "\u{feff}{ \"skillOverrides\": { \"x\": \"off\" } }\n", "{\"skillOverrides\": {\"idle\": \"on\"}}"][..]),
    ) {
        let home = Home::new();
        for name in ["idle", "spare"] {
            home.skill(name, "", &[]);
        }
        for (at, (folder, bytes, mode)) in files.iter().enumerate() {
            let path = home.write(&format!(".claude/skills/idle/{}100% é-{at}.png", ["", "assets/", "assets/old art/"][*folder]), bytes);
            let mut permissions = std::fs::metadata(&path).unwrap().permissions();
            permissions.set_readonly(mode & 0o200 == 0);
            #[cfg(unix)]
            std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, mode | 0o400);
            std::fs::set_permissions(path, permissions).unwrap();
        }
        home.write(".claude/settings.json", settings);
        home.offered(&["idle", "spare"], 10);
        let before = home.snapshot(".claude/skills");
        prop_assert_eq!(home.rows("tidy --apply --yes", "action").len(), files.len() + 2);
        prop_assert_eq!(home.snapshot(".claude/skills").len(), 2);
        home.stdout("tidy --undo");
        prop_assert_eq!(home.snapshot(".claude/skills"), before);
        prop_assert_eq!(home.read(".claude/settings.json"), settings);
    }
}

#[test]
fn a_skill_that_was_used_before_it_moved_is_not_hidden() {
    let home = Home::new();
    home.used(&home.skill_in("tools/daily", "", &[]), 1, &[]);
    home.stdout("sync");
    std::fs::remove_dir_all(home.path("tools")).unwrap();
    for name in ["daily", "idle"] {
        home.skill(name, "", &[]);
    }
    home.offered(&["daily", "idle"], 10);
    assert_eq!(home.rows("tidy", "target"), ["idle"]);
    assert!(home.stdout("dead").contains("a skill of this name was used"));
}

#[cfg(unix)]
#[test]
fn a_switch_that_goes_by_name_spares_a_namesake() {
    let home = Home::new();
    for name in ["deploy", "idle"] {
        home.link(&format!(".claude/skills/{name}"), &home.skill_in(&format!(".agents/skills/{name}"), "", &[]));
    }
    home.skill_in("shop/.github/skills/deploy", "", &[]);
    home.write(".copilot/settings.json", "{}");
    home.offered(&["deploy", "idle"], 10);
    assert!(home.rows("tidy --apply --yes", "reason").concat().contains("it stays listed in Copilot CLI"));
    assert_eq!(
        home.read(".copilot/settings.json").split_whitespace().collect::<String>(),
        r#"{"disabledSkills":["idle"]}"#
    );
}

#[test]
fn instructions_anywhere_that_an_agent_reads_them_keep_a_skill() {
    let home = Home::new();
    let places = [
        ("by-parent", "CLAUDE.md"),
        ("by-task", ".claude/scheduled-tasks/daily/SKILL.md"),
        ("by-agent", ".config/opencode/agent/review.md"),
        ("by-command", "shop/.opencode/command/go.md"),
        ("by-job", "shop/.gitlab-ci.yml"),
    ];
    let mut names = vec!["idle"];
    for (name, file) in places {
        home.write(file, format!("Use the {name} skill."));
        names.push(name);
    }
    names.iter().for_each(|name| drop(home.skill(name, "", &[])));
    home.offered(&names, 10);
    assert_eq!(home.rows("tidy", "target"), ["idle"]);
}

#[test]
fn a_plugin_stays_if_another_depends_on_it_or_it_has_code_of_its_own() {
    let (home, mut records) = (Home::new(), json!({}));
    for name in ["idle", "base", "app", "status"] {
        let root = format!(".claude/plugins/cache/market/{name}/1");
        home.skill_in(&format!("{root}/skills/{name}-job"), "", &[]);
        records[format!("{name}@market")] = json!([{"installPath": home.path(&root)}]);
    }
    let enabled: serde_json::Map<_, _> =
        records.as_object().unwrap().keys().map(|key| (key.clone(), true.into())).collect();
    home.write(".claude/settings.json", json!({"enabledPlugins": enabled}).to_string());
    home.write(".claude/plugins/installed_plugins.json", json!({"plugins": records}).to_string());
    home.write(".claude/plugins/cache/market/app/1/.claude-plugin/plugin.json", r#"{"dependencies": ["base"]}"#);
    home.write(".claude/plugins/cache/market/status/1/scripts/line.sh", "");
    home.offered(&["idle:idle-job", "base:base-job", "status:status-job"], 10);
    assert_eq!(home.rows("tidy", "target"), ["idle@market"]);
}
