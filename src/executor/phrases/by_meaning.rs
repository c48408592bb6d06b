//! Finds the intent whose examples an utterance is nearest to, and judges how sure that is.
//!
//! An embedding tells the topic well, and hardly tells "up" from "down" or "do" from "don't". So
//! the words have a veto.

use std::ops::Range;

use stt_protocol::{Match, MatchedBy};

use super::book::Matched;
use super::grammar::Grammar;
use super::guess::{Certainty, Guess};
use super::intents::{Intent, Origin};
use super::matcher::{Fit, Found, Matcher, WordSet, World, set_of};
use super::template::Template;
use super::vocabulary::Role;
use crate::call::Call;
use crate::executor::embedder::Embedder;

/// A longer utterance says more than any one command does.
const MAX_WORDS: usize = 24;

/// A word that no example of the tool has may be what matters most, as in "mute the call".
const UNKNOWN_WORD: f32 = 0.02;

/// From this score on, one such word is taken to be harmless.
const VERY_NEAR: f32 = 0.76;

/// What an intent must reach.
struct Bar {
    score: f32,
    /// Over the sentences that only resemble commands.
    lead_over_unrelated: f32,
    /// Over every intent with other calls.
    lead_over_rivals: f32,
}

const SURE: Bar = Bar {
    score: 0.62,
    lead_over_unrelated: 0.06,
    lead_over_rivals: 0.02,
};

const CLOSE: Bar = Bar {
    score: 0.52,
    lead_over_unrelated: 0.02,
    lead_over_rivals: 0.0,
};

pub enum Verdict {
    Command(Guess),
    /// It is near a sentence that only resembles a command.
    SomethingElse,
    Unknown,
}

pub struct Judge<'a> {
    pub grammar: &'a Grammar,
    pub matcher: &'a Matcher<'a>,
    pub world: &'a dyn World,
    pub embedder: &'a Embedder,
    pub has_question_mark: bool,
}

/// An intent that the words allow.
struct Candidate<'a> {
    intent: &'a Intent,
    calls: Vec<Call>,
    found: Found,
    /// The words that neither a value nor the intent's `despite` accounts for.
    loose: WordSet,
    unknown_words: u32,
    nearness: Nearness,
    score: f32,
}

#[derive(Clone, Copy)]
struct Nearness {
    /// The index of the nearest example.
    example: usize,
    nearest: f32,
    /// Takes the runner-up in too, since one example can be near by chance.
    overall: f32,
}

impl<'a> Judge<'a> {
    pub fn verdict(&self) -> Verdict {
        let core = self.matcher.core();
        let is_short = (1..=MAX_WORDS).contains(&core.len());
        let Some(closeness) = is_short.then(|| self.compare(&core)).flatten() else {
            return Verdict::Unknown;
        };
        match self.guess(&core, &closeness) {
            Some(guess) => Verdict::Command(guess),
            None if self.unrelated(&closeness) >= CLOSE.score => Verdict::SomethingElse,
            None => Verdict::Unknown,
        }
    }

    fn guess(&self, core: &Range<usize>, closeness: &[f32]) -> Option<Guess> {
        let intents = &self.grammar.intents.all;
        let mut candidates: Vec<_> = intents
            .iter()
            .filter_map(|intent| self.candidate(intent, core, closeness))
            .collect();
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let best = candidates.first()?;
        let rival = candidates.iter().find(|other| other.calls != best.calls);
        let lead_over_rivals = best.score - rival.map_or(0.0, |rival| rival.score);
        let lead_over_unrelated = best.nearness.overall - self.unrelated(closeness);
        let like = &self.grammar.intents.examples[best.nearness.example];
        tracing::debug!(
            "nearest in meaning at {:.2}, {lead_over_unrelated:.2} before no command, \
             {lead_over_rivals:.2} before another",
            best.score
        );
        let clears = |bar: &Bar| {
            best.score >= bar.score
                && lead_over_unrelated >= bar.lead_over_unrelated
                && lead_over_rivals >= bar.lead_over_rivals
        };
        let by_score = if clears(&SURE) {
            Certainty::Sure
        } else {
            clears(&CLOSE).then_some(Certainty::Close)?
        };
        let limit = self.limit(best, core)?;
        self.is_one_command(best, core).then(|| Guess {
            matched: Matched {
                calls: best.calls.clone(),
                language: self.grammar.language.clone(),
            },
            certainty: by_score.min(limit),
            wording: self.wording(best),
            how: Match::new(
                MatchedBy::Meaning,
                best.nearness.nearest,
                Some(like.clone()),
            ),
            may_be_confirmed: limit == Certainty::Sure,
            has_free_text: false,
        })
    }

    /// How close these words are to each example.
    fn compare(&self, words: &Range<usize>) -> Option<Vec<f32>> {
        let examples = &self.grammar.intents.examples;
        let examples: Vec<_> = examples.iter().map(String::as_str).collect();
        if examples.is_empty() {
            return None;
        }
        let text = self.matcher.words()[words.clone()].join(" ");
        self.embedder
            .compare(&self.grammar.written(&text), &examples)
    }

    fn unrelated(&self, closeness: &[f32]) -> f32 {
        let intents = self.grammar.intents.all.iter();
        intents
            .filter(|intent| intent.calls.is_empty())
            .filter_map(|intent| nearness(intent, closeness))
            .fold(0.0, |most, nearness| nearness.overall.max(most))
    }

    fn candidate(
        &self,
        intent: &'a Intent,
        core: &Range<usize>,
        closeness: &[f32],
    ) -> Option<Candidate<'a>> {
        let tool = &intent.calls.first()?.tool;
        let nearness = nearness(intent, closeness).filter(|it| it.overall >= CLOSE.score - 0.1)?;
        let found = self.matcher.values(&intent.values)?;
        let excused = self.words_of(intent.despite.as_ref());
        let loose = set_of(core.clone()) & !found.words() & !excused;
        let lacks_its_words = intent
            .needs
            .iter()
            .any(|needed| self.words_of(Some(needed)) == 0);
        // A number that has no place would be lost without a word.
        if lacks_its_words
            || self.occurs(intent.unless.as_ref(), loose)
            || self.words_with(Role::Number) & loose != 0
        {
            return None;
        }
        let with_values = |call: &stt_common::config::PhraseCall| {
            let args = call.args.clone().into_iter().chain(found.args.clone());
            Call::new(&call.tool, args.collect())
        };
        let calls: Vec<_> = intent.calls.iter().map(with_values).collect();
        // One question is enough: 'Did you mean "open"?' would lead to another.
        let must_be_whole = intent.origin == Origin::Shipped { always_asks: true };
        let is_unfit = |call: &Call| match self.world.fit(call) {
            Fit::Complete => false,
            Fit::Incomplete => must_be_whole,
            Fit::Refused => true,
        };
        if calls.iter().any(is_unfit) {
            return None;
        }
        let unknown_words = (self.unknown_words(intent, tool) & loose).count_ones();
        Some(Candidate {
            score: nearness.overall - UNKNOWN_WORD * unknown_words as f32,
            unknown_words,
            intent,
            calls,
            found,
            loose,
            nearness,
        })
    }

    /// Those that neither the tool's examples nor the intent's templates have, and that say much.
    fn unknown_words(&self, intent: &Intent, tool: &str) -> WordSet {
        let intents = &self.grammar.intents;
        let is_new = |word: &str| {
            !intents.words[tool].contains(word) && !self.grammar.reserved.contains(word)
        };
        let templates = intent.needs.iter().chain(&intents.says_little);
        templates.fold(self.words_where(is_new), |words, template| {
            words & !self.words_of(Some(template))
        })
    }

    /// The most that the words allow, however near the meaning is.
    fn limit(&self, best: &Candidate<'_>, core: &Range<usize>) -> Option<Certainty> {
        let negations = self.words_with(Role::Negation) & best.loose;
        if !best.calls.iter().any(|call| self.world.mutates(call)) {
            // "Don't tell me the time" forbids, and "I don't know the time" does not.
            let forbids = negations & set_of(core.start..core.end.min(core.start + 2)) != 0;
            return (!forbids).then_some(Certainty::Sure);
        }
        let intents = &self.grammar.intents;
        let is_request = self.matcher.is_request();
        let opens_question = intents.opens_question.iter().any(|rule| {
            let mut stretches = self.matcher.stretches(rule).into_iter();
            stretches.any(|words| words.start == core.start && set_of(words) & best.loose != 0)
        });
        if negations != 0
            || (opens_question && !is_request)
            || self.occurs(intents.is_no_order.as_ref(), best.loose)
        {
            return None;
        }
        let must_ask = best.intent.origin != Origin::Shipped { always_asks: false };
        let may_mean_more = best.unknown_words > u32::from(best.score >= VERY_NEAR);
        let may_be_question = self.has_question_mark && !self.has_request();
        Some(if must_ask || may_mean_more || may_be_question {
            Certainty::Close
        } else {
            Certainty::Sure
        })
    }

    /// Also in a later clause, as in "That's loud, could you turn it down?"
    fn has_request(&self) -> bool {
        self.matcher.is_request() || self.words_of(Some(&self.grammar.request)) != 0
    }

    /// Half of "turn it down and call Mum" must not pass for all of it.
    fn is_one_command(&self, best: &Candidate<'_>, core: &Range<usize>) -> bool {
        let is_on_topic = |part: Range<usize>| {
            let Some(closeness) = self.compare(&part) else {
                return false;
            };
            let intents = self.grammar.intents.all.iter();
            let nearest = intents
                .filter_map(|intent| Some((intent, nearness(intent, &closeness)?.overall)))
                .max_by(|(_, a), (_, b)| a.total_cmp(b));
            let call = nearest.and_then(|(intent, _)| intent.calls.first());
            part.is_empty() || call.is_some_and(|call| call.tool == best.calls[0].tool)
        };
        let mut joiners = self.matcher.stretches(&self.grammar.joiner).into_iter();
        let joiner = joiners.find(|words| set_of(words.clone()) & best.loose != 0);
        joiner.is_none_or(|joiner| {
            is_on_topic(core.start..joiner.start.max(core.start))
                && is_on_topic(joiner.end.min(core.end)..core.end)
        })
    }

    fn wording(&self, best: &Candidate<'_>) -> String {
        let values: Vec<_> = best
            .found
            .spans
            .iter()
            .map(|span| self.matcher.said(span))
            .collect();
        let wording = &best.intent.wording;
        match best.intent.origin {
            _ if values.is_empty() => wording.clone(),
            Origin::Shipped { .. } => format!("{wording} {}", values.join(" ")),
            Origin::User => format!("{wording}: {}", values.join(", ")),
        }
    }

    /// Whether the template matches anywhere, with one of these words.
    fn occurs(&self, template: Option<&Template>, among: WordSet) -> bool {
        self.words_of(template) & among != 0
    }

    fn words_of(&self, template: Option<&Template>) -> WordSet {
        let stretches = template
            .iter()
            .flat_map(|template| self.matcher.stretches(template));
        stretches.fold(0, |words, stretch| words | set_of(stretch))
    }

    fn words_with(&self, role: Role) -> WordSet {
        let Grammar {
            pronouncer,
            counting,
            ..
        } = self.grammar;
        self.words_where(|word| pronouncer.role(word, counting) == role)
    }

    fn words_where(&self, holds: impl Fn(&str) -> bool) -> WordSet {
        let words = self.matcher.words().iter().enumerate();
        words
            .filter(|(_, word)| holds(word))
            .map(|(at, _)| set_of(at..at + 1))
            .sum()
    }
}

fn nearness(intent: &Intent, closeness: &[f32]) -> Option<Nearness> {
    let mut examples: Vec<_> = intent.examples.clone().collect();
    examples.sort_by(|&a, &b| closeness[b].total_cmp(&closeness[a]));
    let &example = examples.first()?;
    let nearest = closeness[example];
    let second = examples.get(1).map_or(nearest, |&second| closeness[second]);
    Some(Nearness {
        example,
        nearest,
        overall: 0.75 * nearest + 0.25 * second,
    })
}
