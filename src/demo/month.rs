//! The demo's sessions. A seeded generator makes them, so they are the same on every run.

use std::path::Path;

use fastrand::Rng;
use serde_json::json;

use super::skills::{SKILLS, Skill};
use super::{NOW, Recorder};
use crate::calendar::DAY;
use crate::paths;

const DAYS: i64 = 29;
const HOUR: i64 = DAY / 24;

pub fn record(home: &Path) -> std::io::Result<()> {
    let folder = home.join(".claude/projects/demo");
    std::fs::create_dir_all(&folder)?;
    let listing: Vec<_> = SKILLS.iter().map(|skill| (skill.name.to_owned(), skill.description.to_owned())).collect();
    let (mut random, mut mishaps) = (Rng::with_seed(28), Rng::with_seed(7));
    for day in 0..DAYS {
        let sessions = if day % 7 < 5 { random.u32(5..9) } else { random.u32(0..3) };
        for index in 0..sessions {
            let start = NOW - (DAYS - 1 - day) * DAY - 9 * HOUR + i64::from(index) * HOUR;
            let cwd = format!("/home/demo/{}", ["blog", "shop", "shop", "handbook"][random.u32(0..4) as usize]);
            let mut session = Recorder::new(&format!("{:016x}", random.u64(..)), &cwd, start);
            session.model = if random.f32() < 0.7 { "claude-opus-5" } else { "claude-sonnet-5" }.into();
            session.prompt("Let's get to work.").listing(&listing);
            let week = (day as usize / 7).min(3);
            for skill in SKILLS {
                if random.f32() < skill.weekly[week] {
                    let folder = skill.folder(home);
                    use_skill(&mut session, skill, &folder, week, &mut random);
                    finish_turn(&mut session, skill, &folder, &mut mishaps);
                }
            }
            if random.f32() < 0.02 {
                session.refused("Skill", json!({"skill": "proofread"}), "Unknown skill: proofread");
            }
            std::fs::write(
                folder.join(format!("{}.jsonl", session.session)),
                &session.prompt("One more thing.").reply("Done.").text,
            )?;
        }
    }
    Ok(())
}

/// The temporary folder may lie in a home with a quote in its name.
fn quoted(path: &str) -> String {
    format!("'{}'", path.replace('\'', r"'\''"))
}

fn use_skill(session: &mut Recorder, skill: &Skill, folder: &str, week: usize, random: &mut Rng) {
    let chars = skill.instructions().len();
    if random.f32() < skill.typed {
        session.typed(skill.name, folder, chars)
    } else {
        session.chosen(skill.name, folder, chars)
    };
    for file in skill.files {
        let path = format!("{folder}/{}", file.0);
        // In the last week one script breaks, and one guide stops being read.
        let (is_broken, is_dropped) =
            (week == 3 && file.0 == "scripts/check.sh", week == 3 && file.0 == "references/examples.md");
        if random.f32() >= file.2 || is_dropped {
            continue;
        }
        let ending = paths::extension(file.0);
        for _ in 0..if ending == "py" { random.u32(1..4) } else { 1 } {
            match ending {
                "py" => session.bash(&format!("cd {} && python3 {} draft", quoted(folder), file.0), 0, "ok"),
                "sh" => {
                    session.bash(&format!("bash {}", quoted(&path)), i32::from(is_broken && random.f32() < 0.7), "done")
                }
                _ => session.read(&path, &file.content(), (file.1 > 200).then(|| random.u32(40..120) as usize)),
            };
        }
    }
    if skill.name == "office:pdf" && week == 3 && random.f32() < 0.5 {
        session.refused("Read", json!({"file_path": format!("{folder}/references/tables.md")}), "File does not exist.");
    }
}

/// The rest of the work, with what tends to go wrong for each skill.
fn finish_turn(session: &mut Recorder, skill: &Skill, folder: &str, random: &mut Rng) {
    let mut happens = |chance: f32| random.f32() < chance;
    match skill.name {
        "office:pdf" => {
            if happens(0.4) {
                session.bash("pandoc notes.md -o notes.pdf", 127, "bash: line 1: pandoc: command not found");
            }
            if happens(0.25) {
                session.bash("python3 -c 'import pypdf'", 1, "ModuleNotFoundError: No module named 'pypdf'");
            }
            if happens(0.55) {
                session.output_tokens = 3_400;
                let call = session.call(
                    "Write",
                    json!({"file_path": "/tmp/merge.py", "content": "pages.append(page)\n".repeat(480)}),
                );
                session.result(&call, "Written.", false, json!({})).output_tokens = 120;
                session.bash("python3 /tmp/merge.py", 0, "ok");
            }
        }
        "office:slides" if happens(0.9) => _ = session.bash(&format!("ls {}/layouts", quoted(folder)), 0, "title.md"),
        "release-notes" if happens(0.9) => {
            _ = session.bash("git log --from v1", 128, "fatal: unrecognized argument: --from")
        }
        "sql-review" if happens(0.3) => {
            _ = session.refused(
                "Bash",
                json!({"command": "psql -c 'explain'"}),
                "Permission to use Bash has been denied.",
            )
        }
        "pr-ready" if happens(0.12) => _ = session.bash("npm test", 143, "Command timed out after 2m 0s"),
        "commit-message" if happens(0.25) => {
            session.reply("First the whole history.").prompt("[Request interrupted by user]");
            return;
        }
        _ => {}
    }
    for _ in 0..random.u32(1..=2 + 2 * skill.files.len() as u32) {
        session.output_tokens = random.u64(80..900);
        session.time += session.output_tokens as i64 * 20;
        session.reply("Next.");
    }
    session.prompt("Thanks.").output_tokens = 100;
}
