//! Only a file that has passed every test is offered for removal.

use crate::home::Home;

#[test]
fn whatever_else_has_its_name_keeps_an_orphan() {
    for (file, text) in [
        (".claude/CLAUDE.md", "Look at the Old_Draft."),
        (".claude/projects/p/memory/notes.md", "old-draft has the answer"),
        ("shop/docs/plan.md", "See OLD-DRAFT."),
    ] {
        let home = Home::new();
        home.write("shop/.git/HEAD", "");
        home.skill_in("shop/.claude/skills/kit", "", &[("old-draft.md", ""), ("stale-notes.md", "")]);
        home.write(file, text);
        assert_eq!(home.stdout("dead --paths").trim(), home.path("shop/.claude/skills/kit/stale-notes.md"), "{file}");
    }
}

/// Whether `file` of the skill `kit` is offered for removal, in a checkout that also has `text` at `place`.
fn is_offered(file: &str, place: &str, text: &str) -> bool {
    let home = Home::new();
    home.write("shop/.git/HEAD", "");
    home.skill_in("shop/skills/kit", "", &[(file, "")]);
    home.skill_in("shop/skills/other", "Read tips.md.", &[("tips.md", "")]);
    home.write(&format!("shop/{place}"), text);
    home.stdout("dead kit --skills skills --paths").contains(file)
}

#[test]
fn an_ordinary_word_counts_except_in_a_skill_that_does_not_name_this_one() {
    for (place, text, expected) in [
        ("skills/kit/SKILL.md", "Mind the glossary.", false),
        ("CLAUDE.md", "Mind the glossary.", false),
        ("docs/plan.md", "Add a glossary.", false),
        ("skills/other/tips.md", "Use kit, and its glossary.", false),
        ("skills/other/tips.md", "Add a glossary.", true),
    ] {
        assert_eq!(is_offered("glossary.md", place, text), expected, "{place}: {text}");
    }
}

#[test]
fn a_skill_means_its_own_copy_only_if_it_has_one() {
    assert!(is_offered("tips.md", "skills/other/SKILL.md", "Read tips.md."));
    assert!(!is_offered("tips.md", "skills/third/SKILL.md", "Append to the target's tips.md."));
}

#[test]
fn one_named_file_does_not_make_the_rest_of_a_browsed_folder_removable() {
    let home = Home::new();
    let files = [("references/api.md", ""), ("references/limits.md", "")];
    home.skill("plural", "Read the relevant references first, above all references/api.md.", &files);
    home.skill("singular", "Load the matching reference, such as references/api.md.", &files);
    home.skill("unnamed", "Read the rule files, such as references/api.md.", &files);
    home.skill("listed", "- **References**: references/api.md and more", &files);
    assert_eq!(home.rows("dead", "file removable"), ["references/limits.md false"; 4]);
}

#[test]
fn what_a_checkout_ignores_is_still_searched_in_one_within_it() {
    let home = Home::new();
    home.write("shop/.git/HEAD", "");
    home.write("shop/.gitignore", "build\n");
    home.write("shop/build/old.md", "stale-notes");
    home.write("shop/part/.git/HEAD", "");
    home.write("shop/part/build/plan.md", "old-draft");
    let skill = home.skill_in("shop/.claude/skills/kit", "", &[("old-draft.md", ""), ("stale-notes.md", "")]);
    assert_eq!(home.stdout("dead --paths").trim(), format!("{skill}/stale-notes.md"));
}

#[test]
fn a_name_without_a_stem_is_searched_for_in_any_language() {
    let home = Home::new();
    home.skill("kit", "日本語", &[("-.md", "")]);
    assert_eq!(home.rows("dead", "file removable"), ["-.md false"]);
}

#[test]
fn a_program_that_serves_skills_keeps_the_folders_that_it_opens() {
    let code = "for path in (find('SKILL.md').parent / 'references').glob('*.md'): pass  # or examples";
    assert!(!is_offered("references/deep-dive.md", "mcp/server.py", code));
    assert!(is_offered("examples/old-order.md", "mcp/server.py", code));
    assert!(is_offered("references/deep-dive.md", "tools/validate.py", code));
}

#[test]
fn a_readme_that_says_to_use_a_file_keeps_it() {
    assert!(!is_offered("retry.tsv", "skills/kit/README.md", "For retries, use the form in `retry.tsv`."));
    assert!(!is_offered("s/crud.php", "skills/kit/README.md", "    php s/crud.php Product"));
    assert!(!is_offered("form.md", "README.md", "`skills/kit/form.md` — copy and fill in"));
    assert!(is_offered("retry.tsv", "skills/kit/README.md", "- `retry.tsv`"));
}

#[test]
fn the_only_script_stays_if_the_instructions_have_the_words_of_its_task() {
    assert!(!is_offered("make_pdf_report.py", "skills/kit/SKILL.md", "On request, make the report as a PDF."));
    assert!(is_offered("make_pdf_report.py", "skills/kit/SKILL.md", "On request, make the report."));
}

#[test]
fn what_a_test_a_script_or_a_readmes_command_uses_is_no_orphan() {
    let home = Home::new();
    home.write("shop/.git/HEAD", "");
    home.write("shop/.gitignore", "archive/\n");
    let files = [
        ("scripts/sum_rows.py", ""),
        ("tests/test_it.py", "import sum_rows"),
        ("scripts/refresh.sh", "cat data/rows.csv"),
        ("data/rows.csv", ""),
        ("start.example.txt", ""),
        ("README.md", "```\nbash scripts/refresh.sh\ncp start.example.txt start\n```\nunlinked.md has more."),
        ("mapped.md", ""),
        ("scripts/find_gaps.py", ""),
        ("SKILL.ko.md", ""),
        ("install.sh", ""),
        ("scripts/executable_go_on.py", ""),
        ("set-diagram-svg-workflow.md", ""),
        ("unlinked.md", ""),
        ("layers.md", ""),
        ("auditor.py", ""),
    ];
    home.skill_in("shop/archive/kit", "Run scripts/go_on.py. Read the set-diagram SVG steps.", &files);
    home.write("shop/archive/kit/scripts/track_prices.py", "");
    home.write("shop/README.md", "    python3 scripts/track_prices.py --init");
    home.write("shop/map.yml", "source: archive/kit/mapped.md");
    home.write("shop/tests/test_docs.py", "read(SKILLS / 'kit', 'layers.md'); import archive.kit.auditor");
    home.write("shop/archive/check.py", "run('find_gaps.py')");
    assert_eq!(
        home.rows("dead --skills archive", "file removable"),
        ["unlinked.md true", "set-diagram-svg-workflow.md false"]
    );
}

#[test]
fn an_agent_that_names_a_skills_folder_keeps_what_is_in_it() {
    let home = Home::new();
    home.skill("threats", "", &[("assets/blank-form.md", "")]);
    home.write(".claude/agents/guard.md", "Use the threats skill. Its forms are in `assets/`.");
    assert_eq!(home.stdout("dead --paths"), "");
}

#[test]
fn an_agent_that_sends_the_model_to_reference_files_keeps_them() {
    let home = Home::new();
    let skill = home.skill("ledger", "", &[("references/deep-dive.md", ""), ("assets/old-form.md", "")]);
    home.write(".claude/agents/advisor.md", "Load SKILL.md first, then reference files as needed.");
    home.write(".claude/commands/help.md", "Each skill has a SKILL.md. Asset files of the skill:");
    assert_eq!(home.stdout("dead --paths").trim(), format!("{skill}/assets/old-form.md"));
}

#[test]
fn a_numbered_file_stays_if_the_words_after_its_number_are_written() {
    let home = Home::new();
    let skill =
        home.skill("kit", "Then do the final review.", &[("steps/02-final-review.md", ""), ("steps/03-ship.md", "")]);
    assert_eq!(home.stdout("dead --paths").trim(), format!("{skill}/steps/03-ship.md"));
}

#[test]
fn a_backup_goes_though_its_original_is_named_unless_a_script_restores_it() {
    let home = Home::new();
    let files = [("go.sh", "mv \"$file.orig\" \"$file\""), ("go.sh.orig", ""), ("SKILL.md.backup.20260322", "")];
    let skill = home.skill("kit", "This SKILL.md runs go.sh.", &files);
    assert_eq!(home.stdout("dead --paths").trim(), format!("{skill}/SKILL.md.backup.20260322"));
}

#[test]
fn what_every_skill_has_and_a_script_of_the_checkout_names_is_no_orphan() {
    let home = Home::new();
    home.write("shop/.git/HEAD", "");
    home.write("shop/tools/publish.sh", "for skill in skills/*; do cat $skill/PITCH.md; done");
    home.write("shop/README.md", "In any skill, open flow.html.");
    for name in ["one", "two", "three"] {
        home.skill_in(&format!("shop/skills/{name}"), "", &[("PITCH.md", ""), ("flow.html", ""), ("stale.md", "")]);
    }
    assert_eq!(home.rows("dead --skills skills", "file"), ["stale.md"; 3]);
}

#[test]
fn an_emptied_skill_md_condemns_nothing() {
    let home = Home::new();
    home.skill("kit", "", &[("guide.md", "")]);
    home.write(".claude/skills/kit/SKILL.md", "");
    assert_eq!(home.rows("dead", "file"), [""; 0]);
}

#[test]
fn a_readmes_docs_and_a_long_name_in_another_skill_are_no_orphans() {
    let home = Home::new();
    let readme = ("README.md", "See docs/releasing.md and references/unlinked.md.");
    let files = ["docs/releasing.md", "references/unlinked.md", "references/field-name-map.md"].map(|file| (file, ""));
    home.skill("kit", "", &[&files[..], &[readme]].concat());
    home.skill("other", "Read moved/field-name-map.md.", &[]);
    assert_eq!(home.rows("dead", "file"), ["references/unlinked.md"]);
}

#[test]
fn one_word_keeps_a_folder_that_nothing_leads_to_or_a_variant() {
    let home = Home::new();
    let files =
        ["formulaires/bon.md", "card-dark.html", "card-light.html", "card-sepia.html", "templates/devis-kit.md"]
            .map(|file| (file, ""));
    let skill = home.skill("kit", "Voir les formulaires et le devis. Use card-dark.html or its light form.", &files);
    assert_eq!(home.stdout("dead --paths").trim(), format!("{skill}/card-sepia.html"));
}

#[test]
fn a_skills_checks_with_their_cases_and_results_are_no_orphans() {
    let home = Home::new();
    let files = ["examples/first-mail.md", "test-prompts.json", "results.tsv", "skill-card.md"].map(|file| (file, ""));
    let check = ("scripts/run_release_gate.py", "NEEDED = ROOT / 'examples' / 'first-mail.md'");
    home.skill("kit", "", &[&files[..], &[check]].concat());
    assert_eq!(home.rows("dead", "file"), [""; 0]);
}

#[test]
fn a_folder_that_the_instructions_only_speak_of_is_kept() {
    let home = Home::new();
    let files = [("references/cloud-services.md", ""), ("examples/old-order.md", "")];
    let skill = home.skill("kit", "Read the relevant references first. Add examples to the page.", &files);
    assert_eq!(home.stdout("dead --paths").trim(), format!("{skill}/examples/old-order.md"));
}

#[test]
fn a_file_that_prose_calls_by_its_title_or_its_place_in_a_series_is_kept() {
    let home = Home::new();
    let files = [
        "phases/phase1-data.md",
        "phases/phase2-model.md",
        "phases/phase9-old.md",
        "the-far-edge.md",
        "layout_qa.py",
        "parts/audio-mixing.md",
        "parts/intro.md",
        "ORIGINAL_README.md",
    ];
    let body = "For each phase, as in phases/phase1-data.md.\n## Phase 2\nRead The Far Edge, and run layout QA.\nparts/intro.md comes before the audio mixing part.";
    let skill = home.skill("kit", body, &files.map(|file| (file, "")));
    assert_eq!(home.stdout("dead --paths").trim(), format!("{skill}/phases/phase9-old.md"));
}

#[test]
fn the_only_files_of_a_sort_that_the_instructions_expect_are_kept() {
    let home = Home::new();
    let body = "Run `scripts/titles.sh`, and use the provided template.";
    let files = [("scripts/word_gen.py", ""), ("assets/trial_template.md", "")];
    home.skill("kit", body, &files);
    let whole = home.skill("whole", body, &[files[0], ("scripts/titles.sh", "")]);
    assert_eq!(home.stdout("dead --paths").trim(), format!("{whole}/scripts/word_gen.py"));
}

#[test]
fn what_a_test_imports_is_support() {
    let home = Home::new();
    home.skill("kit", "", &[("scripts/test_all.py", "from logger import log"), ("scripts/logger.py", "")]);
    assert_eq!(home.rows("dead", "file"), [""; 0]);
}

#[cfg(unix)]
proptest::proptest! {
    #![proptest_config(crate::home::seeded(40))]
    #[test]
    fn no_path_that_is_offered_resolves_outside_its_skill(entries in proptest::collection::vec((0..6usize, 0..4usize, 0..9usize), 1..12)) {
        let home = Home::new();
        let (folders, skill) = (["", "a/", "a/b/", "c/"], home.skill("kit", "", &[("sure-orphan.md", "")]));
        home.skill("other", "Read used-page.md.", &[("used-page.md", "")]);
        home.write("documents/tax-return.md", "");
        let targets = ["documents", "documents/tax-return.md", ".claude/skills/other", ".claude/skills/other/used-page.md", ".claude/skills/kit/a", ".claude/skills/kit/c", ".claude/skills", "gone", "."];
        for (at, (kind, folder, target)) in entries.into_iter().enumerate() {
            let (folder, target) = (format!("{skill}/{}", folders[folder]), home.path(targets[target]));
            // An entry may clash with an earlier one, which leaves one fewer.
            let _ = std::fs::create_dir_all(&folder).and_then(|()| match kind {
                0 | 1 => std::os::unix::fs::symlink(target, format!("{folder}{}", ["b", "c"][kind])),
                2 => std::os::unix::fs::symlink(target, format!("{folder}linked-{at}.md")),
                3 => std::fs::hard_link(home.path("documents/tax-return.md"), format!("{folder}twin-{at}.md")),
                _ => std::fs::File::create(format!("{folder}file-{at}.md"))?.set_modified(std::time::UNIX_EPOCH),
            });
        }
        for path in home.stdout("dead kit --paths").lines() {
            let about = std::fs::symlink_metadata(path).unwrap();
            proptest::prop_assert!(about.is_file() && !skillstats::disk::has_hard_links(&about), "{path}");
            proptest::prop_assert!(std::fs::canonicalize(path).unwrap().starts_with(&skill), "{path}");
        }
    }
}
