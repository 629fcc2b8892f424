//! A skill's name and id, worked out from the shape of its install path alone, so that a skill
//! keeps them after it is deleted and in transcripts from another machine.

use xxhash_rust::xxh3::xxh3_64;

use super::repository;
use crate::locations::{Locations, SYSTEM_FOLDERS};
use crate::paths;
use crate::words::Scope;

/// The folders in which agents look for a `skills` folder.
pub const AGENT_FOLDERS: [&str; 3] = [".claude", ".agents", ".codex"];

#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub id: String,
    pub name: String,
    pub scope: Scope,
    /// The main checkout's folder, for a skill or command of one project.
    pub project: Option<String>,
}

impl Identity {
    pub fn new(scope: Scope, qualifiers: &[&str], name: &str) -> Self {
        let parts: Vec<&str> = [scope.as_str()].into_iter().chain(qualifiers.iter().copied()).chain([name]).collect();
        Self { id: parts.join("/").replace("//", "/"), name: name.into(), scope, project: None }
    }

    /// `plugin` is the name it is installed under, and `prefix` the one that users type.
    pub fn in_plugin(scope: Scope, marketplace: &str, plugin: &str, prefix: &str, name: &str) -> Self {
        Self { name: format!("{prefix}:{name}"), ..Self::new(scope, &[marketplace, plugin], name) }
    }

    /// A skill in a folder that says nothing about how it was installed.
    pub fn elsewhere(folder: &str, locations: &Locations) -> Self {
        let parent = repository::in_main_checkout(paths::parent(folder));
        Self::new(Scope::Other, &[&format!("@{}", place_hash(&parent, locations))], paths::name(folder))
    }

    /// A skill or command in a config folder such as `~/.claude` or `project/.agents`.
    pub fn in_config(config: &str, name: &str, is_command: bool, locations: &Locations) -> Self {
        let (owner, agent_folder) = (paths::parent(config), paths::name(config));
        let agent_folder = if agent_folder == ".claude" { "" } else { agent_folder };
        let new = |scope: Scope, qualifiers: &[&str]| {
            let qualifiers: Vec<&str> = qualifiers.iter().copied().filter(|part| !part.is_empty()).collect();
            Self::new(if is_command { Scope::Command } else { scope }, &qualifiers, name)
        };
        if config == locations.managed || owner == locations.managed || SYSTEM_FOLDERS.contains(&owner) {
            new(Scope::Managed, &[if is_command { "managed" } else { "" }])
        } else if is_own_config(config, locations) || locations.home_of(owner) == Some(owner) {
            // Two config folders may both be called `.claude`.
            let is_further = locations.claude[1..].iter().any(|further| further == config);
            let place = (is_further && owner != locations.home).then(|| format!("@{}", place_hash(config, locations)));
            new(Scope::Personal, &[agent_folder, &place.unwrap_or_default()])
        } else {
            let project = repository::in_main_checkout(owner);
            let place = format!("{}@{}", paths::name(&paths::key(&project)), place_hash(&project, locations));
            Self { project: Some(project), ..new(Scope::Project, &[&place, agent_folder]) }
        }
    }
}

/// The last part of a skill's name: its folder, without a plugin's prefix.
pub fn unprefixed(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// An id without the marks of where on a machine its folder lies, so that teammates' ids agree.
pub fn portable_id(id: &str) -> String {
    let (qualifiers, name) = id.rsplit_once('/').unwrap_or(("", id));
    let places = qualifiers.split('/').filter_map(|part| part.split('@').next()).filter(|part| !part.is_empty());
    places.chain([name]).collect::<Vec<_>>().join("/")
}

fn place_hash(path: &str, locations: &Locations) -> String {
    let from_home = &path[locations.home_of(path).map_or(0, str::len)..];
    let from_home = if paths::has_drive(path) { from_home.to_ascii_lowercase() } else { from_home.into() };
    format!("{:08x}", xxh3_64(from_home.as_bytes()) as u32)
}

fn is_own_config(folder: &str, locations: &Locations) -> bool {
    locations.claude.iter().any(|config| config == folder) || folder == locations.codex || folder == locations.managed
}

/// A skill's folder recognised by its shape.
pub struct Shape<'a> {
    pub folder: &'a str,
    pub identity: Identity,
    /// The plugin version that this folder holds; empty outside a plugin cache.
    pub version: &'a str,
}

/// The innermost skill folder that `path` is or lies in.
pub fn shape_of<'a>(path: &'a str, locations: &Locations) -> Option<Shape<'a>> {
    paths::ancestors(path).find_map(|folder| {
        let name = paths::name(folder);
        let above: Vec<&str> = paths::parent(folder).rsplit('/').take(8).collect();
        let up = |levels| paths::ancestors(folder).nth(levels).unwrap_or_default();
        let is_config =
            |levels| AGENT_FOLDERS.contains(&paths::name(up(levels))) || is_own_config(up(levels), locations);
        let personal = |levels| Identity::in_config(up(levels), name, false, locations);
        let (identity, version) = match above[..] {
            ["skills", version, plugin, marketplace, "cache", "plugins", ..]
            | ["skills", ".claude", version, plugin, marketplace, "cache", "plugins", ..] => {
                (Identity::in_plugin(Scope::Plugin, marketplace, plugin, plugin, name), version)
            }
            [_, _, "bundled-skills", ..] => (Identity::new(Scope::Bundled, &[], name), ""),
            [".system", "skills", ..] if is_config(3) => (Identity::new(Scope::Bundled, &[".codex"], name), ""),
            [account, "synced", "skills", ..] if is_account(account) && is_config(4) => (personal(4), ""),
            ["synced", "skills", ..] if is_config(3) && !is_account(name) => (personal(3), ""),
            ["skills", ..] if is_config(2) && !matches!(name, ".system" | "synced") => (personal(2), ""),
            _ => return None,
        };
        Some(Shape { folder, identity, version })
    })
}

fn is_account(name: &str) -> bool {
    name.len() >= 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit() || matches!(byte, b'-' | b'_'))
}
