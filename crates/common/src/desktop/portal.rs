//! A connection to the desktop's portals, on which they know who is asking.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use zbus::Connection;
use zbus::zvariant::Value;

use super::media::session_bus;
use super::session::Session;
use crate::config::paths;
use crate::system::stamped;

pub(super) const SERVICE: &str = "org.freedesktop.portal.Desktop";
pub(super) const PATH: &str = "/org/freedesktop/portal/desktop";

/// KDE and Hyprland keep a user's keys under this id, so it cannot change there.
pub const APP_ID: &str = "stt-assistant";

/// GNOME ignores an id that has no dot.
pub const GNOME_APP_ID: &str = "local.stt_assistant.Assistant";

/// A portal accepts an id only if it finds a desktop entry of that name.
pub const DESKTOP_ENTRY: &str = include_str!("../../../../config/stt-assistant.desktop");

/// The portal notices a new entry after a moment.
const REGISTER_RETRY: Duration = Duration::from_millis(250);
const REGISTER_TRIES: usize = 8;

pub fn entry_path(app_id: &str) -> PathBuf {
    paths::data_home().join(format!("applications/{app_id}.desktop"))
}

/// The version of a portal such as `RemoteDesktop`, or `None` if this desktop lacks it.
pub async fn version(portal: &str) -> Option<u32> {
    let interface = format!("org.freedesktop.portal.{portal}");
    let bus = session_bus().await.ok()?;
    let proxy = zbus::Proxy::new(&bus, SERVICE, PATH, interface).await;
    proxy.ok()?.get_property("version").await.ok()
}

pub async fn connect(session: &Session) -> Result<Connection, String> {
    let app_id = if session.is("GNOME") {
        GNOME_APP_ID
    } else {
        APP_ID
    };
    let bus = session_bus().await?;
    // After an upgrade without `setup`, the entry is missing or is one that the portal refuses.
    if is_refused(&bus, app_id).await && renew_entry(app_id) {
        for _ in 0..REGISTER_TRIES {
            tokio::time::sleep(REGISTER_RETRY).await;
            if !is_refused(&bus, app_id).await {
                break;
            }
        }
    }
    Ok(bus)
}

/// Registers the id. An older portal has no such method, and needs none.
async fn is_refused(bus: &Connection, app_id: &str) -> bool {
    let arguments = (app_id, HashMap::<&str, Value<'_>>::new());
    let registry = Some("org.freedesktop.host.portal.Registry");
    let reply = bus.call_method(Some(SERVICE), PATH, registry, "Register", &arguments);
    matches!(
        reply.await,
        Err(zbus::Error::MethodError(name, ..)) if name.starts_with("org.freedesktop.portal.")
    )
}

fn renew_entry(app_id: &str) -> bool {
    let path = entry_path(app_id);
    !stamped::is_edited(&path) && stamped::write(&path, DESKTOP_ENTRY).is_ok()
}
