//! One simple command: its assignments, words and redirections.

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind, IoRedirect};

use super::analysis::UNKNOWN;
use super::state::{Printed, SEPARATOR, Shell, Stdin};
use crate::words::Kind;

impl Shell<'_> {
    pub fn run_simple(&mut self, simple: &ast::SimpleCommand) -> Printed {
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

    pub fn redirect(&mut self, redirect: &IoRedirect, stdin: &mut Stdin) -> Printed {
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
