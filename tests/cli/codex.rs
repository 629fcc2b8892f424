use serde_json::{Value, json};

use crate::home::Home;

fn rollout(home: &Home, id: &str, meta: Value, records: &[(&str, Value)]) {
    let head = [("session_meta", json!({"id": id, "cwd": home.path("shop"), "forked_from_id": meta}))];
    let line = |(kind, payload): &(&str, Value)| {
        format!("{}\n", json!({"timestamp": "2025-12-10T10:00:00.000Z", "type": kind, "payload": payload}))
    };
    home.write(
        &format!(".codex/sessions/2025/rollout-{id}.jsonl"),
        head.iter().chain(records).map(line).collect::<String>(),
    );
}

fn turn(id: &str) -> (&'static str, Value) {
    ("turn_context", json!({"turn_id": id, "model": "gpt"}))
}

fn exec(call: &str, command: &str) -> [(&'static str, Value); 2] {
    [
        (
            "response_item",
            json!({"type": "function_call", "name": "exec_command", "call_id": call, "arguments": json!({"cmd": command}).to_string()}),
        ),
        (
            "response_item",
            json!({"type": "function_call_output", "call_id": call, "output": "Process exited with code 0\nOutput:\ntext"}),
        ),
    ]
}

#[test]
fn reading_skill_md_is_one_activation_a_turn_unless_the_user_named_it() {
    let home = Home::new();
    let folder = home.skill_in(".agents/skills/pdf", "", &[("a.md", "")]);
    let named = json!({"type": "message", "role": "user", "content": [{"text": format!("<skill>\n<name>pdf</name>\n<path>{folder}/SKILL.md</path>")}]});
    let read = |call| exec(call, "sed -n 1,9p ~/.agents/skills/pdf/SKILL.md");
    rollout(
        &home,
        "one",
        Value::Null,
        &[&[turn("1")][..], &read("a"), &read("b"), &[turn("2"), ("response_item", named)], &read("c")].concat(),
    );
    rollout(&home, "between", json!("one"), &[]);
    rollout(&home, "two", json!("between"), &exec("d", "cat ~/.agents/skills/pdf/a.md"));
    assert_eq!(
        home.rows("events", "agent kind trigger context"),
        ["codex activation model active", "codex activation user active", "codex read null active"]
    );
}

#[cfg(unix)]
#[test]
fn a_file_that_only_codex_runs_is_used_and_its_command_counts_once() {
    let home = Home::new();
    let folder = home.skill_in(".agents/skills/pdf", "Run x.py.", &[("x.py", "")]);
    home.used(&home.link(".claude/skills/pdf", &folder), 12, &[]);
    let command = "python ~/.agents/skills/pdf/x.py";
    let item = json!({"type": "CommandExecution", "id": "other", "command": ["bash", "-lc", command], "cwd": "file:///tmp", "exit_code": 2});
    let records = [
        (
            "response_item",
            json!({"type": "custom_tool_call", "name": "exec", "call_id": "js", "input": format!("// let's go\nawait tools.exec_command({{cmd: `{command} ${{more}}`}})")}),
        ),
        ("event_msg", json!({"type": "item_completed", "item": item})),
        (
            "response_item",
            json!({"type": "custom_tool_call_output", "call_id": "js", "output": [{"text": "Script completed"}]}),
        ),
    ];
    rollout(&home, "one", Value::Null, &records);
    assert_eq!(home.rows("events --agent codex", "kind outcome"), ["run failed"]);
    assert_eq!(home.rows("files --agent claude", "file runs verdict")[1], "x.py 0 used");
    assert!(home.stdout("usage").contains("claude  codex"));
}

#[test]
fn a_script_may_keep_its_commands_in_constants_and_arrays() {
    let home = Home::new();
    let files = ["a.md", "b.md", "c.md", "d.md", "e.md", "f.md", "g.md", "h.md", "listed.md"].map(|file| (file, ""));
    let folder = json!(home.skill_in(".agents/skills/pdf", "", &files));
    let scripts = [
        format!("const dir = {folder}; await tools.exec_command({{cmd: `cat \"${{dir}}/a.md\"`}})"),
        format!("const cmd = 'cat b.md', n = 1; let workdir = {folder}; await tools.exec_command({{ cmd, workdir }})"),
        format!(
            "for (const c of ['cat c.md', 'cat d.md']) {{ await tools.exec_command({{cmd: c, workdir: {folder}}}) }}"
        ),
        "[['label', 'cat ~/.agents/skills/pdf/e.md']].map(([name, cmd]) => tools.exec_command({cmd}))".into(),
        "const command = 'cat ~/.agents/skills/pdf/f.md'; run(command)".into(),
        format!(
            "tools.exec_command({{cmd: 'cat g.md', workdir: {folder}, x: s.split(/\\[/)}}); let f = 'listed.md'; f = 'h.md'; tools.exec_command({{cmd: `cat ${{f}}`, workdir: {folder}}})"
        ),
        format!("const d = {folder} + '/sub'; tools.exec_command({{cmd: `cat ${{d}}/listed.md`}})"),
        format!("const cmd = ['cd sub', 'cat listed.md'].join(';'); tools.exec_command({{cmd, workdir: {folder}}})"),
        format!("text(['cat listed.md']); await tools.exec_command({{cmd: 'ls', workdir: {folder}}})"),
    ];
    let records = scripts.iter().enumerate().flat_map(|(call, script)| {
        let call = format!("call{call}");
        [
            ("response_item", json!({"type": "custom_tool_call", "name": "exec", "call_id": call, "input": script})),
            (
                "response_item",
                json!({"type": "custom_tool_call_output", "call_id": call, "output": "Script completed"}),
            ),
        ]
    });
    rollout(&home, "one", Value::Null, &records.collect::<Vec<_>>());
    assert_eq!(home.rows("events", "file"), ["a.md", "b.md", "c.md", "d.md", "e.md", "f.md", "g.md", "h.md"]);
}
