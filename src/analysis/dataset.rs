//! The tables with the verdicts that rest on them. Each command's figures are a method on this.

use std::cell::OnceCell;

use anyhow::Result;
use foldhash::HashSet;

use super::assumptions::Assumptions;
use super::gaps::Gaps;
use super::judgements::Judgements;
use super::removable::Removable;
use super::tables::Tables;
use super::unused::Unused;
use crate::history::SkillMemory;
use crate::privacy::Privacy;
use crate::skills::Inventory;
use crate::words::Scope;

pub struct Dataset<'a> {
    pub tables: Tables<'a>,
    pub(super) gaps: Gaps,
    judgements: OnceCell<Judgements>,
    removable: OnceCell<Removable>,
    pub(super) unused: OnceCell<Unused>,
}

impl<'a> Dataset<'a> {
    pub fn new(tables: Tables<'a>, gaps: Gaps) -> Self {
        Self { tables, gaps, judgements: OnceCell::new(), removable: OnceCell::new(), unused: OnceCell::new() }
    }

    pub fn inventory(&self) -> &'a Inventory {
        self.tables.local.inventory
    }

    pub fn assumptions(&self) -> &Assumptions {
        &self.tables.assumptions
    }

    pub fn privacy(&self, keeps_paths: bool) -> Privacy {
        // A home in an unusual place shows in the path of a personal skill.
        let (inventory, events) = (self.inventory(), &self.tables.local.events.events);
        let personal = events
            .iter()
            .filter(|event| event.skill.scope == Scope::Personal)
            .filter_map(|event| event.seen.path.as_deref());
        let homes: HashSet<&str> = personal.filter_map(|path| Some(path.split_once("/.")?.0)).collect();
        Privacy::new(inventory.locations(), homes.into_iter(), keeps_paths)
    }

    pub fn judgements(&self) -> Result<&Judgements> {
        match self.judgements.get() {
            Some(known) => Ok(known),
            None => Judgements::of(&self.tables).map(|judgements| self.judgements.get_or_init(|| judgements)),
        }
    }

    pub fn removable(&self) -> Result<&Removable> {
        let (judgements, now) = (self.judgements()?, self.assumptions().calendar.now);
        Ok(self.removable.get_or_init(|| Removable::prove(&self.tables.local, judgements, &self.gaps, now)))
    }

    /// What history should now remember of skills, and of their files if those have been judged.
    pub fn changed_memories(&self) -> Vec<SkillMemory> {
        let local = &self.tables.local;
        let sightings = self.judgements.get().into_iter().flat_map(|judgements| judgements.sightings(local));
        local.memory.changes(
            local.inventory.installed().map(|(identity, _)| &*identity.id),
            sightings,
            self.assumptions().calendar.now,
        )
    }
}
