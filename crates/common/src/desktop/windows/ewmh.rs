//! Any X11 window manager that follows the Extended Window Manager Hints.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use x11rb::CURRENT_TIME;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, GetPropertyReply,
};
use x11rb::rust_connection::RustConnection;

use super::{Attempt, BackEnd, Change, Layout, State, Window, states};
use crate::system::blocking;

/// Marks a request as the user's own wish, which a window manager does not second-guess.
const FROM_PAGER: u32 = 2;
const ICONIC: u32 = 3;

/// In words of four bytes.
const LONGEST_PROPERTY: u32 = 4096;
const MOST_WORKSPACES: u32 = 1024;

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        I3_SOCKET_PATH,
        WM_CHANGE_STATE,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST_STACKING,
        _NET_CLOSE_WINDOW,
        _NET_CURRENT_DESKTOP,
        _NET_NUMBER_OF_DESKTOPS,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_DESKTOP,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_STATE,
        _NET_WM_STATE_FULLSCREEN,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_DESKTOP,
        _NET_WM_WINDOW_TYPE_DOCK,
    }
}

pub struct Ewmh(Arc<Client>);

struct Client {
    server: RustConnection,
    root: u32,
    atoms: Atoms,
}

pub async fn connect(display: &str) -> Attempt<Ewmh> {
    let display = display.to_owned();
    blocking(move || {
        let (server, screen) = x11rb::connect(Some(&display))?;
        let atoms = Atoms::new(&server)?.reply()?;
        let client = Client {
            root: server.setup().roots[screen].root,
            atoms,
            server,
        };
        // One that has ended leaves its mark on the root, but not its own window.
        let check = |window| client.number(window, client.atoms._NET_SUPPORTING_WM_CHECK);
        check(client.root)
            .and_then(check)
            .ok_or("none is running")?;
        Ok(Ewmh(Arc::new(client)))
    })
    .await
}

impl Ewmh {
    pub async fn i3_socket(&self) -> Option<PathBuf> {
        let client = Arc::clone(&self.0);
        let path = blocking(move || client.text(client.root, client.atoms.I3_SOCKET_PATH)).await;
        path.map(PathBuf::from).filter(|path| path.exists())
    }
}

#[async_trait]
impl BackEnd for Ewmh {
    async fn look(&self) -> Attempt<Layout> {
        let client = Arc::clone(&self.0);
        blocking(move || client.look()).await
    }

    async fn change(&self, window: &Window, change: Change) -> Attempt<()> {
        let (client, window) = (Arc::clone(&self.0), window.clone());
        blocking(move || client.change(&window, change)).await
    }

    async fn go_to(&self, workspace: u32) -> Attempt<()> {
        let client = Arc::clone(&self.0);
        blocking(move || client.go_to(workspace)).await
    }
}

impl Client {
    /// `None` also if the window has closed meanwhile.
    fn property(&self, window: u32, name: Atom) -> Option<GetPropertyReply> {
        let asked =
            self.server
                .get_property(false, window, name, AtomEnum::ANY, 0, LONGEST_PROPERTY);
        asked.ok()?.reply().ok().filter(|reply| reply.format != 0)
    }

    fn numbers(&self, window: u32, name: Atom) -> Vec<u32> {
        let reply = self.property(window, name);
        reply
            .iter()
            .filter_map(GetPropertyReply::value32)
            .flatten()
            .collect()
    }

    fn number(&self, window: u32, name: Atom) -> Option<u32> {
        self.numbers(window, name).first().copied()
    }

    fn text(&self, window: u32, name: Atom) -> Option<String> {
        Some(String::from_utf8_lossy(&self.property(window, name)?.value).into_owned())
    }

    /// X counts from 0, and has the highest number for "all".
    fn workspace(&self, window: u32, name: Atom) -> Option<u32> {
        self.number(window, name)?.checked_add(1)
    }

    fn look(&self) -> Attempt<Layout> {
        // Without this, a lost connection would look like a desktop whose windows have all closed.
        self.server.get_input_focus()?.reply()?;
        let active = self.number(self.root, self.atoms._NET_ACTIVE_WINDOW);
        let stack = self.numbers(self.root, self.atoms._NET_CLIENT_LIST_STACKING);
        let count = self.number(self.root, self.atoms._NET_NUMBER_OF_DESKTOPS);
        Ok(Layout {
            windows: stack
                .into_iter()
                .rev()
                .filter_map(|id| self.window(id, active))
                .collect(),
            workspace: self.workspace(self.root, self.atoms._NET_CURRENT_DESKTOP),
            workspaces: (1..=count.unwrap_or(1).min(MOST_WORKSPACES)).collect(),
            adds_workspaces: false,
        })
    }

    /// `None` for a panel and for the background.
    fn window(&self, id: u32, active: Option<u32>) -> Option<Window> {
        let atoms = &self.atoms;
        let furniture = [
            atoms._NET_WM_WINDOW_TYPE_DESKTOP,
            atoms._NET_WM_WINDOW_TYPE_DOCK,
        ];
        if self
            .numbers(id, atoms._NET_WM_WINDOW_TYPE)
            .iter()
            .any(|kind| furniture.contains(kind))
        {
            return None;
        }
        let set = self.numbers(id, atoms._NET_WM_STATE);
        let is_in = |state| {
            self.atoms_of(state)
                .iter()
                .all(|atom| *atom == 0 || set.contains(atom))
        };
        let names = self.text(id, AtomEnum::WM_CLASS.into()).unwrap_or_default();
        let title = self
            .text(id, atoms._NET_WM_NAME)
            .or_else(|| self.text(id, AtomEnum::WM_NAME.into()));
        Some(Window {
            id: id.to_string(),
            application: names.split('\0').nth(1).unwrap_or_default().into(),
            title: title.unwrap_or_default(),
            process: self.number(id, atoms._NET_WM_PID),
            workspace: self.workspace(id, atoms._NET_WM_DESKTOP),
            is_focused: active == Some(id),
            states: states(
                [State::Maximized, State::Fullscreen, State::Minimized]
                    .map(|state| (state, is_in(state))),
            ),
        })
    }

    /// The second is 0 where one says it all.
    fn atoms_of(&self, state: State) -> [Atom; 2] {
        let atoms = &self.atoms;
        match state {
            State::Maximized => [
                atoms._NET_WM_STATE_MAXIMIZED_HORZ,
                atoms._NET_WM_STATE_MAXIMIZED_VERT,
            ],
            State::Fullscreen => [atoms._NET_WM_STATE_FULLSCREEN, 0],
            State::Minimized => [atoms._NET_WM_STATE_HIDDEN, 0],
        }
    }

    fn change(&self, window: &Window, change: Change) -> Attempt<()> {
        let (id, atoms) = (window.id.parse()?, &self.atoms);
        let set = |state, is_on: bool| {
            let [first, second] = self.atoms_of(state);
            self.send(
                id,
                atoms._NET_WM_STATE,
                [is_on.into(), first, second, FROM_PAGER],
            )
        };
        match change {
            Change::Focus | Change::Leave(State::Minimized) => {
                // Otherwise some window managers fetch the window, and some do nothing.
                if let Some(workspace) = window.workspace {
                    self.go_to(workspace)?;
                }
                self.send(
                    id,
                    atoms._NET_ACTIVE_WINDOW,
                    [FROM_PAGER, CURRENT_TIME, 0, 0],
                )
            }
            Change::Close => self.send(
                id,
                atoms._NET_CLOSE_WINDOW,
                [CURRENT_TIME, FROM_PAGER, 0, 0],
            ),
            Change::Enter(State::Minimized) => {
                self.send(id, atoms.WM_CHANGE_STATE, [ICONIC, 0, 0, 0])
            }
            Change::Enter(state) => set(state, true),
            Change::Leave(state) => set(state, false),
            Change::Move(to) => self.send(
                id,
                atoms._NET_WM_DESKTOP,
                [to.saturating_sub(1), FROM_PAGER, 0, 0],
            ),
        }
    }

    fn go_to(&self, workspace: u32) -> Attempt<()> {
        let current = self.atoms._NET_CURRENT_DESKTOP;
        // Some take the current one to mean "go back".
        if self.workspace(self.root, current) == Some(workspace) {
            return Ok(());
        }
        self.send(
            self.root,
            current,
            [workspace.saturating_sub(1), CURRENT_TIME, 0, 0],
        )
    }

    fn send(&self, window: u32, kind: Atom, [a, b, c, d]: [u32; 4]) -> Attempt<()> {
        let message = ClientMessageEvent::new(32, window, kind, [a, b, c, d, 0]);
        let listeners = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self
            .server
            .send_event(false, self.root, listeners, message)?
            .check()?)
    }
}
