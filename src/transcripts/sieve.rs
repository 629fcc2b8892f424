//! Chooses the few lines of a transcript that are worth parsing.
//!
//! A *marker* is a short run of bytes that every record of some kind holds, however its JSON is
//! spaced or ordered. One pass over a block finds them all. The reader then says whether a marked
//! line matters, and can ask for unmarked ones while it waits for a call's result.

use std::io::{self, Read};

use aho_corasick::packed::{Config, MatchKind, Searcher};
use memchr::{memchr, memmem, memrchr};
use serde::Deserialize;

use super::lines::Blocks;
use super::observation::Transcript;
use super::salvage::parse_line;
use crate::calendar::{self, Instant};

#[derive(Clone, Copy, PartialEq)]
pub enum Thoroughness {
    Sieved,
    /// Slower, and finds the same observations. It also notices damage in lines that cannot matter.
    EveryLine,
}

/// Looking for more awaited ids than this is slower than parsing the line.
pub const MAX_AWAITED: usize = 32;

/// An escaped letter could hide any marker, so it is one itself. Being two bytes long, it also
/// makes the search key on two bytes of each marker, which is twice as fast as four.
const ESCAPE: &str = r"\u";

/// Finds any of the patterns, or an escape, which comes last. `None` if they are too many.
fn searcher<'a>(patterns: impl Iterator<Item = &'a str> + Clone) -> Option<Searcher> {
    let build = |config: &mut Config| {
        config.match_kind(MatchKind::LeftmostLongest).builder().extend(patterns.clone().chain([ESCAPE])).build()
    };
    build(Config::new().heuristic_pattern_limits(false)).or_else(|| build(Config::new().only_rabin_karp(true)))
}

pub struct Markers {
    finder: Searcher,
    count: usize,
}

impl Markers {
    /// Each should start with a rare pair of bytes.
    pub fn new(markers: &[&str]) -> Self {
        Self {
            finder: searcher(markers.iter().copied()).expect("a few short patterns always build"),
            count: markers.len(),
        }
    }
}

pub trait RecordReader {
    fn markers() -> &'static Markers;
    /// Whether a line that holds the marker with this index can matter.
    fn wants_marked(&self, marker: usize, line: &[u8]) -> bool;
    /// For a marker that starts something that cannot matter, where the search may go on.
    fn end_of_dull_stretch(_marker: usize, _text: &[u8], _at: usize) -> Option<usize> {
        None
    }
    /// Whether any unmarked line can matter just now.
    fn is_waiting(&self) -> bool;
    fn awaits(&self, line: &[u8]) -> bool;
    fn may_end_in_another_session(&self, _last_block: &[u8]) -> bool {
        false
    }
    fn take(&mut self, record: &str) -> serde_json::Result<()>;
    fn finish(self, last: LastRecord) -> Transcript;
}

#[derive(Default)]
pub struct LastRecord {
    pub time: Option<Instant>,
    pub session: Option<String>,
}

pub fn contains(line: &[u8], needle: &str) -> bool {
    memmem::find(line, needle.as_bytes()).is_some()
}

/// The string after the last `key` in a block, found without parsing.
pub fn last_value<'a>(block: &'a [u8], key: &str) -> Option<&'a [u8]> {
    // Searching backwards is slow, so this searches forwards in ever longer tails.
    let mut tails =
        [1 << 10, 1 << 14, usize::MAX].into_iter().map(|length| &block[block.len().saturating_sub(length)..]);
    tails.find_map(|tail| tail[memmem::find_iter(tail, key).last()?..].split(|byte| *byte == b'"').nth(3))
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

pub fn run<R: RecordReader>(
    mut reader: R,
    blocks: &mut Blocks<impl Read>,
    thoroughness: Thoroughness,
) -> io::Result<Transcript> {
    let (mut damaged_lines, mut last) = (0, LastRecord::default());
    while let Some((block, is_last)) = blocks.next_block()? {
        let mut from = 0;
        while from < block.len() {
            let line = if thoroughness == Thoroughness::EveryLine || reader.is_waiting() {
                let line = &block[from..line_end(block, from)];
                from += line.len();
                if !(thoroughness == Thoroughness::EveryLine
                    || reader.awaits(line)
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
        last = last_record(block, is_last && reader.may_end_in_another_session(block)).unwrap_or(last);
    }
    let mut transcript = reader.finish(last);
    transcript.skipped.damaged_lines = damaged_lines;
    transcript.skipped.oversized_lines = blocks.oversized_lines;
    Ok(transcript)
}

/// The first line of `text` that holds a marker and that the reader wants.
fn next_wanted<R: RecordReader>(reader: &R, text: &[u8]) -> Option<std::ops::Range<usize>> {
    let markers = R::markers();
    let (mut line, mut refused, mut from) = (0..0, 0u32, 0);
    while let Some(hit) = markers.finder.find_in(text, (from..text.len()).into()) {
        let marker = hit.pattern().as_usize();
        let is_escape = marker == markers.count;
        from = hit.end();
        if is_escape
            && !matches!(
                text[from..],
                [b'0', b'0', b'4'..=b'7', ..] | [b'0', b'0', b'2', b'd' | b'e' | b'D' | b'E', ..]
            )
        {
            continue;
        }
        if let Some(end) = R::end_of_dull_stretch(marker, text, hit.start()) {
            from = end.max(from);
            continue;
        }
        if hit.start() >= line.end {
            (line, refused) = (line_around(text, hit.start()), 0);
        }
        if refused & 1 << marker == 0 && (is_escape || reader.wants_marked(marker, &text[line.clone()])) {
            return Some(line);
        }
        refused |= 1 << marker;
    }
    None
}

/// The last record of a block that has a time. A glance finds the time, but its session takes a parse.
fn last_record(block: &[u8], needs_session: bool) -> Option<LastRecord> {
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
        let value = last_value(block, "\"timestamp\"")?;
        return Some(LastRecord {
            time: Some(calendar::parse_instant(std::str::from_utf8(value).ok()?)?),
            session: None,
        });
    }
    lines.map(|line| &block[line]).filter(|line| contains(line, "\"timestamp\"")).find_map(|line| {
        let mut last = None;
        parse_line(line, |record| {
            let timed: Timed = serde_json::from_str(record)?;
            last = calendar::parse_instant(&timed.timestamp)
                .map(|time| LastRecord { time: Some(time), session: timed.session });
            Ok(())
        });
        last
    })
}
