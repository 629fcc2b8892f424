//! Finds the files of one skill that one plain path could mean.

use std::sync::LazyLock;

use regex::Regex;

use super::index::{Named, SkillIndex, Target};
use super::link::LinkKind;
use super::mention::{Mention, is_camel_case};
use super::titles;
use crate::{file_kinds, paths};

/// With more files of one name than this, the name stands for them all.
pub const MAX_CANDIDATES: usize = 64;

/// Whether a path as written could be this file's: one of them ends with the other.
pub fn is_compatible(written: &str, file: &str) -> bool {
    let written = written.trim_start_matches(['.', '/']);
    let file = file.trim_start_matches('.');
    paths::ends_with(written, file) || paths::ends_with(file, written) || file.ends_with(&format!("/.{written}"))
}

/// One plain path, looked up in one skill.
pub struct Lookup<'a> {
    pub index: &'a SkillIndex,
    pub path: &'a str,
    /// The folder of the text that holds it.
    pub folder: &'a str,
    pub mention: &'a Mention<'a>,
    pub is_own: bool,
}

impl Lookup<'_> {
    /// What it names, and whether that is surely a file of this skill's.
    pub fn targets(&self) -> (Vec<Target>, bool) {
        let path = self.path.trim_end_matches('/');
        let name = paths::name(path);
        let mut targets = Vec::new();
        if let Some(named) = self.index.by_word.get(name) {
            if name.contains('.') && !named.files.is_empty() {
                return self.by_file_name(&named.files, name);
            }
            if !self.path.ends_with('/') {
                targets = self.by_stem(named, name);
            }
            targets.extend(self.by_folder(&named.folders, path));
        }
        if name.contains('.') {
            targets.extend(self.by_module(name));
        }
        // Prose offers a choice as `a.md/b.md`.
        for part in paths::parent(path).split('/').filter(|part| part.contains('.')) {
            targets.extend(self.index.by_word.get(part).map(|named| self.some(&named.files, part)).unwrap_or_default());
        }
        (targets, false)
    }

    fn some(&self, files: &[usize], word: &str) -> Vec<Target> {
        if files.len() > 4 {
            vec![Target::Group(format!("**/{word}.*"))]
        } else {
            files.iter().copied().map(Target::File).collect()
        }
    }

    fn by_file_name(&self, files: &[usize], name: &str) -> (Vec<Target>, bool) {
        // A path in a nested part means that part's own copy, if it has one.
        let starts = paths::ancestors(self.folder).chain([""]);
        let exact = starts.filter_map(|from| self.index.by_path.get(&paths::clean(&format!("./{from}/{}", self.path))));
        // After a variable, which is cut off, the path may start from any of those folders.
        let exact = exact.take(if self.path.starts_with('/') { usize::MAX } else { 1 });
        let exact: Vec<Target> = exact.copied().map(Target::File).collect();
        if !exact.is_empty() {
            return (exact, true);
        }
        let compatible = files
            .iter()
            .copied()
            .filter(|file| files.len() <= MAX_CANDIDATES && is_compatible(self.path, &self.index.files[*file]));
        let compatible: Vec<usize> = compatible.collect();
        if !compatible.is_empty() {
            (self.some(&compatible, name), true)
        } else if self.is_own {
            // The folder is wrong, as after a move, but the file is still what the author meant.
            (self.some(files, name), false)
        } else {
            (Vec::new(), false)
        }
    }

    fn by_stem(&self, named: &Named, name: &str) -> Vec<Target> {
        let is_plainly_a_name = name.contains(['-', '_', '.'])
            || (is_camel_case(self.mention.written) && self.index.in_camel_case.contains(name))
            || (name.contains(|c: char| c.is_ascii_digit()) && name.contains(|c: char| c.is_ascii_alphabetic()));
        let is_prose = self.mention.kind != LinkKind::Needs;
        let is_named = |file: &&usize| {
            let file = &self.index.files[**file];
            let is_script = file_kinds::is_script(file) || matches!(paths::extension(file), "" | "so" | "pyd");
            let is_command = is_script && self.mention.is_code && paths::extension(file).is_empty();
            let is_path = self.path.contains('/') && is_compatible(self.path, paths::split_extension(file).0);
            // In code, `load_data` is a function far more often than a file.
            let is_bare = (self.mention.is_marked && !self.mention.is_label())
                || (is_plainly_a_name && (is_prose || name.contains('-')));
            is_path || is_command || (is_script && self.mention.is_import) || is_bare
        };
        let mut files: Vec<usize> = named.stems.iter().take(MAX_CANDIDATES).filter(is_named).copied().collect();
        if is_prose && (self.mention.is_marked || name.contains('-')) && !self.path.contains('/') {
            let numbered = named.numbered.iter().filter(|_| is_plainly_a_name || !self.mention.is_label());
            files.extend(numbered.chain(named.stem_ends.iter().filter(|_| is_plainly_a_name)).take(MAX_CANDIDATES));
        }
        self.some(&files, name)
    }

    fn by_folder(&self, folders: &[String], path: &str) -> Vec<Target> {
        static JOINED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"^["']\s*[/,]\s*["']([\w.-]+)["']"#).unwrap());
        let after = self.mention.after;
        let is_capitalised =
            self.mention.written.starts_with(char::is_uppercase) && self.mention.kind != LinkKind::Points;
        let is_set_as_name = self.mention.is_marked && !self.mention.is_label() && !is_capitalised;
        let is_no_ordinary_word = self.mention.kind == LinkKind::Points
            && path.contains(['-', '_'])
            && !self.index.names.iter().any(|name| name == path);
        let is_meant =
            is_no_ordinary_word || self.path.contains('/') || is_set_as_name || self.mention.is_called_a_folder();
        let mut targets = Vec::new();
        for folder in folders.iter().take(MAX_CANDIDATES).filter(|folder| self.could_be_folder(path, folder)) {
            // A nested skill is entered by its own instructions, which say what else to load.
            if let Some(instructions) = self.index.by_path.get(&format!("{folder}/skill.md")) {
                targets.extend(is_meant.then_some(Target::File(*instructions)));
                continue;
            }
            // `'templates' / 'note.xml'` is one file, which the next word names.
            let is_joined = JOINED
                .captures(after)
                .is_some_and(|next| self.index.by_path.contains_key(&format!("{folder}/{}", &next[1])));
            if is_meant && !is_joined {
                let is_browsed = self.mention.kind == LinkKind::Points
                    && (self.mention.before.ends_with("](") || titles::tells_to_browse(self.mention.before));
                targets.push(Target::Group(if is_browsed {
                    SkillIndex::browsed(folder)
                } else {
                    format!("{folder}/**")
                }));
            }
            if is_meant && self.mention.kind == LinkKind::Points {
                targets.extend(self.choices_in(folder));
            }
            if self.mention.is_import {
                targets.extend(self.package(folder));
            }
        }
        targets
    }

    /// `src/assets/` is a folder of the user's, while `.claude/skills/kit/assets/` is the skill's.
    fn could_be_folder(&self, path: &str, folder: &str) -> bool {
        let Some(start) = path.strip_suffix(folder).and_then(|start| start.strip_suffix('/')) else {
            return is_compatible(path, folder);
        };
        let holder = paths::name(start);
        // A script keeps its own folder in a variable, under any name.
        let is_variable = !matches!(holder, "home" | "pwd") && self.mention.word.contains(&format!("${holder}"));
        matches!(holder, "" | "." | "..")
            || is_variable
            || (holder.len() > 1 && self.mention.written.contains(&format!("{}/", holder.to_uppercase())))
            || holder.contains("skill")
            || paths::name(paths::parent(start)) == "skills"
            || self.index.names.iter().any(|name| name == holder)
    }

    /// The files of a folder that the rest of its line names by their stems, as in "`layouts/` (dense, plain)".
    fn choices_in(&self, folder: &str) -> impl Iterator<Item = Target> {
        let words = self.mention.after.split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_'));
        let named = words
            .filter_map(|word| self.index.by_word.get(word))
            .flat_map(|named| named.stems.iter().take(MAX_CANDIDATES));
        named.filter(move |file| paths::parent(&self.index.files[**file]) == folder).copied().map(Target::File)
    }

    fn package(&self, folder: &str) -> impl Iterator<Item = Target> {
        ["__init__.py", "__main__.py"]
            .map(|entry| self.index.by_path.get(&format!("{folder}/{entry}")))
            .into_iter()
            .flatten()
            .copied()
            .map(Target::File)
    }

    /// A dotted module such as `scripts.sum`, or `x.js` standing for `x.ts`.
    fn by_module(&self, name: &str) -> Vec<Target> {
        let is_compiled = matches!(paths::extension(name), "js" | "mjs" | "cjs" | "jsx");
        let mut targets = Vec::new();
        for (end, _) in name.match_indices('.').chain([(name.len(), "")]) {
            let Some(named) = self.index.by_word.get(name[..end].rsplit('.').next().unwrap_or_default()) else {
                continue;
            };
            let module = name[..end].replace('.', "/");
            let is_qualified = module.trim_start_matches('/').contains('/');
            let is_meant = |file: &&usize| {
                let (stem, ending) = paths::split_extension(&self.index.files[**file]);
                match ending {
                    "py" | "lua" | "java" => self.mention.is_import || (is_qualified && is_compatible(&module, stem)),
                    "ts" | "tsx" | "mts" | "cts" => is_compiled,
                    // An example may import the document that holds the code.
                    _ => self.mention.is_import && is_qualified && is_compatible(module.trim_start_matches('/'), stem),
                }
            };
            targets.extend(named.stems.iter().take(MAX_CANDIDATES).filter(is_meant).copied().map(Target::File));
            targets.extend(
                named
                    .folders
                    .iter()
                    .take(MAX_CANDIDATES)
                    .filter(|_| self.mention.is_import)
                    .flat_map(|folder| self.package(folder)),
            );
        }
        targets
    }
}
