//! Chooses the few lines of a transcript that are worth parsing.
//!
//! A *marker* is a short run of bytes that every record of some kind holds, however its JSON is
//! spaced or ordered. One pass over a block finds them all. The reader then says whether a marked
//! line matters, and can ask for unmarked ones while it waits for a call's result.

use std::cmp::Reverse;
use std::io::{self, Read};

use aho_corasick::packed::{Config, MatchKind, Searcher};
use foldhash::HashSet;
use memchr::arch::all::packedpair::HeuristicFrequencyRank;
use memchr::{memchr, memchr_iter, memmem, memrchr};
use serde::Deserialize;

use super::lines::Blocks;
use super::recover::parse_line;
use crate::agents::action::Reading;
use crate::agents::client::{ReadJob, Thoroughness};
use crate::calendar::{self, Timestamp};

/// An escaped letter could hide any marker, so it is one itself. Being two bytes long, it also
/// makes the search key on two bytes of each marker, which is twice as fast as four.
const ESCAPE: &str = r"\u";

pub struct Markers {
    finder: Searcher,
    texts: Vec<&'static str>,
}

impl Markers {
    /// The search has eight slots for the pairs of bytes that markers start with, and deals them out
    /// in order. Two pairs in one slot also match each other's halves, which doubles the time. So
    /// the ninth pair should start like the first, the tenth like the second, and all should be rare.
    pub fn new(markers: &[&'static str]) -> Self {
        let (mut all, mut pairs) = ([markers, &[ESCAPE]].concat(), HashSet::default());
        all.sort_by_key(|marker| {
            (markers.iter().position(|first| first[..2] == marker[..2]).unwrap_or(markers.len()), Reverse(marker.len()))
        });
        let (firsts, repeats): (Vec<_>, Vec<_>) = all.into_iter().partition(|marker| pairs.insert(&marker[..2]));
        let texts = [firsts, repeats].concat();
        let build = |config: &mut Config| config.match_kind(MatchKind::LeftmostFirst).builder().extend(&texts).build();
        let finder =
            build(Config::new().heuristic_pattern_limits(false)).or_else(|| build(Config::new().only_rabin_karp(true)));
        Self { finder: finder.expect("a few short patterns always build"), texts }
    }
}

/// What the bytes around a marker say of its line, without a parse.
pub enum Glance {
    Wanted,
    /// It matters if it names a place where a skill may be.
    IfNamed,
    /// The marker starts nothing that matters, and the search may go on from here.
    SkipTo(usize),
}

pub trait RecordReader {
    fn markers() -> &'static Markers;
    fn glance(&self, marker: &str, text: &[u8], at: usize) -> Glance;
    fn is_named(&self, line: &[u8]) -> bool;
    /// Whether any unmarked line can matter just now.
    fn is_waiting(&self) -> bool;
    /// `rest` is what follows the line in its block.
    fn awaits(&self, line: &[u8], rest: &[u8]) -> bool;
    /// A glance finds the last time in a transcript, but not whose it is.
    fn needs_last_record_parsed(&self, _last_block: &[u8]) -> bool {
        false
    }
    /// Shown the last block of the transcript.
    fn glance_at_end(&mut self, _last_block: &[u8]) {}
    fn take(&mut self, record: &str) -> serde_json::Result<()>;
    fn finish(self, last: LastRecord) -> Reading;
}

#[derive(Default)]
pub struct LastRecord {
    pub time: Option<Timestamp>,
    pub session: Option<String>,
}

/// A search for one fixed text, which is prepared once.
macro_rules! finder {
    ($text:literal) => {{
        static FINDER: std::sync::LazyLock<memchr::memmem::Finder> =
            std::sync::LazyLock::new(|| $crate::agents::jsonl::prefilter::prepare($text));
        &*FINDER
    }};
}
pub(in crate::agents) use finder;

/// The search keys on the two bytes that it takes for the rarest. Its own guess is made for prose
/// and code, while in a transcript a quote beside a capital or an underscore is rarer than any letters.
pub fn prepare(text: &'static str) -> memmem::Finder<'static> {
    struct InJson;
    impl HeuristicFrequencyRank for InJson {
        fn rank(&self, byte: u8) -> u8 {
            u8::from(byte.is_ascii_lowercase())
        }
    }
    memmem::FinderBuilder::new().build_forward_with_ranker(InJson, text)
}

/// The string after each `key`, found without parsing.
pub fn values<'a>(text: &'a [u8], key: &'a memmem::Finder) -> impl Iterator<Item = &'a str> {
    key.find_iter(text).filter_map(|at| str::from_utf8(value_after(&text[at..])?.0).ok())
}

/// The string after the last `key` in a block, found without parsing.
pub fn last_value<'a>(block: &'a [u8], key: &'a memmem::Finder) -> Option<&'a str> {
    // Searching backwards is slow, so this searches forwards in ever longer tails.
    let mut tails =
        [1 << 10, 1 << 14, usize::MAX].into_iter().map(|length| &block[block.len().saturating_sub(length)..]);
    tails.find_map(|tail| values(tail, key).last())
}

/// The whole number after each `key`, found without parsing.
pub fn numbers<'a>(text: &'a [u8], key: &'a memmem::Finder) -> impl Iterator<Item = u64> {
    key.find_iter(text).filter_map(|at| {
        let rest = text[at + key.needle().len()..].trim_ascii_start().strip_prefix(b":")?.trim_ascii_start();
        str::from_utf8(&rest[..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()]).ok()?.parse().ok()
    })
}

/// The raw string that follows the quoted key at the start of `text`, and the rest.
pub fn value_after(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut quotes = memchr_iter(b'"', text).skip(2);
    let (open, close) = (quotes.next()?, quotes.next()?);
    Some((&text[open + 1..close], &text[close + 1..]))
}

/// The end of the line before the next one that holds `key`; `at` itself if its own line holds it again.
pub fn end_before_next(key: &memmem::Finder, text: &[u8], at: usize) -> usize {
    let next = key.find(&text[at..]).map_or(text.len(), |found| at + found);
    memrchr(b'\n', &text[at..next]).map_or(at, |newline| at + newline)
}

fn line_end(block: &[u8], from: usize) -> usize {
    memchr(b'\n', &block[from..]).map_or(block.len(), |at| from + at + 1)
}

fn line_around(block: &[u8], at: usize) -> std::ops::Range<usize> {
    memrchr(b'\n', &block[..at]).map_or(0, |newline| newline + 1)..line_end(block, at)
}

pub fn run(mut reader: impl RecordReader, source: &mut dyn Read, job: &mut ReadJob) -> io::Result<Reading> {
    let (thoroughness, mut blocks) = (job.thoroughness, Blocks::new(source, &mut job.buffer)?);
    let (mut damaged_lines, mut last) = (0, LastRecord::default());
    while let Some((block, is_last)) = blocks.next_block()? {
        let mut from = 0;
        while from < block.len() {
            let line = if thoroughness == Thoroughness::EveryLine || reader.is_waiting() {
                let line = &block[from..line_end(block, from)];
                from += line.len();
                if !(thoroughness == Thoroughness::EveryLine
                    || reader.awaits(line, &block[from..])
                    || next_wanted(&reader, line).is_some())
                {
                    continue;
                }
                line
            } else {
                let Some(wanted) = next_wanted(&reader, &block[from..]) else { break };
                let line = &block[from + wanted.start..from + wanted.end];
                from += wanted.end;
                line
            };
            // A last line without its newline is still being written.
            if !parse_line(line, |record| reader.take(record)) && line.ends_with(b"\n") {
                damaged_lines += 1;
            }
        }
        last = last_record(block, is_last && reader.needs_last_record_parsed(block)).unwrap_or(last);
        if is_last {
            reader.glance_at_end(block);
        }
    }
    let mut reading = reader.finish(last);
    reading.skipped.damaged_lines = damaged_lines;
    reading.skipped.oversized_lines = blocks.oversized_lines;
    Ok(reading)
}

/// The first line of `text` that holds a marker and that the reader wants.
fn next_wanted<R: RecordReader>(reader: &R, text: &[u8]) -> Option<std::ops::Range<usize>> {
    let markers = R::markers();
    let (mut from, mut unnamed_until) = (0, 0);
    while let Some(hit) = markers.finder.find_in(text, (from..text.len()).into()) {
        let (marker, at) = (markers.texts[hit.pattern()], hit.start());
        from = hit.end();
        match if marker == ESCAPE { glance_at_escape(text, from) } else { reader.glance(marker, text, at) } {
            Glance::Wanted => return Some(line_around(text, at)),
            Glance::SkipTo(end) => from = from.max(end),
            Glance::IfNamed if at < unnamed_until => {}
            Glance::IfNamed => {
                let line = line_around(text, at);
                if reader.is_named(&text[line.clone()]) {
                    return Some(line);
                }
                unnamed_until = line.end;
            }
        }
    }
    None
}

/// Markers and names are made of letters, `_`, `-` and `.`.
fn glance_at_escape(text: &[u8], digits: usize) -> Glance {
    match text[digits..] {
        [b'0', b'0', b'4'..=b'7', ..] | [b'0', b'0', b'2', b'd' | b'e' | b'D' | b'E', ..] => Glance::Wanted,
        _ => Glance::SkipTo(digits),
    }
}

/// The last record of a block that has a time. A glance finds the time, but its session takes a parse.
fn last_record(block: &[u8], needs_session: bool) -> Option<LastRecord> {
    let time_key = finder!("\"timestamp\"");
    #[derive(Deserialize)]
    struct Timed {
        timestamp: String,
        #[serde(rename = "sessionId")]
        session: Option<String>,
    }
    let lines = std::iter::successors(Some(line_around(block, block.len() - 1)), |line| {
        line.start.checked_sub(1).map(|end| line_around(block, end))
    });
    if !needs_session {
        let time = calendar::parse_time(last_value(block, time_key)?)?;
        return Some(LastRecord { time: Some(time), session: None });
    }
    lines.map(|line| &block[line]).filter(|line| time_key.find(line).is_some()).find_map(|line| {
        let mut last = None;
        parse_line(line, |record| {
            let timed: Timed = serde_json::from_str(record)?;
            last = calendar::parse_time(&timed.timestamp)
                .map(|time| LastRecord { time: Some(time), session: timed.session });
            Ok(())
        });
        last
    })
}
