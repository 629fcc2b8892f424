//! Commands that load no file, but move the shell or print paths that later commands use.

use std::sync::LazyLock;

use super::analysis::UNKNOWN;
use super::arguments::Arguments;
use super::state::{Printed, Shell, Stdin};
use crate::paths;

/// These list, test, count or stage a file without loading it.
const LOAD_NOTHING: &str = "ls ll dir tree eza exa fd wc test [ stat file du df chmod chown chgrp xattr git mkdir rmdir rm trash \
    touch ln unlink which type whereis hash md5 md5sum shasum sha1sum sha256sum cksum shellcheck pgrep pkill kill lsof ps false \
    exit return wait sleep read unset alias trap skillstats";

fn loads_nothing(program: &str) -> bool {
    static PROGRAMS: LazyLock<foldhash::HashSet<&str>> = LazyLock::new(|| LOAD_NOTHING.split_whitespace().collect());
    PROGRAMS.contains(program)
}

impl Shell<'_> {
    /// Runs `words` if they are such a command.
    pub fn run_builtin(&mut self, name: &str, words: &[String]) -> Option<Printed> {
        let arguments = Arguments::parse(words, "");
        let operands = || arguments.operands.iter().copied();
        let printed = match name {
            "cd" | "pushd" => {
                let target = match operands().next() {
                    Some("-") => self.variable("OLDPWD"),
                    named => named.map(Into::into).or_else(|| self.variable("HOME")),
                };
                self.enter(&target.unwrap_or(UNKNOWN.into()));
                return Some(None);
            }
            "popd" => {
                self.environment.cwd = self.environment.earlier_folders.pop().unwrap_or_default();
                return Some(None);
            }
            "export" | "local" | "declare" | "readonly" | "typeset" | "set" | "true" | ":" | "shopt" => {
                return Some(None);
            }
            "echo" | "printf" => {
                self.analysis.printing_commands += 1;
                let lines = if name == "echo" {
                    vec![arguments.operands.join(" ")]
                } else {
                    operands().skip(1).map(Into::into).collect()
                };
                return Some(Some(lines));
            }
            "eval" => return Some(self.run_text(&words.join(" "))),
            "pwd" => Some(vec![self.environment.cwd.clone()]),
            "dirname" => Some(
                operands()
                    .map(|path| if path.contains('/') { paths::parent(path.trim_end_matches('/')) } else { "." }.into())
                    .collect(),
            ),
            "basename" => operands().next().map(|path| vec![paths::name(path.trim_end_matches('/')).into()]),
            "realpath" | "readlink" | "cygpath" => {
                operands().map(|path| self.resolve(path).map(|path| self.disk.real(&path).unwrap_or(path))).collect()
            }
            "which" => operands().map(|name| self.disk.command(name)).collect(),
            "git" if words.iter().any(|word| word == "--show-toplevel") => {
                let cwd = &self.environment.cwd;
                Some(vec![self.disk.checkout_of(cwd).unwrap_or_else(|| cwd.clone())])
            }
            "git" if words.iter().any(|word| matches!(&**word, "apply" | "am" | "-F" | "--file" | "--template")) => {
                return None;
            }
            "ls" if !arguments.has('l') && !arguments.operands.is_empty() => {
                let is_named = |path: &str| {
                    arguments.has('d') || self.resolve(path).is_some_and(|path| self.disk.may_be_file(&path))
                };
                operands().map(|path| is_named(path).then(|| path.into())).collect()
            }
            "find" => self.find(words),
            _ if loads_nothing(name) => None,
            _ => return None,
        };
        self.count_command();
        Some(printed)
    }

    pub fn enter(&mut self, folder: &str) {
        self.touch_lines(None, folder, None);
        let entered = self.resolve(folder).unwrap_or_default();
        let left = std::mem::replace(&mut self.environment.cwd, entered);
        self.environment.earlier_folders.push(left);
    }

    fn find(&mut self, words: &[String]) -> Printed {
        let action = words.iter().position(|word| word == "-exec").unwrap_or(words.len());
        let tests = Arguments::parse(&words[..action], "-name -iname -type -maxdepth -mindepth -path");
        let is_understood = tests.options.iter().all(|(test, value)| match *test {
            "-type" => *value == "f",
            _ => ["-name", "-iname", "-maxdepth", "-path", "-print", "-print0", "-L"].contains(test),
        });
        let depth = tests.value("-maxdepth").and_then(|depth| depth.parse().ok()).unwrap_or(16);
        let name = tests.value("-name -iname").map(|name| name.trim_end_matches(UNKNOWN));
        let within = tests.value("-path").and_then(|path| glob::Pattern::new(path).ok());
        let folders = if is_understood && !tests.operands.contains(&"!") { &tests.operands[..] } else { &[] };
        let mut found: Vec<String> =
            folders.iter().filter_map(|folder| self.files_under(folder, name, depth)).flatten().collect();
        found.retain(|file| within.as_ref().is_none_or(|within| within.matches(file)));
        self.analysis.matches.push(found.clone());
        if action == words.len() {
            return Some(found).filter(|found| !found.is_empty());
        }
        let command: Vec<String> =
            words[action + 1..].iter().take_while(|word| !matches!(word.as_str(), ";" | "+")).cloned().collect();
        self.run_for_each(&command, "{}", found);
        None
    }

    /// Runs `command` once for each line, with the line in place of `placeholder`.
    pub fn run_for_each(&mut self, command: &[String], placeholder: &str, mut lines: Vec<String>) {
        if lines.is_empty() {
            lines.push(UNKNOWN.into());
        }
        for line in lines {
            let words: Vec<String> = command.iter().map(|word| word.replace(placeholder, &line)).collect();
            self.as_part(false, true, |shell| shell.run_words(&words, &Stdin::default()));
        }
    }
}
