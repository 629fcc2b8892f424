//! Puts the recorded sessions of `fixtures/` in a throwaway home.

use std::fs;

use rusqlite::Connection;
use skillstats::paths;

use crate::home::Home;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");
pub const DATABASE: &str = ".local/share/opencode/opencode.db";
/// Each has its own recording. OpenCode has one for each layout.
pub const RECORDINGS: [&str; 8] = ["claude", "codex", "version-1", "version-2", "gemini", "copilot", "pi", "cursor"];

/// Each file under a folder of fixtures, by its path there.
pub fn files_in(folder: &str) -> Vec<(String, Vec<u8>)> {
    let root = paths::of(&std::path::absolute(format!("{FIXTURES}/{folder}")).unwrap());
    let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| paths::of(entry.path()));
    files.map(|path| (paths::below(&path, &root).unwrap().into(), fs::read(&path).unwrap())).collect()
}

impl Home {
    pub fn database(&self) -> Connection {
        fs::create_dir_all(paths::parent(&self.path(DATABASE))).unwrap();
        let database = Connection::open(self.path(DATABASE)).unwrap();
        database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF").unwrap();
        database
    }

    pub fn add_recording(&self, name: &str) {
        self.add_changed_recording(name, |lines| lines);
    }

    /// `change` gets the records of each transcript, or of each row of a database.
    pub fn add_changed_recording(&self, name: &str, mut change: impl FnMut(Vec<String>) -> Vec<String>) {
        if !name.starts_with("version") {
            for (path, bytes) in files_in(&format!("sessions/{name}")) {
                let lines: Vec<String> = String::from_utf8(bytes).unwrap().lines().map(Into::into).collect();
                self.write(&path, if path.ends_with(".jsonl") { change(lines) } else { lines }.join("\n") + "\n");
            }
            return;
        }
        let database = self.database();
        database
            .execute_batch(&fs::read_to_string(format!("{FIXTURES}/sessions/opencode/{name}.sql")).unwrap())
            .unwrap();
        let table = if name == "version-1" { "part" } else { "session_message" };
        let mut select = database.prepare(&format!("SELECT id, data FROM {table}")).unwrap();
        let rows: Vec<(String, String)> = select.query_map([], |row| row.try_into()).unwrap().flatten().collect();
        for (id, data) in rows {
            let changed = change(vec![data]).pop().unwrap_or("{}".into());
            database.execute(&format!("UPDATE {table} SET data = ?1 WHERE id = ?2"), [changed, id]).unwrap();
        }
    }
}
