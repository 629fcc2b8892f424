//! Everything known, from this machine or from exports, behind one way of asking.

use std::cell::{OnceCell, RefCell};

use anyhow::Result;
use polars::prelude::{DataFrame, IntoLazy};
use polars::sql::SQLContext;
use serde::de::DeserializeOwned;

use super::catalog::{Catalog, SkillFacts};
use super::columns::{self, LOCAL_MACHINE};
use super::exports::Exports;
use super::queries::Query;
use super::tables::{self, Table};
use super::verdicts::Judgements;
use super::{Answer, Filter, Rows, sql};
use crate::calendar::Calendar;
use crate::events::{self, Events, Offer};
use crate::history::Gathered;
use crate::skills::Inventory;
use crate::transcripts::Transcript;

/// The choices that numbers depend on.
#[derive(Clone, Copy, Debug)]
pub struct Assumptions {
    pub calendar: Calendar,
    pub chars_per_token: f64,
    pub min_sessions: u64,
    pub context_window: u64,
}

impl Assumptions {
    pub fn tokens(&self, chars: u64) -> u64 {
        (chars as f64 / self.chars_per_token).ceil() as u64
    }

    /// The client gives the listing 1% of the context window.
    pub fn listing_budget(&self) -> u64 {
        self.context_window / 100
    }
}

pub struct Dataset<'a> {
    pub inventory: &'a Inventory,
    pub assumptions: Assumptions,
    pub events: Events<'a>,
    pub exports: Option<Exports>,
    transcripts: Vec<&'a Transcript>,
    /// Where sightings of files are remembered.
    pub(super) history: Option<&'a Gathered>,
    /// Why sightings could not be saved.
    pub save_failure: RefCell<Option<anyhow::Error>>,
    /// A report asks the same things for several of its parts.
    answers: RefCell<Vec<(&'static str, Filter, Answer)>>,
    offers: OnceCell<Vec<Offer>>,
    catalog: OnceCell<Catalog>,
    pub(super) judgements: OnceCell<Judgements>,
}

pub(super) fn get_or_try<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

impl<'a> Dataset<'a> {
    pub fn new(
        inventory: &'a Inventory,
        transcripts: Vec<&'a Transcript>,
        history: Option<&'a Gathered>,
        assumptions: Assumptions,
    ) -> Self {
        Self {
            events: events::derive(&transcripts, inventory),
            inventory,
            assumptions,
            exports: None,
            transcripts,
            history,
            save_failure: RefCell::default(),
            answers: RefCell::default(),
            offers: OnceCell::new(),
            catalog: OnceCell::new(),
            judgements: OnceCell::new(),
        }
    }

    pub(crate) fn catalog(&self) -> Result<&Catalog> {
        get_or_try(&self.catalog, || {
            let remembered = self
                .history
                .and_then(Gathered::main_store)
                .map(|store| store.sightings())
                .transpose()?
                .unwrap_or_default();
            Ok(Catalog::new(self.inventory, remembered, self.assumptions.calendar.now))
        })
    }

    pub(super) fn offers(&self) -> &[Offer] {
        self.offers.get_or_init(|| events::offers(&self.transcripts, &self.events.sessions, self.inventory))
    }

    pub fn rows<T: DeserializeOwned>(&self, query: Query, filter: &Filter) -> Result<Vec<T>> {
        let mut answers = self.answers.borrow_mut();
        if let Some((_, _, known)) = answers.iter().find(|(sql, asked, _)| *sql == query.sql() && asked == filter) {
            return known.rows().parse();
        }
        let answer = self.run(query.sql(), filter)?;
        let rows = answer.rows();
        answers.push((query.sql(), filter.clone(), answer));
        rows.parse()
    }

    pub fn run(&self, text: &str, filter: &Filter) -> Result<Answer> {
        let mut context = SQLContext::new();
        for (table, columns) in sql::needs(text) {
            context.register(table.as_str(), self.table(table, &columns, filter)?.lazy());
        }
        let result = context.execute(text).and_then(|plan| plan.collect());
        Ok(Answer(result.map_err(|error| sql::explain(&error, text))?))
    }

    /// Events by time. This machine's are in order already, even within one millisecond.
    pub fn events_in_order(&self, columns: &str, filter: &Filter) -> Result<Answer> {
        self.run(
            &format!("SELECT {columns} FROM events {}", if self.exports.is_some() { "ORDER BY time, id" } else { "" }),
            filter,
        )
    }

    /// Some columns of a table, unfiltered.
    pub(super) fn all_rows<T: DeserializeOwned>(&self, table: Table, columns: &[&'static str]) -> Result<Vec<T>> {
        Rows::of_frame(&self.table(table, columns, &Filter::default())?).parse()
    }

    /// Every column of a table.
    pub fn whole_table(&self, table: Table, filter: &Filter) -> Result<DataFrame> {
        self.table(table, &table.columns().iter().map(|column| column.name).collect::<Vec<_>>(), filter)
    }

    pub(super) fn table(&self, table: Table, wanted: &[&'static str], filter: &Filter) -> Result<DataFrame> {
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
        let mut frame = finish(self.local(table, &stored)?, LOCAL_MACHINE)?;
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

    fn local(&self, table: Table, names: &[&str]) -> Result<DataFrame> {
        let (inventory, sessions) = (self.inventory, &self.events.sessions);
        match table {
            Table::Events => columns::frame(&tables::events(), &self.events.events, names),
            Table::Sessions => columns::frame(&tables::sessions(), sessions, names),
            Table::Listings => columns::frame(&tables::listings(), self.offers(), names),
            Table::Skills => {
                let placed = inventory.skills.iter().map(|skill| (&skill.identity, skill.installed.as_ref()));
                let all = placed.chain(self.events.unplaced_skills.iter().map(|identity| (identity, None)));
                let facts: Vec<_> =
                    all.map(|(identity, installed)| SkillFacts { identity, installed, inventory }).collect();
                columns::frame(&tables::skills(), &facts, names)
            }
            Table::Files => columns::frame(&tables::files(), &self.catalog()?.files, names),
            Table::Links => columns::frame(&tables::links(), &self.catalog()?.links, names),
            Table::Sightings => columns::frame(&tables::sightings(), &self.catalog()?.sightings, names),
        }
    }
}
