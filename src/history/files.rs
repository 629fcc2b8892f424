//! Which file holds the history of each set of sessions.

use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::store::Store;
use crate::agents::Agent;
use crate::agents::client::SessionStore;
use crate::locations::Locations;
use crate::{disk, paths};

pub(super) struct Place {
    pub agent: Agent,
    pub sessions: SessionStore,
    pub store: Store,
    /// Files under names that the same sessions' history had before. They are merged into `store`.
    pub former: Vec<Store>,
}

pub(super) fn places(locations: &Locations) -> Vec<Place> {
    let named = |name: &str| Store::at(locations.data.join(format!("{name}.sqlite")), locations);
    let place = |agent: Agent, sessions: SessionStore| {
        let hashed = |folder: &String| named(&format!("{agent}-{:016x}", xxh3_64(folder.as_bytes())));
        let spellings = paths::real(&sessions.folder).into_iter().chain([sessions.folder.clone()]);
        let mut stores: Vec<Store> =
            sessions.usual_name.map(named).into_iter().chain(spellings.map(|folder| hashed(&folder))).collect();
        stores.dedup_by(|a, b| a.path == b.path);
        Place { agent, sessions, store: stores.remove(0), former: stores }
    };
    let mut places: Vec<Place> = Vec::new();
    for agent in Agent::all() {
        for sessions in agent.session_stores(locations) {
            let place = place(agent, sessions);
            if places.iter().all(|known| known.store.path != place.store.path) {
                places.push(place);
            }
        }
    }
    places
}

/// The files of history that commands read here.
pub fn own_stores(locations: &Locations) -> Vec<Store> {
    places(locations)
        .into_iter()
        .flat_map(|place| [place.store].into_iter().chain(place.former))
        .filter(Store::exists)
        .collect()
}

/// Histories in the data folder that belong to no config folder in use, and damaged ones set aside.
pub fn other_histories(locations: &Locations) -> Vec<PathBuf> {
    let own = own_stores(locations);
    let names = disk::names_in(&locations.data)
        .into_iter()
        .filter(|name| name.ends_with(".sqlite") || name.ends_with(".damaged"));
    names.map(|name| locations.data.join(name)).filter(|path| own.iter().all(|store| store.path != *path)).collect()
}

pub fn has_history(locations: &Locations) -> bool {
    !own_stores(locations).is_empty()
}

pub fn has_transcripts(locations: &Locations) -> bool {
    let mut folders = places(locations).into_iter().flat_map(|place| place.sessions.transcript_folders);
    folders.any(|folder| folder.is_file() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()))
}
