//! The daemon's own llama-server: on a private socket, with explicit slots, restarted with backoff.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::ChildStderr;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use crate::config::{self, paths};
use crate::models::Model;
use crate::protocol::PartStatus;
use crate::system::backoff::Backoff;
use crate::system::health::Reporter;
use crate::system::process::{self, Group};
use crate::system::{files, http};
use crate::text::summary;

/// Only a label: the connection goes to the socket.
pub const URL: &str = "http://localhost";
pub const COMMAND_SLOT: u8 = 0;
pub const AUX_SLOT: u8 = 1;

#[derive(Clone, PartialEq)]
enum Phase {
    Loading,
    Ready,
    Down(String),
}

/// The settings that take a restart to change.
#[derive(Clone, PartialEq)]
pub struct Launch {
    pub program: PathBuf,
    pub model: PathBuf,
    arguments: Vec<String>,
}

impl Launch {
    pub fn new(settings: &config::Llm) -> Result<Self, String> {
        let program = process::find_program(paths::expand_home(&settings.server_program)).ok_or_else(|| {
            format!(
                "{} is not installed; install llama.cpp or set llm.url, then run `sttctl reload`",
                settings.server_program.display()
            )
        })?;
        let model = settings.model.as_deref().map_or_else(Model::default_llm, Model::named)?.installed()?;
        let slots =
            1 + usize::from(settings.slot_id.unwrap_or(COMMAND_SLOT).max(settings.aux_slot_id.unwrap_or(AUX_SLOT)));
        // With no explicit slot count, llama-server moves an idle slot's cache out from under it.
        let fixed = format!(
            "--parallel {slots} --ctx-size {} --cache-ram 0 --poll 0 --jinja --no-webui",
            slots * settings.context_size
        );
        let arguments = fixed.split(' ').map(str::to_owned).chain(settings.server_args.clone()).collect();
        Ok(Self { program, model, arguments })
    }
}

/// Where the server listens, and whether it does.
#[derive(Clone)]
pub struct Endpoint {
    pub socket: PathBuf,
    phase: watch::Receiver<Phase>,
}

impl Endpoint {
    /// Waits while the server loads.
    pub async fn wait(&self, patience: Duration) -> Result<(), String> {
        let mut phase = self.phase.clone();
        let settled = tokio::time::timeout(patience, phase.wait_for(|phase| *phase != Phase::Loading)).await;
        match settled.ok().and_then(Result::ok).as_deref() {
            Some(Phase::Ready) => Ok(()),
            Some(Phase::Down(cause)) => Err(cause.clone()),
            _ => Err("the model is still loading; try again in a moment".into()),
        }
    }
}

pub struct Server {
    socket: PathBuf,
    wanted: watch::Sender<Option<Launch>>,
    status: Status,
    supervisor: JoinHandle<()>,
}

#[derive(Clone)]
struct Status {
    phase: watch::Sender<Phase>,
    health: Reporter,
}

impl Status {
    fn set(&self, phase: Phase, model: &str) {
        match &phase {
            Phase::Loading => self.health.report(PartStatus::Loading, model),
            Phase::Ready => self.health.ok(model),
            Phase::Down(cause) => self.health.degraded(cause),
        }
        self.phase.send_replace(phase);
    }
}

impl Server {
    /// Starts nothing until it is configured. `folder` will hold the socket.
    pub fn new(folder: &Path, health: Reporter) -> Self {
        let socket = folder.join("llama.sock");
        let (wanted, changes) = watch::channel(None);
        let status = Status { phase: watch::Sender::new(Phase::Loading), health };
        let supervisor = tokio::spawn(supervise(changes, socket.clone(), status.clone()));
        Self { socket, wanted, status, supervisor }
    }

    pub fn endpoint(&self) -> Endpoint {
        Endpoint { socket: self.socket.clone(), phase: self.status.phase.subscribe() }
    }

    /// Starts, restarts or (with `None`) stops the server, as far as the settings changed.
    pub fn configure(&self, settings: Option<&config::Llm>) {
        let launch =
            settings.map(Launch::new).transpose().inspect_err(|cause| self.status.set(Phase::Down(cause.clone()), ""));
        let launch = launch.unwrap_or_default();
        if settings.is_none() {
            self.status.phase.send_replace(Phase::Down(
                "no llama-server is running; set executor.kind to \"llm\", or set llm.url".into(),
            ));
        }
        if *self.wanted.borrow() != launch {
            if launch.is_some() {
                self.status.phase.send_replace(Phase::Loading);
            }
            self.wanted.send_replace(launch);
        }
    }

    pub async fn stop(self) {
        drop(self.wanted);
        let _ = self.supervisor.await;
    }
}

async fn supervise(mut wanted: watch::Receiver<Option<Launch>>, socket: PathBuf, status: Status) {
    let mut open = true;
    while open {
        let launch = wanted.borrow_and_update().clone();
        let Some(launch) = launch else {
            open = wanted.changed().await.is_ok();
            continue;
        };
        let mut child = None;
        tokio::select! {
            never = keep_running(&launch, &socket, &status, &mut child) => match never {},
            changed = wanted.changed() => open = changed.is_ok(),
        }
        if let Some(child) = child {
            child.stop(Duration::from_secs(2)).await;
        }
        let _ = std::fs::remove_file(&socket);
        let _ = socket.parent().map(std::fs::remove_dir);
    }
}

async fn keep_running(launch: &Launch, socket: &Path, status: &Status, child: &mut Option<Group>) -> Infallible {
    let model = launch.model.file_stem().unwrap_or_default().to_string_lossy();
    let mut backoff = Backoff::default();
    loop {
        status.set(Phase::Loading, &model);
        let cause = match spawn(launch, socket) {
            Ok(group) => {
                let announce = async {
                    wait_until_healthy(socket).await;
                    status.set(Phase::Ready, &model);
                    std::future::pending().await
                };
                tokio::select! { cause = wait_for_exit(child.insert(group)) => cause, never = announce => never }
            }
            Err(error) => format!("cannot start {}: {error}", launch.program.display()),
        };
        let delay = backoff.next_delay();
        status.set(Phase::Down(format!("{cause}; trying again in {delay:?}")), &model);
        tokio::time::sleep(delay).await;
    }
}

fn spawn(launch: &Launch, socket: &Path) -> std::io::Result<Group> {
    socket.parent().map_or(Ok(()), files::claim_private_folder)?;
    let _ = std::fs::remove_file(socket);
    let mut command = process::command(&launch.program);
    command.arg("--model").arg(&launch.model).arg("--host").arg(socket).args(&launch.arguments);
    let group = Group::spawn(command.stderr(Stdio::piped()))?;
    // It reads the prompt while the person speaks, and whisper must not have to share the cores with that.
    group.yield_cores();
    Ok(group)
}

/// llama-server has no way to announce that it has loaded, so this asks until it has.
async fn wait_until_healthy(socket: &Path) {
    let url: reqwest::Url = format!("{URL}/health").parse().expect("a constant URL");
    let Ok(client) = http::client_for(&url).unix_socket(socket).build() else { return };
    while !client.get(url.clone()).send().await.is_ok_and(|response| response.status().is_success()) {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

async fn wait_for_exit(group: &mut Group) -> String {
    let complaint = last_complaint(group.child.stderr.take()).await;
    let status = group.child.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
    format!("llama-server stopped ({status}){complaint}")
}

async fn last_complaint(log: Option<ChildStderr>) -> String {
    let mut complaint = String::new();
    let Some(mut lines) = log.map(|log| BufReader::new(log).split(b'\n')) else { return complaint };
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = String::from_utf8_lossy(&line);
        if line.contains("error") {
            complaint = format!(": {}", summary(&line, 200));
        }
    }
    complaint
}
