//! Starting a timer, and setting an alarm.

use jiff::civil::{DateTime, Time, time};
use serde_json::json;
use stt_common::text::summary;
use stt_protocol::{Timer, unix_now};

use super::calendar::{self, Repeat};
use super::cancelling::cancel_running;
use super::{MAX_TIMERS, Timers, wording};
use crate::gate::tool::{Approved, Done, Output};
use crate::language::replies::{Replies, say};
use crate::tools::clock::moment::{Day, Moment};

/// For a reminder on a day, with no time.
const USUAL_TIME: Time = time(9, 0, 0, 0);

fn label(call: &Approved) -> Option<String> {
    call.optional_text("label").map(|label| summary(label, 80))
}

pub async fn set_timer(timers: Timers, call: Approved) -> Done {
    let replies = call.replies();
    let timer = Timer {
        label: label(&call),
        seconds: call.integer("seconds").unsigned_abs(),
        ..Timer::default()
    };
    let length = replies.duration(timer.seconds);
    let text = match timer.label.as_deref() {
        Some(label) => say!(
            replies,
            "timer-set-labelled",
            label = label,
            length = length
        ),
        None => say!(replies, "timer-set", length = length),
    };
    add(timers, timer, text, replies).await
}

pub async fn set_alarm(timers: Timers, call: Approved) -> Done {
    let replies = call.replies();
    let moment = call
        .text("at")
        .parse::<Moment>()
        .map_err(|error| error.to_string())?;
    let passed = || say!(replies, "alarm-passed");
    let (then, repeat) = match call.optional_text("repeat") {
        None => (moment.next_after(calendar::now(), USUAL_TIME), None),
        Some(text) => {
            let (first, repeat) = first_round(moment, text).ok_or(
                "`repeat` is daily, weekdays, weekends, weekly, monthly, yearly, or days such as monday+friday",
            )?;
            (
                repeat.first_from(first, calendar::now()),
                Some(repeat.to_string()),
            )
        }
    };
    let alarm = Timer {
        label: label(&call),
        repeat,
        ..Timer::default()
    };
    let mut alarm = then
        .and_then(|then| calendar::moved_to(&alarm, then))
        .ok_or_else(passed)?;
    // In the second run of an hour that the clocks repeat, a later time of day may be past.
    if alarm.due <= unix_now() {
        alarm = calendar::next_round(&alarm).ok_or_else(passed)?;
    }
    alarm.seconds = alarm.left();
    let when = wording::when(&alarm, &replies).unwrap_or_default();
    let text = match alarm.label.as_deref() {
        Some(label) => say!(replies, "reminder-set", label = label, when = when),
        None => say!(replies, "alarm-set", when = when),
    };
    add(timers, alarm, text, replies).await
}

/// The earliest that a repeating alarm may start, and its days.
fn first_round(moment: Moment, repeat: &str) -> Option<(DateTime, Repeat)> {
    let today = calendar::now().date();
    let first = moment
        .day
        .map_or(Some(today), |day| day.dates(today).next())?;
    let repeat = Repeat::read(repeat, first)?;
    // "Monthly on the 31st" does not wait for a month that has one.
    let start = if matches!(moment.day, Some(Day::OfMonth(_)))
        && matches!(repeat, Repeat::Monthly { .. })
    {
        today
    } else {
        first
    };
    Some((start.to_datetime(moment.time.unwrap_or(USUAL_TIME)), repeat))
}

/// `text` tells of it, once it is on the schedule and would survive a kill.
pub async fn add(timers: Timers, timer: Timer, mut text: String, replies: Replies) -> Done {
    let added = timers.add(timer).await;
    let added = added.map_err(|_| say!(replies, "timers-too-many", most = MAX_TIMERS))?;
    if timers.secure().await.is_err() {
        text = say!(replies, "timer-unsaved", reply = text.trim_end_matches('.'));
    }
    Ok(Output::with_data(text, json!(added)).undone_by(async move {
        let cancelled = cancel_running(&timers, &[added], &replies).await;
        cancelled.ok_or_else(|| say!(replies, "timer-gone"))
    }))
}
