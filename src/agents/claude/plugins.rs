//! Plugins as Claude Code loads them, from their manifests and their marketplace's entries.

use std::path::Path;

use serde_json::Value;

use crate::agents::client::{Plugin, Problems};
use crate::{disk, file_kinds, paths};

const MANIFEST: &str = ".claude-plugin/plugin.json";
const CATALOGUE: &str = ".claude-plugin/marketplace.json";
/// What settings call the marketplace of a plugin that lies in a skills folder.
const SKILLS_FOLDER: &str = "skills-dir";
/// A plugin that has only these fields and files has nothing but skills and commands.
const PLAIN_FIELDS: &str = "$schema name displayName version description author homepage repository license keywords \
    category tags source strict skills commands defaultEnabled metadata";
const OTHER_PARTS: &str = "hooks agents .mcp.json .lsp.json output-styles bin monitors themes workflows settings.json";

/// Every copy of every plugin that is installed in a folder such as `~/.claude/plugins`.
pub fn installed(folder: &str, problems: &mut Problems) -> Vec<Plugin> {
    let records = problems.read_json(&format!("{folder}/installed_plugins.json"));
    let marketplaces = problems.read_json(&format!("{folder}/known_marketplaces.json"));
    let (mut plugins, mut catalogues) = (Vec::new(), foldhash::HashMap::<String, Value>::default());
    for (key, records) in records["plugins"].as_object().into_iter().flatten() {
        let (name, marketplace) = key.rsplit_once('@').unwrap_or((key, ""));
        let location = marketplaces[marketplace]["installLocation"].as_str().map(paths::clean).unwrap_or_default();
        let catalogue = catalogues.entry(location.clone()).or_insert_with(|| match location.as_str() {
            "" => Value::Null,
            folder => problems.read_json(&format!("{folder}/{CATALOGUE}")),
        });
        let entry =
            disk::items(&catalogue["plugins"]).iter().find(|entry| entry["name"] == name).unwrap_or(&Value::Null);
        let records = disk::items(records);
        let projects: Option<Vec<String>> =
            records.iter().map(|record| record["projectPath"].as_str().map(paths::clean)).collect();
        let current: Vec<String> =
            records.iter().filter_map(|record| record["installPath"].as_str().map(paths::clean)).collect();
        let in_cache = current.iter().map(|root| paths::parent(root)).filter(|versions| paths::name(versions) == name);
        let older = in_cache.flat_map(disk::folders_in).filter(|root| !current.contains(root));
        // A marketplace that is a local folder loads from that folder.
        let source = entry["source"].as_str().and_then(|source| paths::resolve(source, &location));
        let copies =
            current.iter().map(|root| (root.clone(), true)).chain(older.chain(source).map(|root| (root, false)));
        for (root, is_current) in copies {
            let manifest = problems.read_json(&format!("{root}/{MANIFEST}"));
            let projects = projects.clone().unwrap_or_default();
            plugins.push(Plugin {
                is_current,
                is_managed: true,
                projects,
                ..describe(name, marketplace, root, &manifest, entry)
            });
        }
    }
    plugins
}

/// The plugin at `root`, with its entry if a marketplace above it lists it.
pub fn at(root: &str, problems: &mut Problems) -> Option<Plugin> {
    let manifest = problems.read_json(&format!("{root}/{MANIFEST}"));
    manifest.as_object()?;
    let entries_in = |folder: &str| {
        let catalogue = disk::read_json(format!("{folder}/{CATALOGUE}")).unwrap_or_default();
        let is_this = |entry: &&Value| {
            entry["source"].as_str().and_then(|source| paths::resolve(source, folder)).as_deref() == Some(root)
        };
        disk::items(&catalogue["plugins"]).iter().filter(is_this).cloned().collect::<Vec<_>>()
    };
    let (name, entries) =
        (manifest["name"].as_str().unwrap_or(paths::name(root)), paths::ancestors(root).take(4).flat_map(entries_in));
    let mut plugin = describe(name, SKILLS_FOLDER, root.into(), &manifest, &Value::Null);
    entries.for_each(|entry| plugin.skill_folders.extend(listed_paths(&entry["skills"], root)));
    Some(Plugin { is_current: true, is_on_by_default: manifest["defaultEnabled"] != false, ..plugin })
}

fn listed_paths<'a>(value: &'a Value, root: &'a str) -> impl Iterator<Item = String> {
    disk::items(value).iter().filter_map(move |path| paths::resolve(path.as_str()?, root))
}

fn describe(name: &str, marketplace: &str, root: String, manifest: &Value, entry: &Value) -> Plugin {
    let has = |part: &str| Path::new(&root).join(part).exists();
    let mut skill_folders: Vec<String> =
        listed_paths(&manifest["skills"], &root).chain(listed_paths(&entry["skills"], &root)).collect();
    // An entry for the marketplace's own root picks its skills from a folder that it shares with others.
    let picks =
        !entry["skills"].is_null() && entry["source"].as_str().is_some_and(|source| paths::clean(source).is_empty());
    if !picks {
        let is_one_skill = skill_folders.is_empty() && !has("skills");
        skill_folders.push(if is_one_skill { root.clone() } else { format!("{root}/skills") });
    }
    let mut commands = Vec::new();
    for field in [&manifest["commands"], &entry["commands"]] {
        let named = field.as_object().into_iter().flatten();
        commands.extend(named.flat_map(|(name, command)| {
            listed_paths(&command["source"], &root).map(|file| (file, Some(name.clone())))
        }));
        commands.extend(listed_paths(field, &root).map(|path| (path, None)));
    }
    if manifest["commands"].is_null() && (!picks || entry["commands"].is_null()) {
        commands.push((format!("{root}/commands"), None));
    }
    let mut fields = [manifest, entry].into_iter().filter_map(Value::as_object).flat_map(|fields| fields.keys());
    let has_other_fields = fields.any(|field| !PLAIN_FIELDS.split_whitespace().any(|plain| plain == field));
    // A status line or a session may run these, and only a skill's own scripts are counted.
    let is_code = |name: &String| file_kinds::is_script(name) || file_kinds::is_among(name, "scripts dist");
    let has_code = !has("SKILL.md") && disk::names_in(&root).iter().any(is_code);
    let dependencies = [manifest, entry].into_iter().flat_map(|fields| disk::items(&fields["dependencies"]));
    let name_of = |needed: &Value| Some(needed.as_str().or(needed["name"].as_str())?.split('@').next()?.into());
    Plugin {
        dependencies: dependencies.filter_map(name_of).collect(),
        name: name.into(),
        marketplace: marketplace.into(),
        prefix: manifest["name"].as_str().unwrap_or(name).into(),
        has_other_parts: has_other_fields || has_code || OTHER_PARTS.split(' ').any(has),
        skill_folders,
        commands,
        root,
        ..Plugin::default()
    }
}
