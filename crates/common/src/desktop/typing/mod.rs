//! Types text into the focused window.
//!
//! Each back end is tried with no text first. Only that may fail over to the next one: once real
//! typing has begun, some of the text may be there, and a second try would double it.

mod keys;
mod layout;
mod modifiers;
mod names;
mod portal;
mod pressing;
mod program;
mod selected;
mod terminals;
mod window;
mod writing;

use std::sync::Arc;
use std::time::Duration;

use modifiers::BLIND_WAIT;
pub use names::Keys;
use program::Program;
pub use selected::Selected;
use stt_protocol::wire_name;
pub use terminals::NoShortcut;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use window::{Failed, Hands, Selections, Window};
pub use writing::{Breaks, without_breaks};

use super::selection::{DataControl, X11Selection};
use super::session::Session;
use super::{first_installed, remote_control};
use crate::config::{Dictation, PasteKeys, TypingBackend as Backend};
use crate::explain::{Explain, Explanation};

/// Whoever has set up dotool or ydotool keeps it, and is not asked to allow the portal.
const KEYBOARDS: [Backend; 5] = [
    Backend::Wtype,
    Backend::Xdotool,
    Backend::Dotool,
    Backend::Ydotool,
    Backend::Portal,
];

/// The bus may have to start the portal first.
const PORTAL_START: Duration = Duration::from_secs(10);

/// A paste that began during a cancelled one would take that one's text for the user's own.
static PASTING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

#[derive(Clone)]
pub struct Typist {
    session: Session,
    /// What sends the keys.
    keyboard: Backend,
    /// Whether the text is pasted with `paste_keys`. The portal pastes in any case.
    pastes: bool,
    paste_keys: PasteKeys,
    /// When the user last let go of a talk key, whose modifiers may still be down.
    pub key_released: Instant,
    /// Why the better fitting back ends were passed over.
    pub passed_over: Vec<String>,
}

/// Why each back end was passed over.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.explain())]
pub struct NoTypist {
    passed_over: Vec<String>,
}

impl Explain for NoTypist {
    fn explain(&self) -> Explanation {
        Explanation::new(
            format!("no typing program works ({})", self.passed_over.join("; ")),
            "install wtype for sway, Hyprland or niri, xdotool for X11, \
             the desktop's xdg-desktop-portal for GNOME or KDE, or else dotool or ydotool",
        )
    }
}

/// The back ends that suit this session, the configured one first.
fn candidates(session: &Session, configured: Backend) -> Vec<Backend> {
    let is_for_the_portal = session.is_wayland() && (session.is("GNOME") || session.is("KDE"));
    let fits = |backend: &Backend| match backend {
        Backend::Wtype => session.is_wayland() && !is_for_the_portal,
        // On Wayland it would reach only the X11 windows.
        Backend::Xdotool => session.has_x11() && !session.is_wayland(),
        Backend::Portal => session.is_wayland(),
        _ => !is_for_the_portal || first_installed(&[&wire_name(backend)]).is_some(),
    };
    let mut candidates: Vec<_> = KEYBOARDS
        .into_iter()
        .filter(|backend| *backend == configured || fits(backend))
        .collect();
    candidates.sort_by_key(|backend| *backend != configured);
    candidates
}

impl Typist {
    /// The best back end that works now, and can type this text.
    pub async fn find(settings: &Dictation, text: &str) -> Result<Self, NoTypist> {
        let mut typist = Self {
            session: Session::find().await,
            keyboard: Backend::Auto,
            pastes: false,
            paste_keys: settings.paste_keys,
            key_released: Instant::now(),
            passed_over: Vec::new(),
        };
        for keyboard in candidates(&typist.session, settings.backend) {
            typist.keyboard = keyboard;
            match typist.probe().await {
                Err(cause) => typist.passed_over.push(cause),
                Ok(()) => {
                    // These two know only the keys of one layout.
                    let lacks_letters =
                        matches!(keyboard, Backend::Dotool | Backend::Ydotool) && !text.is_ascii();
                    typist.pastes = lacks_letters || settings.backend == Backend::Clipboard;
                    return Ok(typist);
                }
            }
        }
        Err(NoTypist {
            passed_over: typist.passed_over,
        })
    }

    /// Why nothing could type, as far as that shows without starting anything.
    pub async fn is_installed(settings: &Dictation) -> Result<(), String> {
        let session = Session::find().await;
        let is_there = |backend: Backend| match backend {
            Backend::Portal => session.is("GNOME") || session.is("KDE"),
            program => first_installed(&[&wire_name(&program)]).is_some(),
        };
        if candidates(&session, settings.backend)
            .into_iter()
            .any(is_there)
        {
            Ok(())
        } else if session.is_wayland() {
            Err("wtype is not installed".into())
        } else if session.has_x11() {
            Err("xdotool is not installed".into())
        } else {
            Err("there is no graphical session".into())
        }
    }

    async fn probe(&self) -> Result<(), String> {
        if self.keyboard != Backend::Portal {
            return self.program().type_text("").await;
        }
        let asking = tokio::time::timeout(PORTAL_START, remote_control::is_offered());
        match asking.await {
            Ok(true) => Ok(()),
            _ => Err("this desktop has no RemoteDesktop portal".into()),
        }
    }

    fn program(&self) -> Program {
        Program {
            session: self.session.clone(),
            backend: self.keyboard,
        }
    }

    pub fn name(&self) -> String {
        let keyboard = wire_name(&self.keyboard);
        if self.pastes {
            format!("the clipboard and {keyboard}")
        } else {
            keyboard
        }
    }

    /// Whether the user must allow it in a dialog before it types.
    pub async fn needs_consent(&self) -> bool {
        self.keyboard == Backend::Portal && !remote_control::has_consent().await
    }

    /// Lends the selections to `work`, and gives them back.
    async fn in_window<T, Working>(
        &self,
        with_primary: bool,
        work: impl FnOnce(Arc<Window>) -> Working + Send + 'static,
    ) -> Result<T, Failed>
    where
        T: Send + 'static,
        Working: Future<Output = Result<T, Failed>> + Send,
    {
        let typist = self.clone();
        to_its_end(|cancel| async move {
            let window = Arc::new(typist.open_window(with_primary, cancel).await?);
            let done = window.selections.borrow(work(Arc::clone(&window))).await;
            if let Hands::Portal(control) = &window.hands {
                portal::close(control);
            }
            done
        })
        .await
    }

    async fn open_window(
        &self,
        with_primary: bool,
        cancel: CancellationToken,
    ) -> Result<Window, String> {
        let session = &self.session;
        if self.keyboard == Backend::Portal {
            let (hands, selections) = portal::open(session, with_primary, &cancel).await?;
            return Ok(Window {
                hands,
                selections,
                keys_up: self.key_released + BLIND_WAIT,
                cancel,
            });
        }
        let selections = if session.is_wayland() {
            let both = DataControl::find(session).await;
            both.map(|both| Selections::of(both, with_primary))
        } else {
            let both = X11Selection::find(session).await;
            both.map(|both| Selections::of(both, with_primary))
        };
        let selections = selections.ok_or("this desktop gives no access to its clipboard")?;
        self.program().wait_for_modifiers().await?;
        Ok(Window {
            hands: Hands::Program(self.program()),
            selections,
            keys_up: Instant::now(),
            cancel,
        })
    }
}

/// Runs a paste in a task of its own, which a cancel cannot stop between the change of the
/// clipboard and its restoring. The token tells it of the cancel.
async fn to_its_end<T, Pasting>(
    paste: impl FnOnce(CancellationToken) -> Pasting,
) -> Result<T, Failed>
where
    T: Send + 'static,
    Pasting: Future<Output = Result<T, Failed>> + Send + 'static,
{
    let cancel = CancellationToken::new();
    let _cancel_on_drop = cancel.clone().drop_guard();
    let pasting = paste(cancel);
    let task = tokio::spawn(async move {
        let _only_paste = PASTING.lock().await;
        pasting.await
    });
    task.await
        .map_err(|error| Failed::Midway(error.to_string()))?
}
