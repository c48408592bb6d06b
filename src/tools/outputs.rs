//! Which device the sound comes out of.

use serde_json::json;
use stt_common::desktop::volume::Mixer;
use stt_common::desktop::volume::outputs::Output as Device;
use stt_common::text::summary;
use stt_protocol::Cost;

use crate::gate::tool::{Approved, Done, Output, Tool};
use crate::language::replies::{Replies, say};

pub fn tools() -> Vec<Tool> {
    let name = json!({
        "type": "string",
        "minLength": 1,
        "description": "headphones, speakers, hdmi, bluetooth, usb, or a device's name",
    });
    vec![
        Tool::new(
            "audio_output",
            "Send the sound to another device",
            &(),
            switch,
        )
        .required("name", name)
        .mutating()
        .cost(Cost::Local)
        .needs(|| async { Mixer::find().map(drop) }),
    ]
}

async fn switch((): (), call: Approved) -> Done {
    let replies = call.replies();
    let name = call.text("name");
    let devices = Device::all(Mixer::find()?).await?;
    let wanted = Device::called(&devices, name).ok_or_else(|| unknown(name, &devices, &replies))?;
    let output = select(wanted, &replies).await?;
    Ok(match devices.into_iter().find(|device| device.is_current) {
        Some(before) => output.undone_by(go_back(before, replies)),
        None => output,
    })
}

async fn go_back(before: Device, replies: Replies) -> Done {
    let devices = Device::all(Mixer::find()?).await?;
    let same = devices.iter().find(|device| device.is_same(&before));
    let same = same.ok_or_else(|| say!(replies, "output-gone", name = before.label()))?;
    select(same, &replies).await
}

async fn select(device: &Device, replies: &Replies) -> Done {
    let name = device.label();
    if !device.select(Mixer::find()?).await? {
        return Err(say!(replies, "output-refused", name = name));
    }
    let id = if device.is_current {
        "output-already"
    } else {
        "output-switched"
    };
    let text = say!(replies, id, name = name.as_str());
    Ok(Output::with_data(text, json!({ "output": name })))
}

fn unknown(name: &str, devices: &[Device], replies: &Replies) -> String {
    if devices.is_empty() {
        return say!(replies, "output-none");
    }
    say!(
        replies,
        "output-unknown",
        name = summary(name, 60),
        count = devices.len(),
        outputs = replies.list(devices.iter().map(Device::label)),
    )
}
