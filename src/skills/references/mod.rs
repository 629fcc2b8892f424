//! The reference graph: which file leads to which, and at what line.
//!
//! A missed link condemns a needed file, while a link too many only spares a dead one. So when
//! it is unsure whether some text names a file, it assumes so.

mod companions;
mod conventions;
mod index;
mod lookup;
mod mentions;
mod outside;
mod patterns;
mod resolve;
mod vocabulary;

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Deserialize;

use self::index::Index;
use self::lookup::Target;
use self::mentions::Style;
use self::resolve::{Hit, Source};
use super::resources::{self, Listing, Resource};
use super::roles::{self, Role};
use super::{Identity, Installed, Inventory, linked};
use crate::paths;
use crate::words::words;

words!(LinkKind {
    /// Text names the file, and the agent may follow it.
    Points = "points",
    /// Code imports, runs or opens the file.
    Needs = "needs",
    /// The client runs or attaches the file unasked.
    Loads = "loads",
    /// Both are one file, through a symbolic link.
    Same = "same",
    /// The source is a folder or pattern, which stands for the file.
    Includes = "includes",
});

/// A link to a folder or pattern has it as its `file`, with `Includes` links from there on. That
/// keeps the graph small when many files name one big folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Link {
    pub skill_id: String,
    pub file: String,
    /// `None` when the source is outside every skill, such as an agent or a hook.
    pub source_skill_id: Option<String>,
    pub source: String,
    pub line: Option<u32>,
    pub kind: LinkKind,
}

pub struct SkillFiles<'a> {
    pub identity: &'a Identity,
    pub installed: &'a Installed,
    pub listing: Listing,
    /// What was found in each resource, in the listing's order.
    pub contents: Vec<Content>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Text {
        chars: u64,
    },
    Binary,
    /// Text that could not be read, so it may point anywhere.
    Unread,
    /// Left closed on purpose.
    Unopened,
}

pub struct Graph<'a> {
    pub skills: Vec<SkillFiles<'a>>,
    pub links: Vec<Link>,
}

const BINARY_ENDINGS: &str = "png jpg jpeg gif webp ico bmp tiff avif heic pdf ttf otf woff woff2 eot zip gz tgz xz bz2 zst tar 7z jar \
    whl mp3 mp4 mov wav ogg webm docx xlsx pptx pyc so dylib dll exe wasm bin onnx pt npy npz parquet sqlite db";

fn open<'a>(installed: &'a Installed, resource: &Resource) -> Result<Cow<'a, str>, Content> {
    static BINARY: LazyLock<HashSet<&str>> = LazyLock::new(|| BINARY_ENDINGS.split_whitespace().collect());
    let ending = paths::extension(&resource.file).to_ascii_lowercase();
    if BINARY.contains(ending.as_str()) || resource.role == Role::Dependency {
        return Err(Content::Binary);
    }
    let is_secret = resource.role == Role::Secret || resource.target.as_deref().is_some_and(roles::is_secret);
    if is_secret
        || ending == "lock"
        || (resource.role.as_generated().is_some()
            && !roles::is_script(&resource.file)
            && !roles::is_prose(&resource.file))
    {
        return Err(Content::Unopened);
    }
    match installed.text_of(&resource.file, resource.bytes) {
        Ok(text) if text.as_bytes()[..text.len().min(1024)].contains(&0) => Err(Content::Binary),
        Ok(text) => Ok(text),
        Err(_) if roles::is_prose(&resource.file) || roles::is_script(&resource.file) => Err(Content::Unread),
        Err(_) => Err(Content::Unopened),
    }
}

impl<'a> Graph<'a> {
    pub fn build(inventory: &'a Inventory) -> Self {
        let folders: Vec<_> = inventory.installed().filter(|(_, installed)| !installed.is_command).collect();
        let list = |&(identity, installed): &(&'a std::sync::Arc<Identity>, &'a Installed)| SkillFiles {
            identity,
            installed,
            listing: resources::list(installed, inventory),
            contents: Vec::new(),
        };
        let mut skills: Vec<SkillFiles> = folders.par_iter().map(list).collect();
        let index = Index::new(&skills);
        let read_skill = |(at, skill): (usize, &SkillFiles)| -> Vec<(Content, Vec<Hit>)> {
            let vocabulary = index.vocabulary(Some(at));
            let read = |resource: &Resource| match open(skill.installed, resource) {
                Ok(text) => {
                    let source = Source {
                        skill: Some(at),
                        file: &resource.file,
                        style: Style::of(&resource.file),
                        close_skills: &[],
                        vocabulary: &vocabulary,
                    };
                    (Content::Text { chars: text.chars().count() as u64 }, index.hits(&source, &text))
                }
                Err(content) => (content, Vec::new()),
            };
            skill.listing.resources.par_iter().map(read).collect()
        };
        let read: Vec<_> = skills.par_iter().enumerate().map(read_skill).collect();
        let outside = outside::sources(inventory, &skills);
        let vocabulary = index.vocabulary(None);
        let outside_hits: Vec<_> = outside.par_iter().map(|source| source.hits(&index, &vocabulary)).collect();

        let mut builder = Builder { skills: &skills, index: &index, links: Vec::new(), expanded: HashSet::default() };
        for (skill, files) in skills.iter().zip(&read) {
            for (resource, (_, hits)) in skill.listing.resources.iter().zip(files) {
                builder.add(Some(&skill.identity.id), &resource.file, hits);
            }
        }
        for (source, hits) in outside.iter().zip(&outside_hits) {
            builder.add(None, &inventory.locations.abbreviate(&source.path), hits);
        }
        builder.add_companions();
        builder.add_symbolic_links();
        builder.add_linked_commands(inventory);
        let links = builder.links;
        for (skill, files) in skills.iter_mut().zip(read) {
            skill.contents = files.into_iter().map(|(content, _)| content).collect();
        }
        Self { skills, links }
    }
}

struct Builder<'a> {
    skills: &'a [SkillFiles<'a>],
    index: &'a Index,
    links: Vec<Link>,
    expanded: HashSet<(usize, &'a str)>,
}

impl<'a> Builder<'a> {
    fn push(
        &mut self,
        skill: usize,
        file: &str,
        source_skill: Option<&str>,
        source: &str,
        line: Option<u32>,
        kind: LinkKind,
    ) {
        let (skill_id, source_skill_id) = (self.skills[skill].identity.id.clone(), source_skill.map(Into::into));
        self.links.push(Link { skill_id, file: file.into(), source_skill_id, source: source.into(), line, kind });
    }

    fn add(&mut self, source_skill: Option<&str>, source: &str, hits: &'a [Hit]) {
        for hit in hits {
            let skill = &self.skills[hit.skill];
            let file = match &hit.target {
                Target::File(file) => &skill.listing.resources[*file].file,
                Target::Group(group) => group,
            };
            self.push(hit.skill, file, source_skill, source, hit.line, hit.kind);
            if matches!(hit.target, Target::Group(_)) && self.expanded.insert((hit.skill, file)) {
                for member in self.index.skills[hit.skill].members(file) {
                    self.push(
                        hit.skill,
                        &skill.listing.resources[member].file,
                        Some(&skill.identity.id),
                        file,
                        None,
                        LinkKind::Includes,
                    );
                }
            }
        }
    }

    fn add_companions(&mut self) {
        for (at, (skill, index)) in self.skills.iter().zip(&self.index.skills).enumerate() {
            let resources = &skill.listing.resources;
            for (resource, file) in resources.iter().zip(&index.files) {
                for companion in companions::of(file, index).map(|companion| &resources[companion].file) {
                    self.push(at, companion, Some(&skill.identity.id), &resource.file, None, LinkKind::Needs);
                }
            }
        }
    }

    fn add_linked_commands(&mut self, inventory: &Inventory) {
        for folder in linked::distinct_folders(inventory.locations.search_path.iter()) {
            for (name, target) in linked::commands_in(&folder) {
                let Some(found) = inventory.locate(&target) else { continue };
                let (skill_id, file) = (inventory.skills[found.skill].identity.id.clone(), found.file.into());
                let source = inventory.locations.abbreviate(&format!("{folder}/{name}"));
                self.links.push(Link {
                    skill_id,
                    file,
                    source_skill_id: None,
                    source,
                    line: None,
                    kind: LinkKind::Points,
                });
            }
        }
    }

    /// Files that are really one share their fate: deleting either may break the other.
    fn add_symbolic_links(&mut self) {
        let skills = self.skills;
        if skills.iter().flat_map(|skill| &skill.listing.resources).all(|resource| resource.target.is_none()) {
            return;
        }
        let mut first_seen: HashMap<String, (usize, &str)> = HashMap::default();
        for (at, skill) in skills.iter().enumerate() {
            let root = &skill.installed.real_root;
            for resource in &skill.listing.resources {
                let real = resource.target.clone().unwrap_or_else(|| format!("{root}/{}", resource.file));
                let (other, other_file) = *first_seen.entry(real).or_insert((at, &resource.file));
                if (other, other_file) != (at, &resource.file) {
                    self.push(at, &resource.file, Some(&skills[other].identity.id), other_file, None, LinkKind::Same);
                    self.push(other, other_file, Some(&skill.identity.id), &resource.file, None, LinkKind::Same);
                }
            }
        }
    }
}
