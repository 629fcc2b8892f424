//! GitHub Copilot CLI.

mod reader;
mod settings;

use std::io::{self, Read};
use std::path::Path;

use serde_json::Value;

use super::action::Reading;
use super::client::{Client, Facts, Problems, ReadJob, SessionStore, Settings, SkillFolder};
use super::conversation;
use super::files::{self, Found};
use crate::locations::Locations;

pub struct Copilot;

const FACTS: Facts = Facts {
    name: "copilot",
    title: "Copilot CLI",
    project_folders: &[".github", ".agents", ".claude"],
    skill_depth: 6,
    config_variable: Some(CONFIG_VARIABLE),
    settings_files: &["settings.json", "mcp-config.json", "copilot-instructions.md"],
    bundled_skills: "",
    activates_by_reading: false,
    shadows_namesakes: false,
};
const CONFIG_VARIABLE: &str = "COPILOT_HOME";
const SESSIONS: &str = "session-state";

fn config_folder(locations: &Locations) -> String {
    locations.folder_or(CONFIG_VARIABLE, ".copilot")
}

impl Client for Copilot {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn config_folders(&self, locations: &Locations) -> Vec<String> {
        vec![config_folder(locations)]
    }

    fn session_stores(&self, locations: &Locations) -> Vec<SessionStore> {
        vec![SessionStore::new(config_folder(locations), &[SESSIONS], (FACTS.name, &locations.in_home(".copilot")))]
    }

    /// A session's folder also holds files that the agent made.
    fn find_transcripts(&self, folder: &Path) -> Found {
        files::find(folder, &|path| path.ends_with("events.jsonl") && path.ancestors().nth(2) == Some(folder))
    }

    fn find_outdated(&self, folder: &Path) -> Found {
        files::find(folder, &|path| files::is_json_lines(path) && path.parent() == Some(folder))
    }

    fn recognises(&self, first: &Value) -> bool {
        first["type"] == "session.start"
    }

    fn read_lines(&self, source: &mut dyn Read, _: &Path, job: &mut ReadJob) -> io::Result<Reading> {
        conversation::read(reader::Reader::default(), source, job)
    }

    fn holds_result(&self, line: &[u8]) -> bool {
        memchr::memmem::find(line, b"\"tool.execution_complete\"").is_some()
    }

    fn skill_folders(&self, locations: &Locations) -> Vec<SkillFolder> {
        let settings = settings::UserSettings::read(locations, &mut Problems::default());
        let usual = [locations.in_home(".agents/skills"), format!("{}/skills", config_folder(locations))];
        usual.into_iter().chain(settings.added).map(|folder| SkillFolder::new(folder, FACTS.skill_depth)).collect()
    }

    fn settings(&self, locations: &Locations, _: &str, problems: &mut Problems) -> Box<dyn Settings> {
        Box::new(settings::UserSettings::read(locations, problems))
    }
}
