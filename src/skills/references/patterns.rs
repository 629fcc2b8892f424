//! Words that stand for many files: globs, placeholders, ranges, and names that a script builds.

use std::sync::LazyLock;

use regex::Regex;

use super::lookup::Target;
use super::mentions::{Mention, Style};
use super::resolve::Search;
use crate::paths;
use crate::skills::markdown::FOLDER_PLACEHOLDERS;
use crate::skills::roles;

/// Each pattern is tried on every file, so only this many are in one text.
const MAX_PATTERNS: usize = 256;

pub fn is_wildcard(c: char) -> bool {
    matches!(c, '*' | '{' | '}' | '<' | '>' | '[' | ']' | '$' | '%' | ',' | '@' | '+')
}

/// A path with placeholders, as a glob without the placeholders that lead it.
fn as_glob(word: &str) -> Option<String> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:\$?\{+[^{}]*\}+|<[^<>]*>|\[[^\[\]]*\]|\$[a-z0-9_]+|%[0-9]*[sd]|\*)+").unwrap()
    });
    let word = word.trim_end_matches('.');
    let word = word.strip_prefix("**").and_then(|bold| bold.strip_suffix("**")).unwrap_or(word);
    let parts = word.split('/').map(|part| if part == "**" { part.into() } else { PLACEHOLDER.replace_all(part, "*") });
    let parts: Vec<_> = parts.skip_while(|part| matches!(&**part, "" | "." | ".." | "*" | "**" | "@*")).collect();
    let glob = parts.join("/").trim_end_matches('/').to_owned();
    let stars = glob.matches('*').count();
    ((1..=5).contains(&stars)
        && (glob.contains(['/', '.', '-', '_']) || word.ends_with('/'))
        && !glob.contains(|c| c != '*' && is_wildcard(c)))
    .then_some(glob)
}

impl Search<'_> {
    /// Adds what a word stands for if it is a pattern, and says whether that was anything.
    pub fn take_pattern(&mut self, word: &str, mention: &Mention) -> bool {
        let is_string = self.source.style == Style::Script && mention.is_marked;
        if let Some(ending) = word.strip_prefix('.').filter(|ending| is_string && !ending.contains(['.', '/'])) {
            // A script that joins an ending to a name, or sorts files by it, may mean any file beside it.
            let is_meant = ending != paths::extension(self.file) && !roles::is_prose(word) && self.knows_own_folder();
            return is_meant && self.take_own(&self.beside(&format!("*.{ending}")), mention);
        }
        let is_shaped = word.trim_start_matches(['*', '<', '/']).trim_end_matches("**").contains(['/', '.', '*']);
        let is_built = is_string && word.starts_with(|c: char| c.is_ascii_alphabetic());
        word.contains(['*', '{', '<', '[', '$', '%'])
            && (is_shaped || is_built)
            && as_glob(word).is_some_and(|glob| self.take_glob(&glob, mention))
    }

    /// Prose also writes a pattern as a path: `guides/LANG.md`, or `01-plan.md through 04-ship.md`.
    pub fn take_plain_pattern(&mut self, path: &str, is_a_file: bool, mention: &Mention) {
        let (folder, (stem, ending)) = (paths::parent(path), paths::split_extension(paths::name(path)));
        if ending.is_empty() || !self.source.style.is_prose() {
            return;
        }
        let is_range = || {
            let after = mention.after.trim_start_matches(['`', ' ', ')']);
            ["through ", "thru ", "to `", "..", "…", "–"].iter().any(|word| after.starts_with(word))
        };
        let has_capitals = || {
            let name = paths::split_extension(paths::name(self.as_written(mention.word))).0;
            name.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_uppercase))
        };
        let start = match stem.find(|c: char| c.is_ascii_digit()) {
            Some(digit) if is_a_file && is_range() && (digit > 0 || !folder.is_empty()) => &stem[..digit],
            _ if !is_a_file && !folder.is_empty() && stem != "skill" && stem != "readme" && has_capitals() => "",
            _ => return,
        };
        self.take_own(format!("{folder}/{start}*.{ending}").trim_start_matches(['.', '/']), mention);
    }

    /// A script that finds its own folder may mean the skill's files by a bare `*.json`.
    fn knows_own_folder(&self) -> bool {
        let signs =
            ["__file__", "import.meta", "bash_source", "${0%", "dirname", "psscriptroot", "__dir__", "skill_dir"];
        self.source.style == Style::Script
            && *self.knows_own_folder.get_or_init(|| {
                signs.iter().any(|sign| self.text.contains(sign)) || paths::name(self.file) == "dockerfile"
            })
    }

    /// A glob in the folder of the text.
    pub fn beside(&self, glob: &str) -> String {
        format!("./{}/{glob}", paths::parent(self.file)).replace("//", "/")
    }

    /// Where a glob such as `*.md` may look. Most are about the user's files, and look nowhere.
    fn places_of_nameless(&self, glob: &str, mention: &Mention) -> Vec<String> {
        let starts_with =
            |start: &&str| mention.word.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
        let is_relative = FOLDER_PLACEHOLDERS.iter().chain(&["./"]).any(starts_with);
        if self.knows_own_folder() {
            let is_recursive = ["rglob", "find ", "walk"].iter().any(|sign| mention.before.contains(sign));
            return if is_recursive { vec![glob.into()] } else { vec![self.beside(glob), format!("./{glob}")] };
        }
        let is_meant = if self.source.style.is_prose() {
            let is_here = ["this folder", "this directory", "skill folder", "skill directory"]
                .iter()
                .any(|place| mention.after.contains(place));
            is_here || (!mention.word.starts_with('*') && (is_relative || self.file.contains('/')))
        } else {
            is_relative && self.source.style == Style::Script
        };
        Vec::from_iter(is_meant.then(|| self.beside(glob)))
    }

    fn take_glob(&mut self, glob: &str, mention: &Mention) -> bool {
        let has_name =
            glob.contains('/') || paths::split_extension(glob).0.contains(|c: char| c.is_ascii_alphanumeric());
        // The start of a path may be where the skill is installed.
        let tails = glob
            .match_indices('/')
            .map(|(at, _)| &glob[at + 1..])
            .filter(|tail| tail.contains('/') && !tail.starts_with('*'));
        let own = if has_name {
            [glob].into_iter().chain(tails).map(Into::into).collect()
        } else {
            self.places_of_nameless(glob, mention)
        };
        let mut is_found = false;
        for group in own {
            is_found |= self.take_own(&group, mention);
        }
        for (skill, rest) in self.skills_in(glob) {
            is_found |= self.take_group(skill, &format!("./{rest}"), mention);
        }
        is_found
    }

    fn take_own(&mut self, group: &str, mention: &Mention) -> bool {
        self.source.skill.is_some_and(|own| self.take_group(own, group, mention))
    }

    fn take_group(&mut self, skill: usize, group: &str, mention: &Mention) -> bool {
        let index = &self.index.skills[skill];
        if !index.may_have_members(group) || self.patterns.len() >= MAX_PATTERNS {
            return false;
        }
        self.patterns.insert((skill, group.into()));
        let is_found = index.has_members(group);
        if is_found {
            self.add(skill, Target::Group(group.into()), Some(mention.line), mention.kind);
        }
        is_found
    }
}
