//! Searches the rest of a checkout that holds skills.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use ignore::{DirEntry, WalkBuilder};
use rayon::prelude::*;

use super::finder::{Finder, InText};
use super::seen::{Seen, note, search_file, with_few_skills};
use super::stems::is_inventory;
use crate::skills::roles::Role;
use crate::skills::{Inventory, repository};
use crate::{disk, file_kinds, paths};

/// A checkout with more files than this cannot be searched in full.
const MAX_CHECKOUT_FILES: usize = 200_000;

fn skills_under<'a>(folder: &str, skill_folders: &BTreeSet<&'a str>) -> impl Iterator<Item = &'a str> {
    let start = format!("{}/", folder.trim_end_matches('/'));
    let later = skill_folders.range::<str, _>((Bound::Included(start.as_str()), Bound::Unbounded));
    later.copied().take_while(move |root| root.starts_with(&start))
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// What version control would keep, and any ignored folder that holds a skill, since that is in use after all.
fn checkout_entries(top: &str, skill_folders: &BTreeSet<&str>) -> Vec<Result<DirEntry, ignore::Error>> {
    let walk = |folder: &str, honours_ignores: bool| {
        let mut walk = WalkBuilder::new(folder);
        if honours_ignores {
            // Its own handling of git would also read the rules of every folder above.
            walk.add_custom_ignore_filename(".gitignore");
        }
        walk.standard_filters(false).sort_by_file_name(Ord::cmp).filter_entry(|entry| {
            !is_folder(entry) || !file_kinds::holds_dependencies(&entry.file_name().to_string_lossy(), |_| false)
        });
        walk.build().take(MAX_CHECKOUT_FILES + 1)
    };
    let kept: Vec<_> = walk(top, repository::is_checkout(top)).collect();
    let walked: HashSet<String> = kept.iter().flatten().map(|entry| paths::of(entry.path())).collect();
    let ignored: BTreeSet<&str> = skills_under(top, skill_folders)
        .filter_map(|root| {
            paths::ancestors(root).take_while(|folder| *folder != top && !walked.contains(*folder)).last()
        })
        .collect();
    // What the outer checkout ignores says nothing of one within it.
    let nested = kept
        .iter()
        .flatten()
        .filter(|entry| entry.depth() > 0 && is_folder(entry) && repository::is_checkout(entry.path()));
    let nested = nested.flat_map(|entry| walk(&paths::of(entry.path()), true));
    let more: Vec<_> = ignored.into_iter().flat_map(|folder| walk(folder, false)).chain(nested).collect();
    kept.into_iter().chain(more).collect()
}

/// Searches each of these checkouts outside its skills.
pub fn search_all<'a>(tops: HashSet<&'a str>, inventory: &Inventory, finder: &Finder) -> HashMap<&'a str, Seen> {
    let skill_folders = inventory.installed().map(|(_, installed)| installed.real_root.as_str()).collect();
    tops.into_par_iter().map(|top| (top, search_checkout(top, &skill_folders, inventory, finder))).collect()
}

fn search_checkout(top: &str, skill_folders: &BTreeSet<&str>, inventory: &Inventory, finder: &Finder) -> Seen {
    let (mut seen, mut files) = (Seen::default(), Vec::new());
    // A checkout within this one is walked twice.
    let mut listed = HashSet::default();
    let shown = |path: &Path| inventory.locations().abbreviate(&paths::of(path));
    for (count, entry) in checkout_entries(top, skill_folders).into_iter().enumerate() {
        let Some(entry) = entry.ok().filter(|_| count < MAX_CHECKOUT_FILES) else {
            seen.unreadable = Some(format!("part of {}", shown(top.as_ref())));
            return seen;
        };
        let path = paths::of(entry.path());
        if entry.path_is_symlink() {
            seen.links.extend(paths::real(entry.path()).map(|target| (target, shown(entry.path()))));
        }
        let is_closed = file_kinds::is_binary(&path) || file_kinds::is_secret(&path) || file_kinds::is_changelog(&path);
        if !entry.file_type().is_some_and(|kind| kind.is_file()) || is_closed || inventory.is_in_installed(&path) {
            continue;
        }
        if file_kinds::is_readme(&path) {
            let text = disk::read_text(entry.path()).unwrap_or_default();
            seen.add_readme(&text, finder, &shown(entry.path()));
            if entry.depth() == 1 {
                note(&mut seen.overviews, finder.in_text(&text).all, || shown(entry.path()));
            }
        } else if listed.insert(entry.path().to_owned()) {
            files.push(entry.into_path());
        }
    }
    let found: Vec<_> = files.par_iter().map(|file| search_file(file, finder)).collect();
    for (file, found) in files.iter().zip(found) {
        match found {
            Some(found) => {
                let path = paths::of(file);
                add_file(&mut seen, &path, &found, || shown(file));
                if finder.has_manifest(&found) && is_loader(paths::below(&path, top).unwrap_or_default()) {
                    let holder =
                        paths::ancestors(&path).find(|folder| skills_under(folder, skill_folders).next().is_some());
                    let opened = found.joined.into_iter().map(|folder| (holder.unwrap_or(top).to_owned(), folder));
                    note(&mut seen.loaders, opened, || shown(file));
                }
            }
            None => seen.unreadable = Some(shown(file)),
        }
    }
    seen
}

fn add_file(seen: &mut Seen, path: &str, found: &InText, shown: impl Fn() -> String) {
    let (words, is_script) = (|| found.all.iter().copied(), file_kinds::is_script(path));
    note(&mut seen.texts, words(), &shown);
    if is_script {
        note(&mut seen.scripts, words(), &shown);
        note(&mut seen.scripts_naming_skill, with_few_skills(found), &shown);
    }
    let is_program = is_script || file_kinds::is_structured(path) || paths::extension(path).is_empty();
    if is_program && !is_inventory(path) {
        note(&mut seen.programs, words(), &shown);
    }
}

/// A program that hands skills to an agent, going by its path. One that only checks them needs no file of theirs.
fn is_loader(file: &str) -> bool {
    let words = "server serve mcp load loader resolver inject";
    file_kinds::is_script(file)
        && Role::of(file) != Role::Test
        && file.split(['/', '-', '_', '.']).any(|word| file_kinds::is_among(word, words))
}
