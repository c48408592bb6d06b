//! What the daemon publishes to its subscribers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::matched::Match;
use crate::{ErrorCode, Failure, Mode, TurnId};

/// An event as it is published.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Published {
    #[serde(flatten)]
    pub event: Event,
    pub seq: u64,
    pub ts: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<TurnId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    Hello(Snapshot),
    State {
        state: State,
    },
    Microphone {
        open: bool,
    },
    Listening {
        on: bool,
    },
    Wake {
        /// False for a follow-up or an answer, which need none.
        phrase: bool,
    },
    Level {
        rms: f32,
    },
    Partial {
        text: String,
    },
    Transcript {
        text: String,
        language: String,
        #[serde(default)]
        mode: Mode,
    },
    Text {
        delta: String,
    },
    ToolCall(ToolCall),
    Confirmation {
        call: String,
        approved: bool,
        by: Answerer,
    },
    ToolResult(ToolResult),
    /// A question was opened, or with `None`, closed.
    Question {
        question: Option<Question>,
    },
    Usage(Usage),
    Plan(crate::PlanReport),
    Step(crate::StepReport),
    Checkpoint(crate::Checkpoint),
    Timer {
        action: TimerAction,
        #[serde(flatten)]
        timer: Timer,
        timers: Vec<Timer>,
        /// It has fired late, because the daemon was down or the machine asleep.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        missed: bool,
    },
    Health {
        part: String,
        #[serde(flatten)]
        health: PartHealth,
    },
    Error {
        code: ErrorCode,
        message: String,
        fatal: bool,
    },
    Result(Outcome),
    /// An event from a later release.
    #[serde(other)]
    Unknown,
}

impl Event {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Hello(_) => "hello",
            Self::State { .. } => "state",
            Self::Microphone { .. } => "microphone",
            Self::Listening { .. } => "listening",
            Self::Wake { .. } => "wake",
            Self::Level { .. } => "level",
            Self::Partial { .. } => "partial",
            Self::Transcript { .. } => "transcript",
            Self::Text { .. } => "text",
            Self::ToolCall(_) => "tool_call",
            Self::Confirmation { .. } => "confirmation",
            Self::ToolResult(_) => "tool_result",
            Self::Question { .. } => "question",
            Self::Usage(_) => "usage",
            Self::Plan(_) => "plan",
            Self::Step(_) => "step",
            Self::Checkpoint(_) => "checkpoint",
            Self::Timer { .. } => "timer",
            Self::Health { .. } => "health",
            Self::Error { .. } => "error",
            Self::Result(_) => "result",
            Self::Unknown => "unknown",
        }
    }

    pub fn error(failure: &Failure, fatal: bool) -> Self {
        Self::Error {
            code: failure.code,
            message: failure.message.clone(),
            fatal,
        }
    }
}

/// All that a late joiner needs: the body of `hello` and of the `status` reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Snapshot {
    pub protocol: u32,
    pub version: String,
    pub state: State,
    pub health: Health,
    pub pending: Option<ToolCall>,
    pub timers: Vec<Timer>,
    pub microphone_open: bool,
    #[serde(default)]
    pub listening: bool,
    #[serde(default)]
    pub question: Option<Question>,
}

/// A question that ended a turn. The next command is tried as its answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Question {
    /// The turn that asked it.
    pub turn: TurnId,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum State {
    Loading,
    Idle,
    Listening,
    Recording,
    Transcribing,
    Thinking,
    Confirming,
    Acting,
    Speaking,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ToolCall {
    pub call: String,
    pub tool: String,
    pub args: Value,
    pub requires_confirmation: bool,
    pub side_effect: SideEffect,
    /// The rule that decided whether it runs, asks or is refused.
    pub policy: String,
    pub cost: Cost,
    /// Its place among the calls of one reply, from 0.
    pub queue_position: usize,
    /// For `undo`: the call that it would reverse.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<UndoneCall>,
}

impl ToolCall {
    /// What to know before approving, if the call itself does not show it: which phrase a lesson
    /// would shadow.
    pub fn warning(&self) -> Option<&str> {
        let reason = self.policy.strip_prefix("always asks: ");
        reason.filter(|_| self.tool == "phrase_teach")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct UndoneCall {
    pub tool: String,
    pub args: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ToolResult {
    pub call: String,
    pub tool: String,
    pub status: CallStatus,
    pub output: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structured: Option<Value>,
    pub duration_ms: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum CallStatus {
    Worked,
    Failed,
    Denied,
    Skipped,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum SideEffect {
    #[default]
    ReadOnly,
    Mutating,
}

/// How far a tool has to reach, as a rough guide to what it costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Cost {
    /// Stays inside the daemon.
    #[default]
    Instant,
    /// Touches files or a desktop service.
    Local,
    /// Runs a program that the user or the model chose.
    External,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Answerer {
    Client,
    Voice,
    Timeout,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cached_tokens: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Timer {
    pub id: u64,
    pub label: Option<String>,
    pub seconds: u64,
    /// Unix seconds. For one that is paused, as if it went on now.
    pub due: f64,
    /// An alarm goes off when the local clock shows this, such as `2031-05-04T07:30:00`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// The days on which an alarm comes again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<String>,
    /// The seconds that are left, while it is paused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paused: Option<f64>,
    /// It stands for one that has gone off and was snoozed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub snoozed: bool,
}

impl Timer {
    /// Whether it goes by the clock, and not by a length of time.
    pub fn is_alarm(&self) -> bool {
        self.at.is_some()
    }

    /// In whole seconds, rounded up.
    pub fn left(&self) -> u64 {
        let left = self.paused.unwrap_or(self.due - crate::unix_now());
        left.ceil() as u64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TimerAction {
    Set,
    Cancelled,
    Fired,
    /// One that had fired was told to stop.
    Dismissed,
    /// It was made longer or shorter, paused or resumed, or the clock was set.
    Changed,
}

pub type Health = BTreeMap<String, PartHealth>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PartHealth {
    pub status: PartStatus,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum PartStatus {
    Ok,
    Loading,
    Degraded,
    Off,
}

/// The body of `result`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Outcome {
    pub ok: bool,
    pub result: String,
    pub tool: Option<String>,
    pub args: Option<Value>,
    pub side_effect: SideEffect,
    pub requires_confirmation: bool,
    pub confirmed: Option<bool>,
    pub route: String,
    /// How many calls worked. With 0, the result is only words.
    pub actions: usize,
    pub dry_run: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
    pub timings: Timings,
    /// `None` for a turn that an earlier release stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// How the command matched, if a phrase took it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matched: Option<Match>,
}

impl Outcome {
    pub fn error_code(&self) -> Option<ErrorCode> {
        self.error.as_ref().map(|failure| failure.code)
    }

    /// Whether `result` is a question for the user, which is no failure to show.
    pub fn is_question(&self) -> bool {
        self.error_code() == Some(ErrorCode::NeedsAnswer)
    }

    /// Whether the user ended the turn, by a cancel or a no. That is no failure to show either.
    pub fn is_called_off(&self) -> bool {
        match self.error_code() {
            Some(ErrorCode::Cancelled) => true,
            Some(ErrorCode::Denied) => self.confirmed == Some(false),
            _ => false,
        }
    }

    /// Whether there is nothing to show or say, as after "never mind".
    pub fn is_quiet(&self) -> bool {
        self.ok && self.result.is_empty() && self.tool.is_none()
    }
}

/// Where a turn came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Origin {
    /// A recording that `start` or `toggle` began.
    Key,
    /// A recording that the wake phrase, a follow-up or an answer began.
    HandsFree,
    /// `run` with `text`.
    Text,
    /// `run` with `audio`.
    File,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Timings {
    pub queue_ms: f64,
    pub record_ms: f64,
    pub transcribe_ms: f64,
    pub execute_ms: f64,
    pub total_ms: f64,
}
