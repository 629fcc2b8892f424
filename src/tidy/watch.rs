//! What has happened since each change: the tokens that it saved, and whether an agent missed it.

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use super::change::{Action, Deed};
use super::journal::{Entry, Journal};
use super::switches;
use crate::analysis::idle::could_use;
use crate::calendar;
use crate::events::{Event, Events};
use crate::phrase;
use crate::words::{Context, Kind};

#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    pub action: Action,
    pub target: String,
    pub since: String,
    pub bytes: Option<u64>,
    /// Saved in each session.
    pub tokens: Option<u64>,
    pub tokens_saved: Option<u64>,
    /// Times that a later session looked for the file or asked for the skill.
    pub wanted: usize,
    pub undo: String,
    #[serde(skip)]
    pub skill_ids: Vec<String>,
}

impl Default for Standing {
    fn default() -> Self {
        let (target, since, undo, skill_ids) = Default::default();
        Self {
            action: Action::PutAway,
            target,
            since,
            bytes: None,
            tokens: None,
            tokens_saved: None,
            wanted: 0,
            undo,
            skill_ids,
        }
    }
}

impl Standing {
    pub fn has_put_away(&self, skill_id: &str, file: &str) -> bool {
        self.action == Action::PutAway
            && self.skill_ids.iter().any(|id| id == skill_id)
            && crate::paths::ends_with(&self.target, file)
    }

    /// What to tell the user if it was missed, with the cure.
    pub fn alert(&self) -> Option<String> {
        Some(format!("{}. `{}` brings it back", self.how_missed()?, self.undo))
    }

    pub fn how_missed(&self) -> Option<String> {
        let (done, missed) = match self.action {
            Action::PutAway => ("put away", "looked for"),
            Action::Hide => ("hidden", "asked for"),
            Action::DisablePlugin => ("disabled", "asked for"),
        };
        let times = phrase::count(self.wanted, "time");
        (self.wanted > 0).then(|| format!("{} has been {missed} {times} since it was {done}", self.target))
    }
}

/// Settings that cannot be read now may still hold the switch.
fn is_in_force(entry: &Entry) -> bool {
    match &entry.change.deed {
        Deed::Moved(moved) => {
            entry.kept_file().exists() && !super::moves::are_twins(&moved.original(), &entry.kept_file())
        }
        Deed::Switched(switched) => switches::is_in_force(&switched.switch).unwrap_or(true),
    }
}

/// The changes that are in force, oldest first, and each record that cannot be read.
pub fn standings(journal: &Journal, known: &Events) -> Result<(Vec<Standing>, Vec<anyhow::Error>)> {
    let (mut entries, faults) = journal.entries()?;
    entries.retain(is_in_force);
    let earliest = entries.iter().map(|entry| entry.change.time).min().unwrap_or(i64::MAX);
    let mut later: HashMap<&str, Vec<&Event>> = HashMap::default();
    for event in known.events[known.events.partition_point(|event| event.seen.time < earliest)..]
        .iter()
        .filter(|event| event.context != Context::Survey)
    {
        // A skill that is switched off may be known only by the name that was asked for.
        later
            .entry(if event.skill.id.is_untraced() { &event.skill.name } else { &event.skill.id })
            .or_default()
            .push(event);
    }
    let describe = |Entry { change, .. }: &Entry| {
        let about = change
            .skills
            .iter()
            .flat_map(|skill| [&*skill.skill_id, &skill.name])
            .filter_map(|key| later.get(key))
            .flatten();
        let about = about.filter(|event| event.seen.time >= change.time);
        let standing = Standing {
            action: change.action,
            target: change.target.clone(),
            since: calendar::rfc3339(change.time),
            undo: change.undo_command(),
            skill_ids: change.skills.iter().map(|skill| skill.skill_id.to_string()).collect(),
            ..Standing::default()
        };
        match &change.deed {
            Deed::Moved(moved) => {
                let wanted = about.filter(|event| event.file == Some(&moved.file) && event.seen.kind.loads()).count();
                Standing { bytes: Some(moved.bytes), wanted, ..standing }
            }
            Deed::Switched(switched) => {
                let since = &known.sessions[known.sessions.partition_point(|session| session.start < change.time)..];
                let sessions = since
                    .iter()
                    .filter(|session| could_use(session, switched.agents, switched.project.as_deref()))
                    .count() as u64;
                let wanted = about
                    .filter(|event| event.seen.kind == Kind::Activation && switched.agents.allows(event.session.agent))
                    .count();
                Standing {
                    tokens: Some(switched.tokens),
                    tokens_saved: Some(sessions * switched.tokens),
                    wanted,
                    ..standing
                }
            }
        }
    };
    // A skill that two agents list has a switch in each, and is one row.
    let mut standings: Vec<Standing> = entries.iter().map(describe).collect();
    standings.dedup_by(|next, first| {
        let is_same = next.tokens.is_some() && (next.action, &next.target) == (first.action, &first.target);
        if is_same {
            (first.tokens, first.wanted) = (first.tokens.max(next.tokens), first.wanted + next.wanted);
            first.tokens_saved = first.tokens_saved.zip(next.tokens_saved).map(|(one, other)| one + other);
        }
        is_same
    });
    Ok((standings, faults))
}
