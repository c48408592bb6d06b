//! A day, a time of day or both, as the parameter `at` writes them: `friday 14:30`.

use std::str::FromStr;

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

pub const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// Any day that comes again does so within this many: the 29th of February may take eight years.
const LONGEST_WAIT_DAYS: usize = 8 * 366;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment {
    pub day: Option<Day>,
    pub time: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Day {
    FromToday(i16),
    Date(Date),
    Weekday(Weekday),
    /// As `Weekday`, but never today.
    NextWeekday(Weekday),
    OfMonth(i8),
    OfYear {
        month: i8,
        day: i8,
    },
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "write `at` as HH:MM, a day, or both: 07:30, tomorrow 18:00, friday, 12-24, 2031-05-04 09:00"
)]
pub struct NotAMoment;

pub fn weekday(name: &str) -> Option<Weekday> {
    let place = WEEKDAYS
        .iter()
        .position(|day| name.len() >= 3 && day.starts_with(name))?;
    Weekday::from_monday_zero_offset(place as i8).ok()
}

impl FromStr for Moment {
    type Err = NotAMoment;

    fn from_str(text: &str) -> Result<Self, NotAMoment> {
        let with_offset = text.parse::<Timestamp>().ok();
        let exact = with_offset.map(|instant| TimeZone::system().to_datetime(instant));
        if let Some(exact) = exact.or_else(|| text.parse().ok().filter(|_| text.contains(':'))) {
            return Ok(Self {
                day: Some(Day::Date(exact.date())),
                time: Some(exact.time()),
            });
        }
        let text = text.to_lowercase().replace(['.', ','], "");
        let text = text.replace(" am", "am").replace(" pm", "pm");
        let mut moment = Self::default();
        let mut is_next = false;
        for word in text.split_whitespace() {
            match (word, time_of_day(word), day(word, is_next)) {
                ("at" | "on", ..) => {}
                ("next", ..) => is_next = true,
                (_, Some(time), _) if moment.time.is_none() => moment.time = Some(time),
                (_, _, Some(day)) if moment.day.is_none() => moment.day = Some(day),
                _ => return Err(NotAMoment),
            }
        }
        Some(moment)
            .filter(|moment| *moment != Self::default())
            .ok_or(NotAMoment)
    }
}

fn time_of_day(word: &str) -> Option<Time> {
    let half = [("am", 0), ("pm", 12)]
        .into_iter()
        .find_map(|(suffix, hours)| Some((word.strip_suffix(suffix)?, hours)));
    let digits = half.map_or(word, |(digits, _)| digits);
    let parts: Option<Vec<i8>> = digits.split(':').map(|part| part.parse().ok()).collect();
    let (hour, minute, second) = match parts?[..] {
        [hour] if half.is_some() => (hour, 0, 0),
        [hour, minute] => (hour, minute, 0),
        [hour, minute, second] => (hour, minute, second),
        _ => return None,
    };
    let hour = half
        .filter(|_| hour <= 12)
        .map_or(hour, |(_, hours)| hour % 12 + hours);
    Time::new(hour, minute, second, 0).ok()
}

fn day(word: &str, is_next: bool) -> Option<Day> {
    let ordinal = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|end| word.strip_suffix(end));
    Some(match (word, weekday(word), ordinal) {
        ("yesterday", ..) => Day::FromToday(-1),
        ("today", ..) => Day::FromToday(0),
        ("tomorrow", ..) => Day::FromToday(1),
        (_, Some(weekday), _) if is_next => Day::NextWeekday(weekday),
        (_, Some(weekday), _) => Day::Weekday(weekday),
        (_, _, Some(number)) => {
            Day::OfMonth(number.parse().ok().filter(|day| (1..=31).contains(day))?)
        }
        _ if word.starts_with(['+', '-']) => Day::FromToday(word.parse().ok()?),
        _ if word.len() > 5 => Day::Date(word.parse().ok()?),
        _ => {
            let (month, day) = word.split_once('-')?;
            let in_leap_year = Date::new(2024, month.parse().ok()?, day.parse().ok()?).ok()?;
            Day::OfYear {
                month: in_leap_year.month(),
                day: in_leap_year.day(),
            }
        }
    })
}

impl Day {
    /// The dates from today on that it may mean, in their order. A fixed one may be past.
    pub fn dates(self, today: Date) -> Box<dyn Iterator<Item = Date>> {
        let fits = move |date: &Date| match self {
            Self::Weekday(weekday) => date.weekday() == weekday,
            Self::NextWeekday(weekday) => date.weekday() == weekday && *date != today,
            Self::OfMonth(day) => date.day() == day,
            Self::OfYear { month, day } => (date.month(), date.day()) == (month, day),
            Self::FromToday(_) | Self::Date(_) => false,
        };
        match self {
            Self::FromToday(days) => Box::new(today.checked_add(days.days()).into_iter()),
            Self::Date(date) => Box::new(std::iter::once(date)),
            _ => Box::new(days_from(today).filter(fits)),
        }
    }
}

pub fn days_from(first: Date) -> impl Iterator<Item = Date> {
    first.series(1.day()).take(LONGEST_WAIT_DAYS)
}

impl Moment {
    /// The first time after `now` that it means. `None` if it is past.
    pub fn next_after(self, now: DateTime, usual_time: Time) -> Option<DateTime> {
        let dates = match self.day {
            Some(day) => day.dates(now.date()),
            None => Box::new(days_from(now.date())),
        };
        dates
            .map(|date| date.to_datetime(self.time.unwrap_or(usual_time)))
            .find(|then| *then > now)
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::{date, time};

    use super::*;

    #[test]
    fn a_moment_is_the_next_one_that_fits() {
        let wednesday_noon = date(2026, 12, 30).at(12, 0, 0, 0);
        let next = |text: &str| {
            let then = text
                .parse::<Moment>()
                .unwrap()
                .next_after(wednesday_noon, time(9, 0, 0, 0));
            then.map(|then| then.strftime("%F %R").to_string())
        };
        for (text, expected) in [
            ("14:30", "2026-12-30 14:30"),
            ("12:00", "2026-12-31 12:00"),
            ("7 p.m.", "2026-12-30 19:00"),
            ("12:15am", "2026-12-31 00:15"),
            ("tomorrow", "2026-12-31 09:00"),
            ("+3 08:00", "2027-01-02 08:00"),
            ("on Friday at 14:30", "2027-01-01 14:30"),
            ("wednesday 13:00", "2026-12-30 13:00"),
            ("wednesday 11:00", "2027-01-06 11:00"),
            ("next wed 13:00", "2027-01-06 13:00"),
            ("30th", "2027-01-30 09:00"),
            ("02-29", "2028-02-29 09:00"),
            ("2027-03-14", "2027-03-14 09:00"),
            ("2027-03-14T18:05", "2027-03-14 18:05"),
        ] {
            assert_eq!(next(text).as_deref(), Some(expected), "{text}");
        }
        for past in ["today 11:00", "yesterday", "2020-01-01"] {
            assert_eq!(next(past), None, "{past}");
        }
        for unfit in [
            "",
            "7",
            "25:00",
            "02-30",
            "soon",
            "monday tuesday",
            "32nd",
            "+99999",
            "é-é",
        ] {
            assert_eq!(unfit.parse::<Moment>(), Err(NotAMoment), "{unfit}");
        }
    }
}
