use std::fs;

use skillstats::agents::client::Thoroughness;
use skillstats::calendar;
use skillstats::history::{self, Plan};

use crate::home::Home;

pub fn store(home: &Home) -> std::path::PathBuf {
    let files = fs::read_dir(home.path("history")).unwrap().map(|entry| entry.unwrap().path());
    files.into_iter().find(|path| path.extension().is_some_and(|ending| ending == "sqlite")).unwrap()
}

#[test]
fn events_outlive_their_transcripts_and_hold_no_conversation() {
    let home = Home::new();
    let folder = home.skill("ship", "", &[("go.sh", "")]);
    let path = home.save(home.recorder("2025-12-10").prompt("PRIVATE").chosen("ship", &folder, 0).bash(
        "~/.claude/skills/ship/go.sh PRIVATE",
        0,
        "PRIVATE",
    ));
    let before = home.json("events");
    assert_eq!(home.stdout("sync"), "Read 0 of 1 transcript; history holds 2 events from 1 session.\n");
    fs::remove_file(path).unwrap();
    assert_eq!(home.json("events"), before);
    assert!(home.rows("events --no-history", "id").is_empty());
    assert!(!String::from_utf8_lossy(&fs::read(store(&home)).unwrap()).contains("PRIVATE"));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&store(&home).metadata().unwrap().permissions()) & 0o777, 0o600);
}

#[test]
fn what_is_forgotten_does_not_come_back() {
    let home = Home::new();
    let folder = home.skill("ship", "", &[]);
    let (mut old, mut secret) = (home.recorder("2025-01-01"), home.recorder("2025-12-10"));
    secret.cwd = home.path("moonshot");
    home.save(old.chosen("ship", &folder, 0));
    home.save(secret.chosen("ship", &folder, 0));
    home.used(&folder, 1, &[]);
    home.assert_fails("history forget --before 2025-06-01", "pass --yes");
    assert_eq!(home.stdout("history forget --before 2025-06-01 --yes"), "Forgot 1 event from 1 session.\n");
    assert_eq!(home.stdout("history forget --project moonshot --yes"), "Forgot 1 event from 1 session.\n");
    home.save(&old);
    home.save(&secret);
    assert_eq!(home.rows("usage", "activations"), ["1"]);
    assert!(!String::from_utf8_lossy(&fs::read(store(&home)).unwrap()).contains("moonshot"));
}

#[test]
fn a_long_wait_between_syncs_is_a_gap() {
    let home = Home::new();
    home.used(&home.skill("ship", "", &[]), 1, &[]);
    assert_eq!(home.rows("history", "events gaps"), ["1 []"]);
    let inventory =
        skillstats::skills::Inventory::discover(&skillstats::locations::Locations::within(home.root.as_ref()));
    let gather = |now| history::gather(&inventory, &Plan::WithHistory, Thoroughness::Prefiltered, now, &()).unwrap();
    gather(calendar::now() - 40 * calendar::DAY).save().unwrap();
    assert!(home.stdout("history").contains("may have expired unseen"));
}

#[test]
fn history_in_format_1_still_opens() {
    let home = Home::new();
    home.save(home.recorder("2025-12-10").prompt("hello"));
    home.stdout("sync");
    fs::remove_dir_all(home.path(".claude/projects")).unwrap();
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/history-format-1.sqlite"), store(&home)).unwrap();
    let wanted =
        ["ship activation null user ok null 300", "ship read a.md null ok 2 3", "ship run go.sh null failed null null"];
    assert_eq!(home.rows("events", "skill kind file trigger outcome last_line chars"), wanted);
    assert_eq!(home.rows("query 'SELECT skill, chars FROM listings'", "skill chars"), ["ship 15"]);
}

#[test]
fn a_sentence_given_as_a_skill_is_not_kept() {
    let home = Home::new();
    let asked = serde_json::json!({"skill": "please mend the private customer's bill"});
    home.save(home.recorder("2025-12-10").refused("Skill", asked, "Unknown skill"));
    assert_eq!(home.rows("usage", "skill failed"), ["(not a name) 1"]);
}

#[test]
fn an_import_adds_only_what_is_new() {
    let (home, laptop) = (Home::new(), Home::new());
    laptop.used(&laptop.skill("ship", "", &[]), 2, &[]);
    laptop.stdout("sync");
    home.used(&home.skill("ship", "", &[]), 1, &[]);
    let import = format!("history import \"{}\"", skillstats::paths::of(&store(&laptop)));
    assert!(home.stdout(&import).starts_with("Imported 2 new events"));
    assert!(home.stdout(&import).starts_with("Imported 0 new events"));
    assert_eq!(home.rows("events", "kind").len(), 3);
}

#[test]
fn repair_keeps_every_sound_record() {
    let home = Home::new();
    home.used(&home.skill("ship", "", &[]), 5, &[]);
    home.stdout("sync");
    fs::remove_dir_all(home.path(".claude/projects")).unwrap();
    let mut bytes = fs::read(store(&home)).unwrap();
    let at = memchr::memmem::rfind(&bytes, b"session0").unwrap();
    bytes[at] ^= 1;
    fs::write(store(&home), bytes).unwrap();
    home.assert_fails("usage", "history repair");
    assert!(home.stdout("doctor").contains("repair"));
    assert!(home.stdout("history repair --yes").contains("backup"));
    assert_eq!(home.rows("usage", "activations"), ["4"]);
    assert!(home.stdout("history").contains("may have lost sessions"));
}

#[test]
fn repair_leaves_alone_a_file_that_is_no_history() {
    let home = Home::new();
    let file = home.write("notes.json", "{}");
    home.assert_fails(&format!("history repair \"{file}\" --yes"), "no record of a history");
    assert_eq!(home.read("notes.json"), "{}");
}

#[test]
fn history_follows_a_renamed_home() {
    let mut home = Home::new();
    home.used(&home.skill("ship", "", &[]), 1, &[]);
    home.stdout("sync");
    fs::remove_dir_all(home.path(".claude/projects")).unwrap();
    fs::rename(&home.root, format!("{}2", home.root)).unwrap();
    home.root.push('2');
    assert_eq!(home.rows("events", "kind"), ["activation"]);
}

#[test]
fn forgetting_takes_a_project_with_its_subfolders_and_refuses_an_empty_name() {
    let home = Home::new();
    let folder = home.skill("ship", "", &[]);
    for cwd in ["moonshot", "moonshot/api", "shop"] {
        let mut session = home.recorder("2025-12-10");
        session.cwd = home.path(cwd);
        home.save(session.chosen("ship", &folder, 0));
    }
    assert_eq!(home.status("history forget --project '' --yes"), 2);
    home.stdout("history forget --project moonshot --yes");
    assert_eq!(home.rows("events", "project"), [home.path("shop")]);
}
