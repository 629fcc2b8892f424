//! This machine's share of the tables: its events, and what is on its disk.

use std::cell::OnceCell;

use anyhow::Result;
use polars::prelude::DataFrame;

use super::catalog::{Catalog, SkillFacts};
use super::schema::{self, Table};
use super::{columns, episodes, offers};
use crate::agents::Agent;
use crate::agents::files::TranscriptFile;
use crate::calendar::{Timestamp, Window};
use crate::events::{self, Events, Offer};
use crate::history::Memory;
use crate::observe::Transcript;
use crate::skills::listing::Listings;
use crate::skills::mentions::{self, Mention};
use crate::skills::{Identity, Installed, Inventory};

pub struct Local<'a> {
    pub inventory: &'a Inventory,
    pub events: Events<'a>,
    pub memory: &'a Memory,
    /// The transcripts that are still on disk.
    pub present: Vec<(&'a TranscriptFile, &'a Transcript)>,
    transcripts: Vec<&'a Transcript>,
    now: Timestamp,
    /// What is listed is as of a session in this folder, for this agent or for any.
    folder: String,
    agent: Option<Agent>,
    listings: OnceCell<Listings>,
    mentions: OnceCell<Vec<Mention>>,
    offers: OnceCell<Vec<Offer>>,
    catalog: OnceCell<Catalog<'a>>,
}

impl<'a> Local<'a> {
    pub fn new(inventory: &'a Inventory, transcripts: Vec<&'a Transcript>, memory: &'a Memory, now: Timestamp) -> Self {
        let events = events::derive(&transcripts, inventory);
        let (listings, mentions, offers, catalog) = Default::default();
        let folder = inventory.locations().working.clone();
        Self {
            inventory,
            events,
            memory,
            present: Vec::new(),
            transcripts,
            now,
            folder,
            agent: None,
            listings,
            mentions,
            offers,
            catalog,
        }
    }

    pub fn look_from(&mut self, project: Option<&String>, agent: Option<Agent>) {
        self.folder = project.unwrap_or(&self.inventory.locations().working).clone();
        (self.agent, self.listings) = (agent, OnceCell::new());
    }

    pub fn listings(&self) -> &Listings {
        self.listings.get_or_init(|| Listings::of(self.inventory, &self.folder))
    }

    fn mentions(&self) -> &[Mention] {
        self.mentions.get_or_init(|| mentions::find(&self.catalog().graph, self.inventory))
    }

    fn skill_facts<'s>(
        &'s self,
        identity: &'s Identity,
        installed: Option<&'s Installed>,
        with_entries: bool,
    ) -> SkillFacts<'s> {
        let entries = if with_entries { self.listings().entries(&identity.id) } else { &[] };
        SkillFacts {
            identity,
            installed,
            agents: installed.and_then(|installed| installed.agents.to_text()),
            plugin: installed.and_then(|installed| Some(installed.plugin.as_ref()?.key())),
            entries: entries.iter().filter(|entry| self.agent.is_none_or(|agent| agent == entry.agent)).collect(),
        }
    }

    /// Built only when it is needed, since it reads every file of every skill.
    pub fn catalog(&self) -> &Catalog<'a> {
        self.catalog.get_or_init(|| Catalog::new(self.inventory, self.memory, self.now))
    }

    pub fn offers(&self) -> &[Offer] {
        self.offers.get_or_init(|| events::offers(&self.transcripts, &self.events.sessions, self.inventory))
    }

    /// The named columns of a table, of those that are stored. Rows outside `window` may be left out.
    pub fn frame(&self, table: Table, names: &[&str], window: Window, is_folded: bool) -> Result<DataFrame> {
        let (inventory, sessions) = (self.inventory, &self.events.sessions);
        match table {
            Table::Events => columns::frame(&schema::events(), &self.events.events, names),
            Table::Sessions => columns::frame(&schema::sessions(), sessions, names),
            Table::Episodes => columns::frame(&schema::episodes(), &episodes::episodes(&self.events.events), names),
            Table::Errors => {
                let mut errors = episodes::errors(&self.events.events);
                if names.iter().any(|name| schema::ONLY_ON_THIS_MACHINE.contains(name)) {
                    let mut places =
                        episodes::locate(errors.iter().map(|facts| facts.error.call.as_str()), &self.present);
                    for facts in &mut errors {
                        (facts.transcript, facts.line) = places
                            .remove(facts.error.call.as_str())
                            .map_or((None, None), |(path, line)| (Some(path), line));
                    }
                }
                columns::frame(&schema::errors(), &errors, names)
            }
            Table::Listings => {
                let rows = if is_folded { offers::folded } else { offers::each };
                columns::frame(&schema::listings(), &rows(self.offers(), window), names)
            }
            Table::Skills => {
                let placed = inventory.skills.iter().map(|skill| (&skill.identity, skill.installed.as_ref()));
                let all = placed.chain(self.events.unplaced_skills.iter().map(|identity| (identity, None)));
                // Entries need every skill's frontmatter, which most questions can do without.
                let with_entries = names.iter().any(|name| matches!(*name, "listing_chars" | "entry_chars"));
                let facts: Vec<_> =
                    all.map(|(identity, installed)| self.skill_facts(identity, installed, with_entries)).collect();
                columns::frame(&schema::skills(), &facts, names)
            }
            Table::Files => columns::frame(&schema::files(), &self.catalog().files, names),
            Table::Links => columns::frame(&schema::links(), &self.catalog().graph.links, names),
            Table::Mentions => columns::frame(&schema::mentions(), self.mentions(), names),
            Table::Sightings => columns::frame(&schema::sightings(), &self.catalog().sightings, names),
        }
    }
}
