//! What history remembers of skills and their files, apart from any transcript.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::calendar::Timestamp;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sighting {
    pub appeared: Timestamp,
    pub is_orphan: bool,
    pub led_since: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SkillMemory {
    pub skill_id: String,
    /// Since when every run has found it installed.
    pub installed_since: Option<Timestamp>,
    /// The files that it has had, each by plugin version. The disk forgets when a file appeared.
    pub files: BTreeMap<String, BTreeMap<String, Sighting>>,
}

/// A file that was run or loaded in a session since forgotten, or a skill that was activated in one.
/// Hashes keep their names out of history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct UseMark {
    pub skill: i64,
    pub file: i64,
}

#[derive(Default)]
pub struct Memory {
    pub skills: HashMap<String, SkillMemory>,
    pub use_marks: BTreeSet<UseMark>,
}

pub struct ForgottenUse<'a> {
    marks: &'a BTreeSet<UseMark>,
    /// Files of skills that are gone, and may be here again under another name.
    in_gone_skills: HashSet<i64>,
}

pub(super) fn hash(name: &str) -> i64 {
    xxh3_64(crate::paths::fold(name).as_bytes()) as i64
}

impl UseMark {
    pub fn new(skill_id: &str, file: &str) -> Self {
        Self { skill: hash(skill_id), file: hash(file) }
    }
}

impl SkillMemory {
    /// Adds the files that only `other` knows of.
    pub fn take_in(&mut self, other: &Self) {
        for (file, versions) in &other.files {
            let own = self.files.entry(file.clone()).or_default();
            for (version, seen) in versions {
                let own = own.entry(version.clone()).or_insert(*seen);
                own.appeared = own.appeared.min(seen.appeared);
            }
        }
    }
}

impl Memory {
    /// `present` are the ids of the skills on disk.
    pub fn forgotten_use<'s>(&self, present: impl IntoIterator<Item = &'s str>) -> ForgottenUse<'_> {
        let present: HashSet<i64> = present.into_iter().map(hash).collect();
        let gone = self.use_marks.iter().filter(|mark| !present.contains(&mark.skill));
        ForgottenUse { marks: &self.use_marks, in_gone_skills: gone.map(|mark| mark.file).collect() }
    }

    pub fn has_forgotten_use_of(&self, skill_id: &str) -> bool {
        let with_file = |file| UseMark { skill: hash(skill_id), file };
        self.use_marks.range(with_file(i64::MIN)..=with_file(i64::MAX)).next().is_some()
    }

    /// The memories that change, given which skills are installed now and what was seen of their files.
    pub fn changes<'a>(
        &self,
        installed: impl Iterator<Item = &'a str>,
        seen: impl Iterator<Item = ([&'a str; 3], Sighting)>,
        now: Timestamp,
    ) -> Vec<SkillMemory> {
        let mut changed: BTreeMap<&str, SkillMemory> = BTreeMap::new();
        let copy = |id: &str| {
            self.skills
                .get(id)
                .cloned()
                .unwrap_or_else(|| SkillMemory { skill_id: id.into(), ..SkillMemory::default() })
        };
        let installed: HashSet<&str> = installed.collect();
        for id in installed.iter().copied().chain(self.skills.keys().map(String::as_str)) {
            let was_installed = self.skills.get(id).is_some_and(|skill| skill.installed_since.is_some());
            if was_installed != installed.contains(id) {
                changed.insert(id, SkillMemory { installed_since: (!was_installed).then_some(now), ..copy(id) });
            }
        }
        for ([id, file, version], sighting) in seen {
            if self.skills.get(id).and_then(|skill| skill.files.get(file)?.get(version)) != Some(&sighting) {
                changed
                    .entry(id)
                    .or_insert_with(|| copy(id))
                    .files
                    .entry(file.into())
                    .or_default()
                    .insert(version.into(), sighting);
            }
        }
        changed.into_values().collect()
    }
}

impl ForgottenUse<'_> {
    pub fn covers(&self, skill_id: &str, file: &str) -> bool {
        let mark = (!self.marks.is_empty()).then(|| UseMark::new(skill_id, file));
        mark.is_some_and(|mark| self.marks.contains(&mark) || self.in_gone_skills.contains(&mark.file))
    }
}
