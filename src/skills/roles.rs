//! What a file is for, judged by its path within the skill.

use std::path::Path;

use super::MANIFEST;
use crate::paths;
use crate::words::words;

words!(Role {
    Instructions = "instructions",
    Resource = "resource",
    Licence = "licence",
    Readme = "readme",
    Test = "test",
    Manifest = "manifest",
    Dotfile = "dotfile",
    PackageMarker = "package marker",
    Secret = "secret",
    Dependency = "dependency",
    Cache = "cache",
    Output = "output",
});

const DEPENDENCY_FOLDERS: &[&str] =
    &["node_modules", ".git", ".venv", "venv", "site-packages", "bower_components", ".tox", ".yarn", ".pnpm-store"];
const CACHE_FOLDERS: &[&str] =
    &["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache", "cache", "tmp", "logs"];
const OUTPUT_FOLDERS: &[&str] =
    &["output", "outputs", "out", "workspace", "workspaces", "dist", "build", "results", "runs"];
const TEST_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "__tests__",
    "testdata",
    "test-data",
    "test_data",
    "fixtures",
    "eval",
    "evals",
    "evaluations",
    "spec",
];
const LICENCES: &[&str] =
    &["license", "licence", "licenses", "copying", "notice", "copyright", "third_party_notices", "ofl"];
const READMES: &[&str] = &[
    "readme",
    "changelog",
    "changes",
    "contributing",
    "authors",
    "code_of_conduct",
    "citation",
    "release-notes",
    "release_notes",
];
/// These count only at the top of a skill: under `references/`, `security.md` is a guide.
const TOP_LEVEL_NOTES: &[&str] =
    &["SECURITY.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md", "HISTORY.md", "TODO.md", "VERSION"];
const MANIFESTS: &[&str] = &[
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "pnpm-workspace.yaml",
    "bun.lockb",
    "deno.json",
    "jsconfig.json",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "pipfile",
    "pytest.ini",
    "tox.ini",
    "ruff.toml",
    "mypy.ini",
    "environment.yml",
    "cargo.toml",
    "go.mod",
    "go.sum",
    "gemfile",
    "composer.json",
    "makefile",
    "justfile",
    "dockerfile",
    "docker-compose.yml",
    "docker-compose.yaml",
    "compose.yml",
    "compose.yaml",
    "biome.json",
    "metadata.json",
    "_meta.json",
    "manifest.json",
    "plugin.json",
    "marketplace.json",
    "skill.json",
    "skill.yaml",
    "tile.json",
];
const SCRIPT_ENDINGS: &[&str] = &[
    "py", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "sh", "bash", "zsh", "ps1", "psm1", "rb", "pl", "php",
    "lua", "r", "go", "rs", "java", "swift", "bat", "cmd", "awk", "jq", "pm",
];

/// A folder too big to be worth walking, and never part of a skill's own text.
pub fn is_dependency_folder(folder: &Path) -> bool {
    holds_dependencies(&folder.file_name().unwrap_or_default().to_string_lossy(), |mark| folder.join(mark).exists())
}

pub fn holds_dependencies(name: &str, has_file: impl Fn(&str) -> bool) -> bool {
    DEPENDENCY_FOLDERS.contains(&name) || ["pyvenv.cfg", "CACHEDIR.TAG"].into_iter().any(has_file)
}

/// A virtual environment inside a skill offers `python`, which is no script of the skill's.
pub fn is_installed_tool(path: &str) -> bool {
    path.contains("venv/") || path.contains("/node_modules/")
}

pub fn is_script(file: &str) -> bool {
    SCRIPT_ENDINGS.contains(&paths::extension(file).to_ascii_lowercase().as_str())
}

pub fn is_prose(file: &str) -> bool {
    matches!(
        paths::extension(file).to_ascii_lowercase().as_str(),
        "md" | "mdx" | "markdown" | "mdc" | "txt" | "rst" | "adoc"
    )
}

/// A file that may hold credentials, and so is never opened.
pub fn is_secret(file: &str) -> bool {
    let name = paths::name(file).to_ascii_lowercase();
    let (stem, ending) = paths::split_extension(&name);
    name.starts_with(".env")
        || matches!(ending, "env" | "pem" | "key" | "p12" | "pfx" | "jks" | "keystore" | "ppk")
        || matches!(stem, ".netrc" | ".npmrc" | ".pypirc" | "id_rsa" | "id_dsa" | "id_ecdsa" | "id_ed25519")
        || (matches!(stem, "credentials" | ".credentials" | "secrets" | "token") && !is_prose(file) && !is_script(file))
}

impl Role {
    pub fn of(file: &str) -> Self {
        let lower = file.to_ascii_lowercase();
        let name = paths::name(&lower);
        let (stem, ending) = paths::split_extension(name);
        let in_folder = |names: &[&str]| paths::parent(&lower).split('/').any(|folder| names.contains(&folder));
        let words = || stem.split(['-', '_', '.', ' ']);
        let is_note =
            ending.is_empty() || is_prose(name) || matches!(ending, "cff" | "html") || name.starts_with("license-");
        let is_test = is_script(name)
            && (words().next() == Some("test") || matches!(words().next_back(), Some("test" | "spec" | "conftest")));
        match () {
            _ if file == MANIFEST => Self::Instructions,
            _ if file.ends_with('/') => Self::Dependency,
            _ if is_secret(file) => Self::Secret,
            _ if in_folder(&CACHE_FOLDERS[..5]) || matches!(ending, "pyc" | "pyo") => Self::Cache,
            _ if lower.split('/').any(|part| part.starts_with('.')) => Self::Dotfile,
            _ if is_note
                && (LICENCES.contains(&stem) || words().any(|word| LICENCES[..3].contains(&word) || word == "ofl")) =>
            {
                Self::Licence
            }
            _ if is_note && (READMES.contains(&stem) || words().next() == Some("readme")) => Self::Readme,
            _ if TOP_LEVEL_NOTES.contains(&file) => Self::Readme,
            // By convention, `_template.md` is for authors and build tools.
            _ if name.starts_with('_') && is_prose(name) => Self::Readme,
            _ if is_test || in_folder(TEST_FOLDERS) || matches!(name, "evals.json" | "evals.yaml") => Self::Test,
            _ if matches!(name, "__init__.py" | "py.typed") => Self::PackageMarker,
            _ if is_manifest(&lower) => Self::Manifest,
            _ if in_folder(CACHE_FOLDERS) || matches!(ending, "log" | "sqlite" | "db") => Self::Cache,
            _ if in_folder(OUTPUT_FOLDERS)
                || lower.split_once('/').is_some_and(|(top, _)| top.ends_with("-workspace")) =>
            {
                Self::Output
            }
            _ => Self::Resource,
        }
    }

    /// Why a file with this role is not meant for the agent, if it is not.
    pub fn as_support(self) -> Option<&'static str> {
        Some(match self {
            Self::Licence => "a licence",
            Self::Readme => "written for people, not for the agent",
            Self::Test => "part of the skill's tests",
            Self::Manifest => "a manifest or lock file",
            Self::Dotfile => "a dotfile",
            Self::PackageMarker => "a package marker",
            Self::Secret => "may hold credentials, so it was not opened",
            _ => return None,
        })
    }

    /// What made a file with this role, if nobody wrote it.
    pub fn as_generated(self) -> Option<&'static str> {
        Some(match self {
            Self::Dependency => "a folder of dependencies or tool data",
            Self::Cache => "a cache, log or database",
            Self::Output => "saved work or build output",
            _ => return None,
        })
    }
}

fn is_manifest(lower: &str) -> bool {
    let name = paths::name(lower);
    let (stem, ending) = paths::split_extension(name);
    MANIFESTS.contains(&name)
        || matches!(ending, "lock" | "csproj")
        || name.ends_with(".d.ts")
        || (name.starts_with("requirements") && ending == "txt")
        || (name.starts_with("tsconfig") && ending == "json")
        || (stem.ends_with(".config") && is_script(name))
        || paths::ends_with(lower, "agents/openai.yaml")
}
