//! Windows and workspaces. A reply tells what the desktop shows afterwards, not what was asked of it.

mod choice;
mod gnome;
mod workspaces;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use stt_common::desktop::apps::Catalogue;
use stt_common::desktop::windows::{Change, Desktop, Layout, Manager, State, Window};
use stt_common::system::{blocking, lock};
use stt_protocol::Cost;

use super::keys::WITH_CONSENT;
use crate::gate::tool::{Approved, Concern, Done, Output, Tool};
use crate::language::replies::{Replies, say};

#[derive(Clone)]
struct Memory {
    apps: Catalogue,
    /// It has lost the focus, but "restore the window" still means it.
    last_minimized: Arc<Mutex<String>>,
}

pub fn tools(apps: &Catalogue) -> Vec<Tool> {
    let memory = Memory {
        apps: apps.clone(),
        last_minimized: Arc::default(),
    };
    let name = json!({ "type": "string", "minLength": 1, "maxLength": 200 });
    let number = json!({ "type": "integer", "minimum": 1, "maximum": 36 });
    let actions = ["close", "maximize", "minimize", "fullscreen", "restore"];
    let tools = [
        Tool::new(
            "window_focus",
            "Switch to an application's open window",
            &memory,
            focus,
        )
        .required("name", name.clone()),
        Tool::new(
            "window_control",
            "Close or resize the focused window, or the named application's",
            &memory,
            control,
        )
        .required("action", json!({ "type": "string", "enum": actions }))
        .optional("name", name.clone())
        .inspects(|args| (args["action"] == "close").then_some(Concern::Irreversible)),
        Tool::new(
            "window_move",
            "Move the focused window, or the named application's, to a workspace",
            &memory,
            send,
        )
        .required("workspace", number.clone())
        .optional("name", name),
        Tool::new(
            "workspace_go",
            "Go to a workspace by its number, or to the next (step 1) or previous (step -1)",
            &(),
            workspaces::go,
        )
        .optional("number", number)
        .optional("step", json!({ "type": "integer", "enum": [1, -1] }))
        .inspects(one_destination),
    ];
    tools
        .map(|mut tool| {
            tool.timeout = Some(WITH_CONSENT);
            tool.mutating()
                .cost(Cost::Local)
                .needs(|| async { Desktop::find().await.map(drop) })
        })
        .into()
}

fn one_destination(args: &Value) -> Option<Concern> {
    let is_unclear = args["number"].is_null() == args["step"].is_null();
    is_unclear.then(|| Concern::Unfit("Give either number or step.".into()))
}

/// A window that a call is about.
#[derive(Clone)]
struct Target {
    manager: Manager,
    window: Window,
    name: String,
    replies: Replies,
}

impl Target {
    async fn new(apps: &Catalogue, manager: &Manager, window: &Window, replies: Replies) -> Self {
        let (apps, window) = (apps.clone(), window.clone());
        let (name, window) = blocking(move || (choice::name_of(&apps, &window), window)).await;
        Self {
            manager: manager.clone(),
            window,
            name,
            replies,
        }
    }

    /// The window that the call names, or else the focused one.
    async fn of(
        apps: &Catalogue,
        manager: &Manager,
        layout: &Layout,
        call: &Approved,
    ) -> Result<Self, String> {
        let replies = call.replies();
        let window = match call.optional_text("name") {
            None => layout
                .focused()
                .cloned()
                .ok_or_else(|| say!(replies, "window-none-focused"))?,
            Some(name) => {
                let (apps, windows, spoken) =
                    (apps.clone(), layout.windows.clone(), name.to_owned());
                // A page about Firefox is not Firefox, and closing it cannot be undone.
                let by_title = call.text("action") != "close";
                let found =
                    blocking(move || choice::find(&apps, &windows, &spoken, by_title).cloned());
                found
                    .await
                    .ok_or_else(|| say!(replies, "window-not-found", name = name))?
            }
        };
        Ok(Self::new(apps, manager, &window, replies).await)
    }

    fn say(&self, id: &str) -> String {
        say!(self.replies, id, name = self.name.as_str())
    }

    async fn now(&self) -> Result<Window, String> {
        let layout = self.manager.look().await?;
        layout
            .window(&self.window.id)
            .cloned()
            .ok_or_else(|| self.say("window-gone"))
    }

    async fn change(&self, change: Change) -> Result<(), String> {
        let has_happened = self.manager.change(&self.now().await?, change).await?;
        has_happened
            .then_some(())
            .ok_or_else(|| self.say("window-unchanged"))
    }

    async fn focus(self) -> Done {
        self.change(Change::Focus).await?;
        Ok(self.say("window-focused").into())
    }

    /// Leaves the states that are not wanted, from the outermost in, and enters the others.
    async fn reshape(self, wanted: Vec<State>) -> Done {
        let all = [State::Maximized, State::Fullscreen, State::Minimized];
        let before = self.now().await?.states;
        for state in all
            .into_iter()
            .rev()
            .filter(|state| !wanted.contains(state))
        {
            if self.now().await?.states.contains(&state) {
                self.change(Change::Leave(state)).await?;
            }
        }
        for state in all
            .into_iter()
            .filter(|state| wanted.contains(state) && !before.contains(state))
        {
            self.change(Change::Enter(state)).await?;
        }
        let id = match self.now().await?.state() {
            None => "window-normal",
            Some(State::Maximized) => "window-maximized",
            Some(State::Fullscreen) => "window-fullscreen",
            Some(State::Minimized) => "window-minimized",
        };
        Ok(self.say(id).into())
    }

    async fn send(self, number: u32) -> Done {
        self.change(Change::Move(number)).await?;
        Ok(say!(
            self.replies,
            "window-moved",
            name = self.name,
            number = number
        )
        .into())
    }
}

async fn focus(memory: Memory, call: Approved) -> Done {
    let manager = match Desktop::find().await? {
        Desktop::Open(manager) => manager,
        Desktop::Gnome(gnome) => return gnome::focus(&gnome, memory.apps, &call).await,
    };
    let mut layout = manager.look().await?;
    let before = layout.focused().cloned();
    // Said again, it goes to the application's other window.
    layout.windows.sort_by_key(|window| window.is_focused);
    let done = Target::of(&memory.apps, &manager, &layout, &call)
        .await?
        .focus()
        .await?;
    Ok(match before {
        Some(window) => done.undone_by(
            Target::new(&memory.apps, &manager, &window, call.replies())
                .await
                .focus(),
        ),
        None => done,
    })
}

async fn control(memory: Memory, call: Approved) -> Done {
    let manager = match Desktop::find().await? {
        Desktop::Open(manager) => manager,
        Desktop::Gnome(gnome) => return gnome::control(&gnome, &call).await,
    };
    let layout = manager.look().await?;
    let target = match to_bring_back(&memory, &layout, &call) {
        Some(window) => Target::new(&memory.apps, &manager, window, call.replies()).await,
        None => Target::of(&memory.apps, &manager, &layout, &call).await?,
    };
    let entered = match call.text("action") {
        "close" => return close(&target).await,
        "minimize" => Some(State::Minimized),
        "maximize" if manager.can_maximize() => Some(State::Maximized),
        "maximize" | "fullscreen" => Some(State::Fullscreen),
        _ => None,
    };
    if entered == Some(State::Minimized) {
        lock(&memory.last_minimized).clone_from(&target.window.id);
    }
    let before = target.window.states.clone();
    let outermost = entered.or(target.window.state());
    let kept = before
        .iter()
        .copied()
        .filter(|state| Some(*state) < outermost);
    let done = target
        .clone()
        .reshape(kept.chain(entered).collect())
        .await?;
    Ok(done.undone_by(target.reshape(before)))
}

/// The window that was minimised last, if a "restore" can mean no other.
fn to_bring_back<'a>(memory: &Memory, layout: &'a Layout, call: &Approved) -> Option<&'a Window> {
    let is_meant = call.text("action") == "restore"
        && call.optional_text("name").is_none()
        && layout.focused().and_then(Window::state).is_none();
    let window = layout.window(&lock(&memory.last_minimized));
    window.filter(|window| is_meant && window.state() == Some(State::Minimized))
}

/// A window may stay to ask about unsaved work.
async fn close(target: &Target) -> Done {
    let is_gone = target.manager.change(&target.window, Change::Close).await?;
    Ok(Output::from(target.say(if is_gone {
        "window-closed"
    } else {
        "window-close-asked"
    })))
}

async fn send(memory: Memory, call: Approved) -> Done {
    let number = call.integer("workspace") as u32;
    let manager = match Desktop::find().await? {
        Desktop::Open(manager) => manager,
        Desktop::Gnome(gnome) => return gnome::send(&gnome, number, &call).await,
    };
    let layout = manager.look().await?;
    workspaces::check(&layout, number, &call.replies())?;
    let target = Target::of(&memory.apps, &manager, &layout, &call).await?;
    let done = target.clone().send(number).await?;
    Ok(match target.window.workspace {
        Some(before) => done.undone_by(target.send(before)),
        None => done,
    })
}
