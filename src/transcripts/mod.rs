//! Turns transcripts into observations: "this call read this path".
//!
//! Nothing here decides which skill a path belongs to. It only leaves out paths that no skill
//! could hold (see [`Reach`]).

mod claude;
mod codex;
mod files;
mod lines;
mod loose;
mod observation;
mod reach;
mod salvage;
pub mod shell;
mod sieve;

use std::io::{self, Read};

pub use files::{Stamp, TranscriptFile, find};
pub use lines::{Blocks, MAX_LINE_BYTES};
pub use observation::{Fork, Listing, Observation, Origin, Skipped, Span, Transcript};
pub use reach::{Reach, Watched};
pub use salvage::parse_line;
pub use sieve::Thoroughness;

use crate::words::Agent;

/// Raise this when a change makes the same transcript give other observations, so that stored
/// transcripts are read again.
const READING_RULES: u64 = 3;

/// Reads one transcript. `buffer` is the worker's own, and is reused between transcripts.
pub fn read(
    source: impl Read,
    reach: &Reach,
    thoroughness: Thoroughness,
    buffer: &mut Vec<u8>,
) -> io::Result<Transcript> {
    let mut blocks = Blocks::new(source, buffer)?;
    match agent_of(blocks.first_line()) {
        Agent::Claude => sieve::run(claude::Reader::new(reach), &mut blocks, thoroughness),
        Agent::Codex => sieve::run(codex::Reader::new(reach), &mut blocks, thoroughness),
    }
}

fn agent_of(first_line: &[u8]) -> Agent {
    let marks: [&[u8]; 4] = [b"\"session_meta\"", b"\"response_item\"", b"\"event_msg\"", b"\"turn_context\""];
    let has = |mark| memchr::memmem::find(first_line, mark).is_some();
    if has(b"\"payload\"") && marks.into_iter().any(has) { Agent::Codex } else { Agent::Claude }
}
