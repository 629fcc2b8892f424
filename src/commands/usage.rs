use anyhow::Result;
use serde_json::json;

use super::options::NamedSkill;
use super::workspace;
use super::{Console, Options, Status};
use crate::analysis::Rows;
use crate::render::terminal;

/// Which skills fire, how often, by whom, and when last (the default)
#[derive(clap::Args, Default)]
#[command(after_help = "Examples:\n  skillstats usage --since 3w\n  skillstats usage --project . --json")]
pub struct Arguments {
    #[command(flatten)]
    pub(super) skill: NamedSkill,
}

pub fn run(options: &Options, console: &mut Console) -> Result<Status> {
    workspace::with(options, |workspace| {
        let (usage, view) = (workspace.dataset.usage(&workspace.filter)?, workspace.view(console)?);
        let extra = workspace.beside_rows(&view, json!({"totals": usage.totals()}));
        console.show(|| Rows::of(&usage.rows), &extra, || Ok(terminal::usage::render(&usage, &view)))?;
        console.flush()?;
        super::notices::about_what_is_missed(workspace, options);
        super::notices::about_expiry(workspace.gathered, options, view.calendar.now);
        Ok(Status::Done)
    })
}
