//! Finds the wanted words in a text.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};

use super::stems::{self, plain};
use crate::skills::MANIFEST;
use crate::skills::references::{self, SkillFiles};

/// Each word goes by its number.
pub struct Finder {
    automaton: AhoCorasick,
    pub numbers: HashMap<String, usize>,
    /// The names of the skills whose files are searched for.
    skill_names: HashSet<usize>,
    /// Folders, such as `assets/`.
    pub folders: HashSet<usize>,
    /// Words for all the files of a folder.
    kinds: HashSet<usize>,
}

#[derive(Default)]
pub struct InText {
    pub all: HashSet<usize>,
    /// Those that are more than an ordinary word there.
    pub as_names: HashSet<usize>,
    /// Those that are names of skills.
    pub skills: HashSet<usize>,
    /// Those that are a kind of file, where the text lists them or tells the reader to look through them.
    pub browsed: HashSet<usize>,
    /// Those that are a skill's top folder, where code could join it to a path.
    pub joined: HashSet<usize>,
}

impl Finder {
    pub fn new(wanted: &[(&SkillFiles, &str)]) -> Self {
        let words = wanted.iter().flat_map(|(skill, file)| stems::words_of(skill, file));
        let mut words: Vec<String> = words.chain([plain(MANIFEST)]).collect();
        words.sort_unstable();
        words.dedup();
        let automaton = AhoCorasick::new(&words).expect("file names are far below the search's limits");
        let numbers: HashMap<String, usize> = words.into_iter().zip(0..).collect();
        let files = || wanted.iter().map(|(_, file)| *file);
        let kinds = files().flat_map(|file| [stems::kind_of(file)].into_iter().chain(stems::nouns_of(file)));
        Self {
            skill_names: wanted.iter().map(|(skill, _)| numbers[&stems::name_of(skill)]).collect(),
            folders: files().map(|file| numbers[&stems::folder_of(file)]).collect(),
            kinds: kinds.map(|kind| numbers[&kind]).collect(),
            automaton,
            numbers,
        }
    }

    pub fn has_manifest(&self, found: &InText) -> bool {
        found.all.contains(&self.numbers[&plain(MANIFEST)])
    }

    /// The words that stand whole in a text.
    pub fn in_text(&self, text: &str) -> InText {
        let (text, mut found) = (plain(text), InText::default());
        for place in self.automaton.find_overlapping_iter(&text).filter(|place| is_whole(&text, place.range())) {
            let (word, before, after) = (place.pattern().as_usize(), &text[..place.start()], &text[place.end()..]);
            let has_ending = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
            let is_name = text[place.range()].contains('-') || has_ending || before.ends_with(['/', '\\']);
            found.all.insert(word);
            found.as_names.extend(is_name.then_some(word));
            found.skills.extend(self.skill_names.get(&word));
            if self.kinds.contains(&word) && !has_ending {
                let is_browsed = is_list_label(before, after)
                    || (!after.starts_with('/') && references::after_browsing_verb(before).is_some());
                let is_joined = before.ends_with(['/', '"', '\'']) && after.starts_with(['/', '"', '\'']);
                found.browsed.extend(is_browsed.then_some(word));
                found.joined.extend(is_joined.then_some(word));
            }
        }
        found
    }
}

/// A list of what a skill includes has entries such as `- **Templates**: one for each stack`.
fn is_list_label(before: &str, after: &str) -> bool {
    before.ends_with("- **") && (after.starts_with("**:") || after.starts_with(":**"))
}

fn is_whole(text: &str, place: Range<usize>) -> bool {
    let bytes = text.as_bytes();
    let is_letter = |at: Option<usize>| at.and_then(|at| bytes.get(at)).is_some_and(u8::is_ascii_alphanumeric);
    // The `n` of `\n` and the `0` of `%20` are no part of the word after them.
    let follows_escape = matches!(bytes[..place.start], [.., b'\\', _] | [.., b'%', _, _]);
    // A name such as `-.md` has an empty stem, which is found even within a letter.
    text.is_char_boundary(place.start)
        && (!is_letter(place.start.checked_sub(1)) || follows_escape)
        && !is_letter(Some(place.end))
}
