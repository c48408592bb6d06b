//! What an utterance may mean when no phrase matches it letter for letter.

use stt_protocol::{Match, MatchedBy};

use super::by_meaning::{Judge, Verdict};
use super::clauses::command_clause;
use super::grammar::Grammar;
use super::matcher::{Matcher, Reach, World};
use super::{Matched, Phrasebook};
use crate::executor::embedder::Embedder;
use crate::gate::registry::Registry;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Worth a "Did you mean ...?"
    Close,
    Sure,
}

pub struct Guess {
    pub matched: Matched,
    pub certainty: Certainty,
    /// The command, as a question names it.
    pub wording: String,
    pub how: Match,
    /// Whether a second, agreeing guess could make it sure.
    pub(super) may_be_confirmed: bool,
    pub(super) has_free_text: bool,
}

impl Phrasebook {
    /// It blocks for some milliseconds, or until the embedding model has loaded.
    pub fn guess(
        &self,
        text: &str,
        language: &str,
        registry: &Registry,
        embedder: &Embedder,
    ) -> Option<Guess> {
        let world = self.world(registry);
        let guesses = self.spoken_grammars(language).into_iter();
        guesses
            .filter_map(|grammar| {
                Guesser {
                    grammar: &grammar,
                    world: &world,
                    embedder,
                }
                .guess(text)
            })
            .reduce(surer)
    }

    /// The sentences that `guess` compares an utterance to.
    pub fn examples(&self) -> Vec<String> {
        let grammars = self.spoken_grammars("");
        let examples = grammars
            .iter()
            .flat_map(|grammar| &grammar.intents.examples);
        examples.cloned().collect()
    }
}

struct Guesser<'a> {
    grammar: &'a Grammar,
    world: &'a dyn World,
    embedder: &'a Embedder,
}

impl Guesser<'_> {
    /// The clause with the command goes first, since a reason beside it blurs its meaning.
    fn guess(&self, text: &str) -> Option<Guess> {
        let matcher = Matcher::new(self.grammar, text, self.world)?;
        let from_clause = command_clause(self.grammar, &matcher).and_then(|clause| {
            let matcher = Matcher::new(self.grammar, clause, self.world)?;
            // A note would lose the rest of the sentence.
            self.guess_whole(&matcher, clause)
                .filter(|guess| !guess.has_free_text)
        });
        if from_clause.as_ref().is_some_and(Guess::is_sure) {
            return from_clause;
        }
        from_clause
            .into_iter()
            .chain(self.guess_whole(&matcher, text))
            .reduce(surer)
    }

    fn guess_whole(&self, matcher: &Matcher<'_>, text: &str) -> Option<Guess> {
        let by_sound = by_sound(self.grammar, matcher, self.world);
        if by_sound.as_ref().is_some_and(Guess::is_sure) {
            return by_sound;
        }
        let judge = Judge {
            grammar: self.grammar,
            matcher,
            world: self.world,
            embedder: self.embedder,
            has_question_mark: text.contains('?'),
        };
        match (by_sound, judge.verdict()) {
            (Some(mut sound), Verdict::Command(meaning))
                if meaning.may_be_confirmed && sound.matched.calls == meaning.matched.calls =>
            {
                sound.certainty = Certainty::Sure;
                Some(sound)
            }
            (_, Verdict::Command(meaning)) => Some(meaning),
            (_, Verdict::SomethingElse) => None,
            (sound, Verdict::Unknown) => sound,
        }
    }
}

impl Guess {
    fn is_sure(&self) -> bool {
        self.certainty == Certainty::Sure
    }
}

fn surer(first: Guess, second: Guess) -> Guess {
    if second.certainty > first.certainty {
        second
    } else {
        first
    }
}

fn by_sound(grammar: &Grammar, matcher: &Matcher<'_>, world: &dyn World) -> Option<Guess> {
    // A sign has no sound, so passing over it would cost nothing, and -10 would become 10.
    if matcher
        .words()
        .iter()
        .any(|word| ["-", "−", "."].contains(&word.as_str()))
    {
        return None;
    }
    let respelt = matcher.respell(Reach::Near)?;
    tracing::debug!(certainty = ?respelt.certainty, "nearest in sound at {:.2}", respelt.closeness);
    let certainty = respelt.certainty?;
    let exact = Matcher::new(grammar, &respelt.text, world)?;
    // A doubtful reading that also lacks its value is more likely another sentence.
    let incomplete = || {
        exact
            .commands(true)
            .filter(|_| certainty == Certainty::Sure)
    };
    let calls = exact.commands(false).or_else(incomplete)?;
    let is_delicate =
        respelt.closeness < 1.0 && calls.iter().any(|call| world.needs_exact_words(call));
    let certainty = if is_delicate {
        Certainty::Close
    } else {
        certainty
    };
    let like = grammar.written(respelt.text.trim_end_matches('?'));
    // A template allows sentences that nobody would say, and its example reads better.
    let phrase = &grammar.phrases[respelt.phrase];
    let example = grammar.listing[phrase.listed].examples.first();
    let says_all = phrase.slots.is_empty() && phrase.calls.len() == calls.len();
    let wording = example.filter(|_| says_all).unwrap_or(&like).clone();
    Some(Guess {
        matched: Matched {
            calls,
            language: grammar.language.clone(),
        },
        certainty,
        how: Match::new(MatchedBy::Sound, respelt.closeness, Some(like)),
        wording,
        may_be_confirmed: true,
        has_free_text: !respelt.free_text.is_empty(),
    })
}
