//! Searches the rest of a checkout that holds skills.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::HashSet;
use ignore::{DirEntry, WalkBuilder};
use rayon::prelude::*;

use super::seen::{Seen, search_file};
use super::stems::{Stems, is_inventory};
use crate::skills::Inventory;
use crate::{file_kinds, paths};

/// A checkout with more files than this cannot be searched in full.
const MAX_CHECKOUT_FILES: usize = 200_000;

/// What version control would keep, and any ignored folder that holds a skill, since that is in use after all.
fn checkout_entries(top: &str, inventory: &Inventory) -> impl Iterator<Item = Result<DirEntry, ignore::Error>> {
    let walk = |folder: &str, honours_ignores: bool| {
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(false).git_ignore(honours_ignores).sort_by_file_name(Ord::cmp).filter_entry(|entry| {
            !entry.file_type().is_some_and(|kind| kind.is_dir())
                || !file_kinds::holds_dependencies(&entry.file_name().to_string_lossy(), |_| false)
        });
        walk.build().take(MAX_CHECKOUT_FILES + 1)
    };
    let kept: Vec<_> = walk(top, true).collect();
    let walked: HashSet<String> = kept.iter().flatten().map(|entry| paths::of(entry.path())).collect();
    let roots = inventory.installed().map(|(_, installed)| installed.real_root.as_str());
    let ignored: BTreeSet<&str> = roots
        .filter(|root| paths::below(root, top).is_some())
        .filter_map(|root| {
            paths::ancestors(root).take_while(|folder| *folder != top && !walked.contains(*folder)).last()
        })
        .collect();
    let more: Vec<_> = ignored.into_iter().flat_map(|folder| walk(folder, false)).collect();
    kept.into_iter().chain(more)
}

/// Searches a checkout outside its skills.
pub fn search_checkout(top: &str, inventory: &Inventory, stems: &Stems) -> Seen {
    let (mut seen, mut files) = (Seen::default(), Vec::new());
    let shown = |path: &Path| inventory.locations().abbreviate(&paths::of(path));
    for (count, entry) in checkout_entries(top, inventory).enumerate() {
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
            seen.add_readme(entry.path(), stems, &shown(entry.path()));
        } else {
            files.push(entry.into_path());
        }
    }
    let found: Vec<_> = files.par_iter().map(|file| search_file(file, stems)).collect();
    for (file, found) in files.iter().zip(found) {
        match found {
            Some(found) => {
                seen.add_text(&found.all, || shown(file));
                let path = paths::of(file);
                if file_kinds::is_script(&path) {
                    seen.add_script(&found.all, || shown(file));
                }
                let is_program = file_kinds::is_script(&path)
                    || file_kinds::is_structured(&path)
                    || paths::extension(&path).is_empty();
                for stem in found.all.iter().filter(|_| is_program && !is_inventory(&path) && !path.ends_with(".jsonl"))
                {
                    seen.programs.entry(*stem).or_insert_with(|| shown(file));
                }
            }
            None => seen.unreadable = Some(shown(file)),
        }
    }
    seen
}
