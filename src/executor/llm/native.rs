//! Tool calls as the chat API has them, for models whose template knows tools.

use std::borrow::Cow;

use serde_json::{Value, json};
use stt_common::llm::{Chat, RawCall, message};

use super::SYSTEM_PROMPT;
use super::dialect::{Dialect, Leeway, Step};
use crate::call::Call;
use crate::executor::ToolSpec;
use crate::executor::shortlist::Shortlist;

pub struct Native {
    tools: Vec<Value>,
}

impl Native {
    /// The tools get about half of the `context` tokens. Those chosen for `command` come last,
    /// after the cached ones.
    pub fn new(tools: Vec<ToolSpec>, command: &str, context: usize) -> Self {
        let size = |tool: &ToolSpec| describe(tool).to_string().len();
        let budget = context * 7 / 4;
        // A server with room for them all has a model that can choose among them.
        let tools = if tools.iter().map(size).sum::<usize>() <= budget {
            tools.iter().map(describe).collect()
        } else {
            Shortlist::new(tools, command, budget, size)
                .all()
                .map(describe)
                .collect()
        };
        Self { tools }
    }
}

fn describe(tool: &ToolSpec) -> Value {
    json!({
        "type": "function",
        "function": {
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.parameters,
        },
    })
}

/// A call that the server has parsed, with its id.
pub fn read_call(raw: RawCall) -> (String, Call) {
    let args = if raw.arguments.trim().is_empty() {
        json!({})
    } else {
        serde_json::from_str(&raw.arguments).unwrap_or(Value::String(raw.arguments))
    };
    (raw.id, Call::new(raw.name, args))
}

impl Dialect for Native {
    fn opening(&self, system_prompt: Option<&str>) -> Vec<Value> {
        vec![message("system", system_prompt.unwrap_or(SYSTEM_PROMPT))]
    }

    fn chat<'a>(&'a self, messages: &'a [Value], _: Leeway) -> Chat<'a> {
        Chat {
            messages,
            tools: &self.tools,
            ..Chat::default()
        }
    }

    fn speech<'a>(&self, written: &'a str) -> Cow<'a, str> {
        written.into()
    }

    fn read(&self, written: &str) -> Step {
        Step::reply(written)
    }

    fn exchange(&self, step: &Step, outputs: &[String]) -> Vec<Value> {
        let mut reply = json!({ "role": "assistant", "content": step.text });
        if !step.calls.is_empty() {
            let record = |(id, call): &(String, Call)| {
                // Arguments that are not JSON would make the server refuse the whole conversation.
                let arguments = if call.args.is_object() {
                    call.args.to_string()
                } else {
                    "{}".into()
                };
                json!({
                    "id": id,
                    "type": "function",
                    "function": { "name": call.tool, "arguments": arguments },
                })
            };
            reply["tool_calls"] = step.calls.iter().map(record).collect();
        }
        let mut messages = vec![reply];
        for ((id, _), output) in step.calls.iter().zip(outputs) {
            messages.push(json!({ "role": "tool", "tool_call_id": id, "content": output }));
        }
        messages
    }
}
