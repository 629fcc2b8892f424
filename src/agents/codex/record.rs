//! The fields of Codex's records that matter here.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Deserialize)]
pub struct Record<'a> {
    #[serde(default)]
    pub timestamp: Cow<'a, str>,
    #[serde(rename = "type")]
    pub kind: Cow<'a, str>,
    #[serde(borrow)]
    pub payload: Payload<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Payload<'a> {
    #[serde(rename = "type")]
    pub kind: String,
    pub id: Option<String>,
    pub session_id: Option<String>,
    pub forked_from_id: Option<String>,
    pub source: Value,
    pub cwd: Option<String>,
    pub model: Option<String>,
    pub turn_id: Option<String>,
    pub role: Option<String>,
    pub name: Option<String>,
    pub call_id: Option<String>,
    pub arguments: Value,
    pub input: Value,
    pub action: Value,
    pub command: Value,
    pub exit_code: Option<i32>,
    pub status: Value,
    pub info: Value,
    #[serde(rename = "internal_chat_message_metadata_passthrough")]
    pub metadata: Value,
    #[serde(borrow)]
    pub aggregated_output: Option<&'a RawValue>,
    pub output: Option<&'a RawValue>,
    pub content: Option<&'a RawValue>,
    pub item: Option<Box<Payload<'a>>>,
}
