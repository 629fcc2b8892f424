//! The `SessionEnd` hook in an agent's settings, which keeps history up to date.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::agents::Agent;
use crate::locations::Locations;
use crate::settings_file::{self, SettingsFile};
use crate::{disk, paths};

const EVENT: &str = "SessionEnd";

const ARGUMENTS: [&str; 2] = ["hook", "run"];
/// skillstats 0.1 wrote a command for a POSIX shell.
const SHELL_ARGUMENTS: &str = " hook run >/dev/null 2>&1 || true";
/// The folders in which `npx`, `uvx` and their like keep a program for as long as they please.
const CACHES: [&str; 5] = ["_npx", "dlx", "bunx-", "archive-v", "environments-v"];

pub struct Hook {
    pub settings: SettingsFile,
    pub installed: Option<Invocation>,
}

/// A program with its arguments, which the client starts with no shell.
#[derive(Clone, PartialEq)]
pub struct Invocation {
    pub program: String,
    /// What follows `hook run`.
    pub options: Vec<String>,
    needs_shell: bool,
}

impl Invocation {
    pub fn new(program: String, options: Vec<String>) -> Self {
        Self { program, options, needs_shell: false }
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().skip_while(|word| *word != name).nth(1).map(String::as_str)
    }
}

/// This program, by a path that lasts. One that runs from a cache is copied to the data folder.
pub fn lasting_program(locations: &Locations) -> Result<String> {
    let this = paths::of(&std::env::current_exe()?);
    if !this.split('/').any(|folder| CACHES.iter().any(|cache| folder.starts_with(cache))) {
        return Ok(this);
    }
    let (folder, name) = (locations.data.join("bin"), format!("skillstats{}", std::env::consts::EXE_SUFFIX));
    let copy = || -> Result<()> {
        disk::create_private_folder(&locations.data)?;
        disk::create_private_folder(&folder)?;
        // A hook may be running the old copy just now, so the new one takes its place in one step.
        let draft = disk::private_draft(&folder)?.into_temp_path();
        std::fs::copy(&this, &draft)?;
        Ok(draft.persist(folder.join(&name))?)
    };
    copy().with_context(|| format!("cannot copy skillstats out of its cache, to {}", folder.display()))?;
    Ok(paths::of(&folder.join(name)))
}

/// Each settings file that can hold the hook.
pub fn files(locations: &Locations) -> Vec<(Agent, String)> {
    let of_agent = |agent: Agent| {
        agent.config_folders(locations).into_iter().filter_map(move |config| Some((agent, agent.hook_file(&config)?)))
    };
    Agent::all().flat_map(of_agent).collect()
}

/// Other tools have a `hook run` too, so the program must be skillstats or this very one.
fn ours(hook: &Value) -> Option<Invocation> {
    let command = hook["command"].as_str()?;
    let invocation = match hook["args"].as_array() {
        Some(words) => {
            let options = words.split_at_checked(ARGUMENTS.len()).filter(|(start, _)| *start == ARGUMENTS)?.1;
            Invocation::new(command.into(), options.iter().filter_map(Value::as_str).map(Into::into).collect())
        }
        None => {
            let [program] = shlex::split(command.strip_suffix(SHELL_ARGUMENTS)?)?.try_into().ok()?;
            Invocation { program, options: Vec::new(), needs_shell: true }
        }
    };
    let is_this = || std::env::current_exe().is_ok_and(|this| this == Path::new(&invocation.program));
    (paths::name(&invocation.program).starts_with(env!("CARGO_PKG_NAME")) || is_this()).then_some(invocation)
}

impl Hook {
    pub fn read(path: &str) -> Result<Self> {
        let settings = SettingsFile::read(path)?;
        let (hooks, groups) = (&settings.json["hooks"], &settings.json["hooks"][EVENT]);
        if !((hooks.is_null() || hooks.is_object()) && (groups.is_null() || groups.is_array())) {
            return Err(settings_file::refusal(&settings.path, format!("`hooks.{EVENT}` should be a list")));
        }
        let installed = groups
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|group| group["hooks"].as_array())
            .flatten()
            .find_map(ours);
        Ok(Self { settings, installed })
    }

    pub fn is_in(path: &str) -> bool {
        Self::read(path).is_ok_and(|hook| hook.installed.is_some() || hook.comes_with_plugin())
    }

    pub fn comes_with_plugin(&self) -> bool {
        let mut plugins = self.settings.json["enabledPlugins"].as_object().into_iter().flatten();
        plugins.any(|(key, is_on)| key.split('@').next() == Some(env!("CARGO_PKG_NAME")) && *is_on == true)
    }

    /// Says whether the file had to change.
    pub fn install(&mut self, invocation: Invocation) -> Result<bool> {
        if self.installed.as_ref() == Some(&invocation) {
            return Ok(false);
        }
        self.remove_ours()?;
        let words: Vec<&str> = ARGUMENTS.into_iter().chain(invocation.options.iter().map(String::as_str)).collect();
        let group = json!({"hooks": [{"type": "command", "command": invocation.program, "args": words}]});
        self.settings.push(&["hooks", EVENT], group)?;
        self.installed = Some(invocation);
        self.settings.save().map(|()| true)
    }

    /// Says whether the file had to change.
    pub fn uninstall(&mut self) -> Result<bool> {
        if self.installed.take().is_none() {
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
            let own: Vec<usize> = (0..hooks.len()).rev().filter(|at| ours(&hooks[*at]).is_some()).collect();
            if !own.is_empty() && own.len() == hooks.len() {
                self.settings.remove(&["hooks", EVENT, &group])?;
            } else {
                own.iter()
                    .try_for_each(|at| self.settings.remove(&["hooks", EVENT, &group, "hooks", &at.to_string()]))?;
            }
        }
        Ok(())
    }
}
