//! All that leaves the daemon as an event, a snapshot, speech or a stored record. It is masked
//! here.

use stt_common::system::lock;
use stt_common::text::clip;
use stt_protocol::{ErrorCode, Event, Failure, Snapshot, ToolCall, TurnId, TurnRecord, VERSION};

use super::Router;
use crate::daemon::log;
use crate::daemon::outbox::Outbox;
use crate::executor::phrases::TEACH_TOOL;
use crate::language::replies::say;
use crate::speech::approval_question;
use crate::turn::{ClientId, JobId, Progress, Subject};

impl Router {
    pub(super) fn learn_secrets(&mut self, progress: &Progress) {
        match progress {
            Progress::Call(ToolCall { tool, args, .. }, _)
            | Progress::Invalid { tool, args, .. } => {
                self.declare(tool);
                self.masker.learn(args);
                if let Progress::Call(
                    ToolCall {
                        undoes: Some(undone),
                        ..
                    },
                    _,
                ) = progress
                {
                    self.declare(&undone.tool);
                }
            }
            Progress::Event(Event::Step(step)) => {
                // A plan names an MCP tool without its server.
                let name = step.planned.tool.as_deref();
                for entry in self.services.gate.registry.entries() {
                    if name.is_some_and(|name| entry.tool.name.ends_with(name)) {
                        self.masker.declare(&entry.tool.parameters);
                    }
                }
            }
            Progress::Caveat(caveat) => self.masker.expect_caveat(caveat),
            Progress::CallEnded(result, _) => {
                if let Some(data) = &result.structured {
                    self.masker.learn(data);
                }
            }
            Progress::Asked(question) => match &question.subject {
                Subject::Value(missing) => {
                    self.masker.learn(&missing.call.args);
                    self.masker.expect_value(&missing.parameter);
                }
                Subject::Offer(offer) => {
                    for call in &offer.calls {
                        self.declare(&call.tool);
                        self.masker.learn(&call.args);
                    }
                }
                Subject::ExecutorsOwn => {}
            },
            _ => {}
        }
    }

    fn declare(&mut self, tool: &str) {
        if let Some(entry) = self.services.gate.registry.get(tool) {
            self.masker.declare(&entry.tool.parameters);
        }
    }

    pub(super) fn publish(&mut self, turn: Option<TurnId>, event: Event) {
        for event in self.masker.events(turn, event) {
            if let Event::Question { question } = &event {
                self.question.clone_from(question);
            }
            log::event(turn, &event);
            self.bus.publish(turn, event);
        }
    }

    pub(super) fn publish_timer(&mut self, event: Event) {
        let is_heard = self.bus.has_subscriber_to(event.name());
        self.missed_timers.follow(&event, is_heard);
        self.publish(None, event);
    }

    pub(super) fn subscribe(
        &mut self,
        client: ClientId,
        outbox: Outbox,
        events: Option<Vec<String>>,
    ) {
        let snapshot = self.snapshot();
        let running = snapshot.timers.clone();
        let hello = Event::Hello(snapshot);
        self.bus
            .subscribe(client, outbox, events, self.machine.turn(), hello);
        if self.bus.is_subscribed_to(client, "timer") {
            for missed in self.missed_timers.tell(&running) {
                for event in self.masker.events(None, missed) {
                    self.bus.repeat_for(client, event);
                }
            }
        }
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let mut timers = self.builder.tool_memory.timers.running();
        for timer in &mut timers {
            self.masker.timer(timer);
        }
        let mut pending = self.machine.pending().cloned();
        if let Some(call) = &mut pending {
            self.masker.call(call);
        }
        Snapshot {
            protocol: VERSION,
            version: env!("CARGO_PKG_VERSION").into(),
            state: self.machine.state(),
            health: self.health.clone(),
            pending,
            timers,
            microphone_open: self.microphone_open,
            listening: self.machine.is_listening(),
            question: self.question.clone(),
        }
    }

    pub(super) fn say(&mut self, job: JobId, text: &str, is_last: bool) {
        let text = self
            .masker
            .speech(text, !self.handsfree.is_open(job), is_last);
        self.handsfree
            .say(job, text, is_last, &mut self.jobs, &self.services);
    }

    pub(super) fn ask_aloud(&mut self, job: JobId, mut call: ToolCall) {
        self.masker.call(&mut call);
        // The form feed ends whatever was being said. The text is not masked again, which could
        // hide a path whole.
        let replies = lock(&self.jobs.replies).clone();
        let question = format!("\x0c{}", approval_question(&call, &replies));
        self.handsfree
            .say(job, question, true, &mut self.jobs, &self.services);
    }

    pub(super) fn say_failure(&mut self, job: JobId, failure: &Failure) {
        // The next step is advice for the keyboard, so it is left out. Cutting comes after masking.
        let failure = self.masker.failure(failure);
        // The prefix is for programs and models, and English in any reply.
        let cause = failure.cause().trim_start_matches("tool error: ");
        let replies = lock(&self.jobs.replies).clone();
        let cause = match failure.code {
            _ if replies.language() == "en" => clip(cause, 300),
            // The turn machine and the gate word these, and know only English.
            ErrorCode::Denied => say!(replies, "approve-refused"),
            ErrorCode::ConfirmationRequired => say!(replies, "approve-unanswered"),
            _ => clip(cause, 300),
        };
        let words = format!("\x0c{cause}");
        self.handsfree
            .say(job, words, true, &mut self.jobs, &self.services);
    }

    pub(super) fn store(&mut self, record: &TurnRecord) {
        if let Some(attempts) = self
            .attempts
            .remove(&record.turn)
            .filter(|_| !record.outcome.dry_run)
        {
            let rows = attempts.all().into_iter().map(|mut tried| {
                tried.args = self.masker.arguments(&tried.args);
                tried.output = self.masker.text(&tried.output);
                tried.into_row(&attempts.turn)
            });
            self.builder.gate_memory.ledger.record(rows.collect());
        }
        let mut masked = record.clone();
        self.masker.record(&mut masked);
        if !self.is_about_teaching(record) {
            self.builder.recent.record(record, &masked);
        }
        self.jobs
            .history
            .record(masked, &self.services.config.history);
    }

    /// Whether all that the turn did was to teach a phrase, try to, or ask for its name.
    fn is_about_teaching(&self, record: &TurnRecord) -> bool {
        let unfinished = self.machine.unfinished_call(record.turn);
        let made = record.calls.iter().map(|call| &call.announced.tool);
        let tools: Vec<_> = made.chain(unfinished.map(|call| &call.tool)).collect();
        !tools.is_empty() && tools.iter().all(|tool| *tool == TEACH_TOOL)
    }
}
