//! Plain findings from a skill's episodes. Each names a cure.

use std::cmp::Reverse;

use serde::Serialize;

use super::profile::{ErrorGroup, ProfileRow};
use crate::phrase;
use crate::words::ErrorClass;

/// What happened once may have been the task's doing, and what happens seldom is not worth a change.
const LEAST_EPISODES: u64 = 2;
const LEAST_SHARE: f64 = 0.05;
const MOST_FINDINGS: usize = 5;

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub text: String,
    /// How many it rests on.
    pub episodes: u64,
}

/// What happened, and its cure. A failure of the user's own build or tests is no fault of the skill's.
fn about_errors(group: &ErrorGroup) -> Option<(String, &'static str)> {
    let subject = |otherwise: &str| group.subject.clone().unwrap_or(otherwise.into());
    Some(match (group.class, &group.subject) {
        (ErrorClass::NoCommand, _) => (format!("{} was missing", subject("a command")), "say how to install it"),
        (ErrorClass::NoModule, Some(module)) => (format!("the module {module} was missing"), "say how to install it"),
        (ErrorClass::NoModule, None) => ("a module was missing".into(), "say how to install it"),
        (ErrorClass::Usage, _) => (format!("{} refused its arguments", subject("a program")), "show a call that works"),
        (ErrorClass::NoFile, Some(script)) => (
            format!("{script} or a file that it needs was not found"),
            "check its path, and say which folder to run it from",
        ),
        (ErrorClass::NoFile, None) => ("a file was not found".into(), "check the paths that the skill gives"),
        (ErrorClass::Denied, _) => {
            (format!("{} was denied", subject("a call")), "list what the skill needs under allowed-tools")
        }
        (ErrorClass::Timeout, _) => {
            (format!("{} timed out", subject("a command")), "say to run it in the background, or with a longer limit")
        }
        (ErrorClass::Exit, Some(script)) => (format!("{script} failed"), "mend it, or the way that the skill calls it"),
        (ErrorClass::Exit | ErrorClass::Client, _) => return None,
    })
}

/// The best supported first.
pub fn of(row: &ProfileRow, errors: &[ErrorGroup]) -> Vec<Finding> {
    let habits = [
        ("the agent wrote its own script", "consider shipping one", row.with_scratch),
        ("the agent searched the skill's folder", "name the files that it needs in SKILL.md", row.with_lookups),
        ("the user interrupted", "say when to stop and ask, or narrow the description", row.interrupted),
    ];
    let from_errors =
        errors.iter().filter_map(|group| about_errors(group).map(|(what, cure)| (what, cure, group.episodes)));
    let all = from_errors.chain(habits.map(|(what, cure, episodes)| (what.into(), cure, episodes)));
    let supported = all.filter(|(_, _, episodes)| {
        *episodes >= LEAST_EPISODES && *episodes as f64 >= LEAST_SHARE * row.episodes as f64
    });
    let uses = phrase::count(row.episodes, "use");
    let mut findings: Vec<Finding> = supported
        .map(|(what, cure, episodes)| Finding { text: format!("{what} in {episodes} of {uses}: {cure}"), episodes })
        .collect();
    findings.sort_by_key(|finding| Reverse(finding.episodes));
    findings.truncate(MOST_FINDINGS);
    findings
}
