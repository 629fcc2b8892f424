//! What lies outside every skill and can lead into one: agents, commands, memory, hooks, symbolic
//! links, a project's own automation, and the files that those name.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use walkdir::WalkDir;

use super::layout::Layout;
use super::path_words::{self, Style};
use super::roles::{MEMORY_FILES, Role};
use super::{Identity, Installed, Inventory, linked};
use crate::agents::Agent;
use crate::words::Scope;
use crate::{disk, file_kinds, paths};

const CONFIG_FOLDERS: [&str; 7] = ["agents", "commands", "hooks", "rules", "output-styles", "workflows", "prompts"];
const PLUGIN_FOLDERS: [&str; 5] = ["scripts", "bin", "lib", "references", "shared"];
const PROJECT_FILES: [&str; 9] = [
    "package.json",
    "Makefile",
    "justfile",
    "Taskfile.yml",
    ".pre-commit-config.yaml",
    ".gitlab-ci.yml",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    "Jenkinsfile",
];
const PROJECT_FOLDERS: [&str; 4] = [".github/workflows", ".circleci", ".husky", ".githooks"];
/// People link commands into these, though a hook or cron job may not have them on its `PATH`.
const COMMAND_FOLDERS: [&str; 2] = ["bin", ".local/bin"];

const MAX_FILES_IN_FOLDER: usize = 5_000;
const MAX_STEPS: usize = 3;

#[derive(Default)]
pub struct Surroundings {
    pub texts: Vec<OutsideText>,
    pub links: Vec<OutsideLink>,
    /// Each file or folder that could not be read, with the checkout that it belongs to.
    pub unreadable: Vec<(String, Option<String>)>,
}

pub struct OutsideText {
    pub path: String,
    pub text: String,
    pub style: Style,
    /// The skills whose files it may name without naming the skill, by position.
    pub close_skills: Vec<usize>,
    /// `None` for the user's own configuration, which holds in every project.
    pub checkout: Option<String>,
    /// The configuration file that led to it.
    origin: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct OutsideLink {
    pub path: String,
    pub target: String,
}

impl OutsideText {
    /// A file that configuration only leads to is shown as that configuration: its own name may be private.
    pub fn shown_path(&self) -> &str {
        self.origin.as_ref().filter(|origin| paths::parent(origin) != paths::parent(&self.path)).unwrap_or(&self.path)
    }

    /// Permissions name scripts too, but allowing one does not lead to it.
    pub fn without_permissions(&self) -> Cow<'_, str> {
        static PERMISSION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#""additionalDirectories"\s*:\s*\[[^\]]*\]|"[A-Z]\w*\((?:[^"\\\n]|\\.)*\)""#).unwrap()
        });
        if !settings_files().any(|file| file == paths::name(&self.path)) {
            return self.text.as_str().into();
        }
        PERMISSION.replace_all(&self.text, |found: &regex::Captures| found[0].replace(|c| c != '\n', ""))
    }
}

fn settings_files() -> impl Iterator<Item = &'static str> {
    Agent::all().flat_map(|agent| agent.facts().settings_files).copied()
}

/// A folder of configuration: the user's, a project's, a plugin, or a checkout of skills.
#[derive(Default)]
struct Root<'a> {
    /// The skills that are shipped in it.
    close_skills: Vec<usize>,
    checkout: Option<&'a str>,
    is_config: bool,
    is_project: bool,
}

/// A file to read, with the folder that its variables and relative paths may start from.
#[derive(Clone)]
struct Wanted<'a> {
    path: String,
    base: &'a str,
    root: &'a Root<'a>,
    /// A hook runs it.
    is_hooked: bool,
    origin: Option<String>,
}

/// The files, links and unreadable places found in one root.
#[derive(Default)]
struct Listed {
    files: Vec<String>,
    links: Vec<OutsideLink>,
    unreadable: Vec<String>,
}

impl Surroundings {
    /// `skills` are the installed skill folders, each with its checkout.
    pub fn read(inventory: &Inventory, skills: &[(&Identity, &Installed, Option<&str>)]) -> Self {
        let (roots, home) = (roots(inventory, skills), inventory.locations().home.as_str());
        let listed: Vec<_> =
            roots.par_iter().map(|(folder, root)| (*folder, root, root.list(folder, inventory))).collect();
        let (mut all, mut wanted) = (Self::default(), Vec::new());
        for (folder, root, listed) in listed {
            let base = if paths::name(folder).starts_with('.') { paths::parent(folder) } else { folder };
            wanted.extend(listed.files.into_iter().map(|path| Wanted {
                path,
                base,
                root,
                is_hooked: false,
                origin: None,
            }));
            all.links.extend(listed.links);
            all.unreadable.extend(listed.unreadable.into_iter().map(|path| (path, root.checkout.map(Into::into))));
        }
        let everywhere = Root::default();
        for folder in folders_above(inventory) {
            wanted.extend(MEMORY_FILES.map(|name| {
                let path = format!("{folder}/{name}");
                Wanted { origin: Some(path.clone()), path, base: folder, root: &everywhere, is_hooked: false }
            }));
        }
        let mut tried = foldhash::HashSet::default();
        for _ in 0..=MAX_STEPS {
            wanted.retain(|file| tried.insert(file.path.clone()) && inventory.locate(&file.path).is_none());
            let read =
                |file: &Wanted<'_>| Some(file.read().transpose()?.map(|text| (file.named_by(&text, home), text)));
            let outcomes: Vec<_> = wanted.par_iter().map(read).collect();
            let mut next = Vec::new();
            for (file, outcome) in wanted.iter().zip(outcomes) {
                match outcome {
                    Some(Ok((named, text))) => {
                        let (is_hooked, origin) = (text.style == Style::Hook, Some(text.shown_path().to_owned()));
                        next.extend(named.into_iter().map(|path| Wanted {
                            path,
                            is_hooked,
                            origin: origin.clone(),
                            ..*file
                        }));
                        all.texts.push(text);
                    }
                    Some(Err(_)) => all.unreadable.push((file.path.clone(), file.root.checkout.map(Into::into))),
                    None => {}
                }
            }
            wanted = next;
        }
        let mixed = Agent::all()
            .filter(|_| !inventory.configs.is_empty())
            .filter_map(|agent| agent.mixed_settings(inventory.locations()));
        for (path, text) in mixed {
            match text {
                Ok(text) => all.texts.push(OutsideText {
                    path,
                    text,
                    style: Style::Hook,
                    close_skills: Vec::new(),
                    checkout: None,
                    origin: None,
                }),
                Err(_) => all.unreadable.push((path, None)),
            }
        }
        all.links.extend(linked_commands(inventory));
        all.links.retain(|link| inventory.locate(&link.target).is_some());
        all.links.sort_unstable();
        all.links.dedup();
        all.texts.sort_by(|a, b| a.path.cmp(&b.path));
        all
    }
}

/// Agents also read memory files above a checkout, as far as the home folder.
fn folders_above(inventory: &Inventory) -> BTreeSet<&str> {
    let (locations, working) = (inventory.locations(), &inventory.working_folders);
    let mut above = BTreeSet::new();
    for folder in working {
        for ancestor in paths::ancestors(folder).skip(1).take_while(|ancestor| !working.contains(*ancestor)) {
            let is_a_home = locations.home_of(ancestor) == Some(ancestor);
            above.extend((!is_a_home || ancestor == locations.home).then_some(ancestor));
            if is_a_home {
                break;
            }
        }
    }
    above
}

fn roots<'a>(
    inventory: &'a Inventory,
    skills: &[(&'a Identity, &'a Installed, Option<&'a str>)],
) -> BTreeMap<&'a str, Root<'a>> {
    let mut roots: BTreeMap<&str, Root> = BTreeMap::new();
    for folder in &inventory.working_folders {
        roots.insert(folder, Root { checkout: Some(folder), ..Root::default() });
    }
    for config in &inventory.configs {
        let checkout = roots.get_mut(paths::parent(config)).and_then(|owner| {
            owner.is_project = true;
            owner.checkout
        });
        roots.insert(config, Root { is_config: true, checkout, ..Root::default() });
    }
    for (_, plugin) in &inventory.plugins {
        roots.entry(&plugin.root).or_default().is_config = true;
    }
    for (at, (identity, installed, checkout)) in skills.iter().enumerate() {
        let holder = paths::parent(installed.root());
        let beside = (paths::name(holder) == "skills").then(|| paths::parent(holder));
        let is_shipped = matches!(identity.scope, Scope::Plugin | Scope::Other);
        if let Some(folder) = installed.plugin.as_ref().map(|plugin| plugin.root.as_str()).or(beside) {
            let root = roots.entry(folder).or_insert_with(|| Root { checkout: *checkout, ..Root::default() });
            root.close_skills.extend(is_shipped.then_some(at));
            root.is_config = true;
        }
        // Each folder from the skill up to its checkout may have memory files, agents and commands.
        let above = paths::ancestors(paths::parent(&installed.real_root));
        for folder in above.take_while(|folder| checkout.is_some_and(|top| paths::below(folder, top).is_some())) {
            let root = roots.entry(folder).or_insert_with(|| Root { checkout: *checkout, ..Root::default() });
            root.is_project |= Some(folder) == *checkout;
            root.is_config |= Some(folder) == *checkout && is_shipped;
        }
    }
    roots
}

impl Root<'_> {
    fn list(&self, folder: &str, inventory: &Inventory) -> Listed {
        let mut listed = Listed::default();
        let names: BTreeSet<String> = listed.names_in(folder).into_iter().collect();
        // Listing a folder once is quicker than trying each name that it might have.
        let present = |wanted: &[&str]| -> Vec<String> {
            let wanted = wanted.iter().filter(|name| names.contains(name.split('/').next().unwrap_or_default()));
            wanted.map(|name| format!("{folder}/{name}")).collect()
        };
        let mut folders = Vec::new();
        listed.files.extend([present(&MEMORY_FILES), present(&PROJECT_FILES), present(&[".mcp.json"])].concat());
        if self.is_config {
            listed.files.extend(present(&settings_files().collect::<Vec<_>>()));
            // A repository may keep variants beside each other, as in `commands-fr`.
            let is_config = |name: &&String| {
                CONFIG_FOLDERS.iter().any(|known| name.split('-').next() == Some(known) || name == known)
            };
            folders.extend(names.iter().filter(is_config).map(|name| format!("{folder}/{name}")));
            folders.extend(present(if self.close_skills.is_empty() { &[] } else { &PLUGIN_FOLDERS }));
            // Skills keep what they share in a folder among them, such as `skills/_shared`.
            let among =
                disk::names_in(format!("{folder}/skills")).into_iter().map(|name| format!("{folder}/skills/{name}"));
            folders.extend(among.filter(|path| inventory.locate(path).is_none()));
            let links = names.iter().map(|name| format!("{folder}/{name}")).filter(|path| Path::new(path).is_symlink());
            links.for_each(|path| listed.add_link(path));
        }
        let is_own = |agent: &Agent| {
            agent.facts().project_folders.first() == Some(&paths::name(folder))
                || inventory.layout.configs.iter().any(|(owner, config)| owner == agent && config == folder)
        };
        folders.extend(Agent::all().filter(is_own).flat_map(|agent| agent.instruction_folders(folder)));
        if self.is_project {
            folders.extend(present(&PROJECT_FOLDERS));
            let configs = present(&Layout::agent_folder_names().collect::<Vec<_>>());
            for config in configs.iter().filter(|config| !inventory.configs.contains(*config)) {
                let Listed { files, links, unreadable } =
                    Root { is_config: true, ..Root::default() }.list(config, inventory);
                listed.files.extend(files);
                listed.links.extend(links);
                listed.unreadable.extend(unreadable);
            }
            let packages = present(&["packages", "apps"])
                .into_iter()
                .flat_map(|holder| disk::names_in(&holder).into_iter().map(move |name| format!("{holder}/{name}")));
            let holders = names.iter().map(|name| format!("{folder}/{name}")).chain(packages).take(MAX_FILES_IN_FOLDER);
            // A config folder is listed by itself.
            let is_new = |holder: &String| paths::name(holder) != ".git" && !configs.contains(holder);
            let holders = holders.filter(|holder| is_new(holder) && Path::new(holder).is_dir());
            listed.files.extend(holders.flat_map(|holder| MEMORY_FILES.map(|name| format!("{holder}/{name}"))));
        }
        folders.iter().for_each(|folder| listed.add_all_under(folder, inventory));
        listed
    }
}

impl Listed {
    fn names_in(&mut self, folder: &str) -> Vec<String> {
        disk::try_names_in(folder).unwrap_or_else(|error| {
            self.unreadable.extend((!disk::is_absent(&error)).then(|| folder.into()));
            Vec::new()
        })
    }

    fn add_link(&mut self, path: String) {
        self.links.extend(paths::real(&path).map(|target| OutsideLink { path, target }));
    }

    fn add_all_under(&mut self, folder: &str, inventory: &Inventory) {
        let walk = WalkDir::new(folder).follow_links(true).max_depth(6).sort_by_file_name().into_iter();
        let walk = walk.filter_entry(|entry| {
            let is_skill = || !entry.path_is_symlink() && inventory.locate(&paths::of(entry.path())).is_some();
            !entry.file_type().is_dir() || !(file_kinds::is_dependency_folder(entry.path()) || is_skill())
        });
        for (count, entry) in walk.enumerate() {
            match entry {
                _ if count == MAX_FILES_IN_FOLDER => return self.unreadable.push(folder.into()),
                Ok(entry) => {
                    let path = paths::of(entry.path());
                    if entry.path_is_symlink() {
                        self.add_link(path.clone());
                    }
                    let role = Role::of(paths::below(&path, folder).unwrap_or_default());
                    // A scheduled task is a `SKILL.md` too. One among the skills is a skill that does not load.
                    let is_task = role == Role::Instructions && paths::name(paths::parent(folder)) != "skills";
                    if entry.file_type().is_file() && (is_task || matches!(role, Role::Resource | Role::EntryPoint)) {
                        self.files.push(path);
                    }
                }
                Err(error) if error.io_error().is_none_or(disk::is_absent) => {}
                Err(error) => self.unreadable.push(error.path().map_or(folder.into(), paths::of)),
            }
        }
    }
}

impl Wanted<'_> {
    fn read(&self) -> std::io::Result<Option<OutsideText>> {
        let name = paths::name(&self.path);
        let metadata = match Path::new(&self.path).metadata() {
            Ok(metadata) => metadata,
            // A name that a text only might have meant is no gap in the evidence.
            Err(error) if disk::is_absent(&error) || self.origin.is_some() => return Ok(None),
            Err(error) => return Err(error),
        };
        if !metadata.is_file() || file_kinds::is_binary(name) || file_kinds::is_secret(name) {
            return Ok(None);
        }
        let text = disk::read_regular_file(&self.path, metadata.len())?;
        let style = match () {
            _ if file_kinds::is_prose(name) => Style::Prose,
            _ if PROJECT_FILES.contains(&name) || PROJECT_FOLDERS.iter().any(|folder| self.path.contains(folder)) => {
                Style::Automation
            }
            _ if !file_kinds::is_script(name) || self.is_hooked || self.path.contains("/hooks/") => Style::Hook,
            _ => Style::Script,
        };
        Ok(Some(OutsideText {
            path: self.path.clone(),
            text,
            style,
            close_skills: if self.origin.is_none() { self.root.close_skills.clone() } else { Vec::new() },
            checkout: self.root.checkout.map(Into::into),
            origin: self.origin.clone(),
        }))
    }

    /// The documents and scripts that its text may name.
    fn named_by(&self, source: &OutsideText, home: &str) -> Vec<String> {
        let mut named = Vec::new();
        path_words::each(&source.without_permissions(), source.style, |word| {
            let path = word.text.trim_start_matches('@').trim_end_matches('.');
            if named.len() >= MAX_FILES_IN_FOLDER || !file_kinds::has_ending(path, "md sh py js mjs cjs ts") {
                return;
            }
            // After `~` or a variable, a path may start from the home, the project or the plugin.
            let after_variable = path.strip_prefix('$').and_then(|rest| rest.split_once('/')).map(|(_, rest)| rest);
            let after_start = after_variable.or(path.strip_prefix('/').filter(|_| word.before().ends_with(['~', '"'])));
            let starts = [paths::parent(&self.path), self.base];
            named.extend(starts.iter().filter_map(|start| paths::resolve(path, start)));
            if let Some(rest) = after_start {
                named.extend(starts.iter().chain([&home]).filter_map(|start| paths::resolve(rest, start)));
            }
        });
        // A readme that lists a skill's files leads no agent to them.
        named.retain(|path| matches!(Role::of(paths::name(path)), Role::Resource | Role::EntryPoint));
        named
    }
}

fn linked_commands(inventory: &Inventory) -> Vec<OutsideLink> {
    let locations = inventory.locations();
    let usual = COMMAND_FOLDERS.map(|name| format!("{}/{name}", locations.home));
    let folders = locations.search_path.iter().chain(&inventory.command_folders).chain(&usual);
    let links_in = |folder: String| {
        let commands = linked::commands_in(&folder).into_iter();
        commands.map(move |(name, target)| OutsideLink { path: format!("{folder}/{name}"), target })
    };
    linked::distinct_folders(folders).into_iter().flat_map(links_in).collect()
}
