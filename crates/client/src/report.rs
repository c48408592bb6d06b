//! The daemon's state and events, worded for people.

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use stt_common::text::{spoken_duration, summary, with_invisibles_spelt};
use stt_protocol::{
    CallStatus, Event, Outcome, PartStatus, Request, Snapshot, StepStatus, Timer, TimerAction,
    ToolCall, ToolListing, unix_now, wire_name,
};

pub fn status(snapshot: Snapshot) -> Vec<String> {
    let mut lines = vec![format!("{:<12}{}", "state", wire_name(&snapshot.state))];
    for (part, health) in &snapshot.health {
        let status = wire_name(&health.status);
        lines.push(format!("{part:<11} {status}: {}", health.detail));
    }
    for timer in &snapshot.timers {
        let (name, left) = (timer_name(timer), spoken_duration(timer.left()));
        lines.push(match timer.paused {
            _ if timer.is_alarm() => format!("{:<12}{name}: {}", "alarm", alarm_time(timer)),
            Some(_) => format!("{:<12}{name}: paused, {left} left", "timer"),
            None => format!("{:<12}{name}: {left} left", "timer"),
        });
    }
    if let Some(call) = &snapshot.pending {
        lines.push(format!(
            "{:<12}{} (call {})",
            "waiting",
            call_text(call),
            call.call
        ));
    }
    if let Some(question) = &snapshot.question {
        lines.push(format!("{:<12}{}", "question", question.text));
    }
    lines
}

pub fn degraded(snapshot: &Snapshot) -> impl Iterator<Item = String> {
    let parts = snapshot
        .health
        .iter()
        .filter(|(_, health)| health.status == PartStatus::Degraded);
    parts.map(|(part, health)| format!("{part}: {}", health.detail))
}

/// What a client shows when it connects: degraded parts, a waiting call and an open question.
pub fn concerns(snapshot: &Snapshot) -> Vec<String> {
    let mut lines: Vec<_> = degraded(snapshot).map(|line| format!("  {line}")).collect();
    if let Some(call) = &snapshot.pending {
        lines.push(approval_prompt(call));
    }
    if let Some(question) = &snapshot.question {
        lines.push(question.text.clone());
    }
    lines
}

pub fn tools(tools: Vec<ToolListing>) -> Vec<String> {
    let describe = |tool: ToolListing| {
        let standing = tool.reason.map_or_else(
            || format!("{}, {}", wire_name(&tool.side_effect), tool.policy),
            |reason| format!("unavailable: {reason}"),
        );
        format!(
            "{}\n    {} ({standing})",
            tool.signature,
            summary(&tool.description, 200)
        )
    };
    tools.into_iter().map(describe).collect()
}

pub fn timer_name(timer: &Timer) -> String {
    match &timer.label {
        Some(label) => label.clone(),
        None if timer.is_alarm() => format!("alarm for {}", due_at(timer).strftime("%H:%M")),
        None => spoken_duration(timer.seconds),
    }
}

pub fn due_at(timer: &Timer) -> ZonedDateTime {
    let due = Timestamp::from_second(timer.due as i64).unwrap_or_default();
    due.to_zoned_datetime(TimeZone::system())
}

/// "Fri 1 Jan 07:30, weekdays"
pub fn alarm_time(alarm: &Timer) -> String {
    let time = due_at(alarm).strftime("%a %-d %b %H:%M").to_string();
    match &alarm.repeat {
        Some(repeat) => format!("{time}, {repeat}"),
        None => time,
    }
}

/// "tea, due 5 minutes ago"
pub fn missed_timer(timer: &Timer) -> String {
    let late = (unix_now() - timer.due).ceil() as u64;
    let roughly = if late < 60 { late } else { late / 60 * 60 };
    format!(
        "{}, due {} ago",
        timer_name(timer),
        spoken_duration(roughly)
    )
}

/// All of a call, on one line and with nothing in it that cannot be seen.
pub fn call_text(call: &ToolCall) -> String {
    let text = match &call.undoes {
        Some(undone) => format!("{} of {} {}", call.tool, undone.tool, undone.args),
        None => format!("{} {}", call.tool, call.args),
    };
    with_invisibles_spelt(&text)
}

fn approval_prompt(call: &ToolCall) -> String {
    format!(
        "  confirm: {} ({})\n  type y or n, say yes or no, or run `sttctl approve`",
        call_text(call),
        call.policy
    )
}

/// Only a plain yes approves.
pub fn typed_approval(line: &str, call: Option<String>) -> Request {
    match line.to_lowercase().as_str() {
        "y" | "yes" => Request::Approve { call, scope: None },
        _ => Request::Deny { call },
    }
}

/// A line for an event on the way to a result, if it deserves one.
pub fn step(event: &Event) -> Option<String> {
    Some(match event {
        Event::Transcript { text, .. } => format!("  heard: {text}"),
        Event::ToolCall(call) if call.requires_confirmation => approval_prompt(call),
        Event::ToolCall(call) => format!("  call: {}", call_text(call)),
        Event::ToolResult(result) if result.status != CallStatus::Worked => {
            format!(
                "  {}: {}",
                wire_name(&result.status),
                summary(&result.output, 200)
            )
        }
        Event::Step(step) if step.status == StepStatus::Running => {
            format!(
                "  step {}: {}",
                step.planned.step,
                summary(&step.planned.task, 200)
            )
        }
        Event::Timer {
            timer,
            missed: true,
            ..
        } => format!("  missed timer: {}", missed_timer(timer)),
        Event::Timer {
            action: TimerAction::Fired,
            timer,
            ..
        } => format!("  time is up: {}", timer_name(timer)),
        Event::Health { part, health } if health.status == PartStatus::Degraded => {
            format!("  {part}: {}", health.detail)
        }
        Event::Error {
            code,
            message,
            fatal: false,
        } if *code != stt_protocol::ErrorCode::ToolError => {
            format!("  {message}")
        }
        _ => return None,
    })
}

/// Why the turn failed, where its result does not say so: a model may claim success after a
/// failure.
pub fn caveat(outcome: &Outcome) -> Option<String> {
    outcome
        .error
        .as_ref()
        .map(|failure| failure.message.clone())
        .filter(|message| *message != outcome.result)
}
