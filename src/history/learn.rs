//! Extends the inventory with the projects and skill folders that transcripts name.

use std::hash::Hash;

use foldhash::HashSet;

use crate::observe::Transcript;
use crate::paths;
use crate::skills::{Inventory, MANIFEST};
use crate::words::Kind;

/// Sorted, so that what is learnt does not depend on the order of the transcripts.
fn distinct<T: Hash + Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect::<HashSet<T>>().into_iter().collect();
    items.sort_unstable();
    items
}

pub fn learn(base: &Inventory, transcripts: &[&Transcript]) -> Inventory {
    let mut inventory = base.clone();
    let spans = transcripts.iter().flat_map(|transcript| &transcript.sessions.spans);
    inventory.add_working_folders(&distinct(spans.map(|span| &*span.cwd)));
    let mut announced = Vec::new();
    let observations = transcripts.iter().flat_map(|transcript| &transcript.observations);
    let folders = distinct(observations.filter_map(|seen| {
        let (path, real) = (seen.path.as_deref()?, seen.real.as_deref());
        match (&seen.name, seen.kind) {
            (Some(name), _) => {
                // A name with a plugin's prefix tells more, so it goes first.
                announced.push((!name.contains(':'), path, real, name.as_str()));
                None
            }
            (None, Kind::Activation) => Some((path, real)),
            (None, _) => Some((paths::parent(path), real.map(paths::parent))),
        }
    }));
    for (_, folder, real, name) in distinct(announced.into_iter()) {
        inventory.add_announced(folder, real, Some(name));
    }
    for (folder, real) in folders {
        let is_link_to_known =
            inventory.locate(folder).is_none() && real.is_some_and(|real| inventory.locate(real).is_some());
        if !is_link_to_known {
            [real, Some(folder)]
                .into_iter()
                .flatten()
                .for_each(|folder| inventory.add_holder_of(&format!("{folder}/{MANIFEST}")));
        }
    }
    inventory
}
