//! Matches an utterance against a grammar.
//!
//! The positions between words are the bits of one integer, and a template moves a whole set of
//! them forward at once. Nothing backtracks, so the time is linear in the size of the templates.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;

use serde_json::{Map, Value};

use super::grammar::{Compiled, Grammar, Kind};
use super::numbers::Readings;
use super::template::{Node, SlotName};
use crate::tools::gate::Call;

type Positions = u128;

/// A longer utterance is passed on.
pub const MAX_WORDS: usize = Positions::BITS as usize - 1;

/// Commands in one utterance.
const MAX_COMMANDS: usize = 4;

const NAME_WORDS: usize = 3;
const TITLE_WORDS: usize = 12;
const LOOKUP_WORDS: usize = 7;

/// What the matcher needs to know about the tools and the desktop.
pub trait World {
    fn is_app(&self, name: &str) -> bool;
    /// Whether the tool's schema takes these arguments.
    fn accepts(&self, call: &Call) -> bool;
    fn mutates(&self, tool: &str) -> bool;
}

fn only(position: usize) -> Positions {
    1 << position
}

/// From the first to the last.
fn each(positions: Positions) -> impl DoubleEndedIterator<Item = usize> {
    let span = positions.trailing_zeros() as usize..(Positions::BITS - positions.leading_zeros()) as usize;
    span.filter(move |&position| positions & only(position) != 0)
}

pub struct Matcher<'a> {
    grammar: &'a Grammar,
    world: &'a dyn World,
    text: &'a str,
    words: Vec<String>,
    spans: Vec<Range<usize>>,
    /// For each word of the vocabulary, the positions at which it stands.
    occurrences: Vec<Positions>,
    numbers: Vec<OnceCell<Readings>>,
    durations: Vec<OnceCell<Readings>>,
    /// The positions of words that may be part of a short name.
    plain: OnceCell<Positions>,
    /// Where the first word of a command may stand.
    command_starts: RefCell<Positions>,
    looked_up: RefCell<HashMap<(bool, usize, usize), bool>>,
}

impl<'a> Matcher<'a> {
    pub fn find(grammar: &'a Grammar, text: &'a str, world: &'a dyn World) -> Option<Vec<Call>> {
        // No sentence of that many words is this long, and cutting up a huge one would take time.
        let said = Some(text).filter(|text| text.len() <= 16 * MAX_WORDS).map(|text| grammar.speller.words(text))?;
        let (words, spans): (Vec<_>, Vec<_>) = said.into_iter().map(|word| (word.text, word.span)).unzip();
        if words.len() > MAX_WORDS {
            return None;
        }
        let mut occurrences = vec![0; grammar.vocabulary.len()];
        for (position, word) in words.iter().enumerate() {
            grammar.vocabulary.get(word).inspect(|&&known| occurrences[known] |= only(position));
        }
        let (numbers, durations) = (vec![OnceCell::new(); words.len() + 1], vec![OnceCell::new(); words.len() + 1]);
        let (plain, command_starts, looked_up) = Default::default();
        Self { grammar, world, text, words, spans, occurrences, numbers, durations, plain, command_starts, looked_up }
            .commands()
    }

    /// The fewest commands that cover every word.
    fn commands(&self) -> Option<Vec<Call>> {
        let mut frontier = vec![(0, Vec::new(), false)];
        let mut visited = only(0);
        for _ in 0..MAX_COMMANDS {
            let mut next_frontier = Vec::new();
            for (start, earlier, requested) in frontier {
                let opened = self.advance(&self.grammar.opening.root, only(start), None);
                let politely = self.advance(&self.grammar.request.root, opened, None) & !opened;
                let (starts, requested) = (opened | politely, requested || politely != 0);
                *self.command_starts.borrow_mut() |= starts;
                for phrase in &self.grammar.phrases {
                    // The longest first, so that free text keeps words that could also close a command.
                    for end in each(self.advance(&phrase.template.root, starts, Some(phrase))).rev() {
                        let closed = self.advance(&self.grammar.closing.root, only(end), None);
                        let finishes = closed & only(self.words.len()) != 0;
                        let continues = self.continuations(closed) & !visited;
                        let Some(calls) =
                            (finishes || continues != 0).then(|| self.calls(phrase, starts, end, requested)).flatten()
                        else {
                            continue;
                        };
                        let calls = [earlier.clone(), calls].concat();
                        if finishes {
                            return Some(calls);
                        }
                        visited |= continues;
                        next_frontier.extend(each(continues).map(|next| (next, calls.clone(), requested)));
                    }
                }
            }
            next_frontier.truncate(MAX_COMMANDS);
            frontier = next_frontier;
        }
        None
    }

    /// Where another command may start: after a joining word, or after punctuation.
    fn continuations(&self, ends: Positions) -> Positions {
        let joined = self.advance(&self.grammar.joiner.root, ends, None) & !ends;
        let punctuated =
            each(ends).filter(|&end| self.gap_before(end).contains(['.', '!', ';', ','])).map(only).sum::<Positions>();
        (joined | punctuated) & !only(self.words.len())
    }

    /// The original text between a word and the one before it.
    fn gap_before(&self, position: usize) -> &str {
        let from = position.checked_sub(1).map_or(0, |earlier| self.spans[earlier].end);
        self.text.get(from..self.spans.get(position).map_or(self.text.len(), |span| span.start)).unwrap_or_default()
    }

    fn calls(&self, phrase: &Compiled, starts: Positions, end: usize, requested: bool) -> Option<Vec<Call>> {
        let root = &phrase.template.root;
        let start = each(starts).find(|&start| self.spans(root, start, end, phrase))?;
        let mut slots = Map::new();
        self.capture(root, start, end, phrase, &mut slots)?;
        let calls: Vec<_> = phrase
            .calls
            .iter()
            .map(|call| Call::new(&call.tool, call.args.clone().into_iter().chain(slots.clone()).collect()))
            .collect();

        // "Mute?" asks something. "Could you mute?" asks for something.
        let in_free_text = phrase.slots.iter().any(|(_, kind)| *kind == Kind::Text);
        let last = each(self.advance(&self.grammar.closing.root, only(end), None)).next_back()?;
        let is_question = !requested
            && (start + 1..=last)
                .any(|position| self.gap_before(position).contains('?') && (position == last || !in_free_text));
        calls
            .iter()
            .all(|call| self.world.accepts(call) && !(is_question && self.world.mutates(&call.tool)))
            .then_some(calls)
    }

    fn advance(&self, node: &Node, from: Positions, phrase: Option<&Compiled>) -> Positions {
        match node {
            _ if from == 0 => 0,
            Node::Word(word) => (from & self.occurrences[*word]) << 1,
            Node::Sequence(parts) => parts
                .iter()
                .try_fold(from, |at, part| Some(self.advance(part, at, phrase)).filter(|at| *at != 0))
                .unwrap_or(0),
            Node::Choice(options) => options.iter().fold(0, |ends, option| ends | self.advance(option, from, phrase)),
            Node::Rule(rule) => self.advance(rule, from, phrase),
            Node::Slot(slot) => kind(phrase, slot)
                .map_or(0, |kind| each(from).fold(0, |ends, start| ends | self.slot_ends(kind, start))),
        }
    }

    fn spans(&self, node: &Node, start: usize, end: usize, phrase: &Compiled) -> bool {
        self.advance(node, only(start), Some(phrase)) & only(end) != 0
    }

    /// Reads the slots of a node that is known to span these words.
    fn capture(
        &self,
        node: &Node,
        start: usize,
        mut end: usize,
        phrase: &Compiled,
        slots: &mut Map<String, Value>,
    ) -> Option<()> {
        match node {
            _ if phrase.slots.is_empty() => {}
            Node::Word(_) => {}
            Node::Rule(rule) => self.capture(rule, start, end, phrase, slots)?,
            Node::Choice(options) => self.capture(
                options.iter().find(|option| self.spans(option, start, end, phrase))?,
                start,
                end,
                phrase,
                slots,
            )?,
            Node::Slot(slot) => {
                drop(slots.insert(slot.parameter.clone(), self.slot_value(kind(Some(phrase), slot)?, start, end)?))
            }
            Node::Sequence(parts) => {
                let reachable = parts
                    .iter()
                    .scan(only(start), |at, part| Some(std::mem::replace(at, self.advance(part, *at, Some(phrase)))));
                for (part, from) in parts.iter().zip(reachable.collect::<Vec<_>>()).rev() {
                    // A number takes all the words it can; free text leaves the template's own words to it.
                    let mut starts = each(from).filter(|&from| self.spans(part, from, end, phrase));
                    let is_text = matches!(part, Node::Slot(slot) if kind(Some(phrase), slot) == Some(&Kind::Text));
                    let from = if is_text { starts.next_back() } else { starts.next() }?;
                    self.capture(part, from, end, phrase, slots)?;
                    end = from;
                }
            }
        }
        Some(())
    }

    fn readings(&self, kind: &Kind, start: usize) -> &Readings {
        match kind {
            Kind::Duration => self.durations[start].get_or_init(|| self.grammar.counting.duration(&self.words, start)),
            _ => self.numbers[start].get_or_init(|| self.grammar.counting.number(&self.words, start)),
        }
    }

    fn slot_ends(&self, kind: &Kind, start: usize) -> Positions {
        let within = |most: usize| start + 1..=self.words.len().min(start + most);
        match kind {
            Kind::Number | Kind::Negative | Kind::Duration => {
                self.readings(kind, start).iter().fold(0, |ends, (end, _)| ends | only(*end))
            }
            Kind::OneOf(choices) => choices
                .iter()
                .filter(|(said, _)| self.words[start..].starts_with(said))
                .fold(0, |ends, (said, _)| ends | only(start + said.len())),
            // Free text with no word before it could swallow a "don't" or an "is it".
            Kind::Text if *self.command_starts.borrow() & only(start) == 0 => {
                (Positions::MAX >> (MAX_WORDS - self.words.len())) & (Positions::MAX << start << 1)
            }
            Kind::Text | Kind::Name => {
                within(NAME_WORDS).take_while(|end| self.plain() & only(end - 1) != 0).map(only).sum()
            }
            Kind::Title => {
                let ends =
                    within(TITLE_WORDS).take_while(|end| !self.grammar.qualifiers.contains(&self.words[end - 1]));
                let is_closed_before = |end: usize| {
                    (start + 1..end)
                        .any(|earlier| self.advance(&self.grammar.closing.root, only(earlier), None) & only(end) != 0)
                };
                ends.filter(|&end| !is_closed_before(end)).map(only).sum()
            }
            Kind::App | Kind::Zone => {
                within(LOOKUP_WORDS).filter(|&end| self.is_known(kind, start, end)).map(only).sum()
            }
            Kind::Url => within(MAX_WORDS)
                .take_while(|&end| !self.original(start, end).contains(' ') || end - start <= LOOKUP_WORDS)
                .filter(|&end| self.address(start, end).is_some())
                .map(only)
                .sum(),
        }
    }

    fn plain(&self) -> Positions {
        let is_plain = |&at: &usize| {
            !self.grammar.reserved.contains(&self.words[at]) && !self.grammar.counting.counts(&self.words, at)
        };
        *self.plain.get_or_init(|| (0..self.words.len()).filter(is_plain).map(only).sum())
    }

    fn says_nothing(&self, start: usize, end: usize) -> bool {
        let only_closes = self.advance(&self.grammar.closing.root, only(start), None) & only(end) != 0;
        only_closes || self.words[start..end].iter().all(|word| self.grammar.reserved.contains(word))
    }

    fn is_known(&self, kind: &Kind, start: usize, end: usize) -> bool {
        let (is_app, name) = (*kind == Kind::App, self.original(start, end));
        let look_up = || if is_app { self.world.is_app(name) } else { crate::tools::clock::find_zone(name).is_some() };
        *self.looked_up.borrow_mut().entry((is_app, start, end)).or_insert_with(look_up)
    }

    fn original(&self, start: usize, end: usize) -> &str {
        &self.text[self.spans[start].start..self.spans[end - 1].end]
    }

    /// "example.org/page", or "example dot org".
    fn address(&self, start: usize, end: usize) -> Option<String> {
        let written = self.original(start, end).replace(" dot ", ".");
        let host = written.trim_start_matches("https://").trim_start_matches("http://").split('/').next()?;
        let has_scheme = written.starts_with("http://") || written.starts_with("https://");
        let is_site = has_scheme
            || host.rsplit_once('.').is_some_and(|(_, ending)| self.grammar.domains.contains(&ending.to_lowercase()));
        (is_site && !written.contains(char::is_whitespace))
            .then(|| if has_scheme { written.clone() } else { format!("https://{written}") })
    }

    fn slot_value(&self, kind: &Kind, start: usize, end: usize) -> Option<Value> {
        Some(match kind {
            Kind::Number | Kind::Negative | Kind::Duration => {
                let value = self.readings(kind, start).iter().find(|(reading_end, _)| *reading_end == end)?.1;
                let value = match kind {
                    Kind::Negative => -value,
                    Kind::Duration => value.round(),
                    _ => value,
                };
                if value.fract() == 0.0 { (value as i64).into() } else { value.into() }
            }
            Kind::OneOf(choices) => choices.iter().find(|(said, _)| self.words[start..end] == **said)?.1.clone(),
            Kind::Url => self.address(start, end)?.into(),
            Kind::Name | Kind::Title | Kind::App | Kind::Zone => self.original(start, end).into(),
            // "A note for me" and "a note of that" do not say what to write.
            Kind::Text if self.says_nothing(start, end) => return None,
            Kind::Text => {
                // As it was said, with the words that matching ignores.
                let (before, after) =
                    (self.gap_before(start), if end == self.words.len() { self.gap_before(end) } else { "" });
                let text = [if start == 0 { "" } else { before }, self.original(start, end), after].concat();
                text.trim_start_matches([' ', ',', ':', ';', '.']).trim_end_matches([' ', '.']).into()
            }
        })
    }
}

fn kind<'p>(phrase: Option<&'p Compiled>, slot: &SlotName) -> Option<&'p Kind> {
    phrase?.slots.iter().find(|(name, _)| name == slot).map(|(_, kind)| kind)
}
