//! What to tell whisper when a transcript is nearly a command, and whether to believe the result.

use stt_common::text::capitalised;

use super::grammar::{Compiled, Grammar};
use super::guess::Certainty;
use super::kinds::Kind;
use super::matcher::{Matcher, Reach, SHORT, World};
use super::vocabulary::Role;
use super::{Phrasebook, samples};
use crate::gate::registry::Registry;
use crate::hearing::Advice;
use crate::language::sounds::unlikeness;
use crate::language::{is_stop, yes_or_no};

/// Each takes whisper a few tokens' time.
const CHOICES: usize = 4;

/// From this closeness on, a transcript differs from a phrase in little but its spelling.
const ONLY_SPELLING: f32 = 0.99;

/// Below this closeness, a second pass would only keep a request for the LLM waiting.
const NEARLY_A_PHRASE: f32 = 0.68;

/// How unlike the two readings of one utterance may sound.
const SAME_UTTERANCE: f32 = 0.45;

/// The same for a short one, where chance likeness is common.
const SAME_WORDS: f32 = 0.33;

/// The applications that a prompt names.
const APPS_NAMED: usize = 8;

impl Phrasebook {
    /// How to listen again. `None` if `heard` is understood as it is, or is nothing like a command. `names` are those of
    /// things that are there now, such as timers.
    pub fn advise(
        &self,
        heard: &str,
        language: &str,
        registry: &Registry,
        names: &[String],
    ) -> Option<Advice> {
        let is_understood = self.find(heard, language, registry).is_some()
            || !self.remarks(heard, registry).is_empty()
            || is_stop(heard)
            || yes_or_no(heard) == Some(true);
        if is_understood {
            return None;
        }
        let world = self.world(registry);
        let grammar = self.spoken_grammars(language).remove(0);
        let matcher =
            Matcher::new(&grammar, heard, &world).filter(|_| grammar.language == language)?;
        let near = matcher.respell(Reach::Far)?;
        if near.certainty == Some(Certainty::Sure) && near.closeness >= ONLY_SPELLING {
            return None;
        }
        if matcher.words().len() <= SHORT {
            return choices(&matcher, &grammar, &world).map(Advice::Choices);
        }
        if near.closeness < NEARLY_A_PHRASE {
            return None;
        }
        let phrase = &grammar.phrases[near.phrase];
        let sentences = if phrase.listed < grammar.users_phrases {
            samples::sentences(phrase, &grammar)
        } else {
            grammar.listing[phrase.listed].examples.clone()
        };
        let mut parts = Vec::from_iter(names_for(phrase, &grammar, heard, &world, names));
        parts.extend(sentences.iter().map(|sentence| capitalised(sentence)));
        Some(Advice::Prompt(parts.join(". ") + "."))
    }

    /// Whether `steered` is a command, and a better reading of the sounds that gave `plain`.
    pub fn prefers(&self, steered: &str, plain: &str, language: &str, registry: &Registry) -> bool {
        let world = self.world(registry);
        let grammar = self.spoken_grammars(language).remove(0);
        let (Some(new), Some(old)) = (
            Matcher::new(&grammar, steered, &world),
            Matcher::new(&grammar, plain, &world),
        ) else {
            return false;
        };
        let Some(reading) = new.respell(Reach::Near).filter(|it| it.certainty.is_some()) else {
            return false;
        };
        let is_nearer = old.respell(Reach::Near).is_none_or(|earlier| {
            (reading.certainty, reading.closeness) > (earlier.certainty, earlier.closeness)
        });
        let keeps_free_text = reading
            .free_text
            .iter()
            .all(|word| old.words().contains(word));
        let loses = |role: Role| {
            let has_role =
                |word: &&String| grammar.pronouncer.role(word, &grammar.counting) == role;
            old.words()
                .iter()
                .filter(has_role)
                .any(|word| !new.words().contains(word))
        };
        is_nearer
            && apart(&new, &old, &grammar) <= SAME_UTTERANCE
            && !loses(Role::Negation)
            && keeps_free_text
    }
}

/// How unlike two utterances sound.
fn apart(a: &Matcher<'_>, b: &Matcher<'_>, grammar: &Grammar) -> f32 {
    let sounds = |matcher: &Matcher<'_>| -> Vec<_> {
        let spoken = |word: &String| grammar.pronouncer.spoken(word, &grammar.counting).sounds;
        matcher.words().iter().flat_map(spoken).collect()
    };
    unlikeness(&sounds(a), &sounds(b))
}

/// The names that the phrase's slots may take, as one list.
fn names_for(
    phrase: &Compiled,
    grammar: &Grammar,
    heard: &str,
    world: &dyn World,
    names: &[String],
) -> Option<String> {
    let takes = |wanted: Kind| phrase.slots.iter().any(|(_, kind)| *kind == wanted);
    let names = if takes(Kind::App) {
        nearest_apps(grammar, heard, world)
    } else {
        takes(Kind::Name).then(|| names.to_vec())?
    };
    (!names.is_empty()).then(|| names.join(", "))
}

fn nearest_apps(grammar: &Grammar, heard: &str, world: &dyn World) -> Vec<String> {
    let sounds = grammar.pronouncer.sounds;
    let heard = sounds.of_text(heard);
    let rated = |name: String| (unlikeness(&sounds.of_text(&name), &heard), name);
    let mut apps: Vec<_> = world.app_names().into_iter().map(rated).collect();
    apps.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    apps.into_iter()
        .take(APPS_NAMED)
        .map(|(_, name)| name)
        .collect()
}

/// The whole commands that a short utterance may be, written as whisper would.
fn choices(matcher: &Matcher<'_>, grammar: &Grammar, world: &dyn World) -> Option<Vec<String>> {
    let is_negation =
        |word: &String| grammar.pronouncer.role(word, &grammar.counting) == Role::Negation;
    if matcher.words().iter().any(is_negation) {
        return None;
    }
    let is_command = |text: &String| {
        Matcher::new(grammar, text, world).is_some_and(|exact| {
            apart(&exact, matcher, grammar) <= SAME_WORDS && exact.commands(false).is_some()
        })
    };
    let written = |text: String| {
        let sentence = capitalised(&grammar.written(text.trim_end_matches('?')));
        sentence + if text.ends_with('?') { "?" } else { "." }
    };
    let alikes = matcher.sound_alikes(2 * CHOICES).into_iter();
    let choices: Vec<_> = alikes
        .filter(is_command)
        .take(CHOICES)
        .map(written)
        .collect();
    (!choices.is_empty()).then_some(choices)
}
