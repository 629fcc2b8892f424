//! Files that code given on the command line imports or opens, and modules run by name.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;

use super::disk::Disk;
use super::state::{Shell, Stdin};
use crate::paths;
use crate::words::Kind;

static LITERAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""([^"\n]*)"|'([^'\n]*)'"#).unwrap());

/// These check a file without using it.
const CHECKERS: [&str; 2] = ["py_compile", "compileall"];

fn literals(code: &str) -> impl Iterator<Item = &str> {
    LITERAL.captures_iter(code).filter_map(|literal| Some(literal.get(1).or(literal.get(2))?.as_str()))
}

/// The strings that name a file which the code writes, directly or through a variable.
fn written_literals(code: &str) -> HashSet<&str> {
    static WRITE: LazyLock<Regex> = LazyLock::new(|| {
        let forms = r#"open\(\s*([^,()]+),\s*['"][wa]|(\w+)\.write_text\(|Path\(([^()]+)\)\.write_text\(|writeFileSync\(([^,()]+),"#;
        Regex::new(forms).unwrap()
    });
    let targets = WRITE.captures_iter(code).map(|write| write.extract::<1>().1[0].trim());
    let targets: HashSet<&str> = targets.collect();
    let mut values: HashMap<&str, Vec<&str>> = HashMap::default();
    for (names, value) in code.split([';', '\n']).filter_map(|statement| statement.split_once('=')) {
        if let Some(name) = names.split_whitespace().next_back().filter(|name| targets.contains(name)) {
            values.entry(name).or_default().push(if names.contains(',') { "" } else { value });
        }
    }
    // A variable that is set twice may name what is read and then what is written.
    let sure = values.into_values().filter(|values| values.len() == 1).map(|values| values[0]);
    sure.chain(targets.iter().copied()).filter_map(|value| literals(value).next()).collect()
}

impl Shell<'_> {
    fn with_home(&self, path: &str) -> String {
        path.strip_prefix("~/")
            .zip(self.variable("HOME"))
            .map_or_else(|| path.into(), |(rest, home)| format!("{home}/{rest}"))
    }

    /// Takes each string in `code` that names a file as input, unless the code writes that file.
    pub fn give_literals(&mut self, code: &str) {
        let written = written_literals(code);
        for literal in literals(code).filter(|literal| literal.contains(['/', '.']) && literal.len() < 1024) {
            let path = self.with_home(literal);
            if written.contains(literal) {
                self.touch(Kind::Edit, &path);
            } else {
                self.give(&self.module_behind(&path).unwrap_or(path));
            }
        }
    }

    /// The file that an interpreter finds when it is given a folder, or a name without its ending.
    pub fn module_behind(&self, word: &str) -> Option<String> {
        let path = self.resolve(word).filter(|path| paths::extension(path).is_empty() && self.filter.covers(path))?;
        let endings = ["", ".js", ".cjs", ".mjs", ".ts", "/index.js", "/index.ts", "/__main__.py"];
        let is_here = self.disk.entry(paths::parent(&path)).is_some();
        endings
            .into_iter()
            .filter(|_| is_here)
            .map(|ending| path.clone() + ending)
            .find(|file| self.disk.has_file(file))
    }

    /// The folders in which Python looks for a module, nearest first.
    fn python_path(&self, added: Vec<String>) -> Vec<String> {
        let variable = self.variable("PYTHONPATH").unwrap_or_default();
        let listed = variable.split(if paths::has_drive(&variable) { ';' } else { ':' }).map(String::from);
        let folders = added.into_iter().chain([".".into()]).chain(listed).filter_map(|folder| self.resolve(&folder));
        folders.filter(|folder| self.filter.covers(folder)).take(16).collect()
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
                if let Some(file) = module_file(self.disk, &folders, &module, "__init__.py") {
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
                folders.first().filter(|folder| module.starts_with("scripts.") && self.disk.entry(folder).is_none())?;
            Some(format!("{folder}/{}.py", module.replace('.', "/")))
        };
        match module_file(self.disk, &folders, module, "__main__.py").or_else(guessed) {
            Some(file) => self.run_script(&file, arguments, stdin),
            None if CHECKERS.contains(&module) => self.count_command(),
            None => self.consume(arguments, stdin),
        }
    }
}

fn module_file(disk: &dyn Disk, folders: &[String], module: &str, in_package: &str) -> Option<String> {
    let relative = module.replace('.', "/");
    let mut candidates = folders
        .iter()
        .flat_map(|folder| [format!("{folder}/{relative}.py"), format!("{folder}/{relative}/{in_package}")]);
    candidates.find(|file| disk.has_file(file))
}
