//! The parts that hands-free use adds: the wake phrase's spotter, and the voice.

use std::sync::Arc;

use stt_common::system::health::Reporter;
use stt_common::system::lock;
use stt_protocol::PartStatus;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::jobs::{Job, Jobs};
use super::message::Message;
use super::services::Services;
use crate::hearing::wake;
use crate::speech;
use crate::turn::{Input, JobId};

pub struct Handsfree {
    spotter: Option<AbortOnDropHandle<()>>,
    /// The latest speech, and where its text goes until that is complete. The turn machine bounds
    /// it.
    speech: Option<(JobId, mpsc::UnboundedSender<String>)>,
    health: Reporter,
}

impl Handsfree {
    pub fn new(health: Reporter) -> Self {
        Self {
            spotter: None,
            speech: None,
            health,
        }
    }

    /// Also after a reload, since the phrase, the transcriber or the voice may have changed.
    pub fn configure(&mut self, listening: bool, jobs: &Jobs, services: &Services) {
        self.spotter = listening.then(|| {
            let messages = jobs.messages.clone();
            let tell = move |news| {
                let messages = messages.clone();
                async move {
                    let _ = messages.send(Message::Turn(Input::Overheard(news))).await;
                }
            };
            let recogniser = Arc::clone(&services.recogniser);
            let spotting = wake::spot(
                recogniser,
                jobs.microphone.monitor(),
                services.wake_phrase(),
                jobs.own_voice.clone(),
                tell,
            );
            AbortOnDropHandle::new(tokio::spawn(spotting))
        });
        match &services.voice {
            _ if !listening && !services.config.speech.enabled => {
                self.health.report(PartStatus::Off, "speech.enabled is off")
            }
            Ok(engine) => {
                self.health.ok(engine.name());
                let engine = Arc::clone(engine);
                tokio::spawn(async move { engine.get_ready() });
            }
            Err(cause) => self.health.degraded(cause),
        }
    }

    /// Whether this speech has been begun, and its text is not yet complete.
    pub fn is_open(&self, id: JobId) -> bool {
        self.speech.as_ref().is_some_and(|(job, _)| *job == id)
    }

    pub fn say(
        &mut self,
        id: JobId,
        text: String,
        last: bool,
        jobs: &mut Jobs,
        services: &Services,
    ) {
        let open = self.speech.take().filter(|(job, _)| *job == id);
        let sender = open.map_or_else(|| self.begin(id, jobs, services), |(_, sender)| sender);
        let _ = sender.send(text);
        self.speech = (!last).then_some((id, sender));
    }

    fn begin(
        &self,
        id: JobId,
        jobs: &mut Jobs,
        services: &Services,
    ) -> mpsc::UnboundedSender<String> {
        let (sender, mut text) = mpsc::unbounded_channel();
        let voice = services.voice_for(lock(&jobs.replies).language());
        let own_voice = jobs.own_voice.clone();
        let messages = jobs.messages.clone();
        let health = self.health.clone();
        jobs.spawn(id, Job::default(), async move {
            let send = async |input| {
                let _ = messages.send(Message::Turn(input)).await;
            };
            let speak = async {
                let engine = voice?;
                speech::speak(&engine, &mut text, &own_voice, send(Input::Sounding(id)))
                    .await
                    .map(|()| engine.name())
            };
            let heard = speak
                .await
                .map(|name| health.ok(name))
                .map_err(|cause| health.degraded(cause))
                .is_ok();
            // After a failure, the rest of the reply must not start another try.
            while text.recv().await.is_some() {}
            send(Input::Spoken(id, heard)).await;
        });
        sender
    }
}
