//! `sttctl bar`: one line for a status bar at each change.

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::json;
use stt_common::text::{printable, summary, tail, without_markup};
use stt_protocol::{
    Event, Outcome as TurnOutcome, PartStatus, Snapshot, State, Timer, View, unix_now, wire_name,
};

use crate::connection::{Update, follow};
use crate::presence::{Presence, Report, Role};
use crate::{Outcome, output, report};

/// How long a result stays up.
const LINGER: Duration = Duration::from_secs(4);
const TEXT_CHARS: usize = 60;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Waybar,
    #[value(alias = "swaybar")]
    I3bar,
    Polybar,
    Text,
}

#[derive(Default)]
struct Bar {
    view: View,
    /// Until when the last turn's result is shown.
    result_until: Option<Instant>,
}

#[derive(PartialEq)]
struct Line {
    text: String,
    tooltip: String,
    /// The state first, then any of `question`, `failed`, `timer`, `degraded` and `microphone`.
    classes: Vec<String>,
}

pub fn run(socket: &Path, format: Format) -> Outcome {
    if format == Format::I3bar {
        // The stop signal is switched off. Otherwise a hidden bar would freeze this process, and
        // the daemon would disconnect it.
        output::raw("{\"version\":1,\"stop_signal\":0}\n[\n")?;
    }
    let _presence = Presence::announce(Role::Bar, &Report::working("a status bar"));
    let mut bar = Bar::default();
    let mut shown = None;
    follow(socket, None, |update| {
        bar.update(&update);
        let line = bar.line();
        if shown.as_ref() != Some(&line) {
            output::line(&line.render(format))?;
            shown = Some(line);
        }
        Ok(bar.next_change())
    })
}

impl Bar {
    fn update(&mut self, update: &Update) {
        update.apply_to(&mut self.view);
        if matches!(update, Update::Event(received) if matches!(received.event, Event::Result(_))) {
            self.result_until = Some(Instant::now() + LINGER);
        }
        if self
            .result_until
            .is_some_and(|until| until <= Instant::now())
        {
            self.result_until = None;
        }
    }

    fn recent_outcome(&self) -> Option<&TurnOutcome> {
        let outcome = self.view.last_ended()?.outcome.as_ref()?;
        // An open question is shown for as long as it is open, and no longer.
        let is_shown = self.result_until.is_some() && !outcome.is_quiet() && !outcome.is_question();
        is_shown.then_some(outcome)
    }

    fn heard(&self) -> Option<&str> {
        self.view.current_turn()?.latest_words.as_deref()
    }

    fn headline(&self, daemon: &Snapshot) -> Headline {
        let state = wire_name(&daemon.state);
        let is_between_turns = matches!(
            daemon.state,
            State::Idle | State::Loading | State::Listening | State::Speaking
        );
        if is_between_turns && let Some(question) = &daemon.question {
            return Headline {
                mark: '?',
                words: question.text.clone(),
                class: Some("question"),
            };
        }
        if is_between_turns && let Some(outcome) = self.recent_outcome() {
            return match &outcome.error {
                Some(_) if outcome.is_called_off() => Headline {
                    mark: '○',
                    words: outcome.result.clone(),
                    class: None,
                },
                Some(failure) => Headline {
                    mark: '✕',
                    words: failure.message.clone(),
                    class: Some("failed"),
                },
                None => Headline {
                    mark: '✓',
                    words: outcome.result.clone(),
                    class: None,
                },
            };
        }
        let running = self
            .view
            .current_turn()
            .and_then(|turn| turn.open_calls.last());
        let (mark, words) = match daemon.state {
            State::Recording => ('●', self.heard().map(|heard| tail(heard, TEXT_CHARS))),
            State::Confirming => ('?', daemon.pending.as_ref().map(report::call_text)),
            State::Acting => ('▶', running.map(|call| call.tool.clone())),
            State::Idle | State::Listening if daemon.microphone_open => ('●', None),
            State::Idle | State::Listening => ('○', None),
            _ => ('…', self.heard().map(str::to_owned)),
        };
        Headline {
            mark,
            words: words.unwrap_or(state),
            class: None,
        }
    }

    fn line(&self) -> Line {
        let Some(daemon) = self.view.daemon() else {
            return Line {
                text: "✕ offline".into(),
                tooltip: "The daemon is not running.".into(),
                classes: vec!["offline".into()],
            };
        };
        let Headline { mark, words, class } = self.headline(daemon);
        // Whatever else it shows, the line starts with the dot while the microphone is open.
        let dot = if daemon.microphone_open && mark != '●' {
            "● "
        } else {
            ""
        };
        let mut text = format!("{dot}{mark} {}", summary(&words, TEXT_CHARS));
        let mut classes = vec![wire_name(&daemon.state)];
        classes.extend(class.map(str::to_owned));
        if let Some(timer) = countdown_shown(daemon) {
            text += &format!(" · {}", countdown(timer));
            classes.push("timer".into());
        }
        let degraded: Vec<_> = daemon
            .health
            .iter()
            .filter(|(_, health)| health.status == PartStatus::Degraded)
            .map(|(part, _)| part.as_str())
            .collect();
        if !degraded.is_empty() {
            text += &format!(" · degraded: {}", degraded.join(", "));
            classes.push("degraded".into());
        }
        if daemon.microphone_open {
            classes.push("microphone".into());
        }

        let mut rows = vec![words];
        rows.extend(self.heard().map(|heard| format!("Heard: {heard}")));
        rows.extend(report::degraded(daemon));
        let rows: Vec<_> = rows.iter().map(|row| summary(row, 400)).collect();
        Line {
            text: printable(&text),
            tooltip: printable(&rows.join("\n")),
            classes,
        }
    }

    /// How long until the line changes without an event: a countdown ticks, or a result expires.
    fn next_change(&self) -> Option<Duration> {
        let timer = self.view.daemon().and_then(countdown_shown);
        let next_second = timer
            .filter(|timer| timer.paused.is_none())
            .and_then(|timer| {
                Duration::try_from_secs_f64((timer.due - unix_now()).rem_euclid(1.0) + 0.002).ok()
            });
        let result_expires = self
            .result_until
            .map(|until| until.saturating_duration_since(Instant::now()));
        next_second.into_iter().chain(result_expires).min()
    }
}

/// The first part of the line, which says what is going on.
struct Headline {
    mark: char,
    words: String,
    class: Option<&'static str>,
}

/// A daily alarm would fill the bar for ever, and wake it each second.
fn countdown_shown(daemon: &Snapshot) -> Option<&Timer> {
    daemon.timers.iter().find(|timer| !timer.is_alarm())
}

/// "tea 4:59"
fn countdown(timer: &Timer) -> String {
    let mut name = summary(timer.label.as_deref().unwrap_or("timer"), 20);
    if timer.paused.is_some() {
        name += " paused";
    }
    let left = timer.left();
    if left >= 3600 {
        format!(
            "{name} {}:{:02}:{:02}",
            left / 3600,
            left / 60 % 60,
            left % 60
        )
    } else {
        format!("{name} {}:{:02}", left / 60, left % 60)
    }
}

impl Line {
    fn render(&self, format: Format) -> String {
        let state = &self.classes[0];
        match format {
            Format::Waybar => {
                let class = if self.classes.len() == 1 {
                    json!(state)
                } else {
                    json!(self.classes)
                };
                let module = json!({
                    "text": without_markup(&self.text),
                    "alt": state,
                    "tooltip": without_markup(&self.tooltip),
                    "class": class,
                });
                module.to_string()
            }
            Format::I3bar => {
                let urgent = state == "recording" || state == "confirming";
                let block = json!({
                    "name": "stt-assistant",
                    "instance": state,
                    "full_text": self.text,
                    "markup": "none",
                    "urgent": urgent,
                });
                format!("[{block}],")
            }
            // Polybar's `%{...}` tags can run commands and cannot be escaped, so they are broken
            // up.
            Format::Polybar => self.text.replace("%{", "% {"),
            Format::Text => self.text.clone(),
        }
    }
}
