//! Searches the skills and the agents' configuration, and keeps apart where each text counts.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Position;
use super::finder::Finder;
use super::seen::{Seen, note, search_file, with_few_skills};
use super::stems::{name_of, stem_of};
use crate::skills::references::{Content, Graph};
use crate::skills::roles::Role;
use crate::skills::{Inventory, MANIFEST, identity};
use crate::{disk, file_kinds};

#[derive(Default)]
pub struct Places<'a> {
    /// In each skill's own files.
    pub own: HashMap<usize, Seen>,
    /// In the skills and configuration of each checkout.
    pub checkouts: HashMap<&'a str, Seen>,
    /// In the user's configuration, and the skills that every project has.
    pub everywhere: Seen,
    /// In the configuration of any project.
    pub in_projects: Seen,
}

impl<'a> Places<'a> {
    pub fn add_skills(
        &mut self,
        graph: &'a Graph,
        finder: &Finder,
        orphans: &HashSet<Position>,
        led: &HashSet<Position>,
    ) {
        let files = graph
            .skills
            .iter()
            .enumerate()
            .flat_map(|(at, skill)| (0..skill.contents.len()).map(move |file| (at, file)));
        let search = |(at, file): Position| {
            let (skill, resource) = (&graph.skills[at], &graph.skills[at].files.resources[file]);
            let is_aside = file_kinds::is_changelog(&resource.file)
                || (file_kinds::is_readme(&resource.file) && !led.contains(&(at, file)));
            let found = match skill.contents[file] {
                _ if is_aside => return None,
                Content::Binary | Content::Unopened => return None,
                Content::Unread | Content::Text { .. } => search_file(&resource.exact_path, finder),
            };
            Some(((at, file), found))
        };
        for (at, skill) in graph.skills.iter().enumerate() {
            let readmes = skill
                .files
                .resources
                .iter()
                .filter(|resource| resource.role == Role::Readme && !file_kinds::is_changelog(&resource.file));
            for readme in readmes {
                let text = disk::read_text(&readme.exact_path).unwrap_or_default();
                self.own.entry(at).or_default().add_readme(&text, finder, &readme.file);
            }
        }
        let owners = owners_of_stems(graph, finder);
        for ((at, file), found) in files.collect::<Vec<_>>().into_par_iter().filter_map(search).collect::<Vec<_>>() {
            let (skill, name) = (&graph.skills[at], &graph.skills[at].files.resources[file].file);
            let from_outside = || format!("{}'s {name}", identity::unprefixed(&skill.identity.name));
            let own = self.own.entry(at).or_default();
            let checkout = skill.checkout.as_deref().map(|top| self.checkouts.entry(top).or_default());
            let is_for_every_project = skill.identity.project.is_none() && !skill.installed.agents.is_empty();
            let wider = checkout.into_iter().chain(is_for_every_project.then_some(&mut self.everywhere));
            match found {
                None => {
                    own.unreadable.get_or_insert_with(|| name.clone());
                    for seen in wider {
                        seen.unreadable.get_or_insert_with(from_outside);
                    }
                }
                Some(found) if orphans.contains(&(at, file)) => {
                    found.all.iter().for_each(|stem| own.orphans.entry(*stem).or_default().push((at, file)));
                }
                Some(found) => {
                    let words = || found.all.iter().copied();
                    note(&mut own.texts, words(), || name.clone());
                    if name == MANIFEST {
                        own.in_manifest.clone_from(&found.all);
                        own.instructions.extend(found.browsed.iter().map(|kind| (*kind, name.clone())));
                    }
                    if skill.files.resources[file].role == Role::Test && file_kinds::is_script(name) {
                        note(&mut own.scripts, words(), || name.clone());
                    }
                    let own_name = name_of(skill);
                    // Many skills have a `best-practices.md`, and each means its own.
                    let is_own_copy =
                        |stem| owners.get(stem).is_some_and(|all| all.len() > 1 && all.contains(&own_name));
                    let (ambiguous, plain): (Vec<usize>, Vec<usize>) = (found.all.difference(&finder.folders))
                        .partition(|stem| !found.as_names.contains(stem) || is_own_copy(*stem));
                    let others = found.skills.iter().filter(|name| Some(*name) != finder.numbers.get(&own_name));
                    for seen in wider {
                        note(&mut seen.texts, plain.iter().copied(), from_outside);
                        let pairs = others.clone().flat_map(|name| ambiguous.iter().map(|stem| (*stem, *name)));
                        note(&mut seen.texts_naming_skill, pairs, from_outside);
                    }
                }
            }
        }
    }

    pub fn add_surroundings(&mut self, graph: &'a Graph, inventory: &Inventory, finder: &Finder) {
        let surroundings = &graph.surroundings;
        let found: Vec<_> = surroundings.texts.par_iter().map(|text| finder.in_text(&text.text)).collect();
        for (text, found) in surroundings.texts.iter().zip(found) {
            let shown = || inventory.locations().abbreviate(text.shown_path());
            for seen in self.around(text.checkout.as_deref()) {
                note(&mut seen.texts, found.all.iter().copied(), shown);
                // An agent that is about a few skills may send the model to "its assets/".
                let folders = with_few_skills(&found).filter(|(word, _)| finder.folders.contains(word));
                note(&mut seen.texts_naming_skill, folders, shown);
                if finder.has_manifest(&found) || !found.skills.is_empty() {
                    note(&mut seen.instructions, found.browsed.iter().copied(), shown);
                }
            }
        }
        for (path, checkout) in &surroundings.unreadable {
            for seen in self.around(checkout.as_deref()) {
                seen.unreadable.get_or_insert_with(|| inventory.locations().abbreviate(path));
            }
        }
    }

    /// Where a piece of configuration counts.
    fn around(&mut self, checkout: Option<&'a str>) -> Vec<&mut Seen> {
        match checkout {
            Some(top) => vec![self.checkouts.entry(top).or_default(), &mut self.in_projects],
            None => vec![&mut self.everywhere],
        }
    }
}

/// The names of the skills that have a file with each stem.
fn owners_of_stems(graph: &Graph, finder: &Finder) -> HashMap<usize, HashSet<String>> {
    let mut owners: HashMap<usize, HashSet<String>> = HashMap::default();
    for skill in &graph.skills {
        for stem in skill.files.resources.iter().filter_map(|resource| finder.numbers.get(&stem_of(&resource.file))) {
            owners.entry(*stem).or_default().insert(name_of(skill));
        }
    }
    owners
}
