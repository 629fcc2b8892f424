//! Claude Code's settings, in the layers that it reads.

use serde_json::Value;

use super::places;
use crate::agents::client::{Budget, Candidate, Problems, Setting, Settings, Standing, Switch};
use crate::locations::Locations;
use crate::{disk, paths};

const RETENTION_DAYS: i64 = 30;
const DESCRIPTION_CHARS: usize = 1536;
const LISTING_SHARE: f64 = 0.01;
const BUDGET_VARIABLE: &str = "SLASH_COMMAND_TOOL_CHAR_BUDGET";

struct Layer {
    file: String,
    json: Value,
}

pub struct Layers {
    /// The first that has a setting wins.
    layers: Vec<Layer>,
    folder: String,
    configs: Vec<String>,
    budget_in_environment: Option<u64>,
}

impl Layers {
    pub fn read(locations: &Locations, folder: &str, problems: &mut Problems) -> Self {
        let (managed, configs) = (places::managed_folder(locations), places::config_folders(locations));
        let drop_ins = disk::names_in(format!("{managed}/managed-settings.d"))
            .into_iter()
            .rev()
            .filter(|name| name.ends_with(".json"));
        let mut files: Vec<String> = drop_ins.map(|name| format!("{managed}/managed-settings.d/{name}")).collect();
        files.push(format!("{managed}/managed-settings.json"));
        files.extend(["settings.local.json", "settings.json"].map(|name| format!("{folder}/.claude/{name}")));
        files.extend(configs.iter().map(|config| format!("{config}/settings.json")));
        Self {
            layers: files.into_iter().map(|file| Layer { json: problems.read_json(&file), file }).collect(),
            folder: folder.into(),
            configs,
            budget_in_environment: locations.variable(BUDGET_VARIABLE).and_then(|chars| chars.parse().ok()),
        }
    }

    /// The layer that decides a setting, and its value there.
    fn deciding(&self, keys: &[&str]) -> Option<(&Layer, &Value)> {
        self.layers
            .iter()
            .find_map(|layer| Some((layer, keys.iter().try_fold(&layer.json, |json, key| json.get(key))?)))
    }

    fn value(&self, keys: &[&str]) -> &Value {
        self.deciding(keys).map_or(&Value::Null, |(_, value)| value)
    }
}

impl Settings for Layers {
    fn standing(&self, skill: &Candidate) -> Standing {
        let setting = match skill.plugin {
            // `skillOverrides` has no effect on a plugin's skills.
            Some(plugin) => {
                let is_here = plugin.projects.is_empty()
                    || plugin.projects.iter().any(|project| paths::below(&self.folder, project).is_some());
                let is_on = self
                    .deciding(&["enabledPlugins", &plugin.key()])
                    .map_or(plugin.is_on_by_default, |(_, on)| *on != false);
                if is_here && is_on { "on" } else { "off" }
            }
            None => self.value(&["skillOverrides", skill.name]).as_str().unwrap_or("on"),
        };
        let name_only = "- \n".len() + skill.name.chars().count();
        let description =
            || skill.document.listed_description().chars().count().min(self.description_limit().unwrap_or(usize::MAX));
        match setting {
            "off" => Standing::Off,
            "user-invocable-only" => Standing::Hidden,
            _ if skill.document.flag("disable-model-invocation") == Some(true) => Standing::Hidden,
            // Any other skill is described by the start of its text.
            _ if skill.plugin.is_some() && skill.document.description().or(skill.document.when_to_use()).is_none() => {
                Standing::Hidden
            }
            "name-only" => Standing::Listed(name_only),
            _ => Standing::Listed(name_only + ": ".len() + description()),
        }
    }

    fn switch_off(&self, skill: &Candidate, is_projects: bool) -> Result<Switch, String> {
        let (section, key, value) = match skill.plugin {
            Some(plugin) => ("enabledPlugins", plugin.key(), false.into()),
            None => ("skillOverrides", skill.name.into(), "user-invocable-only".into()),
        };
        let config = self
            .configs
            .iter()
            .find(|config| paths::below(skill.manifest, config).is_some())
            .unwrap_or(&self.configs[0]);
        let (user, local) = (format!("{config}/settings.json"), format!("{}/.claude/settings.local.json", self.folder));
        let file = match self.deciding(&[section, &key]).map(|(layer, _)| &layer.file) {
            Some(file) if file.contains("/managed-settings.") => {
                return Err("your organisation's settings keep it on".into());
            }
            Some(file) if *file != user && paths::parent(file) == paths::parent(&local) => local,
            _ if is_projects => local,
            _ => user,
        };
        Ok(Switch { file, setting: Setting::Json { keys: vec![section.into(), key], value } })
    }

    fn retention_days(&self) -> Option<i64> {
        Some(self.value(&["cleanupPeriodDays"]).as_f64().map_or(RETENTION_DAYS, |days| days as i64).clamp(0, 1_000_000))
    }

    fn listing_budget(&self) -> Option<Budget> {
        let in_settings = self.value(&["env", BUDGET_VARIABLE]);
        let chars = in_settings.as_u64().or_else(|| in_settings.as_str()?.parse().ok()).or(self.budget_in_environment);
        let share = self.value(&["skillListingBudgetFraction"]).as_f64().filter(|share| *share > 0.0);
        Some(
            chars
                .filter(|chars| *chars > 0)
                .map_or(Budget::ShareOfWindow(share.unwrap_or(LISTING_SHARE)), Budget::Chars),
        )
    }

    fn description_limit(&self) -> Option<usize> {
        Some(self.value(&["skillListingMaxDescChars"]).as_f64().map_or(DESCRIPTION_CHARS, |chars| chars as usize))
    }

    fn is_managed(&self) -> bool {
        self.layers.iter().any(|layer| layer.file.contains("/managed-settings.") && !layer.json.is_null())
    }

    fn hooks_disabled_by(&self) -> Option<&str> {
        self.deciding(&["disableAllHooks"]).filter(|(_, value)| **value == true).map(|(layer, _)| layer.file.as_str())
    }
}
