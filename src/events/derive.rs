//! The one function from observations to events.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::draft::Draft;
use super::event::{Event, EventId, Events};
use super::forks;
use super::names::{Evidence, Names};
use super::sessions::{self, Session};
use crate::calendar::Timestamp;
use crate::observation::Observation;
use crate::observe::Transcript;
use crate::skills::roles::Role;
use crate::skills::{Identity, Inventory, SkillId};
use crate::words::{Context, Kind, Outcome};

/// Observations that follow each other in one transcript and session.
struct Stretch<'a> {
    transcript: &'a Transcript,
    start: usize,
    observations: &'a [Observation],
}

pub fn derive<'a>(transcripts: &[&'a Transcript], inventory: &'a Inventory) -> Events<'a> {
    let sessions = sessions::sessions(transcripts, inventory);
    let mut by_session: HashMap<&str, Vec<Stretch>> = HashMap::default();
    for transcript in transcripts {
        let session = |seen: &Observation| transcript.session_of(seen);
        let mut start = 0;
        for observations in transcript.observations.chunk_by(|a, b| a.origin == b.origin || session(a) == session(b)) {
            by_session.entry(session(&observations[0])).or_default().push(Stretch { transcript, start, observations });
            start += observations.len();
        }
    }
    let (names, answered) = (Names::new(inventory), answered_elsewhere(transcripts));
    let in_session = |(id, stretches): (&&str, &Vec<Stretch<'a>>)| {
        let mut drafts: Vec<Draft> = stretches.iter().flat_map(|stretch| attribute(stretch, inventory)).collect();
        drafts.retain(|draft| {
            !(draft.seen.provisional
                && draft.seen.kind != Kind::Activation
                && answered.contains(draft.seen.call.as_str()))
        });
        drafts.sort_by(|a, b| a.order.cmp(&b.order).then_with(|| a.seen.call.cmp(&b.seen.call)));
        forks::join(&mut drafts);
        Some(with_context(drafts, sessions.get(id)?, &names))
    };
    let mut per_session: Vec<Vec<Event>> =
        by_session.iter().collect::<Vec<_>>().into_par_iter().filter_map(in_session).collect();
    per_session.retain(|events| !events.is_empty());
    per_session.sort_unstable_by(|a, b| a[0].session.id.cmp(&b[0].session.id));
    inherit_activations(&mut per_session, &sessions);
    let events = without_copies(per_session, &sessions);

    let known: HashSet<&str> = inventory.skills.iter().map(|skill| &*skill.identity.id).collect();
    let activations = events.iter().filter(|event| event.seen.path.is_none() && !known.contains(&*event.skill.id));
    let mut unplaced_skills: Vec<_> = activations.map(|event| event.skill.clone()).collect();
    unplaced_skills.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    unplaced_skills.dedup();
    let mut sessions: Vec<_> = sessions.into_values().collect();
    sessions.sort_unstable_by(|a, b| (a.start, &a.id).cmp(&(b.start, &b.id)));
    Events { events, sessions, unplaced_skills }
}

/// Calls that lack a result in one copy and have it in another.
fn answered_elsewhere<'a>(transcripts: &[&'a Transcript]) -> HashSet<&'a str> {
    let all = || transcripts.iter().flat_map(|transcript| &transcript.observations);
    let open: HashSet<&str> = all().filter(|seen| seen.provisional).map(|seen| seen.call.as_str()).collect();
    all().filter(|seen| !seen.provisional && open.contains(seen.call.as_str())).map(|seen| seen.call.as_str()).collect()
}

/// Ties a session's observations to skills by path, and drops those that are no skill's.
fn attribute<'a>(stretch: &Stretch<'a>, inventory: &'a Inventory) -> impl Iterator<Item = Draft<'a>> {
    let mut latest = Timestamp::MIN;
    (stretch.start..).zip(stretch.observations).filter_map(move |(position, seen)| {
        let origin = stretch.transcript.sessions.origin_of(seen);
        latest = latest.max(seen.time);
        let is_activation = seen.kind == Kind::Activation;
        let spellings = [&seen.path, &seen.real].into_iter().flatten();
        let located =
            spellings.filter_map(|path| inventory.locate(path)).find(|found| found.file.is_empty() == is_activation);
        (located.is_some() || seen.name.is_some()).then(|| Draft {
            seen,
            origin,
            skill: located.map(|found| inventory.skills[found.skill].identity.clone()),
            file: located.map(|found| found.file).filter(|_| !is_activation),
            version: located.map_or("", |found| found.version),
            chars: seen.chars,
            episode: seen.episode.as_deref(),
            order: (latest, origin.subagent.is_some(), position),
        })
    })
}

fn with_context<'a>(drafts: Vec<Draft<'a>>, session: &Arc<Session>, names: &Names) -> Vec<Event<'a>> {
    let mut by_name: HashMap<&str, (Arc<Identity>, &str)> = HashMap::default();
    let mut edited: HashSet<SkillId> = HashSet::default();
    for draft in drafts.iter().rev() {
        let Some(skill) = &draft.skill else { continue };
        if let Some(asked) = &draft.seen.name {
            by_name.insert(asked, (skill.clone(), draft.version));
        }
        // A skill's own log or state changes when it is used, and not when it is worked on.
        let is_state =
            || draft.seen.is_script_output || draft.file.is_some_and(|file| Role::of(file).as_generated().is_some());
        if draft.seen.kind == Kind::Edit && draft.seen.outcome.happened() && !edited.contains(&skill.id) && !is_state()
        {
            edited.insert(skill.id.clone());
        }
    }
    let mut active: HashMap<SkillId, EventId> = HashMap::default();
    let to_event = |draft: Draft<'a>| {
        let (seen, asked) = (draft.seen, draft.seen.name.as_deref().unwrap_or_default());
        let (skill, version) =
            draft.skill.map(|skill| (skill, draft.version)).or_else(|| by_name.get(asked).cloned()).unwrap_or_else(
                || {
                    let evidence = match seen.chars {
                        _ if seen.outcome == Outcome::Missing => Evidence::Unknown,
                        Some(1..) => Evidence::BodyWithoutFolder,
                        _ => Evidence::NameOnly,
                    };
                    (names.resolve(asked, session, evidence), "")
                },
            );
        // One named call is one activation, whichever skill a copy of it was traced to.
        let traced_to = if seen.name.is_some() { "" } else { &skill.id };
        let id = EventId::of([&seen.call, seen.kind.as_str(), traced_to, draft.file.unwrap_or_default()]);
        let activation = active.get(&skill.id).copied();
        let activates = seen.kind == Kind::Activation && seen.outcome.happened();
        if activates {
            active.insert(skill.id.clone(), id);
        }
        let context = match activation {
            _ if seen.is_survey => Context::Survey,
            _ if activates || activation.is_some() => Context::Active,
            _ if edited.contains(&skill.id) => Context::Authoring,
            _ => Context::Direct,
        };
        let activation = activation.filter(|_| seen.kind != Kind::Activation && !seen.is_survey);
        Event {
            id,
            seen,
            origin: draft.origin,
            session: session.clone(),
            skill,
            file: draft.file,
            version,
            context,
            activation,
            chars: draft.chars,
            episode: draft.episode,
        }
    };
    drafts.into_iter().map(to_event).collect()
}

/// A fork that holds no copy of its parent's history still has the parent's skills in context.
fn inherit_activations(per_session: &mut [Vec<Event>], sessions: &HashMap<&str, Arc<Session>>) {
    for at in 0..per_session.len() {
        let fork = per_session[at][0].session.clone();
        let mut inherited: HashMap<SkillId, EventId> = HashMap::default();
        let (mut child, mut generations) = (fork, 0..sessions.len());
        while let Some(parent) = child.forked_from.as_ref().filter(|_| generations.next().is_some()) {
            let found = per_session.binary_search_by(|events| events[0].session.id.cmp(parent));
            for event in found.iter().flat_map(|found| &per_session[*found]).rev() {
                if event.seen.kind == Kind::Activation
                    && event.seen.outcome.happened()
                    && event.seen.time <= child.start
                {
                    inherited.entry(event.skill.id.clone()).or_insert(event.id);
                }
            }
            let Some(parent) = sessions.get(parent.as_str()) else { break };
            child = parent.clone();
        }
        for event in per_session[at].iter_mut().filter(|event| {
            matches!(event.context, Context::Direct | Context::Authoring) && event.seen.kind != Kind::Activation
        }) {
            if let Some(activation) = inherited.get(&event.skill.id) {
                (event.context, event.activation) = (Context::Active, Some(*activation));
            }
        }
    }
}

/// Keeps one of each event: the most complete, from the session that it was copied from.
fn without_copies<'a>(per_session: Vec<Vec<Event<'a>>>, sessions: &HashMap<&str, Arc<Session>>) -> Vec<Event<'a>> {
    let rank = |event: &Event| {
        let session = &event.session;
        let is_fork = session.forked_from.is_some();
        (
            event.seen.incompleteness(),
            event.seen.copied,
            is_fork,
            event.seen.total_lines.is_none(),
            event.chars.is_none(),
            event.origin.model.is_none(),
            event.episode.is_none(),
            session.start,
            session.end,
        )
    };
    let total = per_session.iter().map(Vec::len).sum();
    let mut kept: Vec<Event> = Vec::with_capacity(total);
    let mut places: HashMap<EventId, usize> = HashMap::with_capacity_and_hasher(total, Default::default());
    for event in per_session.into_iter().flatten() {
        match places.entry(event.id) {
            Entry::Occupied(place) if rank(&event) < rank(&kept[*place.get()]) => kept[*place.get()] = event,
            Entry::Occupied(_) => {}
            Entry::Vacant(place) => {
                place.insert(kept.len());
                kept.push(event);
            }
        }
    }
    for event in kept.iter_mut().filter(|event| event.seen.copied) {
        if let Some(original) = event.session.forked_from.as_ref().and_then(|parent| sessions.get(parent.as_str())) {
            event.session = original.clone();
        }
    }
    kept.par_sort_by_cached_key(|event| event.seen.time);
    kept
}
