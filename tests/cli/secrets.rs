//! Nothing that a person or a model wrote reaches history, an export or a report.

use serde_json::{Value, json};

use crate::fixtures::RECORDINGS;
use crate::home::Home;

const SECRET: &str = "hunter2";

/// Adds the secret to every string that is prose, and to every command as an argument.
fn plant(value: &mut Value, key: &str) {
    match value {
        Value::Object(fields) => fields.iter_mut().for_each(|(key, value)| plant(value, key)),
        Value::Array(items) => items.iter_mut().for_each(|item| plant(item, key)),
        Value::String(text) if text.starts_with('{') && key == "arguments" => {
            let mut inner: Value = serde_json::from_str(text).unwrap_or_default();
            plant(&mut inner, "");
            *text = inner.to_string();
        }
        Value::String(text) if matches!(key, "command" | "cmd") => *text += &format!(" --key {SECRET}"),
        Value::String(text) if text.contains([' ', '\n']) || text.is_empty() => {
            *text += &format!("\nmy key is {SECRET}")
        }
        _ => {}
    }
}

fn assert_nothing_leaks(home: &Home, what: &str) {
    for line in [
        "sync",
        "export out",
        "report --since 2025-12-01 --until 2027-02-01 -o out/r.html",
        "report --since 2025-12-01 --until 2027-02-01 -o out/r.json",
    ] {
        home.stdout(line);
    }
    let tables = ["events", "sessions", "episodes", "errors", "listings", "skills", "files", "links", "mentions"];
    // Parquet is compressed, so the export is searched as it reads.
    let exported =
        tables.map(|table| home.stdout(&format!("query 'SELECT * FROM {table}' --from out --json")).into_bytes());
    let stored =
        home.snapshot("history").into_values().chain(home.snapshot("shop/out").into_values()).map(|(bytes, ..)| bytes);
    assert!(!home.rows("events", "id").is_empty(), "{what}");
    assert!(stored.chain(exported).all(|bytes| !String::from_utf8_lossy(&bytes).contains(SECRET)), "{what}");
}

#[test]
fn a_secret_in_any_free_text_of_any_agent_is_not_kept() {
    for name in RECORDINGS {
        let (home, mut planted) = (Home::new(), 0);
        home.add_changed_recording(name, |lines| {
            let with_secret = |line: &String| {
                let mut record: Value = serde_json::from_str(line).unwrap();
                plant(&mut record, "");
                record.to_string()
            };
            let lines: Vec<String> = lines.iter().map(with_secret).collect();
            planted += lines.concat().matches(SECRET).count();
            lines
        });
        assert!(planted > 3, "{name}");
        assert_nothing_leaks(&home, name);
    }
}

#[test]
fn a_secret_typed_as_a_skill_or_in_an_installers_address_is_not_kept() {
    let home = Home::new();
    let folder = home.skill("kit", "", &[("old.md", "")]);
    home.write(
        ".agents/.skill-lock.json",
        json!({"skills": {"kit": {"source": format!("https://me:{SECRET}@example.com/kit")}}}).to_string(),
    );
    let mut session = home.recorder("2025-12-10");
    for asked in [format!("/home/me/{SECRET}/notes"), format!("deploy --key {SECRET}")] {
        session.refused("Skill", json!({"skill": asked}), "Unknown skill");
    }
    home.save(session.chosen("kit", &folder, 9).bash("curl x", 7, &format!("401 for {SECRET}")));
    assert_nothing_leaks(&home, "names");
}
