//! The template language: `words`, `[optional]`, `(this | that)`, `<rule>` and `{slot}`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::iter::Peekable;
use std::str::Chars;
use std::sync::Arc;

use super::speller::{Speller, Word, is_spelling_of};

/// Limits on a template with its rules written out. They bound the time that matching takes.
const MAX_DEPTH: usize = 24;
pub const MAX_SIZE: usize = 16_000;

/// A word this short mostly has a twin without the accent, as "dé" has in "de".
const AMBIGUOUS_LETTERS: usize = 3;

#[derive(Clone, Debug)]
pub enum Node {
    /// An index into the vocabulary.
    Word(usize),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    /// A rule, shared between the templates that use it.
    Rule(Arc<Node>),
    /// `{name}` or `{name:kind}`. What it takes is settled for each phrase, by its tool's schema.
    Slot(Arc<SlotName>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SlotName {
    pub parameter: String,
    pub kind: Option<String>,
}

/// A parsed template, and what it comes to with its rules written out.
#[derive(Clone)]
pub struct Template {
    pub root: Arc<Node>,
    pub size: usize,
    /// Each once.
    pub slots: Vec<Arc<SlotName>>,
    depth: usize,
}

impl Template {
    pub fn with_root(&self, root: Node) -> Self {
        Self {
            root: Arc::new(root),
            ..self.clone()
        }
    }
}

impl Node {
    pub fn optional(self) -> Self {
        Self::Choice(vec![self, Self::Sequence(Vec::new())])
    }

    /// Adds the words that it may begin with.
    pub fn add_first_words(&self, words: &mut HashSet<usize>) {
        match self {
            Self::Word(word) => {
                words.insert(*word);
            }
            Self::Slot(_) => {}
            Self::Sequence(parts) => {
                let optional = parts.iter().take_while(|part| part.can_be_empty()).count();
                for part in parts.iter().take(optional + 1) {
                    part.add_first_words(words);
                }
            }
            Self::Choice(options) => options
                .iter()
                .for_each(|option| option.add_first_words(words)),
            Self::Rule(rule) => rule.add_first_words(words),
        }
    }

    pub fn can_be_empty(&self) -> bool {
        match self {
            Self::Word(_) | Self::Slot(_) => false,
            Self::Sequence(parts) => parts.iter().all(Self::can_be_empty),
            Self::Choice(options) => options.iter().any(Self::can_be_empty),
            Self::Rule(rule) => rule.can_be_empty(),
        }
    }
}

pub struct Compiler<'a> {
    speller: &'a Speller,
    rules: &'a BTreeMap<String, String>,
    compiled_rules: HashMap<String, Template>,
    pub vocabulary: HashMap<String, usize>,
    /// How the templates write the words that have accents.
    pub with_accents: HashMap<String, String>,
    /// The rules that the last error arose in, the innermost first.
    pub failed_rules: Vec<String>,
}

/// The state of parsing one template.
struct Parse<'t> {
    rest: Peekable<Chars<'t>>,
    size: usize,
    slots: Vec<Arc<SlotName>>,
    deepest: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(speller: &'a Speller, rules: &'a BTreeMap<String, String>) -> Self {
        Self {
            speller,
            rules,
            compiled_rules: HashMap::new(),
            vocabulary: HashMap::new(),
            with_accents: HashMap::new(),
            failed_rules: Vec::new(),
        }
    }

    pub fn compile(&mut self, source: &str) -> Result<Template, String> {
        self.failed_rules.clear();
        self.compile_at(source, 0)
    }

    fn compile_at(&mut self, source: &str, depth: usize) -> Result<Template, String> {
        let mut parse = Parse {
            rest: source.chars().peekable(),
            size: 0,
            slots: Vec::new(),
            deepest: depth,
        };
        let root = Arc::new(self.choice(&mut parse, None, depth)?);
        Ok(Template {
            root,
            size: parse.size,
            slots: parse.slots,
            depth: parse.deepest - depth,
        })
    }

    fn choice(
        &mut self,
        parse: &mut Parse<'_>,
        closer: Option<char>,
        depth: usize,
    ) -> Result<Node, String> {
        parse.reach(depth)?;
        let mut options = Vec::new();
        let mut sequence = Vec::new();
        loop {
            parse.size += 1;
            if parse.size > MAX_SIZE {
                return Err(format!(
                    "with its rules written out it has more than {MAX_SIZE} parts; split it up"
                ));
            }
            let literal: String =
                std::iter::from_fn(|| parse.rest.next_if(|c| !"()[]<>{}|".contains(*c))).collect();
            for Word { text: word, span } in self.speller.words(&literal) {
                let written = &literal[span];
                if !written.is_ascii()
                    && written.chars().count() > AMBIGUOUS_LETTERS
                    && is_spelling_of(written, &word)
                {
                    self.with_accents
                        .entry(word.clone())
                        .or_insert(written.to_owned());
                }
                let next = self.vocabulary.len();
                sequence.push(Node::Word(*self.vocabulary.entry(word).or_insert(next)));
                parse.size += 1;
            }
            match parse.rest.next() {
                Some('(') => sequence.push(self.choice(parse, Some(')'), depth + 1)?),
                Some('[') => sequence.push(self.choice(parse, Some(']'), depth + 1)?.optional()),
                Some('<') => sequence.push(self.rule(parse, depth + 1)?),
                Some('{') => sequence.push(parse.slot()?),
                end if end == Some('|') || end == closer => {
                    options.push(only(std::mem::take(&mut sequence), Node::Sequence));
                    if end == closer {
                        return Ok(only(options, Node::Choice));
                    }
                }
                Some(stray) => return Err(format!("`{stray}` closes nothing")),
                None => return Err(format!("a `{}` is missing", closer.unwrap_or_default())),
            }
        }
    }

    fn rule(&mut self, parse: &mut Parse<'_>, depth: usize) -> Result<Node, String> {
        let name = parse.name_until('>')?;
        let rule = match self.compiled_rules.get(&name) {
            Some(known) => known.clone(),
            None => {
                let source = self.rules.get(&name);
                let source = source.ok_or(format!("there is no rule <{name}>"))?;
                let rule = self
                    .compile_at(source, depth)
                    .inspect_err(|_| self.failed_rules.push(name.clone()))?;
                self.compiled_rules.entry(name).or_insert(rule).clone()
            }
        };
        parse.reach(depth + rule.depth)?;
        parse.size += rule.size;
        for slot in &rule.slots {
            parse.note_slot(slot);
        }
        Ok(Node::Rule(rule.root))
    }
}

impl Parse<'_> {
    fn reach(&mut self, depth: usize) -> Result<(), String> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            Err(format!(
                "it nests more than {MAX_DEPTH} deep, or a rule uses itself"
            ))
        } else {
            Ok(())
        }
    }

    fn name_until(&mut self, closer: char) -> Result<String, String> {
        let name: String = std::iter::from_fn(|| self.rest.next_if(|&c| c != closer)).collect();
        self.rest
            .next()
            .map(|_| name.trim().to_owned())
            .ok_or(format!("a `{closer}` is missing"))
    }

    fn slot(&mut self) -> Result<Node, String> {
        let written = self.name_until('}')?;
        let (parameter, kind) = written
            .split_once(':')
            .map_or((written.as_str(), None), |(name, kind)| {
                (name, Some(kind.trim().to_lowercase()))
            });
        let slot = SlotName {
            parameter: parameter.trim().to_owned(),
            kind,
        };
        let slot = Arc::new(slot);
        self.note_slot(&slot);
        Ok(Node::Slot(slot))
    }

    fn note_slot(&mut self, slot: &Arc<SlotName>) {
        if !self.slots.contains(slot) {
            self.slots.push(Arc::clone(slot));
        }
    }
}

fn only(mut nodes: Vec<Node>, several: fn(Vec<Node>) -> Node) -> Node {
    if nodes.len() == 1 {
        nodes.remove(0)
    } else {
        nodes.shrink_to_fit();
        several(nodes)
    }
}
