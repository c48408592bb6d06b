//! Going forward and back within a track.

use std::time::{Duration, Instant};

use serde_json::json;
use stt_common::desktop::media::Player;
use stt_common::system::lock;

use super::media::{LastPlayer, for_a_player, running_player};
use crate::gate::tool::{Approved, Done, Output, Tool};
use crate::language::replies::{Replies, say};

/// A player answers first, and moves afterwards.
const PATIENCE: Duration = Duration::from_secs(2);
const LOOK_AGAIN: Duration = Duration::from_millis(40);

/// A smaller change of the position, in seconds, may be mere playing.
const LEAST_JUMP: f64 = 0.6;

pub fn tools(last: &LastPlayer) -> Vec<Tool> {
    let seconds = json!({ "type": "integer", "minimum": -86_400, "maximum": 86_400 });
    let description = "Go forward (positive) or back (negative) in what is playing";
    let tool = Tool::new("media_seek", description, last, seek).required("seconds", seconds);
    vec![for_a_player(tool.stepwise().mutating())]
}

async fn seek(last: LastPlayer, call: Approved) -> Done {
    let replies = call.replies();
    let seconds = call.integer("seconds");
    if seconds == 0 {
        return Err(say!(replies, "seek-zero"));
    }
    let player = running_player(&last, &call).await?;
    *lock(&last) = Some(player.bus_name.clone());
    let (output, moved) = jump(&player, seconds, &replies).await?;
    let Some(moved) = moved else {
        return Ok(output);
    };
    Ok(output.undone_by(async move {
        let same = player
            .afresh()
            .await
            .filter(|now| now.track() == player.track());
        let same = same.ok_or_else(|| say!(replies, "seek-other-track", player = player.name()))?;
        Ok(jump(&same, -moved, &replies).await?.0)
    }))
}

/// Also returns by how many seconds the player has moved, if that is known.
async fn jump(
    player: &Player,
    seconds: i64,
    replies: &Replies,
) -> Result<(Output, Option<i64>), String> {
    let reply = |id| say!(replies, id, player = player.name());
    if player.status() == "Stopped" {
        return Err(reply("media-not-playing"));
    }
    if !player.can("CanSeek") {
        return Err(reply("media-cannot"));
    }
    let began = Instant::now();
    player.seek(seconds).await?;
    let Some(from) = player.position() else {
        return Ok((reply("seek-asked").into(), None));
    };
    while began.elapsed() < PATIENCE {
        let now = player.afresh().await;
        let Some(now) =
            now.filter(|now| now.track() == player.track() && now.status() != "Stopped")
        else {
            return Ok((reply("seek-left-track").into(), None));
        };
        let to = now.position().unwrap_or(from);
        if seconds > 0 && to > from && now.length().is_some_and(|length| to >= length) {
            return Ok((reply("seek-left-track").into(), None));
        }
        let played = if player.is_playing() {
            began.elapsed().as_secs_f64()
        } else {
            0.0
        };
        let moved = to - from - played;
        // A stream that stalls falls behind the clock, but does not go back.
        let has_jumped = if seconds > 0 {
            moved > LEAST_JUMP
        } else {
            to < from - LEAST_JUMP
        };
        let has_hit_start = seconds < 0 && to < 1.0 && from + (seconds as f64) < 0.0;
        if has_jumped || has_hit_start {
            let is_as_asked = (moved - seconds as f64).abs() < 1.5 && !has_hit_start;
            let moved = if is_as_asked {
                seconds
            } else {
                moved.round() as i64
            };
            let id = match (has_hit_start, seconds > 0) {
                (true, _) => "seek-start",
                (false, true) => "seek-forward",
                (false, false) => "seek-back",
            };
            let length = replies.duration(moved.unsigned_abs());
            let text = say!(replies, id, player = player.name(), length = length);
            let data = json!({ "player": player.name(), "position": to.round() as i64 });
            return Ok((
                Output::with_data(text, data),
                Some(moved).filter(|moved| *moved != 0),
            ));
        }
        tokio::time::sleep(LOOK_AGAIN).await;
    }
    Err(reply("seek-unmoved"))
}
