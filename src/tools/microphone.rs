//! Muting the microphone.

use serde_json::json;
use stt_common::desktop::volume::Mixer;
use stt_common::desktop::volume::microphone::MuteSwitch;
use stt_protocol::Cost;

use crate::gate::tool::{Approved, Done, Output, Tool};
use crate::language::replies::{Replies, say};

pub fn tools(switch: &MuteSwitch) -> Vec<Tool> {
    vec![
        Tool::new(
            "microphone_mute",
            "Mute or unmute the microphone",
            switch,
            mute,
        )
        .required("muted", json!({ "type": "boolean" }))
        .mutating()
        .cost(Cost::Local)
        .needs(|| async { Mixer::find().map(drop) }),
    ]
}

async fn mute(switch: MuteSwitch, call: Approved) -> Done {
    let replies = call.replies();
    let (before, output) = set(&switch, call.args()["muted"] == true, &replies).await?;
    Ok(output.undone_by(async move { Ok(set(&switch, before, &replies).await?.1) }))
}

/// Also returns whether it was muted before.
async fn set(
    switch: &MuteSwitch,
    muted: bool,
    replies: &Replies,
) -> Result<(bool, Output), String> {
    let change = switch.set(muted).await?;
    let change = change.ok_or_else(|| say!(replies, "microphone-none"))?;
    let id = match (muted, change.after) {
        (true, true) => "microphone-muted",
        (false, false) => "microphone-on",
        (true, false) => return Err(say!(replies, "microphone-still-on")),
        (false, true) => return Err(say!(replies, "microphone-still-muted")),
    };
    Ok((
        change.before,
        Output::with_data(say!(replies, id), json!({ "muted": muted })),
    ))
}
