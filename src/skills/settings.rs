//! The parts of Claude Code's settings that bear on skills.

use std::collections::BTreeMap;

use serde_json::Value;

const DEFAULT_RETENTION_DAYS: i64 = 30;

pub const FILE_NAMES: [&str; 2] = ["settings.json", "settings.local.json"];

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub enabled_plugins: BTreeMap<String, bool>,
    pub skill_overrides: BTreeMap<String, String>,
    retention_days: Option<i64>,
}

impl Settings {
    /// Takes in one more settings file, which wins over those before it.
    pub fn absorb(&mut self, json: &Value) {
        let entries = |key| json.get(key).and_then(Value::as_object).into_iter().flatten();
        self.enabled_plugins.extend(entries("enabledPlugins").map(|(name, on)| (name.clone(), *on != false)));
        self.skill_overrides
            .extend(entries("skillOverrides").filter_map(|(name, to)| Some((name.clone(), to.as_str()?.into()))));
        self.retention_days = json["cleanupPeriodDays"].as_f64().map(|days| days as i64).or(self.retention_days);
    }

    /// How long Claude Code keeps a transcript.
    pub fn retention_days(&self) -> i64 {
        self.retention_days.unwrap_or(DEFAULT_RETENTION_DAYS).clamp(0, 1_000_000)
    }
}
