use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::workspace;
use super::{Console, Options, Status, console};
use crate::analysis::charts::{Chart, ChartKind};
use crate::analysis::files;
use crate::analysis::trend::Buckets;
use crate::disk;
use crate::render::charts;

/// Draw one of the report's charts as SVG or PNG
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillstats chart map pdf -o pdf.png\n  skillstats chart timeline --since 2mo")]
pub struct Arguments {
    kind: ChartKind,
    /// The skill to draw [default for map, files and heatmap: the busiest]
    #[arg(value_name = "SKILL")]
    name: Option<String>,
    /// The file, ending in .svg or .png; `-` prints SVG [default: skillstats-KIND.svg]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    let path = arguments.output.clone().unwrap_or_else(|| format!("skillstats-{}.svg", arguments.kind).into());
    let (is_printed, ending) = (path == Path::new("-"), path.extension().unwrap_or_default().to_ascii_lowercase());
    ensure!(
        is_printed || ending == "svg" || ending == "png",
        "a chart is SVG or PNG; end the file's name with .svg or .png"
    );
    disk::check_output(&path)?;
    let options = options.with_skill(arguments.name.as_ref());
    workspace::with(&options, |workspace| {
        let (dataset, filter, view) = (&workspace.dataset, &workspace.filter, workspace.view(console)?);
        let (first, last) = view.coverage.days(&view.calendar);
        let buckets = Buckets::days_or_weeks(first, last);
        let chart = match arguments.kind {
            ChartKind::Usage => Chart::usage(&dataset.usage(filter)?, &view.labels),
            ChartKind::Timeline => Chart::timeline(&dataset.usage(filter)?, &view.labels, buckets),
            ChartKind::Cost => Chart::cost(&dataset.cost(filter)?, &view.labels),
            ChartKind::Profile => Chart::profile(&dataset.profile(filter)?, &view.labels),
            ChartKind::Map | ChartKind::Files | ChartKind::Heatmap => {
                let rows = dataset.files(filter)?;
                let skills = files::by_skill(&rows);
                let own = skills
                    .iter()
                    .find(|own| own.len() > 1)
                    .or(skills.first())
                    .context("there is no skill with files to draw; `skillstats doctor` shows where it looked")?;
                let label = view.labels.of(&own[0].skill_id, &own[0].skill);
                if skills.len() > 1 && !options.skill.is_empty() {
                    console::note(&format!(
                        "{} skills match, and this is {}; `skillstats usage --json` gives each one's skill_id",
                        skills.len(),
                        own[0].skill_id
                    ));
                }
                match arguments.kind {
                    ChartKind::Map => Chart::map(label, own),
                    ChartKind::Files => Chart::files(label, own),
                    _ => Chart::heatmap(label, own, &dataset.daily_loads(filter)?, &dataset.usage(filter)?, buckets),
                }
            }
        };
        let span = if view.coverage.sessions == 0 { "No sessions".into() } else { format!("{first} to {last}") };
        let chart = chart.over(&span);
        if chart.is_empty() {
            console::note("the chart is empty; `skillstats usage` shows what there is to draw");
        }
        let bytes = if ending == "png" { charts::png(&chart)? } else { charts::svg(&chart, charts::WIDE)?.into() };
        if is_printed {
            console.bytes(&bytes)?;
        } else {
            disk::write_atomically(&path, &bytes)?;
            console.line(&format!("Wrote {}", path.display()))?;
        }
        Ok(Status::Done)
    })
}
