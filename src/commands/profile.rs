use anyhow::Result;
use serde_json::json;

use super::options::NamedSkill;
use super::{Console, Options, Status, workspace};
use crate::analysis::Rows;
use crate::render::terminal;

/// What happens after a skill fires: errors, requests, tokens and time
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillstats profile --since 1mo\n  skillstats profile pdf")]
pub struct Arguments {
    #[command(flatten)]
    pub(super) skill: NamedSkill,
}

pub fn run(options: &Options, console: &mut Console) -> Result<Status> {
    workspace::with(options, |workspace| {
        let (dataset, filter, view) = (&workspace.dataset, &workspace.filter, workspace.view(console)?);
        let rows = dataset.profile(filter)?;
        let asked = rows.iter().filter(|_| filter.skills.is_some());
        let profiles: Vec<_> = asked.map(|row| dataset.skill_profile(row, filter)).collect::<Result<_>>()?;
        let page = || {
            Ok(if profiles.is_empty() {
                terminal::profile::all(&rows, &view)
            } else {
                terminal::profile::some(&profiles, dataset.inventory().locations(), &view)
            })
        };
        console.show(|| Rows::of(&rows), &workspace.beside_rows(&view, json!({"details": profiles})), page)?;
        Ok(Status::Done)
    })
}
