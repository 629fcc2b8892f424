//! Walks a parsed command in the order that the shell would run it.

use std::rc::Rc;

use brush_parser::ast::{self, CompoundCommand};

use super::analysis::{Touch, UNKNOWN};
use super::expansion::is_plain_name;
use super::parsing;
use super::state::{Printed, Shell, Stdin};
use crate::file_kinds;
use crate::words::Kind;

/// Whether a pipeline succeeds, if it is just `true` or `false`.
fn constant_status(pipeline: &ast::Pipeline) -> Option<bool> {
    let [ast::Command::Simple(only)] = &pipeline.seq[..] else { return None };
    only.word_or_name.as_ref()?.value.parse::<bool>().ok().map(|succeeds| succeeds != pipeline.bang)
}

impl Shell<'_> {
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

    pub fn run_list(&mut self, list: &ast::CompoundList) -> Printed {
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
        let earlier_touches = self.analysis.touches.len();
        let printed = self.run_stages(pipeline);
        let touches = &mut self.analysis.touches[earlier_touches..];
        let is_simple = pipeline.seq.iter().all(|command| matches!(command, ast::Command::Simple(_)));
        // What `go.py >> run.log` or `go.py | tee run.log` writes is the script's work, and no edit by the agent.
        let runs = |touch: &&Touch| touch.kind == Some(Kind::Run) && self.filter.covers(&touch.path);
        if is_simple && let Some(chain) = touches.iter().find(runs).map(|run| (run.position.chain, run.position.link)) {
            for touch in touches.iter_mut().filter(|touch| (touch.position.chain, touch.position.link) == chain) {
                touch.is_script_output |= touch.kind == Some(Kind::Edit) && !file_kinds::is_script(&touch.path);
            }
        }
        printed
    }

    fn run_stages(&mut self, pipeline: &ast::Pipeline) -> Printed {
        self.piped_file = None;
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

    /// Runs a function that the command defined, if `words` calls one.
    pub fn run_function(&mut self, words: &[String]) -> Option<Printed> {
        let body = self.functions.get(&words[0])?.clone();
        self.set_parameters(words);
        Some(self.nested(|shell| shell.run_compound(&body)))
    }
}
