//! Brings observations up to date: reads the transcripts that changed, and joins them with history.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};

use anyhow::Result;
use rayon::prelude::*;

use super::Forgetting;
use super::learn::learn;
use super::store::{Contents, Entry, Key, Store};
use crate::calendar::{DAY, Instant};
use crate::locations::Locations;
use crate::skills::Inventory;
use crate::transcripts::{self, Reach, Stamp, Thoroughness, Transcript, TranscriptFile, Watched};
use crate::words::Agent;

/// Transcripts can name skill folders that then need another reading. That settles at once in practice.
const MAX_ROUNDS: usize = 3;

pub enum Plan {
    WithHistory,
    WithoutHistory,
    /// These files and folders, instead of the agents' own.
    Only(Vec<PathBuf>),
}

/// Told how many bytes there are to read, and then as they are read.
pub trait Progress: Sync {
    fn add_work(&self, _bytes: u64) {}
    fn add_done(&self, _bytes: u64) {}
}

impl Progress for () {}

/// One config folder, or one path given by the user.
pub struct Source {
    pub agent: Option<Agent>,
    pub folders: Vec<PathBuf>,
    pub files: Vec<(Key, TranscriptFile)>,
    pub unreadable: Vec<(PathBuf, String)>,
    store: Option<Mutex<Store>>,
    /// When history was brought up to date before this run.
    pub syncs: Vec<Instant>,
    entries: BTreeMap<Key, Entry>,
    /// What was read in this run, with the stamp and rules of the stored row that it replaced.
    changed: BTreeMap<Key, Option<(Stamp, u64)>>,
    without_session: BTreeSet<Key>,
    forgotten: Forgetting,
    watched: Watched,
}

pub struct Gathered {
    pub inventory: Inventory,
    pub sources: Vec<Source>,
    watched: Watched,
    now: Instant,
    save_failures: OnceLock<Vec<anyhow::Error>>,
}

impl Source {
    fn open(agent: Option<Agent>, base: &Path, folders: Vec<PathBuf>, mut store: Option<Store>) -> Result<Self> {
        let (found, contents) = rayon::join(
            || folders.iter().map(|folder| transcripts::find(folder)).collect::<Vec<_>>(),
            || store.as_mut().map(Store::read).transpose(),
        );
        let Contents { entries, watched, forgotten, syncs } = contents?.unwrap_or_default();
        let (files, unreadable): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let key = |path: &Path| {
            xxhash_rust::xxh3::xxh3_64(&path.as_os_str().as_encoded_bytes()[base.as_os_str().len()..]) as Key
        };
        let files = files.into_iter().flatten().map(|file| (key(&file.path), file)).collect();
        let (entries, changed) = (entries.into_iter().collect(), BTreeMap::new());
        Ok(Self {
            agent,
            folders,
            files,
            unreadable: unreadable.concat(),
            store: store.map(Mutex::new),
            syncs,
            entries,
            changed,
            without_session: BTreeSet::new(),
            forgotten,
            watched,
        })
    }

    fn all(locations: &Locations, plan: &Plan) -> Result<Vec<Self>> {
        if let Plan::Only(paths) = plan {
            return paths.iter().map(|path| Self::open(None, Path::new(""), vec![path.clone()], None)).collect();
        }
        let claude = locations.claude.iter().map(|config| (Agent::Claude, config, &["projects"][..]));
        let configs = claude.chain([(Agent::Codex, &locations.codex, &["sessions", "archived_sessions"][..])]);
        let open = |(agent, config, folders): (Agent, &String, &[&str])| {
            let store = matches!(plan, Plan::WithHistory).then(|| Store::at(&locations.history, agent, config));
            Self::open(
                Some(agent),
                Path::new(config),
                folders.iter().map(|name| Path::new(config).join(name)).collect(),
                store,
            )
        };
        configs.map(open).collect()
    }

    pub fn store(&self) -> Option<MutexGuard<'_, Store>> {
        self.store.as_ref().map(|store| store.lock().unwrap_or_else(|poisoned| poisoned.into_inner()))
    }

    pub fn transcripts(&self) -> impl Iterator<Item = &Transcript> {
        self.entries.values().map(|entry| &entry.transcript)
    }

    /// The transcripts that are still on disk.
    pub fn present(&self) -> impl Iterator<Item = (&TranscriptFile, &Transcript)> {
        self.files.iter().filter_map(|(key, file)| Some((file, &self.entries.get(key)?.transcript)))
    }

    /// Stretches in which transcripts may have been written and deleted between two syncs.
    pub fn gaps(&self, retention_days: i64, now: Instant) -> Vec<(Instant, Instant)> {
        let next_syncs = self.syncs.iter().skip(1).chain([&now]);
        let unseen = self.syncs.iter().zip(next_syncs).map(|(sync, next)| (*sync, next - retention_days * DAY));
        unseen.filter(|(from, to)| from < to && self.agent == Some(Agent::Claude)).collect()
    }

    pub fn has_forgotten(&self) -> bool {
        !self.forgotten.is_empty()
    }

    /// Whether this run read the transcript and found no session in it, not even a forgotten one.
    pub fn found_no_session_in(&self, key: &Key) -> bool {
        self.without_session.contains(key)
    }

    /// How many transcripts this run had to read.
    pub fn read_count(&self) -> usize {
        self.changed.len()
    }

    /// Reads what changed, and says whether anything did.
    fn refresh(&mut self, reach: &Reach, thoroughness: Thoroughness, progress: &impl Progress) -> bool {
        let rules = reach.fingerprint();
        let is_current = |key: &Key, file: &TranscriptFile| {
            let is_thorough = thoroughness == Thoroughness::Sieved || self.changed.contains_key(key);
            is_thorough && self.entries.get(key).is_some_and(|entry| (entry.stamp, entry.rules) == (file.stamp, rules))
        };
        let mut stale: Vec<&(Key, TranscriptFile)> =
            self.files.iter().filter(|(key, file)| !is_current(key, file)).collect();
        // Largest first, so that no core is left alone with a big one at the end.
        stale.sort_by_key(|(_, file)| Reverse(file.bytes));
        progress.add_work(stale.iter().map(|(_, file)| file.bytes).sum());
        let read = |buffer: &mut Vec<u8>, (key, file): &(Key, TranscriptFile)| {
            // What is written after the stamp was taken is for the next run.
            let transcript = File::open(&file.path).and_then(|source| {
                transcripts::read(Counted(source, progress).take(file.bytes), reach, thoroughness, buffer)
            });
            (
                *key,
                transcript
                    .map(|transcript| Entry { stamp: file.stamp, rules, transcript })
                    .map_err(|error| (file.path.clone(), error)),
            )
        };
        let readings: Vec<_> = stale.into_iter().par_bridge().map_init(Vec::new, read).collect();
        let mut is_changed = false;
        for (key, reading) in readings {
            match reading {
                Ok(mut entry) => {
                    self.without_session.extend(entry.transcript.spans.is_empty().then_some(key));
                    let earlier = self.entries.remove(&key);
                    self.changed.entry(key).or_insert(earlier.as_ref().map(|earlier| (earlier.stamp, earlier.rules)));
                    earlier.into_iter().for_each(|earlier| entry.transcript.keep_from(earlier.transcript));
                    self.forgotten.apply(&mut entry.transcript);
                    self.entries.insert(key, entry);
                    is_changed = true;
                }
                // The agent deleted it just now.
                Err((_, error)) if error.kind() == io::ErrorKind::NotFound => {}
                Err((path, error)) => self.unreadable.push((path, error.to_string())),
            }
        }
        self.unreadable.sort_unstable();
        self.unreadable.dedup();
        is_changed
    }

    fn save(&self, watched: &Watched, now: Instant) -> Result<()> {
        let Some(mut store) = self.store() else { return Ok(()) };
        let has_news = !self.changed.is_empty()
            || (store.exists() && (*watched != self.watched || Store::is_sync_due(&self.syncs, now)));
        let changed = self.entries.iter().filter_map(|(key, entry)| Some((*key, entry, *self.changed.get(key)?)));
        if has_news { store.save(changed, watched, now) } else { Ok(()) }
    }
}

struct Counted<'a, P>(File, &'a P);

impl<P: Progress> Read for Counted<'_, P> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|count| self.1.add_done(*count as u64))
    }
}

impl Gathered {
    /// Saves what was read, once; a second caller waits for the first. Returns why it could not
    /// be saved, in which case the observations are whole all the same.
    pub fn save(&self) -> &[anyhow::Error] {
        self.save_failures.get_or_init(|| {
            self.sources.iter().filter_map(|source| source.save(&self.watched, self.now).err()).collect()
        })
    }

    /// The history that also remembers files, which belong to no one config folder.
    pub fn main_store(&self) -> Option<MutexGuard<'_, Store>> {
        self.save();
        self.sources.iter().filter_map(Source::store).find(|store| store.exists())
    }

    pub fn transcripts(&self) -> Vec<&Transcript> {
        self.sources.iter().flat_map(Source::transcripts).collect()
    }
}

pub fn gather(
    base: &Inventory,
    plan: &Plan,
    thoroughness: Thoroughness,
    now: Instant,
    progress: &impl Progress,
) -> Result<Gathered> {
    let mut sources = Source::all(&base.locations, plan)?;
    let learn_from =
        |sources: &[Source]| learn(base, &sources.iter().flat_map(Source::transcripts).collect::<Vec<_>>());
    let mut inventory = learn_from(&sources);
    let mut watched = Watched::default();
    for source in &sources {
        watched.folders.extend(source.watched.folders.iter().cloned());
        watched.command_folders.extend(source.watched.command_folders.iter().cloned());
    }
    for _ in 0..MAX_ROUNDS {
        let reach = Reach::new(&inventory, watched);
        let changes = sources.iter_mut().map(|source| source.refresh(&reach, thoroughness, progress));
        let is_changed = changes.filter(|is_changed| *is_changed).count() > 0;
        if is_changed {
            inventory = learn_from(&sources);
        }
        let is_settled = !is_changed || reach.covers_all_of(&inventory);
        watched = reach.watched;
        if is_settled {
            break;
        }
    }
    inventory.command_folders.clone_from(&watched.command_folders);
    Ok(Gathered { inventory, sources, watched, now, save_failures: OnceLock::new() })
}
