//! sway and i3, which share one protocol. Their commands can start programs, so nothing but numbers
//! is ever put into one.

use std::path::PathBuf;

use async_trait::async_trait;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use super::{Attempt, BackEnd, Change, Layout, State, Window, positive, states};
use crate::desktop::session::{Session, runtime_path};

const MAGIC: &[u8] = b"i3-ipc";
const RUN_COMMAND: u32 = 0;
const GET_WORKSPACES: u32 = 1;
const GET_TREE: u32 = 4;
const GET_MARKS: u32 = 5;

/// It stands in for minimising.
const SCRATCHPAD: &str = "__i3_scratch";

pub struct I3 {
    socket: PathBuf,
}

/// Finds sway. i3 names its socket to the X server.
pub async fn find(session: &Session) -> Option<I3> {
    let display = runtime_path(session.variable("WAYLAND_DISPLAY")?)?;
    let compositor = UnixStream::connect(&display)
        .await
        .ok()?
        .peer_cred()
        .ok()?
        .pid();
    // A daemon that started before sway was told of no socket, or of an earlier one.
    let by_process = compositor.and_then(socket_of);
    let told = session.variable("SWAYSOCK").map(PathBuf::from);
    for socket in by_process.into_iter().chain(told) {
        if UnixStream::connect(&socket).await.is_ok() {
            return Some(I3::at(socket));
        }
    }
    None
}

fn socket_of(process: i32) -> Option<PathBuf> {
    let ending = format!(".{process}.sock");
    let files = std::fs::read_dir(runtime_path("")?).ok()?.flatten();
    files.map(|file| file.path()).find(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("sway-ipc.") && name.ends_with(&ending)
    })
}

impl I3 {
    pub fn at(socket: PathBuf) -> Self {
        Self { socket }
    }

    async fn ask(&self, kind: u32, text: &str) -> Attempt<Value> {
        let mut stream = UnixStream::connect(&self.socket).await?;
        let length = u32::try_from(text.len())?.to_ne_bytes();
        stream
            .write_all(&[MAGIC, &length, &kind.to_ne_bytes(), text.as_bytes()].concat())
            .await?;
        let mut header = [0; 14];
        stream.read_exact(&mut header).await?;
        let length = u32::from_ne_bytes(header[6..10].try_into()?);
        let mut reply = Vec::new();
        stream.take(length.into()).read_to_end(&mut reply).await?;
        // A title may hold any bytes.
        Ok(serde_json::from_str(&String::from_utf8_lossy(&reply))?)
    }

    async fn run(&self, command: &str) -> Attempt<()> {
        let outcomes = self.ask(RUN_COMMAND, command).await?;
        match items(&outcomes).find(|outcome| outcome["success"] != true) {
            Some(failed) => Err(failed["error"].as_str().unwrap_or("it refused").into()),
            None => Ok(()),
        }
    }
}

#[async_trait]
impl BackEnd for I3 {
    async fn look(&self) -> Attempt<Layout> {
        let workspaces = self.ask(GET_WORKSPACES, "").await?;
        let current = items(&workspaces).find(|workspace| workspace["focused"] == true);
        let mut windows = Vec::new();
        gather(&self.ask(GET_TREE, "").await?, None, false, &mut windows);
        Ok(Layout {
            windows,
            workspace: current.and_then(|workspace| positive(&workspace["num"])),
            workspaces: items(&workspaces)
                .filter_map(|each| positive(&each["num"]))
                .collect(),
            adds_workspaces: true,
        })
    }

    async fn change(&self, window: &Window, change: Change) -> Attempt<()> {
        let id: u64 = window.id.parse()?;
        // The scratchpad makes a window float, so one that was tiled is marked as such.
        let mark = format!("_stt_tiled_{id}");
        let command = match change {
            Change::Focus | Change::Leave(State::Minimized) => {
                let marks = self.ask(GET_MARKS, "").await?;
                if items(&marks).any(|known| *known == mark) {
                    format!("focus, floating disable, unmark {mark}")
                } else {
                    "focus".into()
                }
            }
            Change::Enter(State::Minimized) => {
                // This fails if the window floats, and so matches nothing.
                let _ = self
                    .run(&format!("[con_id={id} tiling] mark --add {mark}"))
                    .await;
                "move scratchpad".into()
            }
            Change::Enter(_) => "fullscreen enable".into(),
            Change::Leave(_) => "fullscreen disable".into(),
            Change::Close => "kill".into(),
            Change::Move(number) => {
                format!("move --no-auto-back-and-forth container to workspace number {number}")
            }
        };
        self.run(&format!("[con_id={id}] {command}")).await
    }

    async fn go_to(&self, workspace: u32) -> Attempt<()> {
        self.run(&format!(
            "workspace --no-auto-back-and-forth number {workspace}"
        ))
        .await
    }

    fn can_maximize(&self) -> bool {
        false
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Adds the windows at and below `node`. Those of bars are on no workspace, and are left out.
fn gather(node: &Value, workspace: Option<&Value>, is_fullscreen: bool, windows: &mut Vec<Window>) {
    let is_fullscreen =
        is_fullscreen || (workspace.is_some() && positive(&node["fullscreen_mode"]).is_some());
    let is_window = node["window"].is_u64() || node["pid"].is_u64();
    if let Some(workspace) = workspace.filter(|_| is_window) {
        let class = node["window_properties"]["class"].as_str();
        windows.push(Window {
            id: node["id"].to_string(),
            application: node["app_id"].as_str().or(class).unwrap_or_default().into(),
            title: node["name"].as_str().unwrap_or_default().into(),
            process: positive(&node["pid"]),
            workspace: positive(&workspace["num"]),
            is_focused: node["focused"] == true,
            states: states([
                (State::Fullscreen, is_fullscreen),
                (State::Minimized, workspace["name"] == SCRATCHPAD),
            ]),
        });
    }
    let workspace = workspace.or(Some(node).filter(|node| node["type"] == "workspace"));
    let mut children: Vec<_> = items(&node["nodes"])
        .chain(items(&node["floating_nodes"]))
        .collect();
    let recency = |child: &&Value| items(&node["focus"]).position(|id| *id == child["id"]);
    children.sort_by_key(|child| recency(child).unwrap_or(usize::MAX));
    for child in children {
        gather(child, workspace, is_fullscreen, windows);
    }
}
