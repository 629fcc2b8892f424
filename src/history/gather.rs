//! Brings observations up to date: reads the transcripts that changed, and joins them with history.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::contents::{Contents, Ledger};
use super::files;
use super::forgetting::Forgetting;
use super::learn::learn;
use super::memory::{Memory, SkillMemory};
use super::source::{Progress, Source};
use super::store::{Fault, Store};
use crate::agents::client::Thoroughness;
use crate::calendar::Timestamp;
use crate::observe::{Observer, Transcript, Watched};
use crate::skills::Inventory;

/// Transcripts can name skill folders that then need another reading. That settles at once in practice.
const MAX_ROUNDS: usize = 3;

pub enum Plan {
    WithHistory,
    WithoutHistory,
    /// These files and folders, instead of the agents' own.
    Only(Vec<PathBuf>),
}

pub struct Gathered {
    pub inventory: Inventory,
    pub sources: Vec<Source>,
    pub memory: Memory,
    watched: Watched,
    now: Timestamp,
}

impl Gathered {
    pub fn transcripts(&self) -> Vec<&Transcript> {
        self.sources.iter().flat_map(Source::transcripts).collect()
    }

    /// The files of history that exist.
    pub fn stores(&self) -> impl Iterator<Item = &Store> {
        self.sources.iter().flat_map(|source| &source.store).filter(|store| store.exists())
    }

    /// Saves what was read. One history's failure does not hold back the others.
    pub fn save(&self) -> Result<()> {
        let outcomes: Vec<Result<()>> =
            self.sources.iter().map(|source| source.save(&self.watched, self.now)).collect();
        outcomes.into_iter().collect()
    }

    /// Skills belong to no one agent, so the first history remembers them.
    pub fn save_memories(&self, changed: &[SkillMemory]) -> Result<()> {
        let store = self.stores().next().filter(|_| !changed.is_empty());
        store.map_or(Ok(()), |store| {
            store.change(|change| changed.iter().try_for_each(|skill| change.save_skill(skill)))
        })
    }

    /// Takes in another machine's history, to be saved with the rest. That file is left as it is.
    pub fn import(&mut self, path: &Path) -> Result<()> {
        let explain = |fault| match fault {
            Fault::Damaged(error) => anyhow!(
                "cannot import {}: {error}. If it is a damaged history, `skillstats history repair FILE` mends it",
                path.display()
            ),
            other => other.explain(path),
        };
        let stored = Store::at(path.into(), self.inventory.locations()).inspect().map_err(explain)?;
        let Contents { mut entries, ledger, .. } =
            stored.with_context(|| format!("there is no file {}", path.display()))?.contents;
        // What that machine forgot before a date says nothing of this one's sessions.
        let forgotten = Forgetting { use_marks: ledger.forgotten.use_marks, ..Forgetting::default() };
        for source in &mut self.sources {
            let own = entries.extract_if(.., |_, entry| Some(entry.transcript.agent) == source.agent).collect();
            let ledger = Ledger { forgotten: forgotten.clone(), ..Ledger::default() };
            source.take_in(Contents { entries: own, ledger, ..Contents::default() });
        }
        self.inventory = learn(&self.inventory, &self.transcripts());
        Ok(())
    }
}

fn remember(sources: &[Source]) -> Memory {
    let mut memory = Memory::default();
    for Contents { skills, ledger, .. } in sources.iter().map(|source| &source.contents) {
        memory.use_marks.extend(&ledger.forgotten.use_marks);
        for (id, skill) in skills {
            memory.skills.entry(id.clone()).and_modify(|own| own.take_in(skill)).or_insert_with(|| skill.clone());
        }
    }
    memory
}

pub fn gather(
    base: &Inventory,
    plan: &Plan,
    thoroughness: Thoroughness,
    now: Timestamp,
    progress: &impl Progress,
) -> Result<Gathered> {
    let mut sources: Vec<Source> = match plan {
        Plan::Only(paths) => paths.iter().map(|path| Source::named(path)).collect(),
        _ => {
            let places = files::places(base.locations()).into_iter();
            places.map(|place| Source::open(place, matches!(plan, Plan::WithHistory))).collect::<Result<_>>()?
        }
    };
    let learn_from =
        |sources: &[Source]| learn(base, &sources.iter().flat_map(Source::transcripts).collect::<Vec<_>>());
    let (mut inventory, mut watched) = (learn_from(&sources), Watched::default());
    sources.iter().for_each(|source| watched.take_in(&source.contents.ledger.watched));
    for _ in 0..MAX_ROUNDS {
        watched.learn(&inventory);
        let observer = Observer::new(&inventory, &watched);
        let changed = sources.iter_mut().map(|source| source.refresh(&observer, thoroughness, progress));
        if changed.filter(|is_changed| *is_changed).count() == 0 {
            break;
        }
        inventory = learn_from(&sources);
        if watched.covers_all_of(&inventory) {
            break;
        }
    }
    inventory.command_folders.clone_from(&watched.command_folders);
    Ok(Gathered { inventory, memory: remember(&sources), sources, watched, now })
}
