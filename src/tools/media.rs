//! Whichever media player is playing.

use std::sync::{Arc, Mutex};

use serde_json::json;
use stt_common::desktop::media::{Player, session_bus};
use stt_common::system::lock;
use stt_common::text::summary;
use stt_protocol::Cost;

use crate::gate::tool::{Approved, Done, Output, Tool};
use crate::language::replies::{Replies, say};

/// The player last controlled, so that "play" resumes the one that "pause" paused.
pub type LastPlayer = Arc<Mutex<Option<String>>>;

pub fn tools(last: &LastPlayer) -> Vec<Tool> {
    let actions =
        json!({ "type": "string", "enum": ["play", "pause", "next", "previous", "stop"] });
    let tools = [
        Tool::new(
            "media_control",
            "Control the music or video player",
            last,
            control,
        )
        .required("action", actions)
        .mutating(),
        Tool::new("media_status", "Tell what is playing", last, status),
    ];
    tools.map(for_a_player).into()
}

pub fn for_a_player(tool: Tool) -> Tool {
    let player = json!({ "type": "string", "description": "Only if the user names one" });
    tool.for_phrases("player", player)
        .cost(Cost::Local)
        .needs(|| async { session_bus().await.map(drop) })
}

/// If the call names a player, no other will do.
async fn meant_player(last: &LastPlayer, call: &Approved) -> Result<Option<Player>, String> {
    let preferred = lock(last).clone();
    Player::choose(call.optional_text("player"), preferred.as_deref()).await
}

pub async fn running_player(last: &LastPlayer, call: &Approved) -> Result<Player, String> {
    let player = meant_player(last, call).await?;
    player.ok_or_else(|| about_named(call, "media-not-running", "media-no-player"))
}

/// One message if the call names a player, and else the other.
fn about_named(call: &Approved, named: &str, unnamed: &str) -> String {
    match call.optional_text("player") {
        Some(name) => say!(call.replies(), named, player = summary(name, 60)),
        None => say!(call.replies(), unnamed),
    }
}

fn nothing_plays(call: &Approved) -> Done {
    Ok(about_named(call, "media-not-playing", "media-nothing").into())
}

async fn control(last: LastPlayer, call: Approved) -> Done {
    let player = running_player(&last, &call).await?;
    let reply = |id| say!(call.replies(), id, player = player.name());
    let (method, ability, done) = match call.text("action") {
        "play" if player.is_playing() => return Ok(reply("media-playing-already").into()),
        "pause" if !player.is_playing() => return nothing_plays(&call),
        "play" => ("Play", "CanPlay", "media-resumed"),
        "pause" => ("Pause", "CanPause", "media-paused"),
        "next" => ("Next", "CanGoNext", "media-next"),
        "previous" => ("Previous", "CanGoPrevious", "media-previous"),
        _ => ("Stop", "CanControl", "media-stopped"),
    };
    if !player.can(ability) {
        return Err(reply("media-cannot"));
    }
    player.send(method).await?;
    *lock(&last) = Some(player.bus_name.clone());
    Ok(reply(done).into())
}

async fn status(last: LastPlayer, call: Approved) -> Done {
    let Some(player) = meant_player(&last, &call).await? else {
        return Ok(about_named(&call, "media-not-running", "media-nothing").into());
    };
    if player.status() == "Stopped" {
        return nothing_plays(&call);
    }
    Ok(describe(&player, &call.replies()))
}

fn describe(player: &Player, replies: &Replies) -> Output {
    let (title, artists) = player.track();
    let pair = |others: String, last: String| say!(replies, "list", others = others, last = last);
    let artist = artists.into_iter().reduce(pair);
    let id = match (&title, &artist) {
        (Some(_), Some(_)) => "media-track-by",
        (Some(_), None) => "media-track",
        (None, Some(_)) => "media-untitled-by",
        (None, None) => "media-untitled",
    };
    let state = player.status().to_lowercase();
    let text = say!(
        replies,
        id,
        title = summary(title.as_deref().unwrap_or_default(), 200),
        artist = summary(artist.as_deref().unwrap_or_default(), 100),
        state = state.as_str(),
        player = player.name(),
    );
    let data =
        json!({ "player": player.name(), "status": state, "title": title, "artist": artist });
    Output::with_data(text, data)
}
