//! This machine's episodes and their errors as rows, and where in a transcript each error is.

use std::io::{BufRead, BufReader};

use foldhash::HashMap;
use rayon::prelude::*;

use crate::agents::Agent;
use crate::agents::files::TranscriptFile;
use crate::episode::{Episode, ToolError};
use crate::events::Event;
use crate::observe::Transcript;
use crate::paths;

pub struct EpisodeFacts<'a> {
    pub activation: &'a Event<'a>,
    pub episode: &'a Episode,
}

pub struct ErrorFacts<'a> {
    pub activation: &'a Event<'a>,
    pub error: &'a ToolError,
    /// Unknown once the transcript has been deleted.
    pub transcript: Option<String>,
    pub line: Option<u64>,
}

impl EpisodeFacts<'_> {
    /// Unknown for a log with no times in it.
    pub fn seconds(&self) -> Option<i64> {
        let start = self.activation.seen.time;
        (start > 0).then(|| ((self.episode.last_time - start).max(0) + 500) / 1000)
    }
}

pub fn episodes<'a>(events: &'a [Event]) -> Vec<EpisodeFacts<'a>> {
    events.iter().filter_map(|activation| Some(EpisodeFacts { activation, episode: activation.episode? })).collect()
}

pub fn errors<'a>(events: &'a [Event]) -> Vec<ErrorFacts<'a>> {
    let of_episode = |EpisodeFacts { activation, episode }: EpisodeFacts<'a>| {
        episode.errors.iter().map(move |error| ErrorFacts { activation, error, transcript: None, line: None })
    };
    let mut errors: Vec<ErrorFacts> = episodes(events).into_iter().flat_map(of_episode).collect();
    errors.sort_by_key(|facts| facts.error.time);
    errors
}

/// The transcript and line that hold the result of each of these failed calls. History keeps
/// neither, since a path spells its project, so they are looked for in the transcripts on disk.
pub fn locate<'c>(
    calls: impl Iterator<Item = &'c str>,
    present: &[(&TranscriptFile, &Transcript)],
) -> HashMap<&'c str, (String, Option<u64>)> {
    let mut holders: HashMap<&str, Option<usize>> = calls.map(|call| (call, None)).collect();
    for (at, (_, transcript)) in present.iter().enumerate() {
        // A copy in a fork serves only if the original is gone.
        for seen in &transcript.observations {
            for error in seen.episode.iter().flat_map(|episode| &episode.errors) {
                holders
                    .get_mut(error.call.as_str())
                    .into_iter()
                    .filter(|known| known.is_none() || !seen.copied)
                    .for_each(|known| *known = Some(at));
            }
        }
    }
    let mut by_file: HashMap<usize, Vec<&str>> = HashMap::default();
    holders
        .into_iter()
        .filter_map(|(call, at)| Some((call, at?)))
        .for_each(|(call, at)| by_file.entry(at).or_default().push(call));
    let search = |(at, calls): (usize, Vec<&'c str>)| {
        let (file, transcript) = present[at];
        let lines = lines_of_results(file, transcript.agent, &calls);
        calls.into_iter().zip(lines).map(move |(call, line)| (call, (paths::of(&file.path), line)))
    };
    by_file
        .into_iter()
        .collect::<Vec<_>>()
        .into_par_iter()
        .flat_map_iter(search)
        .collect::<Vec<_>>()
        .into_iter()
        .collect()
}

fn lines_of_results(file: &TranscriptFile, agent: Agent, calls: &[&str]) -> Vec<Option<u64>> {
    let mut lines = vec![None; calls.len()];
    let (Ok(source), Ok(finder)) =
        (file.open(&|_| ()), aho_corasick::AhoCorasick::new(calls.iter().map(|call| format!("\"{call}\""))))
    else {
        return lines;
    };
    for (line, number) in BufReader::with_capacity(1 << 16, source).split(b'\n').map_while(Result::ok).zip(1..) {
        for found in finder.find_iter(&line).filter(|_| agent.holds_result(&line)) {
            lines[found.pattern().as_usize()].get_or_insert(number);
        }
    }
    lines
}
