#![no_main]

mod reach;

use skillstats::transcripts::{self, Thoroughness};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let transcript = transcripts::read(bytes, &reach::REACH, Thoroughness::Sieved, &mut Vec::new()).unwrap();
    assert!(transcript.observations.iter().all(|seen| (seen.origin as usize) < transcript.origins.len()));
});
