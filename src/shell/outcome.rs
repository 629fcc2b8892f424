//! Decides what a command's one exit status and its output say about each file it touched.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::analysis::{Analysis, Touch};
use super::disk::{Disk, Entry};
use crate::skill_paths::SkillPathFilter;
use crate::words::{Kind, Outcome};
use crate::{file_kinds, paths};

const SIGNS_OF_ABSENCE: [&str; 6] = [
    "o such file or directory",
    "can't open file",
    "Cannot find module",
    "Module not found",
    "Cannot find path",
    "cannot open ",
];
const MAX_COMPLAINTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Exited(i32),
    Refused,
    Unknown,
}

/// What a command did to one file.
pub struct Effect {
    pub kind: Kind,
    pub path: String,
    pub outcome: Outcome,
    pub first_line: Option<u32>,
    pub last_line: Option<u32>,
    /// What it put in context, if the command's whole output is this file.
    pub chars: Option<u32>,
    pub is_script_output: bool,
}

/// What matters of a command's output.
#[derive(Default)]
pub struct Output {
    pub chars: Option<u32>,
    /// Lines that say a file was not there, or a command not found.
    complaints: Vec<String>,
}

impl Output {
    pub fn of(text: &str) -> Self {
        static SIGNS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(&format!("{}|not found", SIGNS_OF_ABSENCE.join("|"))).unwrap());
        let lines = SIGNS.is_match(text).then(|| text.lines()).into_iter().flatten();
        let complaints = lines.filter(|line| line.len() < 4096 && SIGNS.is_match(line));
        Self {
            chars: Some(text.chars().count() as u32),
            complaints: complaints
                .take(MAX_COMPLAINTS)
                .map(|line| line.replace("\\\\", "/").replace('\\', "/"))
                .collect(),
        }
    }

    fn says_missing(&self, touch: &Touch) -> bool {
        let spelled = touch.spelled.replace('\\', "/");
        let names_it = |line: &str, name: &str| {
            line.match_indices(name).any(|(at, _)| {
                let (before, after) = (&line[..at], &line[at + name.len()..]);
                // `script: line 3: other: No such file` comes from a script that did start.
                let is_speaker = at == 0 && after.starts_with(':') && !after.starts_with(": No such");
                let starts = before.is_empty() || before.ends_with([' ', '\'', '"', '‘']);
                // So does `Cannot find module 'x' from 'script'`.
                let is_importer = before.trim_end_matches(['\'', '"']).ends_with(" from ");
                !is_speaker
                    && !is_importer
                    && starts
                    && (after.is_empty() || after.starts_with([':', '\'', '"', '’', ' ']))
            })
        };
        let mut absences =
            self.complaints.iter().filter(|line| SIGNS_OF_ABSENCE.iter().any(|sign| line.contains(sign)));
        absences.any(|line| names_it(line, &spelled) || names_it(line, &touch.path))
    }

    /// Whether the script itself complained, which shows that it started.
    fn is_speaker(&self, touch: &Touch) -> bool {
        let speakers = self.complaints.iter().filter_map(|line| {
            line.split_once(':')
                .filter(|(_, rest)| rest.trim_start().starts_with(|c: char| c == 'l' || c.is_ascii_digit()))
        });
        speakers.into_iter().any(|(speaker, _)| paths::name(speaker) == paths::name(&touch.path))
    }
}

impl Analysis {
    /// Whether what was not found is a program that this command does not name, and so a script's.
    fn lacks_other_program(&self, output: &Output) -> bool {
        let is_own =
            |line: &String| line.split(':').skip(1).any(|part| self.programs.contains(paths::name(part.trim())));
        output.complaints.iter().any(|line| line.ends_with(" not found") && !is_own(line))
    }

    fn outcome(&self, touch: &Touch, ending: Ending, output: &Output, disk: &dyn Disk) -> Outcome {
        let is_alone = touch.position.decides && self.deciding_commands <= 1;
        let is_run = touch.kind == Some(Kind::Run);
        match ending {
            Ending::Refused => Outcome::Refused,
            Ending::Exited(0) if touch.position.decides => Outcome::Ok,
            _ if output.says_missing(touch) => Outcome::Missing,
            Ending::Exited(code @ 1..) if is_alone => {
                let complains = |sign| output.complaints.iter().any(|line| line.contains(sign));
                match code {
                    126 | 127 if is_run && output.is_speaker(touch) => Outcome::Failed,
                    127 if is_run && self.lacks_other_program(output) => Outcome::Failed,
                    // Had it named the script, that would have been seen above.
                    2 if is_run && complains("can't open file:") => Outcome::Missing,
                    127 if is_run && !complains("command not found") && disk.entry(&touch.path).is_none() => {
                        Outcome::Missing
                    }
                    126 | 127 => Outcome::Refused,
                    _ if is_run => Outcome::Failed,
                    // This is how a search says that nothing matched.
                    1 if touch.kind == Some(Kind::Search) => Outcome::Ok,
                    _ => Outcome::Unknown,
                }
            }
            _ => Outcome::Unknown,
        }
    }

    /// One effect for each kind and file that could be a skill's.
    pub fn effects(&self, ending: Ending, output: &Output, filter: &SkillPathFilter, disk: &dyn Disk) -> Vec<Effect> {
        let mut all: Vec<Effect> = Vec::new();
        let mut seen_at: HashMap<(Kind, &str), usize> = HashMap::default();
        let mut broken_at: HashMap<usize, (usize, Outcome)> = HashMap::default();
        for touch in &self.touches {
            let mut outcome = self.outcome(touch, ending, output, disk);
            let position = touch.position;
            if let Some((_, verdict)) = broken_at.get(&position.chain).filter(|(link, _)| *link < position.link) {
                outcome = *verdict;
            } else if outcome == Outcome::Missing && (position.is_shown || position.decides) {
                // The rest of an `&&` chain never ran.
                broken_at.insert(
                    position.chain,
                    (position.link, if touch.kind.is_none() { Outcome::Missing } else { Outcome::Refused }),
                );
            }
            let is_file = || match disk.entry(&touch.path) {
                Some(entry) => entry != Entry::Folder,
                None => spells_a_path(&touch.spelled, filter),
            };
            let Some(kind) = touch.kind.filter(|_| filter.covers(&touch.path) && is_file()) else {
                continue;
            };
            let (first_line, last_line) =
                touch.lines.filter(|_| outcome.happened()).map_or((None, None), |(first, last)| (Some(first), last));
            if let Some(earlier) = seen_at.get(&(kind, touch.path.as_str())).map(|at| &mut all[*at]) {
                earlier.outcome = earlier.outcome.min(outcome);
                earlier.first_line = earlier.first_line.min(first_line);
                earlier.last_line = earlier.last_line.zip(last_line).map(|(before, now)| before.max(now));
                continue;
            }
            let is_whole_output =
                kind == Kind::Read && outcome == Outcome::Ok && position.is_shown && self.printing_commands == 1;
            let is_only_file = self.touches.iter().filter(|other| other.kind.is_some()).nth(1).is_none();
            let chars = output.chars.filter(|_| is_whole_output && is_only_file);
            seen_at.insert((kind, &touch.path), all.len());
            let (path, is_script_output) = (touch.path.clone(), touch.is_script_output);
            all.push(Effect { kind, path, outcome, first_line, last_line, chars, is_script_output });
        }
        all
    }
}

/// Whether a word that names nothing on disk is a path all the same. A pattern, program or address
/// that was mistaken for one must not be kept, since it is text from a command line.
fn spells_a_path(word: &str, filter: &SkillPathFilter) -> bool {
    const ENDINGS: &str = "json jsonl yaml yml toml csv tsv xml xsd html css svg png jpg pdf docx xlsx pptx sql log ini cfg conf \
        tex j2 tmpl patch ipynb db";
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "._-+/\\ ".contains(c)) && !word.starts_with("s/");
    let is_familiar = || {
        let top = word.split_once('/').map_or("", |(top, _)| top);
        file_kinds::is_script(word)
            || file_kinds::is_prose(word)
            || ENDINGS.split_whitespace().any(|ending| ending == paths::extension(word))
            || matches!(top, "." | ".." | "scripts" | "bin" | "references" | "assets" | "templates")
            || (!top.is_empty() && !top.contains(['.', ' ']) && (1..=5).contains(&paths::extension(word).len()))
            || filter.is_named_in(word)
    };
    paths::is_absolute(word) || (is_plain && is_familiar())
}
