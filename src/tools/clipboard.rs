//! The clipboard's text.

use serde_json::json;
use stt_common::desktop::clipboard::Clipboard;
use stt_protocol::Cost;

use crate::gate::tool::{Approved, Asks, Done, Tool};
use crate::language::replies::say;

pub fn tools() -> Vec<Tool> {
    let tools = [
        Tool::new("clipboard_read", "Read the clipboard", &(), read).asks(Asks::ForModels),
        Tool::new("clipboard_write", "Put text on the clipboard", &(), write)
            .required("text", json!({ "type": "string" }))
            .mutating(),
    ];
    tools
        .map(|tool| {
            tool.cost(Cost::Local)
                .needs(|| async { Clipboard::find().await.map(drop) })
        })
        .into()
}

async fn read((): (), call: Approved) -> Done {
    let text = Clipboard::find().await?.read().await?;
    let reply = match text {
        Some(text) => say!(call.replies(), "clipboard-holds", text = text),
        None => say!(call.replies(), "clipboard-empty"),
    };
    Ok(reply.into())
}

async fn write((): (), call: Approved) -> Done {
    Clipboard::find().await?.write(call.text("text")).await?;
    Ok(say!(call.replies(), "clipboard-copied").into())
}
