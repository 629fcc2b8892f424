//! Gemini CLI's `skills.disabled`, in the user's settings and the project's.

use serde_json::json;

use crate::agents::client::{Candidate, Problems, Setting, Settings, Standing, Switch};
use crate::agents::{fields, xml_listing};

const RETENTION_DAYS: i64 = 30;

pub struct Disabled {
    names: Vec<String>,
    file: String,
}

impl Disabled {
    pub fn read(file: String, folder: &str, problems: &mut Problems) -> Self {
        let layers = [&file, &format!("{folder}/.gemini/settings.json")].map(|file| problems.read_commented_json(file));
        let names = layers.iter().flat_map(|layer| fields::strings(&layer["skills"]["disabled"]));
        Self { names: names.map(Into::into).collect(), file }
    }
}

impl Settings for Disabled {
    fn standing(&self, skill: &Candidate) -> Standing {
        let is_off = self.names.iter().any(|name| name == xml_listing::name_of(skill));
        if is_off { Standing::Off } else { xml_listing::standing(skill) }
    }

    fn switch_off(&self, skill: &Candidate, is_projects: bool) -> Result<Switch, String> {
        let keys = vec!["skills".into(), "disabled".into()];
        Switch::for_every_project(
            &self.file,
            Setting::JsonItem { keys, item: json!(xml_listing::name_of(skill)) },
            is_projects,
        )
    }

    fn retention_days(&self) -> Option<i64> {
        Some(RETENTION_DAYS)
    }
}
