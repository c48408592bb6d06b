//! Installed applications, by the names that people say.

mod entry;
mod exec;
mod kinds;
mod search;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

pub use entry::App;
use freedesktop_desktop_entry::{Iter, default_paths, get_languages_from_env};
use kinds::TERMINAL;

use super::session::Session;
use super::{first_installed, launch};
use crate::system::{blocking, lock};

const GET_A_TERMINAL: &str = "install one, or name yours in ~/.config/xdg-terminals.list";

/// The terminals to try, in this order, if neither the user nor the desktop has one of their own.
const TERMINALS: [&str; 11] = [
    "xdg-terminal-exec",
    "x-terminal-emulator",
    "foot",
    "alacritty",
    "kitty",
    "konsole",
    "ptyxis",
    "kgx",
    "gnome-terminal",
    "xfce4-terminal",
    "xterm",
];

#[derive(Debug)]
pub enum OpenError {
    NotInstalled,
    /// The application's name.
    NeedsTerminal(String),
    Failed(String),
}

/// The installed applications. The list is read again whenever one of their folders has changed.
#[derive(Clone, Default)]
pub struct Catalogue(Arc<Mutex<Scanned>>);

#[derive(Default)]
struct Scanned {
    changed: Vec<Option<SystemTime>>,
    apps: Arc<[App]>,
}

impl Catalogue {
    pub fn apps(&self) -> Arc<[App]> {
        let changed: Vec<_> = default_paths()
            .map(|folder| {
                folder
                    .symlink_metadata()
                    .and_then(|found| found.modified())
                    .ok()
            })
            .collect();
        let mut scanned = lock(&self.0);
        if scanned.changed != changed {
            let locales = get_languages_from_env();
            let mut seen = HashSet::new();
            // The first entry with an id hides the later ones, even if it is itself hidden.
            let entries = Iter::new(default_paths())
                .filter_map(|path| entry::read(&path, &locales))
                .filter(|entry| seen.insert(entry.id().to_owned()));
            *scanned = Scanned {
                changed,
                apps: entries
                    .filter_map(|entry| App::new(&entry, &locales))
                    .collect(),
            };
        }
        Arc::clone(&scanned.apps)
    }

    /// An application that goes by this name. A mere keyword does not count here, because "start a
    /// timer" must not become the clock.
    pub fn find(&self, spoken: &str) -> Option<App> {
        let current = std::env::var("XDG_CURRENT_DESKTOP").unwrap_or_default();
        search::by_name(&self.apps(), &desktop_names(&current), spoken).cloned()
    }

    /// Starts the application that is meant, and returns its name.
    pub async fn open(&self, spoken: &str) -> Result<String, OpenError> {
        let session = Session::find().await;
        let desktops = desktop_names(session.variable("XDG_CURRENT_DESKTOP").unwrap_or_default());
        let catalogue = self.clone();
        let spoken = spoken.to_owned();
        let (app, argv) = blocking(move || {
            let apps = catalogue.apps();
            let app = search::by_name(&apps, &desktops, &spoken)
                .or_else(|| search::by_keyword(&apps, &desktops, &spoken))
                .ok_or(OpenError::NotInstalled)?;
            command(&apps, &desktops, app).map(|argv| (app.clone(), argv))
        })
        .await?;
        launch::detached(&argv, app.folder.as_deref())
            .await
            .map_err(OpenError::Failed)?;
        Ok(app.name)
    }
}

/// The names in `XDG_CURRENT_DESKTOP`, in lower case.
fn desktop_names(current: &str) -> Vec<String> {
    current
        .split_terminator(':')
        .map(str::to_lowercase)
        .collect()
}

/// Runs a command in the user's terminal.
pub async fn open_in_terminal(argv: Vec<String>) -> Result<(), String> {
    let session = Session::find().await;
    let desktops = desktop_names(session.variable("XDG_CURRENT_DESKTOP").unwrap_or_default());
    let whole = blocking(move || in_terminal(&Catalogue::default().apps(), &desktops, argv)).await;
    launch::detached(
        &whole.ok_or(format!("there is no terminal; {GET_A_TERMINAL}"))?,
        None,
    )
    .await
}

fn command(apps: &[App], desktops: &[String], app: &App) -> Result<Vec<String>, OpenError> {
    if !app.in_terminal {
        return Ok(app.argv.clone());
    }
    in_terminal(apps, desktops, app.argv.clone())
        .ok_or_else(|| OpenError::NeedsTerminal(app.name.clone()))
}

fn in_terminal(apps: &[App], desktops: &[String], command: Vec<String>) -> Option<Vec<String>> {
    let own: &[&str] = match desktops.last().map(String::as_str) {
        Some("gnome") => &["xdg-terminal-exec", "ptyxis", "kgx", "gnome-terminal"],
        Some("kde") => &["xdg-terminal-exec", "konsole"],
        _ => &[],
    };
    let installed = || first_installed(own).or_else(|| first_installed(&TERMINALS));
    let mut argv = TERMINAL
        .chosen(apps, desktops)
        .map(|terminal| terminal.argv.clone())
        .or_else(|| installed().map(|program| vec![program.to_owned()]))?;
    argv.push(flag_before_command(&argv[0]).to_owned());
    argv.extend(command);
    Some(argv)
}

/// The `-e` of some terminals takes only a single argument.
fn flag_before_command(terminal: &str) -> &'static str {
    match terminal.rsplit('/').next() {
        Some("gnome-terminal" | "kgx" | "ptyxis") => "--",
        Some("mate-terminal" | "terminator" | "xfce4-terminal") => "-x",
        _ => "-e",
    }
}
