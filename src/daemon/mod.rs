//! The daemon: start-up and shutdown here, and routing in [`router`].

mod bus;
mod connection;
mod guide;
mod handsfree;
mod history;
mod jobs;
mod listener;
mod log;
mod message;
mod missed_timers;
mod outbox;
mod router;
mod services;
mod systemd;
mod turn_numbers;
mod warmer;
pub(crate) mod wire;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use listener::Listener;
use message::Message;
use router::Router;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use stt_common::system::orphans;
use tokio::sync::mpsc;
use tokio_util::task::TaskTracker;

use crate::executor::Executor;

/// Messages that may wait for the router. When it is full, their senders wait.
const INBOX: usize = 256;

/// How long clients get to read the last events.
const FAREWELL: Duration = Duration::from_secs(1);

/// Why the daemon could not start. It displays as a sentence with the next step.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(String);

/// Runs the daemon, as `stt-daemon` does.
#[derive(Default)]
#[must_use]
pub struct Daemon {
    socket: Option<PathBuf>,
    config: Option<PathBuf>,
    executor: Option<Arc<dyn Executor>>,
}

impl Daemon {
    /// A daemon with the usual socket, config file and executors.
    pub fn new() -> Self {
        Self::default()
    }

    /// Listens at `path`.
    pub fn socket(self, path: impl Into<PathBuf>) -> Self {
        Self {
            socket: Some(path.into()),
            ..self
        }
    }

    /// Reads its settings from `path`.
    pub fn config(self, path: impl Into<PathBuf>) -> Self {
        Self {
            config: Some(path.into()),
            ..self
        }
    }

    /// Gives commands to `executor`, in place of the one that `executor.kind` names.
    pub fn executor(self, executor: impl Executor) -> Self {
        Self {
            executor: Some(Arc::new(executor)),
            ..self
        }
    }

    /// Serves until SIGTERM or SIGINT. It starts its own runtime, so call it outside of any.
    ///
    /// # Errors
    /// The config is not valid, or the socket cannot be had.
    pub fn run(self) -> Result<(), StartError> {
        // Taking systemd's socket changes the environment, so it comes before any thread.
        let listener = Listener::acquire(self.socket.clone()).map_err(StartError)?;
        if let Err(error) = orphans::start_killer() {
            tracing::warn!("cannot run /bin/sh ({error}), so children may outlive a crash");
        }
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .enable_all()
            .build();
        let runtime =
            runtime.map_err(|error| StartError(format!("cannot start threads: {error}")))?;
        let served = runtime.block_on(self.serve(&listener));
        runtime.shutdown_timeout(FAREWELL);
        tracing::debug!("stopped");
        served.map_err(|error| StartError(error.to_string()))
    }

    async fn serve(self, listener: &Listener) -> Result<(), Box<dyn std::error::Error>> {
        let (messages, inbox) = mpsc::channel(INBOX);
        forward_signals(messages.clone())?;
        let router = Router::new(self.config, self.executor, &listener.path, messages.clone())?;
        let connections = TaskTracker::new();
        let accepting = tokio::spawn(connection::accept_all(
            listener.asynchronous()?,
            messages,
            connections.clone(),
        ));
        tracing::info!("listening on {}", listener.path.display());
        systemd::ready();

        router.run(inbox).await;
        accepting.abort();
        connections.close();
        let _ = tokio::time::timeout(FAREWELL, connections.wait()).await;
        Ok(())
    }
}

fn forward_signals(messages: mpsc::Sender<Message>) -> std::io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM])?;
    let forward = move || {
        for signal in &mut signals {
            let _ = messages.blocking_send(if signal == SIGHUP {
                Message::Reload
            } else {
                Message::Shutdown
            });
        }
    };
    std::thread::Builder::new()
        .name("signals".into())
        .spawn(forward)
        .map(drop)
}
