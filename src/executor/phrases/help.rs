//! "What can you do": a few examples, of tools that would work here and now.

use serde_json::json;
use stt_protocol::{Cost, PhraseListing};

use super::{Built, Phrasebook};
use crate::gate::tool::{Approved, Done, Output, Tool};
use crate::language::replies::say;

/// More would not be remembered by someone who hears them.
const EXAMPLES: usize = 6;

/// After one tool of the user's, these show the range best. The last are always available.
const SHOWN_FIRST: [&str; 10] = [
    "timer_set",
    "volume_set",
    "media_control",
    "window_focus",
    "calculate",
    "web_search",
    "alarm_set",
    "note_add",
    "clock_now",
    "stopwatch",
];

pub fn tool(built: &Built) -> Tool {
    Tool::new("help", "Tell what can be asked for", built, help).cost(Cost::Local)
}

async fn help(built: Built, call: Approved) -> Done {
    let replies = call.replies();
    let (book, gate) = built.get()?;
    let mut tools = gate.listing().await;
    tools.retain(|tool| tool.available);
    let is_usable = |phrase: &&PhraseListing| {
        let is_available = |name: &String| tools.iter().any(|tool| tool.name == *name);
        let would_ask = |example: &String| {
            let calls = book
                .find(example, replies.language(), &gate.registry)
                .into_iter();
            let mut calls = calls.flat_map(|matched| matched.calls);
            calls.any(|call| Phrasebook::missing_parameter(&call, &gate.registry).is_some())
        };
        phrase.tools.iter().all(is_available)
            && phrase
                .examples
                .first()
                .is_some_and(|example| !would_ask(example))
    };
    let grammar = book.grammars(replies.language()).swap_remove(0);
    let (users, shipped) = grammar.listing.split_at(grammar.users_phrases);
    let of_tool = |tool: &&str| {
        shipped
            .iter()
            .filter(|phrase| phrase.tools[0] == *tool)
            .find(is_usable)
    };
    let phrases = users
        .iter()
        .find(is_usable)
        .into_iter()
        .chain(SHOWN_FIRST.iter().filter_map(of_tool));
    let examples: Vec<_> = phrases
        .take(EXAMPLES)
        .map(|phrase| phrase.examples[0].as_str())
        .collect();
    let quoted = examples
        .iter()
        .map(|example| say!(replies, "quoted", text = *example));
    let text = say!(
        replies,
        "help",
        examples = replies.list(quoted),
        count = examples.len()
    );
    Ok(Output::with_data(text, json!({ "examples": examples })))
}
