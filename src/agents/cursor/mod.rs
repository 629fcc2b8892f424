//! Cursor. Its transcripts keep no results and no usage, so outcomes are unknown and it has no episodes.

mod reader;

use std::io::{self, Read};
use std::path::Path;

use serde_json::Value;

use super::action::Reading;
use super::client::{Candidate, Client, Facts, Problems, ReadJob, SessionStore, Settings, SkillFolder, Standing};
use super::files::{self, Found, TranscriptFile};
use super::{conversation, xml_listing};
use crate::calendar::Timestamp;
use crate::locations::Locations;
use crate::paths;
use crate::words::Scope;

pub struct Cursor;

const FACTS: Facts = Facts {
    name: "cursor",
    title: "Cursor",
    project_folders: &[".cursor", ".agents", ".claude", ".codex"],
    skill_depth: 6,
    config_variable: None,
    settings_files: &["hooks.json", "mcp.json"],
    bundled_skills: "",
    activates_by_reading: true,
    shadows_namesakes: false,
};
const BUNDLED: &str = ".cursor/skills-cursor";
const TRANSCRIPTS: &str = "agent-transcripts";

/// No setting is known that switches a skill off.
struct NoSettings;

impl Settings for NoSettings {
    fn standing(&self, skill: &Candidate) -> Standing {
        xml_listing::standing_unless_manual(skill)
    }
}

/// A project's folder also holds terminals' output and tools' descriptions, which are not walked.
fn find(projects: &Path, ending: &str) -> Found {
    let mut all = Found::default();
    for project in crate::disk::folders_in(&paths::of(projects)) {
        let found =
            files::find(&Path::new(&project).join(TRANSCRIPTS), &|path| path.extension() == Some(ending.as_ref()));
        all.files.extend(found.files);
        all.unreadable.extend(found.unreadable);
    }
    all
}

fn read(source: &mut dyn Read, path: &Path, modified: Timestamp, job: &mut ReadJob) -> io::Result<Reading> {
    let reading = conversation::read(reader::Reader::new(&paths::of(path), modified), source, job)?;
    Ok(Reading { steps: Vec::new(), ..reading })
}

impl Client for Cursor {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn config_folders(&self, locations: &Locations) -> Vec<String> {
        vec![locations.in_home(".cursor")]
    }

    fn session_stores(&self, locations: &Locations) -> Vec<SessionStore> {
        let folder = locations.in_home(".cursor");
        vec![SessionStore::new(folder.clone(), &["projects"], (FACTS.name, &folder))]
    }

    fn find_transcripts(&self, folder: &Path) -> Found {
        find(folder, "jsonl")
    }

    fn find_outdated(&self, folder: &Path) -> Found {
        find(folder, "txt")
    }

    fn recognises(&self, first: &Value) -> bool {
        first["role"].is_string() && first["message"]["content"].is_array() && first["type"].is_null()
    }

    fn read(&self, file: &TranscriptFile, job: &mut ReadJob) -> io::Result<Reading> {
        read(&mut file.open(job.progress)?, &file.path, file.modified, job)
    }

    fn read_lines(&self, source: &mut dyn Read, path: &Path, job: &mut ReadJob) -> io::Result<Reading> {
        read(source, path, 0, job)
    }

    fn skill_folders(&self, locations: &Locations) -> Vec<SkillFolder> {
        let folder = |relative: &str| SkillFolder::new(locations.in_home(relative), FACTS.skill_depth);
        let personal = FACTS.project_folders.iter().map(|config| folder(&format!("{config}/skills")));
        personal.chain([folder(BUNDLED).owned_by(FACTS.title)]).collect()
    }

    fn special_holder(&self, holder: &str, _: &Locations) -> Option<(Scope, &'static str)> {
        holder.ends_with(BUNDLED).then_some((Scope::Bundled, ".cursor"))
    }

    fn settings(&self, _: &Locations, _: &str, _: &mut Problems) -> Box<dyn Settings> {
        Box::new(NoSettings)
    }
}
