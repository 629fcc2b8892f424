use std::fs;
use std::process::Stdio;

use crate::history::store;
use crate::home::{BINARY, Home};

fn busy_home(sessions: usize) -> (Home, String) {
    let home = Home::new();
    let folder = home.skill("ship", "", &[]);
    home.used(&folder, sessions, &[]);
    (home, folder)
}

#[test]
fn eight_at_once_agree() {
    let (home, _) = busy_home(200);
    let runs: Vec<_> = (0..8).map(|_| home.command("sync").stdout(Stdio::null()).spawn().unwrap()).collect();
    assert!(runs.into_iter().all(|mut run| run.wait().unwrap().success()));
    fs::remove_dir_all(home.path(".claude/projects")).unwrap();
    assert_eq!(home.rows("usage", "activations"), ["200"]);
}

#[test]
fn being_killed_while_writing_loses_nothing() {
    let (home, folder) = busy_home(20);
    home.stdout("sync");
    fs::remove_dir_all(home.path(".claude/projects")).unwrap();
    let journal = store(&home).with_extension("sqlite-journal");
    for round in 0..8 {
        home.used(&folder, 50, &[]);
        let mut run = home.command("sync").stdout(Stdio::null()).spawn().unwrap();
        while !journal.exists() && run.try_wait().unwrap().is_none() {}
        std::thread::sleep(std::time::Duration::from_micros(round * 700));
        run.kill().unwrap();
        run.wait().unwrap();
        assert_eq!(home.rows("usage", "activations"), [(70 + 50 * round).to_string()]);
    }
}

#[test]
fn running_out_of_space_still_reports_and_loses_nothing() {
    let (home, folder) = busy_home(5);
    home.stdout("sync");
    fs::remove_dir_all(home.path(".claude/projects")).unwrap();
    home.used(&folder, 400, &[]);
    let output =
        home.sealed("/bin/sh").args(["-c", "trap '' XFSZ; ulimit -f 100; \"$0\" usage", BINARY]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).starts_with("405 activations"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot save history"));
    assert_eq!(home.rows("usage", "activations"), ["405"]);
}

#[test]
fn an_unwritable_data_folder_still_gives_a_report() {
    let (home, _) = busy_home(1);
    home.write("history", "a file stands where the folder should be");
    assert_eq!(home.rows("usage", "activations"), ["1"]);
    assert!(home.stderr("usage").contains("warning: cannot save history"));
    home.assert_fails("sync", "SKILLSTATS_HOME");
}

#[test]
fn a_damaged_or_newer_history_is_left_alone() {
    let (home, _) = busy_home(1);
    home.stdout("sync");
    let (path, sound) = (store(&home), fs::read(store(&home)).unwrap());
    for (sql, advice) in [
        ("PRAGMA user_version = 99", "Upgrade skillstats"),
        ("UPDATE records SET body = x'00'", "history repair"),
        ("", "history repair"),
    ] {
        fs::write(&path, if sql.is_empty() { &sound[..sound.len() / 2] } else { &sound }).unwrap();
        rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
        let before = fs::read(&path).unwrap();
        home.assert_fails("dead", advice);
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}

#[test]
fn fifos_and_link_loops_hang_nothing() {
    let (home, folder) = busy_home(1);
    home.skill("other", "", &[]);
    for fifo in
        [".claude/projects/p/pipe.jsonl", ".claude/skills/ship/pipe.md", ".claude/settings.json", ".claude/CLAUDE.md"]
    {
        assert!(home.sealed("/usr/bin/mkfifo").arg(home.path(fifo)).status().unwrap().success());
    }
    home.link(".claude/skills/ship/up", &folder);
    home.link(".claude/skills/ship/home", &home.root);
    home.link(".claude/projects/p/up", "..");
    assert_eq!(home.rows("files ship", "file"), ["SKILL.md"]);
    assert!(home.stderr("usage").contains("unreadable file"));
}
