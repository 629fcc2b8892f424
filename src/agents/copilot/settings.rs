//! Copilot CLI's `disabledSkills` and `skillDirectories`.

use serde_json::json;

use crate::agents::client::{Candidate, Problems, Setting, Settings, Standing, Switch};
use crate::agents::{fields, xml_listing};
use crate::locations::Locations;

const DISABLED: &str = "disabledSkills";

pub struct UserSettings {
    pub added: Vec<String>,
    disabled: Vec<String>,
    file: String,
}

impl UserSettings {
    pub fn read(locations: &Locations, problems: &mut Problems) -> Self {
        let file = format!("{}/settings.json", super::config_folder(locations));
        let settings = problems.read_commented_json(&file);
        Self {
            added: fields::strings(&settings["skillDirectories"]).map(|folder| locations.absolute(folder)).collect(),
            disabled: fields::strings(&settings[DISABLED]).map(Into::into).collect(),
            file,
        }
    }
}

impl Settings for UserSettings {
    fn standing(&self, skill: &Candidate) -> Standing {
        let is_off = self.disabled.iter().any(|name| name == xml_listing::name_of(skill));
        // Its listing gives a skill's scope where the others give its path.
        let placed = Candidate { manifest: "user", ..*skill };
        if is_off { Standing::Off } else { xml_listing::standing_unless_manual(&placed) }
    }

    fn switch_off(&self, skill: &Candidate, is_projects: bool) -> Result<Switch, String> {
        let setting = Setting::JsonItem { keys: vec![DISABLED.into()], item: json!(xml_listing::name_of(skill)) };
        Switch::for_every_project(&self.file, setting, is_projects)
    }
}
