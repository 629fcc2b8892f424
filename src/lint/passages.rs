//! Tells a line that instructs from one that only shows an example, sample output or a folder to make.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use crate::skills::fences::Fences;

pub struct Passage<'a> {
    pub number: usize,
    pub text: &'a str,
    /// The language of the block of code that it is in, which may be empty.
    pub fence: Option<&'a str>,
    /// It, or the last sentence or heading before its block, speaks of an example or of output.
    pub is_introduced_as_example: bool,
    /// That sentence or heading.
    introduction: &'a str,
}

static EXAMPLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:examples?|e\.g|samples?|for instance|such as|like this|looks? like|prints|outputs?|returns|syntax|template|bad|wrong|avoid|never)\b|例|❌").unwrap()
});

/// How a program's complaint starts.
static MESSAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)^\s*(?:\w*(?:error|exception|warning|fatal)\b|at |file ")"#).unwrap());

/// Words that show a line to be about a file that is yet to be made.
pub static TO_BE_MADE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:creat(?:e[sd]?|ing)|writ(?:es?|ing|ten)|sav(?:e[sd]?|ing)|append(?:s|ed)?|outputs?|generat(?:e[sd]?|ing)|produce[sd]?|stored?|record(?:ed)?)\b|生成|创建|写入|保存|输出|作成").unwrap()
});

/// Words that send the reader to a file.
pub static SENDS_TO: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:see|read|follow|consult|refer|open|load|check|run|(?:are|is|lives?|details?|documented|described|found) in)\b").unwrap()
});

/// The paragraph or item of a list that a line is in, up to and with that line.
pub fn paragraph_to(text: &str, line: usize) -> String {
    static STARTS_ITEM: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\s*(?:[-*+|#]|\d+\.)").unwrap());
    let lines: Vec<&str> = text.lines().take(line).collect();
    let start = lines.iter().rposition(|line| line.trim().is_empty() || STARTS_ITEM.is_match(line));
    lines[start.unwrap_or(0)..].join(" ")
}

pub fn passages(text: &str) -> impl Iterator<Item = Passage<'_>> {
    let (mut fences, mut introduction, mut heading) = (Fences::default(), "", "");
    text.lines().zip(1..).map(move |(text, number)| {
        let (is_fence, fence) = (fences.take(text), fences.language());
        match text.trim() {
            _ if is_fence || fence.is_some() => {}
            "" => {}
            line if line.starts_with('#') => (heading, introduction) = (text, text),
            _ => introduction = text,
        }
        let is_introduced_as_example = EXAMPLE.is_match(introduction) || (fence.is_some() && EXAMPLE.is_match(heading));
        Passage { number, text, fence, is_introduced_as_example, introduction }
    })
}

/// The names in each drawn tree of files that the agent is told to make.
pub fn names_of_outputs(text: &str) -> HashSet<&str> {
    let trees = passages(text)
        .filter(|line| line.fence.is_some() && line.is_drawn_tree() && TO_BE_MADE.is_match(line.introduction));
    trees.flat_map(|line| line.text.split_whitespace()).collect()
}

/// Whether a text holds a page to fill in, with lines such as `- Name: [Component name]`, outside any fence.
pub fn has_blanks_to_fill(text: &str) -> bool {
    const LEAST_BLANKS: usize = 3;
    static BLANK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\s\[[A-Z][^\[\]]{3,}\]\s*$").unwrap());
    passages(text).filter(|line| line.fence.is_none() && BLANK.is_match(line.text)).count() >= LEAST_BLANKS
}

impl Passage<'_> {
    pub fn is_drawn_tree(&self) -> bool {
        self.text.contains(['├', '└', '│']) || self.text.contains("|-- ")
    }

    /// Whether it shows what something looks like, as opposed to saying what to run or read.
    pub fn is_illustration(&self) -> bool {
        self.is_introduced_as_example
            || self.is_drawn_tree()
            || (matches!(self.fence, Some("" | "text")) && MESSAGE.is_match(self.text))
            || matches!(self.fence, Some("json" | "log" | "output" | "diff"))
    }
}
