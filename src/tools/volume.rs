//! The speakers' volume.

use serde_json::json;
use stt_common::desktop::volume::{Mixer, Volume};
use stt_protocol::Cost;

use crate::gate::tool::{Approved, Done, Output, Tool};
use crate::language::replies::{Replies, say};

pub fn tools() -> Vec<Tool> {
    let between = |least: i64| json!({ "type": "integer", "minimum": least, "maximum": 100 });
    let tools = [
        Tool::new("volume_get", "Tell the sound volume", &(), get),
        Tool::new("volume_set", "Set the sound volume", &(), set)
            .required("percent", between(0))
            .mutating(),
        Tool::new(
            "volume_change",
            "Make the sound louder (positive) or quieter (negative)",
            &(),
            change,
        )
        .required("delta", between(-100))
        .stepwise()
        .mutating(),
        Tool::new("volume_mute", "Mute or unmute the sound", &(), mute)
            .required("muted", json!({ "type": "boolean" }))
            .mutating(),
    ];
    tools
        .map(|tool| {
            tool.cost(Cost::Local)
                .needs(|| async { Mixer::find().map(drop) })
        })
        .into()
}

fn report(volume: Volume, replies: &Replies) -> Output {
    let Volume { percent, muted } = volume;
    let id = if muted { "volume-muted" } else { "volume" };
    let text = say!(replies, id, percent = percent);
    Output::with_data(text, json!({ "percent": percent, "muted": muted }))
}

/// Reports what the sound server says afterwards, not what was asked of it.
async fn adjust(wanted: impl FnOnce(Volume) -> Volume) -> Result<(Volume, Volume), String> {
    let mixer = Mixer::find()?;
    let before = mixer.get().await?;
    mixer.set(before, wanted(before)).await?;
    Ok((before, mixer.get().await?))
}

async fn reversibly(replies: Replies, wanted: impl FnOnce(Volume) -> Volume) -> Done {
    let (before, after) = adjust(wanted).await?;
    Ok(report(after, &replies).undone_by(async move {
        let (_, restored) = adjust(|_| before).await?;
        Ok(report(restored, &replies))
    }))
}

async fn get((): (), call: Approved) -> Done {
    Ok(report(Mixer::find()?.get().await?, &call.replies()))
}

/// Whoever asks for a volume wants to hear it, so this also unmutes.
async fn set((): (), call: Approved) -> Done {
    let percent = call.integer("percent");
    reversibly(call.replies(), |now| Volume {
        percent,
        muted: now.muted && percent == 0,
    })
    .await
}

async fn change((): (), call: Approved) -> Done {
    let delta = call.integer("delta");
    reversibly(call.replies(), |now| Volume {
        percent: (now.percent + delta).clamp(0, now.percent.max(100)),
        muted: now.muted && delta <= 0,
    })
    .await
}

async fn mute((): (), call: Approved) -> Done {
    reversibly(call.replies(), |now| Volume {
        muted: call.args()["muted"] == true,
        ..now
    })
    .await
}
