//! Texts outside every skill that can lead into one: agents, commands, memory files, hooks, a
//! project's own automation, and the files that those name.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use serde_json::Value;
use walkdir::WalkDir;

use super::SkillFiles;
use super::index::Index;
use super::lookup::Target;
use super::mentions::Style;
use super::resolve::{Hit, Source};
use super::vocabulary::Vocabulary;
use crate::skills::roles::{self, Role};
use crate::skills::{Inventory, settings};
use crate::words::Scope;
use crate::{disk, paths};

const CONFIG_FOLDERS: [&str; 7] = ["agents", "commands", "hooks", "rules", "output-styles", "workflows", "prompts"];
const CONFIG_FILES: [&str; 5] = ["hooks.json", ".claude-plugin/plugin.json", ".mcp.json", "config.toml", STATE_FILE];
const PLUGIN_FOLDERS: [&str; 5] = ["scripts", "bin", "lib", "references", "shared"];
const MEMORY_FILES: [&str; 3] = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];
const PROJECT_FILES: [&str; 4] = ["package.json", "Makefile", "justfile", ".pre-commit-config.yaml"];
const PROJECT_FOLDERS: [&str; 3] = [".github/workflows", ".husky", ".githooks"];
/// Claude Code keeps its MCP servers here, among much that is no business of ours.
const STATE_FILE: &str = ".claude.json";

const MAX_FILES_IN_FOLDER: usize = 5_000;
const MAX_STEPS: usize = 3;

pub struct Outside {
    /// The file, or the one that led to it if its own name is nobody else's business.
    pub path: String,
    is_own_path: bool,
    text: String,
    style: Style,
    /// Skills whose files it may name without naming the skill.
    close_skills: Vec<usize>,
}

impl Outside {
    pub fn hits(&self, index: &Index, vocabulary: &Vocabulary) -> Vec<Hit> {
        let (file, style, close_skills) = (paths::name(&self.path), self.style, &self.close_skills);
        let mut hits = index.hits(&Source { skill: None, file, style, close_skills, vocabulary }, &self.text);
        // Automation names a folder to check, format or skip it, which is no use of its files.
        hits.retain(|hit| style != Style::Automation || matches!(hit.target, Target::File(_)));
        hits.iter_mut().filter(|_| !self.is_own_path).for_each(|hit| hit.line = None);
        hits
    }
}

/// A file to read, with the folder that its variables and relative paths may start from.
struct Wanted {
    path: String,
    base: String,
    close_skills: Vec<usize>,
    /// A hook runs it.
    is_hooked: bool,
    /// The configuration file from which it was reached.
    origin: Option<String>,
}

impl Wanted {
    fn read(&self) -> Option<Outside> {
        static PERMISSION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#""additionalDirectories"\s*:\s*\[[^\]]*\]|"[A-Z]\w*\((?:[^"\\\n]|\\.)*\)""#).unwrap()
        });
        let name = paths::name(&self.path);
        let text = match name {
            STATE_FILE => mcp_servers(&disk::read_json(&self.path).ok()?),
            // Permissions name scripts too, but allowing one does not lead to it.
            _ if settings::FILE_NAMES.contains(&name) => {
                let line_ends = |found: &regex::Captures| found[0].replace(|c| c != '\n', "");
                PERMISSION.replace_all(&disk::read_text(&self.path).ok()?, line_ends).into()
            }
            _ => disk::read_text(&self.path).ok()?,
        };
        let style = match () {
            _ if roles::is_prose(name) => Style::Prose,
            _ if PROJECT_FILES.contains(&name) || PROJECT_FOLDERS.iter().any(|folder| self.path.contains(folder)) => {
                Style::Automation
            }
            _ if !roles::is_script(name) || self.is_hooked || self.path.contains("/hooks/") => Style::Hook,
            _ => Style::Script,
        };
        let origin = self.origin.as_ref().filter(|origin| paths::parent(origin) != paths::parent(&self.path));
        Some(Outside {
            path: origin.unwrap_or(&self.path).clone(),
            is_own_path: origin.is_none(),
            text,
            style,
            close_skills: self.close_skills.clone(),
        })
    }

    /// The documents and scripts that its text may name.
    fn named_by(&self, source: &Outside, home: &str) -> Vec<Self> {
        static PATH: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(?-u)(\$\{?\w+\}?"?/)?([\w~./-]+\.(?:md|sh|py|js|mjs|cjs|ts))\b"#).unwrap());
        let places = |named: regex::Captures| {
            let starts = [paths::parent(&self.path), &self.base, if named.get(1).is_some() { home } else { "" }];
            starts.map(|start| paths::resolve_with_home(&named[2], start, home))
        };
        let paths = PATH.captures_iter(&source.text).take(MAX_FILES_IN_FOLDER).flat_map(places).flatten();
        // A readme that lists a skill's files leads no agent to them.
        let paths = paths.filter(|path| Role::of(paths::name(path)) == Role::Resource);
        paths
            .map(|path| Self {
                path,
                base: self.base.clone(),
                close_skills: Vec::new(),
                is_hooked: source.style == Style::Hook,
                origin: Some(source.path.clone()),
            })
            .collect()
    }
}

fn mcp_servers(state: &Value) -> String {
    let projects = state["projects"].as_object().into_iter().flat_map(|projects| projects.values());
    projects.chain([state]).map(|holder| holder["mcpServers"].to_string()).collect()
}

fn files_under(folder: &str) -> impl Iterator<Item = String> {
    let walk = WalkDir::new(folder).follow_links(true).max_depth(6).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|entry| !entry.file_type().is_dir() || !roles::is_dependency_folder(entry.path()));
    let found = walk.flatten().take(MAX_FILES_IN_FOLDER).map(|entry| paths::of(entry.path()));
    found.filter(move |file| Role::of(paths::below(file, folder).unwrap_or_default()) == Role::Resource)
}

/// In a config folder, a plugin, or a repository of skills.
fn beside_skills(root: &str, is_shipped: bool, inventory: &Inventory) -> Vec<String> {
    let files =
        MEMORY_FILES.iter().chain(&CONFIG_FILES).chain(&settings::FILE_NAMES).map(|name| format!("{root}/{name}"));
    let folders =
        CONFIG_FOLDERS.iter().chain(PLUGIN_FOLDERS.iter().filter(|_| is_shipped)).map(|name| format!("{root}/{name}"));
    // Skills keep what they share in a folder among them, such as `skills/_shared`.
    let among = disk::names_in(format!("{root}/skills")).into_iter().map(|name| format!("{root}/skills/{name}"));
    let shared = among.filter(|path| inventory.locate(path).is_none());
    let found: Vec<String> = folders.chain(shared).filter(|path| Path::new(path).exists()).collect();
    files.chain(found.iter().flat_map(|folder| files_under(folder))).collect()
}

fn in_project(project: &str, has_skills: bool) -> Vec<String> {
    let mut holders = vec![project.to_owned()];
    let mut files: Vec<String> =
        PROJECT_FILES.iter().chain(&[".mcp.json"]).map(|name| format!("{project}/{name}")).collect();
    if has_skills {
        for folder in ["", "/packages", "/apps"].map(|name| format!("{project}{name}")) {
            holders.extend(
                disk::names_in(&folder).into_iter().take(MAX_FILES_IN_FOLDER).map(|name| format!("{folder}/{name}")),
            );
        }
        for folder in PROJECT_FOLDERS {
            files.extend(files_under(&format!("{project}/{folder}")));
        }
    }
    files.extend(holders.iter().flat_map(|holder| MEMORY_FILES.map(|name| format!("{holder}/{name}"))));
    files
}

fn starting_points(inventory: &Inventory, skills: &[SkillFiles]) -> Vec<Wanted> {
    // Each folder to look in, with the skills that are shipped in it as a plugin or repository.
    let mut roots: BTreeMap<&str, Vec<usize>> =
        inventory.configs.iter().map(|config| (config.as_str(), Vec::new())).collect();
    for (at, skill) in skills.iter().enumerate() {
        let holder = paths::parent(skill.installed.root());
        let beside = (paths::name(holder) == "skills").then(|| paths::parent(holder));
        if let Some(root) = skill.installed.plugin_root.as_deref().or(beside) {
            roots
                .entry(root)
                .or_default()
                .extend(matches!(skill.identity.scope, Scope::Plugin | Scope::Other).then_some(at));
        }
    }
    let mut projects: BTreeMap<&str, bool> = inventory.working_folders().map(|folder| (folder, false)).collect();
    let mut wanted = Vec::new();
    let mut add = |files: Vec<String>, base: &str, close_skills: &[usize]| {
        wanted.extend(files.into_iter().map(|path| Wanted {
            path,
            base: base.into(),
            close_skills: close_skills.into(),
            is_hooked: false,
            origin: None,
        }));
    };
    for (root, close_skills) in &roots {
        let owner = paths::name(root).starts_with('.').then(|| paths::parent(root));
        projects.extend(owner.map(|owner| (owner, inventory.locations.home_of(owner) != Some(owner))));
        add(beside_skills(root, !close_skills.is_empty(), inventory), owner.unwrap_or(root), close_skills);
    }
    let home = &inventory.locations.home;
    add(Vec::from_iter((!inventory.configs.is_empty()).then(|| format!("{home}/{STATE_FILE}"))), home, &[]);
    for (project, has_skills) in projects.into_iter().filter(|(project, _)| Path::new(project).is_dir()) {
        add(in_project(project, has_skills), project, &[]);
    }
    wanted
}

pub fn sources(inventory: &Inventory, skills: &[SkillFiles]) -> Vec<Outside> {
    let (mut wanted, mut tried, mut sources) =
        (starting_points(inventory, skills), foldhash::HashSet::default(), Vec::new());
    for _ in 0..=MAX_STEPS {
        wanted.retain(|file| tried.insert(file.path.clone()) && inventory.locate(&file.path).is_none());
        let read =
            |file: &Wanted| file.read().map(|source| (file.named_by(&source, &inventory.locations.home), source));
        let (named, found): (Vec<_>, Vec<_>) = wanted.par_iter().filter_map(read).unzip();
        sources.extend(found);
        wanted = named.into_iter().flatten().collect();
    }
    sources.sort_by(|a, b| a.path.cmp(&b.path));
    sources
}
