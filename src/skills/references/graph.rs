//! Reads every skill and its surroundings, and gathers the links.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::index::{Index, Target};
use super::link::{Link, LinkKind};
use super::resolve::{self, Hit, Source};
use super::skill_files::{Content, SkillFiles};
use super::{companions, conventions};
use crate::skills::path_words::Style;
use crate::skills::resources::{self, Resource};
use crate::skills::surroundings::{OutsideText, Surroundings};
use crate::skills::{Identity, Installed, Inventory};
use crate::{file_kinds, paths};

pub struct Graph<'a> {
    pub skills: Vec<SkillFiles<'a>>,
    pub surroundings: Surroundings,
    pub links: Vec<Link>,
}

impl<'a> Graph<'a> {
    pub fn build(inventory: &'a Inventory) -> Self {
        let folders: Vec<(&Identity, &Installed)> = inventory
            .installed()
            .filter(|(_, installed)| !installed.is_command)
            .map(|(identity, installed)| (&**identity, installed))
            .collect();
        let list = |&(identity, installed): &(&'a Identity, &'a Installed)| SkillFiles {
            identity,
            installed,
            checkout: inventory.checkout_of(identity, installed),
            files: resources::list(installed, inventory),
            contents: Vec::new(),
        };
        let mut skills: Vec<SkillFiles> = folders.par_iter().map(list).collect();
        let placed: Vec<_> =
            skills.iter().map(|skill| (skill.identity, skill.installed, skill.checkout.as_deref())).collect();
        let (index, surroundings) =
            rayon::join(|| Index::new(&skills, &inventory.locations().home), || Surroundings::read(inventory, &placed));
        let read: Vec<_> = skills.par_iter().enumerate().map(|(at, skill)| read_skill(at, skill, &index)).collect();
        let outside_hits: Vec<_> = surroundings.texts.par_iter().map(|text| read_outside(text, &index)).collect();

        let mut builder = Builder { skills: &skills, index: &index, links: Vec::new(), expanded: HashSet::default() };
        for (skill, files) in skills.iter().zip(&read) {
            for (resource, (_, hits)) in skill.files.resources.iter().zip(files) {
                builder.add(Some(&skill.identity.id), &resource.file, hits);
            }
        }
        for (text, hits) in surroundings.texts.iter().zip(&outside_hits) {
            builder.add(None, &inventory.locations().abbreviate(text.shown_path()), hits);
        }
        let linked: Vec<_> =
            surroundings.links.iter().map(|link| (link, linked_from_outside(&link.target, &index))).collect();
        for (link, hits) in &linked {
            builder.add(None, &inventory.locations().abbreviate(&link.path), hits);
        }
        builder.add_companions();
        builder.add_symbolic_links();
        let links = builder.links;
        for (skill, files) in skills.iter_mut().zip(read) {
            skill.contents = files.into_iter().map(|(content, _)| content).collect();
        }
        Self { skills, surroundings, links }
    }
}

fn read_skill(at: usize, skill: &SkillFiles, index: &Index) -> Vec<(Content, Vec<Hit>)> {
    let read = |resource: &Resource| {
        let text = match skill.open(resource) {
            Ok(text) => text,
            Err(content) => return (content, Vec::new()),
        };
        let (file, path) = (&resource.file, format!("{}/{}", skill.installed.root(), resource.file));
        let source = Source { skill: Some(at), file, path: &path, style: Style::of(file), close_skills: &[] };
        let mut hits = if file_kinds::is_changelog(file) { Vec::new() } else { resolve::hits(index, &source, &text) };
        let found_unnamed = conventions::of(&paths::fold(file), &text, &index.skills[at]);
        hits.extend(found_unnamed.into_iter().map(|target| Hit {
            skill: at,
            target,
            line: None,
            kind: LinkKind::Needs,
        }));
        // Whoever is sent to a folder's readme is sent to that folder.
        if file_kinds::is_readme(file) && file.contains('/') {
            let target = Target::Group(format!("{}/**", paths::fold(paths::parent(file))));
            hits.push(Hit { skill: at, target, line: None, kind: LinkKind::Points });
        }
        (Content::Text { chars: text.chars().count() as u64 }, hits)
    };
    skill.files.resources.par_iter().map(read).collect()
}

fn read_outside(text: &OutsideText, index: &Index) -> Vec<Hit> {
    let OutsideText { path, style, close_skills, .. } = text;
    let source = Source { skill: None, file: paths::name(path), path, style: *style, close_skills };
    let mut hits = resolve::hits(index, &source, &text.without_permissions());
    // Automation names a folder to check, format or skip it, which is no use of its files.
    hits.retain(|hit| *style != Style::Automation || matches!(hit.target, Target::File(_)));
    if text.shown_path() != path {
        hits.iter_mut().for_each(|hit| hit.line = None);
    }
    hits
}

/// What a symbolic link from outside every skill leads to. A link to a whole skill only installs it.
fn linked_from_outside(target: &str, index: &Index) -> Vec<Hit> {
    let target = paths::fold(target);
    let Some((skill, file)) = index.holder_of(&target).filter(|(_, file)| !file.is_empty()) else { return Vec::new() };
    let target = index.skills[skill]
        .by_path
        .get(file)
        .map_or_else(|| Target::Group(format!("{file}/**")), |at| Target::File(*at));
    vec![Hit { skill, target, line: None, kind: LinkKind::Loads }]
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
        let (skill_id, source_skill_id) = (self.skills[skill].identity.id.to_string(), source_skill.map(Into::into));
        self.links.push(Link { skill_id, file: file.into(), source_skill_id, source: source.into(), line, kind });
    }

    fn add(&mut self, source_skill: Option<&str>, source: &str, hits: &'a [Hit]) {
        for hit in hits {
            let skill = &self.skills[hit.skill];
            let file = match &hit.target {
                Target::File(file) => &skill.files.resources[*file].file,
                Target::Group(group) => group,
            };
            self.push(hit.skill, file, source_skill, source, hit.line, hit.kind);
            if matches!(hit.target, Target::Group(_)) && self.expanded.insert((hit.skill, file)) {
                for member in self.index.skills[hit.skill].members(file) {
                    self.push(
                        hit.skill,
                        &skill.files.resources[member].file,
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
            let resources = &skill.files.resources;
            for (resource, file) in resources.iter().zip(&index.files) {
                for companion in companions::of(file, index).map(|companion| &resources[companion].file) {
                    self.push(at, companion, Some(&skill.identity.id), &resource.file, None, LinkKind::Needs);
                }
            }
        }
    }

    /// Files that are really one share their fate: deleting either may break the other.
    fn add_symbolic_links(&mut self) {
        let skills = self.skills;
        if skills.iter().flat_map(|skill| &skill.files.resources).all(|resource| resource.target.is_none()) {
            return;
        }
        let mut first_seen: HashMap<String, (usize, &str)> = HashMap::default();
        for (at, skill) in skills.iter().enumerate() {
            let root = &skill.installed.real_root;
            for resource in &skill.files.resources {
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
