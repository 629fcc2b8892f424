use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::json;

use crate::home::Home;

fn stream(skill: Option<&str>, offered: &str) -> String {
    let mut records = vec![json!({"type": "system", "subtype": "init", "cwd": "/work", "skills": [offered, "other"]})];
    let said = |kind: &str, block| json!({"type": kind, "message": {"content": [block]}});
    for (id, tool, input) in skill.iter().flat_map(|skill| {
        [
            ("a", "Skill", json!({"skill": skill})),
            ("b", "Read", json!({"file_path": format!("/home/x/.claude/skills/{skill}/forms.md")})),
        ]
    }) {
        records.push(said("assistant", json!({"type": "tool_use", "id": id, "name": tool, "input": input})));
        records.push(said("user", json!({"type": "tool_result", "tool_use_id": id, "content": "ok"})));
    }
    records.push(json!({"type": "result", "subtype": "success", "result": "The Form is filled.", "total_cost_usd": 0.5, "usage": {"input_tokens": 7}}));
    records
        .iter_mut()
        .map(|record| {
            record["session_id"] = "s".into();
            format!("{record}\n")
        })
        .collect()
}

/// Stands in for the client. Its prompt says how it behaves.
fn client(home: &Home) {
    home.write("shop/fires", stream(Some("pdf"), "pdf"));
    let script = "#!/bin/sh\nprompt=$(/bin/cat)\necho \"$*\" >> calls\ncase $prompt in\n\
        hang) /bin/sleep 600 & echo $! > child; wait ;;\ncrash) echo boom >&2; exit 3 ;;\ngarbage) echo '{{{ nonsense' ;;\n*) /bin/cat fires ;;\nesac\n";
    std::fs::set_permissions(home.write("bin/stand-in", script), PermissionsExt::from_mode(0o755)).unwrap();
}

fn eventually(test: impl Fn() -> bool) -> bool {
    (0..600).any(|_| {
        test() || {
            std::thread::sleep(Duration::from_millis(50));
            false
        }
    })
}

fn child_has_ended(home: &Home) -> bool {
    let state =
        || home.sealed("/bin/ps").args(["-o", "stat=", "-p", home.read("shop/child").trim()]).output().unwrap().stdout;
    eventually(|| matches!(state().trim_ascii().first(), None | Some(b'Z')))
}

#[test]
fn recorded_runs_are_graded() {
    let home = Home::new();
    let cases = "cases:\n- {name: hit, prompt: a, activates: pdf, reads: forms.md, not_runs: '*', mentions: form, matches: 'fill(?=ed)', max_words: 4}\n\
        - {name: miss, prompt: b, activates: pdf}\n- {name: quiet, prompt: c, not_activates: pdf}\n\
        - {name: lacking, prompt: d, not_activates: pdf}\n- {name: cut, prompt: e, not_activates: pdf}\n";
    home.write("shop/cases.yaml", cases);
    let cut = stream(None, "pdf").lines().next().unwrap().to_owned();
    for (name, log) in [
        ("hit", stream(Some("pdf"), "pdf")),
        ("miss", stream(Some("other"), "pdf")),
        ("quiet", stream(None, "pdf")),
        ("lacking", stream(None, "x")),
        ("cut", cut),
    ] {
        home.write(&format!("shop/runs/{name}.0.jsonl"), log);
        home.write(&format!("shop/earlier/{name}.0.jsonl"), stream(Some("pdf"), "pdf"));
    }
    assert_eq!(home.rows("eval cases.yaml --runs runs", "status"), ["pass", "fail", "pass", "error", "error"]);
    let result = home.json("eval cases.yaml --runs runs --compare earlier --junit out.xml");
    assert_eq!((&result["variants"][0]["precision"], &result["variants"][0]["recall"]), (&json!(1.0), &json!(0.5)));
    assert_eq!(result["regressions"], json!([{"case": "miss", "variant": "default", "now": "fail"}]));
    assert!(home.read("shop/out.xml").contains(r#"tests="5" failures="1" errors="2""#));
    assert!(home.stdout("eval cases.yaml --runs runs").contains("fail (other fired)"));
    assert_eq!(
        (home.status("eval cases.yaml --runs runs"), home.status("eval cases.yaml --runs runs --threshold 0.4")),
        (1, 0)
    );
    home.write("shop/cases.yaml", "- {prompt: a, activate: pdf}");
    home.assert_fails("eval cases.yaml", "Did you mean `activates`");
}

#[test]
fn other_tools_cases_are_read_as_they_are() {
    let home = Home::new();
    client(&home);
    home.write(
        "shop/triggers.json",
        r#"[{"query": "a", "should_trigger": true}, {"query": "b", "should_trigger": false}]"#,
    );
    home.write(
        "shop/evals.json",
        r#"{"skill_name": "pdf", "evals": [{"id": 1, "prompt": "a", "expectations": ["is good"]}]}"#,
    );
    home.write("shop/promptfoo.yaml", "prompts: ['Do {{ it }}']\ntests:\n- vars: {it: a}\n  assert: [{type: skill-used, value: {pattern: 'P*', max: 1}}]\n- vars: {it: b}\n  assert: [{type: llm-rubric}]");
    home.write("shop/evals/one/prompt.md", "---\nname: one\n---\nDo it.");
    home.write("shop/evals/one/graders/a.md", "---\ntype: tool_used\ntool: Skill\ninput_match: '(?=.*\"pdf\")'\n---");
    let graded =
        |cases: &str| home.rows(&format!("eval {cases} --run --claude stand-in"), "status runs skipped_checks");
    assert_eq!(graded("triggers.json --skill pdf"), ["pass 3 0", "fail 3 0"]);
    assert_eq!(graded("evals.json"), ["pass 1 1"]);
    assert_eq!(graded("promptfoo.yaml"), ["pass 1 0", "skipped 1 1"]);
    assert_eq!(graded("evals"), ["pass 1 0"]);
}

#[test]
fn a_client_that_hangs_crashes_or_babbles_is_an_error() {
    let home = Home::new();
    client(&home);
    home.write(
        "shop/cases.yaml",
        ["hang", "crash", "garbage", "$(touch x)"]
            .map(|prompt| format!("- {{prompt: '{prompt}', not_activates: other}}\n"))
            .concat(),
    );
    let rows = home.rows("eval cases.yaml --run --claude stand-in --timeout 3", "status problems");
    let wanted = [
        "error [\"it timed out",
        "error [\"the client crashed (exit status: 3): boom",
        "error [\"the log ends",
        "pass []",
    ];
    assert!(rows.iter().zip(wanted).all(|(row, start)| row.starts_with(start)), "{rows:?}");
    assert!(child_has_ended(&home));
    assert!(
        home.read("shop/calls").contains("--no-session-persistence --strict-mcp-config --tools Skill,Read,Glob,Grep")
    );
}

#[test]
fn recording_stops_at_the_cost_limit_or_an_interrupt_and_resumes() {
    let home = Home::new();
    client(&home);
    home.write("shop/cases.yaml", "- {prompt: a, activates: pdf}");
    let line = "eval cases.yaml --run --claude stand-in --jobs 1 --repeat 2 --model m --baseline";
    assert!(home.stderr(&format!("{line} --max-cost 1")).contains("2 runs to go"));
    assert!(home.stderr(line).contains("starting 2 runs"));
    assert_eq!(home.read("shop/calls").matches(r#""skillOverrides":{"pdf":"off"}"#).count(), 2);

    home.write("shop/cases.yaml", "- {prompt: hang, activates: pdf}");
    let mut run = home.command(line).stderr(std::process::Stdio::null()).spawn().unwrap();
    assert!(eventually(|| std::fs::metadata(home.path("shop/child")).is_ok_and(|file| file.len() > 0)));
    home.sealed("/bin/sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(2));
    assert!(child_has_ended(&home));
}
