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
    let mut random = Rng::with_seed(28);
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
                    use_skill(&mut session, skill, &skill.folder(home), week, &mut random);
                }
            }
            if random.f32() < 0.02 {
                session.refused("Skill", json!({"skill": "proofread"}), "Unknown skill: proofread");
            }
            std::fs::write(folder.join(format!("{}.jsonl", session.session)), &session.reply("Done.").text)?;
        }
    }
    Ok(())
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
                "py" => session.bash(&format!("cd '{folder}' && python3 {} draft", file.0), 0, "ok"),
                "sh" => session.bash(&format!("bash '{path}'"), i32::from(is_broken && random.f32() < 0.7), "done"),
                _ => session.read(&path, &file.content(), (file.1 > 200).then(|| random.u32(40..120) as usize)),
            };
        }
    }
    if skill.name == "office:pdf" && week == 3 && random.f32() < 0.5 {
        session.refused("Read", json!({"file_path": format!("{folder}/references/tables.md")}), "File does not exist.");
    }
}
