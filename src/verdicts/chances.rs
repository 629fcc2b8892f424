//! Counts the sessions in which a file could have loaded: those that activated a copy of its skill
//! known to have had the file by then.

use foldhash::{HashMap, HashSet};

use super::evidence::{Activation, Evidence, FileId};
use crate::calendar::Timestamp;

/// A machine, a plugin version, and since when that copy has had a file.
type Copy<'a> = (&'a str, &'a str, Timestamp);

/// For each of the files, in order.
pub fn count(evidence: &Evidence) -> Vec<u64> {
    let mut activations: HashMap<[&str; 3], Vec<&Activation>> = HashMap::default();
    for activation in &evidence.activations {
        activations.entry([activation.skill_id, activation.machine, activation.version]).or_default().push(activation);
    }
    let mut copies: HashMap<FileId, Vec<Copy>> = HashMap::default();
    for sighting in &evidence.sightings {
        copies.entry(sighting.file).or_default().push((sighting.machine, sighting.version, sighting.since));
    }
    let sessions_in = |skill: &str, copies: &[Copy]| {
        let mut sessions: HashSet<&str> = HashSet::default();
        for &(machine, version, since) in copies {
            let all = activations.get(&[skill, machine, version]).into_iter().flatten();
            sessions.extend(all.filter(|activation| activation.time >= since).map(|activation| activation.session));
        }
        sessions.len() as u64
    };
    // Most files of a skill were in the same copies since the same time.
    let mut counted: HashMap<(&str, &[Copy]), u64> = HashMap::default();
    let chances = evidence.files.iter().map(|file| {
        let (skill, copies) = (file.id.0, copies.get(&file.id).map_or(&[][..], Vec::as_slice));
        *counted.entry((skill, copies)).or_insert_with(|| sessions_in(skill, copies))
    });
    chances.collect()
}
