//! Tells, quickly and without false negatives, whether a path or command could concern a skill.
//!
//! Nearly every skill lies under a folder called `skills`. The rest, and commands that `PATH`
//! links into a skill, are *watched* by name. It never asks the disk.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;

use crate::locations::Locations;
use crate::paths;

pub struct SkillPathFilter {
    pub locations: Locations,
    /// Skill folders that are not under a folder called `skills`.
    watched_folders: BTreeSet<String>,
    /// Words of which a command must spell one to get to a skill from outside. `None` when some
    /// name has no plain letters to look for.
    words: Option<AhoCorasick>,
}

const FOLDER_NAMES: [&str; 4] = ["skills", "Skills", "SKILLS", "bundled-skills"];

pub fn is_under_skills_folder(path: &str) -> bool {
    paths::parent(path)
        .as_bytes()
        .rsplit(|byte| *byte == b'/')
        .any(|part| FOLDER_NAMES.map(str::as_bytes).contains(&part))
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

impl SkillPathFilter {
    /// `names` are the agents' config folders and the linked commands.
    pub fn new<'a>(
        locations: &Locations,
        watched_folders: BTreeSet<String>,
        names: impl Iterator<Item = &'a str>,
    ) -> Self {
        let whole_or_plain =
            |name: &'a str| if name.starts_with('.') && name.is_ascii() { name } else { plain_part(name) };
        let mut names: BTreeSet<&str> = names.map(whole_or_plain).collect();
        for folder in &watched_folders {
            names.insert(plain_part(paths::name(folder)));
            let parent = paths::parent(folder);
            if locations.home_of(parent) != Some(parent) {
                names.extend(Some(plain_part(paths::name(parent))).filter(|name| !name.is_empty()));
            }
        }
        let mut builder = AhoCorasick::builder();
        // Windows folders are known in lower case only.
        builder.ascii_case_insensitive(watched_folders.iter().any(|folder| paths::has_drive(folder)));
        builder.match_kind(aho_corasick::MatchKind::LeftmostLongest);
        let words = builder.build(names.iter().copied().chain(FOLDER_NAMES));
        let words = words.ok().filter(|_| !names.contains(""));
        Self { locations: locations.clone(), watched_folders, words }
    }

    /// Whether a skill could hold this path.
    pub fn covers(&self, path: &str) -> bool {
        is_under_skills_folder(path)
            || paths::ancestors(&paths::key(path)).any(|folder| self.watched_folders.contains(folder))
    }

    /// The folder that would be the skill's, going by the path alone.
    pub fn likely_skill<'p>(&self, path: &'p str) -> Option<&'p str> {
        paths::ancestors(path).find(|folder| {
            paths::name(paths::parent(folder)) == "skills" || self.watched_folders.contains(&*paths::key(folder))
        })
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
}
