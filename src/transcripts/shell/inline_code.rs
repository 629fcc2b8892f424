//! Files that code given on the command line imports or opens, and modules run by name.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::state::{Shell, Stdin};
use crate::paths;
use crate::words::Kind;

static LITERAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""([^"\n]*)"|'([^'\n]*)'"#).unwrap());

/// These check a file without using it.
const CHECKERS: [&str; 2] = ["py_compile", "compileall"];

fn literals(code: &str) -> impl Iterator<Item = &str> {
    LITERAL.captures_iter(code).filter_map(|literal| Some(literal.get(1).or(literal.get(2))?.as_str()))
}

impl Shell<'_> {
    fn with_home(&self, path: &str) -> String {
        path.strip_prefix("~/")
            .zip(self.variable("HOME"))
            .map_or_else(|| path.into(), |(rest, home)| format!("{home}/{rest}"))
    }

    /// Takes each string in `code` that names a file as input.
    pub fn give_literals(&mut self, code: &str) {
        for literal in literals(code).filter(|literal| literal.contains(['/', '.']) && literal.len() < 1024) {
            let path = self.with_home(literal);
            // Node finds a module without its ending.
            let completed = ["js", "cjs", "mjs", "ts"].iter().map(|ending| format!("{path}.{ending}"));
            let mut modules = completed.filter(|_| paths::extension(&path).is_empty());
            let module = modules.find(|file| {
                self.resolve(file).is_some_and(|file| self.reach.covers(&file) && Path::new(&file).is_file())
            });
            self.give(&module.unwrap_or(path));
        }
    }

    /// The folders in which Python looks for a module, nearest first.
    fn python_path(&self, added: Vec<String>) -> Vec<String> {
        let variable = self.variable("PYTHONPATH").unwrap_or_default();
        let listed = variable.split(if paths::has_drive(&variable) { ';' } else { ':' }).map(String::from);
        let folders = added.into_iter().chain([".".into()]).chain(listed).filter_map(|folder| self.resolve(&folder));
        folders.filter(|folder| self.reach.covers(folder)).take(16).collect()
    }

    pub fn run_inline_python(&mut self, code: &str) {
        static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)(?:^|;)[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|[^;\n]+)").unwrap()
        });
        self.give_literals(code);
        let additions = code.split([';', '\n']).filter(|statement| statement.contains("sys.path"));
        let folders = self.python_path(additions.flat_map(literals).map(|folder| self.with_home(folder)).collect());
        for import in IMPORT.captures_iter(code) {
            let package = import.get(1).map(|package| package.as_str());
            let names =
                import[2].split(',').filter_map(|name| name.split([' ', '\n', '(', ')']).find(|word| !word.is_empty()));
            let modules = names.map(|name| package.map_or(name.into(), |package| format!("{package}.{name}")));
            for module in modules.chain(package.map(Into::into)) {
                if let Some(file) = module_file(&folders, &module, "__init__.py") {
                    self.touch(Kind::Input, &file);
                }
            }
        }
    }

    pub fn run_module(&mut self, module: &str, arguments: &[String], stdin: &Stdin) {
        let folders = self.python_path(Vec::new());
        // Where the skill is gone, only `scripts.x` is sure to be the skill's and not a library's.
        let guessed = || {
            let folder =
                folders.first().filter(|folder| module.starts_with("scripts.") && !Path::new(folder).exists())?;
            Some(format!("{folder}/{}.py", module.replace('.', "/")))
        };
        match module_file(&folders, module, "__main__.py").or_else(guessed) {
            Some(file) => self.run_script(&file, arguments, stdin),
            None if CHECKERS.contains(&module) => self.count_command(),
            None => self.consume(arguments, stdin),
        }
    }
}

fn module_file(folders: &[String], module: &str, in_package: &str) -> Option<String> {
    let relative = module.replace('.', "/");
    let mut candidates = folders
        .iter()
        .flat_map(|folder| [format!("{folder}/{relative}.py"), format!("{folder}/{relative}/{in_package}")]);
    candidates.find(|file| Path::new(file).is_file())
}
