//! The one task that owns the daemon's state. It routes, and never awaits slow work or touches the
//! disk.

mod effects;
mod outlet;
mod reload;
mod requests;
mod startup;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use stt_common::desktop::ducking::Ducker;
use stt_common::desktop::volume::microphone::TalkKey;
use stt_common::llm;
use stt_protocol::{Event, Health, PartStatus, Question, Scope, TurnId};
use tokio::sync::{mpsc, oneshot};

use super::bus::Bus;
use super::handsfree::Handsfree;
use super::jobs::Jobs;
use super::message::Message;
use super::missed_timers::MissedTimers;
use super::outbox::Responder;
use super::services::{Builder, Services};
use super::systemd::{self, Watchdog};
use super::turn_numbers::TurnNumbers;
use super::warmer::Warmer;
use crate::audio::microphone::Signal;
use crate::executor::dictation::Aim;
use crate::gate::{Attempts, Report};
use crate::hearing::recogniser::WhisperThread;
use crate::masking::Masker;
use crate::turn::{Input, JobId, Machine, NextStep, Progress, Verdict};

pub struct Router {
    machine: Machine,
    turn_numbers: TurnNumbers,
    missed_timers: MissedTimers,
    masker: Masker,
    bus: Bus,
    jobs: Jobs,
    services: Arc<Services>,
    builder: Builder,
    own_llm: llm::Server,
    warmer: Warmer,
    handsfree: Handsfree,
    ducker: Ducker,
    talk_key: TalkKey,
    /// The jobs that record because of a key. They outlast its release by the last word.
    key_takes: Vec<JobId>,
    /// Where the verdict on each call that waits for approval goes.
    approvals: HashMap<String, oneshot::Sender<Verdict>>,
    attempts: HashMap<TurnId, Attempts>,
    /// The `teach` requests that wait for their turns to end.
    lessons: HashMap<TurnId, Responder>,
    /// The health and the open question, as they were published.
    health: Health,
    question: Option<Question>,
    microphone_open: bool,
    /// Where the focus was when each spoken dictation began.
    aims: BTreeMap<TurnId, Aim>,
    /// The reply to `last`. It is in memory only, and unmasked, since it stands in for typing.
    last: Value,
    reports: mpsc::Receiver<Report>,
    timer_events: mpsc::Receiver<Event>,
    reloads: reload::Reloads,
    whisper_thread: WhisperThread,
}

impl Router {
    pub async fn run(mut self, mut inbox: mpsc::Receiver<Message>) {
        let mut watchdog = Watchdog::from_env();
        let mut health = self.builder.health.watch();
        let timers = self.builder.tool_memory.timers.clone();
        let ringing = tokio::spawn(async move { timers.ring().await });
        health.mark_changed();
        loop {
            let deadline = self.machine.deadline();
            tokio::select! {
                biased;
                () = watchdog.feed() => {}
                Ok(()) = health.changed() => {
                    let latest = health.borrow_and_update().clone();
                    self.health_changed(latest);
                }
                Some(event) = self.timer_events.recv() => self.publish_timer(event),
                () = sleep_until(deadline) => self.step(Input::Tick),
                message = next(&mut inbox, &mut self.reports) => match message {
                    Next::Message(Message::Shutdown) => break,
                    Next::Message(message) => self.handle(message),
                    Next::Report(report) => self.report(report),
                },
            }
        }
        ringing.abort();
        drop(inbox);
        self.shut_down().await;
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Request(client, request, responder) => {
                self.request(client, request, responder)
            }
            Message::Gone(client) => {
                self.bus.unsubscribe(client);
                self.step(Input::Disconnected(client));
            }
            Message::Turn(input) => {
                if let Input::Heard(job, _) | Input::Spoken(job, _) = input {
                    self.jobs.abort(job);
                }
                self.step(input);
            }
            Message::Microphone(Signal::Level(rms)) => {
                self.publish(self.machine.turn(), Event::Level { rms })
            }
            Message::Microphone(Signal::Open(open)) => {
                self.microphone_open = open;
                self.publish(None, Event::Microphone { open });
            }
            Message::Reload => self.reload(None),
            Message::Reloaded(built, responder) => self.reloaded(built, responder),
            Message::Shutdown => {}
        }
    }

    fn report(&mut self, report: Report) {
        let Report {
            job,
            progress,
            verdict,
        } = report;
        if !self.jobs.running.contains_key(&job) {
            return;
        }
        self.learn_secrets(&progress);
        let announced = match &progress {
            Progress::Call(call, next_step) => Some((call.call.clone(), *next_step)),
            _ => None,
        };
        self.step(Input::Progress(job, progress));
        // That step may have ended the turn. Dropping the sender then refuses the call.
        let Some(verdict) = verdict.filter(|_| self.jobs.running.contains_key(&job)) else {
            return;
        };
        match announced {
            Some((call, NextStep::Ask)) => {
                self.approvals.insert(call, verdict);
            }
            Some((_, NextStep::Run)) => {
                let _ = verdict.send(Verdict::Approved(Scope::Once));
            }
            Some((_, NextStep::Withhold)) | None => {}
        }
    }

    fn step(&mut self, input: Input) {
        let (_, effects) = self.machine.step(Instant::now(), input);
        self.apply(effects);
    }

    fn health_changed(&mut self, latest: Health) {
        let mut has_server_changed = false;
        for (part, mut health) in latest {
            health.detail = self.masker.text(&health.detail);
            let previous = self.health.insert(part.clone(), health.clone());
            if previous.as_ref() != Some(&health) {
                has_server_changed |= part == "llm";
                self.publish(None, Event::Health { part, health });
            }
        }
        if has_server_changed {
            self.warmer.refresh(&self.services);
        } else {
            // The tools may have changed.
            self.warmer.expect(&self.services, "", "");
        }
        let stt = self.health.get("stt");
        let is_loading = stt.is_none_or(|stt| stt.status == PartStatus::Loading);
        self.step(Input::Loading(is_loading));
    }

    async fn shut_down(mut self) {
        systemd::stopping();
        self.step(Input::Shutdown);
        // The last events are on their way, and each connection closes when it has written them.
        drop(self.bus);
        drop(self.reports);
        drop(self.timer_events);
        self.jobs.tasks.close();
        let _ = tokio::time::timeout(Duration::from_secs(2), self.jobs.tasks.wait()).await;
        let tools = &self.builder.tool_memory;
        let unheard = self.missed_timers.into_untold();
        tools.timers.keep_for_next_start(unheard);
        let _ = tokio::join!(
            self.own_llm.stop(),
            tokio::time::timeout(Duration::from_secs(2), self.ducker.stop()),
            tokio::time::timeout(Duration::from_secs(2), self.talk_key.stop()),
            tools.remote.hub.stop(),
            self.turn_numbers.close(self.machine.last_turn()),
            self.jobs.history.flush(),
            self.builder.gate_memory.ledger.flush(),
            tools.timers.flush()
        );
        // Last, since whisper.cpp's encoder pass must be waited out, and all else is saved by then.
        drop(self.whisper_thread);
    }
}

enum Next {
    Message(Message),
    Report(Report),
}

/// Takes from both fairly, so that a flood of requests cannot starve a turn, nor a turn a cancel.
async fn next(inbox: &mut mpsc::Receiver<Message>, reports: &mut mpsc::Receiver<Report>) -> Next {
    tokio::select! {
        message = inbox.recv() => Next::Message(message.unwrap_or(Message::Shutdown)),
        Some(report) = reports.recv() => Next::Report(report),
    }
}

async fn sleep_until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => tokio::time::sleep_until(deadline.into()).await,
        None => std::future::pending().await,
    }
}
