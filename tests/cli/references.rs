use serde_json::json;

use crate::home::Home;

/// A text file, what it says, and the files that this leads to. `SKILL.md` points to the text.
const CASES: &[(&str, &str, &[&str])] = &[
    ("go.sh", "cat \"${FORM:-usual.md}\"", &["usual.md"]),
    ("go.sh", "cd \"${0%/*}\"; for f in *.sql; do psql $f; done", &["a.sql"]),
    ("go.sh", "find \"$SKILL_DIR\" -name '*.tpl'; cp -r starter out", &["deep/down/a.tpl", "starter/b.txt"]),
    ("go.py", "try: import one\nfrom . import (\n two,  # (first)\n three,\n)", &["one.py", "two.py", "three.py"]),
    ("go.py", "x = 1\nfrom . import(\n one,\n)", &["one.py"]),
    ("s/go.py", "Path(__file__).with_suffix('.json'); f'tool-{arch}'", &["s/go.json", "s/tool-arm"]),
    ("checks/all.py", "pkgutil.iter_modules(__path__)", &["checks/spelling.py"]),
    ("s/go.js", "await import(`./${verb}.js`)", &["s/deploy.js"]),
    ("tool/Cargo.toml", "[package]", &["tool/src/main.rs"]),
    ("Dockerfile", "COPY app /app", &["app/a.py"]),
    ("main.tex", "\\usepackage{house}\\input{intro}", &["house.sty", "intro.tex"]),
    ("a.md", "See [[tone]], [this](guide) and the directory \"tools\".", &["tone.md", "guide.md", "tools/b.sh"]),
    ("a.md", "Read `./<language>.md`, guides/LANG.md and `day<N>/`.", &["go.md", "guides/rust.md", "day1/b.md"]),
    ("a.md", "Do steps/01-plan.md through 03-ship.md.", &["steps/01-plan.md", "steps/02-do.md"]),
    ("go.py", "read('m/world.shp'); load('net.onnx')", &["m/world.shp", "m/world.dbf", "net.onnx", "net.onnx.data"]),
    ("a.md", "| 01 | `draft` |\n| 02 | `fact-check` |", &["actions/01-draft.md", "actions/02-fact-check.md"]),
    ("a.md", "Use `form_ja.md` or `_en.md`.", &["form_ja.md", "form_en.md"]),
    ("a.md", "Use `cards/card-dark.html` / `-light.html`.", &["cards/card-dark.html", "cards/card-light.html"]),
    ("a.md", "`l/` (plain, two-up), and l/a.md.", &["l/plain.md", "l/two-up.md", "l/a.md"]),
    ("a.md", "A stray\0 byte. Read guide.md.", &["guide.md"]),
    ("go.ps1", "$All = \"$PSScriptRoot\\library\"", &["library/web/a.txt"]),
    ("go.sh", "ls $HERE/forms", &["forms/a.txt"]),
    ("go.bat", "python %~dp0go_on.py", &["go_on.py"]),
    ("a.yaml", "form_dir: forms", &["forms/a.txt"]),
    ("a.md", "请读取forms目录下的文件, and `ROOT/more/`.", &["forms/b.txt", "more/c.txt"]),
    ("a.md", "Do `s/01.md` - `s/03.md`, then t/01.md ~ 03.md.", &["s/01.md", "s/02.md", "t/01.md", "t/02.md"]),
    (
        "a.md",
        "Search `r/**`, or r/b.md and r/c.md. Then start the self-check.",
        &["r/b.md", "r/c.md", "r/d.md", "self-check/e.py"],
    ),
    ("a.md", "Read `m/01-*` through `06-*`.", &["m/01-plan.md", "m/04-ship.md"]),
    ("a.md", "The old scripts (`net_up.sh`, etc.) work.", &["net_up.sh", "net_down.py"]),
    ("a.md", "| Schema design | `schema-` |", &["r/schema-keys.md", "r/schema-names.md"]),
    ("setup.py", "scripts = ['watch=watcher:main']", &["watcher.py"]),
    ("a.md", "Run the CaptureLesson workflow.", &["Workflows/CaptureLesson.md"]),
    ("kit/README.md", "Copy these into the project.", &["kit/starter.rb"]),
    ("agent.json", "{\"implementation\": \"conductor.py\"}", &["conductor.py"]),
    ("a.md", "Read each `*-guide.md` in turn, then all `step-*`.", &["api-guide.md", "step-1.md"]),
];

fn orphans(home: &Home) -> Vec<String> {
    home.rows("dead", "skill file")
}

#[test]
fn each_way_of_naming_a_file_spares_it_and_no_other() {
    let home = Home::new();
    for (at, (source, text, targets)) in CASES.iter().enumerate() {
        let empty = targets.iter().chain(&["spare/unrelated.csv"]).map(|file| (*file, ""));
        home.skill(&format!("case{at:02}"), source, &empty.chain([(*source, *text)]).collect::<Vec<_>>());
    }
    assert_eq!(
        orphans(&home),
        (0..CASES.len()).map(|at| format!("case{at:02} spare/unrelated.csv")).collect::<Vec<_>>()
    );
}

#[test]
fn documents_that_point_to_their_neighbours_make_no_list_of_their_folder() {
    let home = Home::new();
    for (skill, first) in [("notes", "n/one.md"), ("listed", "n/index.md")] {
        let files = [(first, "two.md and three.md"), ("n/two.md", ""), ("n/three.md", "")];
        home.skill(
            skill,
            &format!("They are in `n/`. Begin with {first}."),
            &[&files[..], &[("n/four.md", "")]].concat(),
        );
    }
    assert_eq!(orphans(&home), ["listed n/four.md"]);
}

#[test]
fn what_a_system_or_a_tool_leaves_or_looks_for_is_no_orphan() {
    let home = Home::new();
    let files =
        ["a.md", "img/Thumbs.db", "kit.egg-info/SOURCES.txt", "host.plugin.json", "routing-eval.jsonl", "POWER.md"];
    home.skill("kit", "", &files.map(|file| (file, "")));
    home.skill("set-up", "", &[("install.sh", "cp forms/start.yaml ~"), ("forms/start.yaml", "")]);
    #[cfg(unix)]
    home.write(".claude/skills/kit/a.md:Zone.Identifier", "");
    assert_eq!(orphans(&home), ["kit a.md"]);
}

#[test]
fn a_skill_within_another_leads_to_the_outer_ones_files() {
    let home = Home::new();
    home.skill_in("shop/git", "", &[("references/naming.md", ""), ("references/old.md", "")]);
    home.skill_in("shop/git/skills/branch", "Read `../../references/naming.md`.", &[]);
    assert_eq!(home.rows("dead --skills git", "file"), ["references/old.md"]);
}

#[test]
fn a_line_that_names_a_skill_may_give_its_files_by_their_stems() {
    let home = Home::new();
    home.skill("search", "", &[("cookbook/tag-filter.md", ""), ("cookbook/old-index.md", "")]);
    home.write(".claude/agents/finder.md", "| search | tag-filter |\n| other | old-index |");
    assert_eq!(orphans(&home), ["search cookbook/old-index.md"]);
}

#[test]
fn whatever_names_a_script_from_outside_spares_it() {
    let home = Home::new();
    let names = ["project", "imported", "hooked", "helper", "served", "shared", "sibling", "allowed", "listed"];
    let files = names.map(|name| format!("s/{name}.sh"));
    home.skill("kit", "", &files.iter().map(|file| (file.as_str(), "")).collect::<Vec<_>>());
    let script = |name: &str| format!("~/.claude/skills/kit/s/{name}.sh");
    home.write("shop/CLAUDE.md", format!("Run {}. See README.md.", script("project")));
    home.write("shop/README.md", script("listed"));
    home.write(".claude/CLAUDE.md", "@RULES.md");
    home.write(".claude/RULES.md", script("imported"));
    home.write("tools/stop.sh", script("hooked"));
    let settings = json!({
        "apiKeyHelper": script("helper"),
        "hooks": {"Stop": [{"hooks": [{"command": "$HOME/tools/stop.sh"}]}]},
        "permissions": {"allow": [format!("Bash({} *)", script("allowed"))]},
    });
    home.write(".claude/settings.json", settings.to_string());
    let state = json!({"mcpServers": {"kit": {"command": script("served")}}, "history": [script("listed")]});
    home.write(".claude.json", state.to_string());
    home.write(".claude/skills/_shared/common.md", "Run ../kit/s/shared.sh");
    home.skill("共通", "../kit/s/sibling.sh", &[("r/words.md", "")]);
    home.skill("tools", "", &[("s/deploy", "")]);
    home.skill("other", "Read ../共通/r/words.md. In the tools skill, run `./s/deploy`.", &[]);
    assert_eq!(orphans(&home), ["kit s/listed.sh", "kit s/allowed.sh"]);
}

#[cfg(unix)]
#[test]
fn a_link_on_the_path_spares_its_script() {
    let home = Home::new();
    home.link("bin/go", &format!("{}/go.sh", home.skill("kit", "", &[("go.sh", ""), ("old.sh", "")])));
    assert_eq!(orphans(&home), ["kit old.sh"]);
}

#[cfg(unix)]
#[test]
fn a_repository_may_install_itself_as_a_skill() {
    let home = Home::new();
    home.skill_in("shop", "", &[("old.md", "")]);
    home.link("shop/.claude/skills/shop", "../..");
    assert_eq!(orphans(&home), ["shop old.md"]);
}

#[test]
fn a_skill_that_came_after_the_sessions_is_not_to_be_turned_off() {
    let home = Home::new();
    // A file's age proves nothing.
    for name in ["idle", "new"] {
        home.skill(name, "", &[]);
    }
    home.offered(&["idle"], 10);
    let unused = crate::home::pick(home.json("dead")["unused_skills"].as_array().unwrap(), "skill advice");
    assert_eq!(unused, ["idle hide it from the model", "new too early to judge: 0 of 10 sessions"]);
}

#[test]
fn moving_a_skill_does_not_condemn_the_files_that_it_loaded() {
    let home = Home::new();
    let before = home.skill_in("shop/.claude/skills/kit", "", &[("a.md", ""), ("old.md", "")]);
    home.used(&before, 1, &["cat a.md"]);
    home.stdout("sync");
    std::fs::rename(home.path("shop/.claude/skills"), home.path(".claude/skills")).unwrap();
    assert_eq!(orphans(&home), ["kit old.md"]);
}

#[test]
fn a_build_file_keeps_the_scripts_that_it_runs_and_no_folder_that_it_checks() {
    let home = Home::new();
    home.skill_in("shop/.claude/skills/kit", "", &[("s/go.py", ""), ("s/old.py", "")]);
    home.write("shop/Makefile", "all:\n\truff check .claude/skills/kit/s/\n\t.claude/skills/kit/s/go.py");
    assert_eq!(home.rows("files kit", "file verdict")[1..], ["s/go.py indirect", "s/old.py orphan"]);
}
