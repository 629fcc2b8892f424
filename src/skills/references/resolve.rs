//! Decides which files the words of one text lead to.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use foldhash::HashSet;

use super::index::{Index, Target};
use super::link::LinkKind;
use super::lookup::{Lookup, MAX_CANDIDATES, is_compatible};
use super::mention::Mention;
use super::patterns::{Patterns, is_wildcard};
use super::titles;
use crate::paths;
use crate::skills::path_words::{self, Style};

/// A word longer than any path is data.
const MAX_WORD_BYTES: usize = 512;
/// A pattern or a near miss is tried on every file, so only this many of each are in one text.
const MAX_TRIED: usize = 256;

pub struct Source<'a> {
    pub skill: Option<usize>,
    /// Within its skill.
    pub file: &'a str,
    pub path: &'a str,
    pub style: Style,
    /// Skills whose files this text may name without naming the skill.
    pub close_skills: &'a [usize],
}

#[derive(PartialEq)]
pub struct Hit {
    pub skill: usize,
    pub target: Target,
    pub line: Option<u32>,
    pub kind: LinkKind,
}

struct Resolver<'a> {
    index: &'a Index,
    source: &'a Source<'a>,
    /// In lower case, like every word that is looked up.
    file: &'a str,
    patterns: Patterns<'a>,
    hits: Vec<Hit>,
    found: HashSet<(usize, Target, LinkKind)>,
    tried_groups: HashSet<(usize, String)>,
    tried_misses: HashSet<String>,
    /// The names of other skills that the text has.
    skill_names: BTreeSet<&'a str>,
    /// File names that are not the text's own skill's, and may be those of a skill that it names.
    unresolved_names: Vec<(String, u32, LinkKind)>,
}

pub fn hits(index: &Index, source: &Source, text: &str) -> Vec<Hit> {
    hits_of_words(index, source, text, |resolver, word| resolver.may_lead_somewhere(word))
}

fn hits_of_words(index: &Index, source: &Source, text: &str, is_tried: impl Fn(&Resolver, &str) -> bool) -> Vec<Hit> {
    let (lower, file) = (text.to_ascii_lowercase(), paths::fold(source.file));
    let mut resolver = Resolver {
        index,
        source,
        file: &file,
        patterns: Patterns::new(&file, &lower, source.style),
        hits: Vec::new(),
        found: HashSet::default(),
        tried_groups: HashSet::default(),
        tried_misses: HashSet::default(),
        skill_names: BTreeSet::new(),
        unresolved_names: Vec::new(),
    };
    path_words::each(&lower, source.style, |word| {
        if word.text.len() <= MAX_WORD_BYTES
            && is_tried(&resolver, word.text)
            && let Some(place) = lower.substr_range(word.text)
        {
            resolver.take(&Mention::new(word, &text[place], source.style));
        }
    });
    if let Some(own) = source.skill.filter(|own| source.style.is_prose() && index.skills[*own].files.len() > 1) {
        for (target, line) in titles::in_text(&lower, &index.skills[own]) {
            resolver.add(own, target, line, LinkKind::Points);
        }
    }
    let folded = LazyCell::new(|| paths::fold(text));
    resolver.skill_names.extend(index.odd_names.iter().map(String::as_str).filter(|name| folded.contains(name)));
    let named = resolver.skill_names.iter().flat_map(|name| index.by_name[*name].seen_from(source.path));
    let mut named: BTreeSet<usize> = named.chain(source.close_skills.iter().copied()).collect();
    named.retain(|skill| Some(*skill) != source.skill);
    resolver.take_unresolved_names(&named);
    for skill in source.skill.into_iter().chain(named).filter(|skill| index.skills[*skill].odd_names.is_some()) {
        resolver.take_odd_names(skill, &folded);
    }
    resolver.hits
}

impl Resolver<'_> {
    /// Saves time only: a word that is no path or pattern is looked up whole, so it has to be a known name.
    fn may_lead_somewhere(&self, word: &str) -> bool {
        let bare = word.trim_end_matches(['.', '-']).trim_start_matches('-');
        let is_plain = bare.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
        let is_known = || {
            self.index.by_name.contains_key(bare)
                || self.source.skill.is_some_and(|own| self.index.skills[own].by_word.contains_key(bare))
        };
        !is_plain || bare.ends_with('_') || word.ends_with('-') || is_known()
    }

    fn add(&mut self, skill: usize, target: Target, line: u32, kind: LinkKind) {
        let is_pointless = matches!(target, Target::File(file) if {
            let file = &self.index.skills[skill].files[file];
            file == "skill.md" || (Some(skill) == self.source.skill && *file == self.file)
        });
        if !is_pointless && self.found.insert((skill, target.clone(), kind)) {
            self.hits.push(Hit { skill, target, line: Some(line), kind });
        }
    }

    fn take(&mut self, mention: &Mention) {
        let word = mention.word;
        if mention.is_markup() {
            return;
        }
        // A batch file writes its own folder as `%~dp0`, with no separator after it.
        let word = word.strip_prefix("dp0").filter(|_| mention.before.ends_with("%~")).unwrap_or(word);
        if word.starts_with("//") && mention.before.ends_with(':') && !mention.before.ends_with("file:") {
            return self.take_address(mention);
        }
        // Prose shortens the second of two names, as in `card-dark.html` or `-light.html`.
        let is_shortened =
            word.starts_with(['-', '_']) && !word.starts_with("--") && !paths::extension(word).is_empty();
        if let Some(own) =
            self.source.skill.filter(|_| is_shortened && self.source.style.is_prose() && !word.contains(is_wildcard))
        {
            self.take_group(own, &format!("*{word}"), mention);
        }
        // A table gives a family of files by what they start with, as in `schema-`.
        let is_prefix =
            word.len() > 2 && word.ends_with('-') && mention.before.ends_with('`') && mention.after.starts_with('`');
        if let Some(own) = self.source.skill.filter(|_| is_prefix && !word.contains(is_wildcard)) {
            self.take_group(own, &format!("{word}*"), mention);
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

    /// A web address leads to a file only if it spells the text's own skill and then that file.
    fn take_address(&mut self, mention: &Mention) {
        let Some(own) = self.source.skill else { return };
        let (skill, address) = (&self.index.skills[own], mention.word.trim_end_matches(['.', '>']));
        let rests = skill.names.iter().filter_map(|name| Some(address.rsplit_once(&format!("/{name}/"))?.1));
        for file in rests.filter_map(|rest| skill.by_path.get(rest)) {
            self.add(own, Target::File(*file), mention.line, mention.kind);
        }
    }

    /// The other skills that a path passes through, each with the rest of the path.
    fn skills_in<'w>(&mut self, path: &'w str, mention: &Mention) -> Vec<(usize, &'w str)> {
        let (mut found, mut rest) = (Vec::new(), path);
        while !rest.is_empty() {
            let (part, after) = rest.split_once('/').unwrap_or((rest, ""));
            if let Some((name, namesakes)) = self.index.by_name.get_key_value(part) {
                self.skill_names.insert(name);
                if !after.is_empty() {
                    let exact = self.skill_at(&path[..path.len() - after.len()], mention);
                    let skills = exact.map_or_else(|| namesakes.seen_from(self.source.path), |skill| vec![skill]);
                    found.extend(skills.into_iter().map(|skill| (skill, after)));
                }
            }
            rest = after;
        }
        found.retain(|(skill, _)| Some(*skill) != self.source.skill);
        found
    }

    /// The skill whose folder is exactly at `folder`, as seen from the text.
    fn skill_at(&self, folder: &str, mention: &Mention) -> Option<usize> {
        let spelled = if mention.before.ends_with('~') { format!("~{folder}") } else { folder.into() };
        self.index.holder_of(&self.whole_path(&spelled)?).filter(|(_, rest)| rest.is_empty()).map(|(skill, _)| skill)
    }

    /// Where a path in the text leads, in lower case.
    fn whole_path(&self, path: &str) -> Option<String> {
        Some(paths::fold(&paths::resolve_with_home(path, paths::parent(self.source.path), &self.index.home)?))
    }

    fn take_path(&mut self, path: &str, mention: &Mention) {
        if path.is_empty() {
            return;
        }
        for (skill, rest) in self.skills_in(path, mention) {
            self.find(skill, rest, "", &Mention { is_marked: true, ..*mention }, false);
        }
        self.take_relative_path(path, mention);
        self.take_stems_after_skill(path, mention);
        let mut is_own = false;
        if let Some(own) = self.source.skill {
            is_own = self.find(own, path, paths::parent(self.file), mention, true);
            let is_pattern = self
                .patterns
                .in_plain_path(path, is_own, mention)
                .is_some_and(|group| self.take_group(own, &group, mention));
            if !is_own && !is_pattern {
                self.take_near_miss(own, path, mention);
            }
        }
        let name = paths::name(path);
        let Some(only) = self.index.file_names.get(name).filter(|_| !is_own && path.contains('.')) else { return };
        self.unresolved_names.push((path.into(), mention.line, mention.kind));
        // Instructions that spell a long name which only one file has mean that file, wherever it has moved to.
        let is_unmistakable = self.source.style == Style::Instructions && name.matches(['-', '_']).count() >= 2;
        if let Some((skill, file)) = only.filter(|_| is_unmistakable) {
            self.add(skill, Target::File(file), mention.line, LinkKind::Points);
        }
    }

    /// A skill within another reaches the outer one's files without naming it.
    fn take_relative_path(&mut self, path: &str, mention: &Mention) {
        if path.starts_with("../")
            && let Some(whole) = self.whole_path(path)
            && let Some((skill, file)) = self.index.holder_of(&whole)
            && let Some(file) = self.index.skills[skill].by_path.get(file)
        {
            self.add(skill, Target::File(*file), mention.line, mention.kind);
        }
    }

    /// A table may give a skill and then its files by their stems: `| search | tag-filter, quick-start |`.
    fn take_stems_after_skill(&mut self, name: &str, mention: &Mention) {
        let index = self.index;
        let Some(namesakes) = index.by_name.get(name).filter(|_| self.source.style.is_prose()) else { return };
        let words = mention.after.split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | '.' | '/'));
        let stems = words.map(|word| word.trim_end_matches('.'));
        let stems = stems.filter(|word| word.contains(['-', '_']) && !index.by_name.contains_key(*word));
        for skill in namesakes.seen_from(self.source.path) {
            let named = stems.clone().filter_map(|stem| index.skills[skill].by_word.get(stem));
            for file in named.flat_map(|named| named.stems.iter().take(MAX_CANDIDATES)) {
                self.add(skill, Target::File(*file), mention.line, LinkKind::Points);
            }
        }
    }

    /// Adds what `path` names in one skill, and says whether that was surely the skill's own.
    fn find(&mut self, skill: usize, path: &str, folder: &str, mention: &Mention, is_own: bool) -> bool {
        let index = &self.index.skills[skill];
        let (targets, is_sure) = Lookup { index, path, folder, mention, is_own }.targets();
        targets.into_iter().for_each(|target| self.add(skill, target, mention.line, mention.kind));
        is_sure
    }

    /// A pointer with a slip in it needs mending, and the file that it meant is not dead.
    fn take_near_miss(&mut self, own: usize, path: &str, mention: &Mention) {
        let is_set_as_path =
            path.contains('/') || (mention.is_marked && !mention.is_code) || mention.before.ends_with('`');
        if !self.source.style.is_prose() || !is_set_as_path || paths::extension(path).is_empty() {
            return;
        }
        if self.tried_misses.len() >= MAX_TRIED || !self.tried_misses.insert(path.into()) {
            return;
        }
        let files = self.index.skills[own].near_misses();
        let starts = [paths::parent(self.file), ""].into_iter().skip(usize::from(!self.file.contains('/')));
        let mut meant = starts.map(|start| paths::clean(&format!("./{start}/{path}")));
        if let Some(file) = meant.find_map(|meant| files.find(&meant)) {
            self.add(own, Target::File(file), mention.line, LinkKind::Points);
        }
    }

    /// Adds what a word stands for if it is a pattern, and says whether that was anything.
    fn take_pattern(&mut self, word: &str, mention: &Mention) -> bool {
        let (pattern, mut is_found) = (self.patterns.in_word(word, mention), false);
        if let Some(own) = self.source.skill {
            for group in &pattern.own_groups {
                is_found |= self.take_group(own, group, mention);
            }
        }
        let Some(glob) = &pattern.glob else { return is_found };
        // `/sheet/<token>` is an address or an import, unless more of it says that `sheet` is the skill.
        let is_anchored = word.contains("skills/") || word.contains("../");
        for (skill, rest) in self.skills_in(glob, mention) {
            if is_anchored || rest.contains(char::is_alphanumeric) {
                is_found |= self.take_group(skill, &format!("./{rest}"), mention);
            }
        }
        is_found
    }

    fn take_group(&mut self, skill: usize, group: &str, mention: &Mention) -> bool {
        let index = &self.index.skills[skill];
        if !index.may_have_members(group) || self.tried_groups.len() >= MAX_TRIED {
            return false;
        }
        self.tried_groups.insert((skill, group.into()));
        let is_found = index.has_members(group);
        if is_found {
            self.add(skill, Target::Group(group.into()), mention.line, mention.kind);
        }
        is_found
    }

    fn take_unresolved_names(&mut self, named_skills: &BTreeSet<usize>) {
        let (mut names, mut seen) = (std::mem::take(&mut self.unresolved_names), HashSet::default());
        names.retain(|(path, _, kind)| seen.insert((path.clone(), *kind)));
        for &skill in named_skills {
            let index = &self.index.skills[skill];
            for (path, line, kind) in &names {
                let files = index.by_word.get(paths::name(path)).into_iter().flat_map(|named| &named.files);
                for &file in files.take(MAX_CANDIDATES).filter(|file| is_compatible(path, &index.files[**file])) {
                    self.add(skill, Target::File(file), *line, *kind);
                }
            }
        }
    }

    /// Names with spaces or other letters than English ones are searched for as they are.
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
            targets.into_iter().chain(folders).for_each(|target| self.add(skill, target, line, kind));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Graph;
    use super::*;
    use crate::locations::Locations;
    use crate::skills::Inventory;

    #[test]
    fn passing_over_words_loses_no_link() {
        let home = tempfile::tempdir().unwrap();
        for file in ["SKILL.md", "guide.md", "01-draft.md", "my_notes.md", "refs/api-guide.md", "refs/go.py"] {
            for skill in ["kit", "other-kit"] {
                let path = home.path().join(".claude/skills").join(skill).join(file);
                std::fs::create_dir_all(path.parent().unwrap()).unwrap();
                std::fs::write(path, "").unwrap();
            }
        }
        let inventory = Inventory::discover(&Locations::within(home.path()));
        let index = Index::new(&Graph::build(&inventory).skills, "/home/me");
        let pieces =
            "guide draft my_notes refs api-guide go other-kit x import .md .py - _ . / * ` \" \n { }".split(' ');
        let pieces: Vec<&str> = pieces.chain([" "; 6]).collect();
        let (mut random, mut links) = (fastrand::Rng::with_seed(1), 0);
        for style in [Style::Instructions, Style::Script].into_iter().cycle().take(4_000) {
            let text: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let source = Source { skill: Some(0), file: "a", path: "/a", style, close_skills: &[] };
            let (quick, slow) = (hits(&index, &source, &text), hits_of_words(&index, &source, &text, |_, _| true));
            assert!(quick == slow, "{text:?}");
            links += slow.len();
        }
        assert!(links > 500, "{links}");
    }
}
