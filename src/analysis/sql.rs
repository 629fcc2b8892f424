//! What a SQL text asks for, and what to say when it is wrong.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use anyhow::{Result, anyhow, bail, ensure};
use foldhash::HashSet;
use polars::prelude::PolarsError;
use regex::Regex;
use sqlparser::ast::{Expr, ObjectName, Query, Select, SelectItem, SetExpr, Statement, Visit, Visitor};
use sqlparser::dialect::GenericDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, Tokenizer};

use super::schema::Table;
use crate::phrase;

/// The parser and the engine both recurse once for each operator in a chain.
const MAX_OPERATORS: usize = 500;

/// The tables that a statement uses, each with the columns that it may use. Only those get built.
pub struct Needs(pub Vec<(Table, Vec<&'static str>)>);

#[derive(Default)]
struct Names {
    tables: HashSet<String>,
    /// Each with the table or alias written before it, if any.
    columns: HashSet<(String, String)>,
    takes_all: bool,
}

impl Visitor for Names {
    type Break = ();

    fn pre_visit_relation(&mut self, name: &ObjectName) -> ControlFlow<()> {
        self.tables.extend(name.0.last().and_then(|part| part.as_ident()).map(|name| name.value.to_lowercase()));
        ControlFlow::Continue(())
    }

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        if let SetExpr::Table(table) = &*query.body {
            self.tables.extend(table.table_name.iter().map(|name| name.to_lowercase()));
            self.takes_all = true;
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        self.takes_all |= select.projection.is_empty()
            || select
                .projection
                .iter()
                .any(|item| matches!(item, SelectItem::Wildcard(_) | SelectItem::QualifiedWildcard(..)));
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        match expression {
            Expr::Identifier(name) => self.columns.extend([(String::new(), name.value.to_lowercase())]),
            Expr::CompoundIdentifier(parts) => self
                .columns
                .extend(parts.windows(2).map(|pair| (pair[0].value.to_lowercase(), pair[1].value.to_lowercase()))),
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

pub fn failure(message: &str) -> anyhow::Error {
    anyhow!(
        "the query failed: {}",
        message.trim_start_matches("sql parser error: ").chars().take(240).collect::<String>()
    )
}

impl Needs {
    pub fn of(sql: &str) -> Result<Self> {
        let tokens = Tokenizer::new(&GenericDialect, sql)
            .tokenize_with_location()
            .map_err(|error| failure(&error.to_string()))?;
        let keyword = |token: &Token| if let Token::Word(word) = token { word.keyword } else { Keyword::NoKeyword };
        let is_operator = |token: &Token| match token {
            Token::Word(word) => matches!(
                word.keyword,
                Keyword::AND
                    | Keyword::OR
                    | Keyword::XOR
                    | Keyword::NOT
                    | Keyword::IS
                    | Keyword::IN
                    | Keyword::LIKE
                    | Keyword::AT
                    | Keyword::JOIN
                    | Keyword::WHEN
                    | Keyword::SELECT
            ),
            Token::Whitespace(_)
            | Token::Comma
            | Token::Period
            | Token::Number(..)
            | Token::SingleQuotedString(_)
            | Token::LParen
            | Token::RParen => false,
            _ => true,
        };
        let operators = tokens.iter().filter(|token| is_operator(&token.token)).count();
        ensure!(
            operators <= MAX_OPERATORS,
            "the query has {operators} operators, and the limit is {MAX_OPERATORS}. Write a long list of choices as IN ('a', 'b')"
        );
        // These bring in columns that no expression names.
        let takes_all = tokens
            .iter()
            .any(|token| matches!(keyword(&token.token), Keyword::NATURAL | Keyword::USING | Keyword::COLUMNS));
        let statements = Parser::new(&GenericDialect)
            .with_tokens_with_locations(tokens)
            .parse_statements()
            .map_err(|error| failure(&error.to_string()))?;
        let [statement] = statements.as_slice() else {
            bail!("a query is one statement, and this has {}", statements.len());
        };
        ensure!(
            matches!(statement, Statement::Query(_) | Statement::Explain { .. } | Statement::ShowTables { .. }),
            "a query can only read. Use SELECT, or `skillstats history forget` to remove events"
        );
        let mut names = Names { takes_all: takes_all || !matches!(statement, Statement::Query(_)), ..Names::default() };
        let _ = statement.visit(&mut names);
        let tables = || Table::ALL.into_iter().filter(|table| names.tables.contains(table.as_str()));
        let may_mean = |table: Table, column: &str| {
            let is_another = |owner: &str| owner != table.as_str() && tables().any(|other| other.as_str() == owner);
            names.takes_all || names.columns.iter().any(|(owner, name)| name == column && !is_another(owner))
        };
        let columns = |table: Table| {
            table.columns().iter().map(|column| column.name).filter(|name| may_mean(table, name)).collect()
        };
        Ok(Self(tables().map(|table| (table, columns(table))).collect()))
    }
}

/// A short message in place of the engine's, which comes with a whole query plan.
pub fn explain(error: &PolarsError, sql: &str, needs: &Needs) -> anyhow::Error {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"["']([^"']+)["']"#).unwrap());
    let whole = error.to_string();
    let message = whole.lines().next().unwrap_or_default();
    let named = QUOTED.captures(message).map_or("", |found| found.get(1).map_or("", |name| name.as_str()));
    let help = "`skillstats query --schema` lists the tables and their columns";
    if message.contains("unable to find column")
        || message.contains("no column named")
        || matches!(error, PolarsError::ColumnNotFound(_))
    {
        let known = needs.0.iter().flat_map(|(table, _)| table.columns()).map(|column| column.name);
        let quotes = if sql.contains(&format!("\"{named}\"")) { " Text goes in single quotes." } else { "" };
        anyhow!("there is no column `{named}`.{}{quotes} {help}", phrase::suggestion(named, known))
    } else if message.starts_with("duplicate: ") {
        anyhow!("two columns of the answer would be called `{named}`. Name each with AS")
    } else if message.starts_with("relation ") {
        anyhow!("there is no table `{named}`.{} {help}", phrase::suggestion(named, Table::ALL.map(Table::as_str)))
    } else {
        failure(message)
    }
}
