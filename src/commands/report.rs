use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use chrono::Days;

use super::workspace::{self, Workspace};
use super::{Console, Options, Status, console, notices};
use crate::analysis::Rows;
use crate::analysis::digest::Period;
use crate::calendar::{self, Calendar, DAY};
use crate::privacy::Privacy;
use crate::render::formats::{self, Format};
use crate::render::report::{self, Report, Scope, Tidying};
use crate::tidy::{Action, Plan, Step};
use crate::{disk, lint, phrase};

/// Write the week's report as one file to keep or send
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillstats report --open\n  skillstats report --week 2026-W52 -o week.md")]
pub struct Arguments {
    /// An ISO week, such as 2026-W52 [default: the last full one]
    #[arg(long, conflicts_with_all = ["since", "until"])]
    week: Option<String>,
    /// The file, ending in .html, .md or .json; `-` prints HTML or JSON [default: skillstats-WEEK.html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Open the report when it is written
    #[arg(long)]
    open: bool,
    /// Keep whole paths, which usually spell your user name
    #[arg(long)]
    full_paths: bool,
}

fn period(arguments: &Arguments, options: &Options, calendar: &Calendar) -> Result<Period> {
    let week_from = |monday| Period { start: calendar.start_of(monday), end: calendar.start_of(monday + Days::new(7)) };
    if let Some(week) = &arguments.week {
        return calendar::parse_week(week)
            .map(week_from)
            .with_context(|| format!("`{week}` is not a week that exists. Write it like 2026-W52"));
    }
    let (window, today) =
        (calendar.window(options.since.as_deref(), options.until.as_deref())?, calendar.day(calendar.now));
    let period = match (window.since, window.until) {
        (None, None) => week_from(calendar::monday_of(today) - Days::new(7)),
        (None, Some(end)) => Period { start: end - 7 * DAY, end },
        // Ending with the day keeps the file the same from one run to the next.
        (Some(start), end) => Period { start, end: end.unwrap_or(calendar.start_of(today + Days::new(1))) },
    };
    ensure!(period.start < period.end, "--since is in the future; give an earlier time, or add --until");
    Ok(period)
}

fn scope(workspace: &Workspace, period: Period, privacy: &Privacy, options: &Options) -> Scope {
    let calendar = &workspace.dataset.assumptions().calendar;
    let source = match &workspace.dataset.tables.exports {
        Some(exports) => format!("the exports of {}", phrase::count(exports.machines().len(), "machine")),
        None if options.demo => "the made-up demo".into(),
        None if !options.transcripts.is_empty() => "the transcripts that were named".into(),
        None if options.no_history => "one machine's transcripts".into(),
        None => "one machine's transcripts and history".into(),
    };
    let mut scope = Scope { source, ..Scope::default() };
    scope.source_options = if options.demo { " --demo" } else { "" }.into();
    for (option, paths) in [("from", &options.from), ("transcripts", &options.transcripts), ("skills", &options.skills)]
    {
        for path in paths {
            // A path that may not be sent whole would mislead if it were cut.
            let typed = path.to_string_lossy();
            let shown = if privacy.text(&typed) == typed { phrase::shell_word(&typed) } else { "PATH".into() };
            scope.source_options += &format!(" --{option} {shown}");
        }
    }
    let name = period.name(calendar);
    let (since, until) = name.split_once(" to ").unwrap_or((&name, &name));
    scope.filter_options = format!(" --since {since} --until {until}");
    let projects: Vec<String> =
        workspace.filter.projects.iter().flatten().map(|project| privacy.project(project)).collect();
    for project in &projects {
        scope.filter_options += &format!(" --project {}", phrase::shell_word(project));
    }
    scope.filter_options.extend(options.agent.map(|agent| format!(" --agent {agent}")));
    scope.filters.extend(options.agent.map(|agent| format!("the agent {}", agent.facts().title)));
    for (noun, names) in [("project", &projects), ("skill", &options.skill)] {
        let names: Vec<_> = names.iter().map(|name| privacy.text(name)).collect();
        scope.filters.extend((!names.is_empty()).then(|| format!("the {noun} {}", names.join(" or "))));
    }
    // An agent's usual folder says nothing of its user.
    let shown = |folder: String| if folder.starts_with("~/.") { folder } else { privacy.text(&folder).into() };
    let found_nothing = options.from.is_empty() && workspace.gathered.transcripts().is_empty();
    scope.where_it_looked = found_nothing.then(|| notices::where_it_looked(workspace.gathered, shown));
    scope
}

fn assemble(workspace: &Workspace, period: Period, keeps_paths: bool, options: &Options) -> Result<Report> {
    let (dataset, filter, mut plan) = (&workspace.dataset, workspace.filter.during(period.window()), Plan::default());
    plan.add_files(dataset, &filter)?;
    plan.add_skills(dataset, &filter)?;
    let (files, switches): (Vec<&Step>, Vec<&Step>) =
        plan.steps.iter().partition(|step| step.action == Action::PutAway);
    let tidying = Tidying {
        files: files.len(),
        bytes: files.iter().filter_map(|step| step.bytes).sum(),
        switches: switches.iter().map(|step| step.skill_count()).sum(),
        tokens: Step::tokens_a_session(&switches),
        missed: workspace.standings(options).into_iter().filter(|standing| standing.wanted > 0).collect(),
    };
    Ok(Report {
        digest: dataset.digest(period, &workspace.filter, keeps_paths)?,
        health: if dataset.tables.exports.is_none() { lint::health(dataset, &workspace.filter)? } else { None },
        scope: scope(workspace, period, &dataset.privacy(keeps_paths), options),
        chars_per_token: options.chars_per_token,
        tidying,
    })
}

pub fn run(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    let calendar = options.calendar()?;
    let period = period(arguments, options, &calendar)?;
    let asked = match console.format {
        Format::Table => "html",
        format => format.as_str(),
    };
    let usual = || {
        if asked == "json" {
            "-".into()
        } else {
            format!("skillstats-{}.{asked}", period.name(&calendar).replace(' ', "-")).into()
        }
    };
    let path: PathBuf = arguments.output.clone().unwrap_or_else(usual);
    let is_printed = path == Path::new("-");
    let ending =
        if is_printed { asked.into() } else { path.extension().unwrap_or_default().to_string_lossy().to_lowercase() };
    match ending.as_str() {
        "md" if is_printed => bail!("a Markdown report has its charts beside it; name a file with -o"),
        "html" | "htm" | "md" | "json" => disk::check_output(&path)?,
        _ => bail!("a report is HTML, Markdown or JSON; end the file's name with .html, .md or .json"),
    }
    workspace::with(options, |workspace| {
        let report = assemble(workspace, period, arguments.full_paths, options)?;
        let (digest, outline) = (&report.digest, report::outline(&report));
        let mut bytes = Vec::new();
        match ending.as_str() {
            "json" => formats::write(&mut bytes, Format::Json, [Rows::of(&digest.usage.rows)], &report::json(&report))?,
            "md" => {
                let (text, pictures) =
                    report::markdown(&outline, &path.file_stem().unwrap_or_default().to_string_lossy())?;
                pictures
                    .iter()
                    .try_for_each(|(name, svg)| disk::write_atomically(&path.with_file_name(name), svg.as_bytes()))?;
                bytes = text.into();
            }
            _ => bytes = report::html(&outline)?.into(),
        }
        if is_printed {
            return console.bytes(&bytes).map(|()| Status::Done);
        }
        disk::write_atomically(&path, &bytes)?;
        console.line(&format!("Wrote {}", path.display()))?;
        if digest.coverage.sessions == 0 {
            workspace.explain_emptiness(&format!("no session falls in {}", digest.name))?;
        }
        if let Some(Err(error)) = arguments.open.then(|| open::that_detached(&path)) {
            console::warning(&format!("could not start a viewer ({error}); open the file yourself"));
        }
        Ok(Status::Done)
    })
}
