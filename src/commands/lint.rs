use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{Console, Options, Status, console, scan, selection, workspace};
use crate::analysis::{Dataset, Filter, Local, Rows, Tables};
use crate::lint::{self, Profile, RULES, Rule, Settings, Severity, output};
use crate::locations::Locations;
use crate::render::formats::Format;
use crate::render::terminal::{BOLD, Page};
use crate::skills::Inventory;
use crate::tidy::Standing;
use crate::{paths, phrase};

/// Find what stops a skill from loading or working
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillstats lint\n  skillstats lint skills/ --profile spec --format github\n  skillstats lint --explain orphan-file"
)]
pub struct Arguments {
    /// Check the skills at or under these, without transcripts [default: every installed skill]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Whose rules to apply
    #[arg(long, default_value = "claude")]
    profile: Profile,
    /// Exit with status 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// Switch a rule off, for all skills or for one (repeatable)
    #[arg(long, value_name = "RULE[:SKILL]", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Say what a rule finds and why
    #[arg(long, value_name = "RULE")]
    explain: Option<String>,
}

fn rule(name: &str) -> Result<&'static Rule> {
    let names: Vec<&str> = RULES.iter().map(|rule| rule.name).collect();
    let unknown = || {
        format!(
            "there is no rule `{name}`.{} The rules are {}",
            phrase::suggestion(name, names.iter().copied()),
            names.join(", ")
        )
    };
    RULES.iter().find(|rule| rule.name == name).with_context(unknown)
}

pub fn run(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    if let Some(rule) = arguments.explain.as_deref().map(rule).transpose()? {
        let mut page = Page::new(console.width);
        page.styled(BOLD, rule.name);
        page.line(rule.explanation);
        return console.styled(&page.finish()).map(|()| Status::Done);
    }
    for ignored in &arguments.ignore {
        rule(ignored.split(':').next().unwrap_or_default())?;
    }
    if arguments.paths.is_empty() {
        ensure!(
            options.from.is_empty() || !options.skills.is_empty(),
            "exports hold no text to check; add --skills with the skills' folder"
        );
        return workspace::with(options, |workspace| {
            check(&workspace.dataset, &workspace.filter, &workspace.standings(options), arguments, options, console)
        });
    }
    let mut inventory = Inventory::empty(&Locations::from_environment()?);
    for typed in arguments.paths.iter().chain(&options.skills) {
        let path = inventory.locations().absolute(typed);
        let (strays, folder) = (
            inventory.strays().count(),
            if std::path::Path::new(&path).is_file() { paths::parent(&path) } else { &path },
        );
        let is_found = inventory.add_named_folder(folder) > 0 || inventory.strays().count() > strays;
        ensure!(
            is_found,
            "there is no SKILL.md at or under {}; name a folder that holds skills, or an installed one with --skill",
            typed.display()
        );
    }
    let (memory, assumptions) = (crate::history::Memory::default(), options.assumptions()?);
    let local = Local::new(&inventory, Vec::new(), &memory, assumptions.calendar.now);
    let dataset = Dataset::new(Tables::new(local, None, assumptions), scan::unread_sessions(inventory.locations()));
    check(
        &dataset,
        &Filter { skills: selection::skills(&dataset, &options.skill)?, ..Filter::default() },
        &[],
        arguments,
        options,
        console,
    )
}

fn check(
    dataset: &Dataset,
    filter: &Filter,
    tidied: &[Standing],
    arguments: &Arguments,
    options: &Options,
    console: &mut Console,
) -> Result<Status> {
    let mut linted = lint::lint(
        dataset,
        filter,
        &Settings { profile: arguments.profile, ignored: &arguments.ignore, is_inventory: arguments.paths.is_empty() },
    )?;
    for finding in linted.findings.iter_mut().filter(|finding| finding.rule == "missing-file") {
        // A new file in its place would stop the old one from coming back.
        if let Some(change) = tidied.iter().find(|change| change.has_put_away(&finding.skill_id, &finding.file)) {
            finding.cure = format!("it was put away; `{}` brings it back", change.undo);
        }
    }
    let (findings, locations) = (&linted.findings, dataset.inventory().locations());
    if linted.scores.skills.is_empty() {
        console::note("no skill is installed; give the path of one to check");
    }
    match console.format {
        Format::Table => console.styled(&output::terminal(&linted, options.all, console.width, locations))?,
        Format::Github => console.bytes(output::github(findings, locations).as_bytes())?,
        Format::Sarif => console.bytes(format!("{:#}\n", output::sarif(findings, locations)).as_bytes())?,
        _ => console.rows(&Rows::of(findings), &json!(linted.scores))?,
    }
    let least = if arguments.strict { Severity::Warning } else { Severity::Error };
    Ok(Status::problems_if(findings.iter().any(|finding| finding.severity <= least)))
}
