//! The requests, calls and errors that follow an activation. Only there is every turn parsed.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use super::calls::kind_of_tool;
use super::reader::{Place, Reader};
use super::record::{Block, Input, Message, Record, TokenCounts, number};
use crate::agents::action::{Deed, Step, StepKind};
use crate::agents::failures;
use crate::agents::jsonl::one_or_many::shaped;
use crate::agents::jsonl::prefilter::{finder, numbers, values};
use crate::episode::Usage;
use crate::file_kinds;
use crate::words::{Ended, ErrorClass, Kind};

/// How the client starts the texts that it sends in the user's name.
const NOT_TYPED: [&str; 8] = [
    "<task-notification>",
    "<local-command-",
    "<bash-std",
    "<system-reminder>",
    "<teammate-message",
    "<user-prompt-submit-hook>",
    "Stop hook feedback",
    super::activations::BASE_DIRECTORY,
];

#[derive(Default)]
pub struct Following {
    /// The threads that have had an activation since their last prompt.
    threads: HashSet<Option<String>>,
    /// Calls whose results say what a subagent took.
    subagent_calls: HashSet<String>,
}

impl Following {
    pub fn is_on(&self) -> bool {
        !self.threads.is_empty()
    }

    /// Most bytes are results, and one that is no error adds nothing to an episode.
    pub fn awaits(&self, line: &[u8], rest: &[u8]) -> bool {
        let is_error =
            |at: usize| line[at + "\"is_error\"".len()..].iter().find(|byte| !b" :".contains(byte)) == Some(&b't');
        match values(line, finder!("\"tool_use_id\"")).next() {
            Some(call) => {
                self.subagent_calls.contains(call)
                    || finder!("\"is_error\"").find_iter(line).any(is_error)
                    || has_two_records(line)
            }
            None if finder!("\"message\"").find(line).is_none() => finder!("\"queued_command\"").find(line).is_some(),
            None => !self.is_about_another_thread(line) && !is_outdated_by(line, rest),
        }
    }

    /// Older clients copy a subagent's records into its parent's transcript.
    fn is_about_another_thread(&self, line: &[u8]) -> bool {
        self.threads.iter().all(Option::is_none) && finder!("\"agent_progress\"").find(line).is_some() && is_whole(line)
    }
}

/// A record that was cut short has the next one on its line.
fn has_two_records(line: &[u8]) -> bool {
    finder!("parentUuid\"").find_iter(line).nth(1).is_some()
}

fn is_whole(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"}") && !has_two_records(line)
}

/// A reply takes a record for each of its parts, and only the last one's usage counts. So a part
/// that makes no call need not be read if the next line goes on with the same reply.
fn is_outdated_by(line: &[u8], rest: &[u8]) -> bool {
    let next = &rest[..memchr::memchr(b'\n', rest).unwrap_or(0)];
    let id_in = |line| values(line, finder!("\"id\"")).next();
    finder!("\"input\"").find(line).is_none()
        && id_in(line).is_some_and(|id| id_in(next) == Some(id))
        && numbers(next, finder!("\"output_tokens\"")).next() > Some(0)
        && is_whole(line)
        && is_whole(next)
}

fn thread_of(place: &Place) -> Option<String> {
    place.is_subagent.then(|| place.subagent.clone().unwrap_or_default())
}

fn usage_of(message: &Message) -> Option<Usage> {
    let counts: TokenCounts = shaped(message.usage);
    let [input, written, cached, output] =
        [counts.input_tokens, counts.cache_creation_input_tokens, counts.cache_read_input_tokens, counts.output_tokens]
            .map(Option::unwrap_or_default);
    Usage { output, input: input.saturating_add(written), cached }.if_recorded()
}

fn deed_of(tool: &str, block: &Block, cwd: &str) -> Option<Deed> {
    let input = || shaped::<Input>(block.input);
    Some(match tool {
        "Agent" | "Task" => Deed::StartSubagent,
        "Grep" | "LS" => Deed::Look(input().path.as_deref().unwrap_or(cwd).into()),
        "Glob" => {
            let input = input();
            Deed::Look(format!(
                "{}/{}",
                input.path.as_deref().unwrap_or(cwd),
                shaped::<String>(input.pattern).split('*').next()?
            ))
        }
        "Write" => {
            let input = input();
            let path = input.file_path.filter(|path| file_kinds::is_script(path))?.0.into_owned();
            Deed::Write { path, chars: shaped::<String>(input.content).chars().count() }
        }
        _ if kind_of_tool(tool.as_bytes()) == Some(Kind::Run) => Deed::Command(input().command?.0.into_owned()),
        _ => return None,
    })
}

/// The class of an error in the client's own words.
fn class_by_client(text: &str) -> Option<ErrorClass> {
    static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)doesn't want to|was rejected|requested permissions|permission (?:to use|for this)|has been denied|requires? (?:manual |explicit )?approval|was blocked|^(?:<tool_use_error>)?blocked|hook (?:error|blocked)|disable-model-invocation|denied by").unwrap()
    });
    static MALFORMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^<tool_use_error>|InputValidationError|^No such tool|^EISDIR|exceeds maximum allowed").unwrap()
    });
    let start = &text[..text.floor_char_boundary(400)];
    match () {
        _ if start.starts_with("Exit code ") => None,
        _ if REFUSAL.is_match(start) => Some(ErrorClass::Denied),
        _ if start.contains("does not exist") && !start.contains("InputValidationError") => Some(ErrorClass::NoFile),
        _ => MALFORMED.is_match(start).then_some(ErrorClass::Client),
    }
}

impl Reader<'_> {
    fn step(&mut self, place: &Place, kind: StepKind) {
        self.reading.steps.push(Step { thread: thread_of(place), time: place.time, kind });
    }

    fn is_following(&self, place: &Place) -> bool {
        self.following.is_on() && self.following.threads.contains(&thread_of(place))
    }

    pub(super) fn follow_activation(&mut self, call: &str, place: &Place) {
        self.following.threads.insert(thread_of(place));
        self.step(place, StepKind::Activation { call: call.into() });
    }

    pub(super) fn follow_request(&mut self, message: &Message, place: &Place) {
        let calls = || {
            message
                .content
                .objects
                .iter()
                .filter(|block| block.kind == "tool_use")
                .filter_map(|block| Some((block.id.as_deref()?, block.name.as_deref()?, block)))
        };
        if calls().any(|(_, tool, _)| kind_of_tool(tool.as_bytes()) == Some(Kind::Activation)) {
            self.following.threads.insert(thread_of(place));
        }
        if !self.is_following(place) {
            return;
        }
        if let Some(id) = message.id.as_deref().filter(|_| message.model.as_deref() != Some("<synthetic>")) {
            self.step(place, StepKind::Request { id: id.into(), usage: usage_of(message) });
        }
        for (call, tool, block) in calls() {
            let deed = deed_of(tool, block, &place.cwd);
            self.following.subagent_calls.extend(matches!(deed, Some(Deed::StartSubagent)).then(|| call.into()));
            self.step(
                place,
                StepKind::Call { call: call.into(), tool: tool.into(), deeds: deed.into_iter().collect() },
            );
        }
    }

    pub(super) fn follow_result(&mut self, block: &Block, record: &Record, place: &Place) {
        let Some(call) = block.tool_use_id.as_deref().filter(|_| self.is_following(place)) else { return };
        if block.is_error == Some(true) {
            let text = block.content.copied_text();
            self.step(place, failures::error(call, &text, class_by_client(&text)));
        } else if self.following.subagent_calls.remove(call) {
            let details = record.tool_use_result.objects.first().or(record.stream_result.objects.first());
            if let Some(tokens) = details.and_then(|details| number(details.total_tokens)).filter(|tokens| *tokens > 0)
            {
                self.step(place, StepKind::SubagentEnd { call: call.into(), tokens: tokens.into() });
            }
        }
    }

    /// For a text in the user's name that is not marked as the client's own.
    pub(super) fn follow_text(&mut self, texts: &[String], place: &Place) {
        // Early clients echo the model's call as if the user had typed it.
        let is_echo = |text: &str| {
            text.starts_with("<command-message>")
                && (text.contains(" is running") || text.contains(" is loading"))
                && self.has_bodiless_call()
        };
        let typed = texts.iter().find(|text| !NOT_TYPED.iter().any(|start| text.starts_with(start)));
        let Some(text) = typed.filter(|text| self.is_following(place) && !is_echo(text)) else { return };
        let ended = if text.starts_with("[Request interrupted by user") { Ended::Interrupted } else { Ended::Prompt };
        self.following.threads.remove(&thread_of(place));
        self.step(place, StepKind::End(ended));
    }
}
