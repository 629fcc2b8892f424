//! Every skill that is known, on disk or only from transcripts, and the folders that lead to each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::frontmatter::Document;
use super::identity::{self, Identity};
use super::settings::Settings;
use super::{MANIFEST, repository};
use crate::locations::Locations;
use crate::words::{Agent, Scope};
use crate::{disk, paths};

/// The client cuts a skill's text in the listing at this many characters.
pub const LISTED_DESCRIPTION_CHARS: usize = 1536;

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
    pub agents: BTreeSet<Agent>,
    pub plugin_root: Option<String>,
    /// What would restore a deleted file, such as `the plugin kit@market`.
    pub manager: Option<String>,
    pub disabled: bool,
    document: OnceLock<Document>,
}

impl Installed {
    pub fn folder(folder: &str, agent: Option<Agent>) -> Self {
        Self { manifest: format!("{folder}/{MANIFEST}"), agents: agent.into_iter().collect(), ..Self::default() }
    }

    pub fn command(file: &str) -> Self {
        Self { manifest: file.into(), is_command: true, agents: [Agent::Claude].into(), ..Self::default() }
    }

    pub fn root(&self) -> &str {
        paths::parent(&self.manifest)
    }

    pub fn document(&self) -> &Document {
        self.document.get_or_init(|| Document::read(&self.manifest))
    }
}

/// Something in a skills folder that looks like a skill and never loads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stray {
    pub path: String,
    pub kind: StrayKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StrayKind {
    BrokenLink,
    WrongCase,
    TooDeep,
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
    pub locations: Locations,
    pub skills: Vec<Skill>,
    pub settings: Settings,
    pub strays: BTreeSet<Stray>,
    /// The config folders of this machine that were searched and exist, such as `project/.claude`.
    pub configs: BTreeSet<String>,
    /// Files that could not be read, each with the reason.
    pub problems: BTreeMap<String, String>,
    /// Folders that were on `PATH` in an earlier run, and led into a skill.
    pub command_folders: BTreeSet<String>,
    /// The folders that the user named as holding skills.
    pub(super) named_folders: BTreeSet<String>,
    pub(super) plugin_keys: BTreeMap<String, (String, String)>,
    pub(super) visited: HashSet<String>,
    projects: HashMap<String, Arc<str>>,
    by_folder: HashMap<String, (usize, String)>,
    by_id: HashMap<String, usize>,
}

impl Inventory {
    pub fn empty(locations: &Locations) -> Self {
        Self {
            locations: locations.clone(),
            skills: Vec::new(),
            settings: Settings::default(),
            strays: BTreeSet::new(),
            configs: BTreeSet::new(),
            problems: BTreeMap::new(),
            command_folders: BTreeSet::new(),
            named_folders: BTreeSet::new(),
            plugin_keys: BTreeMap::new(),
            visited: HashSet::default(),
            projects: HashMap::default(),
            by_folder: HashMap::default(),
            by_id: HashMap::default(),
        }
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

    /// The folders that sessions worked in, and those above them in their projects.
    pub(super) fn working_folders(&self) -> impl Iterator<Item = &str> {
        self.visited.iter().map(String::as_str).filter(|folder| !folder.ends_with('/'))
    }

    /// The project of a working folder that was given to [`Self::add_working_folder`].
    pub fn project_of(&self, cwd: &str) -> Option<&Arc<str>> {
        self.projects.get(cwd)
    }

    /// The checkout that holds a skill. Without version control, its project or the folder that the user named.
    pub fn checkout_of(&self, identity: &Identity, installed: &Installed) -> Option<String> {
        let real = &installed.real_root;
        // A home folder under version control does not make everything in it one checkout.
        let is_below_home = |root: &&str| paths::below(&self.locations.home, root).is_none();
        let named = || paths::ancestors(installed.root()).find(|folder| self.named_folders.contains(*folder));
        let plugin = installed.plugin_root.as_deref().filter(|_| installed.manager.is_none());
        let outermost = [named(), plugin].into_iter().flatten().min_by_key(|folder| folder.len());
        let candidates = [repository::root(real), identity.project.as_deref(), outermost];
        candidates.into_iter().flatten().find(is_below_home).map(Into::into)
    }

    /// The characters that a skill adds to the listing of every session it is offered in.
    pub fn listing_chars(&self, identity: &Identity, installed: &Installed) -> usize {
        let document = installed.document();
        let name_only = "- \n".len() + identity.name.chars().count();
        match self.settings.skill_overrides.get(&identity.name).map(String::as_str) {
            _ if installed.disabled || document.is_on("disable-model-invocation") => 0,
            Some("off" | "user-invocable-only") => 0,
            Some("name-only") => name_only,
            _ => name_only + ": ".len() + document.listed_description().chars().count().min(LISTED_DESCRIPTION_CHARS),
        }
    }

    /// Adds the skills that a session started in `cwd` is offered.
    pub fn add_working_folder(&mut self, cwd: &str) {
        if !self.projects.contains_key(cwd) {
            let project = repository::project_of(cwd, &self.locations.home);
            self.add_project_skills(&repository::in_main_checkout(cwd));
            self.add_project_skills(cwd);
            self.projects.insert(cwd.into(), project.into());
        }
    }

    /// Adds a folder that an agent said is a skill's. `real` is where it led at the time, and
    /// `asked` the name it was called by.
    pub fn add_announced(&mut self, folder: &str, real: Option<&str>, asked: Option<&str>) {
        let known_real = real.and_then(|real| self.at(real));
        let skill = self.at(folder).or(known_real).unwrap_or_else(|| {
            let shape = [real, Some(folder)].into_iter().flatten().find_map(|spelling| {
                identity::shape_of(spelling, &self.locations).filter(|shape| shape.folder == spelling)
            });
            let (mut identity, version) = match shape {
                Some(shape) => (shape.identity, shape.version),
                None => (self.identify_unshaped(folder, asked), super::plugins::version_in_cache(folder)),
            };
            if let Some(asked) = asked.filter(|asked| identity.scope == Scope::Plugin && asked.contains(':')) {
                identity.name = format!("{}:{}", &asked[..asked.find(':').unwrap_or(0)], paths::name(folder));
            }
            self.add_seen(folder, version, identity)
        });
        for spelling in [Some(folder), real].into_iter().flatten() {
            self.add_spelling(spelling, skill, "");
        }
    }

    /// Adds the skill that holds `path`, if the path has the shape of an install.
    pub fn add_holder_of(&mut self, path: &str) {
        let Some(shape) = identity::shape_of(path, &self.locations).filter(|shape| shape.folder != path) else {
            return;
        };
        let known_length = self.locate(path).map_or(0, |known| path.len() - known.file.len());
        if known_length > shape.folder.len() || !self.visited.insert(format!("{}/", shape.folder)) {
            return;
        }
        let is_plain_folder = Path::new(shape.folder).is_dir() && !Path::new(shape.folder).join(MANIFEST).exists();
        if !is_plain_folder || self.by_id.contains_key(&shape.identity.id) {
            self.add_seen(shape.folder, shape.version, shape.identity);
        }
    }

    /// Adds a folder named in a transcript. It counts as installed if it is still there, unless it
    /// is a leftover in a cache.
    fn add_seen(&mut self, folder: &str, version: &str, identity: Identity) -> usize {
        let is_cached = !version.is_empty() || identity.scope == Scope::Bundled;
        let folders = [repository::in_main_checkout(folder), folder.into()];
        let present =
            folders.iter().find(|folder| Path::new(folder).is_absolute() && Path::new(folder).join(MANIFEST).is_file());
        let skill = match present.filter(|_| !is_cached) {
            Some(present) => self.add(identity, Installed::folder(present, None), version),
            None => self.register(identity),
        };
        self.add_spelling(folder, skill, version);
        skill
    }

    fn register(&mut self, identity: Identity) -> usize {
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
        let (agents, is_command) = (found.agents.clone(), found.is_command);
        let installed = self.skills[skill].installed.get_or_insert(found);
        installed.agents.extend(agents);
        if !is_command {
            self.add_spelling(&place, skill, version);
            self.add_spelling(&real, skill, version);
        }
        skill
    }

    fn add_spelling(&mut self, folder: &str, skill: usize, version: &str) {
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

    pub(super) fn read_json(&mut self, path: &str) -> serde_json::Value {
        disk::read_json(path).unwrap_or_else(|error| {
            self.problems.insert(path.into(), error.to_string());
            serde_json::Value::Null
        })
    }
}
