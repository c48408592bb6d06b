//! What replies call timers and alarms.

use stt_common::text::capitalised;
use stt_protocol::Timer;

use super::calendar::{self, Repeat};
use crate::language::replies::{Replies, say};
use crate::tools::clock::wording as clock;

/// "the tea timer", "the alarm tomorrow at 07:00"
pub fn name(timer: &Timer, replies: &Replies) -> String {
    match (when(timer, replies), timer.label.as_deref()) {
        (Some(when), Some(label)) => say!(replies, "name-reminder", label = label, when = when),
        (Some(when), None) => say!(replies, "name-alarm", when = when),
        (None, Some(label)) => say!(replies, "name-timer-labelled", label = label),
        (None, None) => say!(
            replies,
            "name-timer",
            length = replies.duration(timer.seconds)
        ),
    }
}

/// The name of one, or "3 timers".
pub fn all_of(timers: &[Timer], replies: &Replies) -> String {
    match timers {
        [timer] => name(timer, replies),
        _ if timers.iter().all(Timer::is_alarm) => {
            say!(replies, "name-alarms", count = timers.len())
        }
        _ => say!(replies, "name-timers", count = timers.len()),
    }
}

/// "on weekdays at 07:00". `None` for a countdown.
pub fn when(timer: &Timer, replies: &Replies) -> Option<String> {
    let then = calendar::time_of(timer)?;
    let time = clock::time(then.time(), replies);
    Some(match calendar::repeat_of(timer) {
        None => clock::when(then, calendar::now().date(), replies),
        Some(Repeat::Daily) => say!(replies, "when-daily", time = time),
        Some(Repeat::Weekdays) => say!(replies, "when-weekdays", time = time),
        Some(Repeat::Weekends) => say!(replies, "when-weekends", time = time),
        Some(Repeat::On(days)) => {
            let days = replies.list(days.into_iter().map(|day| clock::weekday(day, replies)));
            say!(replies, "when-weekly", weekdays = days, time = time)
        }
        Some(Repeat::Monthly { day }) => say!(replies, "when-monthly", day = day, time = time),
        Some(Repeat::Yearly { month, day }) => {
            let day = clock::day_of_year(month, day, replies);
            say!(replies, "when-yearly", day = day, time = time)
        }
    })
}

/// How each stands, in one sentence.
pub fn standings(timers: &[Timer], replies: &Replies) -> String {
    let each: Vec<_> = timers
        .iter()
        .map(|timer| standing(timer, replies))
        .collect();
    capitalised(&format!("{}.", each.join("; ")))
}

/// "4 minutes left on the tea timer"
fn standing(timer: &Timer, replies: &Replies) -> String {
    let id = match timer.paused {
        _ if timer.is_alarm() => "standing-alarm",
        Some(_) => "standing-paused",
        None => "standing-running",
    };
    say!(
        replies,
        id,
        timer = name(timer, replies),
        left = replies.duration(timer.left())
    )
}

/// Why nothing fits a request, and what there is.
pub fn no_such(running: &[Timer], replies: &Replies) -> String {
    if running.is_empty() {
        return say!(replies, "timers-none");
    }
    let names = replies.list(running.iter().map(|timer| name(timer, replies)));
    say!(replies, "timers-no-such", timers = names)
}
