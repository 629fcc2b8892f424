//! Files that a language or build tool finds though no line names them.

use std::sync::LazyLock;

use regex::Regex;

use super::index::{SkillIndex, Target};
use crate::paths;

/// Build manifests, and what their tools find beside them.
const BESIDE_A_MANIFEST: [(&str, &str); 9] = [
    ("cargo.toml", "**/*.rs"),
    ("go.mod", "**/*.go"),
    ("makefile gnumakefile cmakelists.txt meson.build", "**/*.c **/*.h **/*.cc **/*.cpp **/*.hpp **/*.m"),
    ("package.json", "index.js server.js index.html src app pages public"),
    ("pyproject.toml setup.py", "src */__init__.py"),
    ("pom.xml build.gradle build.gradle.kts book.toml build.zig", "src"),
    ("package.swift", "sources"),
    ("mkdocs.yml", "docs"),
    ("chart.yaml", "templates values.yaml"),
];

/// What is found along with `file`, which is in lower case.
pub fn of(file: &str, text: &str, skill: &SkillIndex) -> Vec<Target> {
    let (mut targets, mut globs) = (Vec::new(), Vec::<String>::new());
    match paths::extension(file) {
        "py" => {
            let markers = paths::ancestors(paths::parent(file)).map(|folder| format!("{folder}/__init__.py"));
            let markers = markers.filter(|marker| marker != file).filter_map(|marker| skill.by_path.get(&marker));
            targets.extend(markers.copied().map(Target::File));
            if text.contains("iter_modules(") || text.contains("walk_packages(") {
                globs.push("**/*.py".into());
            }
            if text.contains("Flask(") {
                globs.extend(["static".into(), "templates".into()]);
            }
        }
        "csproj" => globs.push("**/*.cs".into()),
        ending @ ("go" | "java" | "swift" | "cs" | "tf") => globs.push(format!("*.{ending}")),
        _ => {}
    }
    if matches!(paths::name(file), "setup.py" | "setup.cfg" | "pyproject.toml") {
        static ENTRY_POINT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"=\s*["']?([\w.]+):\w"#).unwrap());
        globs.extend(ENTRY_POINT.captures_iter(text).map(|entry| paths::fold(&entry[1]).replace('.', "/") + ".py"));
    }
    let is_this = |manifests: &str| manifests.split(' ').any(|manifest| manifest == paths::name(file));
    let built = BESIDE_A_MANIFEST.iter().filter(|(manifests, _)| is_this(manifests));
    globs.extend(built.flat_map(|(_, globs)| globs.split(' ')).map(Into::into));
    let groups = globs.iter().map(|glob| SkillIndex::group_beside(file, glob));
    targets.extend(groups.filter(|group| skill.has_members(group)).map(Target::Group));
    targets
}
