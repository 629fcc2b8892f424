#![no_main]

mod reach;

use std::cell::RefCell;

use skillstats::transcripts::{self, Thoroughness};

thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::default());

libfuzzer_sys::fuzz_target!(init: transcripts::shell::silence_parser_panics(), |bytes: &[u8]| {
    for thoroughness in [Thoroughness::Prefiltered, Thoroughness::EveryLine] {
        let transcript = BUFFER.with_borrow_mut(|buffer| transcripts::read(bytes, &reach::REACH, thoroughness, buffer)).unwrap();
        assert!(transcript.observations.iter().all(|seen| (seen.origin as usize) < transcript.origins.len()));
    }
});
