//! Decides which files the words of one text lead to.

use std::cell::{LazyCell, OnceCell};
use std::collections::BTreeSet;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use super::LinkKind;
use super::index::Index;
use super::lookup::{Lookup, MAX_CANDIDATES, Target, is_compatible};
use super::mentions::{self, Mention, Style};
use super::vocabulary::Vocabulary;
use crate::paths;

/// A word longer than any path is data.
const MAX_WORD_BYTES: usize = 512;
/// Each pattern is tried on every file, so only this many are in one text.
const MAX_PATTERNS: usize = 256;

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

struct Search<'a> {
    index: &'a Index,
    source: &'a Source<'a>,
    file: &'a str,
    text: &'a str,
    knows_own_folder: OnceCell<bool>,
    hits: Vec<Hit>,
    found: HashSet<(usize, Target, LinkKind)>,
    patterns: HashSet<(usize, String)>,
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
            knows_own_folder: OnceCell::new(),
            hits: Vec::new(),
            found: HashSet::default(),
            patterns: HashSet::default(),
            named_skills: source.close_skills.iter().copied().collect(),
            strangers: Vec::new(),
        };
        mentions::each(&lower, source.style, &source.vocabulary.places(&lower), |mention| search.take(&mention));
        search.take_strangers();
        let folded = LazyCell::new(|| paths::fold(text));
        let in_reach = source.skill.into_iter().chain(search.named_skills.clone());
        for skill in in_reach.filter(|skill| self.skills[*skill].odd_names.is_some()) {
            search.take_odd_names(skill, &folded);
        }
        search.take_language_rules();
        search.hits
    }
}

fn is_wildcard(c: char) -> bool {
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
    ((1..=5).contains(&stars) && glob.contains(['/', '.', '-', '_']) && !glob.contains(|c| c != '*' && is_wildcard(c)))
        .then_some(glob)
}

impl Search<'_> {
    /// A script that finds its own folder may mean the skill's files by a bare `*.json`.
    fn knows_own_folder(&self) -> bool {
        let signs = ["__file__", "import.meta", "bash_source", "dirname", "psscriptroot", "__dir__", "skill_dir"];
        self.source.style == Style::Script
            && *self.knows_own_folder.get_or_init(|| signs.iter().any(|sign| self.text.contains(sign)))
    }

    fn add(&mut self, skill: usize, target: Target, line: Option<u32>, kind: LinkKind) {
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
            let is_pattern = word.contains(['*', '{', '<', '[', '$', '%'])
                && word.trim_start_matches(['*', '<', '/']).trim_end_matches("**").contains(['/', '.', '*'])
                && as_glob(word).is_some_and(|glob| self.take_glob(&glob, mention));
            for piece in word.split(is_wildcard).filter(|piece| !(is_pattern && piece.ends_with('/'))) {
                let piece = piece.trim_end_matches(['.', '-']);
                self.take_path(piece, mention);
                if piece.ends_with('_') {
                    self.take_path(piece.trim_matches('_'), mention);
                }
            }
        }
    }

    fn take_glob(&mut self, glob: &str, mention: &Mention) -> bool {
        let mut tries: Vec<(usize, String)> = Vec::new();
        if let Some(own) = self.source.skill {
            let has_no_name =
                !glob.contains('/') && !paths::split_extension(glob).0.contains(|c: char| c.is_ascii_alphanumeric());
            if !has_no_name {
                // The start of a path may be where the skill is installed.
                let tails = glob
                    .match_indices('/')
                    .map(|(at, _)| &glob[at + 1..])
                    .filter(|tail| tail.contains('/') && !tail.starts_with('*'));
                tries.extend([glob].into_iter().chain(tails).map(|glob| (own, glob.to_owned())));
            } else if self.knows_own_folder()
                || (self.source.style.is_prose() && self.file.contains('/') && !mention.word.starts_with('*'))
            {
                tries.push((own, format!("./{}/{glob}", paths::parent(self.file)).replace("//", "/")));
                tries.extend(self.knows_own_folder().then(|| (own, format!("./{glob}"))));
            }
        }
        for (skill, rest) in self.skills_in(glob) {
            tries.push((skill, format!("./{rest}")));
        }
        let mut is_found = false;
        for (skill, group) in tries {
            if self.patterns.len() >= MAX_PATTERNS {
                break;
            }
            self.patterns.insert((skill, group.clone()));
            if self.index.skills[skill].has_members(&group) {
                self.add(skill, Target::Group(group), Some(mention.line), mention.kind);
                is_found = true;
            }
        }
        is_found
    }

    /// The other skills that a path passes through, each with the rest of the path.
    fn skills_in<'w>(&mut self, path: &'w str) -> Vec<(usize, &'w str)> {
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

    /// Some languages load files that no line names.
    fn take_language_rules(&mut self) {
        let Some(own) = self.source.skill else { return };
        let file = self.file;
        match paths::extension(file) {
            "py" => {
                for folder in paths::ancestors(paths::parent(file)) {
                    if let Some(marker) = self.index.skills[own].by_path.get(&format!("{folder}/__init__.py")) {
                        self.add(own, Target::File(*marker), None, LinkKind::Needs);
                    }
                }
            }
            ending @ ("go" | "java" | "swift" | "cs" | "tf") => {
                self.add(
                    own,
                    Target::Group(format!("./{}/*.{ending}", paths::parent(file)).replace("//", "/")),
                    None,
                    LinkKind::Needs,
                );
            }
            _ => {}
        }
    }
}
