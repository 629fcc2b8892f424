//! Gemini CLI.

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
use crate::{disk, paths};

pub struct Gemini;

const FACTS: Facts = Facts {
    name: "gemini",
    title: "Gemini CLI",
    project_folders: &[".gemini", ".agents"],
    skill_depth: 1,
    config_variable: None,
    settings_files: &["settings.json"],
    bundled_skills: "skill-creator antigravity-support",
    activates_by_reading: false,
    shadows_namesakes: false,
};

fn in_its_home(locations: &Locations, relative: &str) -> String {
    locations
        .folder_in("GEMINI_CLI_HOME")
        .map_or_else(|| locations.in_home(relative), |home| format!("{home}/{relative}"))
}

/// The `chats` folder that holds a transcript. A subagent's lies one folder deeper.
fn chats_folder(transcript: &Path) -> Option<&Path> {
    transcript.ancestors().skip(1).take(2).find(|folder| folder.ends_with("chats"))
}

impl Client for Gemini {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn config_folders(&self, locations: &Locations) -> Vec<String> {
        vec![in_its_home(locations, ".gemini")]
    }

    fn session_stores(&self, locations: &Locations) -> Vec<SessionStore> {
        let store = |name, relative| {
            SessionStore::new(in_its_home(locations, relative), &["tmp"], (name, &locations.in_home(relative)))
        };
        // The sandbox on macOS may write only to the cache.
        let sandboxed = store("gemini-sandbox", ".cache/.gemini");
        let is_used = Path::new(&sandboxed.folder).is_dir();
        [store(FACTS.name, ".gemini")].into_iter().chain(is_used.then_some(sandboxed)).collect()
    }

    fn find_transcripts(&self, folder: &Path) -> Found {
        files::find(folder, &|path| files::is_json_lines(path) && chats_folder(path).is_some())
    }

    fn find_outdated(&self, folder: &Path) -> Found {
        files::find(folder, &|path| path.extension() == Some("json".as_ref()) && chats_folder(path).is_some())
    }

    fn recognises(&self, first: &Value) -> bool {
        first["projectHash"].is_string()
    }

    fn read_lines(&self, source: &mut dyn Read, path: &Path, job: &mut ReadJob) -> io::Result<Reading> {
        let root_file = chats_folder(path).map(|chats| chats.with_file_name(".project_root"));
        let project = root_file.map(disk::read_text_or_empty).transpose()?.unwrap_or_default();
        let holder = paths::name(paths::parent(&paths::of(path))).to_owned();
        conversation::read(reader::Reader { project: project.trim().into(), holder }, source, job)
    }

    fn holds_result(&self, line: &[u8]) -> bool {
        memchr::memmem::find(line, b"\"functionResponse\"").is_some()
    }

    fn skill_folders(&self, locations: &Locations) -> Vec<SkillFolder> {
        let folder = |relative| SkillFolder::new(in_its_home(locations, relative), FACTS.skill_depth);
        [".agents/skills", ".gemini/skills"].map(folder).into()
    }

    fn settings(&self, locations: &Locations, folder: &str, problems: &mut Problems) -> Box<dyn Settings> {
        Box::new(settings::Disabled::read(in_its_home(locations, ".gemini/settings.json"), folder, problems))
    }
}
