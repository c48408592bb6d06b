//! Tool calls as schema-constrained JSON, for models whose template knows no tools.
//!
//! Each answer is one action, `{"tool": ..., "args": ...}`, or one reply, `{"reply": ...}`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};

use super::dialect::{Dialect, Step};
use crate::executor::shortlist::Shortlist;
use crate::executor::{ToolSpec, object_schema};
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
    tools: Shortlist,
    answer: Value,
}

impl Schema {
    /// The model is told of all tools that fit `budget` bytes, so that the prompt stays cached, but
    /// can write only those that are `allowed`.
    pub fn new(tools: Vec<ToolSpec>, command: &str, budget: usize, allowed: impl Fn(&str) -> bool) -> Self {
        let tools = Shortlist::new(tools, command, budget, |tool| line(tool).len());
        let action =
            |tool: &ToolSpec| object_schema(json!({ "tool": { "const": tool.name }, "args": tool.arguments_schema() }));
        let choices: Vec<_> = tools
            .all()
            .filter(|tool| allowed(&tool.name))
            .map(action)
            .chain([object_schema(json!({ "reply": { "type": "string" } }))])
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
        let tools: String = self.tools.core.iter().map(line).collect();
        let system = json!({ "role": "system", "content": format!("{system_prompt}\n\n{FORMAT}{tools}") });

        let usable = |example: &&Example| {
            example.tool.as_ref().is_none_or(|name| self.tools.core.iter().any(|tool| tool.name == *name))
        };
        [system]
            .into_iter()
            .chain(EXAMPLES.turn.iter().filter(usable).cloned().flat_map(|example| self.example(example)))
            .collect()
    }

    fn request(&self, command: &str) -> String {
        let more: String = self.tools.chosen.iter().map(line).collect();
        if more.is_empty() { command.to_owned() } else { format!("More tools:{more}\n\n{command}") }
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

fn line(tool: &ToolSpec) -> String {
    format!("\n{}: {}", tool.signature, tool.description)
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
        let opening = Value::from(Schema::new(Vec::new(), "", 0, |_| true).opening("")).to_string();
        assert!(opening.contains("Canberra") && !opening.contains("timer_set"));
    }
}
