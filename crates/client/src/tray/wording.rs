//! What the tray shows in each state.

use stt_common::text::{printable, summary, tail};
use stt_protocol::{Request, Snapshot, Start, State, Switch, Timer, Until, View};

use crate::icons::{self, Icon};
use crate::report;

const ROW_CHARS: usize = 60;
const TIMERS_SHOWN: usize = 5;

#[derive(Clone)]
pub enum Action {
    Ask(Request),
    Review(String),
    Copy(String),
}

#[derive(Clone)]
pub struct Row {
    pub label: String,
    /// Without one, the row is greyed out.
    pub action: Option<Action>,
    pub checked: Option<bool>,
}

pub struct Face {
    pub icon: Icon,
    /// The tooltip, and the top of the menu.
    pub summary: Vec<String>,
    pub commands: Vec<Row>,
}

impl Face {
    pub fn of(view: &View, last_text: Option<&str>) -> Self {
        let Some(daemon) = view.daemon() else {
            return Self {
                icon: icons::OFFLINE,
                summary: vec!["The voice assistant is not running".into()],
                commands: Vec::new(),
            };
        };
        let mut rows = vec![state_words(daemon.state).to_owned()];
        let words = view
            .current_turn()
            .and_then(|turn| turn.latest_words.as_ref());
        rows.extend(words.map(|words| format!("“{}”", tail(words, ROW_CHARS - 3))));
        rows.extend(
            daemon
                .pending
                .iter()
                .map(|call| format!("Run {}?", call.tool)),
        );
        rows.extend(daemon.question.iter().map(|question| question.text.clone()));
        rows.extend(daemon.timers.iter().take(TIMERS_SHOWN).map(timer_row));
        if let Some(more @ 1..) = daemon.timers.len().checked_sub(TIMERS_SHOWN) {
            rows.push(format!("and {more} more"));
        }
        rows.extend(report::degraded(daemon));
        Self {
            icon: icon(daemon),
            summary: rows.iter().map(|row| one_row(row)).collect(),
            commands: commands(daemon, last_text),
        }
    }
}

fn one_row(text: &str) -> String {
    printable(&summary(text, ROW_CHARS))
}

fn icon(daemon: &Snapshot) -> Icon {
    match daemon.state {
        State::Recording => icons::RECORDING,
        State::Confirming => icons::QUESTION,
        State::Loading | State::Transcribing | State::Thinking | State::Acting => icons::WORKING,
        _ if daemon.question.is_some() => icons::QUESTION,
        State::Speaking => icons::SPEAKING,
        // An open microphone matters more than a fault or a timer.
        _ if daemon.microphone_open => icons::LISTENING,
        _ if report::degraded(daemon).next().is_some() => icons::DEGRADED,
        _ if !daemon.timers.iter().all(Timer::is_alarm) => icons::TIMER,
        _ => icons::IDLE,
    }
}

fn state_words(state: State) -> &'static str {
    match state {
        State::Loading => "Starting",
        State::Idle => "Ready",
        State::Listening => "Listening for the wake phrase",
        State::Recording => "Recording",
        State::Transcribing => "Transcribing",
        State::Thinking => "Thinking",
        State::Confirming => "Waiting for your approval",
        State::Acting => "Working",
        State::Speaking => "Speaking",
    }
}

/// The time of day, because a countdown would redraw an open menu each second.
fn timer_row(timer: &Timer) -> String {
    let name = summary(&report::timer_name(timer), 30);
    match timer.paused {
        _ if timer.is_alarm() => format!("Alarm: {name}, {}", report::alarm_time(timer)),
        Some(_) => format!("Timer: {name}, paused"),
        None => format!(
            "Timer: {name}, ends at {}",
            report::due_at(timer).strftime("%H:%M:%S")
        ),
    }
}

fn commands(daemon: &Snapshot, last_text: Option<&str>) -> Vec<Row> {
    let row = |label: &str, action| Row {
        label: one_row(label),
        action,
        checked: None,
    };
    let ask = |request| Some(Action::Ask(request));
    let mut rows = Vec::new();
    if let Some(pending) = &daemon.pending {
        // A menu has no room for a whole call, so it never approves.
        let call = pending.call.clone();
        let review = Action::Review(call.clone());
        rows.push(row("Show the call and decide…", Some(review)));
        rows.push(row("Deny", ask(Request::Deny { call: Some(call) })));
    }
    rows.push(if daemon.state == State::Recording {
        row("Stop recording", ask(Request::Stop))
    } else {
        let start = Start::new(None, Some(Until::Pause));
        row("Speak a command", ask(Request::Start(start)))
    });
    let action = Some(if daemon.listening {
        Switch::Off
    } else {
        Switch::On
    });
    rows.push(Row {
        checked: Some(daemon.listening),
        ..row(
            "Listen for the wake phrase",
            ask(Request::Listen { action }),
        )
    });
    let is_busy = daemon.question.is_some()
        || !matches!(
            daemon.state,
            State::Idle | State::Listening | State::Loading
        );
    let cancel = ask(Request::Cancel { turn: None });
    rows.push(row("Cancel", cancel.filter(|_| is_busy)));
    rows.push(match last_text {
        Some(text) => {
            let label = format!("Copy “{}”", summary(text, 40));
            row(&label, Some(Action::Copy(text.to_owned())))
        }
        None => row("Copy the last text", None),
    });
    rows
}
