//! Adds the skills and commands of plugins, in every version still on disk.

use std::sync::{Arc, LazyLock};

use super::MANIFEST;
use super::identity::{self, Identity};
use super::inventory::{Installed, Inventory};
use super::search::{self, Found, SkillSearch, Stray, StrayKind};
use crate::agents::Agent;
use crate::agents::client::{Plugin, Problems};
use crate::frontmatter::Document;
use crate::memo::Memo;
use crate::paths;
use crate::words::Scope;

/// A skill this far under a plugin's folder of skills is reported as too deep to load.
const STRAY_DEPTH: usize = 3;

type Holder = (Agent, Arc<Plugin>);

/// The plugin that holds a skill, if no installer knows of it.
pub(super) fn holding(skill: &str) -> Option<Holder> {
    static FOLDERS: LazyLock<Memo<Option<Holder>>> = LazyLock::new(Default::default);
    let at = |folder: &str| {
        Agent::all().find_map(|agent| Some((agent, agent.plugin_at(folder, &mut Problems::default())?.into())))
    };
    paths::ancestors(skill).take(5).find_map(|folder| FOLDERS.get(folder, || at(folder)))
}

/// Whether a plugin loads the skill in `folder`.
pub(super) fn loads(agent: Agent, plugin: &Plugin, folder: &str) -> bool {
    let mut holders = paths::ancestors(folder).take(agent.facts().skill_depth + 1);
    holders.any(|holder| plugin.skill_folders.iter().any(|listed| listed == holder))
}

/// Whether its manifest names skills one by one, so that any other was left out on purpose.
pub(super) fn picks_its_skills(plugin: &Plugin) -> bool {
    plugin.skill_folders.iter().filter(|folder| std::path::Path::new(folder).join(MANIFEST).is_file()).count() > 1
}

impl Inventory {
    /// Adds one copy of a plugin. A copy that is not the current one adds no skill of its own.
    pub(super) fn add_plugin(&mut self, agent: Agent, plugin: Plugin) {
        let (plugin, mut found) = (Arc::new(plugin), Vec::new());
        let depth = agent.facts().skill_depth;
        for holder in &plugin.skill_folders {
            let most = if *holder == plugin.root { depth } else { depth.max(STRAY_DEPTH) };
            for folder in
                self.find_skills(holder, SkillSearch { least: 0, most, is_named: false, finds_nested: false }).0
            {
                if !loads(agent, &plugin, &folder) {
                    self.strays.extend(
                        (plugin.is_current && !picks_its_skills(&plugin))
                            .then(|| Stray { path: format!("{folder}/{MANIFEST}"), kind: StrayKind::TooDeep }),
                    );
                    continue;
                }
                let own_name = || Document::read(&format!("{folder}/{MANIFEST}")).text_of("name").map(str::to_owned);
                let name = if folder == plugin.root {
                    own_name().unwrap_or(plugin.name.clone())
                } else {
                    paths::name(&folder).into()
                };
                found.push((Scope::Plugin, name, Installed::folder(&folder, Some(agent))));
            }
        }
        for (path, given_name) in &plugin.commands {
            for (name, file) in search::commands_in(path, true) {
                found.push((Scope::Command, given_name.clone().unwrap_or(name), Installed::command(&file, agent)));
            }
        }
        let is_cached = plugin.is_managed && paths::name(paths::parent(&plugin.root)) == plugin.name;
        for (scope, name, mut installed) in found {
            let identity = Identity::in_plugin(scope, &plugin.marketplace, &plugin.name, &plugin.prefix, &name);
            if plugin.is_current || self.get(&identity.id).is_some_and(|known| known.installed.is_some()) {
                installed.manager = plugin.is_managed.then(|| format!("the plugin {}", plugin.key()));
                installed.plugin = Some(plugin.clone());
                self.add(identity, installed, if is_cached { paths::name(&plugin.root) } else { "" });
            }
        }
        self.plugins.extend(plugin.is_current.then_some((agent, plugin)));
    }

    /// The skills that a search finds, and the folders that may be plugins.
    pub(super) fn find_skills(&mut self, folder: &str, search: SkillSearch) -> (Vec<String>, Vec<String>) {
        let (mut skills, mut plugins) = (Vec::new(), Vec::new());
        for found in search.under(folder) {
            match found {
                Found::Skill(folder) => skills.push(folder),
                Found::Plugin(folder) => plugins.push(folder),
                Found::Stray(stray) => drop(self.strays.insert(stray)),
                Found::Unreadable(path, cause) => drop(self.problems.0.insert(path, cause.to_string())),
            }
        }
        (skills, plugins)
    }

    /// Names a skill whose path has no usual shape: it may be a plugin's, loaded from anywhere.
    pub(super) fn identify_unshaped(&self, folder: &str, asked: Option<&str>) -> Identity {
        let (name, on_disk) = (paths::name(folder), holding(folder));
        let from_call =
            asked.filter(|asked| *asked != name).and_then(|asked| asked.split_once(':')).map(|(prefix, _)| prefix);
        let prefix = on_disk.as_ref().map(|(_, plugin)| plugin.prefix.as_str()).or(from_call);
        match (identity::cache_parts(folder), prefix) {
            (Some([marketplace, plugin, version]), _) => {
                // A plugin that is one skill has it at its root, which is named after its version.
                let is_root = paths::ends_with(folder, &format!("{plugin}/{version}"));
                let name = if is_root { asked.map_or(plugin, identity::unprefixed) } else { name };
                Identity::in_plugin(Scope::Plugin, marketplace, plugin, prefix.unwrap_or(plugin), name)
            }
            (None, Some(prefix)) => {
                let installed = self.plugins.iter().map(|(_, plugin)| plugin).find(|plugin| plugin.prefix == prefix);
                let (marketplace, plugin) =
                    installed.map_or(("local", prefix), |plugin| (&plugin.marketplace, &plugin.name));
                Identity::in_plugin(Scope::Plugin, marketplace, plugin, prefix, name)
            }
            (None, None) => Identity::elsewhere(folder, self.locations()),
        }
    }
}
