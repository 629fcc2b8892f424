//! Looks up a skill's files by the many ways they can be named. Every name is in lower case.

use aho_corasick::AhoCorasick;
use foldhash::HashMap;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rayon::prelude::*;

use super::SkillFiles;
use super::vocabulary::{Part, Vocabulary};
use crate::paths;
use crate::remembered::Remembered;
use crate::skills::identity;

pub struct Index {
    pub skills: Vec<SkillIndex>,
    /// The skills that go by each name, if they have more than instructions.
    pub by_name: HashMap<String, Vec<usize>>,
    /// Those of the names that are not one plain word.
    pub odd_names: Vec<String>,
    /// The names of all files of all skills.
    pub file_names: foldhash::HashSet<String>,
    /// A word that leads into a skill from outside holds that skill's name, or a file's ending.
    shared_vocabulary: Vocabulary,
}

/// What one word can stand for.
#[derive(Default)]
pub struct Named {
    pub files: Vec<usize>,
    pub stems: Vec<usize>,
    /// Files whose stem ends with the word, as `base-form-get` ends with `form-get`.
    pub stem_ends: Vec<usize>,
    pub folders: Vec<String>,
}

impl Named {
    fn is_whole_name(&self) -> bool {
        self.files.len() + self.stems.len() + self.folders.len() > 0
    }
}

#[derive(Default)]
pub struct SkillIndex {
    /// In the order of the skill's listing.
    pub files: Vec<String>,
    /// All of them in one text.
    listed: String,
    has_members: Remembered<bool>,
    pub by_path: HashMap<String, usize>,
    pub by_word: HashMap<String, Named>,
    /// Finds the names that are not one plain word, and gives the key to `by_word` for each.
    pub odd_names: Option<(AhoCorasick, Vec<String>)>,
}

fn is_plain(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.'))
}

impl Index {
    pub fn new(skills: &[SkillFiles]) -> Self {
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::default();
        for (at, skill) in skills.iter().enumerate().filter(|(_, skill)| skill.listing.resources.len() > 1) {
            let root = skill.installed.root();
            let real = &skill.installed.real_root;
            for name in [identity::unprefixed(&skill.identity.name), paths::name(root), paths::name(real)] {
                let named = by_name.entry(paths::fold(name)).or_default();
                if named.last() != Some(&at) {
                    named.push(at);
                }
            }
        }
        let skills: Vec<SkillIndex> = skills.par_iter().map(SkillIndex::new).collect();
        let file_names: foldhash::HashSet<String> =
            skills.iter().flat_map(|skill| &skill.files).map(|file| paths::name(file).into()).collect();
        let mut shared_vocabulary = Vocabulary::default();
        for name in &file_names {
            match name.trim_end_matches('.').rsplit_once('.') {
                Some((_, ending)) => shared_vocabulary.add(ending, Part::End),
                None => shared_vocabulary.add(name, Part::Whole),
            }
        }
        by_name.keys().for_each(|name| shared_vocabulary.add(name, Part::Whole));
        let odd_names = by_name.keys().filter(|name| !is_plain(name)).cloned().collect();
        Self { skills, by_name, odd_names, file_names, shared_vocabulary }
    }

    /// For the texts of one skill, or for those outside every skill.
    pub fn vocabulary(&self, skill: Option<usize>) -> Vocabulary {
        let mut vocabulary = self.shared_vocabulary.clone();
        for (word, named) in skill.iter().flat_map(|skill| &self.skills[*skill].by_word) {
            let is_whole = named.is_whole_name() || !word.bytes().all(|byte| byte.is_ascii_alphabetic());
            vocabulary.add(word, if is_whole { Part::Whole } else { Part::End });
            for (cut, _) in word.match_indices(|c: char| !c.is_ascii_alphabetic()) {
                vocabulary.add(&word[..cut], Part::Start);
            }
        }
        vocabulary
    }
}

impl SkillIndex {
    fn new(skill: &SkillFiles) -> Self {
        let files: Vec<String> = skill.listing.resources.iter().map(|resource| paths::fold(&resource.file)).collect();
        let mut index = Self::default();
        let mut seen_folders = foldhash::HashSet::default();
        for (at, file) in files.iter().enumerate().filter(|(_, file)| !file.ends_with('/')) {
            let name = paths::name(file);
            let stem = paths::split_extension(name).0;
            index.by_path.insert(file.clone(), at);
            index.by_word.entry(name.into()).or_default().files.push(at);
            index.by_word.entry(stem.into()).or_default().stems.push(at);
            // Sass asks for `_vars.scss` as `vars`.
            if let Some(partial) = stem.strip_prefix('_').filter(|_| name.ends_with("ss")) {
                index.by_word.entry(partial.into()).or_default().stems.push(at);
            }
            // `page.html.j2` is asked for as `page.html`, and that as `page`.
            if let Some((inner, _)) = stem.split_once('.').filter(|(inner, _)| !inner.is_empty()) {
                index.by_word.entry(inner.into()).or_default().stems.push(at);
            }
            for (cut, _) in stem.match_indices(['-', '_']).filter(|(cut, _)| cut + 1 < stem.len()) {
                index.by_word.entry(stem[cut + 1..].into()).or_default().stem_ends.push(at);
            }
            for folder in paths::ancestors(paths::parent(file)).filter(|folder| seen_folders.insert(*folder)) {
                index.by_word.entry(paths::name(folder).into()).or_default().folders.push(folder.into());
            }
        }
        const IN_URL: &AsciiSet = &CONTROLS.add(b' ').add(b'(').add(b')');
        let odd = index.by_word.iter().filter(|(word, named)| !is_plain(word) && named.is_whole_name());
        let spellings = |word: &String| {
            let encoded = utf8_percent_encode(word, IN_URL).to_string().to_lowercase();
            [word.clone(), encoded, word.replace(' ', "%20"), word.replace(' ', "\\ ")]
                .map(|spelling| (spelling, word.clone()))
        };
        let mut odd: Vec<(String, String)> = odd.flat_map(|(word, _)| spellings(word)).collect();
        odd.sort_unstable();
        odd.dedup();
        let (spellings, words): (Vec<_>, Vec<_>) = odd.into_iter().unzip();
        index.odd_names =
            (!words.is_empty()).then(|| AhoCorasick::new(spellings).ok()).flatten().map(|finder| (finder, words));
        (index.listed, index.files) = (files.join("\n"), files);
        index
    }

    /// A quick test that most patterns fail.
    pub fn may_have_members(&self, glob: &str) -> bool {
        glob.split(['*', '/']).all(|literal| literal == "." || self.listed.contains(literal))
    }

    pub fn has_members(&self, group: &str) -> bool {
        self.has_members.get(group, || !self.members(group).is_empty())
    }

    /// The files that a group stands for. A group is a folder with `/**` after it, a word with
    /// `**/` before it and `.*` after, or a glob that may match the end of a path.
    pub fn members(&self, group: &str) -> Vec<usize> {
        let all = || self.files.iter().enumerate().filter(|(_, file)| !file.ends_with('/') && *file != "skill.md");
        if let Some(folder) = group.strip_suffix("/**").filter(|folder| !folder.contains('*')) {
            return all().filter(|(_, file)| paths::below(file, folder).is_some()).map(|(at, _)| at).collect();
        }
        if let Some(named) = group.strip_prefix("**/").and_then(|word| self.by_word.get(word.strip_suffix(".*")?)) {
            return [&named.files[..], &named.stems, &named.stem_ends].concat();
        }
        let (is_anchored, glob) = group.strip_prefix("./").map_or((false, group), |glob| (true, glob));
        let glob = if is_anchored { glob.to_owned() } else { format!("**/{glob}") };
        let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
        let Ok(pattern) = glob::Pattern::new(&glob) else { return Vec::new() };
        // A pattern that matches a folder stands for all that is in it.
        let matches = |file: &str| paths::ancestors(file).any(|path| pattern.matches_with(path, options));
        all().filter(|(_, file)| matches(file)).map(|(at, _)| at).collect()
    }
}
