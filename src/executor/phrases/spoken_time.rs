//! Puts the parts of a spoken day and time together, as the parameter `at` writes them.
//!
//! A language's templates find the parts, in slots such as `{at.hour}`, wherever they stand.

use jiff::civil::DateTime;
use serde_json::{Map, Value};

use super::kinds::Kind;
use crate::tools::clock::moment::{Moment, weekday};

pub const PARAMETER: &str = "at";

/// In minutes.
const HOUR: i64 = 60;
const HALF_DAY: i64 = 12 * HOUR;
const SMALL_HOURS: i64 = 5 * HOUR;

/// What each part takes, unless its slot names a list.
const PARTS: [(&str, Kind); 15] = [
    ("at.clock", Kind::Clock),
    ("at.hour", Kind::Between(0, 24)),
    ("at.minute", Kind::Between(0, 59)),
    ("at.past", Kind::Between(1, 30)),
    ("at.before", Kind::Between(1, 30)),
    ("at.period", Kind::Name),
    ("at.days", Kind::Number),
    ("at.weeks", Kind::Number),
    ("at.weekday", Kind::Name),
    ("at.next", Kind::Name),
    ("at.day", Kind::Between(1, 31)),
    ("at.month", Kind::Between(1, 12)),
    ("at.year", Kind::Between(1900, 2200)),
    ("at.date", Kind::Name),
    ("at.seconds", Kind::Duration),
];

/// Set by a phrase's `args`: a time that may be morning or evening is the morning.
const WAKING: &str = "at.waking";

pub fn kind_of_part(slot: &str) -> Option<Kind> {
    let found = PARTS.iter().find(|(name, _)| *name == slot);
    found.map(|(_, kind)| kind.clone())
}

/// "7:30", "07.30" or "730", as `H:MM`. A leading zero stays, since it means the morning.
pub fn clock(word: &str) -> Option<String> {
    let run_together = || word.split_at_checked(word.len().checked_sub(2)?);
    let (hour, minute) = word.split_once([':', '.']).or_else(run_together)?;
    let is_valid = hour.len() <= 2
        && minute.len() == 2
        && hour.parse::<u8>().ok()? <= 24
        && minute.parse::<u8>().ok()? < 60;
    is_valid.then(|| format!("{hour}:{minute}"))
}

/// Whether a slot's value stays when its slot comes again: "tonight at midnight" is midnight.
pub fn outranks_others(slot: &str, value: &Value) -> bool {
    slot == "at.period" && (value == "noon" || value == "midnight")
}

/// Replaces the parts among `args` by the value that they make, if they make one.
pub fn join_parts(args: &mut Map<String, Value>, now: impl FnOnce() -> DateTime) {
    let is_part = |name: &str| name == WAKING || kind_of_part(name).is_some();
    if !args.keys().any(|name| is_part(name)) {
        return;
    }
    let said = Said { args, now: now() };
    let at = said.after_a_while().unwrap_or_else(|| said.moment());
    // Only the phrases that look for an alarm have a `kind`.
    if args.contains_key("kind") && said.leaves_half_open() {
        args.insert("either_half".into(), true.into());
    }
    args.retain(|name, _| !is_part(name));
    if !at.is_empty() {
        args.insert(PARAMETER.into(), at.into());
    }
}

struct Said<'a> {
    args: &'a Map<String, Value>,
    now: DateTime,
}

impl Said<'_> {
    fn number(&self, part: &str) -> Option<i64> {
        self.args.get(part)?.as_i64()
    }

    fn text(&self, part: &str) -> Option<&str> {
        self.args.get(part)?.as_str()
    }

    fn after_a_while(&self) -> Option<String> {
        let wait = jiff::SignedDuration::from_secs(self.number("at.seconds")?);
        Some(
            self.now
                .checked_add(wait)
                .ok()?
                .strftime("%F %T")
                .to_string(),
        )
    }

    fn moment(&self) -> String {
        let day = self.day();
        let Some(time) = self.time(day.as_deref()) else {
            return day.unwrap_or_default();
        };
        let period = self.text("at.period");
        let ends_the_day =
            matches!(period, Some("midnight" | "evening")) || self.number("at.hour") == Some(24);
        let day = match day {
            Some(day) if time >= SMALL_HOURS => Some(day),
            // "Tonight at two" is the next two o'clock.
            Some(day) if day == "today" && (ends_the_day || period == Some("night")) => None,
            Some(day) if ends_the_day => self.day_after(&day).or(Some(day)),
            day => day,
        };
        let time = format!("{:02}:{:02}", time / HOUR, time % HOUR);
        day.into_iter().chain([time]).collect::<Vec<_>>().join(" ")
    }

    fn day_after(&self, day: &str) -> Option<String> {
        let date = day
            .parse::<Moment>()
            .ok()?
            .day?
            .dates(self.now.date())
            .next()?;
        Some(date.tomorrow().ok()?.to_string())
    }

    fn leaves_half_open(&self) -> bool {
        let on_clock = self
            .text("at.clock")
            .filter(|clock| !clock.starts_with('0'));
        let hour = on_clock.and_then(|clock| clock.split(':').next()?.parse().ok());
        let is_on_dial = hour
            .or(self.number("at.hour"))
            .is_some_and(|hour| (1..=12).contains(&hour));
        is_on_dial && self.text("at.period").is_none()
    }

    fn day(&self) -> Option<String> {
        let of_month = self.number("at.month").zip(self.number("at.day"));
        let of_year = of_month.map(|(month, day)| format!("{month:02}-{day:02}"));
        if let Some(date) = of_year.or(self.text("at.date").map(str::to_owned)) {
            return Some(match self.number("at.year") {
                Some(year) => format!("{year}-{date}"),
                None => date,
            });
        }
        if let Some(day) = self.number("at.day") {
            return Some(format!("{day}{}", ordinal_ending(day)));
        }
        let name = self.text("at.weekday");
        let weeks = self.number("at.weeks").map(|weeks| weeks.saturating_mul(7));
        let days = match (name, weeks) {
            (Some(name), None) if self.args.contains_key("at.next") => {
                return Some(format!("next {name}"));
            }
            (Some(name), None) => return Some(name.to_owned()),
            (Some(name), Some(days)) => {
                let in_week = weekday(name)?.to_monday_zero_offset()
                    - self.now.weekday().to_monday_zero_offset();
                days.saturating_add(in_week.into())
            }
            (None, _) => weeks.or(self.number("at.days"))?,
        };
        Some(match days {
            0 => "today".into(),
            1 => "tomorrow".into(),
            _ => format!("{days:+}"),
        })
    }

    /// In minutes from midnight.
    fn time(&self, day: Option<&str>) -> Option<i64> {
        let period = self.text("at.period");
        let clock = self
            .text("at.clock")
            .and_then(|clock| clock.split_once(':'));
        let (hour, minute) = match clock {
            Some((hour, minute)) => (hour.parse().ok(), minute.parse().ok()),
            None => (self.number("at.hour"), self.number("at.minute")),
        };
        let minutes = minute.unwrap_or(0) + self.number("at.past").unwrap_or(0)
            - self.number("at.before").unwrap_or(0);
        let Some(hour) = hour else {
            return Some((usual_hour(period?) * HOUR + minutes).rem_euclid(2 * HALF_DAY));
        };
        let time = (hour * HOUR + minutes).rem_euclid(2 * HALF_DAY);
        let has_leading_zero = clock.is_some_and(|(hour, _)| hour.starts_with('0'));
        if !(1..=12).contains(&hour) || (has_leading_zero && period.is_none()) {
            return Some(time);
        }
        let early = time % HALF_DAY;
        let is_late = match period {
            Some("morning") => false,
            Some("noon") => early < 9 * HOUR,
            Some("night" | "midnight") => early >= 6 * HOUR,
            Some("evening") => early >= HOUR,
            Some(_) => true,
            None => self.is_likelier_late(early, day),
        };
        Some(early + if is_late { HALF_DAY } else { 0 })
    }

    /// For a time on the dial, with nothing to say in which half of the day.
    fn is_likelier_late(&self, early: i64, day: Option<&str>) -> bool {
        let now = i64::from(self.now.hour()) * HOUR + i64::from(self.now.minute());
        let is_reminder = self.args.contains_key("label");
        let is_another_day =
            self.args.contains_key("repeat") || day.is_some_and(|day| day != "today");
        let is_late_next = (early..early + HALF_DAY).contains(&now);
        match (self.args.contains_key(WAKING), is_another_day) {
            (true, true) => early < 2 * HOUR,
            // Only a nap ends so soon.
            (true, false) => is_late_next && early + HALF_DAY - now <= 3 * HOUR && early < 5 * HOUR,
            (false, true) => early < if is_reminder { 7 * HOUR } else { 4 * HOUR },
            // In the morning, nobody means the night to come. In the evening, the next hours are meant.
            (false, false) => {
                is_late_next || (early < 4 * HOUR && (5 * HOUR..20 * HOUR).contains(&now))
            }
        }
    }
}

/// For "tomorrow morning".
fn usual_hour(period: &str) -> i64 {
    match period {
        "midnight" => 0,
        "morning" => 9,
        "noon" => 12,
        "afternoon" => 15,
        "evening" => 18,
        _ => 20,
    }
}

fn ordinal_ending(day: i64) -> &'static str {
    match day {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_half_of_the_day_is_the_one_that_people_mean() {
        let label = ("label", json!("x"));
        let hour = |hour: i64| ("at.hour", json!(hour));
        let period = |period: &str| ("at.period", json!(period));
        let friday = ("at.weekday", json!("friday"));
        let waking = (WAKING, json!(true));
        for (now, parts, expected) in [
            (10, vec![hour(5)], "17:00"),
            (10, vec![hour(11)], "11:00"),
            (10, vec![hour(12)], "12:00"),
            (22, vec![hour(7)], "07:00"),
            (23, vec![hour(1)], "01:00"),
            (16, vec![hour(3), label.clone()], "15:00"),
            (18, vec![hour(8), label.clone()], "20:00"),
            (18, vec![hour(7), waking.clone()], "07:00"),
            (14, vec![hour(3), waking], "15:00"),
            (10, vec![("at.clock", json!("07:30"))], "07:30"),
            (
                10,
                vec![hour(2), ("at.past", json!(30)), friday.clone(), label],
                "friday 14:30",
            ),
            (10, vec![hour(6), friday.clone()], "friday 06:00"),
            (
                10,
                vec![hour(12), ("at.before", json!(15)), period("morning")],
                "11:45",
            ),
            (
                10,
                vec![hour(1), ("at.before", json!(30)), period("night")],
                "00:30",
            ),
            (10, vec![hour(12), period("morning")], "00:00"),
            (10, vec![hour(12), period("afternoon")], "12:00"),
            (
                10,
                vec![("at.before", json!(15)), period("midnight")],
                "23:45",
            ),
            (
                10,
                vec![("at.days", json!(1)), period("evening")],
                "tomorrow 18:00",
            ),
            (10, vec![("at.weeks", json!(1)), friday], "+9"),
            (10, vec![("at.seconds", json!(90))], "2026-12-30 10:01:30"),
        ] {
            let mut args = parts
                .into_iter()
                .map(|(name, value)| (name.into(), value))
                .collect();
            join_parts(&mut args, || {
                jiff::civil::date(2026, 12, 30).at(now, 0, 0, 0)
            });
            assert_eq!(args["at"], expected, "at {now}");
        }
    }
}
