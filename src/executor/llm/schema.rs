//! Tool calls as schema-constrained JSON, for models whose template knows no tools.
//!
//! Each answer is one action, `{"tool": ..., "args": ...}`, or one reply, `{"reply": ...}`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};

use super::dialect::{Dialect, Step};
use crate::executor::ToolSpec;
use crate::llm::{Chat, Completion};
use crate::tools::gate::Call;

const FORMAT: &str =
    r#"Answer with one JSON object: {"tool":NAME,"args":{...}} to use a tool, or {"reply":TEXT} to speak. The tools:"#;

/// A turn shown to the model before the conversation.
#[derive(Clone, Deserialize)]
struct Example {
    user: String,
    tool: Option<String>,
    #[serde(default)]
    args: serde_json::Map<String, Value>,
    #[serde(default)]
    result: String,
    reply: Option<String>,
}

#[derive(Deserialize)]
struct Examples {
    cues: HashMap<String, String>,
    turn: Vec<Example>,
}

static EXAMPLES: LazyLock<Examples> =
    LazyLock::new(|| toml::from_str(include_str!("examples.toml")).expect("a test parses the examples"));

/// Whether an English request has anything to do with a tool. One without cues always may.
pub fn is_cued(tool: &str, request: &str) -> bool {
    let request = request.to_lowercase();
    let starts_a_word = |cue: &str| request.split(|c: char| !c.is_alphanumeric()).any(|word| word.starts_with(cue));
    EXAMPLES.cues.get(tool).is_none_or(|cues| cues.split(' ').any(starts_a_word))
}

pub struct Schema {
    tools: Vec<ToolSpec>,
    answer: Value,
}

impl Schema {
    /// The model is told of all `tools`, so the prompt stays cached, but can write only those that are `allowed`.
    pub fn new(tools: Vec<ToolSpec>, allowed: impl Fn(&str) -> bool) -> Self {
        let object = |properties: Value| {
            let required: Vec<_> = properties.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
            json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
        };
        let action = |tool: &ToolSpec| {
            let has_parameters =
                tool.parameters["properties"].as_object().is_some_and(|properties| !properties.is_empty());
            object(
                json!({ "tool": { "const": tool.name }, "args": if has_parameters { tool.parameters.clone() } else { json!({ "const": {} }) } }),
            )
        };
        let choices: Vec<_> = tools
            .iter()
            .filter(|tool| allowed(&tool.name))
            .map(action)
            .chain([object(json!({ "reply": { "type": "string" } }))])
            .collect();
        Self { tools, answer: json!({ "anyOf": choices }) }
    }

    fn example(&self, example: Example) -> Vec<Value> {
        let mut messages = vec![json!({ "role": "user", "content": example.user })];
        if let Some(tool) = example.tool {
            let step = Step { text: String::new(), calls: vec![(String::new(), Call::new(tool, example.args.into()))] };
            messages.extend(self.exchange(&step, std::slice::from_ref(&example.result)));
        }
        messages.extend(self.exchange(&Step { text: example.reply.unwrap_or(example.result), calls: Vec::new() }, &[]));
        messages
    }
}

impl Dialect for Schema {
    fn opening(&self, system_prompt: &str) -> Vec<Value> {
        let tools: Vec<_> = self.tools.iter().map(|tool| format!("{}: {}", tool.signature, tool.description)).collect();
        let system =
            json!({ "role": "system", "content": format!("{system_prompt}\n\n{FORMAT}\n{}", tools.join("\n")) });

        let usable = |example: &&Example| {
            example.tool.as_ref().is_none_or(|name| self.tools.iter().any(|tool| tool.name == *name))
        };
        [system]
            .into_iter()
            .chain(EXAMPLES.turn.iter().filter(usable).cloned().flat_map(|example| self.example(example)))
            .collect()
    }

    fn chat<'a>(&'a self, messages: &'a [Value]) -> Chat<'a> {
        Chat { messages, schema: Some(&self.answer), ..Chat::default() }
    }

    fn speech<'a>(&self, written: &'a str) -> Cow<'a, str> {
        reply_so_far(written).unwrap_or_default().into()
    }

    fn read(&self, completion: Completion, _: usize) -> Step {
        let answer: Value = serde_json::from_str(&completion.text).unwrap_or_default();
        match answer["tool"].as_str() {
            Some(tool) => Step {
                text: String::new(),
                calls: vec![(String::new(), Call::new(tool, answer.get("args").cloned().unwrap_or(json!({}))))],
            },
            // A server that ignores the schema may answer in prose.
            None => Step {
                text: answer["reply"].as_str().map_or(completion.text.clone(), str::to_owned),
                calls: Vec::new(),
            },
        }
    }

    fn exchange(&self, step: &Step, outputs: &[String]) -> Vec<Value> {
        let said = |answer: Value| json!({ "role": "assistant", "content": answer.to_string() });
        if step.calls.is_empty() {
            return vec![said(json!({ "reply": step.text }))];
        }
        let answered = step.calls.iter().zip(outputs);
        answered
            .flat_map(|((_, call), output)| {
                [
                    said(json!({ "tool": call.tool, "args": call.args })),
                    json!({ "role": "user", "content": format!("Tool result: {output}") }),
                ]
            })
            .collect()
    }
}

/// The text of a `{"reply": "...` that may break off anywhere.
fn reply_so_far(written: &str) -> Option<String> {
    let value =
        ["{", "\"reply\"", ":"].iter().try_fold(written, |rest, token| rest.trim_start().strip_prefix(token))?;
    // The longest unfinished escape is a surrogate pair less one character.
    (value.len().saturating_sub(11)..=value.len()).rev().find_map(|end| {
        let closed = format!("{}\"", value.get(..end)?);
        serde_json::Deserializer::from_str(&closed).into_iter::<String>().next()?.ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_can_be_read_at_every_point() {
        let (written, meant) = (r#"{ "reply": "a \"b\"\né \ud83d\ude42." }"#, "a \"b\"\né 🙂.");
        let parts: Vec<_> =
            written.char_indices().map(|(at, _)| reply_so_far(&written[..at]).unwrap_or_default()).collect();
        assert!(parts.windows(2).all(|pair| pair[1].starts_with(&pair[0])));
        assert_eq!(parts.last().unwrap(), meant);
        assert_eq!(reply_so_far(r#"{"tool":"x"}"#), None);
    }

    #[test]
    fn a_tool_needs_its_cue_unless_it_has_none() {
        assert!(is_cued("timer_set", "Remind me later") && is_cued("users_own", "anything"));
        assert!(!is_cued("timer_set", "when is the next train"));
    }

    #[test]
    fn examples_name_only_the_tools_on_offer() {
        let opening = Value::from(Schema::new(Vec::new(), |_| true).opening("")).to_string();
        assert!(opening.contains("Canberra") && !opening.contains("timer_set"));
    }
}
