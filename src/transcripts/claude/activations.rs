//! Pieces activations together from a call or a typed command and the body that follows it.

use super::record::{Message, Record, between};
use super::{Place, Reader};
use crate::paths;
use crate::transcripts::observation::{Fork, Observation, Origin};
use crate::words::{Kind, Outcome, Trigger, Via};

const BASE_DIRECTORY: &str = "Base directory for this skill: ";

/// A model can put anything where a skill's name goes, and history must not keep it.
const MAX_NAME_CHARS: usize = 128;
const MAX_NAME_WORDS: usize = 3;

pub(super) fn skill_name(asked: &str) -> String {
    let name = asked.trim().trim_start_matches('/').lines().next().unwrap_or_default();
    let is_name = name.chars().count() <= MAX_NAME_CHARS && name.split_whitespace().count() <= MAX_NAME_WORDS;
    if is_name { name } else { "(not a name)" }.into()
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
            let lacks_body =
                |slot: &usize| self.slots[*slot][0].chars.is_none() && self.slots[*slot][0].outcome == Outcome::Ok;
            owner = self.unanswered.iter().copied().rfind(lacks_body).or(fork.filter(|_| has_folder));
        }
        let command = first
            .starts_with("<command-message>")
            .then(|| between(first, "<command-name>", "</command-name>"))
            .flatten();
        let slot = if let Some(name) = command {
            let by_model = |slot: &usize| matches!(&self.slots[*slot][0], seen if seen.trigger == Some(Trigger::Model) && seen.chars.is_none());
            if let Some(body) =
                texts.get(1).filter(|body| place.is_subagent || is_meta || body.starts_with(BASE_DIRECTORY))
            {
                let slot = self.start_activation(name, Trigger::Preload, uuid, place);
                self.take_body(slot, body, place);
                return;
            }
            // Early clients echo the model's call as if the user had typed it.
            let is_echo = first.contains(" is running") || first.contains(" is loading");
            owner
                .filter(|slot| is_echo && by_model(slot))
                .unwrap_or_else(|| self.start_activation(name, Trigger::User, uuid, place))
        } else if let Some(slot) = owner.filter(|slot| has_folder || (is_meta && self.unanswered.contains(slot))) {
            self.take_body(slot, first, place);
            slot
        } else if has_folder && place.is_subagent && record.parent_uuid.is_none() {
            let name = paths::clean(first[BASE_DIRECTORY.len()..].lines().next().unwrap_or_default().trim());
            let slot = self.start_activation(paths::name(&name), Trigger::User, uuid, place);
            self.take_body(slot, first, place);
            self.slots[slot][0].fork = Fork::Body;
            return;
        } else {
            self.transcript.skipped.strange_records += u64::from(has_folder && is_meta);
            return;
        };
        self.activations.extend(uuid.map(|uuid| (uuid.into(), slot)));
    }

    fn start_activation(&mut self, name: &str, trigger: Trigger, uuid: Option<&str>, place: &Place) -> usize {
        let call = uuid.map_or_else(|| format!("{}-{}-{name}", place.session, place.time), Into::into);
        let observation = self.observe(&call, place, None, Kind::Activation, Via::Tool);
        let slot = self.file(vec![Observation {
            name: Some(skill_name(name)),
            trigger: Some(trigger),
            provisional: true,
            ..observation
        }]);
        self.unanswered.push(slot);
        slot
    }

    fn take_body(&mut self, slot: usize, text: &str, place: &Place) {
        let seen = &mut self.slots[slot][0];
        seen.provisional &= seen.trigger == Some(Trigger::Model);
        let folder =
            text.strip_prefix(BASE_DIRECTORY).and_then(|rest| paths::resolve(rest.lines().next()?.trim(), &place.cwd));
        if seen.path.is_some() || (folder.is_none() && seen.chars.is_some()) {
            return;
        }
        seen.chars = Some(if is_repeat_notice(text) { 0 } else { text.chars().count() as u32 });
        if let Some(folder) = folder {
            let owner = folder.split_once("/.claude/").map(|(owner, _)| owner);
            let is_apart =
                |owner: &&str| paths::below(&place.cwd, owner).is_none() && paths::below(owner, &place.cwd).is_none();
            if let Some(home) = owner.filter(is_apart) {
                self.announced_home = Some(self.reach.locations.home_of(home).unwrap_or(home).into());
            }
            self.reach.set_path(seen, folder);
        }
    }

    /// The model that replies to a typed skill is the one that used it.
    pub(super) fn take_reply(&mut self, message: &Message) {
        let model = message.model.as_deref().filter(|model| !model.starts_with('<'));
        for slot in std::mem::take(&mut self.unanswered) {
            let origin = &self.transcript.origins[self.slots[slot][0].origin as usize];
            if origin.model.is_none() {
                let origin = Origin { model: model.map(Into::into), ..origin.clone() };
                self.slots[slot][0].origin = self.transcript.intern(origin);
            }
        }
    }
}
