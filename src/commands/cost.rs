use anyhow::Result;
use serde_json::json;

use super::options::NamedSkill;
use super::workspace;
use super::{Console, Options, Status};
use crate::analysis::Rows;
use crate::render::terminal;

/// What each skill costs in context, idle and in use
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillstats cost --since 1mo\n  skillstats cost --context-window 1000000")]
pub struct Arguments {
    #[command(flatten)]
    pub(super) skill: NamedSkill,
}

pub fn run(options: &Options, console: &mut Console) -> Result<Status> {
    workspace::with(options, |workspace| {
        let (cost, view) = (workspace.dataset.cost(&workspace.filter)?, workspace.view(console)?);
        let extra = workspace.beside_rows(&view, json!({"totals": cost.totals, "listing": cost.listing}));
        console.show(
            || Rows::of(&cost.rows),
            &extra,
            || Ok(terminal::cost::render(&cost, options.chars_per_token, &view)),
        )?;
        Ok(Status::Done)
    })
}
