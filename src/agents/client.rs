//! Everything that skillstats needs to know of an agent.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::action::Reading;
use super::files::{self, Found, TranscriptFile};
use crate::frontmatter::Document;
use crate::locations::Locations;
use crate::skill_paths::SkillPathFilter;
use crate::words::Scope;
use crate::{disk, paths};

pub struct Facts {
    /// As `--agent` and the tables spell it.
    pub name: &'static str,
    pub title: &'static str,
    /// The folders that hold a `skills` folder for it in a project, its own first.
    pub project_folders: &'static [&'static str],
    /// How deep under `skills` it finds a skill. Past 1, it also finds skills inside skills.
    pub skill_depth: usize,
    /// The variable that names its config folder.
    pub config_variable: Option<&'static str>,
    /// In a config folder or plugin, the settings that can name a skill's file.
    pub settings_files: &'static [&'static str],
    /// Skills shipped inside the program, where no folder shows them, with spaces between.
    pub bundled_skills: &'static str,
    /// It has no skill tool: the model starts a skill by reading its `SKILL.md`.
    pub activates_by_reading: bool,
    /// Of skills with one name, it offers only the one whose scope wins.
    pub shadows_namesakes: bool,
}

/// Where an agent keeps one set of sessions, which has one file of history.
pub struct SessionStore {
    pub folder: String,
    /// Where the transcripts are, within that.
    pub transcript_folders: Vec<PathBuf>,
    /// Set for a store in its usual place, whose history then follows it wherever the home moves.
    pub usual_name: Option<&'static str>,
}

pub struct SkillFolder {
    pub path: String,
    pub depth: usize,
    /// What puts skills there, and would restore a deleted file.
    pub owner: Option<&'static str>,
}

/// One copy of a plugin.
#[derive(Clone, Debug, Default)]
pub struct Plugin {
    pub name: String,
    pub marketplace: String,
    /// What users type before its skills' names.
    pub prefix: String,
    pub root: String,
    /// The copy that loads, as opposed to an older one still on disk.
    pub is_current: bool,
    /// An update or a new install would restore its files.
    pub is_managed: bool,
    pub is_on_by_default: bool,
    /// The projects that it is installed for; none for every project.
    pub projects: Vec<String>,
    /// Each is a skill, or holds skills.
    pub skill_folders: Vec<String>,
    /// Each file or folder of commands, with the name that the manifest gives it.
    pub commands: Vec<(String, Option<String>)>,
    /// It has a hook, an agent, a server or another part besides skills and commands.
    pub has_other_parts: bool,
    /// The names of the plugins without which it does not load.
    pub dependencies: Vec<String>,
}

/// A skill, as the settings see it.
pub struct Candidate<'a> {
    pub name: &'a str,
    /// `SKILL.md` or the command file, by the path it is installed under.
    pub manifest: &'a str,
    pub document: &'a Document,
    pub plugin: Option<&'a Plugin>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// The model is told of it, in this many characters.
    Listed(usize),
    /// Only the user can start it.
    Hidden,
    Off,
}

/// A setting that takes a skill or plugin out of the listing, and the file that it goes in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    pub file: String,
    pub setting: Setting,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    /// A value, under the keys that lead to it.
    Json { keys: Vec<String>, value: Value },
    /// An item of the list that the keys lead to.
    JsonItem { keys: Vec<String>, item: Value },
    /// A table of the list `[[section.list]]`, with the skill's `path` and `enabled = false`.
    TomlTable { section: String, list: String, path: String },
}

/// An agent's settings as they are in one folder.
pub trait Settings: Send + Sync {
    fn standing(&self, skill: &Candidate) -> Standing;

    /// What takes a skill out of the listing, or for a plugin's skill disables the plugin. Otherwise,
    /// why nothing that the user may set would be honoured. `is_projects` if only this folder has the skill.
    fn switch_off(&self, _skill: &Candidate, _is_projects: bool) -> Result<Switch, String> {
        Err("skillstats knows of no setting that hides it".into())
    }

    /// How long it keeps a transcript, if not for good.
    fn retention_days(&self) -> Option<i64> {
        None
    }

    /// How much it lets the listing take, if it has a limit.
    fn listing_budget(&self) -> Option<Budget> {
        None
    }

    /// The length at which it cuts a description in the listing.
    fn description_limit(&self) -> Option<usize> {
        None
    }

    /// Whether an organisation has settings of its own on this machine.
    fn is_managed(&self) -> bool {
        false
    }

    /// The settings file that switches every hook off.
    fn hooks_disabled_by(&self) -> Option<&str> {
        None
    }
}

#[derive(Clone, Copy)]
pub enum Budget {
    ShareOfWindow(f64),
    Chars(u64),
}

/// What a model's name says of its context window.
#[derive(Clone, Copy)]
pub struct ContextWindow {
    pub usual_tokens: u64,
    pub largest_tokens: u64,
    /// What the client takes a token to be when it works out the listing's budget.
    pub chars_per_token: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Thoroughness {
    Prefiltered,
    /// Slower, and finds the same actions. It also notices damage in lines that cannot matter.
    EveryLine,
}

/// What a worker brings to each transcript that it reads.
pub struct ReadJob<'a> {
    pub filter: &'a SkillPathFilter,
    pub thoroughness: Thoroughness,
    /// Reused between transcripts.
    pub buffer: Vec<u8>,
    /// Told of bytes as they are read.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

/// Files that could not be read, each with the reason.
#[derive(Clone, Debug, Default)]
pub struct Problems(pub BTreeMap<String, String>);

pub trait Client: Sync {
    fn facts(&self) -> &'static Facts;

    /// The user's config folders, whether or not they exist.
    fn config_folders(&self, locations: &Locations) -> Vec<String>;

    fn session_stores(&self, locations: &Locations) -> Vec<SessionStore>;

    /// The transcripts at or under a folder.
    fn find_transcripts(&self, folder: &Path) -> Found {
        files::find(folder, &files::is_json_lines)
    }

    /// The sessions there that are in a format too old to be read.
    fn find_outdated(&self, _folder: &Path) -> Found {
        Found::default()
    }

    /// Whether a transcript that starts with this record is this agent's.
    fn recognises(&self, _first: &Value) -> bool {
        false
    }

    fn read(&self, file: &TranscriptFile, job: &mut ReadJob) -> io::Result<Reading> {
        self.read_lines(&mut file.open(job.progress)?, &file.path, job)
    }

    /// Reads a transcript that is JSON Lines.
    fn read_lines(&self, source: &mut dyn Read, path: &Path, job: &mut ReadJob) -> io::Result<Reading>;

    /// Whether a line that has a call's id holds how that call ended.
    fn holds_result(&self, _line: &[u8]) -> bool {
        true
    }

    /// Where it finds the skills that every project has.
    fn skill_folders(&self, locations: &Locations) -> Vec<SkillFolder>;

    /// The folder of command files in a config folder, if it has such files.
    fn command_folder(&self, _config: &str) -> Option<String> {
        None
    }

    /// The scope and id qualifier of skills in `holder`, if it is a place of this agent's own making.
    fn special_holder(&self, _holder: &str, _locations: &Locations) -> Option<(Scope, &'static str)> {
        None
    }

    fn installed_plugins(&self, _locations: &Locations, _problems: &mut Problems) -> Vec<Plugin> {
        Vec::new()
    }

    /// The plugin in a folder that no installer knows of.
    fn plugin_at(&self, _root: &str, _problems: &mut Problems) -> Option<Plugin> {
        None
    }

    /// The folders of instructions that only it has in a config folder, such as its saved memory.
    fn instruction_folders(&self, _config: &str) -> Vec<String> {
        Vec::new()
    }

    /// A file that mixes settings with private state, and the part of it that is settings.
    fn mixed_settings(&self, _locations: &Locations) -> Option<(String, io::Result<String>)> {
        None
    }

    /// Its settings for a session that starts in `folder`.
    fn settings(&self, locations: &Locations, folder: &str, problems: &mut Problems) -> Box<dyn Settings>;

    /// `None` asks for the largest window of any model.
    fn context_window(&self, _model: Option<&str>) -> Option<ContextWindow> {
        None
    }

    /// The settings file in a config folder that can start a program when a session ends.
    fn hook_file(&self, _config: &str) -> Option<String> {
        None
    }
}

impl Plugin {
    /// As settings name it.
    pub fn key(&self) -> String {
        format!("{}@{}", self.name, self.marketplace)
    }
}

impl SessionStore {
    /// `within` names the folders of transcripts, with an empty name for `folder` itself. If that is
    /// the `usual` place, its history goes by `name`.
    pub fn new(folder: String, within: &[&str], (name, usual): (&'static str, &str)) -> Self {
        let inside = |part: &&str| if part.is_empty() { PathBuf::from(&folder) } else { Path::new(&folder).join(part) };
        Self {
            transcript_folders: within.iter().map(inside).collect(),
            usual_name: paths::is_same_place(&folder, usual).then_some(name),
            folder,
        }
    }
}

impl Setting {
    /// The name by which it picks a skill, where it does not go by a path.
    pub fn skill_name(&self) -> Option<&str> {
        match self {
            Self::Json { keys, .. } => keys.last().map(String::as_str),
            Self::JsonItem { item, .. } => item.as_str(),
            Self::TomlTable { .. } => None,
        }
    }
}

impl Switch {
    /// A setting in the user's own file, which would also take namesakes out of other projects.
    pub fn for_every_project(file: &str, setting: Setting, is_projects: bool) -> Result<Self, String> {
        if is_projects {
            return Err(
                "switch it off yourself: skillstats knows of no setting that is for one project and is not shared"
                    .into(),
            );
        }
        if disk::read_json(file).is_err() {
            return Err(format!("switch it off yourself: {} is not plain JSON", paths::name(file)));
        }
        Ok(Self { file: file.into(), setting })
    }
}

impl SkillFolder {
    pub fn new(path: String, depth: usize) -> Self {
        Self { path, depth, owner: None }
    }

    pub fn owned_by(self, owner: &'static str) -> Self {
        Self { owner: Some(owner), ..self }
    }
}

impl Problems {
    /// What was read, or nothing with the failure noted.
    pub fn or_noted<T: Default>(&mut self, path: &str, read: Result<T, impl std::fmt::Display>) -> T {
        read.unwrap_or_else(|error| {
            self.0.insert(path.into(), error.to_string());
            T::default()
        })
    }

    /// A JSON file's value; `null` if it is absent or cannot be read.
    pub fn read_json(&mut self, path: &str) -> Value {
        self.or_noted(path, disk::read_json(path))
    }

    /// As [`Self::read_json`], with comments and trailing commas allowed.
    pub fn read_commented_json(&mut self, path: &str) -> Value {
        let text = self.or_noted(path, disk::read_text_or_empty(path));
        self.or_noted(path, jsonc_parser::parse_to_serde_value(&text, &Default::default()))
    }
}
