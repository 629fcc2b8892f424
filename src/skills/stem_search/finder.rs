//! Finds the wanted words in a text, and tells names from ordinary words.

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};

use super::occurrence::Occurrence;
use super::stems::{self, plain};
use crate::skills::MANIFEST;
use crate::skills::references::SkillFiles;

/// A word this close to a skill's name may be about that skill.
const NEAR_BYTES: usize = 160;

/// Each word goes by its number.
pub struct Finder {
    automaton: AhoCorasick,
    pub numbers: HashMap<String, usize>,
    /// The names of all skills.
    skill_names: HashSet<usize>,
    /// Those of the skills whose files are searched for.
    wanted_skills: HashSet<usize>,
    /// Each skill's name, with the stem, the whole name and the folder of each of its files.
    owned: HashSet<(usize, usize)>,
    /// Folders, such as `assets/`.
    folders: HashSet<usize>,
    /// Words for all the files of a folder.
    kinds: HashSet<usize>,
}

#[derive(Default)]
pub struct InText {
    pub all: HashSet<usize>,
    /// Those that are more than an ordinary word there, and no part of a path to some skill's own copy.
    pub as_names: HashSet<usize>,
    /// Those of the names that are surely a file's.
    pub as_files: HashSet<usize>,
    /// Those that are names of skills.
    pub skills: HashSet<usize>,
    /// Each word, with each skill whose name stands close to it.
    pub near_skills: HashSet<(usize, usize)>,
    /// Those that are a kind of file, in a sentence that tells the reader to look through them.
    pub browsed: HashSet<usize>,
    /// Those that are a skill's top folder, where code could join it to a path.
    pub joined: HashSet<usize>,
}

impl Finder {
    pub fn new(wanted: &[(&SkillFiles, &str)], skills: &[SkillFiles]) -> Self {
        let words = wanted.iter().flat_map(|(skill, file)| stems::words_of(skill, file));
        let mut words: Vec<String> = words.chain(skills.iter().map(stems::name_of)).chain([plain(MANIFEST)]).collect();
        words.sort_unstable();
        words.dedup();
        let automaton = AhoCorasick::new(&words).expect("file names are far below the search's limits");
        let numbers: HashMap<String, usize> = words.into_iter().zip(0..).collect();
        let mut owned = HashSet::default();
        for skill in skills {
            let (name, files) = (numbers[&stems::name_of(skill)], skill.files.resources.iter());
            let words = files
                .flat_map(|own| [stems::stem_of, stems::whole_name_of, stems::folder_of].map(|word| word(&own.file)));
            owned.extend(words.filter_map(|word| Some((name, *numbers.get(&word)?))));
        }
        let files = || wanted.iter().map(|(_, file)| *file);
        let kinds = files().flat_map(|file| [stems::kind_of(file)].into_iter().chain(stems::top_folder_of(file)));
        Self {
            skill_names: skills.iter().map(|skill| numbers[&stems::name_of(skill)]).collect(),
            wanted_skills: wanted.iter().map(|(skill, _)| numbers[&stems::name_of(skill)]).collect(),
            folders: files().map(|file| numbers[&stems::folder_of(file)]).collect(),
            kinds: kinds.map(|kind| numbers[&kind]).collect(),
            owned,
            automaton,
            numbers,
        }
    }

    /// Whether the skill of this name has a file with this stem, whole name or folder.
    pub fn is_owned(&self, skill: usize, word: usize) -> bool {
        self.owned.contains(&(skill, word))
    }

    pub fn has_manifest(&self, found: &InText) -> bool {
        found.all.contains(&self.numbers[&plain(MANIFEST)])
    }

    pub fn in_text(&self, text: &str) -> InText {
        let text = plain(text);
        let (occurrences, mut found) = (self.whole_words(&text), InText::default());
        let mut last_skill_folder: Option<&Occurrence> = None;
        for occurrence in &occurrences {
            let word = occurrence.word;
            found.all.insert(word);
            let is_a_skills_copy = || {
                last_skill_folder
                    .is_some_and(|skill| self.is_owned(skill.word, word) && occurrence.is_in_path_from(skill))
            };
            if occurrence.is_name() && !self.folders.contains(&word) && !is_a_skills_copy() {
                found.as_names.insert(word);
                found.as_files.extend(occurrence.is_file_name().then_some(word));
            }
            if self.kinds.contains(&word) {
                found.browsed.extend(occurrence.is_browsed().then_some(word));
                found.joined.extend(occurrence.is_joined().then_some(word));
            }
            if self.skill_names.contains(&word) && occurrence.is_skill_name() {
                found.skills.insert(word);
                last_skill_folder = Some(occurrence).filter(|name| name.is_folder()).or(last_skill_folder);
            }
        }
        found.near_skills = self.near_skills(&occurrences);
        found
    }

    /// In the order in which they end.
    fn whole_words<'t>(&self, text: &'t str) -> Vec<Occurrence<'t>> {
        let bytes = text.as_bytes();
        let is_letter = |at: Option<usize>| at.and_then(|at| bytes.get(at)).is_some_and(u8::is_ascii_alphanumeric);
        // The `n` of `\n` and the `0` of `%20` are no part of the word after them.
        let follows_escape = |start: usize| matches!(bytes[..start], [.., b'\\', _] | [.., b'%', _, _]);
        let whole = self.automaton.find_overlapping_iter(text).filter(|found| {
            (!is_letter(found.start().checked_sub(1)) || follows_escape(found.start())) && !is_letter(Some(found.end()))
        });
        whole.map(|found| Occurrence { word: found.pattern().as_usize(), place: found.range(), text }).collect()
    }

    fn near_skills(&self, occurrences: &[Occurrence]) -> HashSet<(usize, usize)> {
        let mut pairs = HashSet::default();
        for skill in occurrences.iter().filter(|name| self.wanted_skills.contains(&name.word) && name.is_skill_name()) {
            let first = occurrences.partition_point(|other| other.place.end + NEAR_BYTES < skill.place.start);
            let near = occurrences[first..].iter().take_while(|other| other.place.end <= skill.place.end + NEAR_BYTES);
            // A script may have its skill's name, and the skill's name alone does not mean the script.
            pairs.extend(near.filter(|other| other.place != skill.place).map(|other| (other.word, skill.word)));
        }
        pairs
    }
}
