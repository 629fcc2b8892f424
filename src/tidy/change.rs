//! One change as the journal has it. Every later release must read this, so fields are only added.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::agents::AgentSet;
use crate::agents::client::Switch;
use crate::calendar::Timestamp;
use crate::skills::SkillId;
use crate::words::words;

pub const FORMAT: u32 = 1;

words!(Action { PutAway = "put-away", Hide = "hide", DisablePlugin = "disable-plugin" });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub format: u32,
    pub action: Action,
    pub target: String,
    pub time: Timestamp,
    /// The skills that it is about.
    pub skills: Vec<Named>,
    #[serde(flatten)]
    pub deed: Deed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Named {
    pub skill_id: SkillId,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    Moved(Moved),
    Switched(Box<Switched>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moved {
    /// Within its skill.
    pub file: String,
    /// Where it was, with `%XX` for each byte that is not plain ASCII.
    pub path: String,
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Switched {
    pub switch: Switch,
    /// What it saves in each session of these agents, in this project or in any.
    pub tokens: u64,
    pub agents: AgentSet,
    pub project: Option<String>,
    #[serde(default)]
    pub before: Before,
}

/// What the settings lacked or had. Their text is never copied, since it may hold keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Before {
    pub value: Option<Value>,
    /// How many of the objects or lists around the setting had to be made.
    pub absent_holders: usize,
    pub had_no_file: bool,
    /// The whole of a file that had only white space.
    pub blank_text: Option<String>,
}

impl Moved {
    pub fn new(file: &str, path: &Path, bytes: u64) -> Self {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
        Self {
            file: file.into(),
            path: percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string(),
            bytes,
        }
    }

    pub fn original(&self) -> PathBuf {
        let bytes = percent_decode_str(&self.path);
        #[cfg(unix)]
        return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes.collect()).into();
        #[cfg(not(unix))]
        return bytes.decode_utf8_lossy().into_owned().into();
    }
}

impl Change {
    /// A skill's name stands for all that was done to it.
    pub fn answers_to(&self, typed: &str) -> bool {
        self.target == typed || self.skills.iter().any(|skill| skill.name == typed || *skill.skill_id == *typed)
    }

    pub fn undo_command(&self) -> String {
        let option = if self.target.starts_with('-') { "--undo=" } else { "--undo " };
        format!("skillstats tidy {option}{}", shlex::try_quote(&self.target).unwrap_or_default())
    }
}
