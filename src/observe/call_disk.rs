//! The disk as one call saw it. For a new call that is today's. For one that was read before, the
//! files that it touched then stand in, so that a later change on disk does not rewrite the past.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use glob::MatchOptions;
use walkdir::WalkDir;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::memo::Memo;
use crate::observation::Observation;
use crate::shell::{self, Disk, Entry, MAX_MATCHES, Matches};
use crate::skill_paths::SkillPathFilter;
use crate::skills::layout::Layout;
use crate::skills::repository;
use crate::{disk, file_kinds, paths};

const AS_A_SHELL: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: true };

/// Today's disk. Sessions ask about the same few paths again and again, so it remembers its answers.
pub struct Today {
    pub injections: super::injections::Injections,
    pub layout: Layout,
    /// The skills' files that each command name has run, and whether it still does.
    pub commands: BTreeMap<String, Vec<(String, bool)>>,
    pub entries: Memo<Option<Entry>>,
    pub real_folders: Memo<String>,
}

pub struct CallDisk<'a> {
    pub today: &'a Today,
    pub filter: &'a SkillPathFilter,
    pub call: &'a str,
    /// What the call touched when it was last read.
    pub earlier: &'a [&'a Observation],
    /// Sorted.
    pub known_empty_globs: &'a [u64],
    pub empty_globs: &'a RefCell<Vec<u64>>,
}

impl CallDisk<'_> {
    fn earlier_paths(&self) -> impl Iterator<Item = String> {
        let happened = self.earlier.iter().filter(|seen| seen.outcome.happened());
        happened.filter_map(|seen| match (seen.kind, &seen.path) {
            (crate::words::Kind::Activation, Some(folder)) => Some(format!("{folder}/{}", file_kinds::MANIFEST)),
            (_, path) => path.clone(),
        })
    }

    /// The earlier answer to a search if there was one, and otherwise today's.
    fn search(
        &self,
        question: &str,
        mut earlier: Vec<String>,
        today: impl FnOnce() -> Option<Matches>,
    ) -> Option<Matches> {
        let hash = xxh3_64_with_seed(question.as_bytes(), xxh3_64(self.call.as_bytes()));
        if !earlier.is_empty() || self.known_empty_globs.binary_search(&hash).is_ok() {
            earlier.sort_unstable();
            earlier.dedup();
            return Some(Matches { paths: earlier, work: 0 });
        }
        let found = today();
        // A folder that is absent may only not be mounted, so that is asked again.
        let folder = paths::parent(question.split(['*', '?', '[']).next().unwrap_or_default());
        if found.as_ref().is_some_and(|found| found.paths.is_empty())
            && self.filter.covers(question)
            && self.entry(folder).is_some()
        {
            self.empty_globs.borrow_mut().push(hash);
        }
        found
    }

    /// Where a path leads, if that is elsewhere: links and worktrees get deleted.
    pub fn other_place(&self, path: &str, is_folder: bool) -> Option<String> {
        if let Some(real) =
            self.earlier.iter().find(|seen| seen.path.as_deref() == Some(path)).and_then(|seen| seen.real.clone())
        {
            return Some(real);
        }
        let folder = if is_folder { path } else { paths::parent(path) };
        let real_folder = self.today.real_folders.get(folder, || {
            paths::real(folder).map_or_else(|| folder.into(), |real| repository::in_main_checkout(&real))
        });
        (real_folder != folder).then(|| real_folder + &path[folder.len()..])
    }
}

impl Disk for CallDisk<'_> {
    fn entry(&self, path: &str) -> Option<Entry> {
        let today = self.today.entries.get(path, || match Path::new(path).metadata().ok()? {
            metadata if metadata.is_file() => Some(Entry::File),
            metadata if metadata.is_dir() => Some(Entry::Folder),
            _ => Some(Entry::Other),
        });
        today.or_else(|| self.earlier_paths().any(|touched| touched == path).then_some(Entry::File))
    }

    fn real(&self, path: &str) -> Option<String> {
        paths::real(path)
    }

    fn glob(&self, pattern: &str) -> Option<Matches> {
        let whole = glob::Pattern::new(&pattern.replace("**", "*")).ok().filter(|_| pattern.matches('*').count() <= 8);
        let matching = |touched: String| {
            paths::ancestors(&touched)
                .find(|path| whole.as_ref().is_some_and(|whole| whole.matches_with(path, AS_A_SHELL)))
                .map(Into::into)
        };
        self.search(pattern, self.earlier_paths().filter_map(matching).collect(), || glob_today(pattern))
    }

    fn files_under(&self, folder: &str, depth: usize) -> Option<Matches> {
        let earlier = self
            .earlier_paths()
            .filter(|touched| paths::below(touched, folder).is_some_and(|rest| rest.split('/').count() <= depth));
        self.search(&format!("{folder}/"), earlier.collect(), || files_today(folder, depth))
    }

    fn command(&self, name: &str) -> Option<String> {
        let targets = self.today.commands.get(name)?;
        let as_before =
            targets.iter().find(|(target, _)| self.earlier.iter().any(|seen| seen.path.as_ref() == Some(target)));
        as_before.or_else(|| targets.iter().find(|(_, is_linked)| *is_linked)).map(|(target, _)| target.clone())
    }

    fn checkout_of(&self, folder: &str) -> Option<String> {
        repository::root(folder).map(Into::into)
    }

    fn config_variable(&self, name: &str) -> Option<String> {
        let mut configs = self.today.layout.configs.iter();
        configs.find(|(agent, _)| agent.facts().config_variable == Some(name)).map(|(_, folder)| folder.clone())
    }
}

fn glob_today(pattern: &str) -> Option<Matches> {
    let mut parts = pattern.split('/');
    let mut found = Matches { paths: vec![parts.next()?.to_owned()], work: 0 };
    for part in parts {
        if !part.contains(['*', '?', '[']) {
            found.paths.iter_mut().for_each(|path| path.extend(["/", part]));
            continue;
        }
        let (pattern, mut deeper) = (shell::pattern(part)?, Vec::new());
        for folder in &found.paths {
            let names = disk::names_in(format!("{folder}/"));
            let matching = names.iter().filter(|name| pattern.matches_with(name, AS_A_SHELL));
            deeper.extend(matching.map(|name| format!("{folder}/{name}")));
            found.work += 16 + names.len();
            if deeper.len() > MAX_MATCHES {
                return None;
            }
        }
        found.paths = deeper;
    }
    found.paths.retain(|path| Path::new(path).exists());
    Some(found)
}

fn files_today(folder: &str, depth: usize) -> Option<Matches> {
    let walk =
        WalkDir::new(Some(folder).filter(|folder| Path::new(folder).exists())?).max_depth(depth).sort_by_file_name();
    let walk = walk
        .into_iter()
        .filter_entry(|entry| !entry.file_type().is_dir() || !file_kinds::is_dependency_folder(entry.path()));
    let entries: Vec<_> = walk.flatten().take(4 * MAX_MATCHES).collect();
    let files = entries.iter().filter(|entry| entry.path().is_file()).map(|entry| paths::of(entry.path()));
    Some(Matches { paths: files.collect(), work: entries.len() })
}
