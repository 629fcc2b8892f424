//! What the second search notes of the texts that it reads.

use std::hash::Hash;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::finder::{Finder, InText};
use super::stems::commands_in;
use super::{FEW_SKILLS, Position};
use crate::disk;

/// A longer text cannot be searched in full.
const MAX_TEXT_BYTES: u64 = 256 << 20;

/// What was seen in one place, or in several together.
#[derive(Default)]
pub struct Seen {
    /// The first text that has each stem.
    pub texts: HashMap<usize, String>,
    /// One skill's ordinary words, and its own files' names, concern another skill only if the same text
    /// names that skill. These are such texts, by the word and the name.
    pub texts_naming_skill: HashMap<(usize, usize), String>,
    /// Those in the skill's own `SKILL.md`.
    pub in_manifest: HashSet<usize>,
    pub orphans: HashMap<usize, Vec<Position>>,
    /// The first file of code or settings that has each stem or path.
    pub programs: HashMap<usize, String>,
    /// The same for scripts and the skill's own tests.
    pub scripts: HashMap<usize, String>,
    /// The first script that has each word and is about a few skills, by the word and each skill's name.
    pub scripts_naming_skill: HashMap<(usize, usize), String>,
    /// The first program that hands skills to an agent, by the folder that those lie under and a top folder that it opens.
    pub loaders: HashMap<(String, usize), String>,
    /// The first readme at the top of a checkout that has each.
    pub overviews: HashMap<usize, String>,
    /// The first `SKILL.md`, or agent, command or memory file that speaks of skills, that sends the model to each kind of file.
    pub instructions: HashMap<usize, String>,
    /// The first readme that has each in a command.
    pub commands: HashMap<usize, String>,
    /// Each link by its target.
    pub links: HashMap<String, String>,
    pub unreadable: Option<String>,
}

impl Seen {
    pub fn add_readme(&mut self, text: &str, finder: &Finder, name: &str) {
        note(&mut self.commands, finder.in_text(&commands_in(text)).all, || name.into());
    }
}

/// Keeps the first text that has each key.
pub fn note<Key: Hash + Eq>(
    firsts: &mut HashMap<Key, String>,
    keys: impl IntoIterator<Item = Key>,
    name: impl Fn() -> String,
) {
    for key in keys {
        firsts.entry(key).or_insert_with(&name);
    }
}

/// Each word with each skill that the text names, if those are so few that all of it may be about them.
pub fn with_few_skills(found: &InText) -> impl Iterator<Item = (usize, usize)> {
    let skills = found.skills.iter().filter(|_| found.skills.len() <= FEW_SKILLS);
    skills.flat_map(|skill| found.all.iter().filter(move |word| *word != skill).map(|word| (*word, *skill)))
}

/// `None` if the file is text, or may be, and cannot be read in full.
pub fn search_file(path: &Path, finder: &Finder) -> Option<InText> {
    let size = path.metadata().ok()?.len();
    if size > disk::MAX_TEXT_BYTES && disk::looks_binary(&disk::read_start(path, size, 1024).ok()?) {
        return Some(InText::default());
    }
    let text = (size <= MAX_TEXT_BYTES).then(|| disk::read_start(path, size, MAX_TEXT_BYTES).ok())??;
    Some(disk::searchable(&path.to_string_lossy(), text.into()).map(|text| finder.in_text(&text)).unwrap_or_default())
}
