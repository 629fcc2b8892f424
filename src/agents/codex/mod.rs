//! Codex. It has no skill tool and no read tool: a skill is named by the user, or the model reads
//! its `SKILL.md` in the shell.

mod calls;
mod javascript;
mod reader;
mod record;
mod script;
mod settings;
mod steps;

use std::cmp::Reverse;
use std::io::{self, Read};
use std::path::Path;

use super::action::Reading;
use super::client::{Client, Facts, Plugin, Problems, ReadJob, SessionStore, Settings, SkillFolder};
use super::jsonl::prefilter;
use crate::locations::Locations;
use crate::words::Scope;
use crate::{disk, paths};

pub struct Codex;

const FACTS: Facts = Facts {
    name: "codex",
    title: "Codex",
    project_folders: &[".codex", ".agents"],
    skill_depth: 6,
    config_variable: Some(CONFIG_VARIABLE),
    settings_files: &["config.toml", "hooks.json", MANIFEST],
    bundled_skills: "",
    activates_by_reading: true,
    shadows_namesakes: false,
};
const CONFIG_VARIABLE: &str = "CODEX_HOME";
const MANIFEST: &str = ".codex-plugin/plugin.json";
const SYSTEM_FOLDER: &str = "/etc/codex";

fn config_folder(locations: &Locations) -> String {
    locations.folder_or(CONFIG_VARIABLE, ".codex")
}

fn system_skills(locations: &Locations) -> String {
    locations.managed.as_ref().map_or(format!("{SYSTEM_FOLDER}/skills"), |managed| format!("{managed}/codex/skills"))
}

impl Client for Codex {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn config_folders(&self, locations: &Locations) -> Vec<String> {
        vec![config_folder(locations)]
    }

    fn session_stores(&self, locations: &Locations) -> Vec<SessionStore> {
        let usual = locations.in_home(".codex");
        vec![SessionStore::new(config_folder(locations), &["sessions", "archived_sessions"], (FACTS.name, &usual))]
    }

    fn recognises(&self, first: &serde_json::Value) -> bool {
        first["payload"].is_object() && first["type"].is_string()
    }

    fn read_lines(&self, source: &mut dyn Read, _: &Path, job: &mut ReadJob) -> io::Result<Reading> {
        prefilter::run(reader::Reader::new(job.filter), source, job)
    }

    fn holds_result(&self, line: &[u8]) -> bool {
        ["_call_output\"", "\"exit_code\""].iter().any(|sign| memchr::memmem::find(line, sign.as_bytes()).is_some())
    }

    fn skill_folders(&self, locations: &Locations) -> Vec<SkillFolder> {
        let (config, folder) = (config_folder(locations), |path| SkillFolder::new(path, FACTS.skill_depth));
        vec![
            folder(system_skills(locations)).owned_by("your organisation"),
            folder(locations.in_home(".agents/skills")),
            folder(format!("{config}/skills/.system")).owned_by(FACTS.title),
            folder(format!("{config}/skills")),
        ]
    }

    fn special_holder(&self, holder: &str, locations: &Locations) -> Option<(Scope, &'static str)> {
        if holder.ends_with("/skills/.system") {
            return Some((Scope::Bundled, ".codex"));
        }
        let is_system = holder.ends_with("/codex/skills")
            && (holder.starts_with(SYSTEM_FOLDER) || holder == system_skills(locations));
        is_system.then_some((Scope::Managed, ".codex"))
    }

    fn installed_plugins(&self, locations: &Locations, problems: &mut Problems) -> Vec<Plugin> {
        let mut plugins = Vec::new();
        let marketplaces = disk::folders_in(&format!("{}/plugins/cache", config_folder(locations)));
        for folder in marketplaces.iter().flat_map(|marketplace| disk::folders_in(marketplace)) {
            let mut versions = disk::folders_in(&folder);
            versions
                .sort_by_cached_key(|root| Reverse(Path::new(root).metadata().and_then(|root| root.modified()).ok()));
            for (age, root) in versions.into_iter().enumerate() {
                let (name, marketplace) = (paths::name(&folder).into(), paths::name(paths::parent(&folder)).into());
                let described = self
                    .plugin_at(&root, problems)
                    .or_else(|| Some(describe(&root, &serde_json::Value::Null, paths::name(&folder))));
                plugins.extend(described.map(|plugin| Plugin {
                    name,
                    marketplace,
                    is_current: age == 0,
                    is_managed: true,
                    ..plugin
                }));
            }
        }
        plugins
    }

    fn plugin_at(&self, root: &str, problems: &mut Problems) -> Option<Plugin> {
        let manifest = problems.read_json(&format!("{root}/{MANIFEST}"));
        manifest.is_object().then(|| describe(root, &manifest, paths::name(root)))
    }

    fn instruction_folders(&self, config: &str) -> Vec<String> {
        vec![format!("{config}/memories")]
    }

    fn settings(&self, locations: &Locations, _: &str, problems: &mut Problems) -> Box<dyn Settings> {
        Box::new(settings::Config::read(format!("{}/config.toml", config_folder(locations)), problems))
    }
}

fn describe(root: &str, manifest: &serde_json::Value, folder_name: &str) -> Plugin {
    let name = manifest["name"].as_str().unwrap_or(folder_name);
    let listed = disk::items(&manifest["skills"]).iter().filter_map(|path| path.as_str()).chain(["skills"]);
    Plugin {
        name: name.into(),
        prefix: name.into(),
        root: root.into(),
        is_current: true,
        is_on_by_default: true,
        skill_folders: listed.filter_map(|path| paths::resolve(path, root)).collect(),
        // Its apps and servers are not looked into, so it is never taken to be skills alone.
        has_other_parts: true,
        ..Plugin::default()
    }
}
