//! What a `claude -p --output-format stream-json` log says of its run as a whole.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::record::{Message, text_of};
use crate::agents::jsonl::one_or_many::shaped;

#[derive(Default)]
pub struct Summary {
    /// The skills and commands that the client had; `None` if it did not say.
    pub offered: Option<Vec<String>>,
    /// Each call's tool, and its input as JSON.
    pub calls: Vec<(String, String)>,
    pub answer: Option<String>,
    pub cost: f64,
    pub tokens: u64,
    /// The error that the client ended with.
    pub error: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: String,
    subtype: Option<String>,
    skills: Option<Vec<String>>,
    slash_commands: Vec<String>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
    usage: Option<&'a RawValue>,
    is_error: bool,
    total_cost_usd: f64,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Usage {
    input_tokens: u64,
    output_tokens: u64,
    cache_creation_input_tokens: u64,
    cache_read_input_tokens: u64,
}

impl Summary {
    /// A line that has none of these adds nothing.
    pub const MARKERS: [&str; 3] = ["\"init\"", "\"result\"", "\"tool_use\""];

    pub fn take(&mut self, record: &str) -> serde_json::Result<()> {
        let record: Record = serde_json::from_str(record)?;
        match (record.kind.as_str(), record.subtype.as_deref()) {
            ("system", Some("init")) => {
                self.offered = record.skills.map(|skills| [skills, record.slash_commands].concat())
            }
            ("assistant", _) => {
                for block in
                    shaped::<Message>(record.message).content.objects.iter().filter(|block| block.kind == "tool_use")
                {
                    let input = shaped::<serde_json::Value>(block.input).to_string();
                    self.calls.push((block.name.as_deref().unwrap_or_default().into(), input));
                }
            }
            ("result", subtype) => {
                let usage: Usage = shaped(record.usage);
                let counts = [
                    usage.input_tokens,
                    usage.output_tokens,
                    usage.cache_creation_input_tokens,
                    usage.cache_read_input_tokens,
                ];
                self.tokens = counts.into_iter().fold(self.tokens, u64::saturating_add);
                self.cost = self.cost.max(record.total_cost_usd);
                let answer = self.answer.insert(text_of(record.result));
                let named = subtype.filter(|subtype| *subtype != "success").map(Into::into);
                self.error = named.or_else(|| record.is_error.then(|| answer.chars().take(120).collect()));
            }
            _ => {}
        }
        Ok(())
    }
}
