//! Whisper in this process. It has a thread of its own, which decodes one piece at a time.

mod cpu;
mod decoder;
mod engine;
mod gpu;
mod loading;
mod lookahead;
mod network;
mod sampling;
mod seam;
mod spotting;
mod steering;
mod threads;
mod whisper_cpp;
mod window;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub use cpu::{cpu_features, whisper_device};
use engine::Engine;
#[cfg(test)]
pub use engine::sample_audio;
pub(super) use sampling::opens_caption;
use stt_common::config;
use stt_common::system::health::Reporter;
use stt_common::system::lock;
use stt_common::text::panic_message;
use stt_protocol::PartStatus;
use tokio::sync::oneshot;

use super::{Decoding, Recogniser};
use crate::audio::RATE;
use crate::audio::voice::FRAME;
use crate::hearing::endpointing::DRAFT_PAUSE;
use crate::hearing::piece::Piece;
use crate::hearing::transcript::Transcript;

/// When more speech makes a draft stale, the next decode is at least this far off: the time to say
/// a word and to notice its end.
const SHORTEST_WORD: Duration = Duration::from_millis(300);

enum Job {
    Configure(config::Stt),
    /// Only wakes the thread, to find that it is to stop.
    Stop,
    Decode {
        piece: Piece,
        reply: oneshot::Sender<Result<Transcript, String>>,
        /// The span of the turn that asked, so that the log shows whose decode this is.
        span: tracing::Span,
    },
}

/// A handle to the thread. It outlives a reload, so that the model stays loaded.
#[derive(Clone)]
pub struct Whisper {
    /// Holds at most the audio of the recordings under way. Dropped jobs are passed over.
    jobs: mpsc::Sender<Job>,
    /// For how long an abandoned encoder pass may go on, for each second of audio.
    time_to_stop: Arc<Mutex<Duration>>,
}

/// Dropping this ends the thread and waits for it. A GPU's library frees its state at exit, and
/// crashes if a model is still loaded or at work then.
pub struct WhisperThread {
    jobs: mpsc::Sender<Job>,
    is_stopping: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for WhisperThread {
    fn drop(&mut self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        let _ = self.jobs.send(Job::Stop);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Whisper {
    /// It loads nothing until it is configured.
    pub fn spawn(health: Reporter) -> std::io::Result<(Self, WhisperThread)> {
        let (jobs, inbox) = mpsc::channel();
        let time_to_stop = Arc::default();
        health.report(PartStatus::Loading, "starting");
        let worker = Worker {
            settings: config::Stt::default(),
            health,
            engine: None,
            time_to_stop: Arc::clone(&time_to_stop),
        };
        let is_stopping = Arc::<AtomicBool>::default();
        let must_stop = Arc::clone(&is_stopping);
        let thread = std::thread::Builder::new()
            .name("whisper".into())
            .spawn(move || worker.run(inbox, &|| must_stop.load(Ordering::Relaxed)))?;
        let thread = WhisperThread {
            jobs: jobs.clone(),
            is_stopping,
            thread: Some(thread),
        };
        Ok((Self { jobs, time_to_stop }, thread))
    }

    /// Loads the model, or frees it if `settings` name a server. Pieces that arrive meanwhile wait.
    pub fn configure(&self, settings: config::Stt) {
        let _ = self.jobs.send(Job::Configure(settings));
    }
}

impl Recogniser for Whisper {
    fn decode(&self, piece: Piece) -> Decoding {
        let (reply, decoded) = oneshot::channel();
        let _ = self.jobs.send(Job::Decode {
            piece,
            reply,
            span: tracing::Span::current(),
        });
        Box::pin(async {
            decoded
                .await
                .unwrap_or_else(|_| Err("the transcriber has stopped; restart the daemon".into()))
        })
    }

    /// whisper.cpp cannot stop an encoder pass. So that an overtaken draft does not hold up the final
    /// decode, a slow model then waits for a longer pause, after which more speech is less likely.
    fn pause_worth_a_draft(&self, frames: usize) -> Duration {
        let pass = lock(&self.time_to_stop).mul_f32((frames * FRAME) as f32 / RATE as f32);
        pass.saturating_sub(SHORTEST_WORD)
            .clamp(DRAFT_PAUSE, Duration::from_secs(1))
    }
}

struct Worker {
    settings: config::Stt,
    health: Reporter,
    engine: Option<Engine>,
    time_to_stop: Arc<Mutex<Duration>>,
}

impl Worker {
    fn run(mut self, inbox: mpsc::Receiver<Job>, must_stop: &dyn Fn() -> bool) {
        for job in inbox.iter().take_while(|_| !must_stop()) {
            match job {
                Job::Stop => {}
                Job::Configure(settings) => self.configure(settings),
                Job::Decode { reply, .. } if reply.is_closed() => {}
                Job::Decode { piece, reply, span } => {
                    let is_abandoned = || reply.is_closed() || must_stop();
                    let decoded = span.in_scope(|| self.decode(piece, &is_abandoned));
                    let _ = reply.send(decoded);
                }
            }
        }
        drop(self.engine);
        tracing::debug!("whisper has freed its model");
    }

    fn configure(&mut self, settings: config::Stt) {
        if settings != self.settings {
            self.settings = settings;
            self.engine = None;
        }
        if self.settings.url.is_none() {
            // A failure is on the health board.
            let _ = self.guarded(|worker| worker.engine().map(drop));
        }
    }

    fn decode(
        &mut self,
        piece: Piece,
        is_abandoned: &dyn Fn() -> bool,
    ) -> Result<Transcript, String> {
        let seconds = piece.samples.len() as f32 / RATE as f32;
        let begun = Instant::now();
        let decoded = self.guarded(|worker| worker.engine()?.transcribe(piece, is_abandoned));
        tracing::debug!(
            given_up = is_abandoned(),
            "decoded {seconds:.2} s in {:.0?}",
            begun.elapsed()
        );
        if let Some(engine) = &self.engine {
            *lock(&self.time_to_stop) = engine.time_to_stop();
        }
        decoded
    }

    /// After a panic, the next job loads the model afresh.
    fn guarded<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, String>,
    ) -> Result<T, String> {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            let cause = format!(
                "the transcriber crashed ({}); say it again",
                panic_message(&*panic)
            );
            self.engine = None;
            self.health.degraded(&cause);
            Err(cause)
        })
    }

    /// A failed load is tried again for each job, so a model pulled meanwhile is picked up.
    fn engine(&mut self) -> Result<&mut Engine, String> {
        match &mut self.engine {
            Some(engine) => Ok(engine),
            missing => {
                self.health
                    .report(PartStatus::Loading, &self.settings.model);
                let engine = Engine::load(&self.settings)
                    .inspect_err(|cause| self.health.degraded(cause))?;
                self.health
                    .ok(format!("{}, {}", self.settings.model, engine.describe()));
                *lock(&self.time_to_stop) = engine.time_to_stop();
                Ok(missing.insert(engine))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use stt_common::system::health::HealthBoard;

    use super::*;

    #[test]
    fn with_the_model_a_panic_is_reported_and_the_next_piece_is_heard() {
        let board = HealthBoard::default();
        let mut worker = Worker {
            settings: config::Stt::default(),
            health: board.part("stt"),
            engine: None,
            time_to_stop: Arc::default(),
        };
        let crashed = worker.guarded(|worker| worker.engine().map(|_| panic!("out of bounds")));
        assert_eq!(
            crashed.unwrap_err(),
            "the transcriber crashed (out of bounds); say it again"
        );
        assert_eq!(board.watch().borrow()["stt"].status, PartStatus::Degraded);
        let heard =
            worker.guarded(|worker| worker.engine()?.transcribe(engine::sample()?, &|| false));
        assert!(heard.unwrap().text.contains("timer"));
    }
}
