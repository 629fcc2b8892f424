//! Which skills each agent lists, by its own settings.

use serde_json::json;

use crate::home::Home;

fn listed(home: &Home, agent: &str) -> Vec<String> {
    home.rows(
        &format!(
            "query 'SELECT skill FROM skills WHERE installed AND listing_chars > 0 ORDER BY skill' --agent {agent}"
        ),
        "skill",
    )
}

#[test]
fn the_nearest_layer_of_settings_decides() {
    let home = Home::new();
    let layers = [
        ".claude/settings.json",
        "shop/.claude/settings.json",
        "shop/.claude/settings.local.json",
        "managed/managed-settings.json",
    ];
    home.skill("kit", "", &[]);
    for (at, file) in layers.into_iter().enumerate() {
        home.write(file, json!({"skillOverrides": {"kit": if at % 2 == 0 { "off" } else { "on" }}}).to_string());
        assert_eq!(listed(&home, "claude").len(), at % 2, "{file}");
    }
}

#[test]
fn a_plugins_skill_follows_its_plugin_and_no_override() {
    let home = Home::new();
    let root = home.path(".claude/plugins/cache/market/kit/1");
    home.skill_in(&format!("{root}/skills/pdf"), "", &[]);
    home.write(&format!("{root}/commands/undescribed.md"), "Go.");
    home.write(
        ".claude/plugins/installed_plugins.json",
        json!({"version": 2, "plugins": {"kit@market": [{"installPath": root}]}}).to_string(),
    );
    for is_on in [true, false] {
        home.write(
            ".claude/settings.json",
            json!({"enabledPlugins": {"kit@market": is_on}, "skillOverrides": {"kit:pdf": "off"}}).to_string(),
        );
        assert_eq!(listed(&home, "claude").len(), usize::from(is_on));
    }
}

#[test]
fn each_other_agent_has_its_own_switch_and_depth() {
    let off = ".agents/skills/off/SKILL.md";
    for (agent, file, setting, wanted) in [
        ("codex", ".codex/config.toml", format!("[[skills.config]]\npath = '../{off}'\nenabled = false"), "kit nested"),
        (
            "opencode",
            ".config/opencode/opencode.jsonc",
            "{// mine\n\"permission\": {\"skill\": {\"*\": \"allow\", \"o*\": \"deny\"}}}".into(),
            "kit nested",
        ),
        ("gemini", ".gemini/settings.json", json!({"skills": {"disabled": ["off"]}}).to_string(), "kit"),
        ("copilot", ".copilot/settings.json", json!({"disabledSkills": ["off"]}).to_string(), "kit nested"),
        ("pi", ".pi/agent/settings.json", json!({"skills": [format!("-~/{off}")]}).to_string(), "kit nested"),
    ] {
        let home = Home::new();
        ["kit", "off", "group/nested"]
            .iter()
            .for_each(|name| drop(home.skill_in(&format!(".agents/skills/{name}"), "", &[])));
        home.write(file, setting);
        assert_eq!(listed(&home, agent).join(" "), wanted, "{agent}");
    }
}

#[test]
fn an_unknown_window_raises_no_alarm_and_an_unrecorded_cost_is_not_zero() {
    let home = Home::new();
    home.skill("kit", "", &[]);
    assert!(home.json("cost")["listing"]["budget"].is_null());
    assert_eq!((home.status("lint --strict"), home.rows("cost", "listing_total")), (0, vec!["null".into()]));
    assert_eq!(home.json("cost --context-window 1000")["listing"]["budget"], 10);
}

#[test]
fn settings_that_the_client_would_refuse_are_named() {
    let home = Home::new();
    home.skill("kit", "", &[]);
    home.write(".claude/settings.json", r#"{"skillOverrides": {"kit": "off"},}"#);
    assert!(home.stderr("cost").contains("1 unreadable file"));
    assert!(home.stdout("doctor").contains("trailing comma"));
}
