//! Searches an utterance for templates, wherever they stand, as matching by meaning needs.

use std::cmp::Reverse;
use std::ops::Range;

use serde_json::{Map, Value};

use super::{Matcher, Positions, each, only};
use crate::executor::phrases::grammar::Compiled;
use crate::executor::phrases::kinds::Kind;
use crate::executor::phrases::template::Template;

/// A set of words. Bit `n` stands for word `n`.
pub type WordSet = Positions;

/// The values that an utterance gives.
#[derive(Default)]
pub struct Found {
    pub args: Map<String, Value>,
    /// The words of each, in the order in which they were said.
    pub spans: Vec<Range<usize>>,
}

impl Found {
    pub fn words(&self) -> WordSet {
        self.spans.iter().cloned().map(set_of).sum()
    }
}

pub fn set_of(words: Range<usize>) -> WordSet {
    words.map(only).sum()
}

impl Matcher<'_> {
    /// The words between "hey, could you" and "thanks".
    pub fn core(&self) -> Range<usize> {
        let start = each(self.after_opening()).next_back().unwrap_or_default();
        let end = (start + 1..self.words.len()).find(|&end| self.closes(only(end)));
        start..end.unwrap_or(self.words.len())
    }

    /// Whether it starts with words such as "could you" or "can I have".
    pub fn is_request(&self) -> bool {
        let opened = self.advance(&self.grammar.opening.root, only(0), None);
        let goes_on = |rule: &Template| self.advance(&rule.root, opened, None) & !opened != 0;
        goes_on(&self.grammar.request) || goes_on(&self.grammar.asks_for)
    }

    /// Each stretch of words that the template matches, the longest from each start.
    pub fn stretches(&self, template: &Template) -> Vec<Range<usize>> {
        let longest = |start: usize| {
            let end = each(self.advance(&template.root, only(start), None)).next_back()?;
            (end > start).then_some(start..end)
        };
        (0..self.words.len()).filter_map(longest).collect()
    }

    /// Longer readings go first, so that "medium roast" is no size. `None` if a parameter is given
    /// two of its choices.
    pub fn values(&self, templates: &[Compiled]) -> Option<Found> {
        let mut readings = Vec::new();
        for template in templates {
            for start in 0..self.words.len() {
                let ends = self.advance(&template.template.root, only(start), Some(template));
                readings.extend(each(ends).map(|end| (template, start..end)));
            }
        }
        readings.sort_by_key(|(_, span)| Reverse(span.len()));

        let mut found = Found::default();
        for (template, span) in readings {
            let mut args = Map::new();
            let root = &template.template.root;
            if set_of(span.clone()) & found.words() != 0
                || self
                    .capture(root, span.start, span.end, template, &mut args)
                    .is_none()
            {
                continue;
            }
            let differs = |(name, value): (&String, &Value)| {
                found.args.get(name).is_some_and(|known| known != value)
            };
            if !args.iter().any(differs) {
                found.args.extend(args);
                found.spans.push(span);
            } else if matches!(template.slots[..], [(_, Kind::OneOf(_))]) {
                return None;
            }
        }
        found.spans.sort_by_key(|span| span.start);
        Some(found)
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    pub fn follows_punctuation(&self, word: usize) -> bool {
        self.gap_before(word).contains(['.', '!', '?', ';', ','])
    }

    /// As `said`, with the mark that follows.
    pub fn with_punctuation(&self, words: &Range<usize>) -> &str {
        let end = self.spans[words.end - 1].end + self.gap_before(words.end).len();
        &self.text[self.spans[words.start].start..end]
    }

    /// These words, as they were written.
    pub fn said(&self, words: &Range<usize>) -> &str {
        self.original(words.start, words.end)
    }
}
