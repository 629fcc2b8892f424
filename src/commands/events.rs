use anyhow::Result;
use serde_json::json;

use super::options::NamedSkill;
use super::workspace;
use super::{Console, Options, Status};
use crate::render::formats::Format;
use crate::render::terminal;

/// The evidence, row by row
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillstats events --skill pdf --since yesterday\n  skillstats events --format jsonl"
)]
pub struct Arguments {
    #[command(flatten)]
    pub(super) skill: NamedSkill,
}

pub fn run(options: &Options, console: &mut Console) -> Result<Status> {
    workspace::with(options, |workspace| {
        let view = workspace.view(console)?;
        let is_brief = console.format == Format::Table;
        let columns = if is_brief { terminal::events::COLUMNS } else { "*" };
        let events = workspace.dataset.tables.events_in_order(columns, &workspace.filter)?;
        if is_brief {
            console.styled(&terminal::events::render(&events, &view)?.finish())?;
        } else {
            console.answer(&events, &workspace.beside_rows(&view, json!({})))?;
        }
        Ok(Status::Done)
    })
}
