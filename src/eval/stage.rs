//! Sets the client up for a run, in a temporary folder.
//!
//! The user's own settings would widen what may run, so the client is told not to read them. That
//! also drops the user's skills, plugins and sign-in, which are handed back here.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::subjects::{Subject, Subjects};
use crate::agents::Agent;
use crate::agents::client::{Plugin, Problems, Standing};
use crate::skills::listing;
use crate::words::Scope;
use crate::{disk, paths};

/// These change nothing.
const SAFE_TOOLS: [&str; 4] = ["Skill", "Read", "Glob", "Grep"];

pub struct Stage {
    pub arguments: Vec<OsString>,
    folder: TempDir,
}

fn tool_of(rule: &str) -> &str {
    rule.split('(').next().unwrap_or_default().trim()
}

/// A folder is linked, so that a large one costs nothing. A file is copied.
fn bring(source: &str, target: &Path) -> io::Result<()> {
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    if !Path::new(source).is_dir() {
        return if Path::new(source).is_file() { fs::copy(source, target).map(drop) } else { Ok(()) };
    }
    #[cfg(unix)]
    return std::os::unix::fs::symlink(source, target);
    #[cfg(windows)]
    return junction::create(source.replace('/', "\\"), target);
}

/// The client takes no part of a plugin from outside its folder, so this is a true copy.
fn copy_without(source: &str, target: &Path, left_out: &[&str]) -> io::Result<()> {
    let is_kept = |entry: &walkdir::DirEntry| {
        let path = paths::of(entry.path());
        !left_out.contains(&path.as_str()) && !matches!(paths::name(&path), ".git" | "node_modules" | "target")
    };
    for entry in walkdir::WalkDir::new(source).follow_links(true).into_iter().filter_entry(is_kept).flatten() {
        if let Some(relative) = entry.path().strip_prefix(source).ok().filter(|_| entry.file_type().is_file()) {
            bring(&paths::of(entry.path()), &target.join(relative))?;
        }
    }
    Ok(())
}

impl Stage {
    /// `switched_off` is empty but for a baseline.
    pub fn new(subjects: &Subjects, extra_tools: &[String], switched_off: &[Subject]) -> Result<Self> {
        let mut stage =
            Self { arguments: Vec::new(), folder: tempfile::tempdir().context("cannot make a temporary folder")? };
        let (inventory, available) = (&subjects.inventory, subjects.available());
        let own_settings =
            Agent::DEFAULT.settings(inventory.locations(), &inventory.locations().working, &mut Problems::default());
        let is_on = |(identity, installed): &Subject| {
            subjects.is_named(installed)
                || own_settings.standing(&listing::candidate(identity, installed)) != Standing::Off
        };
        let given: Vec<Subject> = available.into_iter().filter(is_on).collect();
        let allowed: Vec<&str> = SAFE_TOOLS.into_iter().chain(extra_tools.iter().map(String::as_str)).collect();
        refuse_wider_rules(subjects, &given, &allowed)?;
        stage.add_skills(subjects, &given, switched_off)?;
        stage.add_plugins(&given, switched_off).context("cannot copy a plugin for the baseline")?;
        stage.add_settings(subjects, &given, switched_off)?;
        let mut tools: Vec<&str> = allowed.iter().map(|rule| tool_of(rule)).collect();
        tools.dedup();
        // Only this stops a skill's `allowed-tools`, and the project's rules, from allowing more.
        let policy = json!({"allowManagedPermissionRulesOnly": true, "permissions": {"allow": allowed}});
        stage.add("--tools", tools.join(","));
        stage.add("--allowedTools", allowed.join(","));
        stage.add("--managed-settings", policy.to_string());
        stage.add("--permission-mode", "dontAsk");
        stage.add("--setting-sources", "project");
        Ok(stage)
    }

    fn add(&mut self, option: &str, value: impl Into<OsString>) {
        self.arguments.extend([option.into(), value.into()]);
    }

    fn add_skills(&mut self, subjects: &Subjects, given: &[Subject], switched_off: &[Subject]) -> Result<()> {
        let (added, inventory) = (self.folder.path().join("added"), &subjects.inventory);
        let is_found_anyway = |(identity, installed): &Subject| {
            installed.agents.contains(Agent::DEFAULT)
                && (identity.project.is_some() || identity.scope == Scope::Managed)
        };
        let is_off = |skill: &Subject| switched_off.iter().any(|(off, _)| off.id == skill.0.id);
        for (identity, installed) in
            given.iter().filter(|skill| skill.1.plugin.is_none() && !is_found_anyway(skill) && !is_off(skill))
        {
            let mut rivals = inventory
                .installed()
                .filter(|(other, own)| other.name == identity.name && is_found_anyway(&(other, own)));
            if let Some((_, rival)) = rivals.next().filter(|_| subjects.is_named(installed)) {
                bail!(
                    "the client would take {} in place of {}; run eval from another folder",
                    rival.root(),
                    installed.root()
                );
            }
            let place = match installed.is_command {
                true => format!("commands/{}.md", identity.name.replace(':', "/")),
                false => format!("skills/{}", identity.name),
            };
            let target = added.join(".claude").join(place);
            ensure!(
                !target.exists() || !subjects.is_named(installed),
                "two skills are called {}; give --skills one of them",
                identity.name
            );
            if !target.exists() {
                bring(&installed.real_root, &target)
                    .with_context(|| format!("cannot hand {} to the client", identity.name))?;
            }
        }
        let config = &Agent::DEFAULT.config_folders(inventory.locations())[0];
        bring(&format!("{config}/agents"), &added.join(".claude/agents"))?;
        self.add("--add-dir", added);
        Ok(())
    }

    fn add_plugins(&mut self, given: &[Subject], switched_off: &[Subject]) -> io::Result<()> {
        // Those that were pointed out come first, and win.
        let mut plugins: BTreeMap<&str, &Plugin> = BTreeMap::new();
        for plugin in given.iter().filter_map(|(_, installed)| installed.plugin.as_deref()) {
            plugins.entry(&plugin.prefix).or_insert(plugin);
        }
        for (at, plugin) in plugins.into_values().enumerate() {
            let off = switched_off.iter().map(|(_, own)| if own.is_command { &own.manifest } else { own.root() });
            let off: Vec<&str> = off.filter(|path| paths::below(path, &plugin.root).is_some()).collect();
            if off.is_empty() {
                self.add("--plugin-dir", &plugin.root);
            } else if !off.contains(&plugin.root.as_str()) {
                // No setting switches off one skill of a plugin.
                let copy = self.folder.path().join(format!("plugins/{at}")).join(paths::name(&plugin.prefix));
                copy_without(&plugin.root, &copy, &off)?;
                self.add("--plugin-dir", copy);
            }
        }
        Ok(())
    }

    /// They go in a file, since they may hold a key.
    fn add_settings(&mut self, subjects: &Subjects, given: &[Subject], switched_off: &[Subject]) -> Result<()> {
        let inventory = &subjects.inventory;
        let own = format!("{}/settings.json", Agent::DEFAULT.config_folders(inventory.locations())[0]);
        let mut settings = json!({"permissions": {}, "sandbox": {}, "skillOverrides": {}});
        let read = disk::read_json(&own).with_context(|| format!("cannot read {own}"))?;
        for (key, value) in read.as_object().into_iter().flatten().filter(|(key, _)| *key != "hooks") {
            if value.is_object() || settings[key].is_null() {
                settings[key] = value.clone();
            }
        }
        settings["permissions"] = json!({"deny": disk::items(&settings["permissions"]["deny"])});
        settings["sandbox"]["autoAllowBashIfSandboxed"] = false.into();
        settings["disableAllHooks"] = true.into();
        // The installed copies must not load beside those that are handed over.
        settings["enabledPlugins"] =
            inventory.plugins.iter().map(|(_, plugin)| (plugin.key(), Value::from(false))).collect();
        for (identity, _) in given.iter().filter(|(_, installed)| subjects.is_named(installed)) {
            settings["skillOverrides"][&identity.name] = "on".into();
        }
        switched_off.iter().for_each(|(identity, _)| settings["skillOverrides"][&identity.name] = "off".into());
        let file = self.folder.path().join("settings.json");
        disk::write_privately(&file, settings.to_string().as_bytes())?;
        self.add("--settings", file);
        Ok(())
    }
}

/// Where an organisation has settings of its own, the client drops our policy, and other rules count again.
fn refuse_wider_rules(subjects: &Subjects, given: &[Subject], allowed: &[&str]) -> Result<()> {
    let locations = subjects.inventory.locations();
    if !Agent::DEFAULT.settings(locations, &locations.working, &mut Problems::default()).is_managed() {
        return Ok(());
    }
    let project_file = format!("{}/.claude/settings.json", locations.working);
    let project = disk::read_json(&project_file).unwrap_or_default();
    let of_skills =
        given.iter().filter_map(|(_, own)| Some((&own.manifest, own.document().fields.get("allowed-tools")?)));
    let rule = regex::Regex::new(r"\w+(?:\([^)]*\))?")?;
    for (file, rules) in of_skills.chain([(&project_file, &project["permissions"]["allow"])]) {
        for rule in disk::items(rules)
            .iter()
            .filter_map(Value::as_str)
            .flat_map(|rules| rule.find_iter(rules))
            .map(|rule| rule.as_str())
        {
            let is_narrowed =
                allowed.iter().any(|own| tool_of(own) == tool_of(rule)) && !allowed.contains(&tool_of(rule));
            ensure!(
                !is_narrowed || allowed.contains(&rule),
                "{file} allows {rule}, and under your organisation's settings the client would honour that. Remove it, or name it with --allow-tool"
            );
        }
    }
    Ok(())
}
