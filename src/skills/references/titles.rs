//! Prose that leads to a file or folder in words, with no path: "use the Walking Skeleton template",
//! or "read the rule files".

use std::sync::LazyLock;

use regex::Regex;

use super::index::{SkillIndex, Target};
use crate::paths;

const MAX_TITLE_WORDS: usize = 5;
/// The start of a sentence is looked for this far back.
const MAX_SENTENCE_BYTES: usize = 200;

/// The sentence that ends `text`, which is in lower case.
fn last_sentence(text: &str) -> &str {
    let near = &text[text.floor_char_boundary(text.len().saturating_sub(MAX_SENTENCE_BYTES))..];
    let line = near.rsplit('\n').next().unwrap_or_default();
    line.rsplit(". ").next().unwrap_or_default()
}

/// What follows the last verb of looking or choosing, in the sentence that ends `before`.
pub fn after_browsing_verb(before: &str) -> Option<&str> {
    static VERB: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"从|從|读取|讀取|查阅|浏览|选择|選擇|(?-u)\b(?:read|load|browse|search|scan|list|pick|choose|select|look|consult|copy|start from|relevant|appropriate|matching)\b").unwrap()
    });
    let sentence = last_sentence(before);
    VERB.find_iter(sentence).last().map(|verb| &sentence[verb.end()..])
}

/// Whether the sentence that ends `before` tells the agent to look through what it names next.
pub fn tells_to_browse(before: &str) -> bool {
    // In "read a.md, which is in guides/", the verb is about the file.
    after_browsing_verb(before).is_some_and(|rest| !rest.contains(".md"))
}

/// What the titles in a text lead to, each with its line. The text is in lower case.
pub fn in_text(text: &str, skill: &SkillIndex) -> Vec<(Target, u32)> {
    static NOUN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u) (templates?|guide|checklist|worksheet|reference|script|prompt|files?)\b").unwrap()
    });
    let (mut found, mut line, mut counted_to) = (Vec::new(), 1, 0);
    for noun in NOUN.find_iter(text) {
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted_to..noun.start()]).count() as u32;
        counted_to = noun.start();
        let sentence = last_sentence(&text[..noun.start()]);
        let (noun, words) = (noun.as_str().trim_start(), sentence.trim_end_matches(['*', '"', '`']).rsplit(' '));
        let words: Vec<&str> =
            words.take(MAX_TITLE_WORDS).map(|word| word.trim_matches(['*', '"', '`', '('])).collect();
        if noun.starts_with("file") {
            let folders = [format!("{}s", words[0]), words[0].into()].map(|name| skill.by_word.get(&name));
            let folders =
                folders.into_iter().flatten().flat_map(|named| &named.folders).filter(|_| tells_to_browse(sentence));
            found.extend(folders.map(|folder| (Target::Group(SkillIndex::browsed(folder)), line)));
        }
        // Every title has the word before its noun.
        if sentence.starts_with('#') || !skill.has_in_a_name(words[0]) {
            continue;
        }
        for count in 1..=words.len() {
            let title: Vec<&str> = words[..count].iter().rev().copied().collect();
            // One word is a title only before a noun that is as rare as these.
            let is_title = count > 1 || matches!(noun, "template" | "checklist" | "worksheet");
            let stems = ["-", "_"]
                .into_iter()
                .flat_map(|joint| [title.join(joint), [&title[..], &[noun]].concat().join(joint)]);
            let named =
                stems.filter(|_| is_title).filter_map(|stem| skill.by_word.get(&stem)).flat_map(|named| &named.stems);
            let files = named.filter(|file| !paths::extension(&skill.files[**file]).is_empty());
            found.extend(files.take(MAX_TITLE_WORDS).map(|file| (Target::File(*file), line)));
        }
    }
    found
}
