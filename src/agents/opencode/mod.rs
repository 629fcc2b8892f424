//! OpenCode. Its sessions are rows of a database, and each is taken as a transcript at `DATABASE/ID`.

mod database;
mod reader;
mod settings;

use std::io::{self, Read};
use std::path::Path;

use super::action::Reading;
use super::client::{Client, Facts, Problems, ReadJob, SessionStore, Settings, SkillFolder};
use super::conversation;
use super::files::{self, Found, TranscriptFile};
use crate::locations::Locations;
use crate::paths;

pub struct OpenCode;

const FACTS: Facts = Facts {
    name: "opencode",
    title: "OpenCode",
    project_folders: &[".opencode", ".agents", ".claude"],
    skill_depth: 6,
    config_variable: None,
    settings_files: &settings::FILES,
    bundled_skills: "opencode",
    activates_by_reading: false,
    shadows_namesakes: false,
};
const USUAL_DATABASE: &str = ".local/share/opencode/opencode.db";

fn config_folder(locations: &Locations) -> String {
    format!("{}/opencode", locations.folder_or("XDG_CONFIG_HOME", ".config"))
}

fn database_file(locations: &Locations) -> String {
    let data = format!("{}/opencode", locations.folder_or("XDG_DATA_HOME", ".local/share"));
    let named = locations.variable("OPENCODE_DB").and_then(|file| paths::resolve(file, &data));
    named.unwrap_or_else(|| format!("{data}/{}", paths::name(USUAL_DATABASE)))
}

impl Client for OpenCode {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn config_folders(&self, locations: &Locations) -> Vec<String> {
        [config_folder(locations)].into_iter().chain(locations.folder_in("OPENCODE_CONFIG_DIR")).collect()
    }

    fn session_stores(&self, locations: &Locations) -> Vec<SessionStore> {
        vec![SessionStore::new(database_file(locations), &[""], (FACTS.name, &locations.in_home(USUAL_DATABASE)))]
    }

    fn find_transcripts(&self, file: &Path) -> Found {
        match database::sessions(file) {
            Ok(files) => Found { files, unreadable: Vec::new() },
            Err(error) => Found { files: Vec::new(), unreadable: vec![(file.into(), error.to_string())] },
        }
    }

    fn find_outdated(&self, file: &Path) -> Found {
        files::find(&file.with_file_name("storage/session"), &|path| path.extension() == Some("json".as_ref()))
    }

    fn read(&self, session: &TranscriptFile, job: &mut ReadJob) -> io::Result<Reading> {
        let reading = database::with_rows(session, |rows| self.read_lines(rows, &session.path, job));
        (job.progress)(session.bytes);
        reading
    }

    fn read_lines(&self, source: &mut dyn Read, _: &Path, job: &mut ReadJob) -> io::Result<Reading> {
        conversation::read(reader::Reader::default(), source, job)
    }

    fn skill_folders(&self, locations: &Locations) -> Vec<SkillFolder> {
        let shared = [".agents/skills", ".claude/skills"].map(|folder| locations.in_home(folder));
        let own = self.config_folders(locations).into_iter().map(|config| format!("{config}/skills"));
        let folders = shared.into_iter().chain(own).chain(settings::added_folders(locations));
        folders.map(|folder| SkillFolder::new(folder, FACTS.skill_depth)).collect()
    }

    /// It takes these names in the singular too.
    fn instruction_folders(&self, config: &str) -> Vec<String> {
        ["agent", "command"].map(|name| format!("{config}/{name}")).into()
    }

    fn settings(&self, locations: &Locations, folder: &str, problems: &mut Problems) -> Box<dyn Settings> {
        Box::new(settings::Permissions::read(locations, folder, problems))
    }
}
