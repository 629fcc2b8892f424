//! Joins the two halves of a skill that runs in a subagent of its own.
//!
//! Its body opens the subagent's transcript. If the model asked for it, there is also a call in
//! the main transcript, and the two are one activation. With no call, the user typed it.

use super::draft::Draft;
use crate::observation::Fork;
use crate::skills::identity;
use crate::words::Trigger;

/// `drafts` are one session's, in order.
pub(super) fn join(drafts: &mut Vec<Draft>) {
    let (mut open_calls, mut joined_bodies): (Vec<usize>, Vec<&str>) = Default::default();
    let is_open = |draft: &Draft| {
        let seen = draft.seen;
        seen.path.is_none()
            && (matches!(seen.fork, Fork::Call { .. }) || (seen.provisional && seen.trigger == Some(Trigger::Model)))
    };
    for at in 0..drafts.len() {
        let body = drafts[at].clone();
        if is_open(&body) && open_calls.iter().all(|call| drafts[*call].seen.call != body.seen.call) {
            open_calls.push(at);
        }
        if body.seen.fork != Fork::Body || joined_bodies.contains(&body.seen.call.as_str()) {
            continue;
        }
        let is_named =
            |call: &usize| drafts[*call].seen.name.as_deref().map(identity::unprefixed) == body.seen.name.as_deref();
        let is_linked = |call: &usize| drafts[*call].seen.fork == Fork::Call { subagent: body.origin.subagent.clone() };
        // A call by an alias shows only by being the last thing before the body.
        let is_adjacent = |call: &usize| body.seen.time - drafts[*call].seen.time < 5_000;
        let found = [&is_linked as &dyn Fn(&usize) -> bool, &is_named, &is_adjacent]
            .iter()
            .find_map(|test| open_calls.iter().rposition(test));
        if let Some(call) = found.map(|found| open_calls.remove(found)) {
            let call = drafts[call].seen.call.as_str();
            for draft in drafts[..at].iter_mut().filter(|draft| draft.seen.call == call) {
                (draft.skill, draft.version, draft.chars) = (body.skill.clone(), body.version, body.chars);
                // The skill does its work in the subagent, so that is where its episode is.
                draft.episode = body.episode;
            }
            joined_bodies.push(&body.seen.call);
        }
    }
    if !joined_bodies.is_empty() {
        drafts.retain(|draft| draft.seen.fork != Fork::Body || !joined_bodies.contains(&draft.seen.call.as_str()));
    }
}
