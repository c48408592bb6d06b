//! Mutes the microphone for every program, and leaves the talk key as the way back.
//!
//! While the key is held, the other programs' recordings are muted and the device is not. Each
//! step is saved to disk first, so that it can be taken back after a crash.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, watch};
use tokio::task::JoinHandle;

use super::Mixer;
use super::nodes::{Node, Role, comes_about, new_recording};
use crate::system::backoff::Backoff;
use crate::system::health::Reporter;
use crate::system::state_folder::StateFolder;
use crate::system::store::{Document, Store};

/// How often to look for programs that have begun to record while the key is held.
const LOOK_AGAIN: Duration = Duration::from_millis(200);

/// Streams that ended while muted are remembered, since the server mutes the program's next one.
const MOST_REMEMBERED: usize = 32;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Muted {
    /// The names of the devices that the assistant has muted.
    devices: BTreeSet<String>,
    /// Whether they are unmuted for the talk key.
    is_open: bool,
    streams: Vec<Hushed>,
}

impl Document for Muted {
    const FILE: &str = "muted.json";
    const VERSION: u32 = 1;
}

/// Another program's recording, muted for the talk key.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Hushed {
    id: String,
    program: String,
}

impl Hushed {
    fn of(stream: &Node) -> Self {
        Self {
            id: stream.id.clone(),
            program: stream.program().into(),
        }
    }
}

#[derive(Clone)]
pub struct MuteSwitch {
    store: Arc<Store<Muted>>,
    /// Held through each change, so that closing after a recording cannot undo its "unmute".
    changing: Arc<Mutex<()>>,
}

/// Whether the default microphone was muted before a change, and is after it.
pub struct Change {
    pub before: bool,
    pub after: bool,
}

impl MuteSwitch {
    pub fn open(state_folder: &StateFolder) -> Self {
        Self {
            store: Store::open(state_folder),
            changing: Arc::default(),
        }
    }

    /// `None` if there is no microphone. Unmuting also frees one that was the default earlier.
    pub async fn set(&self, muted: bool) -> Result<Option<Change>, String> {
        let _changing = self.changing.lock().await;
        let mixer = Mixer::find()?;
        self.close().await?;
        let (devices, default) =
            tokio::try_join!(mixer.list(Role::Input), mixer.default_name(Role::Input))?;
        let is_default = |device: &&Node| Some(&device.name) == default.as_ref();
        let Some(microphone) = devices.iter().find(is_default) else {
            return Ok(None);
        };
        if muted {
            self.save(|saved| saved.devices.extend([microphone.name.clone()]))
                .await?;
        } else {
            set_all(mixer, &self.own_devices(mixer).await?, false).await?;
        }
        let has_worked = set_all(mixer, std::slice::from_ref(microphone), muted).await?;
        if has_worked && !muted {
            self.store.update(|saved| saved.devices.clear());
        }
        Ok(Some(Change {
            before: microphone.is_muted,
            after: muted == has_worked,
        }))
    }

    async fn save(&self, change: impl FnOnce(&mut Muted)) -> Result<(), String> {
        self.store.update(change);
        let written = self.store.secure().await;
        written.map_err(|error| format!("cannot note the microphone's state ({error})"))
    }

    fn saved(&self) -> Muted {
        self.store.read(Muted::clone)
    }

    async fn own_devices(&self, mixer: Mixer) -> Result<Vec<Node>, String> {
        let names = self.saved().devices;
        let mut devices = mixer.list(Role::Input).await?;
        devices.retain(|device| names.contains(&device.name));
        Ok(devices)
    }

    /// Lets this program alone hear. Calling it again mutes recordings that have begun since.
    async fn open_for_key(&self) -> Result<(), String> {
        if !self.saved().is_open {
            self.release_streams().await?;
        }
        let saved = self.saved();
        if saved.devices.is_empty() {
            return Ok(());
        }
        let mixer = Mixer::find()?;
        let mut devices = self.own_devices(mixer).await?;
        if saved.is_open {
            return self.hush_streams(mixer, &devices).await;
        }
        // One that the user has unmuted elsewhere must not be muted again afterwards.
        for freed in devices.extract_if(.., |device| !device.is_muted) {
            self.store.update(|saved| saved.devices.remove(&freed.name));
        }
        if devices.is_empty() {
            return Ok(());
        }
        self.hush_streams(mixer, &devices).await?;
        self.save(|saved| saved.is_open = true).await?;
        set_all(mixer, &devices, false).await.map(drop)
    }

    async fn hush_streams(&self, mixer: Mixer, devices: &[Node]) -> Result<(), String> {
        let streams = listeners(mixer, devices).await?;
        if streams.is_empty() {
            return Ok(());
        }
        self.save(|saved| {
            saved.streams.splice(..0, streams.iter().map(Hushed::of));
            saved.streams.truncate(MOST_REMEMBERED.max(streams.len()));
        })
        .await?;
        for stream in &streams {
            // It may have ended meanwhile.
            let _ = mixer.set_mute(Role::Recording, stream, true).await;
        }
        let are_hushed = || async {
            let left = listeners(mixer, devices).await?;
            Ok(!left
                .iter()
                .any(|now| streams.iter().any(|stream| stream.id == now.id)))
        };
        match comes_about(are_hushed).await? {
            true => Ok(()),
            false => Err("another program's recording cannot be muted".into()),
        }
    }

    /// The device is muted before the other programs get their recordings back.
    async fn close(&self) -> Result<(), String> {
        if self.saved().is_open {
            let mixer = Mixer::find()?;
            if !set_all(mixer, &self.own_devices(mixer).await?, true).await? {
                return Err("the microphone cannot be muted again".into());
            }
            self.store.update(|saved| saved.is_open = false);
        }
        self.release_streams().await
    }

    async fn release_streams(&self) -> Result<(), String> {
        let mut hushed = self.saved().streams;
        if hushed.is_empty() {
            return Ok(());
        }
        let mixer = Mixer::find()?;
        let streams = mixer.list(Role::Recording).await?;
        let has_ended = |entry: &Hushed| streams.iter().all(|stream| Hushed::of(stream) != *entry);
        for stream in streams.iter().filter(|stream| stream.is_muted) {
            let is_ours = |entry: &Hushed| {
                entry.program == stream.program() && (entry.id == stream.id || has_ended(entry))
            };
            if hushed.iter().any(is_ours) {
                mixer.set_mute(Role::Recording, stream, false).await?;
            }
        }
        hushed.retain(|entry| {
            streams
                .iter()
                .all(|stream| stream.program() != entry.program)
        });
        self.save(|saved| saved.streams = hushed).await
    }
}

/// False if the server does not show the change afterwards.
async fn set_all(mixer: Mixer, devices: &[Node], muted: bool) -> Result<bool, String> {
    for device in devices {
        mixer.set_mute(Role::Input, device, muted).await?;
    }
    comes_about(|| async {
        let listed = mixer.list(Role::Input).await?;
        let is_meant = |now: &&Node| devices.iter().any(|device| device.id == now.id);
        Ok(listed
            .iter()
            .filter(is_meant)
            .all(|now| now.is_muted == muted))
    })
    .await
}

/// The other programs' recordings that would hear these devices.
async fn listeners(mixer: Mixer, devices: &[Node]) -> Result<Vec<Node>, String> {
    let own_process = std::process::id().to_string();
    let mut streams = mixer.list(Role::Recording).await?;
    streams.retain(|stream| {
        !stream.is_muted
            && stream.property("application.process.id") != own_process
            && devices
                .iter()
                .any(|device| stream.devices.contains(&device.id))
    });
    Ok(streams)
}

/// Opens a microphone that the assistant has muted, for as long as the key is held.
pub struct TalkKey {
    is_held: watch::Sender<bool>,
    task: JoinHandle<()>,
}

impl TalkKey {
    /// First closes whatever an earlier run left open.
    pub fn spawn(switch: MuteSwitch, health: Reporter) -> Self {
        let (is_held, key) = watch::channel(false);
        let task = tokio::spawn(follow(key, switch, health));
        Self { is_held, task }
    }

    pub fn set_held(&self, held: bool) {
        self.is_held
            .send_if_modified(|current| std::mem::replace(current, held) != held);
    }

    pub async fn stop(self) {
        drop(self.is_held);
        let _ = self.task.await;
    }
}

async fn follow(mut key: watch::Receiver<bool>, switch: MuteSwitch, health: Reporter) {
    let mut backoff = Backoff::default();
    let mut has_failed = false;
    loop {
        let changing = switch.changing.lock().await;
        let is_held = *key.borrow_and_update();
        let done = match is_held {
            true => switch.open_for_key().await,
            false => switch.close().await,
        };
        drop(changing);
        match &done {
            Ok(()) if has_failed => health.ok("the talk key opens a muted microphone"),
            Ok(()) => {}
            Err(cause) => health.degraded(format!(
                "{cause}; check the microphone in the sound settings"
            )),
        }
        has_failed = done.is_err();
        let pause = if has_failed {
            backoff.next_delay()
        } else {
            LOOK_AGAIN
        };
        let left = switch.saved();
        tokio::select! {
            changed = key.changed() => if changed.is_err() { break },
            () = tokio::time::sleep(pause), if left.is_open => {}
            () = new_recording(), if !left.is_open && !left.streams.is_empty() => {}
        }
    }
    let _changing = switch.changing.lock().await;
    let _ = switch.close().await;
    let _ = switch.store.flush().await;
}
