//! Tool calls as the chat API has them, for models whose template knows tools.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::dialect::{Dialect, Step};
use crate::executor::ToolSpec;
use crate::executor::shortlist::Shortlist;
use crate::llm::{Chat, Completion, RawCall};
use crate::tools::gate::Call;

pub struct Native {
    tools: Vec<Value>,
}

impl Native {
    /// The tools get `budget` bytes. Those chosen for `command` come last, after the cached ones.
    pub fn new(tools: Vec<ToolSpec>, command: &str, budget: usize) -> Self {
        let describe = |tool: &ToolSpec| json!({ "type": "function", "function": { "name": tool.name, "description": tool.description, "parameters": tool.parameters } });
        Self {
            tools: Shortlist::new(tools, command, budget, |tool| describe(tool).to_string().len())
                .all()
                .map(describe)
                .collect(),
        }
    }
}

impl Dialect for Native {
    fn opening(&self, system_prompt: &str) -> Vec<Value> {
        vec![json!({ "role": "system", "content": system_prompt })]
    }

    fn chat<'a>(&'a self, messages: &'a [Value]) -> Chat<'a> {
        Chat { messages, tools: &self.tools, ..Chat::default() }
    }

    fn speech<'a>(&self, written: &'a str) -> Cow<'a, str> {
        written.into()
    }

    fn read(&self, completion: Completion, serial: usize) -> Step {
        let read_call = |(place, RawCall { id, name, arguments }): (usize, RawCall)| {
            let args = if arguments.trim().is_empty() {
                json!({})
            } else {
                serde_json::from_str(&arguments).unwrap_or(Value::String(arguments))
            };
            (if id.is_empty() { format!("call_{serial}_{place}") } else { id }, Call::new(name, args))
        };
        Step { text: completion.text, calls: completion.calls.into_iter().enumerate().map(read_call).collect() }
    }

    fn exchange(&self, step: &Step, outputs: &[String]) -> Vec<Value> {
        let mut reply = json!({ "role": "assistant", "content": step.text });
        if !step.calls.is_empty() {
            let record = |(id, call): &(String, Call)| {
                // Arguments that are not JSON would make the server refuse the whole conversation.
                let arguments = if call.args.is_object() { call.args.to_string() } else { "{}".into() };
                json!({ "id": id, "type": "function", "function": { "name": call.tool, "arguments": arguments } })
            };
            reply["tool_calls"] = step.calls.iter().map(record).collect();
        }
        let answers = step
            .calls
            .iter()
            .zip(outputs)
            .map(|((id, _), output)| json!({ "role": "tool", "tool_call_id": id, "content": output }));
        [reply].into_iter().chain(answers).collect()
    }
}
