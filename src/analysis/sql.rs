//! What a SQL text asks for, and what to say when it is wrong.

use std::sync::LazyLock;

use foldhash::HashSet;
use polars::prelude::PolarsError;
use regex::Regex;

use super::schema::Table;
use crate::phrase;

/// The tables that `sql` may use, each with the columns that it may use. Only those get built.
pub fn needs(sql: &str) -> Vec<(Table, Vec<&'static str>)> {
    static INERT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"'[^']*'|--[^\n]*").unwrap());
    let sql = INERT.replace_all(sql, " ").to_ascii_lowercase();
    let names: HashSet<&str> = sql.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '.')).collect();
    let words: HashSet<&str> = names.iter().flat_map(|name| name.split('.')).collect();
    let has_star = sql.match_indices('*').any(|(at, _)| !sql[..at].trim_end().ends_with('('));
    let takes_all = has_star
        || ["natural", "columns", "table"].iter().any(|word| words.contains(word))
        || !words.contains("select");
    let may_mean = |table: Table, column: &str| {
        let is_another =
            |owner: &str| owner != table.as_str() && Table::ALL.iter().any(|other| other.as_str() == owner);
        names.iter().any(|name| {
            name.rsplit_once('.').map_or(*name == column, |(owner, name)| name == column && !is_another(owner))
        })
    };
    let columns = |table: Table| {
        table.columns().iter().map(|column| column.name).filter(|name| takes_all || may_mean(table, name)).collect()
    };
    Table::ALL.into_iter().filter(|table| words.contains(table.as_str())).map(|table| (table, columns(table))).collect()
}

/// A short message in place of the engine's, which comes with a whole query plan.
pub fn explain(error: &PolarsError, sql: &str) -> anyhow::Error {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"["']([^"']+)["']"#).unwrap());
    let whole = error.to_string();
    let message = whole.lines().next().unwrap_or_default();
    let named = QUOTED.captures(message).map_or("", |found| found.get(1).map_or("", |name| name.as_str()));
    let help = "`skillstats query --schema` lists the tables and their columns";
    if message.contains("unable to find column")
        || message.contains("no column named")
        || matches!(error, PolarsError::ColumnNotFound(_))
    {
        let known = needs(sql).into_iter().flat_map(|(table, _)| table.columns()).map(|column| column.name);
        let quotes = if sql.contains(&format!("\"{named}\"")) { " Text goes in single quotes." } else { "" };
        anyhow::anyhow!("there is no column `{named}`.{}{quotes} {help}", phrase::suggestion(named, known))
    } else if message.starts_with("relation ") {
        anyhow::anyhow!(
            "there is no table `{named}`.{} {help}",
            phrase::suggestion(named, Table::ALL.map(Table::as_str))
        )
    } else {
        anyhow::anyhow!(
            "the query failed: {}",
            message.trim_start_matches("sql parser error: ").chars().take(240).collect::<String>()
        )
    }
}
