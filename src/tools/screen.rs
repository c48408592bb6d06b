//! Screenshots, and do not disturb.

use std::path::Path;
use std::time::SystemTime;

use serde_json::json;
use stt_common::config::paths;
use stt_common::desktop::quiet::Notifications;
use stt_common::desktop::screenshot::{Camera, Failed};
use stt_protocol::Cost;

use super::keys::WITH_CONSENT;
use crate::gate::tool::{Approved, Done, Output, Tool};
use crate::language::replies::{Replies, say};

pub fn tools() -> Vec<Tool> {
    let quiet = Tool::new(
        "do_not_disturb",
        "Hold back notifications, or show them again",
        &(),
        do_not_disturb,
    )
    .required("on", json!({ "type": "boolean" }))
    .needs(|| async { Notifications::find().await.map(drop) });
    let mut picture = Tool::new(
        "screenshot_take",
        "Save a picture of the screen",
        &(),
        screenshot,
    )
    .needs(|| async { Camera::find().await.map(drop) });
    picture.timeout = Some(WITH_CONSENT);
    [quiet, picture]
        .map(|tool| tool.mutating().cost(Cost::Local))
        .into()
}

async fn do_not_disturb((): (), call: Approved) -> Done {
    let before = Notifications::find().await?.is_quiet().await?;
    let done = set_quiet(call.args()["on"] == true, call.replies()).await?;
    Ok(done.undone_by(set_quiet(before, call.replies())))
}

async fn set_quiet(is_on: bool, replies: Replies) -> Done {
    let server = Notifications::find().await?;
    if !server.set_quiet(is_on).await? {
        return Err(say!(replies, "quiet-unchanged"));
    }
    let id = match is_on {
        true if server.hides_all() => "quiet-on-for-all",
        true => "quiet-on",
        false => "quiet-off",
    };
    Ok(say!(replies, id).into())
}

async fn screenshot((): (), call: Approved) -> Done {
    let replies = call.replies();
    let path = Camera::find()
        .await?
        .take()
        .await
        .map_err(|failed| match failed {
            Failed::Refused => say!(replies, "screenshot-refused"),
            Failed::Because(cause) => cause,
        })?;
    let folder = path.parent().unwrap_or(&path);
    let folder = folder.strip_prefix(paths::home()).unwrap_or(folder);
    let text = say!(
        replies,
        "screenshot-saved",
        folder = folder.display().to_string()
    );
    let saved = changed_at(&path);
    let output = Output::with_data(text, json!({ "path": path.to_string_lossy() }));
    Ok(output.undone_by(async move {
        if changed_at(&path) != saved {
            return Err(say!(replies, "screenshot-changed"));
        }
        std::fs::remove_file(&path)
            .map_err(|error| format!("cannot delete {}: {error}", path.display()))?;
        Ok(say!(replies, "screenshot-deleted").into())
    }))
}

fn changed_at(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}
