use crate::home::Home;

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
    let settings: serde_json::Value = serde_json::from_str(&installed).unwrap();
    let output = home
        .sealed("/bin/sh")
        .args(["-c", settings["hooks"]["SessionEnd"][1]["hooks"][0]["command"].as_str().unwrap()])
        .output()
        .unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
    let is_synced = |_| {
        std::path::Path::new(&home.path("history")).exists() || {
            std::thread::sleep(std::time::Duration::from_millis(100));
            false
        }
    };
    assert!((0..300).any(is_synced));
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
