//! What a file is for, judged by its path within the skill.

use super::MANIFEST;
use crate::file_kinds::{
    has_ending, is_among, is_binary, is_changelog, is_prose, is_readme, is_script, is_secret, is_structured,
    up_to_backup_mark,
};
use crate::paths;
use crate::words::words;

words!(Role {
    Instructions = "instructions",
    Resource = "resource",
    /// A client loads it unasked: a nested skill's instructions, a plugin's agent or hooks, or a memory file.
    EntryPoint = "entry point",
    Signature = "signature",
    Licence = "licence",
    Readme = "readme",
    Test = "test",
    Manifest = "manifest",
    Installer = "installer",
    Dotfile = "dotfile",
    PackageMarker = "package marker",
    Secret = "secret",
    Dependency = "dependency",
    Cache = "cache",
    Output = "output",
});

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
const NOTES: &str = "contributing contributors authors code_of_conduct citation credits acknowledgements \
    acknowledgments attribution attributions maintainers provenance upstream skill-card";
const SIGNATURE_ENDINGS: &str = "sig asc sigstore minisig p7s sha256 sha512 md5";
/// These count only at the top of a skill: under `references/`, `security.md` is a guide.
const TOP_LEVEL_NOTES: &[&str] = &["SECURITY.md", "HISTORY.md", "SOURCES.md", "SPEC.md", "TODO.md", "VERSION"];
const MANIFESTS: &[&str] = &[
    "package-lock.json",
    "pnpm-lock.yaml",
    "pnpm-workspace.yaml",
    "bun.lockb",
    "jsconfig.json",
    "pipfile",
    "pytest.ini",
    "tox.ini",
    "ruff.toml",
    "mypy.ini",
    "environment.yml",
    "go.sum",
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
    "manifest.txt",
    "manifest.yaml",
    "manifest.yml",
    "plugin.json",
    "marketplace.json",
    "skill.json",
    "skill.yaml",
    "tile.json",
];
/// An agent reads these wherever it finds them.
pub const MEMORY_FILES: [&str; 8] =
    ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", "QWEN.md", "WARP.md", "CRUSH.md"];
/// Beside one of these, a build tool finds source files without their being named.
const BUILD_MANIFESTS: &str = "package.json deno.json pyproject.toml setup.py setup.cfg cargo.toml go.mod gemfile \
    composer.json makefile gnumakefile cmakelists.txt meson.build pom.xml build.gradle build.gradle.kts package.swift \
    mix.exs pubspec.yaml build.zig mkdocs.yml book.toml _config.yml hugo.toml conf.py chart.yaml dbt_project.yml";

impl Role {
    pub fn of(file: &str) -> Self {
        let lower = file.to_ascii_lowercase();
        let name = paths::name(&lower);
        let (stem, ending) = paths::split_extension(name);
        let in_folder = |names: &[&str]| paths::parent(&lower).split('/').any(|folder| names.contains(&folder));
        let words = || stem.split(['-', '_', '.', ' ']);
        let is_note = ending.is_empty()
            || is_prose(name)
            || matches!(ending, "cff" | "html" | "json")
            || name.starts_with("license-");
        let is_signature = has_ending(name, SIGNATURE_ENDINGS)
            || is_among(stem, "sha256sums checksums")
            || stem.ends_with(".sigstore");
        match () {
            _ if file == MANIFEST => Self::Instructions,
            _ if file.ends_with('/') => Self::Dependency,
            _ if is_secret(file) => Self::Secret,
            _ if in_folder(&CACHE_FOLDERS[..5]) || matches!(ending, "pyc" | "pyo") => Self::Cache,
            _ if name.ends_with("zone.identifier") || matches!(name, "thumbs.db" | "desktop.ini") => Self::Cache,
            _ if paths::name(file) == MANIFEST && !in_folder(TEST_FOLDERS) => Self::EntryPoint,
            _ if MEMORY_FILES.contains(&paths::name(file)) && !in_folder(&["assets", "templates"]) => Self::EntryPoint,
            // Some tools look for this spelling, and on macOS and Windows it is the same file.
            _ if lower == "skill.md" => Self::EntryPoint,
            // Kiro's name for a skill's instructions.
            _ if file == "POWER.md" => Self::EntryPoint,
            // A skill that is itself a Python package is started by importing it.
            _ if lower == "__init__.py" => Self::EntryPoint,
            _ if is_signature => Self::Signature,
            // A dotfile manager such as chezmoi spells the dot out.
            _ if lower.split('/').any(|part| part.starts_with('.') || part.starts_with("dot_")) => Self::Dotfile,
            _ if is_note
                && (LICENCES.contains(&stem) || words().any(|word| LICENCES[..3].contains(&word) || word == "ofl")) =>
            {
                Self::Licence
            }
            _ if is_readme(file)
                || is_changelog(name)
                || (is_note && is_among(stem.split('.').next().unwrap_or_default(), NOTES)) =>
            {
                Self::Readme
            }
            _ if TOP_LEVEL_NOTES.contains(&file) || is_translation(name) => Self::Readme,
            _ if is_script(name) && !file.contains('/') && is_among(stem, "install uninstall setup") => Self::Installer,
            // By convention, `_template.md` and `_notes/` are for authors and build tools.
            _ if lower.split('/').any(|part| part.starts_with('_')) && is_prose(name) => Self::Readme,
            _ if is_test(name) || in_folder(TEST_FOLDERS) => Self::Test,
            _ if matches!(name, "__init__.py" | "py.typed") => Self::PackageMarker,
            _ if is_manifest(&lower) => Self::Manifest,
            _ if in_folder(CACHE_FOLDERS) || matches!(ending, "log" | "sqlite" | "db") => Self::Cache,
            _ if in_folder(OUTPUT_FOLDERS)
                || lower.contains(".egg-info/")
                || (is_among(stem, "results history") && has_ending(name, "tsv csv jsonl"))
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
            Self::Signature => "a signature or checksum",
            Self::Readme => "written for people, not for the agent",
            Self::Test => "part of the skill's tests",
            Self::Manifest => "a manifest or lock file",
            Self::Installer => "an installer, which a person runs",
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
            Self::Cache => "a cache, log, database or system file",
            Self::Output => "saved work or build output",
            _ => return None,
        })
    }
}

/// A script that checks the skill, or the cases for one.
fn is_test(lower_name: &str) -> bool {
    let words: Vec<&str> = paths::split_extension(lower_name).0.split(['-', '_', '.', ' ']).collect();
    if is_structured(lower_name) || has_ending(lower_name, "jsonl") {
        return match words[..] {
            [word] => is_among(word, "evals tests"),
            [.., "eval" | "evals"] => true,
            [first, second] => {
                is_among(first, "test eval trigger") && is_among(second, "prompts cases queries set evals")
            }
            _ => false,
        };
    }
    let is_self_check = |pair: &[&str]| {
        pair == ["run", "regression"]
            || (is_among(pair[0], "self regression release") && is_among(pair[1], "check checks gate"))
    };
    is_script(lower_name)
        && (words.iter().any(|word| is_among(word, "test tests selftest smoketest unittest conftest"))
            || words.last() == Some(&"spec")
            || words.windows(2).any(is_self_check))
}

/// `SKILL.md` in another language, such as `SKILL.ko.md` or `SKILL_zh-CN.md`.
fn is_translation(lower_name: &str) -> bool {
    let tag = lower_name.strip_circumfix("skill", ".md").and_then(|rest| rest.strip_prefix(['.', '_', '-']));
    let language = tag.and_then(|tag| tag.split(['-', '_']).next());
    language.is_some_and(|code| code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_lowercase()))
}

const LONGEST_USUAL_ENDING: usize = 5;

/// Tools look for their settings at the top of a folder, under a short name or one that says what it is.
pub fn is_named_like_settings(file: &str) -> bool {
    let stem = paths::split_extension(paths::name(file)).0;
    let says_so = stem
        .split(['-', '_', '.'])
        .any(|word| is_among(word, "config settings manifest meta lock plugin schema jsonschema"));
    let is_known_kind = is_prose(file) || is_script(file) || is_binary(file) || up_to_backup_mark(file).is_some();
    // An ending that is as long as a word was made up for one tool.
    let is_a_tools = !is_known_kind
        && paths::extension(file).len() > LONGEST_USUAL_ENDING
        && !has_ending(file, "example sample template");
    let is_settings =
        (is_structured(file) || is_a_tools) && (says_so || stem.bytes().all(|byte| byte.is_ascii_alphabetic()));
    !file.contains('/') && (is_settings || has_ending(file, "marker flag stamp"))
}

pub fn is_build_manifest(file: &str) -> bool {
    is_among(paths::name(file), BUILD_MANIFESTS) || has_ending(file, "csproj fsproj gemspec")
}

fn is_manifest(lower: &str) -> bool {
    let name = paths::name(lower);
    let (stem, ending) = paths::split_extension(name);
    MANIFESTS.contains(&name)
        || is_build_manifest(name)
        || ending == "lock"
        || name.ends_with(".d.ts")
        || (name.starts_with("requirements") && ending == "txt")
        || (name.starts_with("tsconfig") && ending == "json")
        || (stem.ends_with(".config") && is_script(name))
        || (stem == "openai" && paths::name(paths::parent(lower)) == "agents" && is_structured(name))
        || paths::ends_with(lower, "hooks/hooks.json")
}
