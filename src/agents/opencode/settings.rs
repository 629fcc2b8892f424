//! OpenCode's `permission.skill`: patterns of names, of which the last that matches decides.

use serde_json::{Value, json};

use crate::agents::client::{Candidate, Problems, Setting, Settings, Standing, Switch};
use crate::agents::{fields, xml_listing};
use crate::locations::Locations;
use crate::paths;

pub const FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

pub struct Permissions {
    /// Each file with its `permission`, the user's own first and the one that wins last.
    layers: Vec<(String, Value)>,
    database: String,
}

fn files_in(folder: &str) -> [String; 2] {
    FILES.map(|name| format!("{folder}/{name}"))
}

pub fn added_folders(locations: &Locations) -> Vec<String> {
    let layers = files_in(&super::config_folder(locations)).map(|file| Problems::default().read_commented_json(&file));
    layers
        .iter()
        .flat_map(|layer| fields::strings(&layer["skills"]["paths"]))
        .map(|folder| locations.absolute(folder))
        .collect()
}

/// What one file's `permission` says of a skill.
fn action_on<'a>(permission: &'a Value, name: &str) -> Option<&'a str> {
    let Some(rules) = permission["skill"].as_object() else { return permission["skill"].as_str() };
    let is_match = |pattern: &str| glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(name));
    rules.iter().rfind(|(pattern, _)| is_match(pattern))?.1.as_str()
}

/// Version 1 knows a skill by its frontmatter's name, and version 2 by its folder's.
fn names_of<'a>(skill: &'a Candidate) -> [&'a str; 2] {
    [xml_listing::name_of(skill), paths::name(paths::parent(skill.manifest))]
}

impl Permissions {
    pub fn read(locations: &Locations, folder: &str, problems: &mut Problems) -> Self {
        let folders = [super::config_folder(locations), folder.into(), format!("{folder}/.opencode")];
        let files = folders.iter().flat_map(|folder| files_in(folder));
        let layer = |file: String| {
            let permission = problems.read_commented_json(&file)["permission"].clone();
            (file, permission)
        };
        Self { layers: files.map(layer).collect(), database: super::database_file(locations) }
    }
}

impl Settings for Permissions {
    fn standing(&self, skill: &Candidate) -> Standing {
        let is_denied = |name| self.layers.iter().rev().find_map(|(_, rules)| action_on(rules, name)) == Some("deny");
        match xml_listing::standing_unless_manual(skill) {
            _ if names_of(skill).into_iter().any(is_denied) => Standing::Off,
            // Version 1 ignores `disable-model-invocation`.
            Standing::Hidden if !super::database::is_upgraded(self.database.as_ref()) => xml_listing::standing(skill),
            standing => standing,
        }
    }

    fn switch_off(&self, skill: &Candidate, is_projects: bool) -> Result<Switch, String> {
        let ([name, folder], (file, own)) = (names_of(skill), &self.layers[0]);
        let is_overruled = self.layers[1..].iter().any(|(_, rules)| action_on(rules, name).is_some());
        if name != folder
            || is_overruled
            || own.is_string()
            || own["skill"].is_string()
            || own["skill"].get(name).is_some()
        {
            return Err(
                "deny it under `permission.skill` yourself: a new rule there might not be the one that counts".into()
            );
        }
        let keys = ["permission", "skill", name].map(Into::into).into();
        Switch::for_every_project(file, Setting::Json { keys, value: json!("deny") }, is_projects)
    }
}
