use serde_json::json;

use crate::home::Home;

/// A command, where `@` is the skill's folder; its exit status and output; and what it did.
const CASES: &[(&str, i32, &str, &[&str])] = &[
    ("python3 -u @/x.py in.pdf 2>&1 | tail -5", 0, "", &["run x.py unknown"]),
    ("cd @/docs; cat a.md; cd .. && ./y.sh", 0, "", &["read docs/a.md unknown", "run y.sh ok"]),
    ("(cd @ && ./x.py); ./y.sh", 0, "", &["run x.py unknown"]),
    ("S=@\nnode \"$S/z.mjs\" && sh \"${S}\"/y.sh", 0, "", &["run z.mjs ok", "run y.sh ok"]),
    ("A=ski; cat ~/.claude/${A}lls/p*/docs/{a,b}.md", 0, "", &["read docs/a.md ok", "read docs/b.md ok"]),
    ("X=1 timeout 5 env Y=2 uv run --with lib @/x.py", 3, "", &["run x.py failed"]),
    ("npx -y tsx@4 @/z.mjs --in=../.claude/skills/pdf/docs/a.md", 0, "", &["run z.mjs ok", "input docs/a.md ok"]),
    ("bash -c 'cd ../.claude/skills/pdf && python -m x'", 0, "", &["run x.py ok"]),
    ("cd @ && python3 -c 'import json, x'", 0, "", &["input x.py ok"]),
    ("PYTHONPATH=@ python3 - <<'END'\nfrom x import y\nEND", 0, "", &["input x.py ok"]),
    ("for f in @/docs/*.md; do head -n 3 \"$f\"; done", 0, "", &["read docs/a.md unknown", "read docs/b.md unknown"]),
    ("find @ -name 'a.*' | xargs -I{} cat {}", 0, "", &["read docs/a.md unknown"]),
    ("echo \"$(\"$(dirname @/x.py)\"/y.sh)\"", 0, "", &["run y.sh unknown"]),
    ("go() { sh \"$1\"; }; go @/y.sh", 0, "", &["run y.sh ok"]),
    ("grep -n x @/docs/a.md @/docs", 1, "", &["search docs/a.md ok"]),
    (
        "cp -r @/docs out && sed -i s/a/b/ @/y.sh > @/log.txt",
        0,
        "",
        &["input docs/a.md ok", "input docs/b.md ok", "edit log.txt ok", "edit y.sh ok"],
    ),
    ("ls @/y.sh; wc -l < @/y.sh; git add @/y.sh; bash -n @/y.sh; echo @/y.sh # @/x.py", 0, "", &[]),
    ("cat > notes <<'END'\npython3 @/x.py\nEND", 0, "", &[]),
    (
        "cd @ && cat gone.md && ./y.sh",
        1,
        "cat: gone.md: No such file or directory",
        &["read gone.md missing", "run y.sh refused"],
    ),
    ("@/y.sh", 126, "Permission denied", &["run y.sh refused"]),
    ("@/y.sh", 127, "y.sh: line 3: jq: command not found", &["run y.sh failed"]),
    ("false && @/x.py; PATH=@:$PATH y.sh", 0, "", &["run y.sh ok"]),
    ("$(which python3) @/x.py && op run -- node @/z.mjs", 0, "", &["run x.py ok", "run z.mjs ok"]),
    ("pnpm tsx @/z.mjs && cat @/y.sh | bash", 0, "", &["run z.mjs ok", "read y.sh unknown", "run y.sh ok"]),
    ("llm \"$(<@/docs/a.md)\"; git apply @/docs/b.md", 0, "", &["input docs/a.md unknown", "input docs/b.md ok"]),
    ("scan --rules @/docs . && prettier --write @/z.mjs", 0, "", &["input docs/a.md ok", "input docs/b.md ok"]),
    (
        "cd @; python3 -c \"p='docs/a.md'; open(p, 'w').write(open('y.sh').read())\"",
        0,
        "",
        &["edit docs/a.md ok", "input y.sh ok"],
    ),
    (
        "cd @ && perl -ne 'print if /a.b/' docs/a.md && perl -pi -e 's|a.b|c|' y.sh",
        0,
        "",
        &["input docs/a.md ok", "edit y.sh ok"],
    ),
    ("cd @ && rg --new-option 2 private.words . && uvx git+https://token:x/a/b.py", 0, "", &[]),
    ("node @/z.mjs", 1, "Cannot find module 'sharp' from '~/.claude/skills/pdf/z.mjs'", &["run z.mjs failed"]),
    ("python3 @/x.py", 127, "/bin/sh: 1: soffice: not found", &["run x.py failed"]),
    ("python3 @/x.py", 127, "bash: python3: command not found", &["run x.py refused"]),
    ("@/y.sh \"$(a <<- | b)\" '1 << (2)'", 0, "", &["run y.sh ok"]),
    (
        "rsync -avP @/y.sh out && eslint -c @/z.mjs . && npm i --prefix @/docs",
        0,
        "",
        &["input y.sh ok", "input z.mjs ok"],
    ),
    (
        "op run --env-file @/docs/a.md -- node app.js && ruby --yjit @/y.sh",
        0,
        "",
        &["input docs/a.md ok", "run y.sh ok"],
    ),
    ("@/y.sh <<'終了'\nit's\n終了", 0, "", &["run y.sh ok"]),
    ("@/y.sh && false", 1, "", &["run y.sh unknown"]),
];

fn pdf(home: &Home) -> String {
    home.skill("pdf", "", &["x.py", "y.sh", "z.mjs", "docs/a.md", "docs/b.md"].map(|file| (file, "")))
}

#[test]
fn commands_load_what_the_shell_would() {
    let home = Home::new();
    pdf(&home);
    let mut session = home.recorder("2025-12-10");
    for (index, (command, exit, output, _)) in CASES.iter().enumerate() {
        session.model = format!("case{index}");
        session.bash(
            &command.replace('@', "~/.claude/skills/pdf").replace("tsx~/.claude/skills/pdf4", "tsx@4"),
            *exit,
            output,
        );
    }
    home.save(&session);
    let events = home.rows("events", "model kind file outcome");
    for (index, (command, .., wanted)) in CASES.iter().enumerate() {
        let own: Vec<&str> = events.iter().filter_map(|event| event.strip_prefix(&format!("case{index} "))).collect();
        assert_eq!(own, *wanted, "{command}");
    }
}

#[cfg(unix)]
#[test]
fn a_command_that_path_links_into_a_skill_is_a_run() {
    let home = Home::new();
    home.link("bin/tool", &format!("{}/y.sh", pdf(&home)));
    home.save(home.recorder("2025-12-10").prompt("go").bash("tool open", 0, ""));
    assert_eq!(home.rows("events", "kind file"), ["run y.sh"]);
}

#[test]
fn a_background_run_gets_its_outcome_later() {
    let home = Home::new();
    pdf(&home);
    let mut session = home.recorder("2025-12-10");
    let call = session.call("Bash", json!({"command": "~/.claude/skills/pdf/y.sh", "run_in_background": true}));
    let notice = format!("<task-notification><tool-use-id>{call}</tool-use-id><status>failed</status>exit code 4");
    home.save(
        session
            .result(&call, "Command running in background", false, json!({}))
            .record("attachment", json!({"attachment": {"type": "queued_command", "prompt": notice}})),
    );
    assert_eq!(home.rows("events", "outcome"), ["failed"]);
}

#[test]
fn a_command_past_a_limit_is_skipped_and_the_rest_counted() {
    let home = Home::new();
    pdf(&home);
    let (mut session, run) = (home.recorder("2025-12-10"), "~/.claude/skills/pdf/y.sh");
    for command in [
        format!("{}{run}", "$(".repeat(5000)),
        format!("{run} {}", "x".repeat(2 << 20)),
        format!("f() {{ f; f; }}; f; {run}"),
        format!("{run} | {}", "(((((((((x\n]] ]] ]] ]] ]] ".repeat(3)),
        format!("{run}{}", "; cd a".repeat(20_000)),
        format!("{run}; {}", "if echo fi; then ".repeat(8_000)),
    ] {
        session.bash(&command, 0, "");
    }
    home.save(session.bash(&format!("{run} {{1..999999}}{{1..999999}}"), 0, ""));
    home.save(session.bash(&format!("{run} 99999999999999999999>x"), 0, ""));
    home.save(session.bash(&format!("{run} {} {}", "{a,".repeat(15), "x"), 0, ""));
    home.save(session.bash(&format!("{run} <<-$( (( then "), 0, ""));
    home.save(session.bash(&format!("{run} <<'\"' "), 0, ""));
    assert_eq!(home.rows("usage", "runs"), ["3"]);
    assert!(!home.stderr("usage").contains("panicked"));
    assert!(home.stderr("usage").contains("8 unparsable shell commands"));
}

#[test]
fn powershell_reads_inside_conditions_and_keeps_no_pattern() {
    let home = Home::new();
    let (folder, mut session) = (pdf(&home), home.recorder("2025-12-10"));
    session.cwd = folder;
    for command in [
        r#"$p = "docs\a.md"; if (Test-Path $p) { Get-Content $p } else { exit 1 }"#,
        r"$t = (Get-Content docs\b.md)[0..5]",
        r#"Select-String -Path y.sh -Pattern "private words.md"; Set-Content notes.md "more words.md""#,
    ] {
        let call = session.call("PowerShell", json!({"command": command}));
        session.result(&call, "", false, json!({}));
    }
    home.save(&session);
    assert_eq!(home.rows("events", "kind file"), ["read docs/a.md", "read docs/b.md", "search y.sh", "edit notes.md"]);
}
