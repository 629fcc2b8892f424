use anyhow::{Result, ensure};
use serde_json::json;

use super::options::NamedSkill;
use super::workspace::{self, Workspace};
use super::{Console, Options, Status, console};
use crate::analysis::Rows;
use crate::analysis::dead::Dead;
use crate::phrase;
use crate::render::{escape, terminal};
use crate::words::Verdict;

/// What can be deleted, or must be pointed to better
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillstats dead\n  skillstats dead --stale 6mo\n  skillstats dead --paths -0 | xargs -0 ls -l"
)]
pub struct Arguments {
    #[command(flatten)]
    pub(super) skill: NamedSkill,
    /// Add files that were used once, but not within this time
    #[arg(long, value_name = "WHEN")]
    stale: Option<String>,
    /// Exit with status 1 when any file is listed
    #[arg(long)]
    check: bool,
    /// Print only the paths of the files that are proved safe to remove
    #[arg(long, conflicts_with_all = ["format", "json"])]
    paths: bool,
    /// End each path with a NUL instead of a newline
    #[arg(short = '0', long, requires = "paths")]
    null: bool,
}

pub fn run(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    let stale_before = arguments.stale.as_ref().map(|text| options.calendar()?.stretch(text)).transpose()?;
    workspace::with(options, |workspace| {
        let dead = workspace.dataset.dead(&workspace.filter, stale_before.map(|(start, _)| start))?;
        if arguments.paths {
            print_paths(&dead, arguments.null, workspace, console)?;
        } else {
            let view = workspace.view(console)?;
            let extra = workspace
            .beside_rows(&view, json!({"unused_skills": dead.unused_skills, "not_opened_so_far": dead.waiting, "not_on_disk": dead.absent_skills}));
            console.show(
                || Rows::of(&dead.rows),
                &extra,
                || Ok(terminal::dead::render(&dead, options.min_sessions, &view)),
            )?;
        }
        Ok(Status::problems_if(arguments.check && !dead.rows.is_empty()))
    })
}

fn print_paths(dead: &Dead, uses_null: bool, workspace: &Workspace, console: &mut Console) -> Result<()> {
    let dataset = &workspace.dataset;
    let orphans: Vec<_> =
        dead.rows.iter().map(|row| &row.file).filter(|file| file.verdict == Verdict::Orphan).collect();
    ensure!(
        orphans.is_empty() || dataset.tables.exports.is_none() || dataset.inventory().installed().next().is_some(),
        "exports hold no paths; add --skills with the folder that holds these skills"
    );
    let removable = dataset.removable()?;
    let paths: Vec<_> = orphans.iter().filter_map(|file| removable.get(&file.skill_id, &file.file).ok()).collect();
    // Read line by line, a path with a newline in it would name some other file.
    ensure!(
        uses_null || paths.iter().map(|path| path.to_string_lossy()).all(|path| escape::printable(&path) == path),
        "a path holds a newline or control character; add -0"
    );
    for path in &paths {
        // On Windows a backslash is never part of a name, and a shell's tools would take it for an escape.
        let with_slashes = |byte: &u8| if cfg!(windows) && *byte == b'\\' { b'/' } else { *byte };
        console.bytes(&path.as_os_str().as_encoded_bytes().iter().map(with_slashes).collect::<Vec<_>>())?;
        console.bytes(if uses_null { b"\0" } else { b"\n" })?;
    }
    if paths.len() < orphans.len() {
        let left_out = phrase::count(orphans.len() - paths.len(), "orphan");
        console::note(&format!("left out {left_out} not proved safe to remove; `skillstats dead` says why"));
    }
    Ok(())
}
