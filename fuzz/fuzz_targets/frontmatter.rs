#![no_main]

use skillstats::frontmatter::Document;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let document = Document::parse(format!("---\n{text}\n---\nBody"));
    document.listed_description();
    assert!(document.text.ends_with(document.body()) && document.line_of("name") > 0);
});
