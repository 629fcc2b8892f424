//! Parses shell text within limits, since the parser recurses and backtracks.

use std::borrow::Cow;
use std::sync::LazyLock;

use brush_parser::{ParserOptions, Token, ast};
use regex::{Captures, Regex};

pub const MAX_COMMAND_BYTES: usize = 1 << 20;
pub const MAX_NESTING: usize = 16;
const MAX_BLOCKS: usize = 256;
const MAX_TEST_TERMS: usize = 1024;

pub static OPTIONS: LazyLock<ParserOptions> = LazyLock::new(ParserOptions::default);

pub fn parse(text: &str) -> Option<ast::Program> {
    if text.len() > MAX_COMMAND_BYTES {
        return None;
    }
    let bare = without_here_documents(text);
    if is_deeper_than(MAX_NESTING, &bare) {
        return None;
    }
    let attempt = |text: &str| {
        let text = without_odd_openers(text);
        let tokens = brush_parser::uncached_tokenize_str(&text, &OPTIONS.tokenizer_options()).ok()?;
        is_shallow(&tokens).then(|| brush_parser::parse_tokens(&tokens, &OPTIONS).ok())?
    };
    // The parser trips on some here-documents, and takes exponential time on some inside `$(...)`.
    let is_risky = bare.len() < text.len() && is_deeper_than(MAX_NESTING, text);
    (!is_risky).then(|| attempt(text)).flatten().or_else(|| (bare != text).then(|| attempt(&bare)).flatten())
}

/// The tokenizer never returns from some here-documents whose delimiter is absent or no plain word.
/// Such a `<<` is nearly always inside a string, where changing it does no harm.
fn without_odd_openers(text: &str) -> Cow<'_, str> {
    static OPENER: LazyLock<Regex> = LazyLock::new(|| {
        let delimiter =
            r#"'[^'"\n\\]+'|"[^"'\n$`\\]+"|\\?[0-9A-Za-z_\x{80}-\x{10FFFF}][0-9A-Za-z_.\x{80}-\x{10FFFF}-]*"#;
        Regex::new(&format!(r"(<(?:(?:\\\n)*<)+)(-?[ \t]*(?:{delimiter})(?:[ \t\r\n|;&)>]|$))?")).unwrap()
    });
    OPENER.replace_all(text, |opener: &Captures| match (&opener[1], opener.get(2)) {
        ("<<", Some(_)) | ("<<<", _) => opener[0].to_owned(),
        (run, _) => format!("<_{}", &opener[0][run.len()..]),
    })
}

/// Within one word the parser takes time exponential in the depth, so the limit is lower.
pub fn is_too_deep(word: &str) -> bool {
    is_deeper_than(MAX_NESTING / 2, word)
}

/// Each parenthesis that is open doubles the parser's time, and each block takes room on the stack.
/// Only the parser can tell which `fi` ends a block, so all blocks count as nested. Likewise,
/// every `&&` and `||` after a `[[` counts as one more level of that test.
fn is_shallow(tokens: &[Token]) -> bool {
    let (mut parentheses, mut blocks, mut test_terms) = (0usize, 0, 0);
    tokens.iter().all(|token| {
        match token.to_str() {
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.saturating_sub(1),
            "if" | "while" | "until" | "for" | "case" | "coproc" | "!" => blocks += 1,
            "[[" => test_terms += 1,
            "&&" | "||" if test_terms > 0 => test_terms += 1,
            _ => {}
        }
        parentheses <= MAX_NESTING / 2 && blocks <= MAX_BLOCKS && test_terms <= MAX_TEST_TERMS
    })
}

/// Counts brackets without regard to quotes.
fn is_deeper_than(limit: usize, text: &str) -> bool {
    // A bracket closes only one of its own kind.
    let mut open = [0usize; 3];
    let mut brackets =
        text.bytes().filter_map(|byte| b"()[]{}".iter().position(|bracket| *bracket == byte)).map(|at| {
            open[at / 2] = if at % 2 == 0 { open[at / 2] + 1 } else { open[at / 2].saturating_sub(1) };
            open.iter().sum::<usize>()
        });
    let may_be_deep = memchr::memchr3_iter(b'(', b'[', b'{', text.as_bytes()).nth(limit).is_some();
    may_be_deep && brackets.any(|depth| depth > limit)
}

/// The command without here-documents that are only data, such as a commit message. They are most
/// of the text there is to parse.
pub fn without_inert_text(text: &str) -> Cow<'_, str> {
    static RUNS_TEXT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)(?:^|[\s/(|;&])(?:py|node|bun|deno|tsx|ruby|perl|uv|eval|(?:ba|z|da|k)?sh\b)").unwrap()
    });
    let bare = Some(without_here_documents(text)).filter(|bare| bare != text);
    // The shell runs substitutions in a here-document whose delimiter has no quotes.
    let may_substitute = || {
        text.matches("<<").count()
            > text.matches("<<'").count() + text.matches("<<\"").count() + text.matches("<< '").count()
    };
    bare.filter(|bare| !RUNS_TEXT.is_match(bare) && !may_substitute()).unwrap_or(text.into())
}

fn without_here_documents(text: &str) -> Cow<'_, str> {
    static OPENER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(^|[^<])<<-?[ \t]*['"\\]?([A-Za-z_][A-Za-z0-9_-]*)['"]?"#).unwrap());
    if !text.contains("<<") {
        return text.into();
    }
    let (mut bare, mut lines) = (String::new(), text.split_inclusive('\n'));
    while let Some(line) = lines.next() {
        bare.push_str(&OPENER.replace_all(line, "$1"));
        for opener in OPENER.captures_iter(line) {
            lines.find(|line| line.trim() == &opener[2]);
        }
    }
    bare.into()
}
