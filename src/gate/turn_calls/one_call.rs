//! The steps of one valid call: policy, earlier attempts, approval, run, record.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use serde_json::Value;
use stt_common::config::Permission;
use stt_common::desktop::lockers;
use stt_common::system::lock;
use stt_common::text::{clip, panic_message};
use stt_protocol::{
    CallStatus, ErrorCode, Failure, Scope, SideEffect, ToolCall, ToolResult, UndoneCall, millis,
};
use tracing::Instrument;

use super::TurnCalls;
use crate::call::Answer;
use crate::gate::attempts::Tried;
use crate::gate::policy::Decision;
use crate::gate::registry::Entry;
use crate::gate::tool::{Approved, Caveat, Concern, Output};
use crate::gate::trail::UNDO_TOOL;
use crate::gate::{Caller, Gate, repeats};
use crate::turn::{NextStep, Progress, Verdict};

/// The most output that an event carries.
const MAX_OUTPUT: usize = 20_000;

pub struct ValidCall {
    pub entry: Arc<Entry>,
    pub args: Value,
    pub caller: Caller,
    /// Which of the model's replies made it, and its place among that reply's calls.
    pub reply: usize,
    pub position: usize,
}

pub struct AnnouncedCall<'a> {
    call: ValidCall,
    turn: &'a TurnCalls,
    id: String,
    /// Its place among the turn's attempts.
    attempt: usize,
    obstacle: Option<Obstacle>,
    span: tracing::Span,
}

/// Why a call does not run.
enum Obstacle {
    Blocked(String),
    Unfit(String),
    /// `done` says whether what it asked for is done all the same.
    Skipped {
        why: String,
        done: bool,
    },
}

impl ValidCall {
    pub fn may_overlap(&self, gate: &Gate) -> bool {
        let tool = &self.entry.tool;
        let decision = || self.decide(gate, tool.concern(&self.args).as_ref());
        tool.side_effect == SideEffect::ReadOnly && decision().permission == Permission::Allow
    }

    /// The call that this one would reverse.
    fn undoes(&self, gate: &Gate) -> Option<UndoneCall> {
        let is_undo = self.entry.tool.name == UNDO_TOOL;
        is_undo.then(|| gate.trail.next_to_undo())?
    }

    fn decide(&self, gate: &Gate, concern: Option<&Concern>) -> Decision {
        let tool = &self.entry.tool;
        let Some(undone) = self.undoes(gate) else {
            return gate.policy.decide(tool, concern, self.caller);
        };
        let reversed = gate.registry.get(&undone.tool);
        let reversed = reversed.as_ref().map(|entry| &entry.tool);
        gate.policy.decide_undo(tool, reversed, self.caller)
    }

    fn grant(&self, gate: &Gate) {
        gate.policy.grant(&self.entry.tool.name);
        if let Some(undone) = self.undoes(gate) {
            gate.policy.grant_undo(&undone.tool);
        }
    }

    /// Takes the call as far as its go-ahead. An error ends the turn.
    pub async fn announce(self, turn: &TurnCalls) -> Result<AnnouncedCall<'_>, Failure> {
        let tool = &self.entry.tool;
        let id = turn.next_call_id();
        let span = tracing::debug_span!("call", %id, tool = %tool.name);
        let concern = tool.concern(&self.args);
        let undoes = self.undoes(&turn.gate);
        let decision = self.decide(&turn.gate, concern.as_ref());
        tracing::debug!(
            parent: &span,
            caller = ?self.caller,
            permission = ?decision.permission,
            "decided"
        );
        let side_effect = tool.side_effect_of(&self.args);
        let tried = Tried::new(
            &tool.name,
            &self.args,
            self.reply,
            side_effect == SideEffect::Mutating,
        );
        let mut obstacle = self.obstacle(turn, &decision, concern, &tried).await;
        let attempt = turn.attempts.add(tried);
        let is_skipped = turn.dry_run || matches!(obstacle, Some(Obstacle::Skipped { .. }));
        if side_effect == SideEffect::Mutating && !is_skipped {
            turn.gate.trail.begin(&tool.name);
        }

        let asks = decision.permission == Permission::Ask && (obstacle.is_none() || turn.dry_run);
        let announcement = ToolCall {
            call: id.clone(),
            tool: tool.name.clone(),
            args: self.args.clone(),
            requires_confirmation: asks,
            side_effect,
            policy: decision.rule,
            cost: tool.cost,
            queue_position: self.position,
            undoes,
        };
        if obstacle.is_some() {
            // Obstacles are checked afresh on each try, so this failure must not block the next.
            turn.attempts.outdate(attempt..attempt + 1);
            turn.link
                .report(Progress::Call(announcement, NextStep::Withhold))
                .await;
        } else {
            turn.attempts
                .update(attempt, CallStatus::Denied, "not approved");
            let next_step = if asks { NextStep::Ask } else { NextStep::Run };
            match turn.link.wait_for_go_ahead(announcement, next_step).await {
                Some(Verdict::Approved(Scope::Once)) => {}
                Some(Verdict::Approved(Scope::Session)) => self.grant(&turn.gate),
                Some(Verdict::Denied) | None => {
                    return Err(Failure::new(ErrorCode::Denied, "the call was not approved"));
                }
            }
            // The screen may have been locked while the question was open.
            if asks {
                obstacle = self.screen_lock(&turn.gate).await;
            }
        }
        Ok(AnnouncedCall {
            call: self,
            turn,
            id,
            attempt,
            obstacle,
            span,
        })
    }

    async fn obstacle(
        &self,
        turn: &TurnCalls,
        decision: &Decision,
        concern: Option<Concern>,
        tried: &Tried,
    ) -> Option<Obstacle> {
        let name = &self.entry.tool.name;
        let limit = turn.gate.settings.max_calls_per_iteration;
        let by_model = self.caller == Caller::Model;
        if by_model && self.position >= limit {
            let why = format!(
                "not run: one reply may make {limit} calls; call it again if it is still needed"
            );
            return Some(Obstacle::Skipped { why, done: false });
        }
        if decision.permission == Permission::Deny {
            return Some(Obstacle::Blocked(format!(
                "{name} is blocked by {}",
                decision.rule
            )));
        }
        if turn.dry_run {
            return Some(Obstacle::Skipped {
                why: format!("dry run: {name} was not run"),
                done: true,
            });
        }
        if let Some(locked) = self.screen_lock(&turn.gate).await {
            return Some(locked);
        }
        let times_asked = repeats::times_asked(&turn.counts, &self.args);
        if by_model && let Some(earlier) = turn.attempts.repeated_by(tried, times_asked) {
            let done = earlier.status == CallStatus::Worked;
            let what = if done {
                "already worked"
            } else {
                "just failed"
            };
            let why = format!("skipped: the same call {what}: {}", earlier.brief_output());
            if done {
                lock(&turn.skipped_repeats).insert(name.clone());
            }
            return Some(Obstacle::Skipped { why, done });
        }
        if let Some(Concern::Unfit(why)) = concern {
            return Some(Obstacle::Unfit(why));
        }
        let why = self.entry.tool.unavailable().await?;
        Some(Obstacle::Unfit(format!("{name} is not available: {why}")))
    }

    async fn screen_lock(&self, gate: &Gate) -> Option<Obstacle> {
        let name = &self.entry.tool.name;
        let allowed = &gate.settings.allow_when_locked;
        let is_allowed = allowed.contains(name)
            && self
                .undoes(gate)
                .is_none_or(|undone| allowed.contains(&undone.tool));
        let is_barred = !is_allowed && lockers::is_locked().await;
        is_barred.then(|| {
            Obstacle::Blocked(format!(
                "{name} is blocked while the screen is locked; \
                 unlock it, or list the tool in tools.allow_when_locked"
            ))
        })
    }

    async fn run(&self, turn: &TurnCalls, attempt: usize) -> Output {
        let tool = &self.entry.tool;
        let limit = tool
            .timeout
            .unwrap_or(Duration::from_secs(turn.gate.settings.timeout_secs));
        // Dropping the future, at the limit or on a cancel, kills the tool's process group.
        let running = AssertUnwindSafe(tool.call(Approved {
            args: self.args.clone(),
            follows_other_calls: attempt > 0,
            replies: turn.replies(),
        }))
        .catch_unwind();
        let timed = tokio::time::timeout(limit, running);
        let cause = match turn.link.cancel.run_until_cancelled(timed).await {
            None => "stopped midway".to_owned(),
            Some(Err(_elapsed)) => {
                let seconds = limit.as_secs();
                format!(
                    "{} timed out after {seconds} s and was stopped, so its outcome is unknown",
                    tool.name
                )
            }
            Some(Ok(Err(panic))) => format!("{} crashed: {}", tool.name, panic_message(&*panic)),
            Some(Ok(Ok(done))) => match done {
                Ok(output) => return output,
                Err(cause) => cause,
            },
        };
        Output {
            failed: true,
            ..cause.into()
        }
    }
}

impl AnnouncedCall<'_> {
    pub async fn finish(mut self) -> Result<Answer, Failure> {
        if let Some(obstacle) = self.obstacle.take() {
            let (status, output) = obstacle.outcome();
            return self.record(status, output, Duration::ZERO).await;
        }
        self.turn
            .attempts
            .update(self.attempt, CallStatus::Failed, "stopped midway");
        let started = Instant::now();
        let mut output = self
            .call
            .run(self.turn, self.attempt)
            .instrument(self.span.clone())
            .await;
        if let Some(reversal) = output.reversal.take() {
            let ValidCall { entry, args, .. } = &self.call;
            self.turn
                .gate
                .trail
                .complete(&entry.tool.name, args, reversal);
        }
        let status = if output.failed {
            CallStatus::Failed
        } else {
            CallStatus::Worked
        };
        self.record(status, output, started.elapsed()).await
    }

    async fn record(
        self,
        status: CallStatus,
        output: Output,
        duration: Duration,
    ) -> Result<Answer, Failure> {
        let turn = self.turn;
        tracing::debug!(parent: &self.span, ?status, ?duration, "ended");
        turn.attempts.update(self.attempt, status, &output.text);
        if output.clears_failures && !output.failed {
            turn.attempts.outdate(0..self.attempt);
        }
        match output.caveat {
            Some(Caveat::Raised(caveat)) => *lock(&turn.caveat) = Some(caveat),
            Some(Caveat::Lifted) => *lock(&turn.caveat) = None,
            None => {}
        }

        let failure = output.failed.then(|| match status {
            CallStatus::Denied => Failure::new(ErrorCode::Denied, &output.text),
            _ => Failure::new(
                ErrorCode::ToolError,
                format!("tool error: {}", clip(&output.text, 1000)),
            ),
        });
        let result = ToolResult {
            call: self.id,
            tool: self.call.entry.tool.name.clone(),
            status,
            output: clip(&output.text, MAX_OUTPUT),
            structured: output.structured,
            duration_ms: millis(duration),
        };
        turn.link
            .report(Progress::CallEnded(result, failure.clone()))
            .await;
        match (failure, status) {
            (Some(failure), CallStatus::Denied) => Err(failure),
            (Some(failure), CallStatus::Failed) => {
                turn.go_on_after(failure, self.call.caller).await?;
                Ok(Answer {
                    ok: false,
                    output: format!("tool error: {}", output.text),
                    status: Some(status),
                })
            }
            (failure, _) => Ok(Answer {
                ok: failure.is_none(),
                output: output.text,
                status: Some(status),
            }),
        }
    }
}

impl Obstacle {
    fn outcome(self) -> (CallStatus, Output) {
        let (status, text, failed) = match self {
            Self::Blocked(rule) => (CallStatus::Denied, rule, true),
            Self::Unfit(why) => (CallStatus::Failed, why, true),
            Self::Skipped { why, done } => (CallStatus::Skipped, why, !done),
        };
        (
            status,
            Output {
                failed,
                ..text.into()
            },
        )
    }
}
