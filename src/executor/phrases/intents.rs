//! What can be asked for in one's own words: example sentences, and how values are found.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use stt_common::config::{Phrase, PhraseCall};

use super::file::{Meaning, PhraseFile};
use super::grammar::{Compiled, Grammar, Schemas, calls_of, frame_rule};
use super::kinds::Kind;
use super::template::{Compiler, Template};

/// Bounds the time that embedding takes at a start.
const MAX_EXAMPLES: usize = 5000;

#[derive(Default)]
pub struct Intents {
    pub all: Vec<Intent>,
    /// The examples of all intents in their order, spelt as an utterance is.
    pub examples: Vec<String>,
    /// For each tool, the words of its examples.
    pub words: HashMap<String, HashSet<String>>,
    /// The first words of a question, as "is" and "how" are.
    pub opens_question: Option<Template>,
    /// Signs of a report, a condition or another time, wherever they stand.
    pub is_no_order: Option<Template>,
    /// Words that fit any command, as "a tad" does.
    pub says_little: Option<Template>,
    pub asides: Option<Asides>,
}

/// The rules by which the clauses around a command are known.
pub struct Asides {
    /// Words that start a clause even without a comma, as "because" does.
    pub opens_clause: Template,
    /// A whole clause that says nothing, such as "oops".
    pub filler: Template,
    /// The first words of a statement.
    pub opens_aside: Template,
    /// Words by which an aside may change what the command means.
    pub binds_command: Template,
}

pub struct Intent {
    /// Empty for sentences that only resemble commands.
    pub calls: Vec<PhraseCall>,
    /// How a question names it.
    pub wording: String,
    pub origin: Origin,
    /// Where its examples are in [`Intents::examples`].
    pub examples: std::ops::Range<usize>,
    /// Each is searched for in the utterance, and fills slots.
    pub values: Vec<Compiled>,
    pub needs: Vec<Template>,
    pub unless: Option<Template>,
    pub despite: Option<Template>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Shipped { always_asks: bool },
    User,
}

struct Builder<'a, 'c> {
    grammar: &'a Grammar,
    compiler: &'a mut Compiler<'c>,
    schemas: &'a Schemas,
    intents: Intents,
}

impl Intents {
    pub fn compile(
        file: &PhraseFile,
        grammar: &Grammar,
        compiler: &mut Compiler<'_>,
        schemas: &Schemas,
    ) -> Result<Self, String> {
        let mut rule = |name: &str| frame_rule(compiler, file, name, false);
        let mut intents = Self::default();
        if !file.meanings.is_empty() {
            intents.opens_question = Some(rule("opens_question")?);
            intents.is_no_order = Some(rule("is_no_order")?);
            intents.says_little = Some(rule("says_little")?);
            intents.asides = Some(Asides {
                opens_clause: rule("opens_clause")?,
                filler: rule("filler")?,
                opens_aside: rule("opens_aside")?,
                binds_command: rule("binds_command")?,
            });
        }
        let mut builder = Builder {
            grammar,
            compiler,
            schemas,
            intents,
        };
        let users = &file.phrase[..file.users_phrases];
        for phrase in users.iter().filter(|phrase| !phrase.examples.is_empty()) {
            builder.add_users(phrase)?;
        }
        for meaning in &file.meanings {
            builder.add_shipped(meaning)?;
        }
        if builder.intents.examples.len() > MAX_EXAMPLES {
            return Err(format!(
                "there are more than {MAX_EXAMPLES} examples; remove some"
            ));
        }
        Ok(builder.intents)
    }
}

impl Builder<'_, '_> {
    fn add_shipped(&mut self, meaning: &Meaning) -> Result<(), String> {
        let call = |tool: &String| PhraseCall {
            tool: tool.clone(),
            args: meaning.args.clone(),
        };
        let calls = Vec::from_iter(meaning.tool.iter().map(call));
        let needs = meaning
            .needs
            .iter()
            .map(|source| self.compiler.compile(source));
        let needs = needs.collect::<Result<_, _>>()?;
        let mut template = |source: &Option<String>| {
            source
                .as_deref()
                .map(|source| self.compiler.compile(source))
                .transpose()
        };
        let intent = Intent {
            needs,
            unless: template(&meaning.unless)?,
            despite: template(&meaning.despite)?,
            values: self.values(&meaning.values, &calls)?,
            examples: self.add_examples(&meaning.examples, &calls),
            wording: meaning.wording.clone(),
            origin: Origin::Shipped {
                always_asks: meaning.asks,
            },
            calls,
        };
        self.intents.all.push(intent);
        Ok(())
    }

    fn add_users(&mut self, phrase: &Phrase) -> Result<(), String> {
        let calls = calls_of(phrase)?;
        let slots = match &calls[..] {
            [call] => self.slots_for(call),
            _ => Vec::new(),
        };
        // An example may have other values in it than were said.
        let wording = if slots.is_empty() {
            phrase.examples[0].clone()
        } else {
            calls[0].tool.replace('_', " ")
        };
        let intent = Intent {
            needs: Vec::new(),
            unless: None,
            despite: None,
            values: self.values(&slots, &calls)?,
            examples: self.add_examples(&phrase.examples, &calls),
            wording,
            origin: Origin::User,
            calls,
        };
        self.intents.all.push(intent);
        Ok(())
    }

    /// A slot for each open parameter whose value can be told from the words around it. Any other
    /// value is asked for.
    fn slots_for(&self, call: &PhraseCall) -> Vec<String> {
        let schema = self.schemas.get(&call.tool).unwrap_or(&Value::Null);
        let mut open: Vec<_> = schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| !call.args.contains_key(*name) && !name.contains([':', '}']))
            .map(|(name, schema)| (name, self.grammar.default_kind(name, schema)))
            .collect();
        let kinds: Vec<_> = open.iter().map(|(_, kind)| kind.clone()).collect();
        let is_alone = |kind: &Kind| kinds.iter().filter(|other| *other == kind).count() == 1;
        open.retain(|(_, kind)| *kind != Kind::Text && is_alone(kind));
        open.iter().map(|(name, _)| format!("{{{name}}}")).collect()
    }

    fn values(
        &mut self,
        sources: &[String],
        calls: &[PhraseCall],
    ) -> Result<Vec<Compiled>, String> {
        let compile = |source: &String| {
            let template = self.compiler.compile(source)?;
            self.grammar.bind(template, calls, self.schemas)
        };
        sources.iter().map(compile).collect()
    }

    fn add_examples(
        &mut self,
        examples: &[String],
        calls: &[PhraseCall],
    ) -> std::ops::Range<usize> {
        let speller = &self.grammar.speller;
        let first = self.intents.examples.len();
        for example in examples {
            let words = speller.spell(example);
            self.intents
                .examples
                .push(speller.written(&words.join(" ")));
            if let Some(call) = calls.first() {
                self.intents
                    .words
                    .entry(call.tool.clone())
                    .or_default()
                    .extend(words);
            }
        }
        first..self.intents.examples.len()
    }
}
