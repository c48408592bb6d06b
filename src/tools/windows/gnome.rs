//! On GNOME, the tools press its shortcuts. It does not tell what came of them, so each reply is
//! worded as a request, and nothing can be undone.

use stt_common::config::Dictation;
use stt_common::desktop::apps::Catalogue;
use stt_common::desktop::typing::Keys;
use stt_common::desktop::windows::Gnome;
use stt_common::system::blocking;

use super::workspaces;
use crate::gate::tool::{Approved, Done};
use crate::language::replies::{Replies, say};
use crate::tools::keys::typist;

/// So many applications of the dash have a shortcut.
const PINNED: usize = 9;

/// So many workspaces can have a shortcut of their own.
const NUMBERED: u32 = 12;

pub async fn focus(gnome: &Gnome, apps: Catalogue, call: &Approved) -> Done {
    let (pinned, spoken, replies) = (
        gnome.pinned().await?,
        call.text("name").to_owned(),
        call.replies(),
    );
    let (name, place) = blocking(move || {
        let name = apps.find(&spoken).map_or(spoken, |app| app.name);
        let shown = pinned.iter().filter_map(|id| apps.find(id));
        let place = shown.take(PINNED).position(|app| app.name == name);
        (name, place)
    })
    .await;
    let place = place.ok_or_else(|| say!(replies, "gnome-not-pinned", name = name.as_str()))?;
    press(
        &keys(
            gnome,
            &format!("switch-to-application-{}", place + 1),
            &replies,
        )
        .await?,
    )
    .await?;
    Ok(say!(replies, "gnome-focus", name = name).into())
}

pub async fn control(gnome: &Gnome, call: &Approved) -> Done {
    refuse_a_name(call)?;
    let (action, replies) = (call.text("action"), call.replies());
    let keys = match action {
        // GNOME comes without keys for it, but most applications have this one.
        "fullscreen" => gnome
            .keys("toggle-fullscreen")
            .await?
            .map_or_else(|| "f11".parse(), Ok)?,
        "restore" => keys(gnome, "unmaximize", &replies).await?,
        action => keys(gnome, action, &replies).await?,
    };
    press(&keys).await?;
    Ok(say!(replies, &format!("gnome-{action}")).into())
}

pub async fn send(gnome: &Gnome, number: u32, call: &Approved) -> Done {
    refuse_a_name(call)?;
    let replies = call.replies();
    if let Some(manager) = gnome.workspaces().await {
        workspaces::check(&manager.look().await?, number, &replies)?;
    }
    press(&keys_to_workspace(gnome, "move", number, &replies).await?).await?;
    Ok(say!(replies, "gnome-move", number = number).into())
}

pub async fn go(gnome: &Gnome, call: &Approved) -> Done {
    let (number, replies) = (call.integer("number") as u32, call.replies());
    let (keys, id) = match call.integer("step") {
        0 => (
            keys_to_workspace(gnome, "switch", number, &replies).await?,
            "gnome-workspace",
        ),
        1.. => (
            keys(gnome, "switch-to-workspace-right", &replies).await?,
            "gnome-workspace-next",
        ),
        _ => (
            keys(gnome, "switch-to-workspace-left", &replies).await?,
            "gnome-workspace-previous",
        ),
    };
    press(&keys).await?;
    Ok(say!(replies, id, number = number).into())
}

fn refuse_a_name(call: &Approved) -> Result<(), String> {
    match call.optional_text("name") {
        Some(name) => Err(say!(call.replies(), "gnome-only-focused", name = name)),
        None => Ok(()),
    }
}

/// GNOME comes with keys for the first workspace alone, so the others are reached from there.
async fn keys_to_workspace(
    gnome: &Gnome,
    verb: &str,
    number: u32,
    replies: &Replies,
) -> Result<Keys, String> {
    if number <= NUMBERED
        && let Some(own) = gnome.keys(&format!("{verb}-to-workspace-{number}")).await?
    {
        return Ok(own);
    }
    let first = keys(gnome, &format!("{verb}-to-workspace-1"), replies).await?;
    let right = keys(gnome, &format!("{verb}-to-workspace-right"), replies).await?;
    Ok(first.then(&right, number as usize - 1))
}

async fn keys(gnome: &Gnome, action: &str, replies: &Replies) -> Result<Keys, String> {
    let keys = gnome.keys(action).await?;
    keys.ok_or_else(|| say!(replies, "gnome-no-shortcut", action = action))
}

async fn press(keys: &Keys) -> Result<(), String> {
    typist(&Dictation::default(), "")
        .await?
        .press(keys, 1)
        .await
}
