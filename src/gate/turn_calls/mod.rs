//! The calls of one turn: which of them run together, and what ends the turn.

mod one_call;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use futures_util::future::join_all;
use one_call::ValidCall;
use serde_json::Value;
use stt_common::system::lock;
use stt_common::text::clip;
use stt_protocol::{ErrorCode, Event, Failure};

use super::{Attempts, Caller, Count, Gate, Link};
use crate::call::{Answer, Call};
use crate::language::replies::Replies;
use crate::turn::Progress;

/// The most tools that a hint names.
const HINTED_NAMES: usize = 40;

pub struct TurnCalls {
    pub gate: Arc<Gate>,
    pub link: Link,
    pub dry_run: bool,
    /// The numbers in the request that may ask for a call more than once.
    pub counts: Vec<Count>,
    pub attempts: Attempts,
    calls_made: AtomicUsize,
    caveat: Mutex<Option<&'static str>>,
    /// The tools with a call that was not run, because the same one had just worked.
    skipped_repeats: Mutex<BTreeSet<String>>,
    /// Counts a model's replies. Held for a whole batch, so that batches never overlap.
    batches: tokio::sync::Mutex<usize>,
    /// Shared with whatever speaks for the turn.
    pub replies: Arc<Mutex<Replies>>,
    ending: OnceLock<Failure>,
}

impl TurnCalls {
    pub fn new(gate: Arc<Gate>, link: Link, dry_run: bool) -> Self {
        let name = format!("{:x}-{}", jiff::Timestamp::now().as_microsecond(), link.job);
        Self {
            gate,
            link,
            dry_run,
            counts: Vec::new(),
            attempts: Attempts::new(&name),
            calls_made: AtomicUsize::new(0),
            caveat: Mutex::new(None),
            skipped_repeats: Mutex::default(),
            batches: tokio::sync::Mutex::new(0),
            replies: Arc::default(),
            ending: OnceLock::new(),
        }
    }

    /// What the tools of this turn word their results with.
    pub fn replies(&self) -> Replies {
        lock(&self.replies).clone()
    }

    pub fn reply_with(&self, replies: Replies) {
        *lock(&self.replies) = replies;
    }

    /// The failure that ended the turn at the gate. An executor cannot go on after it, or hide it.
    pub fn ending(&self) -> Option<&Failure> {
        self.ending.get()
    }

    /// What the reply must add, since the executor may claim more than was done.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats: Vec<_> = lock(&self.skipped_repeats)
            .iter()
            .map(|tool| format!("A repeat of {} was not run.", tool.replace('_', " ")))
            .collect();
        caveats.extend(lock(&self.caveat).map(str::to_owned));
        caveats
    }

    /// The tools' own words tell of no repeat that was skipped, so they need no warning of one.
    pub fn note_reply_is_tools_own(&self) {
        lock(&self.skipped_repeats).clear();
    }

    /// Takes the calls of one reply, and answers each in order. An error ends the turn.
    pub async fn call_all(&self, calls: Vec<Call>, caller: Caller) -> Result<Vec<Answer>, Failure> {
        let mut reply = self.batches.lock().await;
        *reply += 1;
        let mut answers = Vec::new();
        let mut together = Vec::new();
        for (position, call) in calls.into_iter().enumerate() {
            match self.validate(&call, caller, *reply, position).await {
                Ok(valid) if self.gate.settings.parallel && valid.may_overlap(&self.gate) => {
                    together.push(valid)
                }
                alone => {
                    answers.extend(self.run_together(std::mem::take(&mut together)).await?);
                    match alone {
                        Ok(valid) => answers.extend(self.run_together(vec![valid]).await?),
                        Err(hint) => answers.push(self.refuse(call, &hint, caller).await?),
                    }
                }
            }
        }
        answers.extend(self.run_together(together).await?);
        Ok(answers)
    }

    async fn run_together(&self, calls: Vec<ValidCall>) -> Result<Vec<Answer>, Failure> {
        if let Some(ending) = self.ending() {
            return Err(ending.clone());
        }
        // One by one, so that the events keep the calls' order.
        let mut running = Vec::new();
        for call in calls {
            let announced = call
                .announce(self)
                .await
                .map_err(|failure| self.end(failure))?;
            running.push(announced.finish());
        }
        let answers = join_all(running).await;
        answers
            .into_iter()
            .collect::<Result<_, _>>()
            .map_err(|failure| self.end(failure))
    }

    fn end(&self, failure: Failure) -> Failure {
        self.ending.get_or_init(|| failure).clone()
    }

    /// The error tells a model how to correct the call.
    async fn validate(
        &self,
        call: &Call,
        caller: Caller,
        reply: usize,
        position: usize,
    ) -> Result<ValidCall, String> {
        let Some(entry) = self.gate.registry.get(&call.tool) else {
            let offered = self.gate.offered(self.dry_run).await;
            let names: Vec<_> = offered
                .iter()
                .take(HINTED_NAMES)
                .map(|entry| entry.tool.name.as_str())
                .collect();
            return Err(format!(
                "there is no tool `{}`; the tools are: {}",
                clip(&call.tool, 64),
                names.join(", ")
            ));
        };
        match entry.validate(&call.args) {
            Ok(args) => Ok(ValidCall {
                entry,
                args,
                caller,
                reply,
                position,
            }),
            Err(error) => Err(format!(
                "bad arguments for {}: {error}; call it as {}",
                call.tool,
                entry.tool.told_signature()
            )),
        }
    }

    async fn refuse(&self, call: Call, hint: &str, caller: Caller) -> Result<Answer, Failure> {
        let failure = Failure::new(
            ErrorCode::InvalidToolCall,
            format!("invalid tool call: {hint}"),
        );
        // Text that is not even JSON has no field names by which to find its secrets.
        let args = if call.args.is_object() {
            call.args
        } else {
            Value::Null
        };
        self.link
            .report(Progress::Invalid {
                tool: clip(&call.tool, 64),
                args,
                failure: failure.clone(),
            })
            .await;
        let output = failure.message.clone();
        self.go_on_after(failure, caller)
            .await
            .map_err(|failure| self.end(failure))?;
        Ok(Answer {
            ok: false,
            output,
            status: None,
        })
    }

    /// Publishes a failure that a model may correct. Where it may not, the failure ends the turn.
    async fn go_on_after(&self, failure: Failure, caller: Caller) -> Result<(), Failure> {
        if self.gate.settings.stop_on_error || caller == Caller::Phrase {
            return Err(failure);
        }
        self.link
            .report(Progress::Event(Event::error(&failure, false)))
            .await;
        Ok(())
    }

    fn next_call_id(&self) -> String {
        format!(
            "{}-{}",
            self.attempts.turn,
            self.calls_made.fetch_add(1, Ordering::Relaxed) + 1
        )
    }
}
