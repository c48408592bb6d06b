//! Asks the model for a plan: steps with their tools, but no arguments yet.

use serde_json::{Value, json};

use super::Run;
use crate::config::LOCAL_SERVER;
use crate::executor::shortlist::Shortlist;
use crate::executor::{ToolSpec, object_schema};
use crate::protocol::Failure;
use crate::text::{neutralise, summary};

const PROMPT: &str = "You plan the fewest steps that fulfil the user's request. Answer with one JSON object, {\"steps\": [...]}. \
Each step has: step (its number, from 1), task (what to do, with the names and values that the user gave), server, \
tool (one of that server's, or \"none\"), dependencies (the steps whose results it needs) and expected_output. Give no arguments. \
A step with the tool \"none\" does nothing: its expected_output is said to the user. The servers and their tools:";

const TOKENS_A_STEP: usize = 90;

pub fn server_of(tool: &ToolSpec) -> &str {
    tool.server.as_deref().unwrap_or(LOCAL_SERVER)
}

/// Its name on its own server.
pub fn short_name(tool: &ToolSpec) -> &str {
    tool.name.get(prefix_length(tool)..).unwrap_or(&tool.name)
}

fn prefix_length(tool: &ToolSpec) -> usize {
    tool.server.as_ref().map_or(0, |server| server.chars().count() + "__".len())
}

fn line(tool: &ToolSpec) -> String {
    format!(
        "- {}: {}",
        tool.signature.get(prefix_length(tool)..).unwrap_or(&tool.signature),
        summary(&tool.description, 100)
    )
}

impl Run<'_> {
    /// The plan as the model wrote it, if it wrote JSON at all.
    pub(super) async fn draft(&self, max_steps: usize) -> Result<Option<Value>, Failure> {
        let shortlist = Shortlist::new(self.tools.clone(), self.request, self.room * 3 / 2, |tool| line(tool).len());
        let mut offered: Vec<_> = shortlist.all().collect();
        offered.sort_by_key(|tool| &tool.server);
        let (mut prompt, mut kinds) = (vec![PROMPT.to_owned()], Vec::new());
        for tools in offered.chunk_by(|a, b| a.server == b.server) {
            prompt.push(format!("Server {}:", server_of(tools[0])));
            prompt.extend(tools.iter().map(|tool| line(tool)));
            kinds.push(step_schema(
                server_of(tools[0]),
                tools.iter().map(|tool| short_name(tool)).collect(),
                max_steps,
            ));
        }
        kinds.push(step_schema(LOCAL_SERVER, vec!["none"], max_steps));
        prompt.extend(
            self.unavailable
                .iter()
                .map(|(server, cause)| format!("Server {server} is unavailable: {}", neutralise(&summary(cause, 80)))),
        );

        let messages = [
            json!({ "role": "system", "content": prompt.join("\n") }),
            json!({ "role": "user", "content": self.request }),
        ];
        let schema = object_schema(
            json!({ "steps": { "type": "array", "minItems": 1, "maxItems": max_steps, "items": { "anyOf": kinds } } }),
        );
        self.ask(&messages, &schema, max_steps * TOKENS_A_STEP).await.map_err(Failure::llm)
    }
}

fn step_schema(server: &str, tools: Vec<&str>, max_steps: usize) -> Value {
    let (text, number) =
        (json!({ "type": "string" }), json!({ "type": "integer", "minimum": 1, "maximum": max_steps }));
    let dependencies = json!({ "type": "array", "items": number, "maxItems": max_steps });
    object_schema(
        json!({ "step": number, "task": text, "server": { "const": server }, "tool": { "enum": tools }, "dependencies": dependencies, "expected_output": text }),
    )
}
