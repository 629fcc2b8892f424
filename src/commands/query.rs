use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};

use super::workspace;
use super::{Console, Options, Status};
use crate::analysis::schema::Table;
use crate::analysis::{Rows, queries};
use crate::render::terminal::{BOLD, Cell, DIM, Grid, Page};
use crate::{disk, phrase};

/// Ask any other question, in SQL
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
#[command(after_help = "Examples:\n  skillstats query --list\n  skillstats query together\n  \
    skillstats query \"SELECT week, COUNT(*) AS runs FROM events WHERE kind = 'run' GROUP BY week ORDER BY week\"")]
pub struct Arguments {
    /// A SELECT statement, or the name of a shipped query
    #[arg(group = "what", value_name = "SQL|NAME")]
    query: Option<String>,
    /// Read the statement from a file
    #[arg(short, long, group = "what")]
    file: Option<PathBuf>,
    /// List the shipped queries
    #[arg(long, group = "what")]
    list: bool,
    /// Describe the tables and their columns
    #[arg(long, group = "what")]
    schema: bool,
}

pub fn run(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    let sql = match (&arguments.query, &arguments.file) {
        (Some(sql), _) if sql.trim().contains(char::is_whitespace) => sql.clone(),
        (Some(name), _) => shipped(name.trim())?.into(),
        // Only a line feed ends a comment for the parser.
        (_, Some(file)) => disk::read_text(file)
            .with_context(|| format!("cannot read {}", file.display()))?
            .replace("\r\n", "\n")
            .replace('\r', "\n"),
        _ => return if arguments.list { list(console) } else { schema(console) }.map(|()| Status::Done),
    };
    workspace::with(options, |workspace| {
        let answer = workspace.dataset.tables.run(&sql, &workspace.filter)?;
        console.answer(&answer, &workspace.beside_rows(&workspace.view(console)?, json!({})))?;
        Ok(Status::Done)
    })
}

fn shipped(name: &str) -> Result<&'static str> {
    let found = queries::ALL.iter().find(|query| query.name() == name);
    found.map(|query| query.sql()).ok_or_else(|| {
        let near = phrase::suggestion(name, queries::ALL.iter().map(|query| query.name()));
        anyhow!("there is no query called `{name}`.{near} `skillstats query --list` lists them, and -f reads one from a file")
    })
}

fn rows_of<const N: usize>(columns: [&str; N], rows: impl Iterator<Item = [&'static str; N]>) -> Rows {
    Rows { columns: columns.map(Into::into).into(), rows: rows.map(|row| row.map(Value::from).into()).collect() }
}

fn list(console: &mut Console) -> Result<()> {
    let mut page = Page::new(console.width);
    for query in queries::ALL {
        page.styled(BOLD, query.name());
        page.indented(DIM, "  ", query.purpose());
    }
    console.show(
        || rows_of(["name", "purpose"], queries::ALL.iter().map(|query| [query.name(), query.purpose()])),
        &json!({}),
        || Ok(page),
    )
}

fn schema(console: &mut Console) -> Result<()> {
    let mut page = Page::new(console.width);
    for table in Table::ALL {
        let mut grid = Grid::default().text("").text("").optional(1).text("");
        for column in table.columns() {
            grid.row([format!("  {}", column.name).into(), Cell::styled(DIM, column.type_name), column.about.into()]);
        }
        page.styled(BOLD, table.as_str());
        page.grid(&grid);
        page.blank();
    }
    let columns = |table: Table| {
        table.columns().into_iter().map(move |column| [table.as_str(), column.name, column.type_name, column.about])
    };
    console.show(
        || rows_of(["table", "column", "type", "meaning"], Table::ALL.into_iter().flat_map(columns)),
        &json!({}),
        || Ok(page),
    )
}
