//! When an alarm goes off: by the local clock, whatever daylight saving does to it.

use std::fmt;

use jiff::civil::{Date, DateTime, Weekday};
use jiff::tz::TimeZone;
use stt_protocol::Timer;

use crate::tools::clock::moment::{WEEKDAYS, days_from, weekday};

/// The days on which an alarm comes again.
#[derive(Clone, Debug, PartialEq)]
pub enum Repeat {
    Daily,
    Weekdays,
    Weekends,
    /// From Monday on.
    On(Vec<Weekday>),
    /// A shorter month has it on its last day.
    Monthly {
        day: i8,
    },
    Yearly {
        month: i8,
        day: i8,
    },
}

impl Repeat {
    /// "Weekly", "monthly" and "yearly" take their day from `first`, unless it follows them.
    pub fn read(text: &str, first: Date) -> Option<Self> {
        let text = text.to_lowercase();
        let words = text.split(|c: char| !c.is_alphanumeric());
        let words: Vec<_> = words
            .filter(|word| !["", "every", "and"].contains(word))
            .collect();
        Some(match words[..] {
            ["daily" | "day"] => Self::Daily,
            ["weekdays" | "weekday"] => Self::Weekdays,
            ["weekends" | "weekend"] => Self::Weekends,
            ["weekly" | "week"] => Self::On(vec![first.weekday()]),
            ["monthly" | "month"] => Self::Monthly { day: first.day() },
            ["monthly", day] => Self::Monthly {
                day: day.parse().ok()?,
            },
            ["yearly" | "year"] => Self::Yearly {
                month: first.month(),
                day: first.day(),
            },
            ["yearly", month, day] => Self::Yearly {
                month: month.parse().ok()?,
                day: day.parse().ok()?,
            },
            [] => return None,
            _ => {
                let days = words.iter().map(|word| weekday(word.trim_end_matches('s')));
                let mut days: Vec<_> = days.collect::<Option<_>>()?;
                days.sort_by_key(|day| day.to_monday_zero_offset());
                days.dedup();
                Self::On(days)
            }
        })
    }

    pub fn falls_on(&self, date: Date) -> bool {
        let is_weekend = matches!(date.weekday(), Weekday::Saturday | Weekday::Sunday);
        let is_day = |day: i8| date.day() == day.min(date.days_in_month());
        match self {
            Self::Daily => true,
            Self::Weekdays => !is_weekend,
            Self::Weekends => is_weekend,
            Self::On(days) => days.contains(&date.weekday()),
            Self::Monthly { day } => is_day(*day),
            Self::Yearly { month, day } => date.month() == *month && is_day(*day),
        }
    }

    /// The first of its days from that of `earliest` on, at that time of day, that is after `now`.
    pub fn first_from(&self, earliest: DateTime, now: DateTime) -> Option<DateTime> {
        days_from(earliest.date().max(now.date()))
            .filter(|date| self.falls_on(*date))
            .map(|date| date.to_datetime(earliest.time()))
            .find(|then| *then > now)
    }
}

impl fmt::Display for Repeat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |day: &Weekday| WEEKDAYS[day.to_monday_zero_offset() as usize];
        match self {
            Self::Daily => write!(f, "daily"),
            Self::Weekdays => write!(f, "weekdays"),
            Self::Weekends => write!(f, "weekends"),
            Self::On(days) => write!(f, "{}", days.iter().map(name).collect::<Vec<_>>().join("+")),
            Self::Monthly { day } => write!(f, "monthly {day}"),
            Self::Yearly { month, day } => write!(f, "yearly {month:02}-{day:02}"),
        }
    }
}

pub fn now() -> DateTime {
    jiff::ZonedDateTime::now().datetime()
}

/// `None` for a countdown.
pub fn time_of(timer: &Timer) -> Option<DateTime> {
    timer.at.as_ref()?.parse().ok()
}

pub fn repeat_of(timer: &Timer) -> Option<Repeat> {
    Repeat::read(timer.repeat.as_ref()?, time_of(timer)?.date())
}

/// In Unix seconds. A time that the clocks skip is that much later, and one that they show twice
/// is the first.
pub fn due(timer: &Timer) -> Option<f64> {
    let instant = TimeZone::system().to_timestamp(time_of(timer)?).ok()?;
    Some(instant.as_second() as f64)
}

/// `timer` as an alarm for that time.
pub fn moved_to(timer: &Timer, then: DateTime) -> Option<Timer> {
    let mut moved = Timer {
        at: Some(then.to_string()),
        ..timer.clone()
    };
    moved.due = due(&moved)?;
    Some(moved)
}

/// What follows an alarm that has gone off. Rounds that were slept through are left out.
pub fn next_round(fired: &Timer) -> Option<Timer> {
    let last = time_of(fired)?;
    moved_to(fired, repeat_of(fired)?.first_from(last, now().max(last))?)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn rounds_keep_their_day_and_their_time() {
        let sunday = date(2027, 1, 31).at(7, 30, 0, 0);
        for (text, expected) in [
            ("daily", ["02-01", "02-02", "02-03"]),
            ("weekends", ["02-06", "02-07", "02-13"]),
            ("every Friday and Tuesdays", ["02-02", "02-05", "02-09"]),
            ("weekly", ["02-07", "02-14", "02-21"]),
            ("monthly", ["02-28", "03-31", "04-30"]),
        ] {
            let stored = Repeat::read(text, sunday.date()).unwrap().to_string();
            let mut last = sunday;
            let rounds = [(); 3].map(|()| {
                last = Repeat::read(&stored, last.date())
                    .unwrap()
                    .first_from(last, last)
                    .unwrap();
                last.strftime("%m-%d %R").to_string()
            });
            assert_eq!(rounds, expected.map(|day| format!("{day} 07:30")), "{text}");
        }
        assert_eq!(Repeat::read("now and then", sunday.date()), None);
    }
}
