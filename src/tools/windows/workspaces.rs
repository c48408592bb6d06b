//! Going to another workspace.

use stt_common::desktop::windows::{Desktop, Layout, Manager};

use super::gnome;
use crate::gate::tool::{Approved, Done};
use crate::language::replies::{Replies, say};

pub async fn go((): (), call: Approved) -> Done {
    let manager = match Desktop::find().await? {
        Desktop::Open(manager) => manager,
        Desktop::Gnome(gnome) => match gnome.workspaces().await {
            Some(manager) => manager,
            None => return gnome::go(&gnome, &call).await,
        },
    };
    let (layout, replies) = (manager.look().await?, call.replies());
    let number = match call.integer("step") {
        0 => call.integer("number") as u32,
        1.. => next(&layout).ok_or_else(|| say!(replies, "workspace-last"))?,
        _ => previous(&layout).ok_or_else(|| say!(replies, "workspace-first"))?,
    };
    check(&layout, number, &replies)?;
    let done = reach(manager.clone(), number, replies.clone()).await?;
    Ok(match layout.workspace {
        Some(before) => done.undone_by(reach(manager, before, replies)),
        None => done,
    })
}

/// Fails if there is no such workspace, and none would be made.
pub fn check(layout: &Layout, number: u32, replies: &Replies) -> Result<(), String> {
    if layout.adds_workspaces || layout.workspaces.contains(&number) {
        return Ok(());
    }
    Err(say!(
        replies,
        "workspace-missing",
        count = layout.workspaces.len()
    ))
}

async fn reach(manager: Manager, number: u32, replies: Replies) -> Done {
    // With `workspace_back_and_forth`, Hyprland leaves the one that it is on.
    if manager.look().await?.workspace == Some(number) || manager.go_to(number).await? {
        Ok(say!(replies, "workspace-reached", number = number).into())
    } else {
        Err(say!(replies, "workspace-unchanged", number = number))
    }
}

/// The nearest one in use, or else a new one.
fn next(layout: &Layout) -> Option<u32> {
    let current = layout.workspace.unwrap_or_default();
    let later = layout
        .workspaces
        .iter()
        .copied()
        .filter(|number| *number > current);
    later
        .min()
        .or(current.checked_add(1).filter(|_| layout.adds_workspaces))
}

/// Workspaces that have only a name come after the others.
fn previous(layout: &Layout) -> Option<u32> {
    let current = layout.workspace.unwrap_or(u32::MAX);
    let earlier = layout
        .workspaces
        .iter()
        .copied()
        .filter(|number| *number < current);
    earlier.max().or_else(|| {
        layout
            .workspace?
            .checked_sub(1)
            .filter(|number| *number > 0)
    })
}
