//! Which words each kind of slot can take, and the value that they make.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use serde_json::Value;

use super::sums::Sum;
use super::{MAX_WORDS, Matcher, Positions, each, only};
use crate::executor::phrases::grammar::Grammar;
use crate::executor::phrases::kinds::{Choices, Kind};
use crate::executor::phrases::numbers::Readings;
use crate::executor::phrases::speller::is_unspaced;
use crate::executor::phrases::spoken_time;
use crate::executor::phrases::vocabulary::Role;
use crate::tools::clock::find_zone;
use crate::tools::web_address;

const NAME_WORDS: usize = 3;
const TITLE_WORDS: usize = 12;
const LOOKUP_WORDS: usize = 7;
const ADDRESS_WORDS: usize = 12;

/// The most values in one slot: the days of a week.
const SEVERAL: usize = 7;

/// Where the kinds of slot that take a search can end, from one start. Templates ask many times.
#[derive(Clone, Default)]
pub(super) struct KnownEnds {
    title: OnceCell<Positions>,
    app: OnceCell<Positions>,
    zone: OnceCell<Positions>,
    url: OnceCell<Positions>,
    more: OnceCell<Readings>,
    sums: OnceCell<Vec<Sum>>,
}

impl Matcher<'_> {
    fn readings(&self, kind: &Kind, start: usize) -> &Readings {
        match kind {
            Kind::MoreDuration => self.known_ends[start]
                .more
                .get_or_init(|| self.grammar.counting.more_duration(&self.words, start)),
            Kind::Duration | Kind::NegativeDuration => self.durations[start]
                .get_or_init(|| self.grammar.counting.duration(&self.words, start)),
            _ => {
                self.numbers[start].get_or_init(|| self.grammar.counting.number(&self.words, start))
            }
        }
    }

    pub(super) fn slot_ends(&self, kind: &Kind, start: usize) -> Positions {
        let known = &self.known_ends[start];
        match kind {
            Kind::Number
            | Kind::Negative
            | Kind::Duration
            | Kind::NegativeDuration
            | Kind::MoreDuration => self
                .readings(kind, start)
                .iter()
                .fold(0, |ends, (end, _)| ends | only(*end)),
            Kind::Between(least, most) => {
                let is_within =
                    |value: f64| value.fract() == 0.0 && (*least..=*most).contains(&(value as i64));
                let readings = self.readings(kind, start).iter();
                readings
                    .filter(|(_, value)| is_within(*value))
                    .fold(0, |ends, (end, _)| ends | only(*end))
            }
            Kind::Clock => self.clock(start).map_or(0, |_| only(start + 1)),
            Kind::Sum(_) | Kind::Amount(_) => self
                .sums_of(kind, start)
                .fold(0, |ends, sum| ends | only(sum.end)),
            Kind::OneOf(choices) => choices
                .iter()
                .filter(|(said, _)| self.words[start..].starts_with(said))
                .fold(0, |ends, (said, _)| ends | only(start + said.len())),
            Kind::Several(choices) => {
                let runs = self.runs(choices, start);
                runs.iter().fold(0, |ends, (end, _)| ends | only(*end))
            }
            // Free text with no word before it could swallow a "don't" or an "is it".
            Kind::Text if *self.command_starts.borrow() & only(start) == 0 => {
                let up_to_last_word = Positions::MAX >> (MAX_WORDS - self.words.len());
                let after_start = Positions::MAX << start << 1;
                up_to_last_word & after_start
            }
            Kind::Text | Kind::Name => self
                .within(start, NAME_WORDS)
                .take_while(|end| self.plain() & only(end - 1) != 0)
                .map(only)
                .sum(),
            Kind::Title => *known.title.get_or_init(|| self.title_ends(start)),
            Kind::App => *known
                .app
                .get_or_init(|| self.name_ends(start, |name| self.world.is_app(name))),
            Kind::Zone => *known
                .zone
                .get_or_init(|| self.name_ends(start, |name| find_zone(name).is_some())),
            Kind::Url => *known.url.get_or_init(|| self.url_ends(start)),
        }
    }

    fn clock(&self, at: usize) -> Option<String> {
        spoken_time::clock(self.words.get(at)?)
    }

    fn sums_of(&self, kind: &Kind, start: usize) -> impl Iterator<Item = &Sum> {
        let (Kind::Sum(operators) | Kind::Amount(operators)) = kind else {
            return None.into_iter().flatten();
        };
        let may_be_plain = matches!(kind, Kind::Amount(_));
        let sums = self.known_ends[start]
            .sums
            .get_or_init(|| self.sums(operators, start));
        Some(
            sums.iter()
                .filter(move |sum| sum.has_operation || may_be_plain),
        )
        .into_iter()
        .flatten()
    }

    /// Each way to read values of a list from `start` on, one after the other, with its end. The
    /// longest wording is taken each time, so that "F 5" is one key.
    fn runs(&self, choices: &Choices, start: usize) -> Vec<(usize, String)> {
        let mut runs: Vec<(usize, String)> = Vec::new();
        let mut at = start;
        while runs.len() < SEVERAL {
            let longest_at = |at: usize| {
                let said = choices
                    .iter()
                    .filter(|(said, _)| self.words[at..].starts_with(said));
                let (said, value) = said.max_by_key(|(said, _)| said.len())?;
                Some((at + said.len(), value.as_str()?))
            };
            let is_between = |word| at > start && self.grammar.between.contains(word);
            let after_joiner = self
                .words
                .get(at)
                .is_some_and(is_between)
                .then(|| longest_at(at + 1));
            let Some((end, value)) = after_joiner.flatten().or_else(|| longest_at(at)) else {
                break;
            };
            let joined = match runs.last() {
                Some((_, earlier)) => format!("{earlier}+{value}"),
                None => value.to_owned(),
            };
            runs.push((end, joined));
            at = end;
        }
        runs
    }

    /// The ends of one to `most` words from `start` on.
    fn within(&self, start: usize, most: usize) -> RangeInclusive<usize> {
        // Characters of a script without spaces count as one word, as far as they touch.
        let begins_word = |&at: &usize| {
            !self.words[at].starts_with(is_unspaced) || !self.gap_before(at).is_empty()
        };
        let mut later_words = (start + 1..self.words.len()).filter(begins_word);
        start + 1..=later_words.nth(most - 1).unwrap_or(self.words.len())
    }

    fn title_ends(&self, start: usize) -> Positions {
        let is_closed_before = |end: usize| {
            (start + 1..end).any(|earlier| {
                self.advance(&self.grammar.closing.root, only(earlier), None) & only(end) != 0
            })
        };
        self.within(start, TITLE_WORDS)
            .take_while(|end| !self.ends_title(start, end - 1))
            .filter(|&end| !is_closed_before(end) && self.joined(end - 1) == 0)
            .map(only)
            .sum()
    }

    /// A joining word does so only if another command may follow: "ask Kim and Lee" is one title.
    fn ends_title(&self, start: usize, at: usize) -> bool {
        let next_starts = self.joined(at);
        if next_starts == 0 || at == start {
            return self.grammar.qualifiers.contains(&self.words[at]);
        }
        each(next_starts).any(|next| {
            self.words.get(next).is_none_or(|word| {
                let known = self.grammar.vocabulary.get(word);
                known.is_some_and(|known| {
                    self.grammar.first_words.contains(known)
                        && self.grammar.pronouncer.role(word, &self.grammar.counting)
                            != Role::Article
                })
            })
        })
    }

    /// The positions after a joining word that stands at `at`.
    fn joined(&self, at: usize) -> Positions {
        self.advance(&self.grammar.joiner.root, only(at), None) & !only(at)
    }

    fn name_ends(&self, start: usize, is_known: impl Fn(&str) -> bool) -> Positions {
        self.within(start, LOOKUP_WORDS)
            .filter(|&end| is_known(self.original(start, end)))
            .map(only)
            .sum()
    }

    fn url_ends(&self, start: usize) -> Positions {
        self.within(start, MAX_WORDS)
            .take_while(|&end| {
                !self.original(start, end).contains(' ') || end - start <= ADDRESS_WORDS
            })
            .filter(|&end| self.address(start, end).is_some())
            .map(only)
            .sum()
    }

    fn plain(&self) -> Positions {
        let is_plain = |&at: &usize| {
            !self.grammar.reserved.contains(&self.words[at])
                && !self.grammar.counting.counts(&self.words, at)
        };
        *self
            .plain
            .get_or_init(|| (0..self.words.len()).filter(is_plain).map(only).sum())
    }

    fn is_only_filler(&self, start: usize, end: usize) -> bool {
        let only_closes =
            self.advance(&self.grammar.closing.root, only(start), None) & only(end) != 0;
        only_closes
            || self.words[start..end]
                .iter()
                .all(|word| self.grammar.reserved.contains(word))
    }

    pub(super) fn original(&self, start: usize, end: usize) -> &str {
        &self.text[self.spans[start].start..self.spans[end - 1].end]
    }

    /// "example.org/page", or "example dot org".
    fn address(&self, start: usize, end: usize) -> Option<String> {
        let Grammar { domains, signs, .. } = self.grammar;
        web_address::spoken(self.original(start, end), domains, signs)
    }

    pub(super) fn slot_value(&self, kind: &Kind, start: usize, end: usize) -> Option<Value> {
        Some(match kind {
            Kind::Clock => self.clock(start)?.into(),
            Kind::Sum(_) | Kind::Amount(_) => {
                let sum = self.sums_of(kind, start).find(|sum| sum.end == end)?;
                sum.expression.as_str().into()
            }
            Kind::Between(..)
            | Kind::MoreDuration
            | Kind::Number
            | Kind::Negative
            | Kind::Duration
            | Kind::NegativeDuration => {
                let value = self
                    .readings(kind, start)
                    .iter()
                    .find(|(reading_end, _)| *reading_end == end)?
                    .1;
                let value = match kind {
                    Kind::Negative => -value,
                    Kind::Duration => value.round(),
                    Kind::NegativeDuration => -value.round(),
                    _ => value,
                };
                if value.fract() == 0.0 {
                    (value as i64).into()
                } else {
                    value.into()
                }
            }
            Kind::OneOf(choices) => choices
                .iter()
                .find(|(said, _)| self.words[start..end] == **said)?
                .1
                .clone(),
            Kind::Several(choices) => {
                let mut runs = self.runs(choices, start).into_iter();
                runs.find(|(run_end, _)| *run_end == end)?.1.into()
            }
            Kind::Url => self.address(start, end)?.into(),
            Kind::Title => {
                let title = self.original(start, end).replace('’', "'");
                let rest = self
                    .grammar
                    .elided
                    .iter()
                    .find_map(|word| title.strip_prefix(word));
                rest.unwrap_or(&title).into()
            }
            Kind::Name | Kind::App | Kind::Zone => self.original(start, end).into(),
            // "A note for me" and "a note of that" do not say what to write.
            Kind::Text if self.is_only_filler(start, end) => return None,
            Kind::Text => {
                // As it was said, with the words that matching ignores.
                let before = self.gap_before(start);
                let after = if end == self.words.len() {
                    self.gap_before(end)
                } else {
                    ""
                };
                let text = [
                    if start == 0 { "" } else { before },
                    self.original(start, end),
                    after,
                ]
                .concat();
                text.trim_start_matches([' ', ',', ':', ';', '.'])
                    .trim_end_matches([' ', '.'])
                    .into()
            }
        })
    }
}
