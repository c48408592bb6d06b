//! A tool as an executor is told of it.

use serde_json::{Value, json};
use stt_protocol::SideEffect;

use crate::gate::Gate;
use crate::gate::registry::Entry;

/// A tool that can be called now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolSpec {
    /// The name to call it by.
    pub name: String,
    /// What it does.
    pub description: String,
    /// A JSON Schema for its arguments, without the keywords that LLM servers fail on.
    pub parameters: Value,
    /// The name and the parameters on one line.
    pub signature: String,
    /// The MCP server that it comes from.
    pub server: Option<String>,
    pub(super) mutates: bool,
    pub(super) needs_cue: bool,
    /// How close it is in meaning to the command, once `shortlist::rate` has said so.
    pub(super) closeness: f32,
}

impl ToolSpec {
    pub(super) fn of(entry: &Entry) -> Self {
        Self {
            name: entry.tool.name.clone(),
            description: entry.tool.description.clone(),
            parameters: entry.plain_parameters.clone(),
            signature: entry.tool.told_signature(),
            server: entry.tool.server.clone(),
            mutates: entry.tool.side_effect == SideEffect::Mutating,
            needs_cue: entry.tool.needs_cue,
            closeness: 0.0,
        }
    }

    pub(super) async fn offered(gate: &Gate, also_unavailable: bool) -> Vec<Self> {
        gate.offered(also_unavailable)
            .await
            .iter()
            .map(|entry| Self::of(entry))
            .collect()
    }

    /// Its signature and what it does. Of an MCP tool's description, only the first sentence earns
    /// its tokens.
    pub(super) fn brief_line(&self) -> String {
        let first_sentence = self
            .description
            .split_once(". ")
            .filter(|_| self.server.is_some());
        format!(
            "{}: {}",
            self.signature,
            first_sentence.map_or(self.description.as_str(), |(first, _)| first)
        )
    }

    /// The schema to hold a model to when it writes the arguments.
    pub(super) fn arguments_schema(&self) -> Value {
        let mut schema = self.parameters.clone();
        schema["additionalProperties"] = false.into();
        if schema["properties"] == json!({}) {
            json!({ "const": {} })
        } else {
            schema
        }
    }
}
