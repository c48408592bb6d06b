//! GNOME on Wayland shows its windows to no other program. What is left is its keyboard shortcuts.

use std::sync::Arc;

use freedesktop_desktop_entry::default_paths;

use super::{Manager, ewmh, patiently};
use crate::desktop::gsettings;
use crate::desktop::session::Session;
use crate::desktop::typing::Keys;

pub struct Gnome(pub(super) Session);

impl Gnome {
    /// Xwayland knows all workspaces, though not all windows.
    pub async fn workspaces(&self) -> Option<Manager> {
        let x11 = patiently(ewmh::connect(self.0.variable("DISPLAY")?)).await;
        Some(Manager(Arc::new(x11.ok()?)))
    }

    /// The keys that are set for an action, such as `minimize` or `switch-to-application-1`.
    pub async fn keys(&self, action: &str) -> Result<Option<Keys>, String> {
        let schema = if action.starts_with("switch-to-application") {
            "org.gnome.shell.keybindings"
        } else {
            "org.gnome.desktop.wm.keybindings"
        };
        let bindings = gsettings::strings(&self.0, schema, action).await?;
        let mut known = bindings.iter().filter_map(|binding| {
            binding
                .replace('<', "")
                .replace('>', "+")
                .parse::<Keys>()
                .ok()
        });
        Ok(known.find(Keys::is_one_chord))
    }

    /// The ids of the applications that are pinned to the dash and installed, in their order.
    pub async fn pinned(&self) -> Result<Vec<String>, String> {
        let files = gsettings::strings(&self.0, "org.gnome.shell", "favorite-apps").await?;
        let installed = files
            .iter()
            .filter(|file| default_paths().any(|folder| folder.join(file).exists()));
        Ok(installed
            .map(|file| file.trim_end_matches(".desktop").to_owned())
            .collect())
    }
}
