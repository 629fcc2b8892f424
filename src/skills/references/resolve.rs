//! Decides which files the words of one text lead to.

use std::cell::{LazyCell, OnceCell};
use std::collections::BTreeSet;

use foldhash::HashSet;

use super::LinkKind;
use super::index::Index;
use super::lookup::{Lookup, MAX_CANDIDATES, Target, is_compatible};
use super::mentions::{self, Mention, Style};
use super::patterns::is_wildcard;
use super::vocabulary::Vocabulary;
use crate::paths;

/// A word longer than any path is data.
const MAX_WORD_BYTES: usize = 512;

pub struct Source<'a> {
    pub skill: Option<usize>,
    pub file: &'a str,
    pub style: Style,
    /// Skills whose files this text may name without naming the skill.
    pub close_skills: &'a [usize],
    pub vocabulary: &'a Vocabulary,
}

pub struct Hit {
    pub skill: usize,
    pub target: Target,
    pub line: Option<u32>,
    pub kind: LinkKind,
}

pub struct Search<'a> {
    pub index: &'a Index,
    pub source: &'a Source<'a>,
    pub file: &'a str,
    /// In lower case.
    pub text: &'a str,
    written: &'a str,
    pub knows_own_folder: OnceCell<bool>,
    hits: Vec<Hit>,
    found: HashSet<(usize, Target, LinkKind)>,
    pub patterns: HashSet<(usize, String)>,
    named_skills: BTreeSet<usize>,
    /// File names that are not the text's own skill's, and may be those of a skill that it names.
    strangers: Vec<(String, u32, LinkKind)>,
}

impl Index {
    pub fn hits(&self, source: &Source, text: &str) -> Vec<Hit> {
        let lower = text.to_ascii_lowercase();
        let mut search = Search {
            index: self,
            source,
            file: &paths::fold(source.file),
            text: &lower,
            written: text,
            knows_own_folder: OnceCell::new(),
            hits: Vec::new(),
            found: HashSet::default(),
            patterns: HashSet::default(),
            named_skills: source.close_skills.iter().copied().collect(),
            strangers: Vec::new(),
        };
        mentions::each(&lower, source.style, &source.vocabulary.places(&lower), |mention| search.take(&mention));
        let folded = LazyCell::new(|| paths::fold(text));
        let oddly_named =
            self.odd_names.iter().filter(|name| folded.contains(*name)).flat_map(|name| &self.by_name[name]);
        search.named_skills.extend(oddly_named.filter(|skill| Some(**skill) != source.skill));
        search.take_strangers();
        let in_reach = source.skill.into_iter().chain(search.named_skills.clone());
        for skill in in_reach.filter(|skill| self.skills[*skill].odd_names.is_some()) {
            search.take_odd_names(skill, &folded);
        }
        search.take_conventions();
        search.hits
    }
}

impl Search<'_> {
    /// A word of the text in its own letter case.
    pub fn as_written(&self, word: &str) -> &str {
        &self.written[word.as_ptr().addr() - self.text.as_ptr().addr()..][..word.len()]
    }

    pub fn add(&mut self, skill: usize, target: Target, line: Option<u32>, kind: LinkKind) {
        let is_pointless = matches!(target, Target::File(file) if {
            let file = &self.index.skills[skill].files[file];
            file == "skill.md" || (Some(skill) == self.source.skill && *file == self.file)
        });
        if !is_pointless && self.found.insert((skill, target.clone(), kind)) {
            self.hits.push(Hit { skill, target, line, kind });
        }
    }

    fn take(&mut self, mention: &Mention) {
        let word = mention.word;
        if word.len() > MAX_WORD_BYTES {
            return;
        }
        if word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            // Most words are plain and name nothing.
            let is_known = self.index.by_name.contains_key(word)
                || self.source.skill.is_some_and(|own| self.index.skills[own].by_word.contains_key(word));
            return if is_known {
                self.take_path(word, mention)
            };
        }
        // A backslash is a Windows path's, a Markdown escape, or the start of `\n` in a string.
        let spellings =
            word.contains('\\').then(|| [word.replace('\\', "/"), word.replace('\\', ""), word.replace("\\n", "*")]);
        for word in spellings.iter().flatten().map(String::as_str).chain(spellings.is_none().then_some(word)) {
            let is_pattern = self.take_pattern(word, mention);
            for piece in word.split(is_wildcard).filter(|piece| !(is_pattern && piece.ends_with('/'))) {
                let piece = piece.trim_end_matches(['.', '-']).trim_start_matches('-');
                self.take_path(piece, mention);
                if piece.ends_with('_') {
                    self.take_path(piece.trim_matches('_'), mention);
                }
            }
        }
    }

    /// The other skills that a path passes through, each with the rest of the path.
    pub fn skills_in<'w>(&mut self, path: &'w str) -> Vec<(usize, &'w str)> {
        let mut found = Vec::new();
        let mut rest = path;
        while !rest.is_empty() {
            let (part, after) = rest.split_once('/').unwrap_or((rest, ""));
            for &skill in
                self.index.by_name.get(part).into_iter().flatten().filter(|skill| Some(**skill) != self.source.skill)
            {
                self.named_skills.insert(skill);
                found.extend((!after.is_empty()).then_some((skill, after)));
            }
            rest = after;
        }
        found
    }

    fn take_path(&mut self, path: &str, mention: &Mention) {
        if path.is_empty() {
            return;
        }
        for (skill, rest) in self.skills_in(path) {
            self.find(skill, rest, "", &Mention { is_marked: true, ..*mention }, false);
        }
        let is_own = self.source.skill.is_some_and(|own| self.find(own, path, paths::parent(self.file), mention, true));
        self.take_plain_pattern(path, is_own, mention);
        if !is_own && path.contains('.') && self.index.file_names.contains(paths::name(path)) {
            self.strangers.push((path.into(), mention.line, mention.kind));
        }
    }

    /// Adds what `path` names in one skill, and says whether that was surely the skill's own.
    fn find(&mut self, skill: usize, path: &str, folder: &str, mention: &Mention, is_own: bool) -> bool {
        let index = &self.index.skills[skill];
        let (targets, is_sure) = Lookup { index, path, folder, mention, is_own }.targets();
        targets.into_iter().for_each(|target| self.add(skill, target, Some(mention.line), mention.kind));
        is_sure
    }

    fn take_strangers(&mut self) {
        let mut strangers = std::mem::take(&mut self.strangers);
        let mut seen = HashSet::default();
        strangers.retain(|(path, _, kind)| seen.insert((path.clone(), *kind)));
        for skill in self.named_skills.clone() {
            let index = &self.index.skills[skill];
            for (path, line, kind) in &strangers {
                let files = index
                    .by_word
                    .get(paths::name(path))
                    .into_iter()
                    .flat_map(|named| named.files.iter().take(MAX_CANDIDATES));
                for &file in files.filter(|file| is_compatible(path, &index.files[**file])) {
                    self.add(skill, Target::File(file), Some(*line), *kind);
                }
            }
        }
    }

    fn take_odd_names(&mut self, skill: usize, text: &str) {
        let index = &self.index.skills[skill];
        let Some((finder, words)) = &index.odd_names else { return };
        let kind = if self.source.style.is_prose() { LinkKind::Points } else { LinkKind::Needs };
        let (mut line, mut counted_to) = (1, 0);
        for found in finder.find_overlapping_iter(text) {
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted_to..found.end()]).count() as u32;
            counted_to = found.end();
            let word = &words[found.pattern()];
            let named = &index.by_word[word];
            let targets = match [&named.files[..], &named.stems].concat()[..] {
                [] => Vec::new(),
                [file] => vec![Target::File(file)],
                _ => vec![Target::Group(format!("**/{word}.*"))],
            };
            let goes_on =
                text[found.end()..].strip_prefix('/').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
            let folders = named.folders.iter().filter(|_| !goes_on).map(|folder| Target::Group(format!("{folder}/**")));
            targets.into_iter().chain(folders).for_each(|target| self.add(skill, target, Some(line), kind));
        }
    }
}
