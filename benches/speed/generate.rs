//! Made-up homes with the proportions of real ones: a median line of about 1 KB, a few far longer,
//! half of all bytes in tool results, and a skill in about one session in three.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use fastrand::Rng;
use rayon::prelude::*;
use serde_json::json;
use skillstats::agents::client::Thoroughness;
use skillstats::agents::files;
use skillstats::analysis::{Assumptions, Dataset, Filter, Gaps, Local, Tables};
use skillstats::calendar::{Calendar, DAY};
use skillstats::demo::{NOW, Recorder};
use skillstats::history::{self, Plan};
use skillstats::locations::Locations;
use skillstats::skills::Inventory;

pub const SESSION_BYTES: usize = 570_000;
pub const STEPS_IN_A_TURN: usize = 20;
const WORDS: &str = "the a of to in is let fn return self value error file test with for \"name\": {} () => path.join(dir, user_id \\ config_use \
    build line\n line\n \t result - if else import from async await";

pub fn prose(random: &mut Rng, bytes: usize) -> String {
    let (words, mut text): (Vec<&str>, String) = (WORDS.split(' ').collect(), String::new());
    while text.len() < bytes {
        text.extend([words[random.usize(..words.len())], " "]);
    }
    text
}

pub fn write(path: impl AsRef<Path>, text: &str) -> Result<()> {
    fs::create_dir_all(path.as_ref().parent().unwrap_or(Path::new(".")))?;
    let mut file = fs::File::create(path)?;
    file.write_all(text.as_bytes())?;
    // A file must be two weeks old to be removable.
    Ok(file.set_modified(UNIX_EPOCH + Duration::from_millis((NOW - 60 * DAY) as u64))?)
}

/// Each has a `SKILL.md`, three guides, two scripts and, for one in four, an orphan.
pub fn skills(home: &Path, count: usize) -> Result<()> {
    let mut random = Rng::with_seed(1);
    for skill in 0..count {
        let folder = home.join(format!(".claude/skills/skill-{skill}"));
        let pointers = "Run scripts/go.py. See references/0.md, `references/1.md` and [more](references/2.md).";
        write(
            folder.join("SKILL.md"),
            &format!(
                "---\nname: skill-{skill}\ndescription: Does job {skill}.\n---\n{pointers}\n{}",
                prose(&mut random, 8_000)
            ),
        )?;
        for file in
            ["references/0.md", "references/1.md", "references/2.md", "scripts/go.py", "scripts/helper.py", "old.md"]
                .iter()
                .take(5 + usize::from(skill % 4 == 0))
        {
            write(folder.join(file), &format!("import helper\n{}", prose(&mut random, 7_000)))?;
        }
    }
    Ok(())
}

fn use_skill(session: &mut Recorder, home: &Path, random: &mut Rng) {
    let name = format!("skill-{}", random.usize(..20));
    let folder = format!("{}/.claude/skills/{name}", home.display());
    session.chosen(&name, &folder, 400).read(&format!("{folder}/references/{}.md", random.usize(..2)), "text", None);
    session.bash(&format!("cd {folder} && python3 scripts/go.py --id {} 2>&1 | tail -5", random.u32(..)), 0, "done");
    session.read(&format!("{folder}/references/0.md"), "text", None).reply("Done.");
}

fn recorder(index: usize) -> Recorder {
    Recorder::new(
        &format!("{:032x}", Rng::with_seed(index as u64).u128(..)),
        &format!("/home/bench/project-{}", index % 12),
        NOW - (index % 28) as i64 * DAY,
    )
}

fn session(home: &Path, index: usize) -> String {
    let (mut random, mut session) = (Rng::with_seed(index as u64), recorder(index));
    let text = prose(&mut random, 40_000);
    session.prompt(&text[..300]);
    if index.is_multiple_of(3) {
        session.listing(
            &(0..50).map(|skill| (format!("skill-{skill}"), text[..250].replace('\n', " "))).collect::<Vec<_>>(),
        );
        use_skill(&mut session, home, &mut random);
    }
    for step in 0.. {
        if session.text.len() >= SESSION_BYTES {
            break;
        }
        if step % STEPS_IN_A_TURN == STEPS_IN_A_TURN - 1 {
            session.prompt(&text[..300]);
        }
        let output = &text[..[200, 400, 900, 2_000, 5_000, 16_000][random.usize(..6)].min(random.usize(200..30_000))];
        session
            .reply(&text[..random.usize(100..2_500)])
            .record("progress", json!({"data": {"type": "hook_progress", "output": &text[..600]}}));
        session.bash(&format!("cargo test {} 2>&1 | tail -n $LINES", random.u16(..)), 0, output);
    }
    session.text
}

pub fn claude(home: &Path, megabytes: usize) -> Result<()> {
    skills(home, 50)?;
    let file = |index| home.join(format!(".claude/projects/project-{}/{index}.jsonl", index % 12));
    (0..megabytes * 1_000_000 / SESSION_BYTES)
        .into_par_iter()
        .try_for_each(|index| write(file(index), &session(home, index)))
}

/// All of another home's transcripts as one file.
pub fn joined(home: &Path, other: &Path) -> Result<()> {
    fs::create_dir_all(home.join(".claude/projects/p"))?;
    let mut file = fs::File::create(home.join(".claude/projects/p/one.jsonl"))?;
    let parts = files::find(&other.join(".claude/projects"), &files::is_json_lines).files;
    parts.iter().try_for_each(|part| Ok(file.write_all(&fs::read(&part.path)?)?))
}

pub fn codex(home: &Path, megabytes: usize) -> Result<()> {
    (0..megabytes * 1_000_000 / SESSION_BYTES).into_par_iter().try_for_each(|index| {
        let (mut random, mut log) = (Rng::with_seed(index as u64), String::new());
        let text = prose(&mut random, 40_000);
        let line = |kind: &str, payload| format!("{}\n", json!({"timestamp": "2026-12-20T10:00:00.000Z", "type": kind, "payload": payload}));
        log += &line("session_meta", json!({"id": index.to_string(), "cwd": "/home/bench/project", "base_instructions": &text[..14_000]}));
        for step in (0..).take_while(|step| *step < SESSION_BYTES / 7_300) {
            if step % 20 == 0 {
                log += &line("turn_context", json!({"turn_id": step.to_string(), "model": "gpt", "instructions": &text[..3_000]}));
            }
            let (call, uses_skill) = (format!("call_{index}_{step}"), step < 3 && index % 3 == 0);
            let command = if uses_skill { "sed -n 1,200p ~/.agents/skills/pdf/SKILL.md" } else { "cargo test" };
            log += &line("response_item", json!({"type": "function_call", "name": "exec_command", "call_id": call, "arguments": json!({"cmd": command}).to_string()}));
            log += &line("response_item", json!({"type": "function_call_output", "call_id": call, "output": &text[..random.usize(200..9_000)]}));
            log += &line("event_msg", json!({"type": "agent_message", "message": &text[..random.usize(100..2_500)]}));
        }
        write(home.join(format!(".codex/sessions/2026/rollout-{index}.jsonl")), &log)
    })
}

/// Sessions of 40 events each, and nothing else.
pub fn dense(home: &Path, events: usize) -> Result<()> {
    skills(home, 50)?;
    (0..events / 40).into_par_iter().try_for_each(|index| {
        let (mut random, mut session) = (Rng::with_seed(index as u64), recorder(index));
        (0..10).for_each(|_| use_skill(&mut session, home, &mut random));
        write(home.join(format!(".claude/projects/p/{index}.jsonl")), &session.text)
    })
}

/// Sessions that are each offered every skill, and use none.
pub fn offers(home: &Path, sessions: usize, skill_count: usize) -> Result<()> {
    skills(home, skill_count)?;
    let listing: Vec<_> =
        (0..skill_count).map(|skill| (format!("skill-{skill}"), format!("Does job {skill}."))).collect();
    (0..sessions).into_par_iter().try_for_each(|index| {
        write(
            home.join(format!(".claude/projects/p/{index}.jsonl")),
            &recorder(index).listing(&listing).reply("Done.").text,
        )
    })
}

/// Projects that each have a copy of one skill, a memory file that points into it, and a session.
pub fn projects(home: &Path, count: usize) -> Result<()> {
    (0..count).into_par_iter().try_for_each(|index| {
        let (project, mut session) = (home.join(format!("work/project-{index}")), recorder(index));
        let folder = project.join(".claude/skills/deploy");
        write(project.join(".git/HEAD"), "")?;
        write(project.join("CLAUDE.md"), "Before a release, read .claude/skills/deploy/references/steps.md.")?;
        write(folder.join("SKILL.md"), "---\nname: deploy\ndescription: Deploys.\n---\nRun scripts/go.sh.")?;
        ["references/steps.md", "scripts/go.sh", "old-notes.md"]
            .iter()
            .try_for_each(|file| write(folder.join(file), "text"))?;
        session.cwd = project.display().to_string();
        write(
            home.join(format!(".claude/projects/p{index}/a.jsonl")),
            &session.chosen("deploy", &folder.display().to_string(), 400).text,
        )
    })
}

/// Exports one home many times, with ids of each machine's own.
pub fn team(home: &Path, machines: usize, events_each: usize) -> Result<()> {
    dense(home, events_each)?;
    let gathered = history::gather(
        &Inventory::discover(&Locations::within(home)),
        &Plan::WithoutHistory,
        Thoroughness::Prefiltered,
        NOW,
        &(),
    )?;
    let assumptions = Assumptions {
        calendar: Calendar::new(Some("UTC"), NOW)?,
        chars_per_token: 3.0,
        min_sessions: 10,
        context_window: None,
    };
    for machine in (0..machines).map(|machine| format!("m{machine}")) {
        let mut own: Vec<_> = gathered.transcripts().into_iter().cloned().collect();
        for transcript in &mut own {
            let sessions = transcript
                .sessions
                .spans
                .iter_mut()
                .map(|span| &mut span.session)
                .chain(transcript.sessions.origins.iter_mut().map(|origin| &mut origin.session));
            sessions
                .chain(transcript.observations.iter_mut().map(|seen| &mut seen.call))
                .for_each(|id| id.push_str(&machine));
        }
        let local = Local::new(&gathered.inventory, own.iter().collect(), &gathered.memory, NOW);
        Dataset::new(Tables::new(local, None, assumptions), Gaps::default()).export(
            &home.join("exports"),
            &machine,
            false,
            &Filter::default(),
        )?;
    }
    Ok(())
}

pub fn runs(home: &Path, count: usize) -> Result<()> {
    write(
        home.join("cases.yaml"),
        &(0..count)
            .map(|case| format!("- {{name: c{case}, prompt: Go, not_activates: other, reads: '*.md'}}\n"))
            .collect::<String>(),
    )?;
    (0..count).try_for_each(|case| {
        let mut session = recorder(case);
        use_skill(&mut session, home, &mut Rng::with_seed(case as u64));
        session.reply(&prose(&mut Rng::with_seed(1), 15_000));
        write(
            home.join(format!("runs/c{case}.0.jsonl")),
            &format!("{}{}\n", session.text, json!({"type": "result", "subtype": "success", "result": "Done."})),
        )
    })
}
