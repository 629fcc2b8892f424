//! Times every command on generated homes, beside the tools that people use instead.
//!
//! `cargo bench [-- GROUP...]`. `RG` and `CCUSAGE` give the paths of those peers. It needs GNU time
//! and about 13 GB under `target/tmp`, where the homes are kept for the next run.

mod generate;
mod other_agents;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

const BINARY: &str = env!("CARGO_BIN_EXE_skillstats");
const RUNS: usize = 5;
const PATTERN: &str = r#""name":"Skill","input":[{]"skill":"[^"]*""#;

struct Home(&'static str, PathBuf);

impl Home {
    fn new(name: &'static str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<Self> {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("speed").join(name.replace(' ', "-"));
        if !path.join("complete").exists() {
            fs::create_dir_all(&path)?;
            fill(&path)?;
            fs::write(path.join("complete"), "")?;
        }
        Ok(Self(name, path))
    }

    /// Prints the median time and the peak memory, after one run that warms the page cache.
    fn measure(&self, label: &str, program: &str, arguments: &[&str], is_first_run: bool) -> Result<()> {
        let (history, peak, mut runs) = (self.1.join("history"), self.1.join("peak"), Vec::new());
        for _ in 0..=RUNS {
            if is_first_run && history.exists() {
                fs::remove_dir_all(&history)?;
            }
            let mut command = Command::new("/usr/bin/time");
            command.args(["-f", "%M", "-o"]).arg(&peak).arg(program).args(arguments).current_dir(&self.1).env_clear();
            command.envs([
                ("HOME", &self.1),
                ("SKILLSTATS_HOME", &history),
                ("SKILLSTATS_MANAGED_DIR", &self.1.join("managed")),
                ("PATH", &self.1.join("bin")),
            ]);
            let started = Instant::now();
            let output = command.stdout(Stdio::null()).output()?;
            ensure!(output.status.success(), "{label}: {}", String::from_utf8_lossy(&output.stderr));
            runs.push((started.elapsed(), fs::read_to_string(&peak)?.trim().parse::<u64>()? / 1024));
        }
        runs[1..].sort();
        let (seconds, megabytes) =
            (runs[1 + RUNS / 2].0.as_secs_f64(), runs[1..].iter().map(|run| run.1).max().unwrap_or(0));
        Ok(writeln!(std::io::stdout(), "| {} | {label} | {seconds:.3} | {megabytes} |", self.0)?)
    }

    fn first_run(&self) -> Result<()> {
        self.measure("`usage`, first run", BINARY, &["usage"], true)
    }

    fn time(&self, lines: &[&str]) -> Result<()> {
        lines.iter().try_for_each(|line| {
            self.measure(&format!("`{line}`"), BINARY, &line.split(' ').collect::<Vec<_>>(), false)
        })
    }

    fn peers(&self) -> Result<()> {
        let pipeline = "/usr/bin/find .claude/projects -name '*.jsonl' -print0 | /usr/bin/xargs -0 /bin/grep -ho \"$0\" | /usr/bin/sort | /usr/bin/uniq -c";
        self.measure("grep pipeline", "/bin/sh", &["-c", pipeline, &PATTERN.replace("[{]", "{")], false)?;
        let peers = [
            ("RG", "ripgrep", ["-uu", "-oIN", PATTERN, ".claude/projects"]),
            ("CCUSAGE", "ccusage", ["claude", "daily", "--offline", "--json"]),
        ];
        peers.iter().try_for_each(|(variable, label, arguments)| {
            std::env::var(variable).map_or(Ok(()), |path| self.measure(label, &path, arguments, false))
        })
    }
}

fn main() -> Result<()> {
    let asked: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wants = |group: &str| asked.is_empty() || asked.iter().any(|asked| asked == group);
    writeln!(std::io::stdout(), "| Input | Command | Seconds | Peak MB |\n| --- | --- | --: | --: |")?;
    if wants("scan") {
        let large = Home::new("2 GB", |home| generate::claude(home, 2_000))?;
        large.first_run()?;
        large.time(&["usage"])?;
        large.peers()?;
        large.time(&[
            "files",
            "dead",
            "cost",
            "profile",
            "tidy",
            "events --json",
            "report --week 2026-W52",
            "chart map -o c.png",
            "query together",
            "export exports",
            "lint",
            "sync",
            "history",
            "doctor",
        ])?;
        Home::new("200 MB", |home| generate::claude(home, 200))?.first_run()?;
        let small = Home::new("20 MB", |home| generate::claude(home, 20))?;
        small.first_run()?;
        small.time(&["usage"])?;
        Home::new("one 2 GB transcript", |home| generate::joined(home, &large.1))?.first_run()?;
    }
    if wants("agents") {
        type Fill = fn(&Path, usize) -> Result<()>;
        let agents: [(&str, Fill); 7] = [
            ("1 GB of Claude Code", generate::claude),
            ("1 GB of Codex", generate::codex),
            ("1 GB of OpenCode", other_agents::opencode),
            ("1 GB of Gemini CLI", other_agents::gemini),
            ("1 GB of Copilot CLI", other_agents::copilot),
            ("1 GB of pi", other_agents::pi),
            ("1 GB of Cursor", other_agents::cursor),
        ];
        for (name, fill) in agents {
            let home = Home::new(name, |home| fill(home, 1_000))?;
            home.first_run()?;
            home.time(&["usage"])?;
        }
        Home::new("no agent", |_| Ok(()))?.time(&["usage"])?;
    }
    if wants("history") {
        Home::new("200,000 events", |home| generate::dense(home, 200_000))?.time(&[
            "usage",
            "dead",
            "profile",
            "report --week 2026-W52",
            "events --json",
            "events --format csv",
        ])?;
    }
    if wants("skills") {
        Home::new("800 skills, 5,000 files", |home| generate::offers(home, 20, 800))?.time(&[
            "usage",
            "dead",
            "tidy",
            "lint",
            "report --week 2026-W52",
        ])?;
        Home::new("2,000 projects", |home| generate::projects(home, 2_000))?.time(&["usage", "dead"])?;
        Home::new("20,000 listings of 200", |home| generate::offers(home, 20_000, 200))?.time(&[
            "usage",
            "dead",
            "cost",
            "report --week 2026-W52",
        ])?;
    }
    if wants("team") {
        Home::new("200 machines, 10M events", |home| generate::team(home, 200, 50_000))?
            .time(&["usage --from exports"])?;
    }
    if wants("eval") {
        Home::new("1,000 runs", |home| generate::runs(home, 1_000))?.time(&["eval cases.yaml --runs runs"])?;
    }
    Ok(())
}
