//! Dates and times, as a language says them.

use jiff::civil::{Date, DateTime, Time, Weekday};

use crate::language::replies::{Replies, say};

pub fn time(time: Time, replies: &Replies) -> String {
    let two_digits = |number: i8| format!("{number:02}");
    say!(
        replies,
        "time",
        hour = time.hour(),
        hh = two_digits(time.hour()),
        mm = two_digits(time.minute())
    )
}

pub fn weekday(weekday: Weekday, replies: &Replies) -> String {
    say!(replies, "weekday", number = weekday.to_monday_one_offset())
}

/// "4 May"
pub fn day_of_year(month: i8, day: i8, replies: &Replies) -> String {
    let month = say!(replies, "month", number = month);
    say!(replies, "day-of-year", day = day, month = month)
}

/// "Tuesday, 4 May 2027"
pub fn date(date: Date, replies: &Replies) -> String {
    say!(
        replies,
        "date",
        weekday = weekday(date.weekday(), replies),
        day = day_of_year(date.month(), date.day(), replies),
        year = date.year()
    )
}

/// "tomorrow at 07:00", with no more of the date than it takes.
pub fn when(then: DateTime, today: Date, replies: &Replies) -> String {
    let time = time(then.time(), replies);
    match days_between(today, then.date()) {
        0 => say!(replies, "when-today", time = time),
        1 => say!(replies, "when-tomorrow", time = time),
        2..7 => say!(
            replies,
            "when-weekday",
            weekday = weekday(then.weekday(), replies),
            time = time
        ),
        _ => say!(
            replies,
            "when-date",
            date = date(then.date(), replies),
            time = time
        ),
    }
}

pub fn days_between(first: Date, second: Date) -> i32 {
    (second - first).get_days()
}
