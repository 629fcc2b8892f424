//! The skills that cases test: where they are, and whether they have changed since a run.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

use super::case::{Case, SkillPattern};
use crate::agents::Agent;
use crate::agents::client::Problems;
use crate::skills::roles::Role;
use crate::skills::{Identity, Installed, Inventory, MANIFEST};
use crate::{file_kinds, paths};

pub struct Subjects {
    pub inventory: Inventory,
    /// The names that `--skill` gave.
    asked: Vec<SkillPattern>,
    /// The folders whose skills were pointed out, as opposed to being installed.
    named_folders: Vec<String>,
    /// Cases, runs and reports may lie in a skill's folder, and are no part of it.
    own_files: Vec<String>,
}

pub type Subject<'a> = (&'a Identity, &'a Installed);

/// The client knows a skill by its folder's name and by its frontmatter's.
pub fn is_called((identity, installed): Subject, pattern: &SkillPattern) -> bool {
    pattern.matches(&identity.name) || installed.document().text_of("name").is_some_and(|name| pattern.matches(name))
}

fn has_file(skill: &Installed, pattern: &glob::Pattern) -> bool {
    let entries = WalkDir::new(&skill.real_root).follow_links(true).into_iter().flatten();
    let mut files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| paths::of(entry.path()));
    files.any(|path| pattern.matches(paths::below(&path, &skill.real_root).unwrap_or_default()))
}

/// The plugin that holds a file of cases, or else the skill.
fn holder_of(cases_path: &str) -> Option<&str> {
    let above = || paths::ancestors(cases_path).take(6);
    let plugin = above().find(|folder| Agent::DEFAULT.plugin_at(folder, &mut Problems::default()).is_some());
    plugin.or_else(|| above().find(|folder| Path::new(folder).join(MANIFEST).is_file()))
}

impl Subjects {
    /// `own_files` start with the file or folder of cases.
    pub fn find(
        mut inventory: Inventory,
        cases: &[Case],
        folders: Vec<String>,
        asked: &[String],
        own_files: Vec<String>,
    ) -> Result<Self> {
        for folder in &folders {
            ensure!(
                inventory.add_named_folder(folder) > 0,
                "--skills {folder}: there is no SKILL.md at or under that folder"
            );
        }
        let asked = asked.iter().map(|name| SkillPattern::new(name)).collect::<Result<_>>()?;
        let mut subjects = Self { inventory, asked, named_folders: folders, own_files };
        if let Some(holder) = holder_of(&subjects.own_files[0]).map(str::to_owned) {
            subjects.name_folder(holder);
        }
        // A repository of skills keeps them in `skills`, where the client does not look.
        let usual = format!("{}/skills", subjects.inventory.locations().working);
        let is_there =
            |(pattern, _): (&SkillPattern, _)| Path::new(&usual).join(pattern.as_str()).join(MANIFEST).is_file();
        if subjects.named_folders.is_empty() && cases.iter().flat_map(Case::skills).any(is_there) {
            subjects.name_folder(usual);
        }
        Ok(subjects)
    }

    fn name_folder(&mut self, folder: String) {
        self.inventory.add_named_folder(&folder);
        self.named_folders.push(folder);
    }

    pub fn is_named(&self, installed: &Installed) -> bool {
        let holds = |folder: &String| {
            paths::below(installed.root(), folder).is_some()
                || paths::real(folder).is_some_and(|folder| paths::below(&installed.real_root, &folder).is_some())
        };
        self.named_folders.iter().any(holds)
    }

    /// What a run can be given. A skill that was pointed out takes the place of an installed namesake.
    pub fn available(&self) -> Vec<Subject<'_>> {
        let all = self.inventory.installed().map(|(identity, installed)| (&**identity, installed));
        let (mut named, installed): (Vec<Subject>, Vec<Subject>) =
            all.partition(|(_, installed)| self.is_named(installed));
        let is_replaced = |(identity, _): &Subject| named.iter().any(|(own, _)| own.name == identity.name);
        let others: Vec<Subject> = installed
            .into_iter()
            .filter(|skill| skill.1.agents.contains(Agent::DEFAULT) && !is_replaced(skill))
            .collect();
        named.extend(others);
        named
    }

    /// The skills that a case's checks name, or if they name none, those that were asked for or pointed out.
    pub fn of_case<'a>(&'a self, case: &Case, available: &[Subject<'a>]) -> Vec<Subject<'a>> {
        let patterns: Vec<&SkillPattern> = case.skills().map(|(pattern, _)| pattern).chain(&self.asked).collect();
        let is_tested = |skill: &Subject| match patterns.is_empty() {
            true => self.is_named(skill.1),
            false => patterns.iter().any(|pattern| is_called(*skill, pattern)),
        };
        available.iter().copied().filter(is_tested).collect()
    }

    /// The paths that a case forbids and its skills do not have. Such a check cannot fail.
    pub fn forbidden_and_absent<'c>(&self, case: &'c Case) -> Vec<&'c str> {
        if case.forbidden_files().next().is_none() {
            return Vec::new();
        }
        let available = self.available();
        let tested = self.of_case(case, &available);
        let names_its_skill = |file: &glob::Pattern| {
            available.iter().any(|(identity, _)| paths::below(file.as_str(), &identity.name).is_some())
        };
        let is_absent = |file: &&glob::Pattern| {
            !tested.is_empty() && !names_its_skill(file) && !tested.iter().any(|(_, skill)| has_file(skill, file))
        };
        case.forbidden_files().filter(is_absent).map(glob::Pattern::as_str).collect()
    }

    /// Gives each case a hash of its skills as they are now.
    pub fn stamp(&self, cases: &mut [Case]) {
        let (available, mut hashes) = (self.available(), BTreeMap::new());
        for case in cases {
            let mut own = self.of_case(case, &available);
            own.sort_by_key(|(identity, _)| &identity.name);
            let own = own
                .iter()
                .map(|(identity, installed)| *hashes.entry(&identity.id).or_insert_with(|| self.hash(installed)));
            case.skills_hash = own.reduce(|all, hash| all.rotate_left(1) ^ hash).map(|hash| format!("{hash:016x}"));
        }
    }

    fn hash(&self, installed: &Installed) -> u64 {
        let (root, mut hash) = (&installed.real_root, Xxh3::new());
        let own_files: Vec<String> =
            self.own_files.iter().filter_map(paths::real).filter(|path| path != root).collect();
        let is_part = |entry: &walkdir::DirEntry| {
            let path = paths::of(entry.path());
            let is_dependency = entry.depth() > 0 && file_kinds::holds_dependencies(paths::name(&path), |_| false);
            !own_files.contains(&path) && !is_dependency
        };
        for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_part).flatten() {
            let path = paths::of(entry.path());
            let file = paths::below(&path, root).unwrap_or_default();
            if matches!(Role::of(file), Role::Instructions | Role::Resource | Role::EntryPoint)
                && entry.path().is_file()
            {
                hash.update(file.as_bytes());
                // A checkout on Windows has other line ends, and is the same skill.
                let text = crate::disk::read_text(entry.path()).unwrap_or_default();
                text.lines().for_each(|line| hash.update(format!("{line}\n").as_bytes()));
            }
        }
        hash.digest()
    }
}
