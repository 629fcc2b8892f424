//! One set of sessions: its transcripts on disk, joined with its history.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::contents::{Contents, Entry, Key, Ledger, key_of};
use super::files::Place;
use super::store::{Change, Store, Stored};
use crate::agents::Agent;
use crate::agents::client::{ReadJob, Thoroughness};
use crate::agents::files::{self, Found, Stamp, TranscriptFile};
use crate::agents::jsonl::lines::Blocks;
use crate::calendar::{DAY, Timestamp};
use crate::observe::{Observer, Transcript, Watched};

/// Told how many bytes there are to read, and then as they are read.
pub trait Progress: Sync {
    fn add_work(&self, _bytes: u64) {}
    fn add_done(&self, _bytes: u64) {}
}

impl Progress for () {}

#[derive(Default)]
pub struct Source {
    /// Unknown for a path that the user named.
    pub agent: Option<Agent>,
    pub folders: Vec<PathBuf>,
    pub files: Vec<(Key, TranscriptFile)>,
    pub unreadable: Vec<(PathBuf, String)>,
    pub store: Option<Store>,
    pub(super) contents: Contents,
    /// Files under former names, to be removed once `store` has all that they hold.
    merged: Vec<Store>,
    is_old_format: bool,
    /// The entries to save, each with the stored reading that it has taken in.
    unsaved: BTreeMap<Key, Option<(Stamp, u64)>>,
    read_now: BTreeSet<Key>,
    without_session: BTreeSet<Key>,
}

fn guess_agent(file: &TranscriptFile) -> io::Result<Agent> {
    let mut buffer = Vec::new();
    let mut blocks = Blocks::new(file.open(&|_| ())?, &mut buffer)?;
    Ok(Agent::guess(blocks.next_block()?.map_or(&[], |(block, _)| block)))
}

impl Source {
    pub(super) fn named(path: &Path) -> Self {
        let mut source = Self { folders: vec![path.into()], ..Self::default() };
        source.add_files(files::find(path, &files::is_json_lines), "");
        source
    }

    pub(super) fn open(Place { agent, sessions, store, former }: Place, uses_history: bool) -> Result<Self> {
        let mut source = Self { agent: Some(agent), folders: sessions.transcript_folders.clone(), ..Self::default() };
        let find =
            || sessions.transcript_folders.iter().map(|folder| agent.find_transcripts(folder)).collect::<Vec<_>>();
        let (found, loaded) = rayon::join(find, || if uses_history { source.load(store, former) } else { Ok(()) });
        found.into_iter().for_each(|found| source.add_files(found, &sessions.folder));
        loaded.map(|()| source)
    }

    fn add_files(&mut self, found: Found, base: &str) {
        let key = |file: &TranscriptFile| key_of(file.lasting_path().trim_prefix(base.as_bytes()));
        self.files.extend(found.files.into_iter().map(|file| (key(&file), file)));
        // While a transcript is being compressed it is there twice, and the plain one sorts first.
        self.files.dedup_by_key(|(key, _)| *key);
        self.unreadable.extend(found.unreadable);
    }

    fn load(&mut self, store: Store, former: Vec<Store>) -> Result<()> {
        // Former names go first: one that another process removes meanwhile is in `store` by then.
        let earlier: Vec<Option<Stored>> = former.iter().map(Store::read).collect::<Result<_>>()?;
        if let Some(Stored { contents, is_old_format }) = store.read()? {
            (self.contents, self.is_old_format) = (contents, is_old_format);
        }
        for (former, stored) in former.into_iter().zip(earlier).filter_map(|(former, stored)| Some((former, stored?))) {
            self.take_in(stored.contents);
            self.merged.push(former);
        }
        self.store = Some(store);
        Ok(())
    }

    pub(super) fn take_in(&mut self, other: Contents) {
        self.unsaved.extend(other.entries.keys().map(|key| (*key, None)));
        self.contents.take_in(other);
    }

    pub fn transcripts(&self) -> impl Iterator<Item = &Transcript> {
        self.contents.entries.values().map(|entry| &entry.transcript)
    }

    /// The transcripts that are still on disk.
    pub fn present(&self) -> impl Iterator<Item = (&TranscriptFile, &Transcript)> {
        self.files.iter().filter_map(|(key, file)| Some((file, &self.contents.entries.get(key)?.transcript)))
    }

    /// Stretches in which transcripts may have been written and deleted between two syncs.
    pub fn gaps(&self, retention_days: i64, now: Timestamp) -> Vec<(Timestamp, Timestamp)> {
        let syncs = &self.contents.ledger.syncs;
        let unseen = syncs
            .iter()
            .zip(syncs.iter().skip(1).chain([&now]))
            .map(|(sync, next)| (*sync, next - retention_days * DAY));
        unseen.filter(|(from, to)| from < to).collect()
    }

    pub fn has_forgotten(&self) -> bool {
        !self.contents.ledger.forgotten.is_empty()
    }

    /// Whether this run read the transcript and found no session in it, not even a forgotten one.
    pub fn found_no_session_in(&self, key: &Key) -> bool {
        self.without_session.contains(key)
    }

    /// How many transcripts this run had to read.
    pub fn read_count(&self) -> usize {
        self.read_now.len()
    }

    /// Reads what changed, and says whether anything did.
    pub(super) fn refresh(
        &mut self,
        observer: &Observer,
        thoroughness: Thoroughness,
        progress: &impl Progress,
    ) -> bool {
        let (entries, rules) = (&self.contents.entries, observer.rules);
        let is_current = |key: &Key, file: &TranscriptFile| {
            let is_thorough = thoroughness == Thoroughness::Prefiltered || self.read_now.contains(key);
            is_thorough && entries.get(key).is_some_and(|entry| entry.version() == (file.stamp, rules))
        };
        let mut stale: Vec<&(Key, TranscriptFile)> =
            self.files.iter().filter(|(key, file)| !is_current(key, file)).collect();
        // Largest first, so that no core is left alone with a big one at the end.
        stale.sort_by_key(|(_, file)| Reverse(file.bytes));
        progress.add_work(stale.iter().map(|(_, file)| file.bytes).sum());
        let progress = |bytes| progress.add_done(bytes);
        let job = || ReadJob { filter: &observer.filter, thoroughness, buffer: Vec::new(), progress: &progress };
        let read = |job: &mut ReadJob, key: &Key, file: &TranscriptFile| -> io::Result<(Entry, bool)> {
            let agent = self.agent.map_or_else(|| guess_agent(file), Ok)?;
            let reading = agent.read(file, job)?;
            let has_no_session = reading.sessions.spans.is_empty() && !reading.is_imported;
            let transcript = observer.observe(agent, reading, entries.get(key).map(|earlier| &earlier.transcript));
            Ok((Entry { stamp: file.stamp, rules, transcript }, has_no_session))
        };
        let readings: Vec<_> = stale
            .into_iter()
            .par_bridge()
            .map_init(job, |job, (key, file)| (*key, file, read(job, key, file)))
            .collect();
        let mut is_changed = false;
        for (key, file, reading) in readings {
            match reading {
                Ok((mut entry, has_no_session)) => {
                    self.without_session.extend(has_no_session.then_some(key));
                    self.contents.ledger.forgotten.apply(&mut entry.transcript);
                    let earlier = self.contents.entries.insert(key, entry);
                    self.unsaved.entry(key).or_insert(earlier.as_ref().map(Entry::version));
                    self.read_now.insert(key);
                    is_changed = true;
                }
                // The agent deleted it just now.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => self.unreadable.push((file.path.clone(), error.to_string())),
            }
        }
        self.unreadable.sort_unstable();
        self.unreadable.dedup();
        is_changed
    }

    pub(super) fn save(&self, watched: &Watched, now: Timestamp) -> Result<()> {
        let Some(store) = &self.store else { return Ok(()) };
        let mut ledger = self.contents.ledger.clone();
        ledger.take_in(&Ledger { watched: watched.clone(), ..Ledger::default() });
        ledger.syncs.extend(ledger.is_sync_due(now).then_some(now));
        let is_outdated =
            self.is_old_format || !self.merged.is_empty() || (store.exists() && ledger != self.contents.ledger);
        if self.unsaved.is_empty() && !is_outdated {
            return Ok(());
        }
        store.change(|change: &mut Change| {
            change.ledger.take_in(&ledger);
            self.unsaved
                .iter()
                .try_for_each(|(key, included)| change.save_entry(*key, &self.contents.entries[key], *included))?;
            self.contents
                .skills
                .values()
                .filter(|_| !self.merged.is_empty())
                .try_for_each(|skill| change.save_skill(skill))
        })?;
        self.merged.iter().try_for_each(|former| {
            let removed =
                std::fs::remove_file(&former.path).or_else(|error| if former.exists() { Err(error) } else { Ok(()) });
            removed.with_context(|| format!("cannot remove {}, whose history has been moved", former.path.display()))
        })
    }
}
