//! Facts about the skills and files on this machine, as rows.

use std::path::Path;

use foldhash::HashMap;

use crate::calendar::Instant;
use crate::history::{FileKey, Sighting};
use crate::skills::references::{Content, Graph};
use crate::skills::roles::Role;
use crate::skills::{Identity, Installed, Inventory, MANIFEST};
use crate::words::Agent;

/// Copying a folder gives its files times this close together.
const SAME_AGE: i64 = 60_000;

pub struct SkillFacts<'a> {
    pub identity: &'a Identity,
    pub installed: Option<&'a Installed>,
    pub inventory: &'a Inventory,
}

impl SkillFacts<'_> {
    pub fn agents(&self) -> Option<&str> {
        let agents = &self.installed?.agents;
        if agents.len() > 1 { Some("claude,codex") } else { agents.first().copied().map(Agent::as_str) }
    }

    pub fn listing_chars(&self) -> Option<i64> {
        Some(self.inventory.listing_chars(self.identity, self.installed?) as i64)
    }

    pub fn body_chars(&self) -> Option<i64> {
        Some(self.installed?.document().body().chars().count() as i64)
    }
}

pub struct FileFacts {
    pub skill_id: String,
    pub skill: String,
    pub file: String,
    pub role: Role,
    pub bytes: u64,
    pub chars: Option<u64>,
    pub unread: bool,
}

pub struct SightingFacts {
    pub skill_id: String,
    pub file: String,
    pub version: String,
    pub since: Instant,
}

pub struct Catalog<'a> {
    pub graph: Graph<'a>,
    pub files: Vec<FileFacts>,
    pub sightings: Vec<SightingFacts>,
    /// What the disk shows now, joined with what history remembered.
    pub seen: Vec<(FileKey, Sighting)>,
}

impl<'a> Catalog<'a> {
    pub fn new(inventory: &'a Inventory, remembered: &HashMap<FileKey, Sighting>, now: Instant) -> Self {
        let graph = Graph::build(inventory);
        let (mut files, mut sightings, mut seen) = (Vec::new(), Vec::new(), Vec::new());
        let mut versions: HashMap<(&str, &str), Vec<&str>> = HashMap::default();
        for (skill_id, file, version) in remembered.keys() {
            versions.entry((skill_id, file)).or_default().push(version);
        }
        for skill in &graph.skills {
            let id = &skill.identity.id;
            let Some(((current, _), other_copies)) = skill.installed.copies.split_first() else { continue };
            let in_history = |file: &str, version: &str| remembered.get(&(id.clone(), file.into(), version.into()));
            let appeared = |file: &str, on_disk: Instant| {
                in_history(file, current).map_or(on_disk, |old| old.appeared.min(on_disk))
            };
            let resources = &skill.listing.resources;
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
                    unread: *content == Content::Unread || (file == MANIFEST && skill.listing.gap.is_some()),
                });
                let old = in_history(file, current);
                let appeared = appeared(file, resource.appeared);
                // If an orphan is one no longer, something has only now come to lead to it.
                let led_since = old.and_then(|old| if old.is_orphan { Some(now) } else { old.led_since });
                seen.push((
                    (id.clone(), file.clone(), current.clone()),
                    Sighting { appeared, is_orphan: false, led_since },
                ));
                let since = if appeared - oldest <= SAME_AGE { 0 } else { appeared }.max(led_since.unwrap_or(0));

                let on_disk = other_copies.iter().filter(|(_, folder)| Path::new(folder).join(file).exists());
                let mut others: Vec<&str> = on_disk.map(|(version, _)| version.as_str()).collect();
                others.extend(versions.get(&(id.as_str(), file.as_str())).into_iter().flatten());
                others.retain(|version| {
                    version != current && !in_history(file, version).is_some_and(|old| old.is_orphan)
                });
                others.sort_unstable();
                others.dedup();
                let others = others.into_iter().map(|version| (version, led_since.unwrap_or(0)));
                for (version, since) in [(current.as_str(), since)].into_iter().chain(others) {
                    sightings.push(SightingFacts {
                        skill_id: id.clone(),
                        file: file.clone(),
                        version: version.into(),
                        since,
                    });
                }
            }
        }
        Self { graph, files, sightings, seen }
    }
}
