//! What a turn's notification says. Outside text goes only in the body, which can be escaped.

use stt_common::text::{clip, summary, tail};
use stt_protocol::{
    CallStatus, ErrorCode, Mode, Outcome, Question, Run, State, Timer, ToolResult, TurnView, View,
};

use super::server::{Approval, Note, Stay};
use crate::{approval, icons, report};

const CALLS_SHOWN: usize = 6;

/// `None` if the turn deserves no notification.
pub fn turn(turn: &TurnView) -> Option<Note> {
    let mut lines = Vec::new();
    if turn.mode == Some(Mode::Command)
        && let Some(heard) = &turn.heard
    {
        lines.push(format!("“{}”", summary(heard, 200)));
    }
    if let Some(call) = &turn.pending {
        return Some(Note {
            summary: "Run this?".into(),
            body: match call.warning() {
                Some(warning) => summary(warning, 200),
                None => lines
                    .first()
                    .map(|heard| format!("You said {heard}"))
                    .unwrap_or_default(),
            },
            approval: Some(Approval {
                call: call.call.clone(),
                lines: approval::lines(call),
            }),
            stay: Stay::UntilDismissed,
            icon: Some(icons::QUESTION),
            waiting_text: None,
        });
    }
    let ended_with = turn.outcome.as_ref().and_then(Outcome::error_code);
    if let (Some(ErrorCode::FocusMoved), Some(heard)) = (ended_with, &turn.heard) {
        return Some(waiting(heard, turn.language.clone()));
    }
    let first_shown = turn.results.len().saturating_sub(CALLS_SHOWN);
    lines.extend(turn.results.iter().skip(first_shown).map(call_line));

    let title = if let Some(outcome) = &turn.outcome {
        if !is_worth_showing(outcome, turn.hands_free, !lines.is_empty()) {
            return None;
        }
        let (title, text) = ending(outcome);
        lines.extend(Some(text).filter(|text| !text.is_empty()));
        title
    } else {
        if let Some(call) = turn.open_calls.last() {
            lines.push(format!("▶ {}", call.tool));
        }
        "Working"
    };
    if lines.is_empty() {
        return None;
    }
    Some(Note {
        summary: title.into(),
        body: lines.join("\n"),
        ..Note::default()
    })
}

/// Offers dictated text that was not typed.
fn waiting(heard: &str, language: Option<String>) -> Note {
    let mut again = Run::text(heard);
    (again.mode, again.language) = (Some(Mode::Dictate), language);
    Note {
        summary: "Not typed: the focus moved".into(),
        body: format!("“{}”", summary(heard, 200)),
        waiting_text: Some(again),
        stay: Stay::UntilDismissed,
        ..Note::default()
    }
}

/// While a turn records or is transcribed: the words so far, and the question that they may answer.
pub fn recording(turn: &TurnView, view: &View) -> Note {
    let (title, icon) = match view.state() {
        Some(State::Recording) => ("Recording", icons::RECORDING),
        _ => ("Transcribing", icons::WORKING),
    };
    let question = view.question().map(|question| clip(&question.text, 200));
    let words = turn
        .latest_words
        .as_ref()
        .map(|words| format!("“{}”", tail(words, 120)));
    let lines: Vec<_> = question.into_iter().chain(words).collect();
    Note {
        summary: title.into(),
        body: lines.join("\n"),
        stay: Stay::UntilReplaced,
        icon: Some(icon),
        ..Note::default()
    }
}

/// An approval keeps its call in view while the answer is spoken.
pub fn while_answered(approval: Note) -> Note {
    Note {
        summary: format!("{} Listening…", approval.summary),
        icon: Some(icons::RECORDING),
        ..approval
    }
}

fn is_worth_showing(outcome: &Outcome, hands_free: bool, has_begun: bool) -> bool {
    match (outcome.route.as_str(), outcome.error_code()) {
        ("transcribe", _) | ("dictate", None | Some(ErrorCode::Cancelled)) => false,
        // A wake phrase with nothing after it times out quietly.
        (_, Some(ErrorCode::NoSpeech)) => !hands_free,
        (_, Some(ErrorCode::Cancelled)) => has_begun,
        _ => !outcome.is_quiet(),
    }
}

/// The title, and the last line.
fn ending(outcome: &Outcome) -> (&'static str, String) {
    match &outcome.error {
        Some(_) if outcome.is_question() => (QUESTION_TITLE, clip(&outcome.result, 600)),
        Some(_) if outcome.is_called_off() => ("Cancelled", String::new()),
        // After a failure the result may be dictated text, or a model's claim of success.
        Some(failure) if outcome.route == "dictate" => {
            ("Dictation failed", clip(&failure.message, 400))
        }
        Some(failure) => ("Not done", clip(&failure.message, 400)),
        None if outcome.actions > 0 => ("Done", clip(&outcome.result, 600)),
        None => ("No action was taken", clip(&outcome.result, 600)),
    }
}

fn call_line(result: &ToolResult) -> String {
    match result.status {
        CallStatus::Worked => format!("✓ {}", result.tool),
        CallStatus::Failed => format!("✕ {} failed", result.tool),
        CallStatus::Denied | CallStatus::Skipped => format!("✕ {} did not run", result.tool),
    }
}

const QUESTION_TITLE: &str = "Question";

/// For a question whose turn ended before this client came.
pub fn question(question: &Question) -> Note {
    Note {
        summary: QUESTION_TITLE.into(),
        body: clip(&question.text, 600),
        ..Note::default()
    }
}

pub fn timer(timer: &Timer, missed: bool) -> Note {
    let (title, body) = if missed {
        let title = if timer.is_alarm() {
            "Missed alarm"
        } else {
            "Missed timer"
        };
        (title, report::missed_timer(timer))
    } else if timer.is_alarm() {
        let title = if timer.label.is_some() {
            "Reminder"
        } else {
            "Alarm"
        };
        (title, report::timer_name(timer))
    } else {
        ("Time is up", report::timer_name(timer))
    };
    Note {
        summary: title.into(),
        body,
        stay: Stay::UntilDismissed,
        icon: Some(icons::TIMER),
        ..Note::default()
    }
}
