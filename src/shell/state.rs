//! The shell being played: its folder and variables, where it is in a command, and its limits.

use std::rc::Rc;

use brush_parser::ast::{self, CompoundCommand};
use foldhash::HashMap;

use super::analysis::{Analysis, Position, Touch, UNKNOWN, Unparsed};
use super::disk::Disk;
use super::parsing;
use crate::paths;
use crate::skill_paths::SkillPathFilter;
use crate::words::Kind;

/// Commands run, words made and folder entries looked at, all told.
const MAX_WORK: usize = 200_000;

/// Joins the items of an array in a variable's value.
pub const SEPARATOR: char = '\u{1}';

/// What a command prints, as lines, when that can be told without running it.
pub type Printed = Option<Vec<String>>;

#[derive(Clone)]
pub struct Environment {
    pub cwd: String,
    pub earlier_folders: Vec<String>,
    /// Shared until a subshell changes one.
    pub variables: Rc<HashMap<String, Rc<str>>>,
}

pub struct Shell<'a> {
    pub filter: &'a SkillPathFilter,
    pub disk: &'a dyn Disk,
    pub environment: Environment,
    pub(super) position: Position,
    pub analysis: Analysis,
    /// Lines piped into the current command.
    pub piped: Printed,
    /// The file that `cat` pipes into it.
    pub piped_file: Option<String>,
    pub functions: HashMap<String, Rc<CompoundCommand>>,
    /// A loop runs the same substitutions again and again.
    pub parsed: HashMap<String, Option<Rc<ast::Program>>>,
    pub chains: usize,
    pub depth: usize,
    work: usize,
    pub failed: bool,
}

/// What a simple command is given on standard input.
#[derive(Default)]
pub struct Stdin {
    pub text: Option<String>,
    pub file: Option<String>,
}

impl<'a> Shell<'a> {
    pub fn new(cwd: &str, home: &str, filter: &'a SkillPathFilter, disk: &'a dyn Disk) -> Self {
        let variables = Rc::new(["HOME", "USERPROFILE"].map(|name| (name.into(), home.into())).into_iter().collect());
        Self {
            filter,
            disk,
            environment: Environment { cwd: cwd.into(), earlier_folders: Vec::new(), variables },
            position: Position { decides: true, is_shown: true, chain: 0, link: 0 },
            analysis: Analysis::default(),
            piped: None,
            piped_file: None,
            functions: HashMap::default(),
            parsed: HashMap::default(),
            chains: 0,
            depth: 0,
            work: 0,
            failed: false,
        }
    }

    pub fn finish(self) -> Result<Analysis, Unparsed> {
        if self.failed { Err(Unparsed) } else { Ok(Analysis { cwd: self.environment.cwd, ..self.analysis }) }
    }

    /// Counts work against the limit, and says whether there is room for it.
    pub fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        self.failed |= self.work > MAX_WORK;
        !self.failed
    }

    pub fn set(&mut self, name: &str, value: &str) {
        Rc::make_mut(&mut self.environment.variables).insert(name.into(), value.into());
    }

    pub fn resolve(&self, word: &str) -> Option<String> {
        paths::resolve(word, &self.environment.cwd)
            .filter(|path| memchr::memchr3(UNKNOWN as u8, b'\n', SEPARATOR as u8, path.as_bytes()).is_none())
    }

    /// Notes that the current command does something to the file that `word` names.
    pub fn touch(&mut self, kind: Kind, word: &str) {
        self.touch_lines(Some(kind), word, None);
    }

    pub fn touch_lines(&mut self, kind: Option<Kind>, word: &str, lines: Option<(u32, Option<u32>)>) {
        if let Some(path) = self.resolve(word).filter(|path| self.spend(path.len() / 64)) {
            self.analysis.touches.push(Touch {
                kind,
                path,
                spelled: word.into(),
                position: self.position,
                lines,
                is_script_output: false,
            });
        }
    }

    /// Runs `action` one level deeper, unless that is too deep.
    pub fn nested(&mut self, action: impl FnOnce(&mut Self) -> Printed) -> Printed {
        self.depth += 1;
        self.failed |= self.depth > 4 * parsing::MAX_NESTING;
        let printed = if self.spend(1) { action(self) } else { None };
        self.depth -= 1;
        printed
    }

    /// Runs `action` with changes to the folder and variables undone afterwards.
    pub fn in_subshell(&mut self, action: impl FnOnce(&mut Self) -> Printed) -> Printed {
        if !self.spend((self.environment.variables.len() + self.environment.earlier_folders.len()) / 16) {
            return None;
        }
        let before = self.environment.clone();
        let printed = self.nested(action);
        self.environment = before;
        printed
    }

    /// Runs `action` as a part whose status may be hidden, or whose output may be captured.
    pub fn as_part(&mut self, decides: bool, is_shown: bool, action: impl FnOnce(&mut Self) -> Printed) -> Printed {
        let before = self.position;
        self.position.decides &= decides;
        self.position.is_shown &= is_shown;
        let printed = action(self);
        self.position = before;
        printed
    }

    /// Runs the inside of a substitution.
    pub fn capture(&mut self, action: impl FnOnce(&mut Self) -> Printed) -> Printed {
        let piped = self.piped.take();
        let printed = self.as_part(false, false, |shell| shell.in_subshell(action));
        self.piped = piped;
        printed
    }
}
