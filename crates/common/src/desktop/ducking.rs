//! Lowers other programs' sound during a recording. The old volumes are saved to disk first, so
//! that they can be restored after a crash.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::player;
use super::volume::Mixer;
use crate::system::health::Reporter;
use crate::system::state_folder::StateFolder;
use crate::system::store::{Document, Store};

/// Streams that ended while lowered are remembered, since the server gives the program's next one
/// the same volume.
const MOST_REMEMBERED: usize = 32;

#[derive(Default, Serialize, Deserialize)]
struct Ducked {
    streams: Vec<Lowered>,
}

impl Document for Ducked {
    const FILE: &str = "ducked.json";
    const VERSION: u32 = 1;
}

#[derive(Clone, Serialize, Deserialize)]
struct Lowered {
    program: String,
    from: Vec<u64>,
    to: Vec<u64>,
}

#[derive(Deserialize)]
struct Stream {
    index: u64,
    /// By channel, in the stream's order.
    volume: serde_json::Map<String, Value>,
    properties: BTreeMap<String, Value>,
}

impl Stream {
    fn program(&self) -> &str {
        self.properties
            .get("application.name")
            .and_then(Value::as_str)
            .unwrap_or_default()
    }

    fn levels(&self) -> Vec<u64> {
        self.volume
            .values()
            .filter_map(|channel| channel["value"].as_u64())
            .collect()
    }

    /// False if the user has changed its volume since.
    fn is_at(&self, lowered: &Lowered) -> bool {
        let levels = self.levels();
        // PipeWire rounds the levels, so a small difference counts as none.
        let same = levels.len() == lowered.to.len()
            && levels
                .iter()
                .zip(&lowered.to)
                .all(|(a, b)| a.abs_diff(*b) < 64);
        same && self.program() == lowered.program
    }

    async fn set(&self, levels: &[u64]) -> Result<String, String> {
        let mut numbers = vec![self.index.to_string()];
        numbers.extend(levels.iter().map(u64::to_string));
        let mut arguments = vec!["set-sink-input-volume"];
        arguments.extend(numbers.iter().map(String::as_str));
        Mixer::Pactl.run(&arguments).await
    }
}

pub struct Ducker {
    percent: watch::Sender<u8>,
    task: JoinHandle<()>,
}

impl Ducker {
    /// First restores whatever an earlier run left lowered.
    pub fn spawn(state_folder: &StateFolder, health: Reporter) -> Self {
        let (percent, mut wanted) = watch::channel(100);
        let store = Store::open(state_folder);
        let task = tokio::spawn(async move {
            let mut open = true;
            while open {
                let _ = restore(&store).await;
                let percent = *wanted.borrow_and_update();
                if percent < 100 {
                    match lower(&store, percent).await {
                        Ok(()) => health.ok("pactl"),
                        Err(cause) => health.degraded(format!(
                            "{cause}; audio.duck_percent needs pactl 16 or later"
                        )),
                    }
                }
                open = wanted.changed().await.is_ok();
            }
            let _ = restore(&store).await;
        });
        Self { percent, task }
    }

    /// Lowers other programs to this percentage of their volume. 100 restores them.
    pub fn set(&self, percent: u8) {
        self.percent.send_if_modified(|current| {
            let has_changed = *current != percent;
            *current = percent;
            has_changed
        });
    }

    pub async fn stop(self) {
        drop(self.percent);
        let _ = self.task.await;
    }
}

async fn streams() -> Result<Vec<Stream>, String> {
    let listed = Mixer::Pactl
        .run(&["--format=json", "list", "sink-inputs"])
        .await?;
    serde_json::from_str(&listed)
        .map_err(|error| format!("cannot read pactl's list of streams ({error})"))
}

async fn lower(store: &Arc<Store<Ducked>>, percent: u8) -> Result<(), String> {
    for stream in streams().await? {
        // A stream without a program belongs to a filter or a loopback.
        if stream.program().is_empty() || stream.program() == player::CLIENT {
            continue;
        }
        let from = stream.levels();
        let to: Vec<_> = from
            .iter()
            .map(|level| level * u64::from(percent) / 100)
            .collect();
        store.update(|ducked| {
            ducked.streams.insert(
                0,
                Lowered {
                    program: stream.program().into(),
                    from,
                    to: to.clone(),
                },
            );
            ducked.streams.truncate(MOST_REMEMBERED);
        });
        store
            .secure()
            .await
            .map_err(|error| format!("cannot note the volumes ({error})"))?;
        // It may have ended meanwhile.
        let _ = stream.set(&to).await;
    }
    Ok(())
}

async fn restore(store: &Arc<Store<Ducked>>) -> Result<(), String> {
    let mut lowered = store.read(|ducked| ducked.streams.clone());
    if lowered.is_empty() {
        return Ok(());
    }
    let streams = streams().await?;
    for stream in &streams {
        if let Some(entry) = lowered.iter().find(|entry| stream.is_at(entry)) {
            stream.set(&entry.from).await?;
        }
    }
    lowered.retain(|entry| {
        streams
            .iter()
            .all(|stream| stream.program() != entry.program)
    });
    store.update(|ducked| ducked.streams = lowered);
    store.secure().await.map_err(|error| error.to_string())
}
