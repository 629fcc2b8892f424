//! Tells, quickly and without false negatives, whether a path or command could concern a skill.
//!
//! Nearly every skill lies under a folder called `skills`. The rest, and commands that `PATH`
//! links into a skill, are *watched* by name.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::FileType;
use std::path::Path;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use super::observation::Observation;
use crate::file_kinds;
use crate::locations::Locations;
use crate::remembered::Remembered;
use crate::skills::identity::AGENT_FOLDERS;
use crate::skills::{Inventory, linked, repository};
use crate::{disk, paths};

/// What history remembers between runs, so that a hook or cron job with another `PATH` or
/// working folder reads transcripts by the same rules.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Watched {
    /// Skill folders that are not under a folder called `skills`.
    pub folders: BTreeSet<String>,
    /// Folders on `PATH` that lead into a skill.
    pub command_folders: BTreeSet<String>,
}

pub struct Reach {
    pub locations: Locations,
    pub watched: Watched,
    /// Command names, and the skill files that they run.
    commands: BTreeMap<String, String>,
    /// Words of which a command must spell one to get to a skill from outside. `None` when some
    /// name has no plain letters to look for.
    words: Option<AhoCorasick>,
    real_folders: Remembered<String>,
    file_types: Remembered<Option<FileType>>,
}

fn is_under_skills_folder(path: &str) -> bool {
    paths::parent(path)
        .as_bytes()
        .rsplit(|byte| *byte == b'/')
        .any(|part| part.eq_ignore_ascii_case(b"skills") || part == b"bundled-skills")
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

/// Whether what follows a config folder's name spells out some other thing in it, such as
/// `/worktrees/` or `/settings.json`. A folder called `skills` further on is a word of its own.
fn leads_elsewhere(after: &[u8]) -> bool {
    let Some(rest) = after.strip_prefix(b"/") else { return false };
    let (name, rest) = rest.split_at(rest.iter().take_while(|byte| is_word_byte(**byte)).count());
    !name.is_empty() && name != b"plugins" && matches!(rest.first(), Some(b'/' | b'.'))
}

/// The longest part of a name that no quoting or escaping would alter.
fn plain_part(name: &str) -> &str {
    name.split(|c: char| !c.is_ascii() || !is_word_byte(c as u8)).max_by_key(|part| part.len()).unwrap_or_default()
}

impl Reach {
    pub fn new(inventory: &Inventory, mut watched: Watched) -> Self {
        watched.folders.extend(inventory.folders().filter(|folder| !is_under_skills_folder(folder)).map(str::to_owned));
        let locations = inventory.locations.clone();
        let mut reach = Self {
            locations,
            watched,
            commands: BTreeMap::new(),
            words: None,
            real_folders: Default::default(),
            file_types: Default::default(),
        };
        reach.find_commands();
        let mut names: BTreeSet<&str> = reach.commands.keys().map(|name| plain_part(name)).collect();
        for folder in &reach.watched.folders {
            names.insert(plain_part(paths::name(folder)));
            let parent = paths::parent(folder);
            if reach.locations.home_of(parent) != Some(parent) {
                names.extend(Some(plain_part(paths::name(parent))).filter(|name| !name.is_empty()));
            }
        }
        let words = names.iter().copied().chain(AGENT_FOLDERS).chain(["skills", "Skills", "SKILLS", "bundled-skills"]);
        let mut builder = AhoCorasick::builder();
        // Windows folders are known in lower case only.
        builder.ascii_case_insensitive(reach.watched.folders.iter().any(|folder| paths::has_drive(folder)));
        reach.words = builder
            .match_kind(aho_corasick::MatchKind::LeftmostLongest)
            .build(words)
            .ok()
            .filter(|_| !names.contains(""));
        reach
    }

    fn find_commands(&mut self) {
        let folders = linked::distinct_folders(self.locations.search_path.iter().chain(&self.watched.command_folders));
        let leads_into_skill = |folder: &String| -> Vec<(String, String)> {
            let real_folder = paths::real(folder).unwrap_or_default();
            if self.covers(&real_folder) {
                return disk::names_in(folder)
                    .into_iter()
                    .map(|name| (name.clone(), format!("{real_folder}/{name}")))
                    .collect();
            }
            linked::commands_in(folder).into_iter().filter(|(_, target)| self.covers(target)).collect()
        };
        let found: Vec<_> = folders.par_iter().map(leads_into_skill).collect();
        for (index, commands) in found.into_iter().enumerate() {
            for (name, target) in commands {
                let is_shadowed = folders[..index].iter().any(|earlier| Path::new(earlier).join(&name).exists());
                if !is_shadowed && !file_kinds::is_installed_tool(&target) {
                    self.watched.command_folders.insert(folders[index].clone());
                    self.commands.insert(name, target);
                }
            }
        }
    }

    /// Differs whenever the same transcript might give other observations.
    pub fn fingerprint(&self) -> u64 {
        let rules = format!("{} {:?} {:?}", super::READING_RULES, self.watched.folders, self.commands);
        xxhash_rust::xxh3::xxh3_64(rules.as_bytes())
    }

    pub fn covers_all_of(&self, inventory: &Inventory) -> bool {
        inventory.folders().all(|folder| is_under_skills_folder(folder) || self.watched.folders.contains(folder))
    }

    /// Whether a skill could hold this path.
    pub fn covers(&self, path: &str) -> bool {
        is_under_skills_folder(path)
            || paths::ancestors(&paths::key(path)).any(|folder| self.watched.folders.contains(folder))
    }

    /// What is at a path now. Sessions name the same few scripts again and again.
    pub fn file_type(&self, path: &str) -> Option<FileType> {
        self.file_types.get(path, || Path::new(path).metadata().ok().map(|metadata| metadata.file_type()))
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.file_type(path).is_some_and(|kind| kind.is_file())
    }

    /// Whether a path is a file. For one that is not on disk, its ending has to tell.
    pub fn may_be_file(&self, path: &str) -> bool {
        self.file_type(path).map_or_else(|| !paths::extension(path).is_empty(), |kind| kind.is_file())
    }

    /// The skill file that a bare command name runs.
    pub fn command(&self, name: &str) -> Option<&str> {
        self.commands.get(name).map(String::as_str)
    }

    /// Whether a shell command could touch a skill's file or move towards one.
    pub fn may_be_reached(&self, command: &str, cwd: &str) -> bool {
        self.is_named_in(command) || self.is_near(cwd)
    }

    pub fn is_near(&self, cwd: &str) -> bool {
        self.covers(cwd) || self.is_named_in(paths::name(cwd))
    }

    /// Whether a command, or the raw line that holds a tool call, could concern a skill.
    pub fn is_named_in(&self, text: impl AsRef<[u8]>) -> bool {
        let (Some(words), text) = (&self.words, text.as_ref()) else { return true };
        words.find_iter(text).any(|word| {
            let (before, after) = (&text[..word.start()], &text[word.end()..]);
            // In a raw line, the letter before a word may be the end of an escape such as `\n`.
            let is_escape = matches!(before, [.., b'\\', _] | [.., b'\\', b'u', _, _, _, _]);
            let is_whole = (is_escape || !before.last().is_some_and(|byte| is_word_byte(*byte)))
                && !after.first().is_some_and(|byte| is_word_byte(*byte));
            is_whole && !(text[word.start()] == b'.' && leads_elsewhere(after))
        })
    }

    /// What `~` meant to a session that worked in `cwd`.
    pub fn home_for<'a>(&'a self, cwd: &'a str, announced: Option<&'a str>) -> &'a str {
        self.locations.home_of(cwd).or(announced).unwrap_or(&self.locations.home)
    }

    /// Sets an observation's path, and notes where that leads now.
    pub fn set_path(&self, observation: &mut Observation, path: String) {
        let is_folder = observation.kind == crate::words::Kind::Activation;
        let folder = if is_folder { &path } else { paths::parent(&path) };
        let real_folder = self.real_folders.get(folder, || {
            paths::real(folder).map_or_else(|| folder.into(), |real| repository::in_main_checkout(&real))
        });
        observation.real = (real_folder != folder).then(|| real_folder + &path[folder.len()..]);
        observation.path = Some(path);
    }
}
