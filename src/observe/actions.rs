//! Goes through one transcript's actions in order.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::call_disk::{CallDisk, Today};
use super::transcript::Transcript;
use super::{episodes, surveys};
use crate::agents::Agent;
use crate::agents::action::{Action, Command, PathForm, Reading};
use crate::file_kinds::MANIFEST;
use crate::observation::Observation;
use crate::shell::{self, Disk, Effect, Ending, Entry};
use crate::skill_paths::SkillPathFilter;
use crate::words::{Kind, Outcome, Trigger, Via};
use crate::{paths, privacy};

struct Pass<'a> {
    today: &'a Today,
    filter: &'a SkillPathFilter,
    earlier_calls: HashMap<(&'a str, &'a str), Vec<&'a Observation>>,
    known_empty_globs: &'a [u64],
    empty_globs: RefCell<Vec<u64>>,
    transcript: Transcript,
    /// Calls that were read to their end and touched no skill.
    untouching: HashSet<String>,
    /// Where the shell started and where it is, for commands that name no folder.
    launch_folder: String,
    shell_folder: String,
    /// Where the current turn starts among the observations.
    turn_start: usize,
}

/// What a reading observes, joined with what an earlier one of the same file did.
pub fn observe(
    agent: Agent,
    reading: Reading,
    earlier: Option<&Transcript>,
    today: &Today,
    filter: &SkillPathFilter,
) -> Transcript {
    let Reading { sessions, actions, steps, skipped, is_imported } = reading;
    let mut pass = Pass {
        today,
        filter,
        earlier_calls: earlier.map(Transcript::calls).unwrap_or_default(),
        known_empty_globs: earlier.map_or(&[], |earlier| &earlier.empty_globs),
        empty_globs: RefCell::default(),
        transcript: Transcript { sessions, skipped, ..Transcript::new(agent) },
        untouching: HashSet::default(),
        launch_folder: String::new(),
        shell_folder: String::new(),
        turn_start: 0,
    };
    for action in actions {
        match action {
            Action::Direct { seen, path_form } => pass.take_direct(seen, path_form),
            Action::Command(command) => pass.take_command(command),
            Action::ShellIn(folder) => (pass.launch_folder, pass.shell_folder) = (folder.clone(), folder),
            Action::Turn => pass.end_turn(),
            Action::Injected { template, text } => {
                for (manifest, chars) in today.injections.skills_in(&text) {
                    pass.take_direct(
                        Observation { path: Some(manifest), chars: Some(chars), ..template.clone() },
                        PathForm::Exact,
                    );
                }
            }
        }
    }
    pass.end_turn();
    let Pass { mut transcript, untouching, empty_globs, .. } = pass;
    episodes::attach(&steps, &mut transcript.observations);
    transcript.empty_globs = empty_globs.into_inner();
    transcript.empty_globs.sort_unstable();
    if let Some(earlier) = earlier.filter(|_| !is_imported) {
        transcript.take_in(earlier, &untouching);
    }
    transcript
}

impl Pass<'_> {
    fn disk<'s>(&'s self, seen: &'s Observation) -> CallDisk<'s> {
        let earlier = self.earlier_calls.get(&(self.transcript.session_of(seen), &*seen.call));
        CallDisk {
            today: self.today,
            filter: self.filter,
            call: &seen.call,
            earlier: earlier.map_or(&[], Vec::as_slice),
            known_empty_globs: self.known_empty_globs,
            empty_globs: &self.empty_globs,
        }
    }

    fn take_direct(&mut self, mut seen: Observation, path_form: PathForm) {
        let is_activation = seen.kind == Kind::Activation;
        let was_found = seen.path.is_some() || seen.outcome == Outcome::Ok;
        seen.name = seen.name.map(|name| privacy::asked_name(&name, was_found).into());
        if let Some(spelled) = seen.path.take() {
            let disk = self.disk(&seen);
            let is_kept =
                |path: &String| is_activation || (self.filter.covers(path) && is_file(path, path_form, &disk));
            let Some(path) = paths::resolve(&spelled, &self.shell_folder).filter(is_kept) else {
                self.untouching.insert(seen.call);
                return;
            };
            let is_folder =
                seen.outcome == Outcome::Missing && !is_activation && disk.entry(&path) == Some(Entry::Folder);
            (seen.real, seen.path) = (disk.other_place(&path, is_activation), Some(path));
            if is_folder {
                seen.outcome = Outcome::Refused;
            }
        }
        self.transcript.observations.push(seen);
    }

    fn take_command(&mut self, command: Command) {
        let Command { template, text, dialect, cwd, home, ending, output } = command;
        let (folder, disk) = (cwd.as_ref().unwrap_or(&self.shell_folder), self.disk(&template));
        let is_relevant = cwd.is_none() || self.filter.may_be_reached(&text, folder);
        let analysis = match is_relevant.then(|| shell::analyse(&text, dialect, (folder, &home), self.filter, &disk)) {
            Some(Ok(analysis)) => analysis,
            Some(Err(shell::Unparsed)) => return self.transcript.skipped.unparsed_commands += 1,
            None => shell::Analysis::default(),
        };
        let observe = |Effect { kind, path, outcome, first_line, last_line, chars, is_script_output }| {
            let (real, path) = (disk.other_place(&path, false), Some(path));
            Observation {
                kind,
                path,
                real,
                outcome,
                first_line,
                last_line,
                chars,
                is_script_output,
                ..template.clone()
            }
        };
        let mut seen: Vec<Observation> =
            analysis.effects(ending, &output, self.filter, &disk).into_iter().map(observe).collect();
        surveys::mark(&mut seen, &analysis.matches, self.filter);
        if seen.is_empty() && !template.provisional && !self.earlier_calls.is_empty() {
            self.untouching.insert(template.call.clone());
        }
        let is_main_shell = cwd.is_none() && self.transcript.sessions.origin_of(&template).subagent.is_none();
        if is_main_shell && ending == Ending::Exited(0) {
            // The client goes back to the project when a command leaves it.
            let is_inside = paths::below(&analysis.cwd, &self.launch_folder).is_some();
            self.shell_folder.clone_from(if is_inside { &analysis.cwd } else { &self.launch_folder });
        }
        self.transcript.observations.extend(seen);
    }

    /// For an agent with no skill tool, reading `SKILL.md`, in however many pieces, is one activation
    /// in a turn, and none if the user named the skill in that turn. A read tool that starts from the
    /// top again is another.
    fn end_turn(&mut self) {
        if !self.transcript.agent.facts().activates_by_reading {
            return;
        }
        let turn = self.transcript.observations.split_off(self.turn_start);
        let folder_of = |seen: &Observation| seen.real.clone().or_else(|| seen.path.clone());
        let named = turn.iter().filter(|seen| seen.kind == Kind::Activation);
        let mut activated: HashMap<Option<String>, Option<usize>> = named.map(|seen| (folder_of(seen), None)).collect();
        for mut seen in turn {
            let manifest = seen
                .path
                .as_deref()
                .filter(|path| seen.kind == Kind::Read && !seen.is_survey && paths::name(path) == MANIFEST);
            if let Some(folder) = manifest.map(|manifest| paths::parent(manifest).to_owned()) {
                let starts_again = seen.via == Via::Tool && seen.first_line <= Some(1);
                (seen.real, seen.path) = (self.disk(&seen).other_place(&folder, true), Some(folder));
                (seen.kind, seen.trigger, seen.first_line, seen.last_line) =
                    (Kind::Activation, Some(Trigger::Model), None, None);
                if let Some(earlier) =
                    activated.get(&folder_of(&seen)).filter(|earlier| earlier.is_none() || !starts_again)
                {
                    if let Some(first) = earlier.map(|at| &mut self.transcript.observations[at]) {
                        first.chars = first.chars.zip(seen.chars).map(|(before, more)| before.saturating_add(more));
                    }
                    self.untouching.insert(seen.call);
                    continue;
                }
                if seen.outcome.happened() {
                    activated.insert(folder_of(&seen), Some(self.transcript.observations.len()));
                }
            }
            self.transcript.observations.push(seen);
        }
        self.turn_start = self.transcript.observations.len();
    }
}

fn is_file(path: &str, path_form: PathForm, disk: &impl Disk) -> bool {
    // Anything but a path is text from a tool's input, and must not be kept.
    let is_plain =
        || !path.get(2..).unwrap_or_default().contains(|c: char| c.is_control() || "?*:=;|\"<>{}#".contains(c));
    match path_form {
        PathForm::Exact => true,
        PathForm::FileOrFolder => disk.may_be_file(path),
        PathForm::Unchecked => disk.has_file(path) || (is_plain() && disk.may_be_file(path)),
    }
}
