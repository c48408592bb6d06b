//! Numbers and durations, in digits or in a language's words.
//!
//! Each reader returns every way to read the words from a position on, as `(end, value)`.

use std::collections::HashMap;

use super::file::Numbers;
use super::speller::Speller;
use crate::gate::Count;

pub type Readings = Vec<(usize, f64)>;

/// The most words in one entry, as in "three quarters of an".
const LONGEST_ENTRY: usize = 5;

/// In bytes.
const LONGEST_NAME: usize = 24;
const MOST_DIGITS: usize = 15;

/// A larger number in a request is hardly ever a count of calls.
const MOST_REPEATS: f64 = 10.0;

#[derive(Default)]
struct Table(HashMap<Vec<String>, f64>);

impl Table {
    fn new<'a>(
        entries: impl IntoIterator<Item = (&'a String, &'a f64)>,
        speller: &Speller,
    ) -> Self {
        Self(
            entries
                .into_iter()
                .map(|(name, value)| (speller.spell(name), *value))
                .collect(),
        )
    }

    fn read(&self, words: &[String], at: usize) -> Readings {
        (at + 1..=words.len().min(at + LONGEST_ENTRY))
            .filter_map(|end| Some((end, *self.0.get(&words[at..end])?)))
            .collect()
    }

    fn single_words(&self) -> Vec<&String> {
        let single = self.0.keys().filter(|entry| entry.len() == 1);
        let mut words: Vec<_> = single.flatten().collect();
        words.sort();
        words
    }

    /// `at` itself, and the positions after an entry there.
    fn skip(&self, words: &[String], at: usize) -> impl Iterator<Item = usize> {
        self.read(words, at)
            .into_iter()
            .map(|(end, _)| end)
            .chain([at])
    }
}

pub struct Counting {
    names: Table,
    amounts: Table,
    units: Table,
    times: Table,
    and: Table,
    fractions: Table,
    point: Table,
    more: Table,
    decimal_mark: Option<char>,
    run_together: bool,
}

/// A number in words, as far as it has been read.
#[derive(Clone, Copy)]
struct Tally {
    /// What the thousands and millions so far come to.
    settled: f64,
    /// What has come since.
    open: f64,
    /// The next name that is added must be less: after "two hundred", less than a hundred.
    room: f64,
    /// The next scale must be less: no million follows a thousand.
    last_scale: f64,
}

impl Tally {
    const START: Self = Self {
        settled: 0.0,
        open: 0.0,
        room: f64::INFINITY,
        last_scale: f64::INFINITY,
    };

    fn with(self, name: f64) -> Option<Self> {
        let count = if self.open == 0.0 { 1.0 } else { self.open };
        let may_scale = self.open > 0.0 || self.room > name;
        if name == 100.0 {
            let open = count * name;
            (may_scale && count < 20.0 && open < self.last_scale).then_some(Self {
                open,
                room: name,
                ..self
            })
        } else if [1e3, 1e6, 1e9].contains(&name) {
            let settled = self.settled + count * name;
            (may_scale && name < self.last_scale).then_some(Self {
                settled,
                open: 0.0,
                room: name,
                last_scale: name,
            })
        } else {
            let fits = name < self.room && (name > 0.0 || self.room.is_infinite());
            let room = if name > 100.0 && name % 100.0 == 0.0 {
                100.0
            } else {
                0.0
            };
            fits.then_some(Self {
                open: self.open + name,
                room,
                ..self
            })
        }
    }
}

impl Counting {
    pub fn new(numbers: &Numbers, speller: &Speller) -> Self {
        let mut names = numbers.names.clone();
        for (tens_name, tens) in numbers
            .names
            .iter()
            .filter(|(_, value)| (20.0..100.0).contains(*value) && *value % 10.0 == 0.0)
        {
            for (ones_name, ones) in numbers
                .names
                .iter()
                .filter(|(_, value)| (1.0..10.0).contains(*value))
            {
                for compound in &numbers.compounds {
                    names
                        .entry(
                            compound
                                .replace("{tens}", tens_name)
                                .replace("{ones}", ones_name),
                        )
                        .or_insert(tens + ones);
                }
            }
        }
        let halves = numbers.and_a_half.iter().map(|words| (words, &0.5));
        Self {
            names: Table::new(&names, speller),
            amounts: Table::new(&numbers.amounts, speller),
            units: Table::new(&numbers.units, speller),
            times: Table::new(&numbers.times, speller),
            and: Table::new(numbers.and.iter().map(|word| (word, &0.0)), speller),
            fractions: Table::new(halves.chain(&numbers.fractions), speller),
            point: Table::new(numbers.point.iter().map(|word| (word, &0.0)), speller),
            more: Table::new(numbers.more.iter().map(|word| (word, &0.0)), speller),
            decimal_mark: numbers.decimal_mark,
            run_together: numbers.run_together,
        }
    }

    pub fn number(&self, words: &[String], at: usize) -> Readings {
        let Some(first) = words.get(at) else {
            return Readings::new();
        };
        let mut readings = Readings::new();
        match self.digits(first) {
            Some(open) => {
                readings.push((at + 1, open));
                // "1 500", where a point is not the decimal mark.
                let is_group = |word: &&String| {
                    word.len() == 3 && first.len() <= 3 && self.decimal_mark == Some(',')
                };
                let group = words
                    .get(at + 1)
                    .filter(is_group)
                    .and_then(|word| word.parse::<u16>().ok());
                readings.extend(group.map(|group| (at + 2, open * 1e3 + f64::from(group))));
                // "2 million"
                let scales = self.names.read(words, at + 1).into_iter();
                let scales = scales.filter(|(_, name)| [1e3, 1e6, 1e9].contains(name));
                readings.extend(scales.map(|(end, scale)| (end, open * scale)));
            }
            None => self.tally(words, at, Tally::START, &mut readings),
        }
        for (end, whole) in readings.clone() {
            for (after_point, _) in self.point.read(words, end) {
                readings.extend(self.decimals(words, after_point, whole));
            }
        }
        readings
    }

    /// Adds each reading that goes on from `so_far`.
    fn tally(&self, words: &[String], at: usize, so_far: Tally, readings: &mut Readings) {
        let names = self.names.read(words, at).into_iter();
        let mut steps: Vec<_> = names
            .filter_map(|(end, name)| Some((end, so_far.with(name)?)))
            .collect();
        if let Some(word) = words
            .get(at)
            .filter(|_| self.run_together && steps.is_empty())
        {
            steps.extend(self.tally_within(word, so_far).map(|tally| (at + 1, tally)));
        }
        for (end, tally) in steps {
            readings.push((end, tally.settled + tally.open));
            for next in self.and.skip(words, end) {
                if next == end || tally.room > 0.0 {
                    self.tally(words, next, tally, readings);
                }
            }
        }
    }

    /// "Dreihundertfünfzig". `None` unless all of the word is a number.
    fn tally_within(&self, word: &str, so_far: Tally) -> Option<Tally> {
        if word.is_empty() {
            return Some(so_far);
        }
        let ends = (1..=word.len().min(LONGEST_NAME)).rev();
        ends.filter_map(|end| word.split_at_checked(end))
            .find_map(|(part, rest)| {
                let part = &[part.to_owned()][..];
                let is_joint =
                    self.and.0.contains_key(part) && so_far.room.is_finite() && !rest.is_empty();
                let next = match self.names.0.get(part) {
                    Some(name) => so_far.with(*name)?,
                    None => Some(so_far).filter(|_| is_joint)?,
                };
                self.tally_within(rest, next)
            })
    }

    /// "One four" or "fourteen", after "three point".
    fn decimals(&self, words: &[String], mut at: usize, whole: f64) -> Readings {
        let mut written = format!("{whole}.");
        let mut readings = Readings::new();
        let part_at = |at: usize| {
            let word = words.get(at)?;
            let as_digits = word
                .bytes()
                .all(|byte| byte.is_ascii_digit())
                .then(|| (at + 1, word.clone()));
            let name = self
                .names
                .read(words, at)
                .pop()
                .filter(|(_, name)| *name < 100.0);
            as_digits.or(name.map(|(end, name)| (end, name.to_string())))
        };
        while let Some((end, part)) = part_at(at) {
            written += &part;
            readings.extend(written.parse().ok().map(|value| (end, value)));
            at = end;
        }
        readings
    }

    /// A number, also one such as "three and a half".
    pub fn amount(&self, words: &[String], at: usize) -> Readings {
        let mut counts = self.number(words, at);
        for (end, whole) in counts.clone() {
            let fractions = self.fractions.read(words, end).into_iter();
            counts.extend(fractions.map(|(end, part)| (end, whole + part)));
        }
        counts.extend(self.amounts.read(words, at));
        counts
    }

    /// "1.5" and "1,5" are fractions. "1,500" is one in some languages only, so the mark decides.
    fn digits(&self, word: &str) -> Option<f64> {
        if !word.starts_with(|c: char| c.is_ascii_digit()) || word.len() > MOST_DIGITS {
            return None;
        }
        let groups: Vec<_> = word.split([',', '.']).collect();
        let may_be_grouped = groups.len() > 2 || (groups.len() == 2 && groups[1].len() == 3);
        if !may_be_grouped {
            return word.replace(',', ".").parse().ok();
        }
        let (whole, decimals) = word.split_once(self.decimal_mark?).unwrap_or((word, "0"));
        let mut groups = whole.split([',', '.']);
        groups.next();
        groups.all(|group| group.len() == 3).then_some(())?;
        format!("{}.{decimals}", whole.replace([',', '.'], ""))
            .parse()
            .ok()
    }

    /// In seconds.
    pub fn duration(&self, words: &[String], at: usize) -> Readings {
        self.duration_below(words, at, f64::INFINITY)
    }

    /// "Five more minutes", in seconds.
    pub fn more_duration(&self, words: &[String], at: usize) -> Readings {
        let mut readings = Readings::new();
        for (after_count, count) in self.amount(words, at) {
            for (after_more, _) in self.more.read(words, after_count) {
                let units = self.units.read(words, after_more).into_iter();
                readings.extend(units.map(|(end, unit)| (end, (count * unit).round())));
            }
        }
        readings
    }

    /// Units must get smaller from part to part, which also bounds the recursion.
    fn duration_below(&self, words: &[String], at: usize, limit: f64) -> Readings {
        let counts = self.amount(words, at);
        let mut readings = Vec::new();
        for (after_count, count) in counts {
            for (end, unit) in self
                .units
                .read(words, after_count)
                .into_iter()
                .filter(|(_, unit)| *unit < limit)
            {
                let mut rests = vec![(end, 0.0)];
                rests.extend(
                    self.fractions
                        .read(words, end)
                        .into_iter()
                        .map(|(end, part)| (end, part * unit)),
                );
                for next in self.and.skip(words, end) {
                    rests.extend(self.duration_below(words, next, unit));
                    // "An hour and ten" leaves its minutes unsaid.
                    let unsaid = self
                        .number(words, next)
                        .into_iter()
                        .filter(|(_, count)| *count < 60.0 && [60.0, 3600.0].contains(&unit));
                    rests.extend(unsaid.map(|(end, count)| (end, count * unit / 60.0)));
                }
                readings.extend(
                    rests
                        .into_iter()
                        .map(|(end, rest)| (end, count * unit + rest)),
                );
            }
        }
        readings
    }

    /// The small numbers in `words` that are no part of a larger number or of a length of time.
    pub fn repeats(&self, words: &[String]) -> Vec<Count> {
        let mut counts = Vec::new();
        let mut at = 0;
        while at < words.len() {
            let longest = |readings: Readings| readings.into_iter().max_by_key(|&(end, _)| end);
            if let Some((end, _)) = longest(self.duration(words, at)) {
                at = end;
            } else if let Some((end, value)) =
                longest([self.times.read(words, at), self.number(words, at)].concat())
            {
                if (2.0..=MOST_REPEATS).contains(&value) {
                    counts.push(Count {
                        times: value as usize,
                        word: words[at].clone(),
                    });
                }
                at = end;
            } else {
                at += 1;
            }
        }
        counts
    }

    /// What one word comes to, if it is a number.
    pub fn value_of(&self, word: &str) -> Option<f64> {
        self.digits(word)
            .or_else(|| self.names.0.get(&[word.to_owned()][..]).copied())
    }

    /// The numbers that are one word each, in a fixed order.
    pub fn single_names(&self) -> Vec<&String> {
        self.names.single_words()
    }

    pub fn single_units(&self) -> Vec<&String> {
        self.units.single_words()
    }

    /// The words that a number in digits was most likely spoken as.
    pub fn name_of(&self, word: &str) -> Option<&[String]> {
        let value = self.digits(word)?;
        let names = self.names.0.iter().filter(|(_, named)| **named == value);
        let names = names.map(|(name, _)| name.as_slice());
        names.min_by_key(|name| (name.len(), *name))
    }

    /// Whether a word is a number or a unit, which no short name is.
    pub fn counts(&self, words: &[String], at: usize) -> bool {
        words[at].starts_with(|c: char| c.is_ascii_digit())
            || !self.names.read(words, at).is_empty()
            || !self.units.read(words, at).is_empty()
    }
}
