//! The one stopwatch. Like a timer, it counts through a suspend and a restart.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Timers;
use crate::gate::tool::{Approved, Done, Output, Tool};
use crate::language::replies::say;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Stopwatch {
    /// `zero` is when it would have begun without its pauses, in Unix seconds.
    Running {
        zero: f64,
    },
    Paused {
        seconds: f64,
    },
    /// "Start" begins again from zero.
    Stopped {
        seconds: f64,
    },
}

impl Stopwatch {
    fn seconds(self, now: f64) -> f64 {
        match self {
            Self::Running { zero } => now - zero,
            Self::Paused { seconds } | Self::Stopped { seconds } => seconds,
        }
    }

    /// After the clock has been set by `step` seconds.
    pub(super) fn shifted(self, step: f64) -> Self {
        match self {
            Self::Running { zero } => Self::Running { zero: zero + step },
            standing => standing,
        }
    }
}

pub fn tool(timers: &Timers) -> Tool {
    let actions = ["start", "pause", "resume", "stop", "reset", "read"];
    Tool::new(
        "stopwatch",
        "Work the stopwatch, which counts up",
        timers,
        work,
    )
    .required("action", json!({ "type": "string", "enum": actions }))
    .mutating()
    .only_reads_if(|args| args["action"] == "read")
}

async fn work(timers: Timers, call: Approved) -> Done {
    use Stopwatch::{Paused, Running, Stopped};

    let replies = call.replies();
    let (before, now) = timers.stopwatch();
    let seconds = before.map_or(0.0, |watch| watch.seconds(now));
    let (after, id) = match (call.text("action"), before) {
        ("start", None | Some(Stopped { .. })) => {
            (Some(Running { zero: now }), "stopwatch-started")
        }
        ("read", None) => (None, "stopwatch-none"),
        (_, None) => return Err(say!(replies, "stopwatch-none")),
        ("start" | "resume" | "read", Some(Running { .. })) => (before, "stopwatch-running"),
        ("start" | "resume", _) => (
            Some(Running {
                zero: now - seconds,
            }),
            "stopwatch-resumed",
        ),
        ("pause", _) => (Some(Paused { seconds }), "stopwatch-paused"),
        ("stop", _) => (Some(Stopped { seconds }), "stopwatch-stopped"),
        ("reset", _) => (None, "stopwatch-reset"),
        _ => (before, "stopwatch-standing"),
    };
    let text = say!(
        replies,
        id,
        length = replies.duration(seconds.round() as u64)
    );
    let output = Output::with_data(
        text,
        json!({ "seconds": after.map_or(0.0, |watch| watch.seconds(now)) }),
    );
    if after == before {
        return Ok(output);
    }
    timers.set_stopwatch(after).await;
    Ok(output.undone_by(async move {
        timers.set_stopwatch(before).await;
        Ok(say!(replies, "stopwatch-restored").into())
    }))
}
