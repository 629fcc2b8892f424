//! Claude Code, and the desktop app's Cowork, which writes the same transcripts elsewhere.

mod activations;
mod attachments;
mod calls;
mod commands;
mod markers;
mod mcp;
mod places;
mod plugins;
mod reader;
mod record;
mod settings;
mod steps;
pub mod stream;

use std::io::{self, Read};
use std::path::Path;

use serde_json::Value;

use super::action::Reading;
use super::client::{Client, ContextWindow, Facts, Plugin, Problems, ReadJob, SessionStore, Settings, SkillFolder};
use super::jsonl::prefilter;
use crate::disk;
use crate::locations::Locations;
use crate::words::Scope;

pub struct Claude;

const FACTS: Facts = Facts {
    name: "claude",
    title: "Claude Code",
    project_folders: &[".claude"],
    skill_depth: 1,
    config_variable: Some(places::CONFIG_VARIABLE),
    settings_files: &[
        "settings.json",
        "settings.local.json",
        "managed-settings.json",
        ".claude-plugin/plugin.json",
        ".mcp.json",
    ],
    bundled_skills: "init review security-review pr-comments simplify loop batch debug schedule claude-api update-config \
        keybindings-help statusline insights verify run code-review fewer-permission-prompts less-permission-prompts \
        dataviz workflow-authoring plugin-authoring",
    activates_by_reading: false,
    shadows_namesakes: true,
};

impl Client for Claude {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn config_folders(&self, locations: &Locations) -> Vec<String> {
        places::config_folders(locations)
    }

    fn session_stores(&self, locations: &Locations) -> Vec<SessionStore> {
        places::session_stores(locations)
    }

    fn read_lines(&self, source: &mut dyn Read, _: &Path, job: &mut ReadJob) -> io::Result<Reading> {
        prefilter::run(reader::Reader::new(job.filter), source, job)
    }

    fn holds_result(&self, line: &[u8]) -> bool {
        memchr::memmem::find(line, b"\"tool_result\"").is_some()
    }

    fn skill_folders(&self, locations: &Locations) -> Vec<SkillFolder> {
        let managed = format!("{}/.claude/skills", places::managed_folder(locations));
        let own = places::config_folders(locations).into_iter().flat_map(|config| {
            let synced = SkillFolder::new(format!("{config}/skills/synced"), 2).owned_by("your account's skill sync");
            [synced, SkillFolder::new(format!("{config}/skills"), 1)]
        });
        [SkillFolder::new(managed, 1).owned_by("your organisation")].into_iter().chain(own).collect()
    }

    fn command_folder(&self, config: &str) -> Option<String> {
        Some(format!("{config}/commands"))
    }

    fn special_holder(&self, holder: &str, locations: &Locations) -> Option<(Scope, &'static str)> {
        places::special_holder(holder, locations)
    }

    fn installed_plugins(&self, locations: &Locations, problems: &mut Problems) -> Vec<Plugin> {
        places::plugin_folders(locations).iter().flat_map(|folder| plugins::installed(folder, problems)).collect()
    }

    fn plugin_at(&self, root: &str, problems: &mut Problems) -> Option<Plugin> {
        plugins::at(root, problems)
    }

    fn instruction_folders(&self, config: &str) -> Vec<String> {
        let projects = disk::names_in(format!("{config}/projects")).into_iter();
        projects
            .map(|project| format!("{config}/projects/{project}/memory"))
            .chain(["agent-memory", "scheduled-tasks"].map(|name| format!("{config}/{name}")))
            .collect()
    }

    fn mixed_settings(&self, locations: &Locations) -> Option<(String, io::Result<String>)> {
        let holder = locations.variable(places::CONFIG_VARIABLE).map(|_| places::config_folders(locations).remove(0));
        let path = format!("{}/.claude.json", holder.as_ref().unwrap_or(&locations.home));
        let mcp_servers = |state: Value| {
            let projects = state["projects"].as_object().into_iter().flat_map(|projects| projects.values());
            projects.chain([&state]).filter_map(|holder| holder.get("mcpServers")).map(Value::to_string).collect()
        };
        let servers = disk::read_json(&path).map(mcp_servers);
        Some((path, servers))
    }

    fn settings(&self, locations: &Locations, folder: &str, problems: &mut Problems) -> Box<dyn Settings> {
        Box::new(settings::Layers::read(locations, folder, problems))
    }

    fn context_window(&self, model: Option<&str>) -> Option<ContextWindow> {
        let large = ContextWindow { usual_tokens: 1_000_000, largest_tokens: 1_000_000, chars_per_token: 3 };
        let small = ContextWindow { usual_tokens: 200_000, chars_per_token: 4, ..large };
        let Some(model) = model else { return Some(ContextWindow { chars_per_token: 4, ..large }) };
        // Names run like `claude-opus-4-7` and `claude-3-5-haiku-20241022`.
        let parts = model.split_once("claude-")?.1.split(['-', '.', '[', '@']);
        let mut numbers = parts.filter_map(|part| part.parse::<u32>().ok()).filter(|number| *number < 100);
        let version = (numbers.next()?, numbers.next().unwrap_or(0));
        Some(if version >= (4, 7) { large } else { small })
    }

    fn hook_file(&self, config: &str) -> Option<String> {
        Some(format!("{config}/settings.json"))
    }
}
