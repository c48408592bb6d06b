//! Writes sentences that a template matches, to show whisper its words in their context.

use std::collections::HashSet;

use super::grammar::{Compiled, Grammar};
use super::kinds::Kind;
use super::template::Node;

/// A prompt has room for about this many.
const MAX_WORDS: usize = 130;

/// Each sentence has as many words as it can that the earlier ones lack.
pub fn sentences(phrase: &Compiled, grammar: &Grammar) -> Vec<String> {
    let mut writer = Writer {
        phrase,
        grammar,
        used: HashSet::new(),
    };
    let mut sentences = Vec::new();
    let mut count = 0;
    loop {
        let words = writer.words(&phrase.template.root);
        count += words.len();
        if writer.news(&words) == 0 || count > MAX_WORDS {
            return sentences;
        }
        sentences.push(grammar.written(&words.join(" ")));
        writer.used.extend(words);
    }
}

struct Writer<'a> {
    phrase: &'a Compiled,
    grammar: &'a Grammar,
    used: HashSet<&'a str>,
}

impl<'a> Writer<'a> {
    fn words(&self, node: &Node) -> Vec<&'a str> {
        match node {
            Node::Word(word) => vec![&self.grammar.words()[*word].text],
            Node::Sequence(parts) => parts.iter().flat_map(|part| self.words(part)).collect(),
            Node::Choice(options) => self.freshest(options.iter().map(|option| self.words(option))),
            Node::Rule(rule) => self.words(rule),
            Node::Slot(slot) => match self.phrase.slots.iter().find(|(name, _)| name == slot) {
                Some((_, Kind::OneOf(choices))) => {
                    let values = choices
                        .iter()
                        .map(|(words, _)| words.iter().map(String::as_str).collect());
                    self.freshest(values)
                }
                Some((_, Kind::Number | Kind::Negative)) => vec!["2"],
                _ => Vec::new(),
            },
        }
    }

    /// Among equals, the shortest.
    fn freshest(&self, options: impl Iterator<Item = Vec<&'a str>>) -> Vec<&'a str> {
        let rank = |words: &Vec<&str>| (std::cmp::Reverse(self.news(words)), words.len());
        options.min_by_key(rank).unwrap_or_default()
    }

    fn news(&self, words: &[&str]) -> usize {
        words
            .iter()
            .filter(|word| !self.used.contains(*word))
            .count()
    }
}
