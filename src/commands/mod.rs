//! The command line. Each command is one file: options in, a rendered result out.

mod chart;
mod completions;
mod console;
mod cost;
mod dead;
mod doctor;
mod eval;
mod events;
mod export;
mod files;
mod history;
mod hook;
mod lint;
mod man;
mod notices;
mod options;
mod profile;
mod progress;
mod query;
mod report;
mod scan;
mod selection;
mod sync;
mod tidy;
mod usage;
mod workspace;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::console::Console;
use self::options::Options;
use crate::render::formats::Format;

/// Coverage for Agent Skills: which skills fire, which of their files load, and which are dead weight
#[derive(Parser)]
#[command(name = "skillstats", version, max_term_width = 100)]
#[command(after_help = "Examples:\n  skillstats --demo\n  skillstats usage --since 3w\n  skillstats dead")]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    Usage(usage::Arguments),
    Files(files::Arguments),
    Profile(profile::Arguments),
    Dead(dead::Arguments),
    Tidy(tidy::Arguments),
    Cost(cost::Arguments),
    Report(report::Arguments),
    Chart(chart::Arguments),
    Events(events::Arguments),
    Query(query::Arguments),
    Export(export::Arguments),
    Lint(lint::Arguments),
    Eval(eval::Arguments),
    Sync(sync::Arguments),
    History(history::Arguments),
    Hook(hook::Arguments),
    Doctor(doctor::Arguments),
    Completions(completions::Arguments),
    Man(man::Arguments),
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Done = 0,
    ProblemsFound = 1,
    CouldNotRun = 2,
}

impl Status {
    fn problems_if(has_problems: bool) -> Self {
        if has_problems { Self::ProblemsFound } else { Self::Done }
    }
}

fn run(Cli { command, options }: Cli, console: &mut Console) -> Result<Status> {
    let options = &options;
    let is_offered = match console.format {
        Format::Github => matches!(command, Some(Command::Lint(_) | Command::Eval(_))),
        Format::Sarif => matches!(command, Some(Command::Lint(_))),
        Format::Junit => matches!(command, Some(Command::Eval(_))),
        _ => true,
    };
    anyhow::ensure!(is_offered, "this command has no {} format; choose table, json, jsonl, csv or md", console.format);
    match command.unwrap_or(Command::Usage(usage::Arguments::default())) {
        Command::Usage(arguments) => usage::run(&arguments.skill.added_to(options), console),
        Command::Files(arguments) => files::run(&arguments, options, console),
        Command::Dead(arguments) => dead::run(&arguments, &arguments.skill.added_to(options), console),
        Command::Tidy(arguments) => tidy::run(&arguments, options, console),
        Command::Profile(arguments) => profile::run(&arguments.skill.added_to(options), console),
        Command::Cost(arguments) => cost::run(&arguments.skill.added_to(options), console),
        Command::Report(arguments) => report::run(&arguments, options, console),
        Command::Chart(arguments) => chart::run(&arguments, options, console),
        Command::Lint(arguments) => lint::run(&arguments, options, console),
        Command::Eval(arguments) => eval::run(&arguments, options, console),
        Command::Events(arguments) => events::run(&arguments.skill.added_to(options), console),
        Command::Query(arguments) => query::run(&arguments, options, console),
        Command::Export(arguments) => export::run(&arguments, options, console),
        Command::Sync(_) => sync::run(options, console),
        Command::History(arguments) => history::run(&arguments, options, console),
        Command::Hook(arguments) => hook::run(&arguments, options, console),
        Command::Doctor(_) => doctor::run(options, console),
        Command::Completions(arguments) => completions::run(&arguments, console),
        Command::Man(arguments) => man::run(&arguments, console),
    }
}

/// The command line, with the shared options left out of the help of commands that ignore them.
fn interface() -> clap::Command {
    let whole = Cli::command();
    let hidden = |headings: &[&str]| {
        let unused =
            whole.get_arguments().filter(|option| option.get_help_heading().is_some_and(|own| headings.contains(&own)));
        unused.map(|option| option.clone().hide(true)).collect::<Vec<_>>()
    };
    let (analytic, all) =
        (hidden(&["Filters", "Sources", "Assumptions"]), hidden(&["Filters", "Sources", "Assumptions", "Output"]));
    whole.mut_subcommands(|command| match command.get_name() {
        "sync" | "hook" => command.args(&analytic),
        "history" => command.args(analytic.iter().filter(|option| option.get_id() != "project")),
        "completions" | "man" => command.args(&all),
        _ => command,
    })
}

pub fn main() -> ExitCode {
    crate::guard::silence_caught_panics();
    let cli = Cli::from_arg_matches(&interface().get_matches()).unwrap_or_else(|error| error.exit());
    let mut console = Console::new(cli.options.format());
    let is_closed_pipe = |error: &anyhow::Error| {
        error.chain().any(|cause| {
            cause.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
        })
    };
    let status = match run(cli, &mut console).and_then(|status| console.flush().map(|()| status)) {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => Status::Done,
        Err(error) => {
            console::error(&format!("{error:#}"));
            Status::CouldNotRun
        }
    };
    ExitCode::from(status as u8)
}
