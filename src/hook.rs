//! The `SessionEnd` hook in an agent's settings, which keeps history up to date.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::agents::Agent;
use crate::locations::Locations;
use crate::paths;
use crate::settings_file::{self, SettingsFile};

const EVENT: &str = "SessionEnd";

/// The shell keeps the hook silent and successful even after skillstats is uninstalled.
const ARGUMENTS: &str = " hook run >/dev/null 2>&1 || true";

pub struct Hook {
    pub settings: SettingsFile,
    /// What the installed hook runs.
    pub program: Option<String>,
}

/// Each settings file that can hold the hook.
pub fn files(locations: &Locations) -> Vec<(Agent, String)> {
    let of_agent = |agent: Agent| {
        agent.config_folders(locations).into_iter().filter_map(move |config| Some((agent, agent.hook_file(&config)?)))
    };
    Agent::all().flat_map(of_agent).collect()
}

/// Other tools have a `hook run` too, so the program must be skillstats or this very one.
fn our_program(hook: &Value) -> Option<String> {
    let [program]: [String; 1] = shlex::split(hook["command"].as_str()?.strip_suffix(ARGUMENTS)?)?.try_into().ok()?;
    let is_this = || std::env::current_exe().is_ok_and(|this| this == Path::new(&program));
    (paths::name(&program).starts_with(env!("CARGO_PKG_NAME")) || is_this()).then_some(program)
}

impl Hook {
    pub fn read(path: &str) -> Result<Self> {
        let settings = SettingsFile::read(path)?;
        let (hooks, groups) = (&settings.json["hooks"], &settings.json["hooks"][EVENT]);
        if !((hooks.is_null() || hooks.is_object()) && (groups.is_null() || groups.is_array())) {
            return Err(settings_file::refusal(&settings.path, format!("`hooks.{EVENT}` should be a list")));
        }
        let program = groups
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|group| group["hooks"].as_array())
            .flatten()
            .find_map(our_program);
        Ok(Self { settings, program })
    }

    pub fn is_in(path: &str) -> bool {
        Self::read(path).is_ok_and(|hook| hook.program.is_some())
    }

    /// Says whether the file had to change.
    pub fn install(&mut self, program: &str) -> Result<bool> {
        if self.program.as_deref() == Some(program) {
            return Ok(false);
        }
        self.remove_ours()?;
        let group =
            json!({"hooks": [{"type": "command", "command": format!("{}{ARGUMENTS}", shlex::try_quote(program)?)}]});
        self.settings.push(&["hooks", EVENT], group)?;
        self.program = Some(program.into());
        self.settings.save().map(|()| true)
    }

    /// Says whether the file had to change.
    pub fn uninstall(&mut self) -> Result<bool> {
        if self.program.take().is_none() {
            return Ok(false);
        }
        self.remove_ours()?;
        self.settings.remove_if_empty(&["hooks", EVENT])?;
        self.settings.remove_if_empty(&["hooks"])?;
        self.settings.save().map(|()| true)
    }

    /// From the end, so that the numbers of those still to go stay the same.
    fn remove_ours(&mut self) -> Result<()> {
        let groups = self.settings.json["hooks"][EVENT].as_array().cloned().unwrap_or_default();
        for (group, hooks) in
            groups.iter().enumerate().rev().filter_map(|(at, group)| Some((at.to_string(), group["hooks"].as_array()?)))
        {
            let ours: Vec<usize> = (0..hooks.len()).rev().filter(|at| our_program(&hooks[*at]).is_some()).collect();
            if !ours.is_empty() && ours.len() == hooks.len() {
                self.settings.remove(&["hooks", EVENT, &group])?;
            } else {
                ours.iter()
                    .try_for_each(|at| self.settings.remove(&["hooks", EVENT, &group, "hooks", &at.to_string()]))?;
            }
        }
        Ok(())
    }
}
