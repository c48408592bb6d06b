//! Finds the cheapest way to read an utterance's sounds as the words of a phrase.
//!
//! It works as the exact matcher does, but a position is a sound, and each has the cost of the best
//! path to it. Paths that cost too much for the sounds that they cover are dropped, so most
//! templates end at their first word.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use super::Reach;
use super::heard::{Ends, Heard, alike, swallowed};
use crate::executor::phrases::grammar::Compiled;
use crate::executor::phrases::kinds::Kind;
use crate::executor::phrases::matcher::{MAX_COMMANDS, Matcher, each, kind, only};
use crate::executor::phrases::template::{Node, Template};
use crate::executor::phrases::vocabulary::{Role, Spoken};

/// Free text would else be the cheapest reading of any word.
const FREE_TEXT: f32 = 0.8;

/// A wrong number is worse than a wrong word.
const MISHEARD_NUMBER: f32 = 0.3;

/// Keeps a template that can be read in very many ways from taking long.
const MAX_STEPS: usize = 300_000;

/// What a stretch of sounds is taken for.
#[derive(Clone)]
pub enum Taken {
    /// A word of a template, as an index into the vocabulary.
    Word(usize),
    /// A word of a slot's value.
    ValueWord(usize),
    App(Rc<Spoken>),
    /// Words that a slot takes just as they were heard.
    Value,
    FreeText,
    /// Words around or between commands, which must be heard exactly.
    Frame,
    /// A word that has no place.
    Stray,
}

#[derive(Clone)]
pub struct Step {
    pub taken: Taken,
    pub sounds: Range<usize>,
    pub cost: f32,
    earlier: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Path {
    at: usize,
    /// With the surcharges that only rank paths.
    cost: f32,
    last_step: Option<usize>,
    /// The last phrase that it went through.
    pub phrase: usize,
    /// A hash of the calls and values so far.
    meaning: u64,
    /// How much more the best path with another meaning costs.
    pub lead: f32,
}

/// At most one for each position.
type Paths = Vec<Path>;

pub struct Search<'a> {
    matcher: &'a Matcher<'a>,
    pub heard: Heard<'a>,
    reach: Reach,
    /// Whether each word must be alike, and only little ones may stray. Shipped phrases are many
    /// and short, so a looser reading of them would take long and never be taken.
    is_strict: bool,
    steps: Vec<Step>,
    apps: Option<Rc<[Rc<Spoken>]>>,
}

impl<'a> Search<'a> {
    pub fn new(matcher: &'a Matcher<'a>, reach: Reach) -> Self {
        Self {
            matcher,
            heard: Heard::new(matcher.grammar, &matcher.words),
            reach,
            is_strict: false,
            steps: Vec::new(),
            apps: None,
        }
    }

    /// The best reading of the whole utterance as commands.
    pub fn commands(&mut self) -> Option<Path> {
        let grammar = self.matcher.grammar;
        let mut starts = vec![Path::START];
        for _ in 0..MAX_COMMANDS {
            starts = self.command_starts(&starts);
            let mut ends = Paths::new();
            for (index, phrase) in grammar.phrases.iter().enumerate() {
                let mut reached = self.phrase(phrase, &starts);
                // A shipped phrase that the user's own shadows is no rival to it.
                let is_users = |index: usize| grammar.phrases[index].listed < grammar.users_phrases;
                let shadows = |own: &Path, path: &Path| {
                    is_users(own.phrase) && own.at == path.at && own.cost == path.cost
                };
                reached
                    .retain(|path| is_users(index) || !ends.iter().any(|own| shadows(own, path)));
                keep_best(
                    &mut ends,
                    reached.into_iter().map(|path| path.calling(index, phrase)),
                );
            }
            let closed = self.frame(&grammar.closing, &ends);
            if let Some(whole) = self.whole(&closed) {
                return Some(whole);
            }
            starts = self.frame(&grammar.joiner, &closed);
            starts.retain(|path| path.last_step.is_some_and(|step| self.is_frame(step)));
        }
        None
    }

    /// For each thing that the whole utterance may ask for, its best reading. The best comes first.
    pub fn alternatives(&mut self) -> Paths {
        let grammar = self.matcher.grammar;
        let starts = self.command_starts(&[Path::START]);
        let mut readings = Paths::new();
        for (index, phrase) in grammar.phrases.iter().enumerate() {
            let reached = self.phrase(phrase, &starts);
            let closed = self.frame(&grammar.closing, &reached);
            readings.extend(self.whole(&closed).map(|path| path.calling(index, phrase)));
        }
        readings.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let mut meanings = HashSet::new();
        readings.retain(|path| meanings.insert(path.meaning));
        readings
    }

    /// Where a phrase may start, after any "hey" and "could you".
    fn command_starts(&mut self, from: &[Path]) -> Paths {
        let grammar = self.matcher.grammar;
        let opened = self.frame(&grammar.opening, from);
        let mut starts = self.frame(&grammar.request, &opened);
        keep_best(&mut starts, opened);
        let positions = starts
            .iter()
            .filter_map(|path| self.heard.position(path.at));
        *self.matcher.command_starts.borrow_mut() |= positions.map(only).sum::<u128>();
        self.with_strays(starts)
    }

    /// The best reading of the whole utterance as a value of this kind.
    pub fn answer(&mut self, kind: &Kind) -> Option<Path> {
        let grammar = self.matcher.grammar;
        let starts = self.frame(&grammar.before_answer, &[Path::START]);
        let ends = self.slot("", kind, &starts);
        let ends = self.frame(&grammar.after_answer, &ends);
        let closed = self.frame(&grammar.closing, &ends);
        self.whole(&closed)
    }

    pub fn steps_of(&self, path: Path) -> Vec<Step> {
        let backwards = std::iter::successors(path.last_step, |&step| self.steps[step].earlier);
        let mut steps: Vec<_> = backwards.map(|step| self.steps[step].clone()).collect();
        steps.reverse();
        steps
    }

    fn whole(&self, paths: &[Path]) -> Option<Path> {
        paths
            .iter()
            .find(|path| path.at == self.heard.sounds.len())
            .copied()
    }

    fn is_frame(&self, step: usize) -> bool {
        matches!(self.steps[step].taken, Taken::Frame)
    }

    fn phrase(&mut self, phrase: &Compiled, from: &[Path]) -> Paths {
        self.is_strict = self.reach.is_strict(self.heard.words.len())
            && phrase.listed >= self.matcher.grammar.users_phrases;
        self.advance(&phrase.template.root, from, phrase)
    }

    fn advance(&mut self, node: &Node, from: &[Path], phrase: &Compiled) -> Paths {
        match node {
            _ if from.is_empty() || self.steps.len() > MAX_STEPS => Paths::new(),
            Node::Word(word) => self.word(*word, Taken::Word(*word), from),
            Node::Sequence(parts) => {
                let mut reached = from.to_vec();
                for part in parts {
                    reached = self.advance(part, &reached, phrase);
                    if reached.is_empty() {
                        break;
                    }
                }
                reached
            }
            Node::Choice(options) => {
                let mut ends = Paths::new();
                for option in options {
                    let reached = self.advance(option, from, phrase);
                    keep_best(&mut ends, reached);
                }
                ends
            }
            Node::Rule(rule) => self.advance(rule, from, phrase),
            Node::Slot(slot) => kind(Some(phrase), slot)
                .map(|kind| self.slot(&slot.parameter, kind, from))
                .unwrap_or_default(),
        }
    }

    fn word(&mut self, word: usize, taken: Taken, from: &[Path]) -> Paths {
        let most = self.most_for(&self.matcher.grammar.words()[word]);
        self.sounding(&taken, from, most, |heard, start| {
            heard.ends_of_known(word, start)
        })
    }

    fn most_for(&self, word: &Spoken) -> f32 {
        if self.is_strict {
            alike(word)
        } else {
            f32::INFINITY
        }
    }

    fn sounding(
        &mut self,
        taken: &Taken,
        from: &[Path],
        most: f32,
        ends_from: impl Fn(&mut Heard<'a>, usize) -> Ends,
    ) -> Paths {
        let mut reached = Paths::new();
        for &path in from {
            for &(end, cost) in ends_from(&mut self.heard, path.at).iter() {
                if cost > most {
                    continue;
                }
                let next = self.step(path, taken, end, cost);
                keep_best(&mut reached, next);
            }
        }
        self.with_strays(reached)
    }

    fn with_strays(&mut self, mut paths: Paths) -> Paths {
        for path in paths.clone() {
            if let Some(position) = self.heard.position(path.at)
                && let Some(cost) = self.heard.stray(position)
                && (!self.is_strict || swallowed(&self.heard.words[position]).is_some())
            {
                let next = self.step(path, &Taken::Stray, self.heard.starts[position + 1], cost);
                keep_best(&mut paths, next);
            }
        }
        paths
    }

    fn slot(&mut self, parameter: &str, kind: &Kind, from: &[Path]) -> Paths {
        let grammar = self.matcher.grammar;
        let mut ends = match kind {
            Kind::OneOf(_) => Paths::new(),
            _ => self.as_heard(parameter, kind, from),
        };
        match kind {
            Kind::OneOf(choices) => {
                for (words, value) in choices.iter() {
                    let mut reached = from.to_vec();
                    for word in words {
                        if reached.is_empty() {
                            break;
                        }
                        reached = match grammar.vocabulary.get(word) {
                            Some(&word) => self.word(word, Taken::ValueWord(word), &reached),
                            None => Paths::new(),
                        };
                    }
                    keep_best(&mut ends, meaning((parameter, value), reached));
                }
            }
            Kind::Number | Kind::Negative => keep_best(&mut ends, self.misheard_number(from)),
            Kind::Duration | Kind::NegativeDuration => {
                let mut counts = self.as_heard(parameter, &Kind::Number, from);
                keep_best(&mut counts, self.misheard_number(from));
                for &unit in &grammar.unit_words {
                    let reached = self.word(unit, Taken::ValueWord(unit), &counts);
                    let stem = grammar.words()[unit].text.trim_end_matches('s');
                    // What was read exactly has no rival in another reading of the same words.
                    let misheard = meaning(stem, reached).filter(|path| {
                        ends.iter()
                            .all(|exact| exact.at != path.at || exact.cost > path.cost)
                    });
                    let misheard: Paths = misheard.collect();
                    keep_best(&mut ends, misheard);
                }
            }
            Kind::App => {
                for app in self.apps().iter() {
                    let taken = Taken::App(Rc::clone(app));
                    let reached =
                        self.sounding(&taken, from, alike(app), |heard, at| heard.ends(app, at));
                    keep_best(&mut ends, meaning(&app.text, reached));
                }
            }
            _ => {}
        }
        ends
    }

    fn apps(&mut self) -> Rc<[Rc<Spoken>]> {
        let Matcher { grammar, world, .. } = self.matcher;
        let spoken = |name: String| Spoken {
            sounds: grammar.pronouncer.sounds.of_text(&name),
            text: name,
            role: Role::Plain,
        };
        let find = || {
            world
                .app_names()
                .into_iter()
                .map(spoken)
                .map(Rc::new)
                .collect()
        };
        Rc::clone(self.apps.get_or_insert_with(find))
    }

    /// A word that is no number, and sounds like one.
    fn misheard_number(&mut self, from: &[Path]) -> Paths {
        let grammar = self.matcher.grammar;
        let mut starts = from.to_vec();
        starts.retain(|path| {
            let position = self.heard.position(path.at);
            position.is_some_and(|at| self.matcher.slot_ends(&Kind::Number, at) == 0)
        });
        for path in &mut starts {
            path.cost += MISHEARD_NUMBER;
        }
        let mut ends = Paths::new();
        for &number in &grammar.number_words {
            let reached = self.word(number, Taken::ValueWord(number), &starts);
            keep_best(&mut ends, meaning(number, reached));
        }
        ends
    }

    /// The words that the exact matcher would give to the slot.
    fn as_heard(&mut self, parameter: &str, kind: &Kind, from: &[Path]) -> Paths {
        let (taken, surcharge) = match kind {
            Kind::Name | Kind::Title | Kind::Text => (Taken::FreeText, FREE_TEXT),
            _ => (Taken::Value, 0.0),
        };
        let mut reached = Paths::new();
        for &path in from {
            let Some(start) = self.heard.position(path.at) else {
                continue;
            };
            let path = Path {
                cost: path.cost + surcharge,
                ..path
            };
            for end in each(self.matcher.slot_ends(kind, start)) {
                let next = self.step(path, &taken, self.heard.starts[end], 0.0);
                keep_best(&mut reached, meaning((parameter, start, end), next));
            }
        }
        self.with_strays(reached)
    }

    /// Else "did you" would pass for "could you", and "he" for "hey".
    fn frame(&mut self, template: &Template, from: &[Path]) -> Paths {
        let mut reached = Paths::new();
        for &path in from {
            let Some(start) = self.heard.position(path.at) else {
                continue;
            };
            for end in each(self.matcher.advance(&template.root, only(start), None)) {
                let next = if end == start {
                    Some(path)
                } else {
                    self.step(path, &Taken::Frame, self.heard.starts[end], 0.0)
                };
                keep_best(&mut reached, next);
            }
        }
        reached
    }

    fn step(&mut self, path: Path, taken: &Taken, end: usize, cost: f32) -> Option<Path> {
        if path.cost + cost > self.reach.allowance(end, self.heard.sounds.len()) {
            return None;
        }
        self.steps.push(Step {
            taken: taken.clone(),
            sounds: path.at..end,
            cost,
            earlier: path.last_step,
        });
        Some(Path {
            at: end,
            cost: path.cost + cost,
            last_step: Some(self.steps.len() - 1),
            ..path
        })
    }
}

impl Path {
    const START: Self = Self {
        at: 0,
        cost: 0.0,
        last_step: None,
        phrase: 0,
        meaning: 0,
        lead: f32::INFINITY,
    };

    fn calling(self, index: usize, phrase: &Compiled) -> Self {
        let calls: Vec<_> = phrase
            .calls
            .iter()
            .map(|call| (&call.tool, &call.args))
            .collect();
        Self {
            phrase: index,
            ..self.with_meaning(calls)
        }
    }

    /// The order in which the parts are added does not count.
    fn with_meaning(self, part: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        part.hash(&mut hasher);
        Self {
            meaning: self.meaning.wrapping_add(hasher.finish()),
            ..self
        }
    }
}

fn meaning(part: impl Hash, paths: impl IntoIterator<Item = Path>) -> impl Iterator<Item = Path> {
    paths.into_iter().map(move |path| path.with_meaning(&part))
}

/// Of two that cost the same, the one that was there first stays.
fn keep_best(paths: &mut Paths, more: impl IntoIterator<Item = Path>) {
    for path in more {
        let Some(known) = paths.iter_mut().find(|known| known.at == path.at) else {
            paths.push(path);
            continue;
        };
        let mut loser = path;
        if path.cost < known.cost {
            std::mem::swap(known, &mut loser);
        }
        let losers_rival = if loser.meaning == known.meaning {
            loser.lead
        } else {
            0.0
        };
        known.lead = known.lead.min(loser.cost - known.cost + losers_rival);
    }
}
