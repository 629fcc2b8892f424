//! The places outside any `skills` folder that lead into a skill. History remembers them, so that a
//! hook or cron job with another `PATH` or working folder reads transcripts by the same rules.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;

use crate::skill_paths::is_under_skills_folder;
use crate::skills::{Inventory, linked};
use crate::{disk, file_kinds, paths};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Watched {
    /// Skill folders that are not under a folder called `skills`.
    pub folders: BTreeSet<String>,
    /// Folders on `PATH` that have led into a skill.
    pub command_folders: BTreeSet<String>,
    /// Each command there, with the skill's file that it ran.
    pub commands: BTreeSet<(String, String)>,
}

impl Watched {
    pub fn take_in(&mut self, other: &Self) {
        self.folders.extend(other.folders.iter().cloned());
        self.command_folders.extend(other.command_folders.iter().cloned());
        self.commands.extend(other.commands.iter().cloned());
    }

    pub fn covers_all_of(&self, inventory: &Inventory) -> bool {
        inventory.folders().all(|folder| is_under_skills_folder(folder) || self.folders.contains(folder))
    }

    /// Adds what is on this disk now. Nothing is ever dropped, so a change of `PATH` changes no rule twice.
    pub fn learn(&mut self, inventory: &Inventory) {
        self.folders.extend(inventory.folders().filter(|folder| !is_under_skills_folder(folder)).map(str::to_owned));
        let covers = |path: &str| is_under_skills_folder(path) || inventory.locate(path).is_some();
        let leads_into_skill = |folder: &String| -> Vec<(String, String)> {
            let real_folder = paths::real(folder).unwrap_or_default();
            if covers(&real_folder) {
                return disk::names_in(folder)
                    .into_iter()
                    .map(|name| (name.clone(), format!("{real_folder}/{name}")))
                    .collect();
            }
            linked::commands_in(folder).into_iter().filter(|(_, target)| covers(target)).collect()
        };
        let folders = linked::distinct_folders(inventory.locations().search_path.iter().chain(&self.command_folders));
        let found: Vec<_> = folders.par_iter().map(leads_into_skill).collect();
        for (index, commands) in found.into_iter().enumerate() {
            for (name, target) in commands {
                let is_shadowed = folders[..index].iter().any(|earlier| Path::new(earlier).join(&name).exists());
                if !is_shadowed && !file_kinds::is_installed_tool(&target) {
                    self.command_folders.insert(folders[index].clone());
                    self.commands.insert((format!("{}/{name}", folders[index]), target));
                }
            }
        }
    }

    /// Drops all that is in or leads into the places that `is_gone` picks.
    pub fn forget(&mut self, is_gone: impl Fn(&str) -> bool) {
        self.folders.retain(|folder| !is_gone(folder));
        self.command_folders.retain(|folder| !is_gone(folder));
        self.commands.retain(|(command, target)| !is_gone(command) && !is_gone(target));
    }
}
