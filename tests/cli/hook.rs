use serde_json::{Value, json};

use crate::home::{BINARY, Home, eventually};

/// Starts the last hook as the client does, with no shell.
fn end_session(home: &Home) {
    let settings: Value = serde_json::from_str(&home.read(".claude/settings.json")).unwrap();
    let hook = &settings["hooks"]["SessionEnd"].as_array().unwrap().last().unwrap()["hooks"][0];
    let arguments = hook["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    let output = home.sealed(hook["command"].as_str().unwrap()).args(arguments).output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
}

const SETTINGS: &str = "{\n\t\"zebra\": 1,\n\t\"hooks\": {\n\t\t\"SessionEnd\": [\n\t\t\t{\n\t\t\t\t\"hooks\": []\n\t\t\t}\n\t\t]\n\t},\n\t\"apple\": \"é\"\n}\n";

#[cfg(unix)]
#[test]
fn installing_keeps_the_file_and_the_hook_syncs_silently() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    let real = home.write("dotfiles/settings.json", SETTINGS);
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    let link = home.link(".claude/settings.json", &real);
    home.stdout("hook install");
    let installed = home.read(&real);
    home.stdout("hook install");
    assert_eq!(home.read(&real), installed);
    assert!(std::path::Path::new(&link).is_symlink());
    assert_eq!(std::fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);

    home.used(&home.skill("ship", "", &[]), 1, &[]);
    end_session(&home);
    assert!(eventually(|| home.has("history/claude.sqlite")));
    assert!(!home.stderr("usage").contains("hook install"));

    home.stdout("hook uninstall");
    assert_eq!(home.read(&real), SETTINGS);
    assert!(home.stderr("usage").contains("deletes transcripts after 30 days"));
}

#[test]
fn settings_that_do_not_parse_are_refused() {
    let home = Home::new();
    let broken = SETTINGS.replace("1,", "1,,");
    home.write(".claude/settings.json", &broken);
    home.assert_fails("hook install", "not valid JSON");
    assert_eq!(home.read(".claude/settings.json"), broken);
}

#[test]
fn a_hook_for_a_shell_is_upgraded_in_place() {
    let home = Home::new();
    let hook =
        |program: &str| json!({"type": "command", "command": format!("{program} hook run >/dev/null 2>&1 || true")});
    home.write(
        ".claude/settings.json",
        json!({"hooks": {"SessionEnd": [{"hooks": [hook("othertool"), hook("/old/skillstats")]}]}}).to_string(),
    );
    home.stdout("hook install");
    let text = home.read(".claude/settings.json");
    assert_eq!(["othertool", "/old/skillstats", "\"args\""].map(|part| text.matches(part).count()), [1, 0, 1]);
}

#[test]
fn the_hook_keeps_an_export_fresh() {
    let home = Home::new();
    home.used(&home.skill("ship", "", &[]), 1, &[]);
    home.stdout("hook install --export team --machine desk");
    assert_eq!(home.rows("hook install", "export"), [home.path("shop/team")]);
    end_session(&home);
    assert!(eventually(|| home.has("shop/team/v1/exported/desk")));
    assert_eq!(home.rows("usage --from team", "skill activations"), ["ship 1"]);
}

#[test]
fn the_hook_outlives_the_cache_that_it_was_installed_from() {
    let home = Home::new();
    let cached = home.path(&format!(".npm/_npx/1f2e/skillstats{}", std::env::consts::EXE_SUFFIX));
    std::fs::create_dir_all(skillstats::paths::parent(&cached)).unwrap();
    std::fs::copy(BINARY, &cached).unwrap();
    // Another test's child may hold the new file open for a moment.
    assert!(eventually(|| home
        .sealed(&cached)
        .args(["hook", "install"])
        .output()
        .is_ok_and(|output| output.status.success())));
    std::fs::remove_dir_all(home.path(".npm")).unwrap();
    home.used(&home.skill("ship", "", &[]), 1, &[]);
    end_session(&home);
    assert!(eventually(|| home.has("history/claude.sqlite")));
}
