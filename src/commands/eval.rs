use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{Console, Options, Status, console};
use crate::analysis::Rows;
use crate::eval::runner::{self, Runner};
use crate::eval::stage::Stage;
use crate::eval::subjects::{self, Subject, Subjects};
use crate::eval::{self, Case, SkillPattern, Variant, archive, output};
use crate::locations::Locations;
use crate::render::formats::Format;
use crate::skills::Inventory;
use crate::{disk, paths, phrase};

/// Test that a skill fires on the right prompts and loads the right files
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillstats eval cases.yaml --runs runs --run --max-cost 2\n  skillstats eval cases.yaml --runs runs --junit eval.xml"
)]
pub struct Arguments {
    /// A file of cases, or a folder of `claude plugin eval` cases
    cases: PathBuf,
    /// The folder of recorded runs
    #[arg(long, value_name = "DIR", default_value = "skillstats-runs")]
    runs: PathBuf,
    /// List the cases that passed in this earlier folder of runs and no longer do
    #[arg(long, value_name = "DIR")]
    compare: Option<PathBuf>,
    /// Exit with status 1 when a smaller share of cases passes
    #[arg(long, value_name = "SHARE", default_value_t = 1.0)]
    threshold: f64,
    /// Also write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Record the runs that are missing or stale, which costs money
    #[arg(long, help_heading = "Recording")]
    run: bool,
    /// The client to drive
    #[arg(long, value_name = "PATH", default_value = "claude", help_heading = "Recording")]
    claude: PathBuf,
    /// A model to try (repeatable) [default: the client's]
    #[arg(long, value_delimiter = ',', help_heading = "Recording")]
    model: Vec<String>,
    /// Runs of each case [default: 1, or 3 for a trigger set]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000), help_heading = "Recording")]
    repeat: Option<u16>,
    /// Also run each case with its skills switched off
    #[arg(long, help_heading = "Recording")]
    baseline: bool,
    /// Runs at a time
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=32), help_heading = "Recording")]
    jobs: u8,
    /// The time limit for one run
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..), help_heading = "Recording")]
    timeout: u64,
    /// Share this many dollars among the runs
    #[arg(long, value_name = "USD", help_heading = "Recording")]
    max_cost: Option<f64>,
    /// Allow a tool that can change things, such as 'Bash(python3:*)' (repeatable)
    #[arg(long, value_name = "RULE", help_heading = "Recording")]
    allow_tool: Vec<String>,
}

pub fn run(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    ensure!((0.0..=1.0).contains(&arguments.threshold), "--threshold is a share from 0 to 1, such as 0.9");
    ensure!(arguments.max_cost.is_none_or(|cost| cost > 0.0), "--max-cost must be above 0");
    arguments.junit.as_deref().map(disk::check_output).transpose()?;
    let locations = Locations::from_environment()?;
    let mut cases = eval::load(&locations.absolute(&arguments.cases), options.skill.first().map(String::as_str))?;
    let own_files = [&arguments.cases, &arguments.runs].into_iter().chain(&arguments.compare).chain(&arguments.junit);
    let own_files = own_files.map(|path| locations.absolute(path)).collect();
    let folders = options.skills.iter().map(|folder| locations.absolute(folder)).collect();
    let subjects = Subjects::find(Inventory::discover(&locations), &cases, folders, &options.skill, own_files)?;
    subjects.stamp(&mut cases);
    for case in &cases {
        for file in subjects.forbidden_and_absent(case) {
            console::warning(&format!(
                "{} forbids `{file}`, which matches no file of its skill. Give the whole path in the skill, or a glob such as scripts/*",
                case.name
            ));
        }
    }
    let grade = |folder: &Path, variants: &[Variant]| {
        eval::grade(&cases, Path::new(&locations.absolute(folder)), variants, &subjects)
    };
    let earlier = arguments.compare.as_ref().map(|folder| grade(folder, &[])).transpose()?;
    let mut models: Vec<Option<&str>> =
        BTreeSet::from_iter(&arguments.model).into_iter().map(|model| Some(model.as_str())).collect();
    if models.is_empty() && arguments.run {
        models.push(None);
    }
    let with_skill = models.iter().map(|model| Variant::new(*model, false));
    let variants: Vec<Variant> = with_skill
        .chain(models.iter().filter(|_| arguments.baseline).map(|model| Variant::new(*model, true)))
        .collect();
    if arguments.run {
        record(&cases, &variants, &subjects, arguments, options)?;
    }
    let graded = grade(&arguments.runs, &variants)?;
    let stale = graded.iter().filter(|graded| graded.stale).count();
    if stale > 0 {
        let cases = phrase::count(stale, "case");
        console::warning(&format!(
            "the runs of {cases} are stale: the skill has changed since. --run records them again"
        ));
    }
    let (summaries, regressions) =
        (eval::summarise(&graded), earlier.map(|earlier| eval::regressions(&graded, &earlier)));
    if let Some(file) = &arguments.junit {
        disk::write_atomically(file, output::junit(&graded, &summaries).as_bytes())?;
    }
    if console.format == Format::Junit {
        console.bytes(output::junit(&graded, &summaries).as_bytes())?;
    } else if console.format == Format::Github {
        console.bytes(output::github(&graded, &summaries, &paths::of(&arguments.cases)).as_bytes())?;
    } else {
        let page = output::terminal(&graded, &summaries, regressions.as_deref(), console.width);
        console.show(|| Rows::of(&graded), &json!({"variants": summaries, "regressions": regressions}), || Ok(page))?;
    }
    Ok(Status::problems_if(!summaries.iter().all(|summary| summary.meets(arguments.threshold))))
}

/// What `--skill` names, or else the skills that the cases expect, or else those that were pointed out.
fn switched_off<'a>(cases: &[Case], subjects: &'a Subjects, options: &Options) -> Result<Vec<Subject<'a>>> {
    let asked: Vec<SkillPattern> = options.skill.iter().map(|name| SkillPattern::new(name)).collect::<Result<_>>()?;
    let expected = cases.iter().flat_map(Case::skills).filter(|(skill, times)| !skill.is_glob() && *times.start() > 0);
    let patterns: Vec<&SkillPattern> =
        if asked.is_empty() { expected.map(|(skill, _)| skill).collect() } else { asked.iter().collect() };
    let mut skills = subjects.available();
    skills.retain(|skill| match patterns.is_empty() {
        true => subjects.is_named(skill.1),
        false => patterns.iter().any(|pattern| subjects::is_called(*skill, pattern)),
    });
    ensure!(
        !skills.is_empty(),
        "a baseline needs a skill to switch off, and none was found; name it with --skill, or give its folder with --skills"
    );
    Ok(skills)
}

fn record(
    cases: &[Case],
    variants: &[Variant],
    subjects: &Subjects,
    arguments: &Arguments,
    options: &Options,
) -> Result<()> {
    static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
    let folder = &PathBuf::from(subjects.inventory.locations().absolute(&arguments.runs));
    let stage = Stage::new(subjects, &arguments.allow_tool, &[])?;
    let without_skills = || Stage::new(subjects, &arguments.allow_tool, &switched_off(cases, subjects, options)?);
    let baseline_stage = arguments.baseline.then(without_skills).transpose()?;
    if let Some((earlier, moved)) = archive::move_stale(cases, variants, folder)? {
        let earlier = arguments.runs.join(earlier.strip_prefix(folder)?);
        let (runs, earlier) = (phrase::count(moved, "stale run"), earlier.display());
        console::note(&format!("the skill has changed. Kept {runs} for --compare {earlier}"));
    }
    ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::SeqCst)).context("cannot watch for Ctrl-C")?;
    let jobs = runner::jobs(cases, variants, arguments.repeat.map(Into::into), folder);
    let limit = arguments.max_cost.map_or("no --max-cost".into(), |cost| format!("stopping at ${cost}"));
    console::note(&format!("starting {}, {} at a time, {limit}", phrase::count(jobs.len(), "run"), arguments.jobs));
    let bar = indicatif::ProgressBar::new(jobs.len() as u64).with_finish(indicatif::ProgressFinish::AndClear);
    bar.tick();
    let runner = Runner {
        client: &arguments.claude,
        stage: &stage,
        baseline_stage: baseline_stage.as_ref(),
        time_limit: Duration::from_secs(arguments.timeout),
        max_cost: arguments.max_cost,
        at_once: arguments.jobs.into(),
        is_interrupted: &IS_INTERRUPTED,
    };
    let left = runner.record_all(jobs, move || bar.inc(1))?;
    ensure!(
        !IS_INTERRUPTED.load(Ordering::SeqCst),
        "interrupted. The finished runs are kept, and the same command resumes"
    );
    if left > 0 {
        console::warning(&format!(
            "stopped at --max-cost with {} to go; the same command resumes",
            phrase::count(left, "run")
        ));
    }
    Ok(())
}
