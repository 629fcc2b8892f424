//! Every skill that is known, on disk or only from transcripts, and the folders that lead to each.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::identity::{Identity, SkillId};
use super::layout::Layout;
use super::search::Stray;
use super::set_aside;
use super::{MANIFEST, repository};
use crate::agents::client::{Plugin, Problems};
use crate::agents::{Agent, AgentSet};
use crate::frontmatter::Document;
use crate::locations::Locations;
use crate::paths;

#[derive(Clone, Debug)]
pub struct Skill {
    pub identity: Arc<Identity>,
    pub installed: Option<Installed>,
}

#[derive(Clone, Debug, Default)]
pub struct Installed {
    /// `SKILL.md` or the command file, by the path it is installed under.
    pub manifest: String,
    pub is_command: bool,
    /// The folder or command file, with every link followed.
    pub real_root: String,
    /// Each copy of the folder with its plugin version, the installed one first.
    pub copies: Vec<(String, String)>,
    pub agents: AgentSet,
    pub plugin: Option<Arc<Plugin>>,
    /// What would restore a deleted file, such as `the plugin kit@market`.
    pub manager: Option<String>,
    /// It was found in a folder that the user named, where its plugin would not load it.
    pub is_too_deep: bool,
    document: OnceLock<Document>,
}

impl Installed {
    pub fn folder(folder: &str, agent: Option<Agent>) -> Self {
        Self { manifest: format!("{folder}/{MANIFEST}"), agents: agent.into_iter().collect(), ..Self::default() }
    }

    pub fn command(file: &str, agent: Agent) -> Self {
        Self { manifest: file.into(), is_command: true, agents: [agent].into_iter().collect(), ..Self::default() }
    }

    pub fn root(&self) -> &str {
        paths::parent(&self.manifest)
    }

    pub fn document(&self) -> &Document {
        self.document.get_or_init(|| Document::read(&self.manifest))
    }
}

/// A path traced to the skill that holds it.
#[derive(Clone, Copy)]
pub struct Located<'inventory, 'path> {
    pub skill: usize,
    pub version: &'inventory str,
    /// Empty for the skill's folder itself.
    pub file: &'path str,
}

#[derive(Clone, Debug)]
pub struct Inventory {
    pub layout: Layout,
    pub skills: Vec<Skill>,
    /// The config folders of this machine that were searched and exist, such as `project/.claude`.
    pub configs: BTreeSet<String>,
    /// The plugins that load, one copy of each.
    pub plugins: Vec<(Agent, Arc<Plugin>)>,
    pub problems: Problems,
    /// Folders that were on `PATH` in an earlier run, and led into a skill.
    pub command_folders: BTreeSet<String>,
    /// The folders that the user named as holding skills.
    pub(super) named_folders: BTreeSet<String>,
    /// The folders that sessions worked in, and those above them in their projects.
    pub(super) working_folders: HashSet<String>,
    /// The config folders that have been searched for each agent's commands.
    pub(super) searched_configs: HashSet<(Agent, String)>,
    /// Folders in transcripts that have the shape of a skill's, and have been looked at.
    pub(super) tried_folders: HashSet<String>,
    pub(super) strays: BTreeSet<Stray>,
    pub(super) projects: HashMap<String, Arc<str>>,
    by_folder: HashMap<String, (usize, String)>,
    by_id: HashMap<SkillId, usize>,
}

impl Inventory {
    pub fn empty(locations: &Locations) -> Self {
        Self {
            layout: Layout::new(locations),
            skills: Vec::new(),
            configs: BTreeSet::new(),
            plugins: Vec::new(),
            problems: Problems::default(),
            command_folders: BTreeSet::new(),
            named_folders: BTreeSet::new(),
            working_folders: HashSet::default(),
            searched_configs: HashSet::default(),
            tried_folders: HashSet::default(),
            strays: BTreeSet::new(),
            projects: HashMap::default(),
            by_folder: HashMap::default(),
            by_id: HashMap::default(),
        }
    }

    pub fn locations(&self) -> &Locations {
        &self.layout.locations
    }

    pub fn get(&self, id: &str) -> Option<&Skill> {
        self.by_id.get(id).map(|at| &self.skills[*at])
    }

    /// What looks like a skill, and is loaded by no agent or plugin.
    pub fn strays(&self) -> impl Iterator<Item = &Stray> {
        let is_loaded = |folder: &str| {
            let skill = paths::real(folder).and_then(|real| self.at(&real));
            skill.is_some_and(|skill| {
                self.skills[skill].installed.as_ref().is_some_and(|installed| !installed.is_too_deep)
            })
        };
        let meant_to_load = self.strays.iter().filter(|stray| !self.is_set_aside(paths::parent(&stray.path)));
        meant_to_load
            .filter(move |stray| !is_loaded(paths::parent(&stray.path)) || paths::name(&stray.path) != MANIFEST)
    }

    /// Whether the skill in a folder is not meant to load. One that the user named is always meant.
    pub fn is_set_aside(&self, folder: &str) -> bool {
        let named = paths::ancestors(folder).find(|above| self.named_folders.contains(*above));
        let within = named.and_then(|named| paths::below(folder, named));
        within != Some("") && (set_aside::by_its_group(folder) || within.is_some_and(set_aside::in_repository))
    }

    pub fn installed(&self) -> impl Iterator<Item = (&Arc<Identity>, &Installed)> {
        self.skills.iter().filter_map(|skill| Some((&skill.identity, skill.installed.as_ref()?)))
    }

    /// Every folder known to be a skill's, by any of its spellings.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.by_folder.keys().map(String::as_str)
    }

    /// The innermost known skill that holds `path`.
    pub fn locate<'path>(&self, path: &'path str) -> Option<Located<'_, 'path>> {
        paths::ancestors(&paths::key(path)).find_map(|folder| {
            let (skill, version) = self.by_folder.get(folder)?;
            Some(Located { skill: *skill, version, file: path[folder.len()..].trim_start_matches('/') })
        })
    }

    /// Whether `path` is in the folder that a skill is installed from, as opposed to another copy of it.
    pub(super) fn is_in_installed(&self, path: &str) -> bool {
        let installed = self.locate(path).and_then(|found| self.skills[found.skill].installed.as_ref());
        installed.is_some_and(|installed| paths::below(path, &installed.real_root).is_some())
    }

    pub(super) fn at(&self, folder: &str) -> Option<usize> {
        self.by_folder.get(&*paths::key(folder)).map(|(skill, _)| *skill)
    }

    /// The project of a working folder that has been added.
    pub fn project_of(&self, cwd: &str) -> Option<&Arc<str>> {
        self.projects.get(cwd)
    }

    /// The checkout that holds a skill. Without version control, its project or the folder that the user named.
    pub fn checkout_of(&self, identity: &Identity, installed: &Installed) -> Option<String> {
        let real = &installed.real_root;
        // A home folder under version control does not make everything in it one checkout.
        let is_below_home = |root: &&str| paths::below(&self.locations().home, root).is_none();
        let named = || paths::ancestors(installed.root()).find(|folder| self.named_folders.contains(*folder));
        let plugin = installed.plugin.as_ref().filter(|plugin| !plugin.is_managed).map(|plugin| plugin.root.as_str());
        let outermost = [named(), plugin].into_iter().flatten().min_by_key(|folder| folder.len());
        let candidates = [repository::root(real), identity.project.as_deref(), outermost];
        candidates.into_iter().flatten().find(is_below_home).map(Into::into)
    }

    pub(super) fn register(&mut self, identity: Identity) -> usize {
        *self.by_id.entry(identity.id.clone()).or_insert_with(|| {
            self.skills.push(Skill { identity: identity.into(), installed: None });
            self.skills.len() - 1
        })
    }

    /// Adds a skill found on disk. Another link to a known folder, or another copy, joins that skill.
    pub(super) fn add(&mut self, identity: Identity, mut found: Installed, version: &str) -> usize {
        let place = if found.is_command { &found.manifest } else { found.root() }.to_owned();
        let real = paths::real_entry(&place).unwrap_or_else(|| place.clone());
        found.real_root.clone_from(&real);
        let skill = self.at(&real).unwrap_or_else(|| self.register(identity));
        let (agents, is_command) = (found.agents, found.is_command);
        let is_too_deep = found.is_too_deep;
        let installed = self.skills[skill].installed.get_or_insert(found);
        installed.is_too_deep &= is_too_deep;
        installed.agents.extend(agents.iter());
        if !is_command {
            self.add_spelling(&place, skill, version);
            self.add_spelling(&real, skill, version);
        }
        skill
    }

    pub(super) fn add_spelling(&mut self, folder: &str, skill: usize, version: &str) {
        if self.at(folder).is_some() {
            return;
        }
        self.by_folder.insert(paths::key(folder).into_owned(), (skill, version.into()));
        if let Some(installed) = &mut self.skills[skill].installed
            && installed.copies.iter().all(|(known, _)| known != version)
        {
            installed.copies.push((version.into(), folder.into()));
        }
    }
}
