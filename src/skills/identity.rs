//! A skill's name and id, worked out from the shape of its install path alone, so that a skill
//! keeps them after it is deleted and in transcripts from another machine.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::layout::Layout;
use super::repository;
use crate::agents::Agent;
use crate::locations::Locations;
use crate::paths;
use crate::words::Scope;

/// Tells skills with one name apart: the scope, where in that scope, and the folder's name, with `/` between.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct SkillId(Arc<str>);

#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub id: SkillId,
    pub name: String,
    pub scope: Scope,
    /// The main checkout's folder, for a skill or command of one project.
    pub project: Option<String>,
}

impl SkillId {
    /// All but the name.
    pub fn place(&self) -> &str {
        paths::parent(self)
    }

    /// The folder's name, unless it is a command or is shipped inside an agent.
    pub fn folder_name(&self) -> Option<&str> {
        let scope = self.split('/').next()?.parse().ok()?;
        (!matches!(scope, Scope::Command | Scope::Bundled)).then(|| paths::name(self))
    }

    /// Whether it is only a name that nothing could be traced to.
    pub fn is_untraced(&self) -> bool {
        self.place() == Scope::Other.as_str()
    }

    /// Without the marks of where on a machine its folder lies, so that teammates' ids agree.
    /// `public` gives each part of its place as it may be shown.
    pub fn portable(&self, public: impl Fn(&str) -> String) -> Self {
        let places = self.place().split('/').filter_map(|part| part.split('@').next()).filter(|part| !part.is_empty());
        places.map(public).chain([paths::name(self).into()]).collect::<Vec<_>>().join("/").as_str().into()
    }
}

impl From<&str> for SkillId {
    fn from(id: &str) -> Self {
        Self(id.into())
    }
}

impl std::ops::Deref for SkillId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for SkillId {
    fn borrow(&self) -> &str {
        self
    }
}

impl std::fmt::Display for SkillId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self)
    }
}

impl Identity {
    pub fn new(scope: Scope, qualifiers: &[&str], name: &str) -> Self {
        let parts: Vec<&str> = [scope.as_str()].into_iter().chain(qualifiers.iter().copied()).chain([name]).collect();
        Self { id: parts.join("/").replace("//", "/").as_str().into(), name: name.into(), scope, project: None }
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
    pub fn in_config(config: &str, name: &str, is_command: bool, layout: &Layout) -> Self {
        let (owner, agent_folder, locations) = (paths::parent(config), paths::name(config), &layout.locations);
        let agent_folder = if agent_folder == Agent::DEFAULT.facts().project_folders[0] { "" } else { agent_folder };
        let new = |scope: Scope, qualifiers: &[&str]| {
            let qualifiers: Vec<&str> = qualifiers.iter().copied().filter(|part| !part.is_empty()).collect();
            Self::new(if is_command { Scope::Command } else { scope }, &qualifiers, name)
        };
        if special_holder(&format!("{config}/skills"), locations).is_some_and(|(scope, _)| scope == Scope::Managed) {
            new(Scope::Managed, &[if is_command { "managed" } else { "" }])
        } else if layout.is_own_config(config) || locations.home_of(owner) == Some(owner) {
            // Two config folders may have the same name.
            let is_further = layout.is_further_config(config);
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

fn place_hash(path: &str, locations: &Locations) -> String {
    let from_home = &path[locations.home_of(path).map_or(0, str::len)..];
    let from_home = if paths::has_drive(path) { from_home.to_ascii_lowercase() } else { from_home.into() };
    format!("{:08x}", xxh3_64(from_home.as_bytes()) as u32)
}

fn special_holder(holder: &str, locations: &Locations) -> Option<(Scope, &'static str)> {
    Agent::all().find_map(|agent| agent.special_holder(holder, locations))
}

/// The marketplace, plugin and version that a path in a plugin cache spells.
pub fn cache_parts(path: &str) -> Option<[&str; 3]> {
    let mut parts = path.rsplit_once("/plugins/cache/")?.1.split('/');
    Some([parts.next()?, parts.next()?, parts.next()?])
}

/// A skill's folder recognised by its shape.
pub struct Shape<'a> {
    pub folder: &'a str,
    pub identity: Identity,
    /// The plugin version that this folder holds; empty outside a plugin cache.
    pub version: &'a str,
}

/// The innermost skill folder that `path` is or lies in.
pub fn shape_of<'a>(path: &'a str, layout: &Layout) -> Option<Shape<'a>> {
    paths::ancestors(path).find_map(|folder| {
        let name = paths::name(folder);
        let above: Vec<&str> = paths::parent(folder).rsplit('/').take(8).collect();
        let up = |levels| paths::ancestors(folder).nth(levels).unwrap_or_default();
        let is_config = |levels| layout.is_config(up(levels));
        let personal = |levels| Identity::in_config(up(levels), name, false, layout);
        if let Some((scope, qualifier)) = special_holder(paths::parent(folder), &layout.locations) {
            return Some(Shape { folder, identity: Identity::new(scope, &[qualifier], name), version: "" });
        }
        let (identity, version) = match above[..] {
            ["skills", _, _, _, "cache", "plugins", ..] | ["skills", _, _, _, _, "cache", "plugins", ..]
                if above[4] == "cache" || is_config(2) =>
            {
                let [marketplace, plugin, version] = cache_parts(folder)?;
                (Identity::in_plugin(Scope::Plugin, marketplace, plugin, plugin, name), version)
            }
            [account, "synced", "skills", ..] if is_account(account) && is_config(4) => (personal(4), ""),
            ["synced", "skills", ..] if is_config(3) && !is_account(name) => (personal(3), ""),
            ["skills", ..]
                if is_config(2) && name != "synced" && special_holder(folder, &layout.locations).is_none() =>
            {
                (personal(2), "")
            }
            _ => return None,
        };
        Some(Shape { folder, identity, version })
    })
}

fn is_account(name: &str) -> bool {
    name.len() >= 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit() || matches!(byte, b'-' | b'_'))
}
