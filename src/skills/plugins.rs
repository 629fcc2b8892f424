//! Finds the skills and commands of installed plugins, in every version still on disk.

use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;

use super::discovery::commands_in;
use super::identity::Identity;
use super::inventory::{Installed, Inventory};
use crate::remembered::Remembered;
use crate::words::{Agent, Scope};
use crate::{disk, paths};

const MANIFESTS: [&str; 2] = [".claude-plugin/plugin.json", ".codex-plugin/plugin.json"];

struct Plugin<'a> {
    marketplace: &'a str,
    name: &'a str,
    agent: Agent,
    /// Its entry in the marketplace, which may list skills that its own manifest does not.
    entry: &'a Value,
}

/// The folder of the plugin that holds a skill.
pub(super) fn root_above(skill: &str) -> Option<&str> {
    static FOLDERS: LazyLock<Remembered<bool>> = LazyLock::new(Default::default);
    let is_root = |folder: &str| MANIFESTS.iter().any(|name| Path::new(folder).join(name).is_file());
    paths::ancestors(skill).take(4).find(|folder| FOLDERS.get(folder, || is_root(folder)))
}

fn paths_listed(value: &Value) -> impl Iterator<Item = &str> {
    disk::items(value).iter().filter_map(Value::as_str)
}

impl Inventory {
    pub(super) fn add_plugins(&mut self) {
        for config in self.locations.claude.clone() {
            self.add_claude_plugins(&config);
        }
        let cache = format!("{}/plugins/cache", self.locations.codex);
        for marketplace in &disk::names_in(&cache) {
            for name in &disk::names_in(format!("{cache}/{marketplace}")) {
                let mut versions = versions_in(&format!("{cache}/{marketplace}/{name}"));
                versions.sort_by_cached_key(|root| {
                    std::cmp::Reverse(Path::new(root).metadata().and_then(|m| m.modified()).ok())
                });
                let plugin = Plugin { marketplace, name, agent: Agent::Codex, entry: &Value::Null };
                for (index, root) in versions.iter().enumerate() {
                    self.add_plugin(&plugin, root, index == 0);
                }
            }
        }
    }

    fn add_claude_plugins(&mut self, config: &str) {
        let installed = self.read_json(&format!("{config}/plugins/installed_plugins.json"));
        let marketplaces = self.read_json(&format!("{config}/plugins/known_marketplaces.json"));
        for (key, records) in installed["plugins"].as_object().into_iter().flatten() {
            let (name, marketplace) = key.rsplit_once('@').unwrap_or((key, ""));
            let location = marketplaces[marketplace]["installLocation"].as_str().map(paths::clean);
            let catalogue =
                location.as_ref().map(|at| self.read_json(&format!("{at}/.claude-plugin/marketplace.json")));
            let mut entries = catalogue.iter().flat_map(|catalogue| catalogue["plugins"].as_array()).flatten();
            let entry = entries.find(|entry| entry["name"] == name).unwrap_or(&Value::Null);
            let plugin = Plugin { marketplace, name, agent: Agent::Claude, entry };
            for record in disk::items(records) {
                let Some(root) = record["installPath"].as_str().map(paths::clean) else { continue };
                self.add_plugin(&plugin, &root, true);
                if root.contains("/plugins/cache/") && paths::name(paths::parent(&root)) == name {
                    for other in versions_in(paths::parent(&root)) {
                        self.add_plugin(&plugin, &other, false);
                    }
                }
            }
            // A marketplace that is a local folder loads from that folder.
            if let Some(source) = entry["source"].as_str().and_then(|source| paths::resolve(source, location.as_ref()?))
            {
                self.add_plugin(&plugin, &source, false);
            }
        }
    }

    /// Adds one copy of a plugin. A copy that is not the current one adds no skill of its own.
    fn add_plugin(&mut self, plugin: &Plugin, root: &str, is_current: bool) {
        let manifest = self.plugin_manifest(root);
        let prefix = manifest["name"].as_str().unwrap_or(plugin.name);
        self.plugin_keys.entry(prefix.into()).or_insert((plugin.marketplace.into(), plugin.name.into()));
        let key = format!("{}@{}", plugin.name, plugin.marketplace);
        let disabled = self.settings.enabled_plugins.get(&key) == Some(&false);
        let listed = |kind: &str| -> Vec<String> {
            let listed = paths_listed(&manifest[kind]).chain(paths_listed(&plugin.entry[kind]));
            // A marketplace entry that names skills picks them from a folder shared with other plugins.
            let usual = plugin.entry[kind].is_null().then_some(kind);
            listed.chain(usual).filter_map(|path| paths::resolve(path, root)).collect()
        };
        let mut found = Vec::new();
        for folder in listed("skills").iter().flat_map(|folder| self.find_skills(folder, 0, 1, false)) {
            let name = if folder == root { plugin.name } else { paths::name(&folder) };
            found.push((Scope::Plugin, name.to_owned(), Installed::folder(&folder, Some(plugin.agent))));
        }
        for (name, file) in listed("commands").iter().flat_map(|folder| commands_in(folder)) {
            found.push((Scope::Command, name, Installed::command(&file)));
        }
        for (scope, name, mut installed) in found {
            let identity = Identity::in_plugin(scope, plugin.marketplace, plugin.name, prefix, &name);
            if is_current || self.installed().any(|(known, _)| known.id == identity.id) {
                installed.plugin_root = Some(root.into());
                installed.manager = Some(format!("the plugin {key}"));
                installed.disabled = disabled;
                self.add(identity, installed, version_in_cache(root));
            }
        }
    }

    fn plugin_manifest(&mut self, root: &str) -> Value {
        MANIFESTS
            .iter()
            .map(|name| self.read_json(&format!("{root}/{name}")))
            .find(Value::is_object)
            .unwrap_or_default()
    }

    /// Names a skill whose path has no usual shape: it may be a plugin's, loaded from anywhere.
    pub(super) fn identify_unshaped(&mut self, folder: &str, asked: Option<&str>) -> Identity {
        let name = paths::name(folder);
        let from_disk =
            root_above(folder).and_then(|root| Some(self.plugin_manifest(root)["name"].as_str()?.to_owned()));
        let from_call =
            asked.filter(|asked| *asked != name).and_then(|asked| asked.split_once(':')).map(|(prefix, _)| prefix);
        let prefix = from_disk.as_deref().or(from_call);
        match (cache_parts(folder), prefix) {
            (Some([marketplace, plugin, _]), _) => {
                Identity::in_plugin(Scope::Plugin, marketplace, plugin, prefix.unwrap_or(plugin), name)
            }
            (None, Some(prefix)) => {
                let (marketplace, plugin) = self.plugin_keys.get(prefix).map_or(("local", prefix), |(m, p)| (m, p));
                Identity::in_plugin(Scope::Plugin, marketplace, plugin, prefix, name)
            }
            (None, None) => Identity::elsewhere(folder, &self.locations),
        }
    }
}

/// The marketplace, plugin and version that a path in a plugin cache spells.
fn cache_parts(path: &str) -> Option<[&str; 3]> {
    let mut parts = path.rsplit_once("/plugins/cache/")?.1.split('/');
    Some([parts.next()?, parts.next()?, parts.next()?])
}

fn versions_in(folder: &str) -> Vec<String> {
    let roots = disk::names_in(folder).into_iter().map(|version| format!("{folder}/{version}"));
    roots.filter(|root| Path::new(root).is_dir()).collect()
}

pub(super) fn version_in_cache(path: &str) -> &str {
    cache_parts(path).map_or("", |[_, _, version]| version)
}
