//! This machine's share of the tables: its events, and what is on its disk.

use std::cell::OnceCell;

use anyhow::Result;
use polars::prelude::DataFrame;

use super::catalog::{Catalog, SkillFacts};
use super::columns;
use super::schema::{self, Table};
use crate::calendar::Instant;
use crate::events::{self, Events, Offer};
use crate::history::Memory;
use crate::skills::Inventory;
use crate::transcripts::Transcript;

pub struct Local<'a> {
    pub inventory: &'a Inventory,
    pub events: Events<'a>,
    pub memory: &'a Memory,
    transcripts: Vec<&'a Transcript>,
    now: Instant,
    offers: OnceCell<Vec<Offer>>,
    catalog: OnceCell<Catalog<'a>>,
}

impl<'a> Local<'a> {
    pub fn new(inventory: &'a Inventory, transcripts: Vec<&'a Transcript>, memory: &'a Memory, now: Instant) -> Self {
        let events = events::derive(&transcripts, inventory);
        Self { inventory, events, memory, transcripts, now, offers: OnceCell::new(), catalog: OnceCell::new() }
    }

    /// Built only when it is needed, since it reads every file of every skill.
    pub fn catalog(&self) -> &Catalog<'a> {
        self.catalog.get_or_init(|| Catalog::new(self.inventory, &self.memory.sightings, self.now))
    }

    pub fn offers(&self) -> &[Offer] {
        self.offers.get_or_init(|| events::offers(&self.transcripts, &self.events.sessions, self.inventory))
    }

    /// The named columns of a table, of those that are stored.
    pub fn frame(&self, table: Table, names: &[&str]) -> Result<DataFrame> {
        let (inventory, sessions) = (self.inventory, &self.events.sessions);
        match table {
            Table::Events => columns::frame(&schema::events(), &self.events.events, names),
            Table::Sessions => columns::frame(&schema::sessions(), sessions, names),
            Table::Listings => columns::frame(&schema::listings(), self.offers(), names),
            Table::Skills => {
                let placed = inventory.skills.iter().map(|skill| (&skill.identity, skill.installed.as_ref()));
                let all = placed.chain(self.events.unplaced_skills.iter().map(|identity| (identity, None)));
                let facts: Vec<_> =
                    all.map(|(identity, installed)| SkillFacts { identity, installed, inventory }).collect();
                columns::frame(&schema::skills(), &facts, names)
            }
            Table::Files => columns::frame(&schema::files(), &self.catalog().files, names),
            Table::Links => columns::frame(&schema::links(), &self.catalog().graph.links, names),
            Table::Sightings => columns::frame(&schema::sightings(), &self.catalog().sightings, names),
        }
    }
}
