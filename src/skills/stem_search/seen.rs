//! What the second search notes of the texts that it reads.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::Position;
use super::stems::{InText, Stems, commands_in};
use crate::disk;

/// A longer text cannot be searched in full.
const MAX_TEXT_BYTES: u64 = 256 << 20;

/// What was seen in one place, or in several together.
#[derive(Default)]
pub struct Seen {
    /// The first text that has each stem.
    pub texts: HashMap<usize, String>,
    /// One skill's ordinary words, and file names that several skills have, concern another skill only if the
    /// same text names that skill. These are such texts, by the stem and the name.
    pub texts_naming_skill: HashMap<(usize, usize), String>,
    /// Those in the skill's own `SKILL.md`.
    pub in_manifest: HashSet<usize>,
    pub orphans: HashMap<usize, Vec<Position>>,
    /// The first file of code or settings that has each stem or path.
    pub programs: HashMap<usize, String>,
    /// The same for scripts and the skill's own tests.
    pub scripts: HashMap<usize, String>,
    /// The first `SKILL.md`, or agent, command or memory file that speaks of skills, that sends the model to each kind of file.
    pub instructions: HashMap<usize, String>,
    /// The first readme that has each in a command.
    pub commands: HashMap<usize, String>,
    /// Each link by its target.
    pub links: HashMap<String, String>,
    pub unreadable: Option<String>,
}

impl Seen {
    pub fn add_script(&mut self, stems: &HashSet<usize>, name: impl Fn() -> String) {
        for stem in stems {
            self.scripts.entry(*stem).or_insert_with(&name);
        }
    }

    pub fn add_readme(&mut self, path: &Path, stems: &Stems, name: &str) {
        for stem in stems.in_text(&commands_in(&disk::read_text(path).unwrap_or_default())).all {
            self.commands.entry(stem).or_insert_with(|| name.into());
        }
    }

    pub fn add_text(&mut self, stems: &HashSet<usize>, name: impl Fn() -> String) {
        for stem in stems {
            self.texts.entry(*stem).or_insert_with(&name);
        }
    }
}

/// `None` if the file is text, or may be, and cannot be read in full.
pub fn search_file(path: &Path, stems: &Stems) -> Option<InText> {
    let size = path.metadata().ok()?.len();
    if size > disk::MAX_TEXT_BYTES && disk::looks_binary(&disk::read_start(path, size, 1024).ok()?) {
        return Some(InText::default());
    }
    let text = (size <= MAX_TEXT_BYTES).then(|| disk::read_start(path, size, MAX_TEXT_BYTES).ok())??;
    Some(disk::searchable(&path.to_string_lossy(), text.into()).map(|text| stems.in_text(&text)).unwrap_or_default())
}
