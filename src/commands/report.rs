use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use chrono::Days;

use super::workspace;
use super::{Console, Options, Status, console};
use crate::analysis::Rows;
use crate::analysis::digest::Period;
use crate::calendar::{self, Calendar, DAY};
use crate::render::formats::{self, Format};
use crate::render::report;
use crate::tidy::Standing;
use crate::{disk, lint};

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
        let mut digest = workspace.dataset.digest(period, &workspace.filter, arguments.full_paths)?;
        digest.missed = workspace.standings(options).iter().filter_map(Standing::alert).collect();
        let health = workspace
            .dataset
            .tables
            .exports
            .is_none()
            .then(|| lint::health(&workspace.dataset, &workspace.filter))
            .transpose()?
            .flatten();
        let outline = report::outline(&digest, health.as_ref(), options.chars_per_token);
        let mut bytes = Vec::new();
        match ending.as_str() {
            "json" => formats::write(
                &mut bytes,
                Format::Json,
                [Rows::of(&digest.usage.rows)],
                &report::json(&digest, health.as_ref()),
            )?,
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
