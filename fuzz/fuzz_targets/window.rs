#![no_main]

use skillstats::calendar::Calendar;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let calendar = Calendar { zone: "America/Santiago".parse().unwrap(), now: skillstats::demo::NOW };
    if let Ok((start, end)) = calendar.stretch(text) {
        assert!(start < end);
    }
});
