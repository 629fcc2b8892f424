//! pi's `skills` setting: a list of folders to add, and of paths after a `-` to leave out.

use serde_json::json;

use crate::agents::client::{Candidate, Problems, Setting, Settings, Standing, Switch};
use crate::agents::{fields, xml_listing};
use crate::locations::Locations;
use crate::paths;

pub struct SkillList {
    /// The folders that the user's own settings add.
    pub added: Vec<String>,
    excluded: Vec<String>,
    file: String,
}

impl SkillList {
    pub fn read(locations: &Locations, folder: &str, problems: &mut Problems) -> Self {
        let config = super::config_folder(locations);
        let mut list = Self { added: Vec::new(), excluded: Vec::new(), file: format!("{config}/settings.json") };
        for base in [config.clone(), format!("{folder}/.pi")] {
            let settings = problems.read_json(&format!("{base}/settings.json"));
            let resolve = |path| paths::resolve_with_home(path, &base, &locations.home);
            for entry in fields::strings(&settings["skills"]) {
                match entry.strip_prefix('-') {
                    Some(path) => list.excluded.extend(resolve(path)),
                    None if base == config && !entry.starts_with(['!', '+']) => list.added.extend(resolve(entry)),
                    None => {}
                }
            }
        }
        list
    }
}

impl Settings for SkillList {
    fn standing(&self, skill: &Candidate) -> Standing {
        let is_off = self.excluded.iter().any(|path| path == skill.manifest || path == paths::parent(skill.manifest));
        if is_off { Standing::Off } else { xml_listing::standing_unless_manual(skill) }
    }

    fn switch_off(&self, skill: &Candidate, is_projects: bool) -> Result<Switch, String> {
        let setting = Setting::JsonItem { keys: vec!["skills".into()], item: json!(format!("-{}", skill.manifest)) };
        Switch::for_every_project(&self.file, setting, is_projects)
    }
}
