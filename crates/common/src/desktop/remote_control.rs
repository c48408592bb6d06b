//! A session of the RemoteDesktop portal, through which GNOME and KDE let a program press keys.

use std::sync::Arc;
use std::time::Duration;

use ashpd::desktop::clipboard::Clipboard;
use ashpd::desktop::remote_desktop::{DeviceType, KeyState, RemoteDesktop, SelectDevicesOptions};
use ashpd::desktop::{PersistMode, Session as PortalSession};
use evdev::KeyCode;
use futures_util::StreamExt;
use tokio_util::task::AbortOnDropHandle;

use super::media::session_bus;
use super::selection::PortalClipboard;
use super::session::Session;
use super::{consent, portal};

/// The first version that remembers a consent.
const NEEDED_VERSION: u32 = 2;

const DIALOG_TIME: Duration = Duration::from_secs(120);

/// Dropping it ends the session, since that closes its connection.
pub struct RemoteControl {
    portal: RemoteDesktop,
    session: Arc<PortalSession<RemoteDesktop>>,
    pub clipboard: Option<Arc<PortalClipboard>>,
    /// Whether another session would start without a dialog.
    pub is_remembered: bool,
    /// Finishes when the user or the desktop ends the session.
    ending: AbortOnDropHandle<()>,
}

pub async fn is_offered() -> bool {
    portal::version("RemoteDesktop").await >= Some(NEEDED_VERSION)
}

/// Whether a session would start without a dialog.
pub async fn has_consent() -> bool {
    const STORE: &str = "org.freedesktop.impl.portal.PermissionStore";
    let Some(token) = consent::recall::<consent::Typing>().restore_token else {
        return false;
    };
    let Ok(bus) = session_bus().await else {
        return false;
    };
    let path = "/org/freedesktop/impl/portal/PermissionStore";
    let entry = ("remote-desktop", token);
    let lookup = bus.call_method(Some(STORE), path, Some(STORE), "Lookup", &entry);
    lookup.await.is_ok()
}

impl RemoteControl {
    /// The first time, this waits for the user to answer a dialog.
    pub async fn start(desktop: &Session, with_clipboard: bool) -> Result<Self, String> {
        let bus = portal::connect(desktop).await?;
        let starting = tokio::time::timeout(DIALOG_TIME, Self::start_on(bus, with_clipboard));
        match starting.await {
            Ok(Ok(control)) => Ok(control),
            Ok(Err(ashpd::Error::Response(_))) | Err(_) => Err(
                "typing was not allowed; try again, and allow all that the dialog asks for".into(),
            ),
            Ok(Err(error)) => Err(failed(error)),
        }
    }

    async fn start_on(bus: zbus::Connection, with_clipboard: bool) -> ashpd::Result<Self> {
        let portal = RemoteDesktop::with_connection(bus.clone()).await?;
        let mut owners = portal.receive_owner_changed().await?;
        let session = Arc::new(portal.create_session(Default::default()).await?);
        let token = consent::recall::<consent::Typing>().restore_token;
        let devices = SelectDevicesOptions::default()
            .set_devices(Some(DeviceType::Keyboard.into()))
            .set_persist_mode(PersistMode::ExplicitlyRevoked)
            .set_restore_token(token.as_deref());
        portal.select_devices(&session, devices).await?.response()?;
        let mut clipboard = None;
        if with_clipboard && let Ok(proxy) = Clipboard::with_connection(bus).await {
            clipboard = Some(PortalClipboard::request(proxy, Arc::clone(&session)).await?);
        }

        let started = portal.start(&session, None, Default::default()).await?;
        let granted = started.response()?;
        let lacks_clipboard = clipboard.is_some() && !granted.is_clipboard_enabled();
        // Half a consent is not kept, so that the dialog comes again.
        if lacks_clipboard || !granted.devices().contains(DeviceType::Keyboard) {
            return Err(ashpd::desktop::ResponseError::Cancelled.into());
        }
        let restore_token = granted.restore_token().map(str::to_owned);
        if restore_token != token {
            consent::remember(consent::Typing { restore_token }).await;
        }

        let watched = Arc::clone(&session);
        let ending = tokio::spawn(async move {
            let Ok(mut closings) = watched.receive_closed().await else {
                return;
            };
            tokio::select! {
                _ = closings.next() => {}
                _ = owners.next() => {}
            }
        });
        Ok(Self {
            portal,
            session,
            clipboard,
            is_remembered: granted.restore_token().is_some(),
            ending: AbortOnDropHandle::new(ending),
        })
    }

    pub fn has_ended(&self) -> bool {
        self.ending.is_finished()
    }

    /// Presses or releases the key in this place, whatever the layout.
    pub async fn move_key(&self, key: KeyCode, is_down: bool) -> Result<(), String> {
        let (code, state) = (key.code().into(), state(is_down));
        self.portal
            .notify_keyboard_keycode(&self.session, code, state, Default::default())
            .await
            .map_err(failed)
    }

    /// The same for the key that has this ASCII letter. Nothing happens if the layout lacks it.
    pub async fn move_letter(&self, letter: char, is_down: bool) -> Result<(), String> {
        let (symbol, state) = (letter as i32, state(is_down));
        self.portal
            .notify_keyboard_keysym(&self.session, symbol, state, Default::default())
            .await
            .map_err(failed)
    }
}

fn state(is_down: bool) -> KeyState {
    match is_down {
        true => KeyState::Pressed,
        false => KeyState::Released,
    }
}

fn failed(error: ashpd::Error) -> String {
    format!("the RemoteDesktop portal failed: {error}")
}
