//! The second search before a file is offered for removal: is its name written anywhere at all?
//!
//! It knows nothing of paths, links or syntax, so it does not share the reference graph's blind spots.

mod checkout;
mod finder;
mod places;
mod seen;
mod sorts;
mod stems;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use self::finder::Finder;
use self::places::Places;
use self::seen::Seen;
use self::sorts::Sort;
use super::references::{Graph, SkillFiles};
use super::{Inventory, MANIFEST};
use crate::{file_kinds, paths};

const FEW_SKILLS: usize = 3;

/// A skill's position in the graph, and a file's in that skill's listing.
pub type Position = (usize, usize);

/// What the search found for one file.
#[derive(Default)]
pub struct Found {
    /// A text that has its stem, other than an orphan.
    pub named_in: Option<String>,
    /// A text of its own skill that has a word which may stand for it.
    pub hinted_in: Option<String>,
    /// Code or settings that use it: they have its path from the skill's folder on, are a test or a script
    /// of the checkout and have a name that cannot be chance, or hand its whole folder to an agent.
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
    let files: Vec<_> = wanted.iter().map(|position| file_at(graph, *position)).collect();
    let (finder, mut places) = (Finder::new(&files), Places::default());
    places.add_skills(graph, &finder, orphans, led);
    places.add_surroundings(graph, inventory, &finder);
    let tops: HashSet<&str> = files.iter().filter_map(|(skill, _)| skill.checkout.as_deref()).collect();
    let walked = checkout::search_all(tops, inventory, &finder);

    let mut copies: HashMap<&str, usize> = HashMap::default();
    for (_, file) in files.iter().filter(|(_, file)| !file.contains('/')) {
        *copies.entry(file).or_default() += 1;
    }
    let led_files = || led.iter().map(|position| (position.0, file_at(graph, *position).1));
    let searched = Searched {
        graph,
        finder,
        places,
        walked,
        copies,
        led_in_folders: count_by_folder(graph, led),
        orphans_in_folders: count_by_folder(graph, orphans),
        led_sorts: led_files().filter_map(|(at, file)| Some((at, Sort::of(file)?))).collect(),
        led_families: led_files().filter_map(|(at, file)| Some((at, stems::split_last_word(file)?.0))).collect(),
    };
    wanted.par_iter().map(|position| searched.about(*position).found()).collect()
}

/// How many of these files each folder of each skill has.
fn count_by_folder<'a>(graph: &'a Graph, files: &HashSet<Position>) -> HashMap<(usize, &'a str), usize> {
    let mut counts = HashMap::default();
    for position in files {
        *counts.entry((position.0, paths::parent(file_at(graph, *position).1))).or_default() += 1;
    }
    counts
}

fn file_at<'a>(graph: &'a Graph, (skill, file): Position) -> (&'a SkillFiles<'a>, &'a str) {
    (&graph.skills[skill], &graph.skills[skill].files.resources[file].file)
}

struct Searched<'a> {
    graph: &'a Graph<'a>,
    finder: Finder,
    places: Places<'a>,
    /// In each checkout, outside its skills.
    walked: HashMap<&'a str, Seen>,
    /// How many skills have an orphan of each name at their top.
    copies: HashMap<&'a str, usize>,
    /// By skill and folder, how many files something leads to.
    led_in_folders: HashMap<(usize, &'a str), usize>,
    orphans_in_folders: HashMap<(usize, &'a str), usize>,
    /// By skill, the paths of the files that something leads to, up to the last word.
    led_families: HashSet<(usize, &'a str)>,
    /// The same for their sorts.
    led_sorts: HashSet<(usize, Sort)>,
}

impl Searched<'_> {
    fn about(&self, position: Position) -> About<'_> {
        let ((skill, file), own) = (file_at(self.graph, position), self.places.own.get(&position.0));
        let in_checkout =
            skill.checkout.iter().flat_map(|top| [self.places.checkouts.get(&**top), self.walked.get(&**top)]);
        // Any project can use a skill that is installed for all of them.
        let is_for_every_project = skill.identity.project.is_none() && !skill.installed.agents.is_empty();
        let wider = [Some(&self.places.everywhere), is_for_every_project.then_some(&self.places.in_projects)];
        let places = [own].into_iter().chain(in_checkout).chain(wider).flatten().collect();
        About { searched: self, position, skill, file, own, places }
    }
}

/// One file, with the places whose texts can mean it.
struct About<'a> {
    searched: &'a Searched<'a>,
    position: Position,
    skill: &'a SkillFiles<'a>,
    file: &'a str,
    own: Option<&'a Seen>,
    places: Vec<&'a Seen>,
}

impl<'a> About<'a> {
    fn number(&self, words: String) -> usize {
        self.searched.finder.numbers[&words]
    }

    fn anywhere(&self, look: impl Fn(&'a Seen) -> Option<&'a String>) -> Option<String> {
        self.places.iter().copied().find_map(look).cloned()
    }

    fn in_own_text(&self, words: String) -> Option<String> {
        self.own?.texts.get(&self.number(words)).cloned()
    }

    fn found(&self) -> Found {
        let stem = self.number(stems::stem_of(self.file));
        let orphans = self.places.iter().filter_map(|seen| seen.orphans.get(&stem)).flatten();
        Found {
            named_in: self.named_in(stem),
            hinted_in: self.hinted_in(),
            path_in: self.path_in(stem),
            run_in: self.run_in(stem),
            kind_named_in: self.kind_named_in(),
            named_in_orphans: orphans.copied().filter(|other| *other != self.position).collect(),
            linked_from: self.linked_from(),
            unreadable: self.anywhere(|seen| seen.unreadable.as_ref()),
        }
    }

    fn named_in(&self, stem: usize) -> Option<String> {
        let (name, folder) = (self.number(stems::name_of(self.skill)), self.number(stems::folder_of(self.file)));
        let beside_skill_name =
            |seen: &'a Seen| [stem, folder].iter().find_map(|word| seen.texts_naming_skill.get(&(*word, name)));
        self.anywhere(|seen| seen.texts.get(&stem).or_else(|| beside_skill_name(seen)))
            .or_else(|| stems::titles_of(self.file).into_iter().find_map(|title| self.in_own_text(title)))
    }

    fn count_in_folder(&self, counts: &HashMap<(usize, &'a str), usize>) -> usize {
        counts.get(&(self.position.0, paths::parent(self.file))).copied().unwrap_or(0)
    }

    /// One word can be enough: the name of a folder to which no way is known, or what sets a file
    /// apart from its siblings, as in "`card-dark.html` or its light form".
    fn hinted_in(&self) -> Option<String> {
        let (at, led_families) = (self.position.0, &self.searched.led_families);
        let folder =
            stems::telling_folder_of(self.file).filter(|_| self.count_in_folder(&self.searched.led_in_folders) == 0);
        let last_word = stems::split_last_word(self.file).filter(|(start, _)| led_families.contains(&(at, *start)));
        let hints = [folder, last_word.map(|(_, word)| word), stems::template_title_of(self.skill, self.file)];
        hints.into_iter().flatten().find_map(|hint| self.in_own_text(hint))
    }

    /// "Read the relevant references" can mean it, unless most of them are pointed to. So can "read the
    /// rule files", if a few in its folder are given as examples.
    fn browsed_in(&self) -> Option<String> {
        let led = self.count_in_folder(&self.searched.led_in_folders);
        let are_most_led = led > self.count_in_folder(&self.searched.orphans_in_folders);
        let nouns = stems::nouns_of(self.file).into_iter().filter(|noun| led > 0 || noun != stems::ANY_FILES);
        nouns.filter(|_| !are_most_led).find_map(|noun| self.own?.instructions.get(&self.number(noun))).cloned()
    }

    /// "The bundled script" or the words of its task can mean it, if no other script is pointed to.
    fn kind_named_in(&self) -> Option<String> {
        let kind = self.number(stems::kind_of(self.file));
        let sort = Sort::of(self.file).filter(|sort| !self.searched.led_sorts.contains(&(self.position.0, *sort)));
        let is_in_manifest = |word: String| self.own.is_some_and(|own| own.in_manifest.contains(&self.number(word)));
        let task = stems::task_of(self.file);
        let is_described = || !task.is_empty() && task.into_iter().all(is_in_manifest);
        let by_sort = || (sort?.signs().any(is_in_manifest) || is_described()).then(|| MANIFEST.into());
        self.anywhere(|seen| seen.instructions.get(&kind)).or_else(|| self.browsed_in()).or_else(by_sort)
    }

    fn path_in(&self, stem: usize) -> Option<String> {
        let (path, whole_name) =
            (self.number(stems::path_of(self.skill, self.file)), self.number(stems::whole_name_of(self.file)));
        let skill_name = self.number(stems::name_of(self.skill));
        // A script or overview that has the name of what many skills have at their top means all of them.
        let is_conventional = self.searched.copies.get(self.file).is_some_and(|count| *count >= FEW_SKILLS);
        self.anywhere(|seen| seen.programs.get(&path).or(seen.scripts.get(&stem).filter(|_| self.has_unusual_name())))
            .or_else(|| self.anywhere(|seen| seen.scripts_naming_skill.get(&(whole_name, skill_name))))
            .or_else(|| {
                let in_general = |seen: &'a Seen| seen.scripts.get(&whole_name).or(seen.overviews.get(&whole_name));
                self.anywhere(in_general).filter(|_| is_conventional)
            })
            .or_else(|| self.anywhere(|seen| seen.scripts.get(&self.number(stems::module_of(self.skill, self.file)))))
            .or_else(|| self.loaded_by())
            .or_else(|| self.in_own_text(stems::bare_stem_of(self.file)?))
    }

    fn loaded_by(&self) -> Option<String> {
        let folder = self.number(stems::top_folder_of(self.file)?);
        let mut holders = paths::ancestors(&self.skill.installed.real_root);
        holders.find_map(|holder| self.anywhere(|seen| seen.loaders.get(&(holder.to_owned(), folder))))
    }

    fn run_in(&self, stem: usize) -> Option<String> {
        let name = if file_kinds::is_script(self.file) { stem } else { self.number(stems::whole_name_of(self.file)) };
        // The checkout's readmes may mean another skill's file, unless they spell its path or its name is unusual.
        let path = self.number(stems::path_of(self.skill, self.file));
        let whole_name = self.has_unusual_name().then(|| self.number(stems::whole_name_of(self.file)));
        let in_own_readme = self.own.and_then(|seen| seen.commands.get(&name)).cloned();
        in_own_readme
            .or_else(|| self.anywhere(|seen| seen.commands.get(&path).or_else(|| seen.commands.get(&whole_name?))))
    }

    fn has_unusual_name(&self) -> bool {
        let stem = stems::stem_of(self.file);
        stem.contains('-') && stem != stems::name_of(self.skill)
    }

    fn linked_from(&self) -> Option<String> {
        let root = &self.skill.installed.real_root;
        let real = format!("{root}/{}", self.file);
        let mut inside = paths::ancestors(&real).take_while(|path| path.len() > root.len());
        inside.find_map(|path| self.anywhere(|seen| seen.links.get(path)))
    }
}
