//! The tables of this machine and of exports as one, and SQL over them. Asking never writes.

use std::cell::RefCell;

use anyhow::Result;
use polars::prelude::{DataFrame, IntoLazy};
use polars::sql::SQLContext;
use serde::de::DeserializeOwned;

use super::assumptions::Assumptions;
use super::columns::LOCAL_MACHINE;
use super::exports::Exports;
use super::filter::Filter;
use super::local::Local;
use super::queries::Query;
use super::rows::Answer;
use super::schema::{self, ONLY_ON_THIS_MACHINE, Table};
use super::sql;
use crate::guard;

pub struct Tables<'a> {
    pub local: Local<'a>,
    pub exports: Option<Exports>,
    pub assumptions: Assumptions,
    /// A report asks the same things for several of its parts.
    answers: RefCell<Vec<(Query, Filter, Answer)>>,
}

impl<'a> Tables<'a> {
    pub fn new(local: Local<'a>, exports: Option<Exports>, assumptions: Assumptions) -> Self {
        Self { local, exports, assumptions, answers: RefCell::default() }
    }

    pub fn answer(&self, query: Query, filter: &Filter) -> Result<Answer> {
        let mut answers = self.answers.borrow_mut();
        if let Some((_, _, known)) = answers.iter().find(|(known, asked, _)| *known == query && asked == filter) {
            return Ok(known.clone());
        }
        let answer = self.run(query.sql(), filter)?;
        answers.push((query, filter.clone(), answer.clone()));
        Ok(answer)
    }

    pub fn rows<T: DeserializeOwned>(&self, query: Query, filter: &Filter) -> Result<Vec<T>> {
        self.answer(query, filter)?.rows().parse()
    }

    pub fn run(&self, text: &str, filter: &Filter) -> Result<Answer> {
        let mut context = SQLContext::new();
        let needs = sql::Needs::of(text)?;
        for (table, columns) in &needs.0 {
            context.register(table.as_str(), self.frame(*table, columns, filter)?.lazy());
        }
        // The engine panics on some values, such as a time too far off to hold.
        let result = guard::catching(|| context.execute(text).and_then(|plan| plan.collect()))
            .map_err(|panic| sql::failure(&panic))?;
        Ok(Answer(result.map_err(|error| sql::explain(&error, text, &needs))?))
    }

    /// Events by time. This machine's are in order already, even within one millisecond.
    pub fn events_in_order(&self, columns: &str, filter: &Filter) -> Result<Answer> {
        self.run(
            &format!("SELECT {columns} FROM events {}", if self.exports.is_some() { "ORDER BY time, id" } else { "" }),
            filter,
        )
    }

    /// Some columns of a table, unfiltered.
    pub(super) fn columns(&self, table: Table, columns: &[&'static str]) -> Result<Answer> {
        self.frame(table, columns, &Filter::default()).map(Answer)
    }

    /// Every column of a table that an export has in its files.
    pub fn exported_table(&self, table: Table, filter: &Filter) -> Result<DataFrame> {
        let is_left_out =
            |name: &&str| *name == "machine" || (table == Table::Errors && ONLY_ON_THIS_MACHINE.contains(name));
        self.frame(
            table,
            &table.columns().iter().map(|column| column.name).filter(|name| !is_left_out(name)).collect::<Vec<_>>(),
            filter,
        )
    }

    fn frame(&self, table: Table, wanted: &[&'static str], filter: &Filter) -> Result<DataFrame> {
        let wanted = if wanted.is_empty() { &["machine"] } else { wanted };
        let derived: Vec<_> =
            table.columns().iter().filter_map(|column| Some((column.name, column.derivation?))).collect();
        let derived: Vec<_> = derived.into_iter().filter(|(name, _)| wanted.contains(name)).collect();
        let mut stored: Vec<&str> =
            wanted.iter().copied().filter(|name| derived.iter().all(|(derived, _)| derived != name)).collect();
        stored.extend(derived.iter().filter_map(|(_, derivation)| derivation.source()).chain(filter.columns(table)));
        stored.sort_unstable();
        stored.dedup();
        let assumptions = self.assumptions;
        let finish = |frame: DataFrame, machine: &str| -> Result<DataFrame> {
            let mut frame = filter.apply(table, frame)?;
            for (name, derivation) in &derived {
                frame.with_column(derivation.make(name, &frame, machine, &assumptions)?)?;
            }
            Ok(frame.select(wanted.iter().copied())?)
        };
        let own = self.local.frame(table, &stored, filter.window, schema::allows_folding(wanted))?;
        let mut frame = finish(own, LOCAL_MACHINE)?;
        if let Some(exports) = &self.exports {
            if table == Table::Sightings {
                // A fresh checkout says nothing about when teammates got a file.
                frame = frame.clear();
            }
            for part in exports.read(table, &stored, &finish)? {
                frame.vstack_mut_owned(part)?;
            }
        }
        Ok(frame)
    }
}
