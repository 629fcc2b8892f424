//! Whatever befalls `tidy`, each file is in one of its two places, and `--undo` brings it back.

use std::process::{Command, Stdio};

use crate::home::{BINARY, Home};

const FILES: usize = 30;

/// The data folder is on another file system if this machine has one to write to.
struct Littered {
    home: Home,
    data: tempfile::TempDir,
}

impl Littered {
    fn new(is_far: bool) -> Self {
        let (home, far) = (Home::new(), is_far.then(|| tempfile::tempdir_in("/dev/shm").ok()).flatten());
        home.skill("kit", "", &[]);
        (0..FILES).for_each(|at| {
            drop(home.write(&format!(".claude/skills/kit/draft-{at}.png"), vec![at as u8; at * 10_000]))
        });
        Self { home, data: far.unwrap_or_else(|| tempfile::tempdir().unwrap()) }
    }

    fn tidy(&self, limits: &str, options: &str) -> Command {
        let mut command = self.home.sealed("/bin/sh");
        command
            .args(["-c", &format!("{limits} exec \"$0\" tidy {options}"), BINARY])
            .env("SKILLSTATS_HOME", self.data.path());
        command.stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn files_left(&self) -> usize {
        std::fs::read_dir(self.home.path(".claude/skills/kit")).unwrap().count() - 1
    }

    fn assert_undo_mends(&self, trouble: impl Fn()) {
        let before = self.home.snapshot(".claude/skills");
        trouble();
        assert!(self.tidy("", "--undo").status().unwrap().success());
        assert!(self.home.snapshot(".claude/skills") == before);
    }
}

#[test]
fn being_killed_while_applying_or_undoing_loses_nothing() {
    for is_far in [false, true] {
        let skill = Littered::new(is_far);
        let kill_once = |options: &str, is_due: &dyn Fn(usize) -> bool| {
            let mut run = skill.tidy("", options).spawn().unwrap();
            while !is_due(skill.files_left()) && run.try_wait().unwrap().is_none() {}
            run.kill().unwrap();
            run.wait().unwrap();
        };
        for moved in [1, 7, 20] {
            skill.assert_undo_mends(|| {
                kill_once("--apply --yes", &|left| left <= FILES - moved);
                assert!(skill.files_left() < FILES);
                kill_once("--undo", &|left| left >= FILES - moved / 2);
            });
        }
    }
}

#[test]
fn several_at_once_move_each_file_once() {
    let skill = Littered::new(true);
    skill.assert_undo_mends(|| {
        let runs: Vec<_> = (0..3).map(|_| skill.tidy("", "--apply --yes").spawn().unwrap()).collect();
        assert!(runs.into_iter().all(|mut run| run.wait().unwrap().success()));
        assert_eq!(skill.files_left(), 0);
    });
}

#[test]
fn running_out_of_space_loses_nothing() {
    let skill = Littered::new(true);
    // The first limit stops the journal. The second stops only the larger copies, if there are copies.
    for blocks in [0, 200] {
        skill.assert_undo_mends(|| {
            let status = skill.tidy(&format!("trap '' XFSZ; ulimit -f {blocks};"), "--apply --yes").status().unwrap();
            assert_eq!(status.success(), skill.files_left() == 0);
            assert_eq!(skill.files_left() == FILES, blocks == 0);
        });
    }
}
