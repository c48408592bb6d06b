//! `sttctl phrases`.

use std::path::Path;

use stt_protocol::{Client, Event, PhraseListing, Request};

use crate::arguments::{Phrases, PhrasesAction};
use crate::connection::subscribed;
use crate::{Outcome, output, report};

pub fn run(socket: &Path, query: Phrases, json: bool) -> Outcome {
    let mut connection = Client::connect(socket)?;
    if let Some(action) = query.action {
        let request = match action {
            PhrasesAction::Teach { name } => Request::Teach {
                name: name.join(" "),
            },
            PhrasesAction::Forget { name } => Request::Forget {
                name: name.join(" "),
            },
        };
        let events = subscribed(socket, Some(&["tool_call"]))?;
        std::thread::spawn(move || tell_of_approval(events));
        let reply = connection.request(&request)?;
        return output::show(&reply["result"], json, |said: String| vec![said]);
    }
    let mut listed = connection.request(&Request::Phrases)?["phrases"].take();
    let language = match query.language {
        Some(code) => Some(code.to_lowercase().into()),
        None if json => None,
        // The daemon lists the configured language first.
        None => Some(listed[0]["language"].clone()),
    };
    if let (Some(language), Some(phrases)) = (language, listed.as_array_mut()) {
        let mut known: Vec<_> = phrases
            .iter()
            .filter_map(|phrase| phrase["language"].as_str())
            .collect();
        known.dedup();
        let known = known.join(", ");
        phrases.retain(|phrase| phrase["language"] == language);
        if phrases.is_empty() {
            return Err(
                format!("there are no phrases in {language}; choose one of {known}").into(),
            );
        }
    }
    let rows = |phrase: PhraseListing| {
        let said = if query.templates || phrase.examples.is_empty() {
            phrase.templates
        } else {
            phrase.examples
        };
        said.into_iter()
            .map(move |words| format!("{words:<48} {}", phrase.tools.join(", ")))
    };
    output::show(&listed, json, |phrases: Vec<PhraseListing>| {
        phrases.into_iter().flat_map(rows).collect()
    })
}

/// Teaching asks before it shadows a phrase, or by the policy, and the reply then waits for the answer.
fn tell_of_approval(mut events: Client) {
    while let Ok(received) = events.next_event() {
        if let Event::ToolCall(call) = received.event
            && call.requires_confirmation
        {
            let (why, call) = (&call.policy, report::call_text(&call));
            output::note(&format!(
                "  confirm: {call} ({why})\n  say yes or no, or run `sttctl approve`"
            ));
        }
    }
}
