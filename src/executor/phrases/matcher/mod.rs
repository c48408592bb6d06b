//! Matches an utterance against a grammar.
//!
//! The positions between words are the bits of one integer, and a template moves a whole set of
//! them forward at once. Nothing backtracks, so the time is linear in the size of the templates.

mod by_sound;
mod slots;
mod sums;
mod values;

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::sync::Arc;

pub use by_sound::{Reach, SHORT};
use serde_json::{Map, Value};
use slots::KnownEnds;
pub use values::{Found, WordSet, set_of};

use super::grammar::{Compiled, Grammar, Remark};
use super::kinds::Kind;
use super::numbers::Readings;
use super::template::{Node, SlotName, Template};
use super::{arguments, spoken_time};
use crate::call::Call;

/// A set of positions. Bit `n` stands for the position just before word `n`.
type Positions = u128;

/// A longer utterance matches no phrase, and goes to the executor.
pub const MAX_WORDS: usize = Positions::BITS as usize - 1;

/// The most commands that one utterance may join.
const MAX_COMMANDS: usize = 4;

/// What the matcher needs to know about the tools and the desktop.
pub trait World {
    fn is_app(&self, name: &str) -> bool;
    fn app_names(&self) -> Vec<String>;
    fn fit(&self, call: &Call) -> Fit;
    fn mutates(&self, call: &Call) -> bool;
    /// Whether only the user's very words may make this call unasked, as with a key press.
    fn needs_exact_words(&self, call: &Call) -> bool;
}

/// How a call's arguments fit its tool's schema.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    Complete,
    /// It lacks a value that can be asked for.
    Incomplete,
    Refused,
}

fn only(position: usize) -> Positions {
    1 << position
}

/// The positions in a set, in ascending order.
fn each(positions: Positions) -> impl DoubleEndedIterator<Item = usize> {
    let span =
        positions.trailing_zeros() as usize..(Positions::BITS - positions.leading_zeros()) as usize;
    span.filter(move |&position| positions & only(position) != 0)
}

/// A reading of the utterance's first words as commands, which another command must follow.
struct PartialMatch {
    /// Where the next command starts.
    next_start: usize,
    calls: Vec<Call>,
    /// Whether words such as "could you" came before, so that a question mark is only politeness.
    requested: bool,
}

/// The state of the breadth-first search in [`Matcher::commands`].
struct Search {
    may_ask: bool,
    /// The positions that a partial match has reached. Only the first to reach one is kept.
    visited: Positions,
    /// The partial matches for the next round, which have one command more.
    next_round: Vec<PartialMatch>,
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
    /// Whether a phrase has matched whose call lacked a value.
    met_incomplete: Cell<bool>,
    /// Whether one has matched but for its `unless`.
    met_unless: Cell<bool>,
    known_ends: Vec<KnownEnds>,
}

impl<'a> Matcher<'a> {
    /// `None` if the text is too long to be a phrase.
    pub fn new(grammar: &'a Grammar, text: &'a str, world: &'a dyn World) -> Option<Self> {
        // No sentence of that many words is this long, and cutting up a huge one would take time.
        if text.len() > 16 * MAX_WORDS {
            return None;
        }
        let said = grammar.speller.words(text);
        let (words, spans): (Vec<_>, Vec<_>) =
            said.into_iter().map(|word| (word.text, word.span)).unzip();
        if words.len() > MAX_WORDS {
            return None;
        }
        let mut occurrences = vec![0; grammar.vocabulary.len()];
        for (position, word) in words.iter().enumerate() {
            if let Some(&known) = grammar.vocabulary.get(word) {
                occurrences[known] |= only(position);
            }
        }
        Some(Self {
            grammar,
            world,
            text,
            numbers: vec![OnceCell::new(); words.len() + 1],
            durations: vec![OnceCell::new(); words.len() + 1],
            known_ends: vec![KnownEnds::default(); words.len() + 1],
            words,
            spans,
            occurrences,
            plain: OnceCell::new(),
            command_starts: RefCell::default(),
            met_incomplete: Cell::new(false),
            met_unless: Cell::new(false),
        })
    }

    pub fn unknown_words(&self) -> usize {
        let is_known = |word: &String| {
            self.grammar.vocabulary.contains_key(word) || self.grammar.reserved.contains(word)
        };
        self.words.iter().filter(|word| !is_known(word)).count()
    }

    /// Where a whole utterance may start, after any "hey" and "could you".
    fn after_opening(&self) -> Positions {
        let opened = self.advance(&self.grammar.opening.root, only(0), None);
        opened | self.advance(&self.grammar.request.root, opened, None)
    }

    /// Whether nothing but a closing follows one of these positions.
    fn closes(&self, ends: Positions) -> bool {
        self.advance(&self.grammar.closing.root, ends, None) & only(self.words.len()) != 0
    }

    pub fn remarks(&self) -> Vec<Remark> {
        if self.words.is_empty() {
            return vec![Remark::Pardon];
        }
        let starts = self.after_opening();
        let is_said = |(remark, template): &&(Remark, Template)| {
            let ends = self.advance(&template.root, only(0), None)
                | self.advance(&template.root, starts, None);
            let ends = ends & !only(0);
            if *remark == Remark::BacksOut {
                ends != 0
            } else {
                self.closes(ends)
            }
        };
        self.grammar
            .remarks
            .iter()
            .filter(is_said)
            .map(|(remark, _)| *remark)
            .collect()
    }

    /// The value, if the whole utterance is one of this kind with no more than an answer's words
    /// around it.
    pub fn answer(&self, kind: &Kind, units: &[String]) -> Option<Value> {
        let is_whole = |end: usize| {
            let mut ends = self.advance(&self.grammar.after_answer.root, only(end), None);
            let is_unit = |word: &String| {
                units
                    .iter()
                    .any(|unit| unit.trim_end_matches('s') == word.trim_end_matches('s'))
            };
            if *kind == Kind::Number && self.words.get(end).is_some_and(is_unit) {
                ends |= only(end + 1);
            }
            self.closes(ends)
        };
        let starts = self.advance(&self.grammar.before_answer.root, self.after_opening(), None);
        each(starts).find_map(|start| {
            let end =
                each(self.slot_ends(kind, start)).find(|&end| end > start && is_whole(end))?;
            self.slot_value(kind, start, end)
        })
    }

    /// `args` with the day and time that the whole utterance is.
    pub fn answer_when(&self, args: &Map<String, Value>) -> Option<Value> {
        let when = self.grammar.when.as_ref()?;
        let root = &when.template.root;
        let starts = self.advance(&self.grammar.before_answer.root, self.after_opening(), None);
        each(starts).find_map(|start| {
            let end = each(self.advance(root, only(start), Some(when))).rfind(|&end| {
                self.closes(self.advance(&self.grammar.after_answer.root, only(end), None))
            })?;
            let mut slots = Map::new();
            self.capture(root, start, end, when, &mut slots)?;
            Some(arguments::filled(args, &slots))
        })
    }

    pub fn has_ruled_out(&self) -> bool {
        self.met_unless.get()
    }

    /// After `commands(false)` has found nothing: whether `commands(true)` could.
    pub fn could_ask(&self) -> bool {
        self.met_incomplete.get() || self.grammar.phrases.iter().any(|phrase| phrase.only_asks)
    }

    /// The fewest commands that cover every word. With `may_ask`, their calls may lack values.
    pub fn commands(&self, may_ask: bool) -> Option<Vec<Call>> {
        let mut search = Search {
            may_ask,
            visited: only(0),
            next_round: Vec::new(),
        };
        let mut round = vec![PartialMatch {
            next_start: 0,
            calls: Vec::new(),
            requested: false,
        }];
        for _ in 0..MAX_COMMANDS {
            for partial in &round {
                if let Some(calls) = self.add_command(partial, &mut search) {
                    return Some(calls);
                }
            }
            round = std::mem::take(&mut search.next_round);
            round.truncate(MAX_COMMANDS);
        }
        None
    }

    /// Tries each phrase as the command after `partial`. Returns all the calls if one ends the
    /// utterance. One that another command may follow goes into the next round of `search`.
    fn add_command(&self, partial: &PartialMatch, search: &mut Search) -> Option<Vec<Call>> {
        let opened = self.advance(&self.grammar.opening.root, only(partial.next_start), None);
        let after_request = self.advance(&self.grammar.request.root, opened, None) & !opened;
        let starts = opened | after_request;
        let requested = partial.requested || after_request != 0;
        *self.command_starts.borrow_mut() |= starts;

        for phrase in &self.grammar.phrases {
            let is_said = |word: &usize| self.occurrences[*word] != 0;
            let may_match = phrase
                .anchors
                .as_ref()
                .is_none_or(|words| words.iter().any(is_said));
            if !may_match || (phrase.only_asks && !search.may_ask) {
                continue;
            }
            let ends = self.advance(&phrase.template.root, starts, Some(phrase));
            // The longest goes first, so that free text keeps words that could close a command.
            for end in each(ends).rev() {
                let closed = self.advance(&self.grammar.closing.root, only(end), None);
                let ends_utterance = closed & only(self.words.len()) != 0;
                let next_starts = self.continuations(closed) & !search.visited;
                if !ends_utterance && next_starts == 0 {
                    continue;
                }
                let Some(calls) = self.calls(phrase, starts, end, requested) else {
                    continue;
                };
                if !calls
                    .iter()
                    .all(|call| self.fits(call, phrase, search.may_ask))
                {
                    continue;
                }
                let calls = [partial.calls.clone(), calls].concat();
                if ends_utterance {
                    return Some(calls);
                }
                search.visited |= next_starts;
                for next_start in each(next_starts) {
                    search.next_round.push(PartialMatch {
                        next_start,
                        calls: calls.clone(),
                        requested,
                    });
                }
            }
        }
        None
    }

    /// Where another command may start: after a joining word, or after punctuation.
    fn continuations(&self, ends: Positions) -> Positions {
        let joined = self.advance(&self.grammar.joiner.root, ends, None) & !ends;
        let punctuated = each(ends)
            .filter(|&end| self.gap_before(end).contains(['.', '!', ';', ',']))
            .map(only)
            .sum::<Positions>();
        (joined | punctuated) & !only(self.words.len())
    }

    /// The original text between a word and the one before it.
    fn gap_before(&self, position: usize) -> &str {
        let from = position
            .checked_sub(1)
            .map_or(0, |earlier| self.spans[earlier].end);
        let to = match self.spans.get(position) {
            Some(span) => span.start,
            None => self.text.len(),
        };
        self.text.get(from..to).unwrap_or_default()
    }

    fn calls(
        &self,
        phrase: &Compiled,
        starts: Positions,
        end: usize,
        requested: bool,
    ) -> Option<Vec<Call>> {
        let root = &phrase.template.root;
        let start = each(starts).find(|&start| self.spans(root, start, end, phrase))?;
        if phrase
            .unless
            .as_ref()
            .is_some_and(|unless| self.is_said_within(unless, start..end))
        {
            self.met_unless.set(true);
            return None;
        }
        let mut slots = Map::new();
        self.capture(root, start, end, phrase, &mut slots)?;
        let calls: Vec<_> = phrase
            .calls
            .iter()
            .map(|call| Call::new(&call.tool, arguments::filled(&call.args, &slots)))
            .collect();

        // "Mute?" is a question and must change nothing, but "Could you mute?" is a request, and
        // so is a phrase that starts with "Can I have".
        let has_text = phrase.slots.iter().any(|(slot, kind)| {
            matches!(kind, Kind::Text | Kind::Title) && slots.contains_key(&slot.parameter)
        });
        let asks_for = self.advance(&self.grammar.asks_for.root, only(start), None) & !only(start);
        let last = each(self.advance(&self.grammar.closing.root, only(end), None)).next_back()?;
        let ends_as_request = (end..last).any(|at| {
            self.advance(&self.grammar.request_after.root, only(at), None) & !only(at) != 0
        });
        let is_question = !requested
            && !ends_as_request
            && asks_for == 0
            && (start + 1..=last).any(|position| self.gap_before(position).contains('?'))
            && !(has_text && self.is_question_in_text(start, last, &slots));
        let asks_about_a_change = is_question && calls.iter().any(|call| self.world.mutates(call));
        (!asks_about_a_change).then_some(calls)
    }

    fn is_said_within(&self, template: &Template, words: Range<usize>) -> bool {
        words.clone().any(|start| {
            let mut ends = each(self.advance(&template.root, only(start), None));
            ends.any(|end| end > start && end <= words.end)
        })
    }

    /// Whether each question mark between these positions belongs to a slot's free text.
    fn is_question_in_text(&self, start: usize, end: usize, slots: &Map<String, Value>) -> bool {
        let texts = || slots.values().filter_map(Value::as_str);
        (start + 1..=end)
            .filter(|&position| self.gap_before(position).contains('?'))
            .all(|position| {
                let word_before = &self.text[self.spans[position - 1].clone()];
                texts().any(|text| text.contains(word_before))
            })
    }

    fn fits(&self, call: &Call, phrase: &Compiled, may_ask: bool) -> bool {
        match self.world.fit(call) {
            Fit::Complete => !phrase.only_asks,
            Fit::Incomplete => {
                self.met_incomplete.set(true);
                may_ask
            }
            Fit::Refused => false,
        }
    }

    /// The positions at which `node` can end, if it starts at any of `from`.
    fn advance(&self, node: &Node, from: Positions, phrase: Option<&Compiled>) -> Positions {
        match node {
            _ if from == 0 => 0,
            Node::Word(word) => (from & self.occurrences[*word]) << 1,
            Node::Sequence(parts) => {
                let mut reached = from;
                for part in parts {
                    reached = self.advance(part, reached, phrase);
                    if reached == 0 {
                        break;
                    }
                }
                reached
            }
            Node::Choice(options) => options
                .iter()
                .fold(0, |ends, option| ends | self.advance(option, from, phrase)),
            Node::Rule(rule) => self.advance(rule, from, phrase),
            Node::Slot(slot) => kind(phrase, slot).map_or(0, |kind| {
                each(from).fold(0, |ends, start| ends | self.slot_ends(kind, start))
            }),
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
            Node::Choice(options) => {
                let chosen = options
                    .iter()
                    .find(|option| self.spans(option, start, end, phrase))?;
                self.capture(chosen, start, end, phrase, slots)?;
            }
            Node::Slot(slot) => {
                let value = self.slot_value(kind(Some(phrase), slot)?, start, end)?;
                let known = slots.get(&slot.parameter);
                if !known.is_some_and(|known| spoken_time::outranks_others(&slot.parameter, known))
                {
                    slots.insert(slot.parameter.clone(), value);
                }
            }
            Node::Sequence(parts) => {
                // A pass forwards finds where each part may start. A pass backwards picks one.
                let mut possible_starts = Vec::with_capacity(parts.len());
                let mut reached = only(start);
                for part in parts {
                    possible_starts.push(reached);
                    reached = self.advance(part, reached, Some(phrase));
                }
                for (part, from) in parts.iter().zip(possible_starts).rev() {
                    // A number takes as many words as it can. Free text takes as few, so that it
                    // does not swallow the template's own words.
                    let mut starts = each(from).filter(|&from| self.spans(part, from, end, phrase));
                    let from = if is_free_text(part, phrase) {
                        starts.next_back()
                    } else {
                        starts.next()
                    }?;
                    self.capture(part, from, end, phrase, slots)?;
                    end = from;
                }
            }
        }
        Some(())
    }
}

fn kind<'p>(phrase: Option<&'p Compiled>, slot: &Arc<SlotName>) -> Option<&'p Kind> {
    phrase?
        .slots
        .iter()
        .find(|(name, _)| name == slot)
        .map(|(_, kind)| kind)
}

/// Where a phrase is said without its values, free text is also the first to be left out.
fn is_free_text(node: &Node, phrase: &Compiled) -> bool {
    match node {
        Node::Slot(slot) => kind(Some(phrase), slot) == Some(&Kind::Text),
        Node::Choice(options) if phrase.only_asks => is_free_text(&options[0], phrase),
        _ => false,
    }
}
