//! The fields of Claude Code's records that matter here, borrowed from the line.
//!
//! A field whose type varies between records stays raw until it is needed.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{SeqAccess, Visitor};
use serde_json::value::RawValue;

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
    pub message: Message<'a>,
    pub tool_use_result: Option<&'a RawValue>,
    pub attachment: Attachment<'a>,
    pub data: Progress<'a>,
    // The same things as `claude -p --output-format stream-json` spells them.
    #[serde(rename = "session_id")]
    pub stream_session: Text<'a>,
    #[serde(rename = "parent_tool_use_id")]
    pub stream_parent_call: Text<'a>,
    #[serde(rename = "tool_use_result")]
    pub stream_result: Option<&'a RawValue>,
    pub is_synthetic: Option<bool>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Message<'a> {
    pub id: Text<'a>,
    pub model: Text<'a>,
    #[serde(borrow)]
    pub content: Content<'a>,
}

/// Content is either one string or a list of blocks.
#[derive(Default)]
pub struct Content<'a> {
    pub text: Option<String>,
    pub blocks: Vec<Block<'a>>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Content<'de>;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("text or a list of blocks")
            }

            fn visit_bytes<E: serde::de::Error>(self, text: &[u8]) -> Result<Self::Value, E> {
                let text = simdutf8::basic::from_utf8(text).map_err(E::custom)?;
                Ok(Content { text: Some(text.into()), blocks: Vec::new() })
            }

            fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Self::Value, A::Error> {
                Ok(Content { text: None, blocks: Deserialize::deserialize(SeqAccessDeserializer::new(blocks))? })
            }
        }
        // `serde_json` finds the end of a string much sooner when it is asked for bytes.
        deserializer.deserialize_bytes(Either)
    }
}

impl Content<'_> {
    pub fn into_texts(self) -> Vec<String> {
        let in_blocks = self.blocks.iter().filter_map(|block| shaped::<Content>(block.text).text);
        self.text.into_iter().chain(in_blocks).collect()
    }
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Block<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Cow<'a, str>,
    pub text: Option<&'a RawValue>,
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub input: Option<&'a RawValue>,
    pub tool_use_id: Text<'a>,
    pub is_error: Option<bool>,
    pub content: Option<&'a RawValue>,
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
    pub run_in_background: Option<&'a RawValue>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct Details<'a> {
    #[serde(rename = "type")]
    pub kind: String,
    pub status: String,
    pub agent_id: Option<String>,
    #[serde(borrow)]
    pub file: Option<FileDetails<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct FileDetails<'a> {
    #[serde(borrow)]
    pub content: Option<&'a RawValue>,
    pub start_line: Option<u32>,
    pub num_lines: Option<u32>,
    pub total_lines: Option<u32>,
    pub truncated_by_token_cap: bool,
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

/// Reads a raw field as `T`, or as nothing if it has another shape.
pub fn shaped<'a, T: Deserialize<'a> + Default>(raw: Option<&'a RawValue>) -> T {
    raw.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

pub fn text_of(content: Option<&RawValue>) -> String {
    shaped::<Content>(content).into_texts().into_iter().reduce(|all, text| all + "\n" + &text).unwrap_or_default()
}

/// Models sometimes write a number as a string.
pub fn number(raw: Option<&RawValue>) -> Option<u32> {
    raw?.get().trim_matches('"').parse().ok()
}

pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}
