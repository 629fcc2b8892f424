//! Counts the sessions in which a file could have loaded: those that activated a copy of its skill
//! known to have had the file by then.

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use crate::analysis::files::FileRow;

#[derive(Deserialize)]
pub struct Activated {
    skill_id: String,
    machine: String,
    version: String,
    session: String,
    last_activated: String,
}

#[derive(Deserialize)]
pub struct Sighted {
    skill_id: String,
    file: String,
    machine: String,
    version: String,
    since: String,
}

pub fn count(rows: &mut [FileRow], activated: &[Activated], sighted: &[Sighted]) {
    let mut sessions: HashMap<[&str; 3], Vec<&Activated>> = HashMap::default();
    for row in activated {
        sessions.entry([&row.skill_id, &row.machine, &row.version]).or_default().push(row);
    }
    let mut copies: HashMap<[&str; 2], Vec<[&str; 3]>> = HashMap::default();
    for row in sighted {
        copies.entry([&row.skill_id, &row.file]).or_default().push([&row.machine, &row.version, &row.since]);
    }
    // Most files of a skill were in the same copies since the same time.
    let mut counted: HashMap<(&str, &[[&str; 3]]), u64> = HashMap::default();
    let mut counts = Vec::with_capacity(rows.len());
    for row in rows.iter() {
        let copies = copies.get(&[row.skill_id.as_str(), row.file.as_str()]).map_or(&[][..], Vec::as_slice);
        counts.push(*counted.entry((&row.skill_id, copies)).or_insert_with(|| {
            let mut distinct: HashSet<&str> = HashSet::default();
            for &[machine, version, since] in copies {
                // Times are RFC 3339 in UTC, which sorts as text.
                let all = sessions.get(&[row.skill_id.as_str(), machine, version]).into_iter().flatten();
                distinct.extend(
                    all.filter(|session| *session.last_activated >= *since).map(|session| session.session.as_str()),
                );
            }
            distinct.len() as u64
        }));
    }
    rows.iter_mut().zip(counts).for_each(|(row, count)| row.chances = count);
}
