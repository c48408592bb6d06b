//! The tools for timers, alarms and the stopwatch.

mod adjusting;
mod calendar;
mod cancelling;
mod choice;
mod schedule;
mod setting;
mod stopwatch;
mod waker;
mod wording;

use choice::{Choice, Wanted, choose};
use schedule::Standing;
pub use schedule::{MAX_TIMERS, RINGS_FOR, Timers};
use serde_json::{Value, json};
use stt_protocol::Timer;

use crate::call::Call;
use crate::gate::tool::{Approved, Done, Output, Tool};
use crate::language::replies::say;
use crate::tools::clock::inspect_moment;

const MAX_SECONDS: u64 = 7 * 24 * 3600;

fn text(description: &str) -> Value {
    json!({ "type": "string", "description": description })
}

fn length(least: i64, description: &str) -> Value {
    json!({ "type": "integer", "minimum": least, "maximum": MAX_SECONDS, "description": description })
}

pub fn tools(timers: &Timers) -> Vec<Tool> {
    let full_length = || json!({ "type": "integer", "description": "Its full length" });
    let position = || json!({ "type": "integer", "minimum": 1, "description": "1 for the first that was set" });
    let which = || text("Its label, or \"all\"; omit for the newest");
    let purpose = || text("What it is for, if the user said");
    let or_alarms = |tool: Tool| {
        tool.for_phrases(
            "kind",
            json!({ "type": "string", "enum": ["alarm", "reminder", "ringing"] }),
        )
        .for_phrases("position", position())
        .for_phrases("at", text("When the alarm goes off"))
        .for_phrases("either_half", json!({ "type": "boolean", "description": "Its hour may be in the morning or the evening" }))
        .inspects(inspect_moment)
    };
    vec![
        Tool::new(
            "timer_set",
            "Start a timer, if the user says how long; a minute is 60 seconds",
            timers,
            setting::set_timer,
        )
        .required("seconds", length(1, "Minutes times 60"))
        .optional("label", purpose())
        .mutating(),
        or_alarms(Tool::new(
            "timer_list",
            "Tell which timers run and how long is left",
            timers,
            list,
        ))
        .for_phrases("label", text("Its label"))
        .for_phrases("seconds", full_length()),
        or_alarms(
            Tool::new("timer_cancel", "Cancel a timer", timers, cancelling::cancel)
                .optional("label", which())
                .optional("seconds", full_length()),
        )
        .mutating(),
        Tool::new(
            "alarm_set",
            "Set an alarm or a reminder for a clock time or a day",
            timers,
            setting::set_alarm,
        )
        .required(
            "at",
            text("Such as 07:30, tomorrow 18:00, friday 14:30 or 12-24 09:00"),
        )
        .optional("label", purpose())
        .optional(
            "repeat",
            text("daily, weekdays, weekends, monthly, yearly, or days such as monday+friday"),
        )
        .inspects(inspect_moment)
        .mutating(),
        Tool::new(
            "timer_change",
            "Add time to a running timer, or take some away",
            timers,
            adjusting::change,
        )
        .required(
            "seconds",
            length(-(MAX_SECONDS as i64), "Negative takes time away"),
        )
        .optional("label", which())
        .for_phrases("length", full_length())
        .for_phrases("position", position())
        .stepwise()
        .mutating(),
        Tool::new(
            "timer_pause",
            "Pause or resume a timer",
            timers,
            adjusting::pause,
        )
        .required("paused", json!({ "type": "boolean" }))
        .optional("label", which())
        .for_phrases("seconds", full_length())
        .for_phrases("position", position())
        .mutating(),
        Tool::new(
            "timer_snooze",
            "Snooze the timer or alarm that rings",
            timers,
            adjusting::snooze,
        )
        .optional("seconds", length(1, "If the user said how long"))
        .mutating(),
        stopwatch::tool(timers),
    ]
}

/// The call that a bare "stop" stands for, while something rings.
pub fn silencing_call(timers: &Timers) -> Option<Call> {
    let args = json!({ "label": "all", "kind": "ringing" });
    let wanted = Wanted {
        kind: Some("ringing"),
        ..Wanted::default()
    };
    let rings = !wanted.candidates(timers.with_standings()).is_empty();
    rings.then(|| Call::new("timer_cancel", args))
}

async fn list(timers: Timers, call: Approved) -> Done {
    let replies = &call.replies();
    let wanted = Wanted::by(&call, "seconds", &timers.with_standings());
    let running = timers.running();
    let listed = if wanted.says_nothing() {
        running.clone()
    } else {
        those_meant(&wanted, &running)
    };
    let text = match wanted.kind {
        _ if !listed.is_empty() => wording::standings(&listed, replies),
        Some(_) if !running.iter().any(Timer::is_alarm) => say!(replies, "alarms-none"),
        _ => wording::no_such(&running, replies),
    };
    Ok(Output::with_data(text, json!({ "timers": listed })))
}

fn those_meant(wanted: &Wanted<'_>, running: &[Timer]) -> Vec<Timer> {
    let running = running
        .iter()
        .map(|timer| (timer.clone(), Standing::Running));
    let candidates = wanted.candidates(running.collect());
    match wanted.label.map(|label| choose(Some(label), &candidates)) {
        Some(Choice::These(_, chosen)) => chosen,
        Some(Choice::None) => Vec::new(),
        Some(Choice::All) | None => candidates.into_iter().map(|(timer, _)| timer).collect(),
    }
}
