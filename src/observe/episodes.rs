//! Folds a transcript's steps into the episode of each activation.

use foldhash::{HashMap, HashSet};

use super::deeds::Deeds;
use crate::agents::action::{Step, StepKind};
use crate::episode::{Episode, ToolError, Usage};
use crate::observation::Observation;
use crate::words::{Ended, Kind};
use crate::{paths, privacy};

struct Draft<'a> {
    /// The position of its activation among the observations.
    activation: usize,
    episode: Episode,
    deeds: Deeds<'a>,
}

#[derive(Default)]
struct Fold<'a> {
    drafts: Vec<Draft<'a>>,
    /// The draft that each thread is in.
    current: HashMap<Option<&'a str>, usize>,
    /// A request or call belongs to the episode that it was first seen in, or to none.
    requests: HashMap<&'a str, (Option<usize>, Option<Usage>)>,
    calls: HashMap<&'a str, (Option<usize>, &'a str)>,
    failed: HashSet<&'a str>,
}

pub fn attach(steps: &[Step], observations: &mut [Observation]) {
    if steps.is_empty() {
        return;
    }
    let mut activations: HashMap<&str, Vec<usize>> = HashMap::default();
    let mut scripts: HashMap<&str, &str> = HashMap::default();
    for (at, seen) in observations.iter().enumerate() {
        match seen.kind {
            Kind::Activation if seen.outcome.happened() => activations.entry(&seen.call).or_default().push(at),
            Kind::Run => scripts.extend(seen.path.as_deref().map(|path| (&*seen.call, path))),
            _ => {}
        }
    }
    let mut fold = Fold::default();
    for step in steps {
        fold.take(step, &scripts);
        if let StepKind::Call { call, .. } | StepKind::Activation { call } = &step.kind {
            activations
                .remove(call.as_str())
                .into_iter()
                .flatten()
                .for_each(|at| fold.begin(step, at, &observations[at]));
        }
    }
    for (activation, episode) in fold.finish() {
        observations[activation].episode = Some(Box::new(episode));
    }
}

impl<'a> Fold<'a> {
    fn begin(&mut self, step: &'a Step, activation: usize, seen: &'a Observation) {
        if let Some(earlier) = self.current.insert(step.thread.as_deref(), self.drafts.len()) {
            self.drafts[earlier].episode.ended = Ended::Activation;
        }
        let folders = seen.path.iter().chain(&seen.real).map(String::as_str).collect();
        self.drafts.push(Draft {
            activation,
            episode: Episode { last_time: seen.time, ..Episode::default() },
            deeds: Deeds::new(folders),
        });
    }

    /// `scripts` has the skill's file that each call ran.
    fn take(&mut self, step: &'a Step, scripts: &HashMap<&str, &str>) {
        let current = self.current.get(&step.thread.as_deref()).copied();
        let owner = match &step.kind {
            StepKind::Request { id, usage } => {
                let (owner, known) = self.requests.entry(id).or_insert((current, None));
                *known = usage.or(*known);
                *owner
            }
            StepKind::Call { call, tool, .. } if !self.calls.contains_key(call.as_str()) => {
                self.calls.insert(call, (current, tool));
                current
            }
            StepKind::Error { call, .. } if !self.failed.insert(call) => None,
            StepKind::Error { call, .. } | StepKind::SubagentEnd { call, .. } => {
                self.calls.get(call.as_str()).and_then(|(owner, _)| *owner)
            }
            StepKind::End(_) => self.current.remove(&step.thread.as_deref()),
            StepKind::Call { .. } | StepKind::Activation { .. } => None,
        };
        let Some(Draft { episode, deeds, .. }) = owner.map(|owner| &mut self.drafts[owner]) else { return };
        match &step.kind {
            StepKind::Call { deeds: done, .. } => {
                episode.calls += 1;
                done.iter().for_each(|deed| deeds.take(deed, episode));
            }
            StepKind::Error { call, class, subject } => {
                let script = || {
                    privacy::error_subject(paths::name(
                        scripts.get(call.as_str()).filter(|path| deeds.is_in_skill(path))?,
                    ))
                    .map(Into::into)
                };
                let tool = privacy::asked_name(self.calls[call.as_str()].1, false).into();
                episode.errors.push(ToolError {
                    call: call.clone(),
                    time: step.time,
                    tool,
                    class: *class,
                    subject: subject.clone().or_else(script),
                });
            }
            StepKind::SubagentEnd { tokens, .. } => *episode.subagent_tokens.get_or_insert(0) += tokens,
            StepKind::End(ended) => episode.ended = *ended,
            StepKind::Request { .. } | StepKind::Activation { .. } => {}
        }
        // The wait for the next prompt is the user's time, and not the skill's.
        if !matches!(step.kind, StepKind::End(Ended::Prompt)) {
            episode.last_time = episode.last_time.max(step.time);
        }
    }

    fn finish(mut self) -> Vec<(usize, Episode)> {
        for (owner, usage) in self.requests.into_values() {
            let Some(Draft { episode, .. }) = owner.map(|owner| &mut self.drafts[owner]) else { continue };
            episode.requests += 1;
            episode.usage = episode.usage.into_iter().chain(usage).reduce(Usage::plus);
        }
        self.drafts.into_iter().map(|draft| (draft.activation, draft.episode)).collect()
    }
}
