//! What a `claude -p --output-format stream-json` log says of its run as a whole.

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::record::{Message, text_of};
use crate::agents::jsonl::one_or_many::shaped;

#[derive(Default)]
pub struct Summary {
    /// The skills and commands that the client had; `None` if it did not say.
    pub offered: Option<Vec<String>>,
    pub calls: Vec<Call>,
    pub answer: Option<String>,
    pub cost: f64,
    pub tokens: u64,
    /// Unknown if the client counted none.
    pub output_tokens: Option<u64>,
    /// What each message says of its own output. A stream may give these before they are final.
    pub output_by_message: HashMap<String, u64>,
    /// The error that the client ended with.
    pub error: Option<String>,
}

pub struct Call {
    id: String,
    pub tool: String,
    pub input: Value,
    /// The start of its result, if that was an error.
    pub failure: Option<String>,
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
    pub const MARKERS: [&str; 5] = ["\"init\"", "\"result\"", "\"tool_use\"", "\"usage\"", "\"is_error\""];

    fn take_message(&mut self, message: Message) {
        if let Some(id) = message.id.as_deref() {
            self.output_by_message.insert(id.into(), shaped::<Usage>(message.usage).output_tokens);
        }
        for block in message.content.objects {
            if block.kind == "tool_use" {
                let [id, tool] = [block.id, block.name].map(|text| text.as_deref().unwrap_or_default().to_owned());
                self.calls.push(Call { id, tool, input: shaped(block.input), failure: None });
            } else if block.is_error == Some(true)
                && let Some(call) = self.calls.iter_mut().rfind(|call| Some(&*call.id) == block.tool_use_id.as_deref())
            {
                let text = block.content.joined(" ").replace("<tool_use_error>", "").replace("</tool_use_error>", "");
                call.failure = Some(text.lines().next().unwrap_or_default().chars().take(160).collect());
            }
        }
    }

    pub fn take(&mut self, record: &str) -> serde_json::Result<()> {
        let record: Record = serde_json::from_str(record)?;
        match (record.kind.as_str(), record.subtype.as_deref()) {
            ("system", Some("init")) => {
                self.offered = record.skills.map(|skills| [skills, record.slash_commands].concat())
            }
            ("assistant" | "user", _) => self.take_message(shaped(record.message)),
            ("result", subtype) => {
                let usage: Usage = shaped(record.usage);
                let counts = [
                    usage.input_tokens,
                    usage.output_tokens,
                    usage.cache_creation_input_tokens,
                    usage.cache_read_input_tokens,
                ];
                self.tokens = counts.into_iter().fold(self.tokens, u64::saturating_add);
                self.output_tokens = Some(self.output_tokens.unwrap_or(0).saturating_add(usage.output_tokens))
                    .filter(|tokens| *tokens > 0);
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
