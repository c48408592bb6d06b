//! Windows and workspaces, as far as each desktop lets another program see and change them.

mod ewmh;
mod gnome;
mod hyprland;
mod i3;
mod kwin;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
pub use gnome::Gnome;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep, timeout};

use super::Attempt;
use super::running::program_of;
use super::session::Session;

const PATIENCE: Duration = Duration::from_secs(3);

/// A window takes a moment to follow a request.
const FOLLOWING: Duration = Duration::from_millis(1500);
const POLL: Duration = Duration::from_millis(40);

/// Each hides those before it.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Maximized,
    Fullscreen,
    Minimized,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Window {
    pub id: String,
    /// Its class, or app id.
    pub application: String,
    pub title: String,
    process: Option<u32>,
    pub workspace: Option<u32>,
    pub is_focused: bool,
    pub states: Vec<State>,
}

impl Window {
    /// The state that one sees.
    pub fn state(&self) -> Option<State> {
        self.states.iter().copied().max()
    }

    pub fn program(&self) -> Option<String> {
        program_of(self.process?)
    }
}

/// The desktop at one moment. Workspaces count from 1, and one that has only a name has no number.
#[derive(Debug, Default, Deserialize)]
pub struct Layout {
    /// The one that was used last comes first.
    pub windows: Vec<Window>,
    pub workspace: Option<u32>,
    pub workspaces: Vec<u32>,
    /// Whether going to a workspace makes it.
    pub adds_workspaces: bool,
}

impl Layout {
    pub fn focused(&self) -> Option<&Window> {
        self.windows.iter().find(|window| window.is_focused)
    }

    pub fn window(&self, id: &str) -> Option<&Window> {
        self.windows.iter().find(|window| window.id == id)
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Focus,
    Close,
    Enter(State),
    Leave(State),
    Move(u32),
}

#[async_trait]
trait BackEnd: Send + Sync {
    async fn look(&self) -> Attempt<Layout>;

    async fn change(&self, window: &Window, change: Change) -> Attempt<()>;

    async fn go_to(&self, workspace: u32) -> Attempt<()>;

    fn can_maximize(&self) -> bool {
        true
    }
}

/// A desktop that tells of its windows.
#[derive(Clone)]
pub struct Manager(Arc<dyn BackEnd>);

pub enum Desktop {
    Open(Manager),
    /// GNOME on Wayland.
    Gnome(Gnome),
}

impl Desktop {
    pub async fn find() -> Result<Self, String> {
        let session = Session::find().await;
        let back_end: Arc<dyn BackEnd> = if let Some(hyprland) = hyprland::find(&session).await {
            Arc::new(hyprland)
        } else if session.is_wayland() && session.is("GNOME") {
            return Ok(Self::Gnome(Gnome(session)));
        } else if session.is_wayland() && session.is("KDE") {
            Arc::new(kwin::KWin)
        } else if let Some(sway) = i3::find(&session).await {
            Arc::new(sway)
        } else if session.is_wayland() {
            return Err("this compositor is none of sway, Hyprland, KDE and GNOME".into());
        } else {
            let display = session
                .variable("DISPLAY")
                .ok_or("there is no graphical session")?;
            let x11 = patiently(ewmh::connect(display)).await?;
            match x11.i3_socket().await {
                Some(socket) => Arc::new(i3::I3::at(socket)),
                None => Arc::new(x11),
            }
        };
        Ok(Self::Open(Manager(back_end)))
    }
}

/// The name of the process behind the focused window.
pub(super) async fn focused_program() -> Option<String> {
    let session = Session::find().await;
    let manager = match (session.is_wayland(), session.variable("DISPLAY")) {
        // i3 does not tell of processes, but its X server does.
        (false, Some(display)) => Manager(Arc::new(patiently(ewmh::connect(display)).await.ok()?)),
        _ => match Desktop::find().await.ok()? {
            Desktop::Open(manager) => manager,
            Desktop::Gnome(_) => return None,
        },
    };
    manager.look().await.ok()?.focused()?.program()
}

async fn patiently<T>(talk: impl Future<Output = Attempt<T>>) -> Result<T, String> {
    match timeout(PATIENCE, talk).await {
        Ok(answer) => answer.map_err(|cause| format!("cannot use the window manager: {cause}")),
        Err(_) => Err("the window manager does not answer".into()),
    }
}

impl Manager {
    pub async fn look(&self) -> Result<Layout, String> {
        patiently(self.0.look()).await
    }

    /// Returns whether the change was seen to happen.
    pub async fn change(&self, window: &Window, change: Change) -> Result<bool, String> {
        patiently(self.0.change(window, change)).await?;
        self.comes_true(|layout| match (layout.window(&window.id), change) {
            (None, change) => matches!(change, Change::Close),
            (Some(_), Change::Close) => false,
            (Some(now), Change::Focus) => now.is_focused,
            (Some(now), Change::Enter(state)) => now.states.contains(&state),
            (Some(now), Change::Leave(state)) => !now.states.contains(&state),
            (Some(now), Change::Move(workspace)) => now.workspace == Some(workspace),
        })
        .await
    }

    /// Returns whether it was seen to happen.
    pub async fn go_to(&self, workspace: u32) -> Result<bool, String> {
        patiently(self.0.go_to(workspace)).await?;
        self.comes_true(|layout| layout.workspace == Some(workspace))
            .await
    }

    pub fn can_maximize(&self) -> bool {
        self.0.can_maximize()
    }

    async fn comes_true(&self, holds: impl Fn(&Layout) -> bool) -> Result<bool, String> {
        let deadline = Instant::now() + FOLLOWING;
        while !holds(&self.look().await?) {
            if Instant::now() > deadline {
                return Ok(false);
            }
            sleep(POLL).await;
        }
        Ok(true)
    }
}

/// The states that are marked true.
fn states<const N: usize>(each: [(State, bool); N]) -> Vec<State> {
    each.into_iter()
        .filter_map(|(state, is_in)| is_in.then_some(state))
        .collect()
}

/// A number in a desktop's JSON, if it is 1 or more.
fn positive(value: &serde_json::Value) -> Option<u32> {
    value.as_u64()?.try_into().ok().filter(|number| *number > 0)
}
