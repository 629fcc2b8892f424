//! pi. It has no skill tool: the model starts a skill by reading its `SKILL.md`.

mod reader;
mod settings;

use std::io::{self, Read};
use std::path::Path;

use serde_json::Value;

use super::action::Reading;
use super::client::{Client, Facts, Problems, ReadJob, SessionStore, Settings, SkillFolder};
use super::conversation;
use crate::locations::Locations;
use crate::words::Scope;

pub struct Pi;

const FACTS: Facts = Facts {
    name: "pi",
    title: "pi",
    project_folders: &[".pi", ".agents"],
    skill_depth: 6,
    config_variable: Some(CONFIG_VARIABLE),
    settings_files: &["settings.json", "SYSTEM.md", "APPEND_SYSTEM.md"],
    bundled_skills: "",
    activates_by_reading: true,
    shadows_namesakes: false,
};
const CONFIG_VARIABLE: &str = "PI_CODING_AGENT_DIR";
const USUAL_FOLDER: &str = ".pi/agent";

fn config_folder(locations: &Locations) -> String {
    locations.folder_or(CONFIG_VARIABLE, USUAL_FOLDER)
}

impl Client for Pi {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn config_folders(&self, locations: &Locations) -> Vec<String> {
        vec![config_folder(locations)]
    }

    fn session_stores(&self, locations: &Locations) -> Vec<SessionStore> {
        let usual = locations.in_home(&format!("{USUAL_FOLDER}/sessions"));
        let folders = [format!("{}/sessions", config_folder(locations))].into_iter();
        let folders = folders.chain(locations.folder_in("PI_CODING_AGENT_SESSION_DIR"));
        folders.map(|folder| SessionStore::new(folder, &[""], (FACTS.name, &usual))).collect()
    }

    fn recognises(&self, first: &Value) -> bool {
        first["type"] == "session" && first["cwd"].is_string()
    }

    fn read_lines(&self, source: &mut dyn Read, _: &Path, job: &mut ReadJob) -> io::Result<Reading> {
        conversation::read(reader::Reader, source, job)
    }

    fn holds_result(&self, line: &[u8]) -> bool {
        memchr::memmem::find(line, b"\"toolResult\"").is_some()
    }

    fn skill_folders(&self, locations: &Locations) -> Vec<SkillFolder> {
        let settings = settings::SkillList::read(locations, &locations.working, &mut Problems::default());
        let usual = [locations.in_home(".agents/skills"), format!("{}/skills", config_folder(locations))];
        usual.into_iter().chain(settings.added).map(|folder| SkillFolder::new(folder, FACTS.skill_depth)).collect()
    }

    fn special_holder(&self, holder: &str, _: &Locations) -> Option<(Scope, &'static str)> {
        holder.strip_suffix("/skills")?.ends_with(USUAL_FOLDER).then_some((Scope::Personal, ".pi"))
    }

    fn settings(&self, locations: &Locations, folder: &str, problems: &mut Problems) -> Box<dyn Settings> {
        Box::new(settings::SkillList::read(locations, folder, problems))
    }
}
