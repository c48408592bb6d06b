//! Hyprland. Its commands can start programs, so nothing but numbers is ever put into one.

use std::path::PathBuf;

use async_trait::async_trait;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use super::{Attempt, BackEnd, Change, Layout, State, Window, positive, states};
use crate::desktop::session::{Session, runtime_path};
use crate::text::summary;

/// A hidden workspace, which stands in for minimising.
const MINIMIZED: &str = "special:minimized";

pub struct Hyprland {
    socket: PathBuf,
}

/// The variable outlives the session, and so may the socket's file.
pub async fn find(session: &Session) -> Option<Hyprland> {
    let instance = session.variable("HYPRLAND_INSTANCE_SIGNATURE")?;
    let socket = runtime_path(&format!("hypr/{instance}/.socket.sock"))?;
    UnixStream::connect(&socket).await.ok()?;
    Some(Hyprland { socket })
}

impl Hyprland {
    /// Hyprland stands still while a connection is open, so each has one request.
    async fn ask(&self, request: &str) -> Attempt<String> {
        let mut stream = UnixStream::connect(&self.socket).await?;
        stream.write_all(request.as_bytes()).await?;
        let mut reply = Vec::new();
        stream.read_to_end(&mut reply).await?;
        Ok(String::from_utf8_lossy(&reply).into_owned())
    }

    async fn json(&self, what: &str) -> Attempt<Value> {
        Ok(serde_json::from_str(
            &self.ask(&format!("j/{what}")).await?,
        )?)
    }

    /// With a config in Lua it takes only Lua, and otherwise only the classic form.
    async fn dispatch(&self, classic: &str, lua: &str) -> Attempt<()> {
        let first = self.ask(&format!("/dispatch {classic}")).await?;
        if first.trim() == "ok" {
            return Ok(());
        }
        let second = self.ask(&format!("/dispatch hl.dsp.{lua}")).await?;
        match second.trim() {
            "ok" => Ok(()),
            _ => Err(summary(
                if first.contains("hl.") {
                    &second
                } else {
                    &first
                },
                120,
            )
            .into()),
        }
    }

    async fn focus(&self, window: &str) -> Attempt<()> {
        let lua = format!(r#"focus({{ window = "{window}" }})"#);
        self.dispatch(&format!("focuswindow {window}"), &lua).await
    }

    async fn send(&self, window: &str, workspace: &str) -> Attempt<()> {
        let lua = format!(
            r#"window.move({{ window = "{window}", workspace = "{workspace}", follow = false }})"#
        );
        self.dispatch(&format!("movetoworkspacesilent {workspace},{window}"), &lua)
            .await
    }

    async fn bring_back(&self, window: &str) -> Attempt<()> {
        // That is the current workspace, also if it has only a name.
        self.send(window, "e+0").await?;
        self.focus(window).await
    }

    /// The classic form acts on the focused window, and turns off the mode that it is in.
    async fn toggle(&self, window: &str, state: State) -> Attempt<()> {
        self.focus(window).await?;
        let (number, mode) = match state {
            State::Maximized => (1, "maximized"),
            _ => (0, "fullscreen"),
        };
        let lua = format!(r#"window.fullscreen({{ window = "{window}", mode = "{mode}" }})"#);
        self.dispatch(&format!("fullscreen {number}"), &lua).await
    }
}

#[async_trait]
impl BackEnd for Hyprland {
    async fn look(&self) -> Attempt<Layout> {
        let active = self.json("activewindow").await?;
        let mut clients: Vec<Value> = serde_json::from_value(self.json("clients").await?)?;
        clients.retain(|client| client["mapped"] != false);
        clients.sort_by_key(|client| client["focusHistoryID"].as_u64().unwrap_or(u64::MAX));
        let workspaces: Vec<Value> = serde_json::from_value(self.json("workspaces").await?)?;
        Ok(Layout {
            windows: clients
                .iter()
                .map(|client| window(client, &active))
                .collect(),
            workspace: positive(&self.json("activeworkspace").await?["id"]),
            workspaces: workspaces
                .iter()
                .filter_map(|each| positive(&each["id"]))
                .collect(),
            adds_workspaces: true,
        })
    }

    async fn change(&self, window: &Window, change: Change) -> Attempt<()> {
        let address = u64::from_str_radix(window.id.trim_start_matches("0x"), 16)?;
        let address = format!("address:{address:#x}");
        match change {
            Change::Focus if window.state() != Some(State::Minimized) => self.focus(&address).await,
            Change::Focus | Change::Leave(State::Minimized) => self.bring_back(&address).await,
            Change::Enter(State::Minimized) => self.send(&address, MINIMIZED).await,
            Change::Enter(state) | Change::Leave(state) => self.toggle(&address, state).await,
            Change::Move(workspace) => self.send(&address, &workspace.to_string()).await,
            Change::Close => {
                let lua = format!(r#"window.close({{ window = "{address}" }})"#);
                self.dispatch(&format!("closewindow {address}"), &lua).await
            }
        }
    }

    async fn go_to(&self, workspace: u32) -> Attempt<()> {
        let lua = format!(r#"focus({{ workspace = "{workspace}" }})"#);
        self.dispatch(&format!("workspace {workspace}"), &lua).await
    }
}

fn window(client: &Value, active: &Value) -> Window {
    let text = |key: &str| client[key].as_str().unwrap_or_default().to_owned();
    let mode = client["fullscreen"].as_u64().unwrap_or_default();
    Window {
        id: text("address"),
        application: text("class"),
        title: text("title"),
        process: positive(&client["pid"]),
        workspace: positive(&client["workspace"]["id"]),
        is_focused: client["address"] == active["address"],
        states: states([
            (State::Maximized, mode == 1),
            (State::Fullscreen, mode > 1),
            (State::Minimized, client["workspace"]["name"] == MINIMIZED),
        ]),
    }
}
