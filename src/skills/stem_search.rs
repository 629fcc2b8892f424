//! The second search before a file is offered for removal: is its name written anywhere at all?
//!
//! It knows nothing of paths, links or syntax, so it does not share the reference graph's blind spots.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use ignore::{DirEntry, WalkBuilder};
use rayon::prelude::*;

use super::references::{Content, Graph};
use super::roles::Role;
use super::stems::{
    InText, Stems, bare_stem_of, commands_in, folder_of, is_inventory, kind_of, name_of, path_of, split_last_word,
    stem_of, telling_folder_of, template_title_of, titles_of, whole_name_of,
};
use super::{Inventory, identity};
use crate::{disk, file_kinds, paths};

/// A checkout with more files than this, or with a longer text, cannot be searched in full.
const MAX_CHECKOUT_FILES: usize = 200_000;
const FEW_SKILLS: usize = 3;
const MAX_TEXT_BYTES: u64 = 256 << 20;

/// A skill's position in the graph, and a file's in that skill's listing.
pub type Position = (usize, usize);

/// What the search found for one file.
#[derive(Default)]
pub struct Found {
    /// A text that has its stem, other than an orphan.
    pub named_in: Option<String>,
    /// A text of its own skill that has a word which may stand for it.
    pub hinted_in: Option<String>,
    /// Code or settings that use it: they have its path from the skill's folder on, or are a test or
    /// a script of the checkout and have a name that is too unusual for chance.
    pub path_in: Option<String>,
    /// A readme that tells people to run or copy it.
    pub run_in: Option<String>,
    /// Instructions that send the model to such files as it, as in "then read the reference files".
    pub kind_named_in: Option<String>,
    /// The orphans of its skill that have its stem.
    pub named_in_orphans: Vec<Position>,
    /// A symbolic link in its checkout that leads to it.
    pub linked_from: Option<String>,
    /// Something that could name it and could not be read.
    pub unreadable: Option<String>,
}

/// What was seen in one place, or in several together.
#[derive(Default)]
struct Seen {
    /// The first text that has each stem.
    texts: HashMap<usize, String>,
    /// One skill's ordinary words, and file names that several skills have, concern another skill only if the
    /// same text names that skill. These are such texts, by the stem and the name.
    texts_naming_skill: HashMap<(usize, usize), String>,
    orphans: HashMap<usize, Vec<Position>>,
    /// The first file of code or settings that has each stem or path.
    programs: HashMap<usize, String>,
    /// The same for scripts and the skill's own tests.
    scripts: HashMap<usize, String>,
    /// The first agent, command or memory file that speaks of skills and sends the model to each kind of file.
    instructions: HashMap<usize, String>,
    /// The first readme that has each in a command.
    commands: HashMap<usize, String>,
    /// Each link by its target.
    links: HashMap<String, String>,
    unreadable: Option<String>,
}

impl Seen {
    fn add_script(&mut self, stems: &HashSet<usize>, name: impl Fn() -> String) {
        for stem in stems {
            self.scripts.entry(*stem).or_insert_with(&name);
        }
    }

    fn add_readme(&mut self, path: &Path, stems: &Stems, name: &str) {
        for stem in stems.in_text(&commands_in(&disk::read_text(path).unwrap_or_default())).all {
            self.commands.entry(stem).or_insert_with(|| name.into());
        }
    }

    fn add_text(&mut self, stems: &HashSet<usize>, name: impl Fn() -> String) {
        for stem in stems {
            self.texts.entry(*stem).or_insert_with(&name);
        }
    }
}

/// Searches for the stems of `wanted`. Mentions in `orphans` are kept apart, and a readme or
/// changelog counts only if it is among the files that the agent is `led` to.
pub fn search(
    graph: &Graph,
    inventory: &Inventory,
    wanted: &[Position],
    orphans: &HashSet<Position>,
    led: &HashSet<Position>,
) -> Vec<Found> {
    if wanted.is_empty() {
        return Vec::new();
    }
    let resource = |(skill, file): Position| &graph.skills[skill].files.resources[file];
    let files: Vec<_> = wanted.iter().map(|position| (&graph.skills[position.0], &*resource(*position).file)).collect();
    let stems = Stems::of(&files);

    let mut places = Places::default();
    places.add_skills(graph, &stems, orphans, led);
    places.add_surroundings(graph, inventory, &stems);
    let Places { own, checkouts, everywhere, in_projects } = places;
    let tops: HashSet<&str> = wanted.iter().filter_map(|(skill, _)| graph.skills[*skill].checkout.as_deref()).collect();
    let tops: Vec<&str> = tops.into_iter().collect();
    let walked: HashMap<&str, Seen> = tops
        .par_iter()
        .map(|top| (*top, search_checkout(top, inventory, &stems)))
        .collect::<Vec<_>>()
        .into_iter()
        .collect();

    let mut copies: HashMap<&str, usize> = HashMap::default();
    for (_, file) in files.iter().filter(|(_, file)| !file.contains('/')) {
        *copies.entry(file).or_default() += 1;
    }

    let led_files = || led.iter().map(|position| (position.0, &*resource(*position).file));
    let led_folders: HashSet<(usize, &str)> = led_files().map(|(at, file)| (at, paths::parent(file))).collect();
    let led_families: HashSet<(usize, &str)> =
        led_files().filter_map(|(at, file)| Some((at, split_last_word(file)?.0))).collect();
    // One word can be enough: the name of a folder to which no way is known, or what sets a file apart from
    // a sibling, as in "`card-dark.html` or its light form".
    let hints_of = |at: usize, file: &str| {
        let folder = telling_folder_of(file).filter(|_| !led_folders.contains(&(at, paths::parent(file))));
        let last_word = split_last_word(file).filter(|(start, _)| led_families.contains(&(at, *start)));
        folder.into_iter().chain(last_word.map(|(_, word)| word)).chain(template_title_of(&graph.skills[at], file))
    };

    let look_up = |&(at, file): &Position| {
        let (skill, stem) = (&graph.skills[at], stems.numbers[&stem_of(&resource((at, file)).file)]);
        let (checkout, name) = (skill.checkout.as_deref(), stems.numbers[&name_of(skill)]);
        let mut places: Vec<&Seen> = own.get(&at).into_iter().collect();
        places.extend(checkout.into_iter().flat_map(|top| [checkouts.get(top), walked.get(top)]).flatten());
        places.push(&everywhere);
        // Any project can use a skill that is installed for all of them.
        places.extend((skill.identity.project.is_none() && !skill.installed.agents.is_empty()).then_some(&in_projects));
        let real = format!("{}/{}", skill.installed.real_root, resource((at, file)).file);
        let mut inside = paths::ancestors(&real).take_while(|path| path.len() > skill.installed.real_root.len());
        let others = places.iter().filter_map(|seen| seen.orphans.get(&stem)).flatten();
        let (path, is_script) =
            (stems.numbers[&path_of(skill, &resource((at, file)).file)], file_kinds::is_script(&real));
        let whole_name = stems.numbers[&whole_name_of(&real)];
        let is_unusual = stem_of(&real).contains('-') && stem != name;
        let folder = stems.numbers[&folder_of(&resource((at, file)).file)];
        let kind = stems.numbers[&kind_of(&resource((at, file)).file)];
        let in_own_text = |words: String| own.get(&at)?.texts.get(&stems.numbers[&words]).cloned();
        let (by_bare_stem, by_title) =
            (bare_stem_of(&real).and_then(in_own_text), titles_of(&real).into_iter().find_map(in_own_text));
        // The checkout's readmes may mean another skill's script of that name.
        let in_own_readme =
            own.get(&at).and_then(|seen| seen.commands.get(if is_script { &stem } else { &whole_name }));
        let run_in = in_own_readme.or_else(|| places.iter().find_map(|seen| seen.commands.get(&path)));
        // A script of the checkout that has the name of what many skills have at their top means all of them.
        let is_conventional = copies.get(&*resource((at, file)).file).is_some_and(|count| *count >= FEW_SKILLS);
        let by_convention = || places.iter().find_map(|seen| seen.scripts.get(&whole_name).filter(|_| is_conventional));
        Found {
            path_in: places
                .iter()
                .find_map(|seen| seen.programs.get(&path).or(seen.scripts.get(&stem).filter(|_| is_unusual)))
                .or_else(by_convention)
                .cloned()
                .or(by_bare_stem),
            run_in: run_in.cloned(),
            named_in: places
                .iter()
                .find_map(|seen| {
                    seen.texts
                        .get(&stem)
                        .or_else(|| [stem, folder].iter().find_map(|word| seen.texts_naming_skill.get(&(*word, name))))
                        .cloned()
                })
                .or(by_title),
            hinted_in: hints_of(at, &resource((at, file)).file).find_map(in_own_text),
            kind_named_in: places.iter().find_map(|seen| seen.instructions.get(&kind)).cloned(),
            named_in_orphans: others.copied().filter(|other| *other != (at, file)).collect(),
            linked_from: inside.find_map(|path| places.iter().find_map(|seen| seen.links.get(path).cloned())),
            unreadable: places.iter().find_map(|seen| seen.unreadable.clone()),
        }
    };
    wanted.par_iter().map(look_up).collect()
}

#[derive(Default)]
struct Places<'a> {
    /// In each skill's own files.
    own: HashMap<usize, Seen>,
    /// In the skills and configuration of each checkout.
    checkouts: HashMap<&'a str, Seen>,
    /// In the user's configuration, and the skills that every project has.
    everywhere: Seen,
    /// In the configuration of any project.
    in_projects: Seen,
}

impl<'a> Places<'a> {
    fn add_skills(&mut self, graph: &'a Graph, stems: &Stems, orphans: &HashSet<Position>, led: &HashSet<Position>) {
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

    fn add_surroundings(&mut self, graph: &'a Graph, inventory: &Inventory, stems: &Stems) {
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

/// `None` if the file is text, or may be, and cannot be read in full.
fn search_file(path: &Path, stems: &Stems) -> Option<InText> {
    let size = path.metadata().ok()?.len();
    if size > disk::MAX_TEXT_BYTES && disk::looks_binary(&disk::read_start(path, size, 1024).ok()?) {
        return Some(InText::default());
    }
    let text = (size <= MAX_TEXT_BYTES).then(|| disk::read_start(path, size, MAX_TEXT_BYTES).ok())??;
    Some(disk::searchable(&path.to_string_lossy(), text.into()).map(|text| stems.in_text(&text)).unwrap_or_default())
}

/// What version control would keep, and any ignored folder that holds a skill, since that is in use after all.
fn checkout_entries(top: &str, inventory: &Inventory) -> impl Iterator<Item = Result<DirEntry, ignore::Error>> {
    let walk = |folder: &str, honours_ignores: bool| {
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(false).git_ignore(honours_ignores).sort_by_file_name(Ord::cmp).filter_entry(|entry| {
            !entry.file_type().is_some_and(|kind| kind.is_dir())
                || !file_kinds::holds_dependencies(&entry.file_name().to_string_lossy(), |_| false)
        });
        walk.build().take(MAX_CHECKOUT_FILES + 1)
    };
    let kept: Vec<_> = walk(top, true).collect();
    let walked: HashSet<String> = kept.iter().flatten().map(|entry| paths::of(entry.path())).collect();
    let roots = inventory.installed().map(|(_, installed)| installed.real_root.as_str());
    let ignored: BTreeSet<&str> = roots
        .filter(|root| paths::below(root, top).is_some())
        .filter_map(|root| {
            paths::ancestors(root).take_while(|folder| *folder != top && !walked.contains(*folder)).last()
        })
        .collect();
    let more: Vec<_> = ignored.into_iter().flat_map(|folder| walk(folder, false)).collect();
    kept.into_iter().chain(more)
}

/// Searches a checkout outside its skills.
fn search_checkout(top: &str, inventory: &Inventory, stems: &Stems) -> Seen {
    let (mut seen, mut files) = (Seen::default(), Vec::new());
    let shown = |path: &Path| inventory.locations().abbreviate(&paths::of(path));
    for (count, entry) in checkout_entries(top, inventory).enumerate() {
        let Some(entry) = entry.ok().filter(|_| count < MAX_CHECKOUT_FILES) else {
            seen.unreadable = Some(format!("part of {}", shown(top.as_ref())));
            return seen;
        };
        let path = paths::of(entry.path());
        if entry.path_is_symlink() {
            seen.links.extend(paths::real(entry.path()).map(|target| (target, shown(entry.path()))));
        }
        let is_closed = file_kinds::is_binary(&path) || file_kinds::is_secret(&path) || file_kinds::is_changelog(&path);
        if !entry.file_type().is_some_and(|kind| kind.is_file()) || is_closed || inventory.is_in_installed(&path) {
            continue;
        }
        if file_kinds::is_readme(&path) {
            seen.add_readme(entry.path(), stems, &shown(entry.path()));
        } else {
            files.push(entry.into_path());
        }
    }
    let found: Vec<_> = files.par_iter().map(|file| search_file(file, stems)).collect();
    for (file, found) in files.iter().zip(found) {
        match found {
            Some(found) => {
                seen.add_text(&found.all, || shown(file));
                let path = paths::of(file);
                if file_kinds::is_script(&path) {
                    seen.add_script(&found.all, || shown(file));
                }
                let is_program = file_kinds::is_script(&path)
                    || file_kinds::is_structured(&path)
                    || paths::extension(&path).is_empty();
                for stem in found.all.iter().filter(|_| is_program && !is_inventory(&path) && !path.ends_with(".jsonl"))
                {
                    seen.programs.entry(*stem).or_insert_with(|| shown(file));
                }
            }
            None => seen.unreadable = Some(shown(file)),
        }
    }
    seen
}
