//! Where Claude Code and the desktop app keep things.

use std::path::{Path, PathBuf};

use crate::agents::client::SessionStore;
use crate::locations::Locations;
use crate::words::Scope;
use crate::{disk, paths};

pub const CONFIG_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

/// On Linux, macOS and Windows.
const MANAGED_FOLDERS: [&str; 3] =
    ["/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode"];
const COWORK_SESSIONS: &str = "local-agent-mode-sessions";

pub fn config_folders(locations: &Locations) -> Vec<String> {
    let mut folders: Vec<String> = Vec::new();
    for listed in locations.variable(CONFIG_VARIABLE).unwrap_or_default().split(',').map(str::trim) {
        let folder = locations.absolute(listed);
        if !listed.is_empty() && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    if folders.is_empty() { vec![locations.in_home(".claude")] } else { folders }
}

pub fn managed_folder(locations: &Locations) -> &str {
    let system = MANAGED_FOLDERS[if cfg!(windows) { 2 } else { cfg!(target_os = "macos").into() }];
    locations.managed.as_deref().unwrap_or(system)
}

pub fn plugin_folders(locations: &Locations) -> Vec<String> {
    let usual = || config_folders(locations).into_iter().map(|config| format!("{config}/plugins")).collect();
    locations.folder_in("CLAUDE_CODE_PLUGIN_CACHE_DIR").map_or_else(usual, |folder| vec![folder])
}

pub fn session_stores(locations: &Locations) -> Vec<SessionStore> {
    let usual = locations.in_home(".claude");
    let own = config_folders(locations).into_iter().map(|folder| SessionStore {
        transcript_folders: vec![Path::new(&folder).join("projects")],
        usual_name: paths::is_same_place(&folder, &usual).then_some("claude"),
        folder,
    });
    let cowork = locations.variable(CONFIG_VARIABLE).is_none().then(|| cowork_store(locations));
    own.chain(cowork).collect()
}

/// Each of Cowork's sessions has a config folder of its own, under `ORGANISATION/ACCOUNT/[agent/]`.
fn cowork_store(locations: &Locations) -> SessionStore {
    let inside = |folder: PathBuf| disk::names_in(&folder).into_iter().map(move |name| folder.join(name));
    let packages = inside(Path::new(&locations.folder_or("LOCALAPPDATA", "AppData/Local")).join("Packages"));
    let packaged = packages.filter(|package| paths::name(&paths::of(package)).starts_with("Claude_"));
    let holders = [
        locations.in_home("Library/Application Support"),
        locations.folder_or("XDG_CONFIG_HOME", ".config"),
        locations.folder_or("APPDATA", "AppData/Roaming"),
    ];
    let holders =
        holders.map(PathBuf::from).into_iter().chain(packaged.map(|package| package.join("LocalCache/Roaming")));
    let accounts = holders.flat_map(|holder| inside(holder.join("Claude").join(COWORK_SESSIONS))).flat_map(inside);
    let sessions = accounts.flat_map(|account| inside(account.join("agent")).chain(inside(account)));
    SessionStore {
        folder: locations.home.clone(),
        transcript_folders: sessions
            .map(|session| session.join(".claude/projects"))
            .filter(|folder| folder.is_dir())
            .collect(),
        usual_name: Some("cowork"),
    }
}

pub fn special_holder(holder: &str, locations: &Locations) -> Option<(Scope, &'static str)> {
    if paths::ancestors(holder).nth(2).is_some_and(|folder| paths::name(folder) == "bundled-skills") {
        return Some((Scope::Bundled, ""));
    }
    let config = holder.strip_suffix("/skills")?;
    let is_managed = |owner: &str| owner == managed_folder(locations) || MANAGED_FOLDERS.contains(&owner);
    // Cowork mounts its skills at another path in every session.
    let is_cowork = (config.starts_with("/sessions/") && paths::name(paths::parent(config)) == "mnt")
        || config.contains("/claude-hostloop-plugins/")
        || config.contains(&format!("/{COWORK_SESSIONS}/skills-plugin/"));
    match () {
        _ if config.strip_suffix("/.claude").is_some_and(is_managed) => Some((Scope::Managed, "")),
        _ => is_cowork.then_some((Scope::Personal, "cowork")),
    }
}
