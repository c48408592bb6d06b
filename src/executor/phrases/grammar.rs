//! One language's phrases, compiled, with each slot typed by its tool's schema.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value, json};
use stt_common::config::{Phrase, PhraseCall, Place};
use stt_common::text::{clip, nearest};
use stt_protocol::PhraseListing;

use super::anchors::{self, Anchors};
use super::file::PhraseFile;
use super::intents::Intents;
use super::kinds::{Kind, Kinds};
use super::left_out::Omitter;
use super::numbers::Counting;
use super::speller::Speller;
use super::template::{Compiler, SlotName, Template};
use super::vocabulary::{Pronouncer, Spoken};
use super::{arguments, spoken_time};

/// The parts of all templates of one language, with their rules written out.
const MAX_TOTAL_SIZE: usize = 500_000;

/// The most calls that one phrase makes.
const MAX_CALLS: usize = 16;

/// Each tool's parameters, by its name.
pub type Schemas = HashMap<String, Value>;

pub struct Compiled {
    pub template: Template,
    pub unless: Option<Template>,
    pub anchors: Anchors,
    pub slots: Vec<(Arc<SlotName>, Kind)>,
    pub calls: Vec<PhraseCall>,
    /// It is a phrase with its values left out, so it counts only where a value is missing.
    pub only_asks: bool,
    /// Its place in the grammar's `listing`.
    pub listed: usize,
}

/// Something said about the conversation itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remark {
    NeverMind,
    /// It begins like "never mind", and may go on with any words.
    BacksOut,
    /// The user wants the question again, or a moment to think.
    Pardon,
    Again,
    More,
}

const REMARK_RULES: [(Remark, &str); 5] = [
    (Remark::NeverMind, "means_never_mind"),
    (Remark::BacksOut, "begins_backing_out"),
    (Remark::Pardon, "means_pardon"),
    (Remark::Again, "means_again"),
    (Remark::More, "means_more"),
];

pub struct Grammar {
    pub language: String,
    pub speller: Speller,
    pub counting: Counting,
    pub vocabulary: HashMap<String, usize>,
    with_accents: HashMap<String, String>,
    words: OnceLock<Vec<Spoken>>,
    pub pronouncer: Pronouncer,
    /// Where the names of numbers, and the units of time, are in the vocabulary.
    pub number_words: Vec<usize>,
    pub unit_words: Vec<usize>,
    /// The words of the vocabulary that a command may begin with.
    pub first_words: HashSet<usize>,
    pub reserved: HashSet<String>,
    pub qualifiers: HashSet<String>,
    pub domains: Vec<String>,
    pub signs: BTreeMap<String, String>,
    pub elided: Vec<String>,
    /// What may come before a command, as "hey" does.
    pub opening: Template,
    /// What makes a question a request, as "could you" does.
    pub request: Template,
    /// The first words of a phrase that is a request in itself, as "can I" are.
    pub asks_for: Template,
    /// The last words that make one too, as "will you" does.
    pub request_after: Template,
    /// What may come after a command.
    pub closing: Template,
    /// What joins two commands.
    pub joiner: Template,
    /// What may come around a value that answers a question.
    pub before_answer: Template,
    pub after_answer: Template,
    /// An answer to "When?".
    pub when: Option<Compiled>,
    pub remarks: Vec<(Remark, Template)>,
    pub questions: BTreeMap<String, String>,
    pub kinds: Kinds,
    /// What may stand between the values of a slot that takes several.
    pub between: HashSet<String>,
    /// The first that matches wins.
    pub phrases: Vec<Compiled>,
    pub listing: Vec<PhraseListing>,
    /// How many entries of the listing, from the first on, are the user's.
    pub users_phrases: usize,
    pub intents: Intents,
}

impl Grammar {
    pub fn compile(language: &str, file: &PhraseFile, schemas: &Schemas) -> Result<Self, String> {
        let speller = Speller::new(&file.words);
        let mut compiler = Compiler::new(&speller, &file.rules);
        let mut rule =
            |name: &str, is_optional: bool| frame_rule(&mut compiler, file, name, is_optional);
        let spelt = |list: &[String]| list.iter().flat_map(|words| speller.spell(words)).collect();
        let mut remarks = Vec::new();
        for (remark, name) in REMARK_RULES
            .into_iter()
            .filter(|(_, name)| file.rules.contains_key(*name))
        {
            remarks.push((remark, rule(name, false)?));
        }
        let mut grammar = Self {
            language: language.into(),
            speller: Speller::new(&file.words),
            counting: Counting::new(&file.numbers, &speller),
            vocabulary: HashMap::new(),
            with_accents: HashMap::new(),
            words: OnceLock::new(),
            pronouncer: Pronouncer::new(language, &file.words, &speller),
            number_words: Vec::new(),
            unit_words: Vec::new(),
            first_words: HashSet::new(),
            reserved: spelt(&file.words.reserved),
            qualifiers: spelt(&file.words.qualifiers),
            elided: file.words.elided.clone(),
            signs: file.words.signs.clone(),
            domains: file.words.domains.clone(),
            opening: rule("opening", true)?,
            request: rule("request", false)?,
            asks_for: rule("asks_for", false)?,
            request_after: rule("request_after", false)?,
            closing: rule("closing", true)?,
            joiner: rule("joiner", false)?,
            before_answer: rule("before_answer", true)?,
            after_answer: rule("after_answer", true)?,
            when: None,
            remarks,
            questions: file.questions.clone(),
            kinds: Kinds::new(file, &speller),
            between: spelt(&file.words.between),
            phrases: Vec::new(),
            listing: Vec::new(),
            users_phrases: file.users_phrases,
            intents: Intents::default(),
        };

        let mut total_size = 0;
        let mut users_templates = 0;
        for (place, phrase) in file.phrase.iter().enumerate() {
            total_size += grammar.add(phrase, file, &mut compiler, schemas)?;
            if total_size > MAX_TOTAL_SIZE {
                return Err(format!(
                    "with their rules written out, the phrases have more than \
                     {MAX_TOTAL_SIZE} parts; remove some"
                ));
            }
            if place < file.users_phrases {
                users_templates = grammar.phrases.len();
            }
        }
        grammar.when = grammar.compile_when(file, &mut compiler)?;
        grammar.intents = Intents::compile(file, &grammar, &mut compiler, schemas)?;
        grammar.vocabulary = compiler.vocabulary;
        grammar.with_accents = compiler.with_accents;
        grammar.complete_vocabulary();
        grammar.add_without_values(users_templates, schemas);
        grammar.index_phrases();
        Ok(grammar)
    }

    /// Spelt words, as a person would write them.
    pub fn written(&self, spelt: &str) -> String {
        let words = spelt
            .split(' ')
            .map(|word| self.with_accents.get(word).map_or(word, String::as_str));
        self.speller.written(&words.collect::<Vec<_>>().join(" "))
    }

    fn little_words(&self) -> HashSet<usize> {
        self.reserved
            .iter()
            .filter_map(|word| self.vocabulary.get(word))
            .copied()
            .collect()
    }

    fn index_phrases(&mut self) {
        let little_words = self.little_words();
        let is_little = |word: usize| little_words.contains(&word);
        let mut finder = anchors::Finder::new(&is_little);
        for phrase in &mut self.phrases {
            phrase.anchors = finder.anchors(&phrase.template.root);
            phrase.template.root.add_first_words(&mut self.first_words);
        }
        self.request.root.add_first_words(&mut self.first_words);
    }

    /// Adds the words that slots take.
    fn complete_vocabulary(&mut self) {
        let mut index_of = |word: &String| {
            let next = self.vocabulary.len();
            *self.vocabulary.entry(word.clone()).or_insert(next)
        };
        let names = self.counting.single_names();
        self.number_words = names.into_iter().map(&mut index_of).collect();
        // "S" and "h" are only ever written.
        let units = self.counting.single_units().into_iter();
        let units = units.filter(|unit| unit.len() > 3);
        self.unit_words = units.map(&mut index_of).collect();
        for (_, kind) in self.phrases.iter().flat_map(|phrase| &phrase.slots) {
            let Kind::OneOf(choices) = kind else { continue };
            for word in choices.iter().flat_map(|(words, _)| words) {
                index_of(word);
            }
        }
    }

    /// The words of the vocabulary, by their index. Only a guess needs how they sound.
    pub fn words(&self) -> &[Spoken] {
        self.words.get_or_init(|| {
            let mut words: Vec<_> = self.vocabulary.iter().collect();
            words.sort_by_key(|(_, index)| **index);
            let spoken = |(word, _): (&String, _)| self.pronouncer.spoken(word, &self.counting);
            words.into_iter().map(spoken).collect()
        })
    }

    /// Returns the size of its templates.
    fn add(
        &mut self,
        phrase: &Phrase,
        file: &PhraseFile,
        compiler: &mut Compiler<'_>,
        schemas: &Schemas,
    ) -> Result<usize, String> {
        let calls = calls_of(phrase).map_err(|cause| about_phrase(phrase, &cause))?;
        let unless = phrase
            .unless
            .as_ref()
            .map(|source| match compiler.compile(source)? {
                template if template.slots.is_empty() => Ok(template),
                _ => Err("`unless` cannot have slots".to_owned()),
            });
        let unless = unless
            .transpose()
            .map_err(|cause| about_phrase(phrase, &cause))?;
        let mut size = unless.as_ref().map_or(0, |unless| unless.size);
        for source in &phrase.say {
            let compiled = compiler
                .compile(source)
                .map(|template| self.without_foreign_slots(template, phrase, file, &calls, schemas))
                .and_then(|template| self.bind(template, &calls, schemas));
            let compiled = compiled.map_err(|cause| {
                about_users_rule(compiler, file, &cause).unwrap_or_else(|| {
                    let message = format!("the phrase \"{}\": {cause}", clip(source, 80));
                    placed(phrase.place.as_ref(), message)
                })
            })?;
            size += compiled.template.size;
            self.phrases.push(Compiled {
                unless: unless.clone(),
                ..compiled
            });
        }
        self.listing.push(PhraseListing {
            language: self.language.clone(),
            tools: calls.into_iter().map(|call| call.tool).collect(),
            templates: phrase.say.clone(),
            examples: phrase.examples.clone(),
        });
        Ok(size)
    }

    /// A shipped rule may have gained a slot since a user's phrase took it up. If the user's tool has
    /// no place for it, only the alternatives with that slot are lost.
    fn without_foreign_slots(
        &self,
        mut template: Template,
        phrase: &Phrase,
        file: &PhraseFile,
        calls: &[PhraseCall],
        schemas: &Schemas,
    ) -> Template {
        if self.listing.len() < file.users_phrases {
            let users_rules = file
                .rule_places
                .keys()
                .filter_map(|name| file.rules.get(name));
            let written: Vec<_> = phrase.say.iter().chain(users_rules).collect();
            template.slots.retain(|slot| {
                slot.kind.is_none()
                    || written
                        .iter()
                        .any(|source| source.contains(&format!("{{{}", slot.parameter)))
                    || matches!(calls, [call] if self.kind_of(slot, call, schemas).is_ok())
            });
        }
        template
    }

    /// Lets the first `count` templates be said without their required values. Shipped files spell
    /// those forms out.
    fn add_without_values(&mut self, count: usize, schemas: &Schemas) {
        let little_words = self.little_words();
        let without_values = |phrase: &Compiled| {
            let required = schemas.get(&phrase.calls[0].tool)?["required"].as_array()?;
            let is_required = |slot: &SlotName| required.iter().any(|name| *name == slot.parameter);
            if !phrase.template.slots.iter().any(|slot| is_required(slot)) {
                return None;
            }
            let omitter = Omitter {
                is_required: &is_required,
                is_number: &|slot| {
                    phrase
                        .slots
                        .iter()
                        .any(|(name, kind)| **name == *slot && *kind == Kind::Number)
                },
                is_little_word: &|word| little_words.contains(&word),
            };
            let root =
                Some(omitter.apply(&phrase.template.root)).filter(|root| !root.can_be_empty())?;
            Some(Compiled {
                template: phrase.template.with_root(root),
                unless: phrase.unless.clone(),
                anchors: None,
                slots: phrase.slots.clone(),
                calls: phrase.calls.clone(),
                only_asks: true,
                listed: phrase.listed,
            })
        };
        let derived: Vec<_> = self.phrases[..count]
            .iter()
            .filter_map(without_values)
            .collect();
        self.phrases.splice(count..count, derived);
    }

    pub fn bind(
        &self,
        template: Template,
        calls: &[PhraseCall],
        schemas: &Schemas,
    ) -> Result<Compiled, String> {
        if template.root.can_be_empty() {
            return Err("it needs a word that is not optional".into());
        }
        let mut slots = Vec::with_capacity(template.slots.len());
        for slot in &template.slots {
            let [call] = calls else {
                return Err("a phrase with several calls cannot have slots".into());
            };
            let kind = self.kind_of(slot, call, schemas)?;
            slots.push((Arc::clone(slot), kind));
        }
        Ok(Compiled {
            template,
            unless: None,
            anchors: None,
            slots,
            calls: calls.to_vec(),
            only_asks: false,
            listed: self.listing.len(),
        })
    }

    /// A slot is for a parameter, for a part of `at`, or for a place in a text of the call's `args`.
    fn kind_of(
        &self,
        slot: &SlotName,
        call: &PhraseCall,
        schemas: &Schemas,
    ) -> Result<Kind, String> {
        let name = &slot.parameter;
        let parameter = |name: &str| schemas.get(&call.tool)?["properties"].get(name);
        let part = parameter(spoken_time::PARAMETER).and_then(|_| spoken_time::kind_of_part(name));
        let (schema, usual) = match (parameter(name), part) {
            (Some(schema), _) => (schema, self.default_kind(name, schema)),
            (None, Some(kind)) => (&Value::Null, kind),
            (None, None) if arguments::has_place(&call.args, name) => (&Value::Null, Kind::Text),
            (None, None) => return Err(format!("{} has no parameter `{name}`", call.tool)),
        };
        slot.kind
            .as_ref()
            .map_or(Ok(usual), |kind| self.kinds.named(kind, schema))
    }

    /// The rule `means_when`, as a phrase for a tool that takes a day and a time.
    fn compile_when(
        &self,
        file: &PhraseFile,
        compiler: &mut Compiler<'_>,
    ) -> Result<Option<Compiled>, String> {
        const RULE: &str = "means_when";
        if !file.rules.contains_key(RULE) {
            return Ok(None);
        }
        let call = PhraseCall {
            tool: RULE.into(),
            args: Map::new(),
        };
        let text = json!({ "type": "string" });
        let schema = json!({ "properties": { spoken_time::PARAMETER: text, "repeat": text } });
        let schemas = Schemas::from([(RULE.into(), schema)]);
        let bound = compiler
            .compile(&format!("<{RULE}>"))
            .and_then(|template| self.bind(template, &[call], &schemas));
        bound
            .map(Some)
            .map_err(|cause| about_rule(RULE, file, &cause))
    }

    /// What a slot takes if its template does not say.
    pub fn default_kind(&self, parameter: &str, schema: &Value) -> Kind {
        self.kinds.by_schema(parameter, schema, &self.speller)
    }
}

/// A rule that the matcher itself uses. If the file lacks it, it matches only the absence of words.
pub fn frame_rule(
    compiler: &mut Compiler<'_>,
    file: &PhraseFile,
    name: &str,
    is_optional: bool,
) -> Result<Template, String> {
    let source = match (file.rules.contains_key(name), is_optional) {
        (false, _) => String::new(),
        (true, false) => format!("<{name}>"),
        (true, true) => format!("[<{name}>]"),
    };
    let cause = match compiler.compile(&source) {
        Ok(template) if template.slots.is_empty() => return Ok(template),
        Ok(_) => "it cannot have slots".into(),
        Err(cause) => cause,
    };
    Err(about_users_rule(compiler, file, &cause).unwrap_or_else(|| about_rule(name, file, &cause)))
}

/// A mistake in a rule shows in the first phrase that uses it, which may be a shipped one.
fn about_users_rule(compiler: &Compiler<'_>, file: &PhraseFile, cause: &str) -> Option<String> {
    let mut failed = compiler.failed_rules.iter();
    let name = failed.find(|name| file.rule_places.contains_key(*name))?;
    Some(about_rule(name, file, cause))
}

fn about_rule(name: &str, file: &PhraseFile, cause: &str) -> String {
    placed(
        file.rule_places.get(name),
        format!("the rule <{name}>: {cause}"),
    )
}

fn about_phrase(phrase: &Phrase, cause: &str) -> String {
    placed(
        phrase.place.as_ref(),
        format!("the phrase {:?}: {cause}", phrase.say),
    )
}

fn placed(place: Option<&Place>, message: String) -> String {
    match place {
        Some(place) => format!("{place}: {message}"),
        None => message,
    }
}

pub fn calls_of(phrase: &Phrase) -> Result<Vec<PhraseCall>, String> {
    match (&phrase.tool, phrase.calls.len()) {
        (Some(tool), 0) => Ok(vec![PhraseCall {
            tool: tool.clone(),
            args: phrase.args.clone(),
        }]),
        (None, 1..=MAX_CALLS) if phrase.args.is_empty() => Ok(phrase.calls.clone()),
        _ => Err(format!(
            "give it either `tool` and `args`, or up to {MAX_CALLS} `calls`"
        )),
    }
}

/// An MCP server's tools are not known yet when the config is read.
pub fn check_tools(phrase: &Phrase, schemas: &Schemas) -> Result<(), String> {
    let unknown = calls_of(phrase)
        .map_err(|cause| about_phrase(phrase, &cause))?
        .into_iter()
        .find(|call| !schemas.contains_key(&call.tool) && !call.tool.contains("__"));
    unknown.map_or(Ok(()), |call| {
        let nearest = nearest(&call.tool, schemas.keys().map(String::as_str)).unwrap_or_default();
        let cause = format!(
            "there is no tool `{}`; did you mean `{nearest}`?",
            call.tool
        );
        Err(about_phrase(phrase, &cause))
    })
}
