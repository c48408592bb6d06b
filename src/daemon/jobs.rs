//! The slow work of turns, each job a task that can be aborted.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use stt_common::desktop::cues::Cue;
use stt_common::text::panic_message;
use stt_protocol::{ErrorCode, Failure, Mode, TurnId};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use super::history::History;
use super::message::Message;
use super::services::Services;
use crate::audio;
use crate::audio::microphone::{Beginning, Microphone};
use crate::audio::own_voice::OwnVoice;
use crate::executor::dictation::Aim;
use crate::executor::requested::Requested;
use crate::executor::{Context, Executor};
use crate::gate::{Attempts, Link, Report, TurnCalls};
use crate::hearing::live::{self, News};
use crate::hearing::recogniser::Briefed;
use crate::hearing::{Guide, file};
use crate::language::replies::Replies;
use crate::turn::{Hearing, Input, JobId, Opening, Progress, Wake, Work};

pub struct Jobs {
    pub microphone: Microphone,
    pub own_voice: OwnVoice,
    pub history: History,
    pub messages: mpsc::Sender<Message>,
    pub reports: mpsc::Sender<Report>,
    pub running: HashMap<JobId, Job>,
    pub tasks: TaskTracker,
    /// Those of the latest command, whose language its phrases may still change.
    pub replies: Arc<Mutex<Replies>>,
}

/// The ways to steer a job.
#[derive(Clone, Default)]
pub struct Job {
    abort: CancellationToken,
    stop_recording: CancellationToken,
    yielding: watch::Sender<bool>,
}

/// One recording of a turn.
pub struct Take {
    pub turn: TurnId,
    /// 0 for the command, and then counting the answers to its approvals.
    pub number: usize,
    /// Set if no key began it.
    pub wake: Option<Wake>,
    pub guide: Option<Arc<dyn Guide>>,
}

impl Jobs {
    /// The work is logged in the span that is current now.
    pub fn spawn(&mut self, id: JobId, job: Job, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(
            job.abort
                .clone()
                .run_until_cancelled_owned(work)
                .in_current_span(),
        );
        self.running.insert(id, job);
    }

    /// Reports `Heard` whatever happens, since the turn waits for it.
    fn hear(
        &mut self,
        id: JobId,
        job: Job,
        hearing: impl Future<Output = Hearing> + Send + 'static,
    ) {
        let messages = self.messages.clone();
        self.spawn(id, job, async move {
            let hearing = AssertUnwindSafe(hearing)
                .catch_unwind()
                .await
                .unwrap_or_else(|panic| {
                    let cause =
                        format!("hearing crashed ({}); say it again", panic_message(&*panic));
                    Hearing {
                        fault: Some(Failure::new(ErrorCode::SttError, cause)),
                        ..Hearing::default()
                    }
                });
            let _ = messages
                .send(Message::Turn(Input::Heard(id, hearing)))
                .await;
        });
    }

    pub fn read(
        &mut self,
        id: JobId,
        path: PathBuf,
        guide: Option<Arc<dyn Guide>>,
        recogniser: Briefed,
    ) {
        let job = Job::default();
        let yielding = job.yielding.subscribe();
        self.hear(id, job, async move {
            file::transcribe(&recogniser, audio::file::read(path), guide, yielding).await
        });
    }

    pub fn record(
        &mut self,
        id: JobId,
        Take {
            turn,
            number,
            wake,
            guide,
        }: Take,
        recogniser: Briefed,
        services: &Services,
    ) {
        let config = &services.config;
        let beginning = Beginning {
            position: wake.map(|wake| wake.position),
            not_before: self.own_voice.clear_from(),
        };
        let stream = self.microphone.record(beginning);
        if wake.is_some_and(|wake| wake.opening == Opening::AfterPhrase { cue: true }) {
            Cue::Start.play();
        }
        let settings = live::Settings {
            tail: Duration::from_millis(config.audio.tail_ms),
            pause: Duration::from_millis(
                wake.map_or(config.audio.pause_ms, |_| config.handsfree.pause_ms),
            ),
            wake: wake.map(|wake| (services.wake_phrase(), wake.opening)),
            decode_ahead: config.stt.decode_ahead,
            guide,
        };
        let job = Job::default();
        let stop = job.stop_recording.clone();
        let messages = self.messages.clone();
        let archive =
            (config.history.enabled && config.history.store_audio).then(|| self.history.clone());
        self.hear(id, job, async move {
            let tell = async |news| {
                let input = match news {
                    News::Partial(so_far) => Input::Partial(id, so_far.text, so_far.language),
                    News::Pause => Input::Pause(id),
                    News::Silence => Input::Silence(id),
                };
                let _ = messages.send(Message::Turn(input)).await;
            };
            let mut kept = Vec::new();
            let keep = |samples: &[f32]| {
                if archive.is_some() {
                    kept.extend(samples);
                }
            };
            let hearing = live::listen(&recogniser, stream, stop, settings, keep, &tell).await;
            // After a false wake, the audio was meant for someone else.
            if let Some(history) = archive.filter(|_| wake.is_none() || !hearing.text.is_empty()) {
                history.record_audio(turn, number, kept).await;
            }
            hearing
        });
    }

    /// Returns the list to which the turn's calls are added as they are tried.
    pub fn execute(&mut self, work: Work, aim: Option<Aim>, services: &Services) -> Attempts {
        let Work {
            job: id,
            turn,
            text,
            language,
            options,
            question,
        } = work;
        let job = Job::default();
        let link = Link {
            job: id,
            reports: self.reports.clone(),
            cancel: job.abort.clone(),
        };
        let mut calls = TurnCalls::new(Arc::clone(&services.gate), link, options.dry_run);
        calls.reply_with(services.phrases.replies(&language));
        if options.mode == Mode::Command {
            self.replies = Arc::clone(&calls.replies);
        }
        let attempts = calls.attempts.clone();
        let executor: Result<Arc<dyn Executor>, _> = match (options.call, options.mode) {
            (Some(call), _) => Ok(Arc::new(Requested(call))),
            (None, Mode::Dictate) => Ok(Arc::new(services.dictation.aimed_at(aim))),
            (None, _) => services.executor(options.executor.as_deref()),
        };
        let phrases = Arc::clone(&services.phrases);
        self.spawn(id, job, async move {
            let executor = match executor {
                Ok(executor) => executor,
                Err(failure) => return calls.link.report(Progress::Done(Err(failure))).await,
            };
            if options.mode == Mode::Command {
                calls.counts = phrases.counts(&text, &language);
            }
            Context::new(calls, turn, language, question)
                .drive(&*executor, &text)
                .await;
        });
        attempts
    }

    pub fn stop_recording(&self, id: JobId) {
        if let Some(job) = self.running.get(&id) {
            job.stop_recording.cancel();
        }
    }

    pub fn set_yielding(&self, id: JobId, yields: bool) {
        if let Some(job) = self.running.get(&id) {
            job.yielding.send_replace(yields);
        }
    }

    /// Also forgets a job that has finished.
    pub fn abort(&mut self, id: JobId) {
        if let Some(job) = self.running.remove(&id) {
            job.abort.cancel();
        }
    }
}
