//! A throwaway home, and the only way that tests start the binary: with an emptied environment.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value;
use skillstats::demo::Recorder;
use skillstats::{calendar, paths};

pub const BINARY: &str = env!("CARGO_BIN_EXE_skillstats");

pub struct Home {
    pub root: String,
    _folder: tempfile::TempDir,
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Waits for what another process does.
pub fn eventually(test: impl Fn() -> bool) -> bool {
    (0..1200).any(|_| {
        test() || {
            std::thread::sleep(Duration::from_millis(50));
            false
        }
    })
}

pub fn instant(day: &str) -> i64 {
    calendar::parse_time(&format!("{day}T10:00:00Z")).unwrap()
}

/// The named columns of each row, with spaces between.
pub fn pick(rows: &[Value], columns: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    rows.iter().map(|row| columns.split(' ').map(|column| text(&row[column])).collect::<Vec<_>>().join(" ")).collect()
}

impl Home {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Self { root: format!("{}/zoë's home", paths::real(folder.path()).unwrap()), _folder: folder };
        fs::create_dir_all(home.path("shop")).unwrap();
        // If a home could not be moved on this system, no test may go on to change the real one.
        static IS_SEALED: Once = Once::new();
        IS_SEALED.call_once(|| assert_eq!(home.rows("hook status", "settings"), [home.path(".claude/settings.json")]));
        home
    }

    pub fn path(&self, relative: &str) -> String {
        paths::resolve(relative, &self.root).unwrap()
    }

    pub fn write_on(&self, day: &str, relative: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(relative);
        fs::create_dir_all(paths::parent(&path)).unwrap();
        fs::write(&path, content).unwrap();
        File::options()
            .write(true)
            .open(&path)
            .unwrap()
            .set_modified(UNIX_EPOCH + Duration::from_millis(instant(day) as u64))
            .unwrap();
        path
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> String {
        self.write_on("2025-06-01", relative, content)
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    #[cfg(unix)]
    pub fn link(&self, relative: &str, target: &str) -> String {
        let path = self.path(relative);
        fs::create_dir_all(paths::parent(&path)).unwrap();
        std::os::unix::fs::symlink(target, &path).unwrap();
        path
    }

    pub fn skill_in(&self, folder: &str, body: &str, files: &[(&str, &str)]) -> String {
        self.write(
            &format!("{folder}/SKILL.md"),
            format!("---\nname: {}\ndescription: Does a job.\n---\n{body}\n", Value::from(paths::name(folder))),
        );
        for (file, content) in files {
            self.write(&format!("{folder}/{file}"), content);
        }
        self.path(folder)
    }

    pub fn skill(&self, name: &str, body: &str, files: &[(&str, &str)]) -> String {
        self.skill_in(&format!(".claude/skills/{name}"), body, files)
    }

    pub fn recorder(&self, day: &str) -> Recorder {
        static SESSIONS: AtomicUsize = AtomicUsize::new(0);
        Recorder::new(
            &format!("session{:05}", SESSIONS.fetch_add(1, Ordering::Relaxed)),
            &self.path("shop"),
            instant(day),
        )
    }

    pub fn save(&self, session: &Recorder) -> String {
        self.write(&format!(".claude/projects/p/{}.jsonl", session.session), &session.text)
    }

    /// Records sessions that activate a skill and then run these commands in its folder.
    pub fn used(&self, folder: &str, sessions: usize, commands: &[&str]) {
        for _ in 0..sessions {
            let mut session = self.recorder("2025-12-10");
            session.chosen(paths::name(folder), folder, 300);
            for command in commands {
                session.bash(&format!("cd \"{folder}\" && {command}"), 0, "done");
            }
            self.save(&session);
        }
    }

    /// Records sessions that are offered these skills and use none.
    pub fn offered(&self, skills: &[&str], sessions: usize) {
        let listing: Vec<_> = skills.iter().map(|skill| (skill.to_string(), "Does a job.".into())).collect();
        (0..sessions).for_each(|_| drop(self.save(self.recorder("2025-12-10").listing(&listing).reply("Done."))));
    }

    pub fn has(&self, relative: &str) -> bool {
        Path::new(&self.path(relative)).exists()
    }

    /// Each file under a folder, with its bytes, permissions and time.
    pub fn snapshot(&self, relative: &str) -> BTreeMap<String, (Vec<u8>, fs::Permissions, SystemTime)> {
        let files = walkdir::WalkDir::new(self.path(relative))
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file());
        let describe = |path: &Path, about: fs::Metadata| {
            (fs::read(path).unwrap(), about.permissions(), about.modified().unwrap())
        };
        files.map(|file| (paths::of(file.path()), describe(file.path(), file.path().metadata().unwrap()))).collect()
    }

    pub fn sealed(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().current_dir(self.path("shop")).stdin(Stdio::null());
        command.envs([
            ("HOME", &self.root),
            ("USERPROFILE", &self.root),
            ("PATH", &self.path("bin")),
            ("TZ", &"UTC".into()),
        ]);
        command.envs([("SKILLSTATS_MANAGED_DIR", self.path("managed")), ("SKILLSTATS_HOME", self.path("history"))]);
        command
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.sealed(BINARY);
        command.args(shlex::split(line).unwrap());
        command
    }

    pub fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    pub fn status(&self, line: &str) -> i32 {
        self.run(line).status.code().unwrap()
    }

    #[track_caller]
    pub fn stdout(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(matches!(output.status.code(), Some(0 | 1)), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn stderr(&self, line: &str) -> String {
        String::from_utf8(self.run(line).stderr).unwrap()
    }

    #[track_caller]
    pub fn assert_fails(&self, line: &str, saying: &str) {
        let output = self.run(line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(saying), "{line}: {message}");
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("{line} --json"))).unwrap()
    }

    #[track_caller]
    pub fn rows(&self, line: &str, columns: &str) -> Vec<String> {
        pick(self.json(line)["rows"].as_array().unwrap(), columns)
    }
}
