//! "Undo that".

use stt_protocol::Cost;

use crate::gate::tool::{Approved, Done, Output, Tool};
use crate::gate::trail::{Trail, UNDO_TOOL};
use crate::language::replies::say;

pub fn tools(trail: &Trail) -> Vec<Tool> {
    vec![
        Tool::new(UNDO_TOOL, "Undo the last action", trail, undo)
            .mutating()
            .cost(Cost::Local),
    ]
}

async fn undo(trail: Trail, call: Approved) -> Done {
    let replies = call.replies();
    let output = trail.undo(&replies).await?;
    Ok(Output {
        text: say!(replies, "undone", reply = &output.text),
        ..output
    })
}
