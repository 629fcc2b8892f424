//! The markers of Claude Code's records, and what the bytes around each one tell without a parse.

use std::sync::LazyLock;

use super::calls::kind_of_tool;
use super::mcp;
use crate::agents::jsonl::prefilter::{Glance, Markers, end_before_next, finder, value_after};
use crate::paths;
use crate::skill_paths::SkillPathFilter;
use crate::words::Kind;

const TOOL_NAME: &str = "\"name\"";
const MENTIONED_FILE: &str = "\"filename\"";
/// The rarest part of `Base directory for this skill: `.
const BODY: &str = "l: ";
const RESULT_STARTS: [&str; 2] = [r#"[{"tool_use_id""#, r#"[{"type":"tool_result""#];

pub static MARKERS: LazyLock<Markers> = LazyLock::new(|| {
    let always_wanted = ["<command-m", "_listing\"", "_boundary\"", r"\u003ccommand-m", r"\u003Ccommand-m"];
    let background_forks = ["<forked-skill", r"\u003cforked-skill", r"\u003Cforked-skill"];
    Markers::new(
        &[
            &always_wanted[..],
            &[TOOL_NAME, MENTIONED_FILE, BODY],
            &RESULT_STARTS,
            &background_forks,
            &["_additional_context\""],
        ]
        .concat(),
    )
});

pub fn glance(filter: &SkillPathFilter, marker: &str, text: &[u8], at: usize) -> Glance {
    match marker {
        TOOL_NAME => at_call(filter, text, at),
        MENTIONED_FILE => Glance::IfNamed,
        BODY if !text[..at].ends_with(b"for this skil") => Glance::SkipTo(at),
        _ if RESULT_STARTS.contains(&marker) => at_result(text, at),
        _ => Glance::Wanted,
    }
}

fn at_call(filter: &SkillPathFilter, text: &[u8], at: usize) -> Glance {
    let (tool, rest) = value_after(&text[at..]).unwrap_or_default();
    match kind_of_tool(tool) {
        None => Glance::SkipTo(at),
        Some(Kind::Activation) => Glance::Wanted,
        Some(Kind::Run) => Glance::IfNamed,
        Some(_) if tool.starts_with(mcp::PREFIX.as_bytes()) => Glance::IfNamed,
        // What an edit writes often speaks of skills, but only its path counts.
        Some(_) => match absolute_file_path(rest) {
            Some(path) if !filter.is_named_in(path) => Glance::SkipTo(at),
            _ => Glance::IfNamed,
        },
    }
}

/// The path of a call whose input follows its name and starts as the client writes it.
fn absolute_file_path(after_name: &[u8]) -> Option<&str> {
    let input = after_name.strip_prefix(br#","input":{"#)?;
    let input = input.trim_prefix(br#""replace_all":false,"#);
    let (path, _) = value_after(input).filter(|_| input.starts_with(br#""file_path""#))?;
    simdutf8::basic::from_utf8(path).ok().filter(|path| paths::is_absolute(path) && !path.ends_with('\\'))
}

/// Results are half of all bytes, and are found by their ids when they matter. So the search goes
/// on at the next `parentUuid`, which every record that can matter has.
fn at_result(text: &[u8], at: usize) -> Glance {
    let is_result = text[..at].ends_with(br#""message":{"role":"user","content":"#);
    Glance::SkipTo(if is_result { end_before_next(finder!("parentUuid\""), text, at) } else { at })
}
