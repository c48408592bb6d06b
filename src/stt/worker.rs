//! The whisper thread: it loads the model, and decodes one piece at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use tokio::sync::oneshot;

use super::Transcript;
use super::engine::Engine;
use super::pieces::Piece;
use crate::config;
use crate::protocol::PartStatus;
use crate::system::health::Reporter;
use crate::text::panic_message;

enum Job {
    Configure(config::Stt),
    Decode(Piece, oneshot::Sender<Result<Transcript, String>>),
}

#[derive(Clone)]
pub struct Transcriber {
    /// Each turn has one job here at a time; those of cancelled turns are passed over.
    jobs: mpsc::Sender<Job>,
}

impl Transcriber {
    /// Starts loading the model. Pieces that arrive meanwhile wait for it.
    pub fn spawn(settings: config::Stt, health: Reporter) -> std::io::Result<Self> {
        let (jobs, inbox) = mpsc::channel();
        health.report(PartStatus::Loading, &settings.model);
        std::thread::Builder::new()
            .name("whisper".into())
            .spawn(move || Worker { settings, health, engine: None }.run(inbox))?;
        Ok(Self { jobs })
    }

    /// Refuses settings that could never work, before they replace ones that do.
    pub fn check(settings: &config::Stt) -> Result<(), String> {
        crate::models::Model::named(&settings.model).map_err(|cause| format!("stt.model: {cause}"))?;
        super::engine::language_id(&settings.language).map(drop)
    }

    pub fn configure(&self, settings: config::Stt) {
        let _ = self.jobs.send(Job::Configure(settings));
    }

    pub(super) async fn decode(&self, piece: Piece) -> Result<Transcript, String> {
        let (reply, decoded) = oneshot::channel();
        let _ = self.jobs.send(Job::Decode(piece, reply));
        decoded.await.unwrap_or_else(|_| Err("the transcriber has stopped; restart the daemon".into()))
    }
}

struct Worker {
    settings: config::Stt,
    health: Reporter,
    engine: Option<Engine>,
}

impl Worker {
    fn run(mut self, inbox: mpsc::Receiver<Job>) {
        let _ = self.engine();
        for job in inbox {
            match job {
                Job::Configure(settings) => {
                    if settings != self.settings {
                        (self.settings, self.engine) = (settings, None);
                    }
                    let _ = self.engine();
                }
                Job::Decode(_, reply) if reply.is_closed() => {}
                Job::Decode(piece, reply) => {
                    let decoded =
                        catch_unwind(AssertUnwindSafe(|| self.engine()?.transcribe(piece, &|| reply.is_closed())));
                    let _ = reply.send(decoded.unwrap_or_else(|panic| {
                        self.engine = None;
                        Err(format!("the transcriber crashed ({}); say it again", panic_message(&*panic)))
                    }));
                }
            }
        }
    }

    /// A failed load is tried again for each job, so a model pulled meanwhile is picked up.
    fn engine(&mut self) -> Result<&mut Engine, String> {
        match &mut self.engine {
            Some(engine) => Ok(engine),
            missing => {
                self.health.report(PartStatus::Loading, &self.settings.model);
                let engine = Engine::load(&self.settings).inspect_err(|cause| self.health.degraded(cause))?;
                self.health.ok(format!("{}, {} threads", self.settings.model, engine.threads()));
                Ok(missing.insert(engine))
            }
        }
    }
}
