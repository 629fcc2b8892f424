//! Pieces activations together from a call or a typed command and the body that follows it.

use super::reader::{Place, Reader};
use super::record::{Message, Record, between};
use crate::agents::action::Action;
use crate::agents::jsonl::one_or_many::text_in;
use crate::observation::{Fork, Observation, Origin};
use crate::paths;
use crate::words::{Kind, Outcome, Trigger, Via};

pub const BASE_DIRECTORY: &str = "Base directory for this skill: ";

pub fn skill_name(asked: &str) -> String {
    asked.trim().trim_start_matches('/').into()
}

fn is_repeat_notice(text: &str) -> bool {
    text.starts_with("(Re-invocation of ") || (text.starts_with("Skill /") && text.contains("already loaded"))
}

impl Reader<'_> {
    pub(super) fn take_text(&mut self, texts: &[String], is_meta: bool, record: &Record, place: &Place) {
        let (first, uuid) = (texts[0].as_str(), record.uuid.as_deref());
        let has_folder = first.starts_with(BASE_DIRECTORY);
        let links = [record.source_call.as_deref(), record.parent_uuid.as_deref()];
        let mut owner = links.into_iter().flatten().find_map(|link| self.activations.get(link).copied());
        if self.stream_cwd.is_some() && (is_meta || has_folder || first.starts_with("<command-message>")) {
            // A stream has no parent links: a body belongs to the fork it is in, or to the last result.
            let fork = record.stream_parent_call.as_deref().and_then(|call| self.activations.get(call).copied());
            let lacks_body = |slot: &usize| {
                self.activation(*slot).is_some_and(|seen| seen.chars.is_none() && seen.outcome == Outcome::Ok)
            };
            owner = self.unanswered.iter().copied().rfind(lacks_body).or(fork.filter(|_| has_folder));
        }
        let command = first
            .starts_with("<command-message>")
            .then(|| between(first, "<command-name>", "</command-name>"))
            .flatten();
        let slot = if let Some(name) = command {
            let by_model = owner.filter(|slot| {
                self.activation(*slot).is_some_and(|seen| seen.trigger == Some(Trigger::Model) && seen.chars.is_none())
            });
            if let Some(body) =
                texts.get(1).filter(|body| place.is_subagent || is_meta || body.starts_with(BASE_DIRECTORY))
            {
                let slot = self.start_activation(name, Trigger::Preload, uuid, place);
                self.take_body(slot, body, place);
                return;
            }
            // Early clients echo the model's call as if the user had typed it.
            let is_echo = first.contains(" is running") || first.contains(" is loading");
            by_model.filter(|_| is_echo).unwrap_or_else(|| self.start_activation(name, Trigger::User, uuid, place))
        } else if let Some(slot) = owner.filter(|slot| has_folder || (is_meta && self.unanswered.contains(slot))) {
            self.take_body(slot, first, place);
            slot
        } else if has_folder && place.is_subagent && record.parent_uuid.is_none() {
            let name = paths::clean(first[BASE_DIRECTORY.len()..].lines().next().unwrap_or_default().trim());
            let slot = self.start_activation(paths::name(&name), Trigger::User, uuid, place);
            self.take_body(slot, first, place);
            self.seen(slot).fork = Fork::Body;
            return;
        } else {
            self.reading.skipped.strange_records += u64::from(has_folder && is_meta);
            return;
        };
        self.activations.extend(uuid.map(|uuid| (uuid.into(), slot)));
    }

    fn start_activation(&mut self, name: &str, trigger: Trigger, uuid: Option<&str>, place: &Place) -> usize {
        let call = uuid.map_or_else(|| format!("{}-{}-{name}", place.session, place.time), Into::into);
        self.follow_activation(&call, place);
        let observation = self.observe(&call, place, None, Kind::Activation, Via::Tool);
        let slot = self.add(Action::exact(Observation {
            name: Some(skill_name(name)),
            trigger: Some(trigger),
            provisional: true,
            ..observation
        }));
        self.unanswered.push(slot);
        slot
    }

    pub(super) fn has_bodiless_call(&self) -> bool {
        self.unanswered
            .iter()
            .filter_map(|slot| self.activation(*slot))
            .any(|seen| seen.trigger == Some(Trigger::Model) && seen.chars.is_none())
    }

    fn activation(&self, slot: usize) -> Option<&Observation> {
        if let Action::Direct { seen, .. } = &self.reading.actions[slot] { Some(seen) } else { None }
    }

    fn take_body(&mut self, slot: usize, text: &str, place: &Place) {
        let seen = self.seen(slot);
        seen.provisional &= seen.trigger == Some(Trigger::Model);
        let folder =
            text.strip_prefix(BASE_DIRECTORY).and_then(|rest| paths::resolve(rest.lines().next()?.trim(), &place.cwd));
        if seen.path.is_some() || (folder.is_none() && seen.chars.is_some()) {
            return;
        }
        seen.chars = Some(if is_repeat_notice(text) { 0 } else { text.chars().count() as u32 });
        seen.path.clone_from(&folder);
        let owner = folder.as_ref().and_then(|folder| folder.split_once("/.claude/")).map(|(owner, _)| owner);
        if let Some(home) = owner.filter(|owner| !paths::overlap(owner, &place.cwd)) {
            self.announced_home = Some(self.filter.locations.home_of(home).unwrap_or(home).into());
        }
    }

    /// A typed skill that forks into the background leaves only this notice in the main transcript.
    pub fn take_background_fork(&mut self, record: &Record, place: &Place) {
        let text = text_in(record.content).joined("");
        let launch = between(&text, "<forked-skill-launch>", "</forked-skill-launch>");
        let Some(launch) = launch.and_then(|json| serde_json::from_str::<serde_json::Value>(json).ok()) else { return };
        if let Some(name) = launch["skillName"].as_str() {
            let slot = self.start_activation(name, Trigger::User, record.uuid.as_deref(), place);
            let seen = self.seen(slot);
            (seen.provisional, seen.fork) =
                (false, Fork::Call { subagent: launch["agentId"].as_str().map(Into::into) });
            self.unanswered.pop();
        }
    }

    /// The model that replies to a typed skill is the one that used it.
    pub(super) fn take_reply(&mut self, message: &Message) {
        let model = message.model.as_deref().filter(|model| !model.starts_with('<'));
        for slot in std::mem::take(&mut self.unanswered) {
            let position = self.seen(slot).origin as usize;
            let origin = &self.reading.sessions.origins[position];
            if origin.model.is_none() {
                let origin = Origin { model: model.map(Into::into), ..origin.clone() };
                self.seen(slot).origin = self.reading.sessions.intern(origin);
            }
        }
    }
}
