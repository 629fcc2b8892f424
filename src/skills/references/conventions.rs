//! Files that a language or tool loads though no line names them.

use super::LinkKind;
use super::lookup::Target;
use super::resolve::Search;
use crate::paths;

impl Search<'_> {
    pub fn take_conventions(&mut self) {
        let Some(own) = self.source.skill else { return };
        let (file, mut groups) = (self.file, Vec::new());
        match (paths::name(file), paths::extension(file)) {
            (_, "py") => {
                for folder in paths::ancestors(paths::parent(file)) {
                    if let Some(marker) = self.index.skills[own].by_path.get(&format!("{folder}/__init__.py")) {
                        self.add(own, Target::File(*marker), None, LinkKind::Needs);
                    }
                }
                if ["iter_modules(", "walk_packages("].iter().any(|sign| self.text.contains(sign)) {
                    groups.push("**/*.py".into());
                }
                if self.text.contains("flask(") {
                    groups.extend(["static".into(), "templates".into()]);
                }
            }
            (_, ending @ ("go" | "java" | "swift" | "cs" | "tf")) => groups.push(format!("*.{ending}")),
            ("cargo.toml", _) => groups.push("**/*.rs".into()),
            _ => {}
        }
        for group in groups {
            self.add(own, Target::Group(self.beside(&group)), None, LinkKind::Needs);
        }
    }
}
