use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};
use skillstats::agents::client::Thoroughness;
use skillstats::demo::Recorder;
use skillstats::history::{self, Plan};
use skillstats::locations::Locations;
use skillstats::observation::Observation;
use skillstats::observe::Transcript;
use skillstats::skills::Inventory;

use crate::fixtures::RECORDINGS;
use crate::home::{Home, seeded};

const STEPS: u8 = 16;

/// One skill is in the usual place, and one where nothing in its path says so.
fn furnish(home: &Home) -> Inventory {
    home.skill("pdf", "", &[("a.md", ""), ("go.sh", "")]);
    let mut inventory = Inventory::discover(&Locations::within(home.root.as_ref()));
    inventory.add_named_folder(&home.skill_in("kept/café", "", &[("a.md", ""), ("go.sh", "")]));
    inventory
}

fn record(home: &Home, session: &mut Recorder, step: u8) {
    let folder = home.path(if step < STEPS { ".claude/skills/pdf" } else { "kept/café" });
    match step % STEPS {
        0 => session.chosen("pdf", &folder, 0),
        1 => session.typed("pdf", &folder, 0),
        2 => session.read(&format!("{folder}/a.md"), "a\nb", None),
        3 => session.bash(&format!("cd \"{folder}\"; sh go.sh"), 1, ""),
        4 => session.bash("A=ski; cat ~/.claude/${A}lls/*/a.md", 0, ""),
        5 => session.bash("cargo test", 0, &"noise ".repeat(9_000)),
        6 => session.reply("Done."),
        7 => session.record("system", json!({"subtype": "compact_boundary"})),
        8 => {
            session.record("attachment", json!({"attachment": {"type": "file", "filename": format!("{folder}/a.md")}}))
        }
        9 => session.prompt("Go on."),
        10 => session.listing(&[("pdf".into(), "Does it.".into())]),
        11 => session
            .prompt("<command-message>init</command-message><command-name>/init</command-name>")
            .record("user", json!({"isMeta": true, "message": {"content": "body"}})),
        12 => session.refused("Edit", json!({"replace_all": false, "file_path": format!("{folder}/a.md")}), "No."),
        13 => session.refused("Write", json!({"file_path": home.path("notes.md"), "content": folder}), "No."),
        14 => session.refused("mcp__files__read_file", json!({"path": format!("{folder}/a.md")}), "No."),
        _ => {
            // The second call of a message has a stale working folder.
            let calls = [format!("cd \"{folder}\""), "./go.sh".into()].map(|command| {
                let call = format!("call{}{}", session.session, session.time);
                let content = json!([{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}]);
                session.record(
                    "assistant",
                    json!({"message": {"id": format!("message{}", session.time / 3_600_000), "content": content}}),
                );
                call
            });
            let before = std::mem::replace(&mut session.cwd, folder);
            session.result(&calls[0], "", false, Value::Null).result(&calls[1], "", false, Value::Null).cwd = before;
            session
        }
    };
}

fn respell(line: &str, style: u8) -> String {
    match style {
        0 => format!("{:#}", serde_json::from_str::<Value>(line).unwrap()).replace('\n', " ") + "\r\n",
        1 => line.replace('/', r"\/").replace('<', r"\u003c").replace('é', r"\u00e9") + "\n",
        2 => line.replace("ki", r"\u006bi").replace("_use", r"\u005fuse") + "\n",
        3 => line[..line.floor_char_boundary(line.len() * 2 / 3)].into(),
        _ => format!("{line}\n"),
    }
}

/// All that is read in a home's transcripts, with the prefilter and without.
fn read_both_ways(inventory: &Inventory) -> [Vec<String>; 2] {
    let describe = |transcript: &Transcript| {
        let observations = transcript.observations.iter();
        let seen =
            observations.map(|seen| (transcript.sessions.origin_of(seen), Observation { origin: 0, ..seen.clone() }));
        format!("{:#?}", (seen.collect::<Vec<_>>(), &transcript.sessions.listings, &transcript.sessions.spans))
    };
    [Thoroughness::Prefiltered, Thoroughness::EveryLine].map(|how| {
        let gathered = history::gather(inventory, &Plan::WithoutHistory, how, 0, &()).unwrap();
        gathered.transcripts().into_iter().map(describe).collect()
    })
}

fn first_difference([quick, whole]: [Vec<String>; 2]) -> Option<(String, String)> {
    assert!(!quick.is_empty() && quick.len() == whole.len());
    let (quick, whole) = quick.into_iter().zip(whole).find(|(quick, whole)| quick != whole)?;
    let at = quick.lines().zip(whole.lines()).take_while(|(quick, whole)| quick == whole).count();
    let around = |text: String| text.lines().skip(at.saturating_sub(8)).take(16).map(str::trim).collect();
    Some((around(quick), around(whole)))
}

proptest! {
    #![proptest_config(seeded(200))]
    #[test]
    fn the_prefilter_finds_what_parsing_every_line_finds(steps in prop::collection::vec(0..2 * STEPS, 1..24), styles in prop::collection::vec(0..14u8, 1..30)) {
        let home = Home::new();
        let (inventory, mut session) = (furnish(&home), home.recorder("2025-12-10"));
        steps.into_iter().for_each(|step| record(&home, &mut session, step));
        session.text = session.text.lines().zip(styles.into_iter().cycle()).map(|(line, style)| respell(line, style)).collect();
        home.save(&session);
        prop_assert_eq!(first_difference(read_both_ways(&inventory)), None);
    }
}

proptest! {
    #![proptest_config(seeded(160))]
    #[test]
    fn so_it_does_for_every_agent(name in prop::sample::select(&RECORDINGS[..]), changes in prop::collection::vec(0..12u8, 7..60)) {
        let (home, mut changes) = (Home::new(), changes.into_iter().cycle());
        let mut change = |line: String| match changes.next().unwrap() {
            3 | 4 => None,
            // The same record, about something that is no skill.
            5 | 6 => Some(line.replace("/skills/", "/src/").replace(".agents", "app").replace(".claude", "app")),
            style => Some(respell(&line, style).trim_end().to_owned()),
        };
        home.add_changed_recording(name, |lines| lines.into_iter().filter_map(&mut change).collect());
        let inventory = Inventory::discover(&Locations::within(home.root.as_ref()));
        prop_assert_eq!(first_difference(read_both_ways(&inventory)), None);
    }
}

proptest! {
    #![proptest_config(seeded(24))]
    #[test]
    fn any_order_of_appends_rewrites_moves_and_syncs_ends_as_a_full_scan(
        steps in prop::collection::vec((0..2usize, 0..2 * STEPS), 4..16),
        actions in prop::collection::vec((0..2usize, 0..6u8, 0..2500usize), 1..20),
    ) {
        let home = Home::new();
        let (inventory, mut sessions) = (furnish(&home), [home.recorder("2025-12-10"), home.recorder("2025-12-11")]);
        steps.into_iter().filter(|(_, step)| step % STEPS != 5).for_each(|(which, step)| record(&home, &mut sessions[which], step));
        let events = |plan| {
            let gathered = history::gather(&inventory, &plan, Thoroughness::Prefiltered, 0, &()).unwrap();
            gathered.save().unwrap();
            let events = skillstats::events::derive(&gathered.transcripts(), &gathered.inventory).events;
            events.iter().map(|e| format!("{:?}", (e.id, e.seen.outcome, e.context, e.activation, e.chars, e.origin, &e.skill.id, e.file))).collect::<Vec<_>>()
        };
        let (mut lengths, mut moves) = ([0; 2], [0; 2]);
        let path = |which: usize, moves: usize| home.path(&format!(".claude/projects/p/{which}-{moves}.jsonl"));
        for (which, action, bytes) in actions.into_iter().chain([(0, 0, usize::MAX / 2), (1, 0, usize::MAX / 2)]) {
            let text = sessions[which].text.as_bytes();
            match action {
                0 | 1 => lengths[which] = text.len().min(lengths[which] + bytes),
                2 => lengths[which] = text.len().min(bytes),
                3 => {
                    let _ = fs::remove_file(path(which, moves[which]));
                    moves[which] += 1;
                }
                _ => drop(events(Plan::WithHistory)),
            }
            home.write(&path(which, moves[which]), &text[..lengths[which]]);
        }
        prop_assert_eq!(events(Plan::WithHistory), events(Plan::WithoutHistory));
    }
}
