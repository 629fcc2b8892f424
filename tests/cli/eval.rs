use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::home::{Home, eventually};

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
    let script = "#!/bin/sh\nprompt=$(/bin/cat)\necho \"$*\" >> calls\n\
        while [ $# -gt 0 ]; do case $1 in\n--settings) /bin/cat \"$2\" >> given ;;\n\
        --add-dir) /bin/cat \"$2\"/.claude/skills/*/SKILL.md >> given ;;\n--plugin-dir) /bin/ls \"$2/skills\" >> given ;;\nesac; shift; done\ncase $prompt in\n\
        hang) /bin/sleep 600 & echo $! > child; wait ;;\ncrash) echo boom >&2; exit 3 ;;\ngarbage) echo '{{{ nonsense' ;;\n*) /bin/cat fires ;;\nesac\n";
    std::fs::set_permissions(home.write("bin/stand-in", script), PermissionsExt::from_mode(0o755)).unwrap();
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
    assert!(
        rows.len() == wanted.len() && rows.iter().zip(wanted).all(|(row, start)| row.starts_with(start)),
        "{rows:?}"
    );
    assert!(child_has_ended(&home));
    assert!(home.read("shop/calls").contains("--tools Skill,Read,Glob,Grep --allowedTools"));
}

#[test]
fn recording_stops_at_the_cost_limit_or_an_interrupt_and_resumes() {
    let home = Home::new();
    client(&home);
    home.skill("pdf", "", &[]);
    home.write("shop/cases.yaml", "- {prompt: a, activates: pdf}");
    let line = "eval cases.yaml --run --claude stand-in --jobs 1 --repeat 2 --model m --baseline";
    assert!(home.stderr(&format!("{line} --max-cost 1")).contains("2 runs to go"));
    assert!(home.stderr(line).contains("starting 2 runs"));
    assert_eq!(home.read("shop/given").matches(r#""skillOverrides":{"pdf":"off"}"#).count(), 2);

    home.write("shop/cases.yaml", "- {prompt: hang, activates: pdf}");
    let mut run = home.command(line).stderr(std::process::Stdio::null()).spawn().unwrap();
    assert!(eventually(|| std::fs::metadata(home.path("shop/child")).is_ok_and(|file| file.len() > 0)));
    home.sealed("/bin/sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(2));
    assert!(child_has_ended(&home));
}

#[test]
fn only_the_named_tools_may_run_and_the_users_sign_in_stays() {
    let home = Home::new();
    client(&home);
    home.skill("pdf", "INSTALLED", &[]);
    home.write(
        ".claude/settings.json",
        r#"{"apiKeyHelper": "key.sh", "permissions": {"defaultMode": "bypassPermissions", "allow": ["Bash"]}}"#,
    );
    home.write("shop/cases.yaml", "- {prompt: a, activates: pdf}");
    let line = "eval cases.yaml --run --claude stand-in --allow-tool 'Bash(python3:*)'";
    home.stdout(line);
    let (call, given) = (home.read("shop/calls"), home.read("shop/given"));
    let policy = r#"{"allowManagedPermissionRulesOnly":true,"permissions":{"allow":["Skill","Read","Glob","Grep","Bash(python3:*)"]}}"#;
    assert!(
        call.contains(policy)
            && call.contains("--permission-mode dontAsk --setting-sources project")
            && !call.contains("key.sh")
    );
    assert!(
        given.contains("INSTALLED")
            && given.contains("key.sh")
            && !given.contains("bypass")
            && !given.contains("\"Bash\"")
    );

    home.write("managed/managed-settings.json", "{}");
    home.write("shop/.claude/settings.json", r#"{"permissions": {"allow": ["Bash(rm:*)"]}}"#);
    home.assert_fails(line, "allows Bash(rm:*)");
}

#[test]
fn the_skill_under_test_reaches_the_client_and_an_edit_makes_its_runs_stale() {
    let home = Home::new();
    client(&home);
    home.skill("pdf", "INSTALLED", &[]);
    home.skill_in("shop/skills/pdf", "FIRST", &[]);
    home.write("shop/cases.yaml", "- {prompt: a, activates: pdf}");
    let line = "eval cases.yaml --runs runs --claude stand-in";
    assert!(home.stderr(&format!("{line} --run --repeat 2")).contains("starting 2 runs"));
    assert!(home.read("shop/given").contains("FIRST") && !home.read("shop/given").contains("INSTALLED"));
    assert!(home.stderr(&format!("{line} --run")).contains("starting 0 runs"));

    home.skill_in("shop/skills/pdf", "SECOND", &[]);
    assert!(home.stderr(line).contains("stale"));
    home.write("shop/fires", stream(None, "pdf"));
    assert_eq!(home.rows(&format!("{line} --run"), "status runs stale"), ["fail 1 false"]);
    assert_eq!(home.json(&format!("{line} --compare runs/earlier/1"))["regressions"][0]["now"], "fail");
    assert!(home.stdout(&format!("{line} --format github")).starts_with("::error file=cases.yaml,line=1,title=a-"));
}

#[test]
fn a_plugin_is_handed_over_and_its_baseline_lacks_the_skill() {
    let home = Home::new();
    client(&home);
    home.write("shop/kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    ["pdf", "sheets"].iter().for_each(|name| drop(home.skill_in(&format!("shop/kit/skills/{name}"), "", &[])));
    home.write("shop/kit/evals/cases.yaml", "- {prompt: a, activates: pdf}");
    home.stdout("eval kit/evals/cases.yaml --run --baseline --jobs 1 --claude stand-in");
    assert_eq!(["pdf\n", "sheets\n"].map(|name| home.read("shop/given").matches(name).count()), [1, 2]);
}

#[test]
fn a_skill_that_failed_to_load_or_is_unannounced_is_told_from_one_that_is_absent() {
    let home = Home::new();
    for (name, fields) in [("quiet", "user-invocable: false"), ("rusty", "paths: ['*.rs']"), ("pdf", "name: forms")] {
        home.write(&format!(".claude/skills/{name}/SKILL.md"), format!("---\ndescription: x\n{fields}\n---\n"));
    }
    home.write("shop/cases.yaml", "- {name: a, prompt: a, activates: forms, not_activates: [quiet, rusty]}\n- {name: b, prompt: b, activates: pdf}");
    let failed = stream(Some("pdf"), "pdf").replacen(
        r#""content":"ok""#,
        r#""content":"Unknown skill: pdf","is_error":true"#,
        1,
    );
    home.write("shop/runs/a.0.jsonl", stream(Some("pdf"), "pdf"));
    home.write("shop/runs/b.0.jsonl", &failed);
    let problem = r#"error ["pdf was chosen and failed to load (Unknown skill: pdf)"]"#;
    assert_eq!(home.rows("eval cases.yaml --runs runs", "status problems"), ["pass []", problem]);
    home.write("shop/evals/b/prompt.md", "Do it.");
    home.write("shop/evals/b/graders/a.md", "---\ntype: tool_used\ntool: Skill\ninput_match: pdf\n---");
    assert_eq!(home.rows("eval evals --runs runs", "status problems"), [problem]);
}

#[test]
fn errors_and_output_tokens_have_limits() {
    let home = Home::new();
    let log = stream(Some("pdf"), "pdf").replace(r#""tool_use_id":"b""#, r#""tool_use_id":"b","is_error":true"#);
    home.write("shop/runs/a.0.jsonl", log.replace(r#""input_tokens":7"#, r#""output_tokens":50"#));
    for (limits, status) in
        [("max_errors: 1, max_output_tokens: 50", "pass"), ("max_errors: 0", "fail"), ("max_output_tokens: 49", "fail")]
    {
        home.write("shop/cases.yaml", format!("- {{name: a, prompt: a, {limits}}}"));
        assert_eq!(
            home.rows("eval cases.yaml --runs runs", "status tool_errors output_tokens"),
            [format!("{status} 1 50")]
        );
    }
}

#[test]
fn promptfoos_templates_are_filled_in_or_refused() {
    let home = Home::new();
    client(&home);
    home.write("shop/note.txt", "from a file\n");
    let config = |test: &str| {
        let start = "prompts: ['{{ w | upper }} {{ n }}']\ndefaultTest: {vars: {n: true}, assert: [{type: contains, value: never}]}";
        home.write("shop/p.yaml", format!("{start}\ntests:\n- {{options: {{disableDefaultAsserts: true}}, {test}}}"))
    };
    let line = "eval p.yaml --run --claude stand-in";
    for (test, saying) in [
        ("vars: {n: 1}", "cannot fill in"),
        ("vars: {w: 'file://a.py'}", "only text files"),
        ("vars: {w: a}, threshold: 0.5", "`threshold`"),
    ] {
        config(test);
        home.assert_fails(line, saying);
    }
    assert!(!home.has("shop/calls"));
    config(
        "vars: {w: [form, 'file://note.txt']}, assert: [{type: not-icontains, value: '{{w}}'}, {type: skill-used, value: {name: other, max: 2}}]",
    );
    assert_eq!(home.rows(line, "prompt status"), ["FORM true fail", "FROM A FILE true pass"]);
}

#[test]
fn the_budget_is_shared_among_the_runs_under_way() {
    let home = Home::new();
    client(&home);
    home.write("shop/cases.yaml", "- {prompt: a, not_activates: other}");
    let result = home.json("eval cases.yaml --run --claude stand-in --jobs 3 --repeat 9 --max-cost 1.5");
    assert_eq!(result["variants"][0]["cost_usd"], 1.5);
    assert_eq!(home.read("shop/calls").matches("--max-budget-usd 0.5000").count(), 3);
}

#[test]
fn a_failure_is_named_and_a_check_that_cannot_fail_gets_a_warning() {
    let home = Home::new();
    home.skill("pdf", "", &[("forms.md", "")]);
    home.write("shop/runs/fill.0.jsonl", stream(Some("pdf"), "pdf"));
    home.write(
        "shop/cases.yaml",
        "cases:\n- name: fill\n  prompt: x\n  activates: pdf\n  not_reads: [forms.md, froms.md]\n",
    );
    assert!(home.stdout("eval cases.yaml --runs runs").contains("fail (forms.md was read 1 time)"));
    let warnings = home.stderr("eval cases.yaml --runs runs");
    assert!(warnings.contains("`froms.md`") && !warnings.contains("`forms.md`"), "{warnings}");
}
