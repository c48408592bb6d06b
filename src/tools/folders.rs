//! Showing one of the user's folders.

use std::path::{Path, PathBuf};

use serde_json::json;
use stt_common::config::paths;
use stt_common::system::blocking;
use stt_common::text::{summary, without_accent};
use stt_protocol::Cost;

use super::open::{opener, show};
use crate::gate::tool::{Approved, Done, Output, Tool};
use crate::language::replies::say;

/// With their variables in `user-dirs.dirs`.
const USER_FOLDERS: [(&str, &str); 6] = [
    ("desktop", "XDG_DESKTOP_DIR"),
    ("documents", "XDG_DOCUMENTS_DIR"),
    ("downloads", "XDG_DOWNLOAD_DIR"),
    ("music", "XDG_MUSIC_DIR"),
    ("pictures", "XDG_PICTURES_DIR"),
    ("videos", "XDG_VIDEOS_DIR"),
];

pub fn tools() -> Vec<Tool> {
    let name = json!({
        "type": "string",
        "minLength": 1,
        "description": "downloads, documents, pictures, music, videos, desktop, home, or a folder in home",
    });
    vec![
        Tool::new(
            "folder_open",
            "Show a folder in the file manager",
            &(),
            open,
        )
        .required("name", name)
        .mutating()
        .cost(Cost::External)
        .needs(opener),
    ]
}

async fn open((): (), call: Approved) -> Done {
    let replies = call.replies();
    let wanted = plain(call.text("name"));
    let found = blocking(move || find(&wanted)).await;
    let unknown = || {
        say!(
            replies,
            "folder-unknown",
            name = summary(call.text("name"), 60)
        )
    };
    let folder = found.ok_or_else(unknown)?;
    let path = folder.to_str().ok_or_else(unknown)?;
    show(path).await?;
    let id = if folder == paths::home() {
        "folder-home"
    } else {
        "folder-opened"
    };
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    Ok(Output::with_data(
        say!(replies, id, name = name),
        json!({ "path": path }),
    ))
}

/// Only ever a folder: `xdg-open` would run some files.
fn find(wanted: &str) -> Option<PathBuf> {
    let home = paths::home();
    if wanted == "home" {
        return Some(home).filter(|home| home.is_dir());
    }
    // A user folder that is set to the home folder is switched off.
    let chosen = user_folder(wanted).filter(|folder| *folder != home && folder.is_dir());
    chosen.or_else(|| in_home(wanted, &home))
}

fn user_folder(wanted: &str) -> Option<PathBuf> {
    let (_, variable) = USER_FOLDERS.iter().find(|(name, _)| *name == wanted)?;
    paths::user_folder(variable)
}

/// The name is only compared with what is there, so it cannot lead anywhere else.
fn in_home(wanted: &str, home: &Path) -> Option<PathBuf> {
    let entries = std::fs::read_dir(home).ok()?.flatten();
    let fitting = entries.filter(|entry| {
        let name = entry.file_name();
        let name = name.to_str().unwrap_or_default();
        !wanted.is_empty() && !name.starts_with('.') && plain(name) == wanted
    });
    fitting
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
        .min()
}

/// Nobody says the case, or the `-` of "tax-returns".
fn plain(name: &str) -> String {
    let lower = name.to_lowercase();
    lower
        .chars()
        .filter(|c| c.is_alphanumeric())
        .map(without_accent)
        .collect()
}
