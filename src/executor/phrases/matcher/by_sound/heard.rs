//! An utterance as a row of sounds, and what it costs to take a stretch of them for a word.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use crate::executor::phrases::grammar::Grammar;
use crate::executor::phrases::vocabulary::{Role, Spoken};
use crate::language::sounds::{Sound, distances};

/// A word may be heard with this many sounds more than it has.
const EXTRA_SOUNDS: usize = 3;

/// Whisper splits and joins words, but mostly it does not.
const ENDS_MID_WORD: f32 = 0.2;

/// A word that the phrases know was most likely said, as "on" in "turn it on".
const REPLACES_KNOWN_WORD: f32 = 0.7;

/// Each number is near in sound to some other.
const REPLACES_NUMBER: f32 = 3.0;

const OTHER_ENDING: f32 = 0.3;
const MELTED_WORD: f32 = 0.45;
const ARTICLE: f32 = 0.25;
const SLIGHT_WORD: f32 = 0.6;

/// Added to the sounds of a whole word that has no place in the phrase.
const STRAY_WORD: f32 = 0.6;

/// Each place where a word can end, and what that costs.
pub type Ends = Rc<[(usize, f32)]>;

pub struct Heard<'a> {
    grammar: &'a Grammar,
    pub words: Vec<Spoken>,
    pub sounds: Vec<Sound>,
    /// The sound at which each word starts, and then the end of the last.
    pub starts: Vec<usize>,
    /// By a word of the vocabulary and the sound at which it starts.
    known_ends: HashMap<(usize, usize), Ends>,
}

impl<'a> Heard<'a> {
    pub fn new(grammar: &'a Grammar, words: &[String]) -> Self {
        let spoken = |word: &String| grammar.pronouncer.spoken(word, &grammar.counting);
        let words: Vec<_> = words.iter().map(spoken).collect();
        let mut sounds = Vec::new();
        let mut starts = vec![0];
        for word in &words {
            sounds.extend(&word.sounds);
            starts.push(sounds.len());
        }
        Self {
            grammar,
            words,
            sounds,
            starts,
            known_ends: HashMap::new(),
        }
    }

    /// The position between words that this sound starts at, if it is the first of a word.
    pub fn position(&self, sound: usize) -> Option<usize> {
        self.starts.binary_search(&sound).ok()
    }

    /// The words that have a sound in this stretch.
    pub fn words_in(&self, sounds: &Range<usize>) -> Range<usize> {
        if sounds.is_empty() {
            return 0..0;
        }
        let first = self.starts.partition_point(|&start| start <= sounds.start) - 1;
        first..self.starts.partition_point(|&start| start < sounds.end)
    }

    /// What it costs to pass over the word at this position.
    pub fn stray(&self, position: usize) -> Option<f32> {
        let word = self.words.get(position)?;
        let sounds: f32 = word.sounds.iter().map(|sound| sound.weight).sum();
        Some(swallowed(word).unwrap_or(sounds + STRAY_WORD))
    }

    pub fn ends_of_known(&mut self, word: usize, start: usize) -> Ends {
        if let Some(ends) = self.known_ends.get(&(word, start)) {
            return Rc::clone(ends);
        }
        let ends = self.ends(&self.grammar.words()[word], start);
        self.known_ends.insert((word, start), Rc::clone(&ends));
        ends
    }

    pub fn ends(&self, word: &Spoken, start: usize) -> Ends {
        let length = word.sounds.len();
        let last = self.sounds.len().min(start + length + EXTRA_SOUNDS);
        // A word of one sound melts into its neighbours, as in "may I have".
        let unheard =
            swallowed(word).or((length == 1 && word.role == Role::Hedge).then_some(MELTED_WORD));
        let mut ends = Vec::from_iter(unheard.map(|cost| (start, cost)));
        let costs = distances(&word.sounds, &self.sounds[start..last]);
        for (end, cost) in (start..).zip(costs).skip(1) {
            // Beyond this, any word would do as well.
            if cost <= 0.5 * length as f32 + 0.3 {
                ends.push((end, self.in_context(word, start..end, cost)));
            }
        }
        if let Some(at) = self.position(start).filter(|_| word.role == Role::Article)
            && self
                .words
                .get(at)
                .is_some_and(|heard| heard.role == Role::Article)
        {
            ends.push((self.starts[at + 1], ARTICLE));
        }
        ends.into()
    }

    fn in_context(&self, word: &Spoken, sounds: Range<usize>, cost: f32) -> f32 {
        let heard = &self.words[self.words_in(&sounds)];
        let value = |word: &Spoken| self.grammar.counting.value_of(&word.text);
        let is_other_number =
            |other: &Spoken| other.role == Role::Number && value(other) != value(word);
        if word.role == Role::Number && heard.iter().any(is_other_number) {
            return cost + REPLACES_NUMBER;
        }
        match (
            self.position(sounds.start),
            self.position(sounds.end),
            heard,
        ) {
            (_, None, _) => cost + ENDS_MID_WORD,
            (Some(_), Some(_), [one]) if have_one_stem(one, word) => cost.min(OTHER_ENDING),
            (Some(_), Some(_), [one]) if cost > 0.0 && self.is_told_apart(one, word) => {
                cost + REPLACES_KNOWN_WORD
            }
            _ => cost,
        }
    }

    fn is_told_apart(&self, heard: &Spoken, word: &Spoken) -> bool {
        self.grammar.vocabulary.contains_key(&heard.text) && swallowed(word).is_none()
    }
}

/// "Iced coffee" and "ice coffee" are said alike, and so are "ten minutes" and "ten minute".
fn have_one_stem(a: &Spoken, b: &Spoken) -> bool {
    let is_longer_form = |long: &Spoken, short: &Spoken| {
        let ending = long.text.strip_prefix(&short.text);
        short.text.len() >= 3 && matches!(ending, Some("s" | "d" | "ed"))
    };
    is_longer_form(a, b) || is_longer_form(b, a)
}

/// The most that it may cost to take some sounds for this word, if they are to count as alike.
pub fn alike(word: &Spoken) -> f32 {
    let by_length = 0.3 + 0.2 * word.sounds.len() as f32;
    by_length.max(swallowed(word).unwrap_or_default())
}

/// What it costs if a little word is said and not heard, or the other way round.
pub fn swallowed(word: &Spoken) -> Option<f32> {
    match word.role {
        Role::Article => Some(ARTICLE),
        Role::Slight => Some(SLIGHT_WORD),
        _ => None,
    }
}
