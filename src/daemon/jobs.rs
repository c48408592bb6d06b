//! The slow work of turns, each job a task that can be aborted.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::history::History;
use super::router::Message;
use super::services::Services;
use crate::audio::{self, microphone::Microphone};
use crate::executor::Context;
use crate::protocol::TurnId;
use crate::stt::{self, Transcriber};
use crate::tools::gate::{Link, Passage, Report};
use crate::turn::{Input, JobId, Options, Progress};

pub struct Jobs {
    pub microphone: Microphone,
    pub transcriber: Transcriber,
    pub history: History,
    pub messages: mpsc::Sender<Message>,
    pub reports: mpsc::Sender<Report>,
    pub running: HashMap<JobId, Job>,
    pub tasks: TaskTracker,
}

#[derive(Clone, Default)]
pub struct Job {
    abort: CancellationToken,
    stop_recording: CancellationToken,
}

impl Jobs {
    fn spawn<F: Future<Output = ()> + Send + 'static>(&mut self, id: JobId, work: impl FnOnce(&Job) -> F) {
        let job = Job::default();
        self.tasks.spawn(job.abort.clone().run_until_cancelled_owned(work(&job)));
        self.running.insert(id, job);
    }

    pub fn listen(&mut self, id: JobId, turn: TurnId, file: Option<PathBuf>, services: &Services) {
        let (transcriber, messages, microphone) =
            (self.transcriber.clone(), self.messages.clone(), self.microphone.clone());
        let settings = &services.config.history;
        let archive = (settings.enabled && settings.store_audio && file.is_none()).then(|| self.history.clone());
        self.spawn(id, |job| {
            let stream = file.map_or_else(|| microphone.record(id, job.stop_recording.clone()), audio::file::read);
            async move {
                let mut kept = Vec::new();
                let keep = |samples: &[f32]| kept.extend(archive.as_ref().map_or(&[][..], |_| samples));
                let hearing = stt::transcribe(&transcriber, stream, keep).await;
                if let Some(history) = archive {
                    history.record_audio(turn, kept).await;
                }
                let _ = messages.send(Message::Turn(Input::Heard(id, hearing))).await;
            }
        });
    }

    pub fn execute(&mut self, id: JobId, text: String, language: String, options: Options, services: Arc<Services>) {
        let reports = self.reports.clone();
        self.spawn(id, |job| {
            let link = Link { job: id, reports, cancel: job.abort.clone() };
            async move {
                match services.executor(options.executor.as_deref()) {
                    Ok(executor) => {
                        link.report(Progress::Route(executor.name().to_owned())).await;
                        Context::new(Passage::new(Arc::clone(&services.gate), link, options.dry_run), language)
                            .drive(&*executor, &text)
                            .await;
                    }
                    Err(failure) => link.report(Progress::Done(Err(failure))).await,
                }
            }
        });
    }

    pub fn stop_recording(&self, id: JobId) {
        self.running.get(&id).inspect(|job| job.stop_recording.cancel());
    }

    /// Also forgets a job that has finished.
    pub fn abort(&mut self, id: JobId) {
        self.running.remove(&id).inspect(|job| job.abort.cancel());
    }
}
