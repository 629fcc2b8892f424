use anyhow::{Result, ensure};
use serde_json::json;

use super::workspace::{self, Workspace};
use super::{Console, Options, Status, console, notices};
use crate::analysis::Rows;
use crate::calendar;
use crate::locations::Locations;
use crate::render::formats::Format;
use crate::render::terminal;
use crate::tidy::{self, Action, Journal, Plan, Step};

/// Put away dead files and hide idle skills, in a way that can be undone
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("mode"))]
#[command(
    after_help = "Examples:\n  skillstats tidy\n  skillstats tidy --apply --only skills\n  skillstats tidy --undo"
)]
pub struct Arguments {
    /// Carry out the plan, after asking. Nothing is deleted
    #[arg(long, group = "mode")]
    apply: bool,
    /// Restore everything, or one target of --list. A skill's name that is no target means all its files
    #[arg(long, group = "mode", value_name = "TARGET", num_args = 0..=1)]
    undo: Option<Option<String>>,
    /// Show what is put away or hidden, and the tokens saved so far
    #[arg(long, group = "mode")]
    list: bool,
    /// Plan only for files, or only for skills and plugins
    #[arg(long, conflicts_with_all = ["undo", "list"])]
    only: Option<Part>,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Part {
    Files,
    Skills,
}

pub fn run(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    match &arguments.undo {
        Some(target) => undo(target.as_deref(), options, console),
        None if arguments.apply => apply(arguments, options, console),
        None if arguments.list => list(options, console),
        None => workspace::with(options, |workspace| {
            let (plan, view) = (plan(arguments, workspace)?, workspace.view(console)?);
            let extra = workspace.beside_rows(&view, json!({"left_alone": plan.left_alone}));
            console.show(
                || Rows::of(&plan.steps),
                &extra,
                || Ok(terminal::tidy::plan(&plan, options.uses_history(), &view)),
            )?;
            console.flush()?;
            notices::about_what_is_missed(workspace, options);
            Ok(Status::Done)
        }),
    }
}

fn plan(arguments: &Arguments, workspace: &Workspace) -> Result<Plan> {
    let mut plan = Plan::default();
    if arguments.only != Some(Part::Skills) {
        plan.add_files(&workspace.dataset, &workspace.filter)?;
    }
    if arguments.only != Some(Part::Files) {
        plan.add_skills(&workspace.dataset, &workspace.filter)?;
    }
    Ok(plan)
}

fn apply(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    options.require_history("tidy --apply")?;
    let steps_now = || workspace::with(options, |workspace| Ok(plan(arguments, workspace)?.steps));
    let chosen = if arguments.yes { None } else { Some(choose(steps_now()?)?) };
    if chosen.as_ref().is_some_and(Vec::is_empty) {
        return console.line("Nothing was changed.").map(|()| Status::Done);
    }
    // Time has passed while the user chose, and another `tidy` may have run, so the proof is made anew.
    let journal = Journal::of(&Locations::from_environment()?);
    let lock = journal.lock()?;
    let mut steps = steps_now()?;
    if let Some(chosen) = chosen {
        for outdated in chosen.iter().filter(|step| !steps.iter().any(|now| now.is_same_as(step))) {
            console::note(&format!("{} was left alone: it no longer passes the tests", outdated.target));
        }
        steps.retain(|step| chosen.iter().any(|chosen| chosen.is_same_as(step)));
    }
    let mut done: Vec<&Step> = Vec::new();
    for (step, outcome) in steps.iter().zip(tidy::apply(&steps, &lock, calendar::now())?) {
        match outcome {
            Ok(()) => done.push(step),
            Err(error) => console::error(&format!("{} was left alone: {error:#}", step.target)),
        }
    }
    if console.format != Format::Table {
        console.rows(&Rows::of(done.iter().copied()), &json!({}))?;
    } else if done.is_empty() {
        console.line("Nothing was changed.")?;
    } else {
        console.line(&format!("{}.", crate::phrase::capitalised(&terminal::tidy::in_words(&done, true))))?;
        console.line("`skillstats tidy --list` shows each change, and `skillstats tidy --undo` takes them back.")?;
    }
    Ok(if done.len() == steps.len() { Status::Done } else { Status::CouldNotRun })
}

fn choose(steps: Vec<Step>) -> Result<Vec<Step>> {
    let question = format!("The plan is to {}.", terminal::tidy::in_words(&steps.iter().collect::<Vec<_>>(), false));
    let items: Vec<String> = steps.iter().map(|step| format!("{:<14} {}", step.action, step.target)).collect();
    let picked = if steps.is_empty() { Vec::new() } else { console::checklist(&question, &items)? };
    Ok(picked.into_iter().map(|at| steps[at].clone()).collect())
}

/// This reads neither history nor transcripts, so it works when those are damaged or gone.
fn undo(target: Option<&str>, options: &Options, console: &mut Console) -> Result<Status> {
    options.require_history("tidy --undo")?;
    ensure!(
        !options.has_filter(),
        "`tidy --undo` takes no filters; name a target or a skill after it, or nothing to undo everything"
    );
    let journal = Journal::of(&Locations::from_environment()?);
    let (outcomes, faults) = if journal.exists() { tidy::undo(target, &journal.lock()?)? } else { Default::default() };
    faults.iter().for_each(|fault| console::error(&format!("{fault:#}")));
    if let Some(target) = target.filter(|_| outcomes.is_empty()) {
        anyhow::bail!("nothing called `{target}` is put away or hidden; `skillstats tidy --list` shows what is");
    }
    let mut restored: Vec<(Action, &str)> = Vec::new();
    for (change, outcome) in &outcomes {
        match outcome {
            Ok(()) => restored.push((change.action, &change.target)),
            Err(error) => console::error(&format!("{} was not restored: {error:#}", change.target)),
        }
    }
    let is_whole = faults.is_empty() && restored.len() == outcomes.len();
    restored.dedup();
    if console.format != Format::Table {
        let rows = restored.iter().map(|(action, target)| vec![json!(action), json!(target)]).collect();
        console.rows(&Rows { columns: vec!["action".into(), "target".into()], rows }, &json!({}))?;
    } else if outcomes.is_empty() {
        console.line("There is nothing to undo.")?;
    } else {
        restored.iter().try_for_each(|(_, target)| console.line(&format!("Restored {target}")))?;
    }
    Ok(if is_whole { Status::Done } else { Status::CouldNotRun })
}

fn list(options: &Options, console: &mut Console) -> Result<Status> {
    ensure!(
        options.reads_this_machine(),
        "`tidy --list` shows what was done on this machine; leave out --demo, --transcripts and --from"
    );
    workspace::with(options, |workspace| {
        let (standings, view) = (workspace.standings(options), workspace.view(console)?);
        console.show(|| Rows::of(&standings), &json!({}), || Ok(terminal::tidy::list(&standings, &view)))?;
        Ok(Status::Done)
    })
}
