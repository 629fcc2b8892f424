//! Facts about the skills and files on this machine, as rows.

use std::path::Path;

use crate::calendar::Timestamp;
use crate::history::{Memory, Sighting};
use crate::skills::listing::{self, Entry};
use crate::skills::references::{Content, Graph};
use crate::skills::roles::Role;
use crate::skills::{Identity, Installed, Inventory, MANIFEST, SkillId};

/// Copying a folder gives its files times this close together.
const SAME_AGE: i64 = 60_000;

pub struct SkillFacts<'a> {
    pub identity: &'a Identity,
    pub installed: Option<&'a Installed>,
    pub agents: Option<String>,
    pub plugin: Option<String>,
    /// How each agent that was asked about lists it.
    pub entries: Vec<&'a Entry>,
}

impl SkillFacts<'_> {
    pub fn listing_chars(&self) -> Option<i64> {
        self.installed.map(|_| self.entries.iter().map(|entry| listing::chars(entry.here)).max().unwrap_or(0) as i64)
    }

    pub fn entry_chars(&self) -> Option<i64> {
        self.installed.map(|_| self.entries.iter().map(|entry| listing::chars(entry.at_home)).max().unwrap_or(0) as i64)
    }

    pub fn body_chars(&self) -> Option<i64> {
        Some(self.installed?.document().body().chars().count() as i64)
    }
}

pub struct FileFacts {
    pub skill_id: SkillId,
    pub skill: String,
    pub file: String,
    pub role: Role,
    pub bytes: u64,
    pub chars: Option<u64>,
    pub unread: bool,
}

pub struct SightingFacts {
    pub skill_id: SkillId,
    pub file: String,
    pub version: String,
    pub since: Timestamp,
    /// For the copy that is installed: what the disk shows now, joined with what history remembered.
    pub seen: Option<Sighting>,
}

pub struct Catalog<'a> {
    pub graph: Graph<'a>,
    pub files: Vec<FileFacts>,
    pub sightings: Vec<SightingFacts>,
}

impl<'a> Catalog<'a> {
    pub fn new(inventory: &'a Inventory, memory: &Memory, now: Timestamp) -> Self {
        let graph = Graph::build(inventory);
        let (mut files, mut sightings) = (Vec::new(), Vec::new());
        for skill in &graph.skills {
            let id = &skill.identity.id;
            let Some(((current, _), other_copies)) = skill.installed.copies.split_first() else { continue };
            let remembered = memory.skills.get(&**id);
            let versions = |file: &str| remembered?.files.get(file);
            let in_history = |file: &str, version: &str| versions(file)?.get(version);
            let appeared = |file: &str, on_disk: Timestamp| {
                in_history(file, current).map_or(on_disk, |old| old.appeared.min(on_disk))
            };
            let resources = &skill.files.resources;
            let oldest =
                resources.iter().map(|resource| appeared(&resource.file, resource.appeared)).min().unwrap_or_default();
            for (resource, content) in resources.iter().zip(&skill.contents) {
                let file = &resource.file;
                files.push(FileFacts {
                    skill_id: id.clone(),
                    skill: skill.identity.name.clone(),
                    file: file.clone(),
                    role: resource.role,
                    bytes: resource.bytes,
                    chars: if let Content::Text { chars } = content { Some(*chars) } else { None },
                    unread: *content == Content::Unread || (file == MANIFEST && skill.files.gap.is_some()),
                });
                let appeared = appeared(file, resource.appeared);
                // If an orphan is one no longer, something has only now come to lead to it.
                let led_since =
                    in_history(file, current).and_then(|old| if old.is_orphan { Some(now) } else { old.led_since });
                let since = if appeared - oldest <= SAME_AGE { 0 } else { appeared }.max(led_since.unwrap_or(0));
                let sighting = |version: &str, since, seen| SightingFacts {
                    skill_id: id.clone(),
                    file: file.clone(),
                    version: version.into(),
                    since,
                    seen,
                };
                sightings.push(sighting(current, since, Some(Sighting { appeared, is_orphan: false, led_since })));

                let on_disk = other_copies.iter().filter(|(_, folder)| Path::new(folder).join(file).exists());
                let mut others: Vec<&String> = on_disk
                    .map(|(version, _)| version)
                    .chain(versions(file).into_iter().flat_map(|known| known.keys()))
                    .collect();
                others.retain(|version| {
                    *version != current && !in_history(file, version).is_some_and(|old| old.is_orphan)
                });
                others.sort_unstable();
                others.dedup();
                sightings.extend(others.into_iter().map(|version| sighting(version, led_since.unwrap_or(0), None)));
            }
        }
        Self { graph, files, sightings }
    }
}
