//! Looks up a skill's files by the many ways they can be named. Every name is in lower case.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rayon::prelude::*;

use super::mention::is_camel_case;
use super::skill_files::SkillFiles;
use crate::memo::Memo;
use crate::paths;
use crate::skills::identity;
use crate::skills::near_miss::Candidates;

/// With no copy of a skill near a text, a name stands for all its copies if they are this few.
const MAX_DISTANT_COPIES: usize = 16;

/// From this many files on, searching their names is slower than remembering the answer.
const MANY_FILES: usize = 256;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    File(usize),
    Group(String),
}

pub struct Index {
    pub skills: Vec<SkillIndex>,
    /// The skills that go by each name, if they have more than instructions.
    pub by_name: HashMap<String, Namesakes>,
    /// Those of the names that are not one plain word.
    pub odd_names: Vec<String>,
    /// The names of all files of all skills, each with its skill and position if no other file has it.
    pub file_names: HashMap<String, Option<(usize, usize)>>,
    pub home: String,
    by_folder: HashMap<String, usize>,
}

/// Skills that share a name.
#[derive(Default)]
pub struct Namesakes {
    all: Vec<usize>,
    /// Those that are installed for every project.
    everywhere: Vec<usize>,
    by_checkout: HashMap<String, Vec<usize>>,
}

impl Namesakes {
    /// The ones that a text at `path` can mean: a project's pointer leads to that project's copy.
    pub fn seen_from(&self, path: &str) -> Vec<usize> {
        match paths::ancestors(path).find_map(|folder| self.by_checkout.get(folder)) {
            Some(own) => own.iter().chain(&self.everywhere).copied().collect(),
            None if self.all.len() <= MAX_DISTANT_COPIES => self.all.clone(),
            None => self.everywhere.clone(),
        }
    }
}

/// What one word can stand for.
#[derive(Default)]
pub struct Named {
    pub files: Vec<usize>,
    pub stems: Vec<usize>,
    /// Files called by the word after their number, as `02-review.md` is called `review`.
    pub numbered: Vec<usize>,
    /// Files called by the word after a prefix that their siblings share, as `base-form-get` is
    /// called `form-get` beside `base-form-list`.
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
    /// What the skill and its folder are called.
    pub names: Vec<String>,
    /// In the order of the skill's listing.
    pub files: Vec<String>,
    /// All of them in one text.
    listed: String,
    is_listed: Memo<bool>,
    has_members: Memo<bool>,
    near_misses: OnceLock<Candidates>,
    pub by_path: HashMap<String, usize>,
    pub by_word: HashMap<String, Named>,
    /// The stems that are written like `CaptureLesson`. Prose that has one so means the file.
    pub in_camel_case: HashSet<String>,
    /// Finds the names that are not one plain word, and gives the key to `by_word` for each.
    pub odd_names: Option<(AhoCorasick, Vec<String>)>,
}

fn is_plain(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.'))
}

impl Index {
    pub fn new(skills: &[SkillFiles], home: &str) -> Self {
        let (mut by_name, mut by_folder) = (HashMap::<String, Namesakes>::default(), HashMap::default());
        for (at, skill) in skills.iter().enumerate().filter(|(_, skill)| skill.files.resources.len() > 1) {
            by_folder.extend([skill.installed.root(), &skill.installed.real_root].map(|root| (paths::fold(root), at)));
            for name in names_of(skill) {
                let namesakes = by_name.entry(name).or_default();
                namesakes.all.push(at);
                if skill.identity.project.is_none() && (skill.checkout.is_none() || !skill.installed.agents.is_empty())
                {
                    namesakes.everywhere.push(at);
                } else if let Some(checkout) = &skill.checkout {
                    namesakes.by_checkout.entry(checkout.clone()).or_default().push(at);
                }
            }
        }
        let skills: Vec<SkillIndex> = skills.par_iter().map(SkillIndex::new).collect();
        let mut file_names = HashMap::<String, _>::default();
        for (skill, index) in skills.iter().enumerate() {
            for (at, file) in index.files.iter().enumerate() {
                file_names.entry(paths::name(file).into()).and_modify(|only| *only = None).or_insert(Some((skill, at)));
            }
        }
        let odd_names = by_name.keys().filter(|name| !is_plain(name)).cloned().collect();
        Self { skills, by_name, odd_names, file_names, home: home.into(), by_folder }
    }

    /// The skill that holds a whole path in lower case, and the rest of that path.
    pub fn holder_of<'p>(&self, path: &'p str) -> Option<(usize, &'p str)> {
        paths::ancestors(path).find_map(|folder| Some((*self.by_folder.get(folder)?, paths::below(path, folder)?)))
    }
}

fn names_of(skill: &SkillFiles) -> Vec<String> {
    let (root, real) = (skill.installed.root(), &skill.installed.real_root);
    let names = [identity::unprefixed(&skill.identity.name), paths::name(root), paths::name(real)];
    let mut names: Vec<String> = names.map(paths::fold).into();
    names.sort_unstable();
    names.dedup();
    names
}

/// Each way of cutting a file's path at a `-` or `_` in its stem: the path up to there, and the rest of the stem.
fn cuts(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let (stem, name_start) = (paths::split_extension(file).0, file.len() - paths::name(file).len());
    let marks = stem.match_indices(['-', '_']).filter(move |(cut, _)| *cut > name_start && cut + 1 < stem.len());
    marks.map(move |(cut, _)| (&stem[..cut], &stem[cut + 1..]))
}

impl SkillIndex {
    pub fn near_misses(&self) -> &Candidates {
        self.near_misses.get_or_init(|| Candidates::of(self.files.iter().map(String::as_str)))
    }

    fn new(skill: &SkillFiles) -> Self {
        let files: Vec<String> = skill.files.resources.iter().map(|resource| paths::fold(&resource.file)).collect();
        let mut index = Self { names: names_of(skill), ..Self::default() };
        let stems = skill.files.resources.iter().map(|resource| paths::split_extension(paths::name(&resource.file)).0);
        index.in_camel_case = stems.filter(|stem| is_camel_case(stem)).map(paths::fold).collect();
        let mut prefixes: HashMap<&str, usize> = HashMap::default();
        files.iter().flat_map(|file| cuts(file)).for_each(|(prefix, _)| *prefixes.entry(prefix).or_default() += 1);
        let mut seen_folders = HashSet::default();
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
            for (prefix, end) in cuts(file).filter(|(_, end)| end.contains(char::is_alphabetic)) {
                if paths::name(prefix).bytes().all(|byte| byte.is_ascii_digit()) {
                    index.by_word.entry(end.into()).or_default().numbered.push(at);
                } else if prefixes[prefix] > 1 {
                    index.by_word.entry(end.into()).or_default().stem_ends.push(at);
                }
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

    /// The group for a glob in the folder of `file`.
    pub fn group_beside(file: &str, glob: &str) -> String {
        format!("./{}/{glob}", paths::parent(file)).replace("//", "/")
    }

    /// The group for a folder that the agent is told to look through. One that is only named is `FOLDER/**`.
    pub fn browsed(folder: &str) -> String {
        format!("./{}/*", glob::Pattern::escape(folder))
    }

    /// Whether any file's path has this text.
    pub fn has_in_a_name(&self, text: &str) -> bool {
        match self.files.len() {
            ..MANY_FILES => self.listed.contains(text),
            _ => self.is_listed.get(text, || self.listed.contains(text)),
        }
    }

    /// A quick test that most patterns fail.
    pub fn may_have_members(&self, glob: &str) -> bool {
        glob.split(['*', '/']).all(|literal| literal == "." || self.has_in_a_name(literal))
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
            return [&named.files[..], &named.stems, &named.numbered, &named.stem_ends].concat();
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
