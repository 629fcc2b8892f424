use crate::home::Home;

#[test]
fn what_the_client_accepts_is_no_problem() {
    let home = Home::new();
    home.write(
        ".claude/skills/colon/SKILL.md",
        "\u{feff}---\r\nname: colon\r\ndescription: Use when: asked\r\nargument-hint: [a] or [b]\r\n---\r\nGo.\r\n",
    );
    home.skill("links", "[x](url), [a]({baseDir}/a.md#top), [y](src/app.py). Create `references/new.md`.\n```md\n[x](references/no.md)\n```", &[("a.md", "")]);
    assert_eq!(home.rows("lint", "rule severity"), ["invalid-yaml note"]);
    assert_eq!((home.status("lint --strict"), home.status("lint ../.claude --profile spec")), (0, 1));
}

#[cfg(unix)]
#[test]
fn every_rule_finds_its_fault_once() {
    use serde_json::json;
    use skillstats::lint::RULES;

    let home = Home::new();
    let token = ["ghp_", "Zq7Lm2Xv9Rt4Bn6Kd1Wp8Hs3Jf5Gc0YuAeIo"].concat();
    let front = |name: &str, fields: &str| {
        home.write(&format!(".claude/skills/{name}/SKILL.md"), format!("---\n{fields}\n---\nGo."))
    };
    home.write(".claude/skills/missing-frontmatter/SKILL.md", "Go.");
    front("invalid-yaml", "description: \"open\n  - [");
    front("missing-description", "license: MIT");
    front("Invalid-name", "name: Invalid-name\ndescription: x");
    front("name-mismatch", "name: other\ndescription: x");
    front("long-description", &format!("description: {}", "x".repeat(1600)));
    front("long-compatibility", &format!("description: x\ncompatibility: {}", "x".repeat(501)));
    front("unknown-field", "descripton: x");
    front("invalid-value", "description: x\nuser-invocable: maybe");
    front("broad-allowed-tools", "description: x\nallowed-tools: Read, Bash");
    front("excused", "description: x\nallowed-tools: Bash\nmetadata:\n  skillstats-ignore: broad-allowed-tools");
    front("cut-description", "description: Fixes issue #12 and others like it");
    front("no-break-space", "description: x\nname:\u{a0}no-break-space");
    front("not-invocable", "description: x\nuser-invocable: false\ndisable-model-invocation: true");
    home.skill("live-example", "For example:\n\n```md\nStatus: !`git status`\n```", &[]);
    home.skill("long-body", &"line\n".repeat(501), &[]);
    home.skill("broken-reference", "Read [it](references/gone.md).", &[]);
    home.skill("wrong-case-reference", "Read [it](FORMS.md).", &[("forms.md", "")]);
    home.skill("nested-reference", "Read a.md.", &[("a.md", "Read b.md."), ("b.md", "")]);
    home.skill("orphan-file", "", &[("a.md", "")]);
    home.skill("not-executable", "```bash\n./go.sh now\n```", &[("go.sh", "")]);
    home.skill("home-path", "Read /Users/kim/notes.md.", &[]);
    home.skill("possible-secret", &format!("Use {token}."), &[]);
    home.link(".claude/skills/broken-symlink", "nowhere");
    home.skill("group/not-loadable", "", &[]);
    home.skill("shadowed-skill", "", &[]);
    home.skill_in("shop/.claude/skills/shadowed-skill", "", &[]);
    let (missing, large) =
        (home.skill("missing-file", "", &[]), home.skill("too-large-file", "See a.md.", &[("a.md", "")]));
    home.skill("failing-script", "Run go.sh.", &[("go.sh", "")]);
    let mut session = home.recorder("2025-12-10");
    session.refused("Read", json!({"file_path": format!("{missing}/a.md")}), "File does not exist.");
    session.refused("Read", json!({"file_path": format!("{large}/a.md")}), "exceeds maximum allowed size");
    home.save(session.bash("sh ~/.claude/skills/failing-script/go.sh", 1, "").bash(
        "sh ~/.claude/skills/failing-script/go.sh",
        1,
        "",
    ));

    let mut found = home.rows("lint --context-window 1000", "rule skill");
    let mut wanted: Vec<String> = RULES.iter().map(|rule| format!("{0} {0}", rule.name)).collect();
    found.iter_mut().for_each(|row| {
        *row = row.to_lowercase().replace(" (shop)", "").replace("budget ", "budget listing-over-budget")
    });
    found.sort();
    wanted.sort();
    assert_eq!(found, wanted);
    for format in ["table", "json", "github", "sarif"] {
        let text = home.stdout(&format!("lint --format {format}"));
        assert!(text.contains("possible-secret") && !text.contains(&token), "{format}");
    }
    assert!(!home.stdout("lint --ignore orphan-file,long-body:long-body").contains("orphan-file]"));
    home.assert_fails("lint --explain orphan", "Did you mean `orphan-file`?");
}

#[test]
fn a_broken_pointer_is_found_however_it_is_written() {
    let home = Home::new();
    let bodies = [
        "[a](references/a\\_b.md)",
        "[a](references/a(1).md)",
        "[a](references/a.md\t'A')",
        "[a]\n\n[a]: <references/a b.md>",
        "```sh\npython \"${CLAUDE_SKILL_DIR}/scripts/a.py\"\n```",
    ];
    for (at, body) in bodies.iter().enumerate() {
        home.skill(&format!("case{at}"), body, &[("scripts/README.md", "")]);
    }
    assert_eq!(home.rows("lint", "rule"), ["broken-reference"; 5]);
}

#[test]
fn a_snippet_holds_nothing_but_the_fault() {
    let home = Home::new();
    home.skill("pdf", "PASSWORD=hunter2 psql -f /home/mrossi/q.sql [a](references/gone.md)", &[]);
    let printed = home.stdout("lint --all");
    assert!(printed.contains("/home/mrossi/q.sql") && printed.contains("gone.md") && !printed.contains("hunter2"));
}

#[test]
fn a_home_path_is_found_with_either_separator() {
    let home = Home::new();
    for (at, path) in [r"C:\Users/mrossi/a", r"C:/Users\mrossi\a", r"\home\mrossi\a"].iter().enumerate() {
        home.skill(&format!("case{at}"), path, &[]);
    }
    assert_eq!(home.rows("lint", "rule"), ["home-path"; 3]);
}

#[test]
fn a_file_that_is_an_example_gone_or_anothers_is_not_called_broken() {
    let home = Home::new();
    let bodies = [
        "- Examples: `references/a.md` for rules,\n  `references/b.md` for terms",
        "The old `references/probe.md` was retired.",
        "Set baseDir to the app's folder. Edit `{baseDir}/entry.tsx`.",
        "### 7. GUIDE.md\nEach `.claude/skills/*/SKILL.md` is checked.",
    ];
    for (at, body) in bodies.iter().enumerate() {
        home.skill(
            &format!("case{at}"),
            &format!("{body}\n\nRead references/guide.md."),
            &[("references/guide.md", "")],
        );
    }
    assert_eq!(home.rows("lint", "skill rule"), [""; 0]);
}

#[test]
fn a_copied_page_a_record_and_a_signed_address_raise_no_warning() {
    let home = Home::new();
    let signed = ["https://files.test/a?X-Amz-Credential=", "AKIA", "TQ7MBOFCE5NXH67Z"].concat();
    let files = [
        ("references/site/docs/themes/page.md", "See [rules](rules.md)."),
        ("references/guide.md", "See [more](more.html). Read PRODUCT.md in the project."),
        ("references/product.md", signed.as_str()),
    ];
    let body = "Read references/guide.md, references/product.md and references/site/docs/themes/page.md.\n\
        Checked 2026-07-31 on `/Users/ada/papers/a.pdf`.";
    home.skill("kit", body, &files);
    assert_eq!(home.status("lint --strict"), 0, "{}", home.stdout("lint"));
}

#[test]
fn the_skills_that_tests_use_are_checked_only_when_named() {
    let home = Home::new();
    home.skill_in("shop/skills/kit", "", &[]);
    home.skill_in("shop/tests/fixtures/rotten", "[gone](references/gone.md)", &[]);
    assert_eq!(home.rows("lint .", "rule"), [""; 0]);
    assert_eq!(home.rows("lint tests/fixtures", "rule"), ["broken-reference"]);
}

#[test]
fn a_template_a_sample_and_a_tree_of_outputs_raise_no_warning() {
    let home = Home::new();
    let report = format!("```\nError: no key in /Users/mrossi/app\n```\nIt finds AKIA{}.", "Q7RZP2XWM4TBK9LD");
    home.skill_in("shop/skills/secret-scanner", &report, &[]);
    home.write("shop/templates/starter/skills/blank/SKILL.md", "No frontmatter yet.");
    let key = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC...";
    let guide = format!("A good skill says: see [forms](references/forms.md).\n{key}");
    let body = "Read references/guide.md. Generate these:\n\n```\nwiki/\n└── intro.md\n```\n\n[Intro](./intro.md)";
    home.skill_in("shop/skills/kit", body, &[("references/guide.md", &guide)]);
    assert_eq!(home.status("lint . --strict"), 0, "{}", home.stdout("lint ."));
    assert_eq!(home.status("lint templates/starter"), 1);
}

#[test]
fn a_script_that_the_instructions_make_executable_and_a_link_in_a_sample_page_are_sound() {
    let home = Home::new();
    let page = "```markdown\n```sh\nls\n```\n[Next](./next-guide.md)\n```";
    home.skill("kit", &format!("```sh\nchmod +x go.sh\n./go.sh\n```\n{page}"), &[("go.sh", "")]);
    assert_eq!(home.rows("lint", "rule"), [""; 0]);
}

#[test]
fn a_skill_that_an_installer_moves_a_form_and_a_services_home_are_only_notes() {
    let home = Home::new();
    home.skill_in("shop/law/privacy", "", &[]);
    let form = "- Name: [Its name]\n- Kind: [Its kind]\n- [part.md](./part-one.md) - [Description]";
    let brought = "Default path of your word list: `${CLAUDE_SKILL_DIR}/data/words.txt`";
    let service = "```sh\nuseradd -m scanner\ncp key /home/scanner/.ssh/\n```";
    home.skill_in("shop/code/kit", &format!("See [privacy](../privacy/SKILL.md).\n{form}\n{service}\n{brought}"), &[]);
    assert_eq!(home.rows("lint .", "severity"), ["note"; 4]);
}

#[test]
fn a_plugin_that_picks_its_skills_may_leave_others_out() {
    let home = Home::new();
    ["a/one", "a/two", "b/three"]
        .iter()
        .for_each(|name| drop(home.skill_in(&format!("shop/kit/skills/{name}"), "", &[])));
    home.write("shop/kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    assert_eq!(home.rows("lint kit", "rule"), ["not-loadable"; 3]);
    home.write(
        "shop/kit/.claude-plugin/plugin.json",
        r#"{"name": "kit", "skills": ["./skills/a/one", "./skills/a/two"]}"#,
    );
    assert_eq!(home.rows("lint kit", "rule"), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_manifest_that_is_a_broken_link_is_an_error_and_its_files_stay() {
    let home = Home::new();
    let folder = home.skill("kit", "", &[("old-draft.md", "")]);
    std::fs::remove_file(format!("{folder}/SKILL.md")).unwrap();
    home.link(".claude/skills/kit/SKILL.md", &home.path("gone/SKILL.md"));
    for line in ["lint", "lint ../.claude/skills", "lint ../.claude/skills/kit"] {
        assert_eq!(home.rows(line, "skill rule severity"), ["kit broken-symlink error"], "{line}");
    }
    assert!(home.rows("tidy", "target").is_empty());
}
