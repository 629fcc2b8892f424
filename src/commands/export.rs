use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::workspace;
use super::{Console, Options, Status};
use crate::analysis::{Rows, export_writer};
use crate::phrase;
use crate::render::terminal::Page;

/// Write all tables as Parquet, for a team or a warehouse
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillstats export ~/team/skillstats\n  skillstats usage --from ~/team/skillstats")]
pub struct Arguments {
    /// The folder to write to, which many machines may share
    #[arg(value_name = "DIR")]
    pub(super) folder: PathBuf,
    /// The name to export under [default: a hash of this host and home folder]
    #[arg(long, value_name = "NAME", value_parser = machine)]
    pub(super) machine: Option<String>,
    /// Keep whole paths, which usually spell your user name
    #[arg(long)]
    pub(super) full_paths: bool,
}

pub(super) fn machine(name: &str) -> Result<String, &'static str> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if is_plain { Ok(name.into()) } else { Err("start with a letter, and use only letters, digits, `-`, `_` and `.`") }
}

pub fn run(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    ensure!(
        options.from.is_empty(),
        "`export` writes this machine's data; to join export_writer, copy their folders together"
    );
    let folder = &arguments.folder;
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create the folder {}", folder.display()))?;
    workspace::with(options, |workspace| {
        let own_name = || {
            if options.demo {
                "demo".into()
            } else {
                export_writer::machine_name(workspace.dataset.inventory().locations())
            }
        };
        let machine = arguments.machine.clone().unwrap_or_else(own_name);
        let written = workspace.dataset.export(folder, &machine, arguments.full_paths, &workspace.filter)?;
        let mut page = Page::new(console.width);
        let (events, sessions) = (phrase::count(written[0].rows, "event"), phrase::count(written[1].rows, "session"));
        page.line(&format!("Exported {events} from {sessions} to {} as machine {machine}.", folder.display()));
        page.hint("Pass that folder to --from to read it.");
        console.show(|| Rows::of(&written), &json!({"machine": machine}), || Ok(page))?;
        Ok(Status::Done)
    })
}
