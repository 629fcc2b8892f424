//! Searches the skills and the agents' configuration, and keeps apart where each text counts.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::seen::{Seen, search_file};
use super::stems::{Stems, name_of, stem_of};
use super::{FEW_SKILLS, Position};
use crate::file_kinds;
use crate::skills::references::{Content, Graph};
use crate::skills::roles::Role;
use crate::skills::{Inventory, MANIFEST, identity};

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
        stems: &Stems,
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
                Content::Unread | Content::Text { .. } => search_file(&resource.exact_path, stems),
            };
            Some(((at, file), found))
        };
        for (at, skill) in graph.skills.iter().enumerate() {
            let readmes = skill
                .files
                .resources
                .iter()
                .filter(|resource| resource.role == Role::Readme && !file_kinds::is_changelog(&resource.file));
            readmes
                .for_each(|readme| self.own.entry(at).or_default().add_readme(&readme.exact_path, stems, &readme.file));
        }
        // Many skills have a `best-practices.md`, and each means its own.
        let mut owners: HashMap<usize, HashSet<String>> = HashMap::default();
        for skill in &graph.skills {
            for stem in skill.files.resources.iter().filter_map(|resource| stems.numbers.get(&stem_of(&resource.file)))
            {
                owners.entry(*stem).or_default().insert(name_of(skill));
            }
        }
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
                    own.add_text(&found.all, || name.clone());
                    if name == MANIFEST {
                        own.in_manifest.clone_from(&found.all);
                        own.instructions.extend(found.browsed.iter().map(|kind| (*kind, name.clone())));
                    }
                    if skill.files.resources[file].role == Role::Test && file_kinds::is_script(name) {
                        own.add_script(&found.all, || name.clone());
                    }
                    let is_ambiguous = |stem: &&usize| {
                        owners.get(stem).is_some_and(|owners| owners.len() > 1) || !found.as_names.contains(stem)
                    };
                    let (ambiguous, plain): (HashSet<usize>, _) =
                        found.all.difference(&stems.folders).partition(is_ambiguous);
                    let own_name = stems.numbers.get(&name_of(skill));
                    let names: Vec<usize> = found
                        .all
                        .intersection(&stems.skill_names)
                        .copied()
                        .filter(|name| Some(name) != own_name)
                        .collect();
                    for seen in wider {
                        seen.add_text(&plain, from_outside);
                        for pair in ambiguous.iter().flat_map(|stem| names.iter().map(move |name| (*stem, *name))) {
                            seen.texts_naming_skill.entry(pair).or_insert_with(from_outside);
                        }
                    }
                }
            }
        }
    }

    pub fn add_surroundings(&mut self, graph: &'a Graph, inventory: &Inventory, stems: &Stems) {
        let surroundings = &graph.surroundings;
        let found: Vec<_> = surroundings.texts.par_iter().map(|text| stems.in_text(&text.text)).collect();
        for (text, found) in surroundings.texts.iter().zip(found) {
            for seen in self.around(text.checkout.as_deref()) {
                let shown = || inventory.locations().abbreviate(text.shown_path());
                seen.add_text(&found.all, shown);
                if text.text.contains("SKILL.md") || !found.all.is_disjoint(&stems.skill_names) {
                    for stem in &found.browsed {
                        seen.instructions.entry(*stem).or_insert_with(shown);
                    }
                }
                // An agent that is about a few skills may send the model to "its assets/".
                let names: Vec<&usize> = found.all.intersection(&stems.skill_names).collect();
                for folder in found.all.intersection(&stems.folders).filter(|_| names.len() <= FEW_SKILLS) {
                    seen.texts_naming_skill.extend(names.iter().map(|name| ((*folder, **name), shown())));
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
