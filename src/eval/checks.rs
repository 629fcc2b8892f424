//! Judges one run by one check.

use super::case::{Case, Check, SkillPattern, Times};
use super::run::Run;
use super::subjects::{Subject, is_called};
use crate::agents::stream::Call;
use crate::events::Event;
use crate::phrase;
use crate::words::Kind;

pub struct Evidence<'a> {
    pub run: Run,
    pub events: Vec<Event<'a>>,
    /// The skills on this disk, which tell a skill's other names.
    pub skills: &'a [Subject<'a>],
}

pub enum Judged {
    Held,
    Broken(String),
    Skipped,
}

fn within(count: usize, times: &Times, subject: &str, verb: &str) -> Judged {
    match count as u64 {
        count if times.contains(&count) => Judged::Held,
        0 => Judged::Broken(format!("{subject} was not {verb}")),
        count => Judged::Broken(format!("{subject} was {verb} {}", phrase::count(count, "time"))),
    }
}

impl Evidence<'_> {
    pub fn activations(&self) -> impl Iterator<Item = &Event<'_>> {
        self.events.iter().filter(|event| event.seen.kind == Kind::Activation && event.seen.outcome.happened())
    }

    /// Whether the client's name for a skill is the one that a check means.
    fn means(&self, pattern: &SkillPattern, name: &str) -> bool {
        pattern.matches(name) || self.skills.iter().any(|skill| skill.0.name == name && is_called(*skill, pattern))
    }

    pub fn count(&self, skill: &SkillPattern) -> usize {
        let is_meant =
            |event: &&Event| event.seen.name.iter().chain([&event.skill.name]).any(|name| self.means(skill, name));
        self.activations().filter(is_meant).count()
    }

    /// The calls for a skill that failed, each with the name that it asked for.
    pub fn failed_to_load(&self) -> impl Iterator<Item = (&str, &Call)> {
        let calls = self.run.summary.calls.iter().filter(|call| call.tool == "Skill" && call.failure.is_some());
        calls.filter_map(|call| Some((call.input["skill"].as_str()?, call)))
    }

    /// The errors and output tokens after skills fired, or of the whole run if none is known to have.
    fn after_activations(&self) -> (u64, Option<u64>) {
        let (summary, episodes) = (&self.run.summary, || self.events.iter().filter_map(|event| event.episode));
        if episodes().next().is_none() {
            return (self.run.errors(), summary.output_tokens);
        }
        let counted: Option<u64> =
            episodes().filter_map(|episode| Some(episode.usage?.output)).reduce(u64::saturating_add);
        // Only the total is sure to be final, so the rest of the run is taken from that.
        let by_message = summary.output_by_message.values().copied().fold(0, u64::saturating_add);
        let from_total =
            summary.output_tokens.map(|total| total.saturating_sub(by_message.saturating_sub(counted.unwrap_or(0))));
        (episodes().map(|episode| episode.errors.len() as u64).sum(), counted.max(from_total))
    }

    pub fn judge(&self, check: &Check, case: &Case) -> Judged {
        let answer = self.run.summary.answer.as_deref().unwrap_or_default();
        let holds = |is_true: bool, problem: String| if is_true { Judged::Held } else { Judged::Broken(problem) };
        match check {
            // A typed skill leaves no trace in a stream.
            Check::Activates(skill, _)
                if self.count(skill) == 0
                    && case
                        .prompt
                        .strip_prefix('/')
                        .and_then(|typed| typed.split_whitespace().next())
                        .is_some_and(|typed| skill.matches(typed)) =>
            {
                Judged::Skipped
            }
            // Choosing a skill is what such a check forbids, whether or not it then loads.
            Check::Activates(skill, times) if *times.end() == 0 && self.count(skill) == 0 => {
                let chosen = self.failed_to_load().filter(|(name, _)| self.means(skill, name));
                within(chosen.count(), times, skill.as_str(), "chosen")
            }
            Check::Activates(skill, times) => within(self.count(skill), times, skill.as_str(), "activated"),
            Check::MaxErrors(limit) => {
                let errors = self.after_activations().0;
                holds(errors <= *limit, format!("it had {}, over the limit of {limit}", phrase::count(errors, "error")))
            }
            Check::MaxOutputTokens(limit) => self.after_activations().1.map_or(Judged::Skipped, |tokens| {
                holds(
                    tokens <= *limit,
                    format!("it took {}, over the limit of {limit}", phrase::count(tokens, "output token")),
                )
            }),
            Check::Loads { kind, file, times } => {
                let is_load = |event: &&Event| {
                    event.seen.outcome.happened()
                        && kind.map_or(event.seen.kind.loads(), |kind| kind == event.seen.kind)
                };
                let expected: Vec<_> =
                    case.skills().filter(|(_, times)| *times.start() > 0).map(|(skill, _)| skill).collect();
                let is_named = |event: &&Event| {
                    let is_expected =
                        expected.is_empty() || expected.iter().any(|skill| self.means(skill, &event.skill.name));
                    event.file.is_some_and(|own| {
                        (is_expected && file.matches(own))
                            || (!file.as_str().starts_with('*') && file.matches(&format!("{}/{own}", event.skill.name)))
                    })
                };
                within(
                    self.events.iter().filter(is_load).filter(is_named).count(),
                    times,
                    file.as_str(),
                    kind.map_or("loaded", Kind::as_str),
                )
            }
            Check::Mentions(text, is_wanted) => holds(
                answer.to_lowercase().contains(&text.to_lowercase()) == *is_wanted,
                format!("the answer {} `{text}`", if *is_wanted { "lacks" } else { "mentions" }),
            ),
            Check::Matches(pattern) => {
                holds(pattern.is_match(answer).unwrap_or(false), format!("the answer does not match `{pattern}`"))
            }
            Check::MaxWords(limit) => {
                holds(answer.split_whitespace().count() <= *limit, format!("the answer is over {limit} words"))
            }
            Check::UsesTool { tool, input, times } => {
                let mut calls = self
                    .run
                    .summary
                    .calls
                    .iter()
                    // A skill that did not load was not used.
                    .filter(|call| {
                        call.tool == *tool && (tool != "Skill" || call.failure.is_none() || *times.end() == 0)
                    })
                    .map(|call| input.as_ref().map_or(Ok(true), |input| input.is_match(&call.input.to_string())));
                let subject = input.as_ref().map_or(tool.clone(), |input| format!("{tool} with `{input}`"));
                match calls.try_fold(0, |count, is_match| is_match.map(|is_match| count + usize::from(is_match))) {
                    Ok(count) => within(count, times, &subject, "called"),
                    Err(error) => Judged::Broken(format!("{subject} could not be checked: {error}")),
                }
            }
            Check::Unjudged => Judged::Skipped,
        }
    }

    /// A skill that the client lacked or could not load says nothing of its description or its files.
    pub fn unfit(&self, case: &Case) -> Option<String> {
        let is_expected = |(name, call): &(&str, &Call)| {
            let is_unmet = |check: &&Check| matches!(self.judge(check, case), Judged::Broken(_));
            case.checks.iter().filter(is_unmet).any(|check| match check {
                Check::Activates(skill, times) => *times.start() > 0 && self.means(skill, name),
                Check::UsesTool { tool, input, times } => {
                    let is_match =
                        |input: &fancy_regex::Regex| input.is_match(&call.input.to_string()).unwrap_or(false);
                    *tool == call.tool && *times.start() > 0 && input.as_ref().is_none_or(is_match)
                }
                _ => false,
            })
        };
        if let Some((name, Call { failure: Some(cause), .. })) = self.failed_to_load().find(is_expected) {
            let cure = if cause.contains("ermission") { "; --allow-tool lets it run its command" } else { "" };
            return Some(format!("{name} was chosen and failed to load ({cause}){cure}"));
        }
        let offered = self.run.summary.offered.as_ref()?;
        let is_had = |pattern: &SkillPattern| {
            offered.iter().any(|name| self.means(pattern, name))
                || self.skills.iter().any(|skill| is_called(*skill, pattern) && is_unannounced(*skill))
        };
        let mut unseen = case.skills().filter(|(skill, _)| !skill.is_glob() && self.count(skill) == 0);
        let lacking = unseen.find(|(skill, _)| !is_had(skill))?.0.as_str();
        Some(format!("the client had no skill called {lacking}; give its folder with --skills"))
    }
}

/// The client has such a skill, and leaves it out of the list that it prints.
fn is_unannounced((_, installed): Subject) -> bool {
    installed.document().flag("user-invocable") == Some(false) || installed.document().fields.contains_key("paths")
}
