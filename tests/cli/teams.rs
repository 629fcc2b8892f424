use std::fs;

use crate::home::Home;

#[test]
fn a_team_adds_up_and_nothing_counts_twice() {
    let (repository, files) = (Home::new(), [("a.md", ""), ("b.md", "")]);
    let shared = repository.path("shop/exports");
    for (machine, commands) in [("one", &["cat a.md"][..]), ("two", &[])] {
        let home = Home::new();
        home.used(&home.skill("kit", "See a.md and b.md.", &files), 6, commands);
        for name in [machine, machine, &format!("{machine}-again")] {
            home.stdout(&format!("export \"{shared}\" --machine {name}"));
        }
        // Exporting less than before takes nothing away.
        fs::remove_dir_all(home.path(".claude/projects")).unwrap();
        home.stdout(&format!("export \"{shared}\" --machine {machine} --no-history"));
    }
    assert_eq!(repository.rows("usage --from exports --from exports", "skill activations reads"), ["kit 12 6"]);
    assert_eq!(repository.rows("dead --from exports", "file verdict chances"), ["b.md ignored 12"]);
    for table in ["events", "sessions", "skills", "files", "links"] {
        assert!(
            !repository.stdout(&format!("query 'SELECT * FROM {table}' --from exports --json")).contains("zoë"),
            "{table}"
        );
    }
    repository.skill_in("shop/skills/kit", "See a.md, b.md and new.md.", &[files[0], files[1], ("new.md", "")]);
    assert_eq!(
        repository.rows("files --from exports --skills skills", "file verdict"),
        ["SKILL.md used", "a.md used", "b.md ignored", "new.md unproven"]
    );
    assert_eq!(repository.status("dead --from exports --skills skills --check"), 1);
    repository.assert_fails("usage --from skills", "holds no exports");
}

#[test]
fn an_export_condemns_no_file_that_its_machine_knows_to_be_alive() {
    let (home, repository) = (Home::new(), Home::new());
    let files = [("early.md", ""), ("hook.sh", ""), ("old.md", "")];
    let (folder, mut early) = (home.skill("kit", "", &files), home.recorder("2025-10-01"));
    home.save(early.read(&format!("{folder}/early.md"), "a", None));
    home.used(&folder, 10, &[]);
    home.write(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [{"command": "~/.claude/skills/kit/hook.sh"}]}]}}"#,
    );
    home.stdout(&format!("export \"{}\" --since 2025-12-01", repository.path("shop/exports")));
    repository.skill_in("shop/skills/kit", "", &files);
    for line in ["dead --from exports", "dead --from exports --skills skills"] {
        assert_eq!(repository.rows(line, "file"), ["old.md"], "{line}");
    }
}

#[cfg(unix)]
#[test]
fn an_event_whose_skill_got_another_id_is_exported_once() {
    let home = Home::new();
    let folder = home.skill_in("dev/skills/kit", "", &[("a.md", "")]);
    home.used(&folder, 1, &["cat a.md"]);
    home.stdout("export exports");
    home.link(".claude/skills/kit", &folder);
    home.stdout("export exports");
    assert_eq!(home.rows("events --from exports", "kind"), ["activation", "read"]);
}

#[test]
fn a_window_does_not_change_the_advice_on_an_unused_skill() {
    let (home, repository) = (Home::new(), Home::new());
    home.skill("idle", "", &[]);
    for day in 10..=20 {
        home.save(
            home.recorder(&format!("2025-12-{day}")).listing(&[("idle".into(), "Does a job.".into())]).reply("Done."),
        );
    }
    home.stdout(&format!("export \"{}\"", repository.path("shop/exports")));
    let unused = repository.json("dead --from exports --since 2025-12-19")["unused_skills"].take();
    assert_eq!(crate::home::pick(unused.as_array().unwrap(), "chances advice"), ["11 hide it from the model"]);
}

#[test]
fn each_machine_has_its_own_uses_files_and_listing() {
    let lead = Home::new();
    for (machine, files, offered) in
        [("one", &[("old.md", "")][..], &["kit"][..]), ("two", &[], &["kit", "other", "third"])]
    {
        let home = Home::new();
        home.used(&home.skill("kit", "", files), offered.len(), &[]);
        home.offered(offered, 1);
        home.stdout(&format!("export \"{}\" --machine {machine}", lead.path("shop/team")));
    }
    assert_eq!(lead.rows("dead --from team", "file machines"), ["old.md one"]);
    let report = lead.json("report --from team --week 2025-W50");
    let machines = report["machines"].as_array().unwrap();
    assert_eq!(crate::home::pick(machines, "machine sessions activations"), ["one 2 1", "two 4 3"]);
    assert!(machines.iter().all(|machine| machine["last_export"].is_string()));
    assert!(machines[0]["listing"]["tokens"].as_u64() < machines[1]["listing"]["tokens"].as_u64());
    assert_eq!(
        (&report["listing"]["machine"], &report["listing"]["tokens"]),
        (&"two".into(), &machines[1]["listing"]["tokens"])
    );
    assert!(lead.stdout("report --from team --week 2025-W50 -o -").contains("two 3, one 1"));
}

#[test]
fn a_used_skill_is_not_idle_in_a_filtered_or_incomplete_export() {
    let home = Home::new();
    let mut early = home.recorder("2025-10-01");
    home.save(early.chosen("rare", &home.skill("rare", "", &[]), 300).reply("Done."));
    home.used(&home.skill("daily", "", &[]), 1, &[]);
    home.skill("idle", "", &[]);
    home.offered(&["rare", "idle"], 10);
    home.stdout("export recent --since 2025-11-01");
    assert_eq!(home.rows("tidy --from recent", "target"), ["idle"]);
    home.stdout("export whole --machine one");
    assert_eq!(home.rows("tidy --from whole", "target"), ["idle"]);
    for lost in ["shop/whole/v1/events/machine=one/month=2025-10", "shop/whole/v1/events"] {
        fs::remove_dir_all(home.path(lost)).unwrap();
        assert!(home.rows("tidy --from whole", "target").is_empty());
        assert!(home.stderr("usage --from whole").contains("lacks some of its events"));
    }
    home.assert_fails("hook install --export whole --project shop", "takes no filters");
}

#[test]
fn an_export_of_one_project_names_no_folder_above_another() {
    let home = Home::new();
    home.used(&home.skill("helper", "", &[]), 1, &[]);
    home.write("acme/CLAUDE.md", "Use the helper skill.");
    home.write("acme/app/.git/HEAD", "");
    let mut elsewhere = home.recorder("2025-12-11");
    elsewhere.cwd = home.path("acme/app");
    home.save(elsewhere.reply("Done."));
    home.stdout("export part --project shop");
    assert_eq!(home.rows("query 'SELECT source FROM mentions' --from part", "source"), ["another project"]);
}
