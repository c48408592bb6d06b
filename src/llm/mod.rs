//! The LLM server: chat requests to any OpenAI-style server, and a llama-server of our own.

mod client;
mod completion;
mod managed;
mod sse;
mod structured;
mod thinking;

pub use client::{Aside, Capabilities, Chat, Client};
pub use completion::{Completion, RawCall};
pub use managed::{Endpoint, Launch, Server};
