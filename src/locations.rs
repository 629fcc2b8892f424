//! The folders and variables of this machine, from which each agent works out where its files are.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::paths;

#[derive(Clone, Debug)]
pub struct Locations {
    pub home: String,
    /// Stands in for every folder in which an organisation keeps an agent's settings and skills.
    pub managed: Option<String>,
    /// Where skillstats keeps history.
    pub data: PathBuf,
    pub working: String,
    pub search_path: Vec<String>,
    variables: BTreeMap<String, String>,
}

impl Locations {
    /// The default layout of a home folder, with nothing outside it.
    pub fn within(home: &Path) -> Self {
        let home = paths::of(home);
        Self {
            managed: Some(format!("{home}/managed")),
            data: format!("{home}/history").into(),
            working: home.clone(),
            search_path: Vec::new(),
            variables: BTreeMap::new(),
            home,
        }
    }

    pub fn from_environment() -> Result<Self> {
        let home = env::home_dir().context("cannot tell where your home folder is; set HOME")?;
        let mut found = Self::within(&home);
        found.working = env::current_dir().map_or_else(|_| found.home.clone(), |working| paths::of(&working));
        let as_text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            name.into_string().ok().zip(value.into_string().ok())
        };
        found.variables = env::vars_os().filter_map(as_text).filter(|(_, value)| !value.trim().is_empty()).collect();
        found.managed = found.folder_in("SKILLSTATS_MANAGED_DIR");
        found.data = match found.folder_in("SKILLSTATS_HOME") {
            Some(folder) => folder.into(),
            // Windows' own answer would not follow a moved home, as everything else does.
            None if cfg!(windows) => format!("{}/skillstats", found.folder_or("LOCALAPPDATA", "AppData/Local")).into(),
            None => dirs::data_local_dir()
                .context("cannot tell where to keep history; set SKILLSTATS_HOME")?
                .join("skillstats"),
        };
        let search_path = env::var_os("PATH").unwrap_or_default();
        found.search_path = env::split_paths(&search_path).filter(|p| p.is_absolute()).map(|p| paths::of(&p)).collect();
        Ok(found)
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// The folder that a variable names.
    pub fn folder_in(&self, variable: &str) -> Option<String> {
        self.variable(variable).map(|folder| self.absolute(folder))
    }

    /// The folder that a variable names, or else its usual place in the home folder.
    pub fn folder_or(&self, variable: &str, in_home: &str) -> String {
        self.folder_in(variable).unwrap_or_else(|| self.in_home(in_home))
    }

    pub fn in_home(&self, relative: &str) -> String {
        format!("{}/{relative}", self.home.trim_end_matches('/'))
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
}
