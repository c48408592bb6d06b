//! The two ways of talking to a model about tools share this shape.

use std::borrow::Cow;

use serde_json::Value;

use crate::llm::{Chat, Completion};
use crate::tools::gate::Call;

/// One reply of the model.
pub struct Step {
    pub text: String,
    /// Each call, with the id by which it is answered.
    pub calls: Vec<(String, Call)>,
}

pub trait Dialect: Send + Sync {
    /// The messages before the conversation. They stay the same, so the server keeps them cached.
    fn opening(&self, system_prompt: &str) -> Vec<Value>;

    /// The text of the user's message.
    fn request(&self, command: &str) -> String {
        command.to_owned()
    }

    fn chat<'a>(&'a self, messages: &'a [Value]) -> Chat<'a>;

    /// The words for the user in what the model has written so far.
    fn speech<'a>(&self, written: &'a str) -> Cow<'a, str>;

    /// `serial` differs for each reply of a conversation.
    fn read(&self, completion: Completion, serial: usize) -> Step;

    /// The messages that record a reply, and answer its calls.
    fn exchange(&self, step: &Step, outputs: &[String]) -> Vec<Value>;
}
