//! The fields of Claude Code's records that matter here, borrowed from the line.
//!
//! A field whose type varies between records is [`OneOrMany`], or stays raw if it is seldom needed.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::agents::jsonl::one_or_many::{OneOrMany, Part, text_in};

type Text<'a> = Option<Borrowed<'a>>;

/// serde borrows a `Cow` only when it is a field by itself.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
pub struct Borrowed<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl std::ops::Deref for Borrowed<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct Record<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Cow<'a, str>,
    pub subtype: Text<'a>,
    pub uuid: Text<'a>,
    pub parent_uuid: Text<'a>,
    pub timestamp: Text<'a>,
    pub cwd: Text<'a>,
    pub session_id: Text<'a>,
    pub agent_id: Text<'a>,
    pub is_sidechain: Option<bool>,
    pub is_meta: Option<bool>,
    pub is_compact_summary: Option<bool>,
    #[serde(rename = "sourceToolUseID")]
    pub source_call: Text<'a>,
    pub forked_from: Option<&'a RawValue>,
    pub content: Option<&'a RawValue>,
    pub message: Message<'a>,
    pub tool_use_result: OneOrMany<Details<'a>>,
    pub attachment: Attachment<'a>,
    pub data: Progress<'a>,
    // The same things as `claude -p --output-format stream-json` spells them.
    #[serde(rename = "session_id")]
    pub stream_session: Text<'a>,
    #[serde(rename = "parent_tool_use_id")]
    pub stream_parent_call: Text<'a>,
    #[serde(rename = "tool_use_result")]
    pub stream_result: OneOrMany<Details<'a>>,
    pub is_synthetic: Option<bool>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Message<'a> {
    pub id: Text<'a>,
    pub model: Text<'a>,
    #[serde(borrow)]
    pub content: OneOrMany<Block<'a>>,
    pub usage: Option<&'a RawValue>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct TokenCounts {
    pub input_tokens: Option<u64>,
    pub cache_creation_input_tokens: Option<u64>,
    pub cache_read_input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Block<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Cow<'a, str>,
    pub text: OneOrMany,
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub input: Option<&'a RawValue>,
    pub tool_use_id: Text<'a>,
    pub is_error: Option<bool>,
    pub content: OneOrMany<Part>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Input<'a> {
    pub skill: Text<'a>,
    pub command: Text<'a>,
    pub file_path: Text<'a>,
    pub notebook_path: Text<'a>,
    pub path: Text<'a>,
    #[serde(borrow)]
    pub offset: Option<&'a RawValue>,
    pub limit: Option<&'a RawValue>,
    pub pattern: Option<&'a RawValue>,
    pub content: Option<&'a RawValue>,
    pub run_in_background: Option<&'a RawValue>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct Details<'a> {
    #[serde(rename = "type")]
    pub kind: Option<&'a RawValue>,
    pub status: Option<&'a RawValue>,
    pub total_tokens: Option<&'a RawValue>,
    pub agent_id: Option<&'a RawValue>,
    #[serde(borrow)]
    pub file: OneOrMany<FileDetails<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct FileDetails<'a> {
    #[serde(borrow)]
    pub content: Option<&'a RawValue>,
    pub start_line: Option<&'a RawValue>,
    pub num_lines: Option<&'a RawValue>,
    pub total_lines: Option<&'a RawValue>,
    pub truncated_by_token_cap: Option<&'a RawValue>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Attachment<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Cow<'a, str>,
    pub filename: Text<'a>,
    pub content: Option<&'a RawValue>,
    pub prompt: Option<&'a RawValue>,
    pub names: Option<&'a RawValue>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct Progress<'a> {
    pub agent_id: Text<'a>,
    #[serde(borrow)]
    pub message: Option<Box<Record<'a>>>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct ForkedFrom {
    pub session_id: Option<String>,
}

pub fn text_of(content: Option<&RawValue>) -> String {
    text_in(content).joined("\n")
}

/// Models sometimes write a number as a string.
pub fn number(raw: Option<&RawValue>) -> Option<u32> {
    raw?.get().trim_matches('"').parse().ok()
}

pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}
