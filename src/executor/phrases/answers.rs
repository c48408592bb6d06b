//! Asking for a value that a call lacks, and reading the answer.

use std::sync::Arc;

use serde_json::Value;
use stt_common::text::{capitalised, summary};

use super::Phrasebook;
use super::grammar::{Compiled, Grammar};
use super::guess::Certainty;
use super::kinds::Kind;
use super::matcher::{Fit, Matcher, World};
use super::spoken_time;
use crate::call::Call;
use crate::gate::registry::Registry;
use crate::turn::MissingValue;

/// A question names no more choices than these.
const CHOICES_NAMED: usize = 8;

/// What an utterance is as an answer.
#[derive(Debug, PartialEq)]
pub enum Reading {
    /// The call, with a value that the utterance can hardly be anything but.
    Value(Call),
    /// The call, with words that may just as well be a new command.
    FreeText(Call),
    Unusable(Retry),
}

/// Why a question is asked again, although the answer was of the right kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    /// The tool does not take it, as with a volume of 150.
    Unfit,
    /// A bare number could be seconds or minutes.
    NoUnit,
}

impl Phrasebook {
    pub fn question(
        &self,
        missing: &MissingValue,
        retry: Option<Retry>,
        registry: &Registry,
    ) -> String {
        let grammars = self.grammars_for_wording(&missing.language);
        let schema = schema_of(missing, registry);
        let question = match schema["question"].as_str() {
            Some(users_own) => summary(users_own, 200),
            None => wording(
                &grammars,
                &format!("{}.{}", missing.call.tool, missing.parameter),
            )
            .unwrap_or_else(|| question_by_kind(&grammars, missing, &schema)),
        };
        let reason = match retry {
            Some(Retry::Unfit) => wording(&grammars, "unfit"),
            Some(Retry::NoUnit) => wording(&grammars, "no_unit"),
            None => None,
        };
        match reason {
            Some(reason) => format!("{reason} {question}"),
            None => question,
        }
    }

    pub fn did_you_mean(&self, command: &str, language: &str) -> String {
        let question = wording(&self.grammars_for_wording(language), "did_you_mean");
        question.unwrap_or_default().replace("{command}", command)
    }

    /// A language that lacks a wording gets the English one.
    fn grammars_for_wording(&self, language: &str) -> Vec<Arc<Grammar>> {
        let mut grammars = self.grammars(language);
        grammars[1..].sort_by_key(|grammar| grammar.language != "en");
        grammars
    }

    /// `None` if `text` is no answer.
    pub fn read_answer(
        &self,
        text: &str,
        missing: &MissingValue,
        registry: &Registry,
    ) -> Option<Reading> {
        let world = self.world(registry);
        let schema = schema_of(missing, registry);
        let filled = |value: Value| {
            let mut call = missing.call.clone();
            call.args[&missing.parameter] = value;
            Some(call).filter(|call| world.fit(call) != Fit::Refused)
        };
        if self.is_said_in_parts(missing) {
            return self.read_when(text, missing, &world);
        }
        let mut free_text = None;
        let mut retry = None;
        for (place, grammar) in self.grammars(&missing.language).iter().enumerate() {
            let matcher = Matcher::new(grammar, text, &world);
            let units = units(grammar, missing);
            let read = |kind: &Kind| {
                let matcher = matcher.as_ref()?;
                // In another language, a like sound would be a chance hit.
                let by_sound =
                    || misheard_answer(grammar, matcher, kind, &world).filter(|_| place == 0);
                matcher.answer(kind, &units).or_else(by_sound)
            };
            for kind in kinds(grammar, missing, &schema) {
                match kind {
                    // In another language, the words that a name may not have would pass for one.
                    Kind::Text | Kind::Name | Kind::Title if place > 0 => {}
                    Kind::Text => free_text = filled(text.trim_end_matches(['.', ' ']).into()),
                    Kind::Name | Kind::Title => {
                        free_text = free_text.or_else(|| filled(read(&kind)?))
                    }
                    _ => match read(&kind).map(filled) {
                        Some(Some(call)) => return Some(Reading::Value(call)),
                        Some(None) => retry = Some(Retry::Unfit),
                        None if kind == Kind::Duration && read(&Kind::Number).is_some() => {
                            retry = retry.or(Some(Retry::NoUnit))
                        }
                        None => {}
                    },
                }
            }
        }
        retry
            .map(Reading::Unusable)
            .or(free_text.map(Reading::FreeText))
    }

    /// Whether the value is a day and a time. A user's tool may have an `at` that is none.
    fn is_said_in_parts(&self, missing: &MissingValue) -> bool {
        let has_parts = |phrase: &Compiled| {
            let mut slots = phrase.slots.iter();
            phrase.calls[0].tool == missing.call.tool
                && slots.any(|(slot, _)| spoken_time::kind_of_part(&slot.parameter).is_some())
        };
        missing.parameter == spoken_time::PARAMETER
            && self
                .grammars("")
                .iter()
                .any(|grammar| grammar.phrases.iter().any(has_parts))
    }

    fn read_when(&self, text: &str, missing: &MissingValue, world: &dyn World) -> Option<Reading> {
        let known = missing.call.args.as_object()?;
        self.grammars(&missing.language).iter().find_map(|grammar| {
            let args = Matcher::new(grammar, text, world)?.answer_when(known)?;
            let call = Call::new(&missing.call.tool, args);
            (world.fit(&call) != Fit::Refused).then_some(Reading::Value(call))
        })
    }
}

/// The value that the utterance sounds just like, as "to minutes" does.
fn misheard_answer(
    grammar: &Grammar,
    matcher: &Matcher<'_>,
    kind: &Kind,
    world: &dyn World,
) -> Option<Value> {
    let respelt = matcher.respell_answer(kind)?;
    respelt
        .certainty
        .filter(|certainty| *certainty == Certainty::Sure)?;
    Matcher::new(grammar, &respelt.text, world)?.answer(kind, &[])
}

fn wording(grammars: &[Arc<Grammar>], key: &str) -> Option<String> {
    grammars
        .iter()
        .find_map(|grammar| grammar.questions.get(key))
        .cloned()
}

fn question_by_kind(grammars: &[Arc<Grammar>], missing: &MissingValue, schema: &Value) -> String {
    let parameter = &missing.parameter;
    let choices = schema["enum"]
        .as_array()
        .filter(|choices| choices.len() <= CHOICES_NAMED);
    let is_switch = schema["type"] == "boolean";
    let key = match grammars[0].default_kind(parameter, schema) {
        _ if choices.is_some() => "choice",
        _ if is_switch => "switch",
        Kind::Duration => "duration",
        Kind::Number if parameter.ends_with('s') => "count",
        _ => "other",
    };
    let name = if is_switch && parameter == "on" {
        &missing.call.tool
    } else {
        parameter
    };
    let name = summary(&name.replace('_', " "), 60);
    let choices = listed(
        choices.map_or(&[], Vec::as_slice),
        &wording(grammars, "or").unwrap_or_default(),
    );
    let question = wording(grammars, key).unwrap_or_default();
    capitalised(
        &question
            .replace("{name}", &name)
            .replace("{choices}", &choices),
    )
}

/// The words that may follow a number: those of the parameter's name, and those that follow its
/// slot in the tool's phrases, as "cups" does in "brew {count} cups".
fn units(grammar: &Grammar, missing: &MissingValue) -> Vec<String> {
    let mut units = grammar.speller.spell(&missing.parameter);
    let slot = format!("{{{}}}", missing.parameter);
    let phrases = grammar
        .listing
        .iter()
        .filter(|phrase| phrase.tools.contains(&missing.call.tool));
    for template in phrases.flat_map(|phrase| &phrase.templates) {
        let after_slot = template.split_once(&slot).map_or("", |(_, rest)| rest);
        let words = after_slot.split(['<', '{', '|']).next().unwrap_or_default();
        units.extend(grammar.speller.spell(words).into_iter().next());
    }
    units
}

fn schema_of(missing: &MissingValue, registry: &Registry) -> Value {
    let entry = registry.get(&missing.call.tool);
    entry
        .map(|entry| entry.tool.parameters["properties"][&missing.parameter].clone())
        .unwrap_or_default()
}

/// What the phrases of this tool take for the parameter, or else what its schema suggests.
fn kinds(grammar: &Grammar, missing: &MissingValue, schema: &Value) -> Vec<Kind> {
    let phrases = grammar
        .phrases
        .iter()
        .filter(|phrase| phrase.calls[0].tool == missing.call.tool);
    let mut kinds = Vec::new();
    for (slot, kind) in phrases.flat_map(|phrase| &phrase.slots) {
        // Only the words of a phrase can make a number negative.
        let is_negative = matches!(kind, Kind::Negative | Kind::NegativeDuration);
        if slot.parameter == missing.parameter && !is_negative && !kinds.contains(kind) {
            kinds.push(kind.clone());
        }
    }
    if kinds.is_empty() {
        kinds.push(grammar.default_kind(&missing.parameter, schema));
    }
    kinds
}

/// "red, green or dark blue"
fn listed(choices: &[Value], or: &str) -> String {
    let spoken = |choice: &Value| {
        choice
            .as_str()
            .map_or_else(|| choice.to_string(), |word| word.replace('_', " "))
    };
    let words: Vec<_> = choices.iter().map(spoken).collect();
    match words.as_slice() {
        [earlier @ .., last] if !earlier.is_empty() => {
            format!("{} {or} {last}", earlier.join(", "))
        }
        _ => words.concat(),
    }
}
