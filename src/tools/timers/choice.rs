//! Which timer or alarm a request means. A wrong guess would cancel one that is needed.

use jiff::civil::Time;
use stt_common::text::spoken_duration;
use stt_protocol::Timer;

use super::calendar;
use super::schedule::Standing;
use crate::gate::tool::Approved;
use crate::language::sounds::unlikeness;
use crate::language::sounds_of;
use crate::tools::clock::moment::{Day, Moment};

/// How unlike a label may sound and still be the one that was meant.
const MISHEARD: f32 = 0.12;

#[derive(Debug, PartialEq)]
pub enum Choice {
    /// Those that ring, or else just one.
    These(Standing, Vec<Timer>),
    All,
    None,
}

/// What a call says of the one that it means.
#[derive(Default)]
pub struct Wanted<'a> {
    pub label: Option<&'a str>,
    /// `alarm`, `reminder` or `ringing`.
    pub kind: Option<&'a str>,
    /// Its full length.
    pub seconds: Option<u64>,
    /// In the order in which they were set, from 1 on.
    pub position: Option<usize>,
    pub at: Option<Moment>,
    /// The time of `at` was said with no morning or evening.
    pub either_half: bool,
}

impl<'a> Wanted<'a> {
    /// `length` is the parameter that has the full length.
    pub fn by(call: &'a Approved, length: &str, timers: &[(Timer, Standing)]) -> Self {
        // Models are not told of `kind`, and write it as the label.
        let is_kind = |label: &&str| {
            let is_borne = timers
                .iter()
                .any(|(timer, _)| timer.label.as_deref() == Some(label));
            ["alarm", "reminder"].contains(label) && !is_borne
        };
        let label = call.optional_text("label");
        Self {
            label: label.filter(|label| !is_kind(label)),
            kind: call.optional_text("kind").or(label.filter(is_kind)),
            seconds: call.args()[length].as_u64(),
            position: call.args()["position"].as_u64().map(|place| place as usize),
            at: call.text("at").parse().ok(),
            either_half: call.args()["either_half"] == true,
        }
    }

    /// Whether it is an alarm or a reminder that neither a name nor a place singles out.
    pub fn may_be_several(&self) -> bool {
        self.kind.is_some() && self.label.is_none() && self.position.is_none()
    }

    fn has_name(&self) -> bool {
        let is_general =
            |label: &str| ["all", "timer", "the timer"].contains(&label.to_lowercase().as_str());
        self.label.is_some_and(|label| !is_general(label))
    }

    pub fn says_nothing(&self) -> bool {
        !self.has_name()
            && self.kind.is_none()
            && self.seconds.is_none()
            && self.position.is_none()
            && self.at.is_none()
    }

    /// Those that fit all but the label. "The timer" never means tomorrow's alarm.
    pub fn candidates(&self, mut timers: Vec<(Timer, Standing)>) -> Vec<(Timer, Standing)> {
        // "An alarm in ten minutes" is a countdown.
        let has_alarm = timers
            .iter()
            .any(|(timer, standing)| timer.is_alarm() && *standing == Standing::Running);
        let is_all = self.label.is_some() && !self.has_name();
        timers.retain(|(timer, standing)| {
            let rings = matches!(standing, Standing::Ringing | Standing::RingingBehind);
            let is_of_kind = match self.kind {
                Some("ringing") => rings,
                _ if rings || self.has_name() || self.at.is_some() => true,
                Some("alarm") => timer.is_alarm() || timer.snoozed || !(has_alarm || is_all),
                Some(_) => timer.label.is_some() && (timer.is_alarm() || !is_all),
                None => !timer.is_alarm(),
            };
            is_of_kind
                && self
                    .seconds
                    .is_none_or(|seconds| !timer.is_alarm() && timer.seconds == seconds)
                && self
                    .at
                    .is_none_or(|at| goes_off(timer, at, self.either_half))
        });
        if let Some(position) = self.position {
            timers.retain(|(_, standing)| *standing == Standing::Running);
            timers.sort_by_key(|(timer, _)| timer.id);
            return timers
                .into_iter()
                .skip(position.saturating_sub(1))
                .take(1)
                .collect();
        }
        // A half of the day that was guessed counts only where it tells two apart.
        let is_exact = |timer: &Timer| {
            calendar::time_of(timer).map(|then| then.time()) == self.at.and_then(|at| at.time)
        };
        if self.at.is_some() && timers.iter().any(|(timer, _)| is_exact(timer)) {
            timers.retain(|(timer, _)| is_exact(timer));
        }
        timers
    }
}

fn goes_off(timer: &Timer, at: Moment, either_half: bool) -> bool {
    let hours = if either_half { 12 } else { 24 };
    let shown = |time: Time| (time.hour() % hours, time.minute());
    calendar::time_of(timer).is_some_and(|then| {
        let repeats_on = |date| {
            date > then.date()
                && calendar::repeat_of(timer).is_some_and(|repeat| repeat.falls_on(date))
        };
        let is_its_day = |day: Day| {
            let date = day.dates(calendar::now().date()).next();
            date.is_some_and(|date| date == then.date() || repeats_on(date))
        };
        at.time.is_none_or(|time| shown(time) == shown(then.time()))
            && at.day.is_none_or(is_its_day)
    })
}

pub fn choose(wanted: Option<&str>, timers: &[(Timer, Standing)]) -> Choice {
    let wanted = wanted.unwrap_or_default().to_lowercase();
    let label = |timer: &Timer| timer.label.as_deref().unwrap_or_default().to_lowercase();
    let those = |is_match: &dyn Fn(&Timer) -> bool| -> Vec<_> {
        timers.iter().filter(|(timer, _)| is_match(timer)).collect()
    };

    let exact = those(&|timer| timer.label.is_some() && label(timer) == wanted);
    if !exact.is_empty() {
        return foremost(&exact);
    }
    match wanted.as_str() {
        "all" => return Choice::All,
        "" | "timer" | "the timer" => return foremost(&those(&|_| true)),
        _ => {}
    }
    let words = stems(&wanted);
    if words.is_empty() {
        return Choice::None;
    }
    let alike = those(&|timer| {
        let is_its_length = !timer.is_alarm() && stems(&spoken_duration(timer.seconds)) == words;
        stems(&label(timer)) == words || is_its_length
    });
    if !alike.is_empty() {
        return foremost(&alike);
    }
    let partly = those(&|timer| {
        let own = stems(&label(timer));
        words.iter().all(|word| own.contains(word))
    });
    let candidates = if partly.is_empty() {
        those(&|timer| sound_alike(&wanted, &label(timer)))
    } else {
        partly
    };
    if candidates.len() == 1 {
        foremost(&candidates)
    } else {
        Choice::None
    }
}

/// As "T" and "tea" do, but not "rice" and "ice".
fn sound_alike(wanted: &str, label: &str) -> bool {
    let sounds = |text: &str| {
        let words = words(text).map(|word| sounds_of("en").of(word));
        words.collect::<Vec<_>>().concat()
    };
    !label.is_empty() && unlikeness(&sounds(wanted), &sounds(label)) <= MISHEARD
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    const FILLERS: [&str; 8] = ["a", "an", "the", "my", "for", "timer", "reminder", "alarm"];
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !FILLERS.contains(word))
}

fn foremost(candidates: &[&(Timer, Standing)]) -> Choice {
    let Some(standing) = candidates.iter().map(|(_, standing)| *standing).min() else {
        return Choice::None;
    };
    let mut timers: Vec<_> = candidates
        .iter()
        .filter(|(_, other)| *other == standing)
        .map(|(timer, _)| timer.clone())
        .collect();
    timers.sort_by_key(|timer| timer.id);
    if matches!(standing, Standing::Running | Standing::Stopped) {
        timers.drain(..timers.len() - 1);
    }
    Choice::These(standing, timers)
}

/// "The eggs" and "egg timer" have the same.
fn stems(text: &str) -> Vec<String> {
    let stem = |word: &str| {
        let singular = word.strip_suffix('s').unwrap_or(word);
        // "Potatoes" and "potato", and also "noodles" and "noodle".
        singular.strip_suffix('e').unwrap_or(singular).to_owned()
    };
    words(text).map(stem).collect()
}

#[cfg(test)]
mod tests {
    use Standing::{Ringing, RingingBehind, Running, Stopped};

    use super::*;

    /// The labels of what is chosen. The first timer runs for a minute, the second for two.
    fn chosen(wanted: Option<&str>, timers: &[(&str, Standing)]) -> Vec<String> {
        let timer = |((label, standing), id): (&(&str, Standing), u64)| {
            let timer = Timer {
                id,
                label: Some(label.to_string()),
                seconds: id * 60,
                ..Timer::default()
            };
            (timer, *standing)
        };
        let timers: Vec<_> = timers.iter().zip(1..).map(timer).collect();
        match choose(wanted, &timers) {
            Choice::These(_, timers) => timers.into_iter().flat_map(|timer| timer.label).collect(),
            Choice::All => vec!["*".into()],
            Choice::None => Vec::new(),
        }
    }

    #[test]
    fn a_timer_is_found_by_what_people_call_it_and_never_by_a_guess() {
        let labels = [
            "eggs",
            "Potato",
            "close all doors",
            "green tea",
            "black tea",
            "egg salad",
        ];
        for (wanted, expected) in [
            ("the egg timer", &["eggs"][..]),
            ("potatoes", &["Potato"]),
            ("door", &["close all doors"]),
            ("4 minutes", &["green tea"]),
            ("timer", &["egg salad"]),
            ("All", &["*"]),
            ("the green T timer", &["green tea"]),
            ("tomato", &[]),
            ("tea", &[]),
            ("soup", &[]),
            ("reminder", &[]),
            ("?", &[]),
        ] {
            let running = labels.map(|label| (label, Running));
            assert_eq!(chosen(Some(wanted), &running), expected, "{wanted}");
        }
    }

    #[test]
    fn one_that_rings_goes_first_unless_another_has_the_very_name() {
        for (wanted, tea, green_tea, expected) in [
            (None, Ringing, Running, &["tea"][..]),
            (None, Ringing, Ringing, &["tea", "green tea"]),
            (None, RingingBehind, Running, &["green tea"]),
            (None, Stopped, Running, &["green tea"]),
            (Some("tea"), RingingBehind, Running, &["tea"]),
            (Some("tea"), Stopped, Running, &["tea"]),
            (Some("tea"), Running, Ringing, &["tea"]),
        ] {
            let timers = [("tea", tea), ("green tea", green_tea)];
            assert_eq!(
                chosen(wanted, &timers),
                expected,
                "{wanted:?} of {timers:?}"
            );
        }
    }
}
