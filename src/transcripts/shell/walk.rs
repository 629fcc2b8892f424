//! Walks a parsed command in the order that the shell would run it.

use std::rc::Rc;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand, IoFileRedirectKind, IoRedirect};
use foldhash::HashMap;

use super::expansion::{SEPARATOR, is_plain_name};
use super::{Analysis, Touch, UNKNOWN, Unparsed, parsing};
use crate::paths;
use crate::transcripts::reach::Reach;
use crate::words::Kind;

/// Commands run, words made and folder entries looked at, all told.
const MAX_WORK: usize = 200_000;

/// What a command prints, as lines, when that can be told without running it.
pub type Printed = Option<Vec<String>>;

/// Where a command stands among the others, which decides what the exit status says about it.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    /// The whole command can only succeed if this part does.
    pub decides: bool,
    /// Its output goes to the agent as it is.
    pub is_shown: bool,
    /// Parts of one `&&` chain share this number.
    pub chain: usize,
    /// Its place in that chain.
    pub link: usize,
}

#[derive(Clone)]
pub struct Environment {
    pub cwd: String,
    pub earlier_folders: Vec<String>,
    /// Shared until a subshell changes one.
    pub variables: Rc<HashMap<String, Rc<str>>>,
}

pub struct Shell<'a> {
    pub reach: &'a Reach,
    pub environment: Environment,
    pub position: Position,
    pub analysis: Analysis,
    /// Lines piped into the current command.
    pub piped: Printed,
    functions: HashMap<String, Rc<CompoundCommand>>,
    /// A loop runs the same substitutions again and again.
    parsed: HashMap<String, Option<Rc<ast::Program>>>,
    chains: usize,
    depth: usize,
    work: usize,
    failed: bool,
}

/// What a simple command is given on standard input.
#[derive(Default)]
pub struct Stdin {
    pub text: Option<String>,
    pub file: Option<String>,
}

/// Whether a pipeline succeeds, if it is just `true` or `false`.
fn constant_status(pipeline: &ast::Pipeline) -> Option<bool> {
    let [ast::Command::Simple(only)] = &pipeline.seq[..] else { return None };
    only.word_or_name.as_ref()?.value.parse::<bool>().ok().map(|succeeds| succeeds != pipeline.bang)
}

impl<'a> Shell<'a> {
    pub fn new(cwd: &str, home: &str, reach: &'a Reach) -> Self {
        let variables = Rc::new(["HOME", "USERPROFILE"].map(|name| (name.into(), home.into())).into_iter().collect());
        Self {
            reach,
            environment: Environment { cwd: cwd.into(), earlier_folders: Vec::new(), variables },
            position: Position { decides: true, is_shown: true, chain: 0, link: 0 },
            analysis: Analysis::default(),
            piped: None,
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
        paths::resolve(word, &self.environment.cwd).filter(|path| !path.contains([UNKNOWN, '\n', SEPARATOR]))
    }

    /// Notes that the current command does something to the file that `word` names.
    pub fn touch(&mut self, kind: Kind, word: &str) {
        self.touch_lines(Some(kind), word, None);
    }

    pub fn touch_lines(&mut self, kind: Option<Kind>, word: &str, lines: Option<(u32, Option<u32>)>) {
        if let Some(path) = self.resolve(word).filter(|path| self.spend(path.len() / 64)) {
            self.analysis.touches.push(Touch { kind, path, spelled: word.into(), position: self.position, lines });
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

    pub fn run_text(&mut self, text: &str) -> Printed {
        if !self.spend(text.len() / 16) {
            return None;
        }
        let Some(program) = self.parsed.entry(text.into()).or_insert_with(|| parsing::parse(text).map(Rc::new)).clone()
        else {
            // An inner command that is not understood leaves the rest countable.
            self.failed |= self.depth == 0;
            return None;
        };
        self.nested(|shell| {
            shell.run_items(&program.complete_commands.iter().flat_map(|list| &list.0).collect::<Vec<_>>())
        })
    }

    fn run_list(&mut self, list: &ast::CompoundList) -> Printed {
        self.run_items(&list.0.iter().collect::<Vec<_>>())
    }

    fn run_items(&mut self, items: &[&ast::CompoundListItem]) -> Printed {
        let mut printed = None;
        for (index, ast::CompoundListItem(chain, separator)) in items.iter().enumerate() {
            printed = match separator {
                ast::SeparatorOperator::Async => {
                    self.as_part(false, true, |shell| shell.in_subshell(|shell| shell.run_chain(chain)))
                }
                ast::SeparatorOperator::Sequence => {
                    self.as_part(index + 1 == items.len(), true, |shell| shell.run_chain(chain))
                }
            };
        }
        printed
    }

    fn run_chain(&mut self, list: &ast::AndOrList) -> Printed {
        let last_or = list.additional.iter().rposition(|next| matches!(next, ast::AndOr::Or(_))).map(|at| at + 1);
        let rest = list.additional.iter().map(|next| match next {
            ast::AndOr::And(pipeline) => (pipeline, false),
            ast::AndOr::Or(pipeline) => (pipeline, true),
        });
        let (mut printed, mut chain, mut known_success) = (None, 0, None);
        for (link, (pipeline, is_fallback)) in [(&list.first, false)].into_iter().chain(rest).enumerate() {
            // What follows `false &&` or `true ||` never runs.
            if known_success == Some(is_fallback) {
                continue;
            }
            known_success = constant_status(pipeline).filter(|_| link == 0);
            if link == 0 || is_fallback {
                self.chains += 1;
                chain = self.chains;
            }
            let output = self.as_part(last_or.is_none_or(|or| link > or), true, |shell| {
                if !list.additional.is_empty() {
                    (shell.position.chain, shell.position.link) = (chain, link);
                }
                // A fallback seldom runs, so what it would change is not carried on.
                if is_fallback {
                    shell.in_subshell(|shell| shell.run_pipeline(pipeline))
                } else {
                    shell.run_pipeline(pipeline)
                }
            });
            if !is_fallback {
                printed = output;
            }
        }
        printed
    }

    fn run_pipeline(&mut self, pipeline: &ast::Pipeline) -> Printed {
        if let [only] = &pipeline.seq[..] {
            return self.as_part(!pipeline.bang, true, |shell| shell.run_command(only));
        }
        for (index, command) in pipeline.seq.iter().enumerate() {
            let is_last = index + 1 == pipeline.seq.len();
            self.piped = self.as_part(is_last && !pipeline.bang, is_last, |shell| {
                shell.in_subshell(|shell| shell.run_command(command))
            });
        }
        self.piped.take()
    }

    fn run_command(&mut self, command: &ast::Command) -> Printed {
        match command {
            ast::Command::Simple(simple) => self.run_simple(simple),
            ast::Command::Compound(compound, redirects) => {
                let mut stdin = Stdin::default();
                for redirect in redirects.iter().flat_map(|list| &list.0) {
                    self.as_part(false, true, |shell| shell.redirect(redirect, &mut stdin));
                }
                if let Some(file) = stdin.file {
                    self.touch(Kind::Input, &file);
                }
                self.nested(|shell| shell.run_compound(compound))
            }
            ast::Command::Function(function) => {
                self.functions.insert(function.fname.value.clone(), function.body.0.clone().into());
                None
            }
            ast::Command::ExtendedTest(..) => {
                self.analysis.deciding_commands += usize::from(self.position.decides);
                None
            }
        }
    }

    fn run_compound(&mut self, compound: &CompoundCommand) -> Printed {
        let maybe =
            |shell: &mut Self, list: &ast::CompoundList| shell.as_part(false, true, |shell| shell.run_list(list));
        match compound {
            CompoundCommand::BraceGroup(group) => return self.run_list(&group.list),
            CompoundCommand::Subshell(subshell) => return self.in_subshell(|shell| shell.run_list(&subshell.list)),
            CompoundCommand::ForClause(each) => {
                let values: Vec<String> =
                    each.values.iter().flatten().flat_map(|word| self.expand(&word.value)).collect();
                self.run_loop(&each.variable_name, values, &each.body.list);
            }
            CompoundCommand::WhileClause(ast::WhileOrUntilClauseCommand(condition, body, _))
            | CompoundCommand::UntilClause(ast::WhileOrUntilClauseCommand(condition, body, _)) => {
                let (lines, test) = (self.piped.take().unwrap_or_default(), condition.to_string());
                maybe(self, condition);
                let variable = test
                    .split_once("read ")
                    .and_then(|(_, rest)| rest.split([' ', ';']).rfind(|word| is_plain_name(word)));
                self.run_loop(variable.unwrap_or_default(), lines, &body.list);
            }
            CompoundCommand::IfClause(choice) => {
                let elses =
                    choice.elses.iter().flatten().flat_map(|branch| branch.condition.iter().chain([&branch.body]));
                maybe(self, &choice.condition);
                maybe(self, &choice.then);
                for list in elses {
                    self.in_subshell(|shell| maybe(shell, list));
                }
            }
            CompoundCommand::CaseClause(choice) => {
                for list in choice.cases.iter().filter_map(|case| case.cmd.as_ref()) {
                    maybe(self, list);
                }
            }
            CompoundCommand::ArithmeticForClause(each) => drop(maybe(self, &each.body.list)),
            CompoundCommand::Arithmetic(_) | CompoundCommand::Coprocess(_) => {}
        }
        self.analysis.deciding_commands += usize::from(self.position.decides);
        None
    }

    fn run_loop(&mut self, variable: &str, mut values: Vec<String>, body: &ast::CompoundList) {
        if values.is_empty() {
            values.push(UNKNOWN.into());
        }
        for value in values {
            self.set(variable, &value);
            self.as_part(false, true, |shell| shell.nested(|shell| shell.run_list(body)));
        }
    }

    fn run_simple(&mut self, simple: &ast::SimpleCommand) -> Printed {
        let name = simple.word_or_name.as_ref();
        let mut words: Vec<String> = name.map(|name| self.expand(&name.value)).unwrap_or_default();
        let declares = words
            .first()
            .is_some_and(|name| matches!(name.as_str(), "export" | "local" | "declare" | "readonly" | "typeset"));
        let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0).map(|item| (item, true));
        let suffix = simple.suffix.iter().flat_map(|suffix| &suffix.0).map(|item| (item, declares));
        let (mut stdin, mut for_this_command, mut is_shown) = (Stdin::default(), Vec::new(), true);
        for (item, may_assign) in prefix.chain(suffix) {
            match item {
                Item::AssignmentWord(assignment, _) if may_assign => {
                    let (variable, value) = (assignment.name.to_string(), self.assigned_value(assignment));
                    if name.is_none() || declares {
                        self.set(&variable, &value)
                    } else {
                        for_this_command.push((variable, value))
                    }
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => words.extend(self.expand(&word.value)),
                Item::IoRedirect(redirect) => {
                    is_shown &= !matches!(
                        redirect,
                        IoRedirect::File(None | Some(1), IoFileRedirectKind::Write | IoFileRedirectKind::Append, _)
                    );
                    self.redirect(redirect, &mut stdin);
                }
                Item::ProcessSubstitution(_, subshell) => {
                    self.capture(|shell| shell.run_list(&subshell.list));
                    words.push(UNKNOWN.into());
                }
            }
        }
        let run = |shell: &mut Self| shell.as_part(true, is_shown, |shell| shell.run_words(&words, &stdin));
        if for_this_command.is_empty() {
            return run(self);
        }
        self.in_subshell(|shell| {
            for_this_command.iter().for_each(|(variable, value)| shell.set(variable, value));
            run(shell)
        })
    }

    /// Runs the inside of a substitution.
    pub fn capture(&mut self, action: impl FnOnce(&mut Self) -> Printed) -> Printed {
        let piped = self.piped.take();
        let printed = self.as_part(false, false, |shell| shell.in_subshell(action));
        self.piped = piped;
        printed
    }

    /// Runs a function that the command defined, if `words` calls one.
    pub fn run_function(&mut self, words: &[String]) -> Option<Printed> {
        let body = self.functions.get(&words[0])?.clone();
        self.set_parameters(words);
        Some(self.nested(|shell| shell.run_compound(&body)))
    }

    /// Sets `$0`, `$1` and so on.
    pub fn set_parameters(&mut self, words: &[String]) {
        for (index, word) in words.iter().enumerate() {
            self.set(&index.to_string(), word);
        }
        self.set("@", &words.get(1..).unwrap_or_default().join(&SEPARATOR.to_string()));
    }

    fn assigned_value(&mut self, assignment: &ast::Assignment) -> String {
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => self.expand_whole(&word.value),
            ast::AssignmentValue::Array(items) => items
                .iter()
                .flat_map(|(_, word)| self.expand(&word.value))
                .collect::<Vec<_>>()
                .join(&SEPARATOR.to_string()),
        };
        let before =
            self.environment.variables.get(&assignment.name.to_string()).filter(|_| assignment.append).cloned();
        let value = format!("{}{value}", before.as_deref().unwrap_or_default());
        if self.spend(value.len() / 64) { value } else { String::new() }
    }

    fn redirect(&mut self, redirect: &IoRedirect, stdin: &mut Stdin) -> Printed {
        match redirect {
            IoRedirect::File(_, kind, ast::IoFileRedirectTarget::Filename(word)) => {
                let file = self.expand_whole(&word.value);
                if matches!(kind, IoFileRedirectKind::Read) {
                    stdin.file = Some(file)
                } else {
                    self.touch(Kind::Edit, &file)
                }
            }
            IoRedirect::File(_, _, ast::IoFileRedirectTarget::ProcessSubstitution(_, subshell)) => {
                self.piped = self.capture(|shell| shell.run_list(&subshell.list));
            }
            IoRedirect::File(..) => {}
            IoRedirect::OutputAndError(word, _) => {
                let file = self.expand_whole(&word.value);
                self.touch(Kind::Edit, &file);
            }
            IoRedirect::HereDocument(_, document) if document.requires_expansion => {
                stdin.text = Some(self.expand_here_document(&document.doc.value));
            }
            IoRedirect::HereDocument(_, document) => stdin.text = Some(document.doc.value.clone()),
            IoRedirect::HereString(_, word) => stdin.text = Some(self.expand_whole(&word.value)),
        }
        None
    }
}
