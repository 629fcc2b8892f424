//! The tables with the verdicts that rest on them. Each command's figures are a method on this.

use std::cell::OnceCell;

use anyhow::Result;

use super::assumptions::Assumptions;
use super::judgements::Judgements;
use super::removable::Removable;
use super::tables::Tables;
use crate::history::{FileKey, Sighting};
use crate::skills::Inventory;
use crate::verdicts::removal::Obstacle;

pub struct Dataset<'a> {
    pub tables: Tables<'a>,
    /// Why the sessions in the tables may not be all that there were.
    gap: Option<Obstacle>,
    judgements: OnceCell<Judgements>,
    removable: OnceCell<Removable>,
}

impl<'a> Dataset<'a> {
    pub fn new(tables: Tables<'a>, gap: Option<Obstacle>) -> Self {
        Self { tables, gap, judgements: OnceCell::new(), removable: OnceCell::new() }
    }

    pub fn inventory(&self) -> &'a Inventory {
        self.tables.local.inventory
    }

    pub fn assumptions(&self) -> &Assumptions {
        &self.tables.assumptions
    }

    pub fn judgements(&self) -> Result<&Judgements> {
        match self.judgements.get() {
            Some(known) => Ok(known),
            None => Judgements::of(&self.tables).map(|judgements| self.judgements.get_or_init(|| judgements)),
        }
    }

    pub fn removable(&self) -> Result<&Removable> {
        let (judgements, now) = (self.judgements()?, self.assumptions().calendar.now);
        Ok(self.removable.get_or_init(|| Removable::prove(&self.tables.local, judgements, self.gap.as_ref(), now)))
    }

    /// What history should now remember of files. Nothing, unless they have been judged.
    pub fn new_sightings(&self) -> Vec<(FileKey, Sighting)> {
        self.judgements.get().map(|judgements| judgements.new_sightings(&self.tables.local)).unwrap_or_default()
    }
}
