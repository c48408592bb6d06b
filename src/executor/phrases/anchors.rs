//! The words without which a template cannot match. Most templates are passed over by them, and
//! above all those of other languages.

use std::collections::HashMap;
use std::sync::Arc;

use super::template::Node;

/// One of these words must be said. `None` if slots alone may do.
pub type Anchors = Option<Arc<[usize]>>;

/// A little word says so little that this many others are a better test.
const LITTLE_WORD: usize = 40;

pub struct Finder<'a> {
    is_little: &'a dyn Fn(usize) -> bool,
    /// By the address of a rule's node.
    of_rules: HashMap<*const Node, Anchors>,
}

impl<'a> Finder<'a> {
    pub fn new(is_little: &'a dyn Fn(usize) -> bool) -> Self {
        Self {
            is_little,
            of_rules: HashMap::new(),
        }
    }

    pub fn anchors(&mut self, node: &Node) -> Anchors {
        match node {
            Node::Word(word) => Some(Arc::new([*word])),
            Node::Slot(_) => None,
            Node::Sequence(parts) => {
                let of_parts: Vec<_> = parts.iter().filter_map(|part| self.anchors(part)).collect();
                of_parts
                    .into_iter()
                    .min_by_key(|words| self.commonness(words))
            }
            Node::Choice(options) => {
                // An optional part has its empty option last.
                let of_options = options.iter().rev().map(|option| self.anchors(option));
                let mut words = of_options.collect::<Option<Vec<_>>>()?.concat();
                words.sort_unstable();
                words.dedup();
                Some(words.into())
            }
            Node::Rule(rule) => {
                if let Some(known) = self.of_rules.get(&Arc::as_ptr(rule)) {
                    return known.clone();
                }
                let anchors = self.anchors(rule);
                self.of_rules.insert(Arc::as_ptr(rule), anchors.clone());
                anchors
            }
        }
    }

    fn commonness(&self, words: &[usize]) -> usize {
        let of_word = |&word: &usize| {
            if (self.is_little)(word) {
                LITTLE_WORD
            } else {
                1
            }
        };
        words.iter().map(of_word).sum()
    }
}
