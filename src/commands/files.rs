use anyhow::{Result, bail};
use serde_json::json;

use super::workspace;
use super::{Console, Options, Status};
use crate::analysis::Rows;
use crate::analysis::files::FileRow;
use crate::render::terminal;
use crate::{paths, phrase};

/// Which files each skill loads, with a verdict on each
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillstats files\n  skillstats files pdf\n  skillstats files pdf references/forms.md"
)]
pub struct Arguments {
    /// Show only this skill, with the reason for every verdict
    #[arg(value_name = "SKILL")]
    name: Option<String>,
    /// Show which lines of this file were read
    file: Option<String>,
}

pub fn run(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    let options = options.with_skill(arguments.name.as_ref());
    workspace::with(&options, |workspace| {
        let (rows, view) = (workspace.dataset.files(&workspace.filter)?, workspace.view(console)?);
        let Some(file) = &arguments.file else {
            let page = || Ok(terminal::files::render(&rows, !options.skill.is_empty(), &view));
            console.show(|| Rows::of(&rows), &workspace.beside_rows(&view, json!({})), page)?;
            return Ok(Status::Done);
        };
        let row = one_file(&rows, file)?;
        let sections = workspace.dataset.sections(row, &workspace.filter)?;
        let extra = workspace.beside_rows(&view, json!({"file": row, "unplaced_reads": sections.unplaced_reads}));
        console.show(|| Rows::of(&sections.rows), &extra, || Ok(terminal::sections::render(row, &sections, &view)))?;
        Ok(Status::Done)
    })
}

/// The file with this path, or else the only one whose path ends so.
fn one_file<'a>(rows: &'a [FileRow], typed: &str) -> Result<&'a FileRow> {
    let wanted = paths::clean(&typed.replace('\\', "/"));
    let mut found: Vec<&FileRow> = rows.iter().filter(|row| row.file == wanted).collect();
    if found.is_empty() {
        found.extend(
            rows.iter().filter(|row| paths::ends_with(&row.file, &wanted) || paths::ends_with(&wanted, &row.file)),
        );
    }
    match found[..] {
        [only] => Ok(only),
        [] => {
            let near = phrase::suggestion(&wanted, rows.iter().map(|row| row.file.as_str()));
            bail!("that skill has no file `{typed}`.{near} `skillstats files SKILL --all` lists its files")
        }
        _ => {
            let choices: Vec<String> = found.iter().map(|row| format!("`{} {}`", row.skill_id, row.file)).collect();
            bail!("`{typed}` could be several files. Choose one: {}", phrase::some_of(&choices, 5))
        }
    }
}
