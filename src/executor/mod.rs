//! Executors decide what a command does. They act only through their [`Context`].

mod context;
pub mod conversation;
pub mod dictation;
pub mod embedder;
pub mod llm;
pub mod phrases;
pub mod plan;
pub mod recent;
pub mod requested;
mod shortlist;
#[cfg(test)]
mod tests;
mod tool_spec;

use async_trait::async_trait;
pub use context::Context;
use serde_json::{Value, json};
use stt_protocol::{ErrorCode, Failure};
pub use tool_spec::ToolSpec;

use crate::language::replies::say;

/// Turns the text of a command into tool calls and a reply.
#[async_trait]
pub trait Executor: Send + Sync + 'static {
    /// The `route` of its results, and its name in `sttctl run --executor`.
    fn name(&self) -> &str;

    /// Returns the reply. The turn's `ok` and `side_effect` come from the calls that were made,
    /// whatever the reply says. The future is dropped when the turn is cancelled.
    async fn execute(&self, text: &str, context: &Context) -> Result<String, Failure>;
}

/// The schema of an object that has all of these properties and no others.
fn object_schema(properties: Value) -> Value {
    let required: Vec<_> = properties
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.keys())
        .collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

pub struct Null;

#[async_trait]
impl Executor for Null {
    fn name(&self) -> &str {
        "null"
    }

    async fn execute(&self, text: &str, context: &Context) -> Result<String, Failure> {
        let heard = stt_common::text::summary(text, 120);
        let message = say!(context.calls.replies(), "not-understood", heard = heard);
        Err(Failure::new(ErrorCode::NoExecutor, message))
    }
}
