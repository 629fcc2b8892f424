//! Where the agents and skillstats keep things on this machine.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::paths;

/// The folders that hold `.claude/skills` for everyone on a machine.
pub const SYSTEM_FOLDERS: [&str; 3] =
    ["/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode"];

#[derive(Clone, Debug)]
pub struct Locations {
    pub home: String,
    pub claude: Vec<String>,
    pub codex: String,
    pub managed: String,
    pub history: PathBuf,
    pub working: String,
    pub search_path: Vec<String>,
}

impl Locations {
    /// The default layout of a home folder, with nothing outside it.
    pub fn within(home: &Path) -> Self {
        let home = paths::of(home);
        Self {
            claude: vec![format!("{home}/.claude")],
            codex: format!("{home}/.codex"),
            managed: format!("{home}/managed"),
            history: format!("{home}/history").into(),
            working: home.clone(),
            search_path: Vec::new(),
            home,
        }
    }

    pub fn from_environment() -> Result<Self> {
        let home = env::home_dir().context("cannot tell where your home folder is; set HOME")?;
        let mut found = Self::within(&home);
        found.working = env::current_dir().map_or_else(|_| found.home.clone(), |working| paths::of(&working));
        let variable = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        if let Some(list) = variable("CLAUDE_CONFIG_DIR") {
            let mut folders: Vec<String> = Vec::new();
            for folder in list.split(',').map(str::trim).filter(|folder| !folder.is_empty()) {
                let folder = found.absolute(folder);
                if !folders.contains(&folder) {
                    folders.push(folder);
                }
            }
            if !folders.is_empty() {
                found.claude = folders;
            }
        }
        if let Some(folder) = variable("CODEX_HOME") {
            found.codex = found.absolute(folder);
        }
        let system = SYSTEM_FOLDERS[if cfg!(windows) { 2 } else { cfg!(target_os = "macos").into() }];
        found.managed = variable("SKILLSTATS_MANAGED_DIR").map_or(system.into(), |folder| found.absolute(folder));
        found.history = match variable("SKILLSTATS_HOME") {
            Some(folder) => found.absolute(folder).into(),
            None => dirs::data_local_dir()
                .context("cannot tell where to keep history; set SKILLSTATS_HOME")?
                .join("skillstats"),
        };
        let search_path = env::var_os("PATH").unwrap_or_default();
        found.search_path = env::split_paths(&search_path).filter(|p| p.is_absolute()).map(|p| paths::of(&p)).collect();
        Ok(found)
    }

    /// A path as the user typed it, made absolute.
    pub fn absolute(&self, typed: impl AsRef<Path>) -> String {
        let typed = typed.as_ref().to_string_lossy();
        paths::resolve_with_home(&typed, &self.working, &self.home).unwrap_or_else(|| self.working.clone())
    }

    /// The home folder that holds `path`, on this machine or the one it came from.
    pub fn home_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        match paths::below(path, &self.home) {
            Some(_) => Some(&path[..self.home.len()]),
            None => paths::conventional_home(path),
        }
    }

    /// A path of this machine with its home folder written as `~`.
    pub fn abbreviate(&self, path: &str) -> String {
        paths::below(path, &self.home).map_or_else(|| path.into(), |_| format!("~{}", &path[self.home.len()..]))
    }

    /// A project by its last folder name, unless that would be a user's name.
    pub fn public_name<'a>(&self, project: &'a str) -> &'a str {
        if self.home_of(project) == Some(project) { "~" } else { paths::name(project) }
    }

    /// A file by its name and its folder's.
    pub fn public_file(&self, path: &str) -> String {
        format!("{}/{}", self.public_name(paths::parent(path)), paths::name(path))
    }

    /// Text with any home folder in it written as `~`.
    pub fn without_private_paths(&self, text: &str) -> String {
        static HOME: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(r"(?:^|\B|\b[A-Z]:)[/\\](?:home|Users)[/\\][^/\\\s]+").unwrap()
        });
        let text = if self.home.len() > 1 { text.replace(&self.home, "~") } else { text.into() };
        HOME.replace_all(&text, "~").into_owned()
    }
}
