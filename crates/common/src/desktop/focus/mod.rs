//! Which window has the keyboard, as far as each desktop tells.
//!
//! The desktop is watched only for as long as somebody holds a [`Focus`].

mod gnome;
mod kwin;
mod wlroots;
mod x11;

use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::time::timeout;

use super::Attempt;
use super::running::running_among;
use super::session::Session;

const PATIENCE: Duration = Duration::from_secs(1);

/// A desktop hangs up on a program that leaves its news unread.
const CATCHING_UP: Duration = Duration::from_secs(1);

/// In these a pasted line break acts as Enter, and Shift+Insert does not paste the primary selection.
const PASTING_THE_CLIPBOARD: [&str; 8] = [
    "konsole",
    "yakuake",
    "remmina",
    "hexchat",
    "konversation",
    "quassel",
    "polari",
    "halloy",
];

/// Parts of the names of terminals.
const TERMINALS: [&str; 18] = [
    "konsole",
    "yakuake",
    "kgx",
    "term",
    "console",
    "tty",
    "foot",
    "rxvt",
    "st-256color",
    "ptyxis",
    "tilix",
    "tilda",
    "guake",
    "sakura",
    "blackbox",
    "contour",
    "warp",
    "tabby",
];

type Question = oneshot::Sender<Seen>;

static WATCH: Mutex<Option<mpsc::WeakSender<Question>>> = Mutex::const_new(None);

#[derive(Clone, Default, PartialEq)]
struct Seen {
    /// How often the focus has moved since the watch began.
    moves: u64,
    /// `None` where the desktop tells only that it has moved.
    window: Option<String>,
    application: Option<String>,
}

impl Seen {
    fn note(&mut self, window: String, application: String) {
        self.moves += u64::from(self.window.as_ref() != Some(&window));
        self.window = Some(window);
        self.application = Some(application.to_lowercase()).filter(|name| !name.is_empty());
    }
}

#[async_trait]
trait Watcher: Send {
    /// Takes in all that has happened up to now.
    async fn look(&mut self) -> Attempt<Seen>;

    async fn close(&mut self) {}
}

/// The focus at one moment.
#[derive(Clone, Default)]
pub struct Focus {
    /// `None` if the desktop tells nothing.
    watch: Option<mpsc::Sender<Question>>,
    seen: Seen,
}

impl Focus {
    pub async fn now() -> Self {
        let mut shared = WATCH.lock().await;
        let running = shared.as_ref().and_then(mpsc::WeakSender::upgrade);
        let watch = running
            .filter(|watch| !watch.is_closed())
            .unwrap_or_else(|| {
                let (watch, questions) = mpsc::channel(4);
                tokio::spawn(answer(questions));
                watch
            });
        *shared = Some(watch.downgrade());
        drop(shared);
        let (question, reply) = oneshot::channel();
        let _ = watch.send(question).await;
        match reply.await {
            Ok(seen) => Self {
                watch: Some(watch),
                seen,
            },
            Err(_) => Self::default(),
        }
    }

    /// Whether every move to another window is noticed.
    pub fn is_exact(&self) -> bool {
        self.seen.window.is_some()
    }

    /// Whether it has moved at all, also if it came back.
    pub fn has_moved_since(&self, earlier: &Self) -> bool {
        match (&self.watch, &earlier.watch) {
            (Some(now), Some(then)) => !now.same_channel(then) || self.seen != earlier.seen,
            (None, None) => false,
            _ => true,
        }
    }

    /// Whether it is known to be in another window.
    pub fn has_left(&self, earlier: &Self) -> bool {
        match (&self.seen.window, &earlier.seen.window) {
            (Some(now), Some(then)) => now != then,
            _ => self.watch.is_some() && earlier.watch.is_some() && self.has_moved_since(earlier),
        }
    }

    /// In lower case.
    pub(super) fn application(&self) -> Option<&str> {
        self.seen.application.as_deref()
    }

    pub fn is_in_terminal(&self) -> bool {
        self.application().is_some_and(|name| {
            is_terminal(name) || PASTING_THE_CLIPBOARD.iter().any(|part| name.contains(part))
        })
    }

    /// Whether a line break on the clipboard could reach a terminal by Shift+Insert.
    pub fn may_run_pasted_lines(&self) -> bool {
        match self.seen.application {
            Some(_) => self.is_in_terminal(),
            None => running_among(&PASTING_THE_CLIPBOARD).is_some(),
        }
    }
}

/// Whether a window's class, or a program's name, is that of a terminal.
pub fn is_terminal(name: &str) -> bool {
    // Mattermost is a chat window like any other.
    let name = name.to_lowercase().replace("mattermost", "");
    name == "st" || TERMINALS.iter().any(|part| name.contains(part))
}

async fn connect() -> Attempt<Box<dyn Watcher>> {
    let session = Session::find().await;
    Ok(if !session.is_wayland() {
        let display = session.variable("DISPLAY").ok_or("there is no display")?;
        Box::new(x11::connect(display.to_owned()).await?)
    } else if session.is("GNOME") {
        Box::new(gnome::connect().await?)
    } else if session.is("KDE") {
        Box::new(kwin::connect().await?)
    } else {
        Box::new(wlroots::connect(&session).await?)
    })
}

async fn answer(mut questions: mpsc::Receiver<Question>) {
    let watching = async {
        let mut watcher = timeout(PATIENCE * 2, connect()).await??;
        let watched = keep_looking(&mut *watcher, &mut questions).await;
        let _ = timeout(PATIENCE, watcher.close()).await;
        watched
    };
    if let Err(cause) = watching.await {
        tracing::debug!("the focus is unknown: {cause}");
    }
}

async fn keep_looking(
    watcher: &mut dyn Watcher,
    questions: &mut mpsc::Receiver<Question>,
) -> Attempt<()> {
    loop {
        let question = match timeout(CATCHING_UP, questions.recv()).await {
            Ok(None) => return Ok(()),
            asked => asked.unwrap_or_default(),
        };
        let seen = timeout(PATIENCE, watcher.look()).await??;
        if let Some(question) = question {
            let _ = question.send(seen);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminals_are_told_from_other_programs_by_name() {
        let is_terminal = |name: &str| {
            let mut focus = Focus::default();
            focus.seen.note("1".into(), name.into());
            focus.is_in_terminal()
        };
        for name in ["XTerm", "org.kde.konsole", "kitty", "footclient", "st"] {
            assert!(is_terminal(name), "{name}");
        }
        for name in ["Mattermost", "firefox", "org.kde.kate", "Slack", "steam"] {
            assert!(!is_terminal(name), "{name}");
        }
    }
}
