//! Respells an utterance as the phrase that it sounds most like, and judges how near that is.
//!
//! The respelt text goes through the exact matcher, so that all its rules hold for a guess too.

mod heard;
mod search;

use heard::{Heard, alike, swallowed};
use search::{Path, Search, Step, Taken};

use super::Matcher;
use crate::executor::phrases::guess::Certainty;
use crate::executor::phrases::kinds::Kind;
use crate::executor::phrases::vocabulary::{Role, Spoken};
use crate::language::has_sounds;

/// A longer utterance is hardly ever a phrase, and would take long to compare.
const MAX_SOUNDS: usize = 160;

/// In sounds. So many that match make up for one word that does not.
const LONG_PHRASE: usize = 28;

/// In sounds.
const LITTLE_WORD: usize = 2;

/// So few words give whisper no context, and may come out as anything.
pub const SHORT: usize = 5;

/// What it may cost to take several known words for one, as "on do" for "undo".
const JOINED_WORDS: f32 = 0.6;

/// Another meaning must cost at least this much more.
const CLEAR_LEAD: f32 = 0.3;

/// How far from a phrase the search still looks.
#[derive(Clone, Copy)]
pub enum Reach {
    /// As far as a guess may go.
    Near,
    /// Far enough to tell what a garbled utterance is about.
    Far,
}

impl Reach {
    fn is_strict(self, words: usize) -> bool {
        matches!(self, Self::Near) || words > SHORT
    }

    /// What a path may have cost after `covered` of `all` sounds.
    fn allowance(self, covered: usize, all: usize) -> f32 {
        let (head_start, for_each) = match self {
            Self::Near => (2.4, 0.28),
            Self::Far => (3.4, 0.38),
        };
        (head_start + for_each * covered as f32).min(1.2 + (for_each + 0.05) * all as f32)
    }
}

pub struct Respelling {
    pub text: String,
    /// The index of its last phrase in the grammar.
    pub phrase: usize,
    /// `None` if it is too far off to be offered.
    pub certainty: Option<Certainty>,
    /// From 0 to 1, which is for the same sounds.
    pub closeness: f32,
    /// The words that slots of free text took.
    pub free_text: Vec<String>,
}

impl Matcher<'_> {
    pub fn respell(&self, reach: Reach) -> Option<Respelling> {
        self.respelt(reach, Search::commands)
    }

    /// The commands without free text that it sounds most like, however far off they are.
    pub fn sound_alikes(&self, most: usize) -> Vec<String> {
        let mut search = Search::new(self, Reach::Far);
        if !(1..=MAX_SOUNDS).contains(&search.heard.sounds.len()) {
            return Vec::new();
        }
        let paths = search.alternatives();
        let readings = paths.into_iter().map(|path| search.steps_of(path));
        readings
            .filter(|steps| {
                !steps
                    .iter()
                    .any(|step| matches!(step.taken, Taken::FreeText))
            })
            .map(|steps| self.text_of(&steps, &search.heard))
            .take(most)
            .collect()
    }

    pub fn respell_answer(&self, kind: &Kind) -> Option<Respelling> {
        self.respelt(Reach::Near, |search| search.answer(kind))
    }

    fn respelt<'a>(
        &'a self,
        reach: Reach,
        find: impl FnOnce(&mut Search<'a>) -> Option<Path>,
    ) -> Option<Respelling> {
        let mut search = Search::new(self, reach);
        if !(1..=MAX_SOUNDS).contains(&search.heard.sounds.len()) {
            return None;
        }
        let path = find(&mut search)?;
        let steps = search.steps_of(path);
        let cost: f32 = steps.iter().map(|step| step.cost).sum();
        let evidence: usize = steps.iter().map(|step| self.evidence(step)).sum();
        let overall = certainty(cost, evidence as f32);
        let has_rival = path.lead < CLEAR_LEAD && cost > 0.0;
        let limits = steps
            .iter()
            .map(|step| self.limit(step, &search.heard, evidence));
        let certainty = limits
            .chain([overall])
            .chain(
                self.has_unanchored_text(&steps, &search.heard)
                    .then_some(None),
            )
            .chain(
                self.is_by_letters_alone(&steps, path.phrase, evidence)
                    .then_some(Some(Certainty::Close)),
            )
            .chain(has_rival.then_some(Some(Certainty::Close)))
            .min()?;
        Some(Respelling {
            text: self.text_of(&steps, &search.heard),
            free_text: steps
                .iter()
                .filter(|step| matches!(step.taken, Taken::FreeText))
                .flat_map(|step| self.words[search.heard.words_in(&step.sounds)].to_vec())
                .collect(),
            phrase: path.phrase,
            certainty,
            closeness: (1.0 - cost / evidence.max(1) as f32).max(0.0),
        })
    }

    /// With no rules for its sounds and no examples of other talk, a language has too little to tell
    /// a misheard word from another one: "lance l'aspirateur" is no "lance le navigateur".
    fn is_by_letters_alone(&self, steps: &[Step], phrase: usize, evidence: usize) -> bool {
        let grammar = self.grammar;
        let replaces_a_word = |step: &Step| match step.taken {
            Taken::Word(word) => step.cost > 0.0 && swallowed(&grammar.words()[word]).is_none(),
            Taken::ValueWord(_) | Taken::App(_) => step.cost > 0.0,
            _ => false,
        };
        let is_shipped = grammar.phrases[phrase].listed >= grammar.users_phrases;
        is_shipped
            && !has_sounds(&grammar.language)
            && evidence < LONG_PHRASE
            && steps.iter().any(replaces_a_word)
    }

    /// How many sounds speak for the phrase. Free text and politeness would fit any other too.
    fn evidence(&self, step: &Step) -> usize {
        match step.taken {
            Taken::Word(_) | Taken::ValueWord(_) | Taken::App(_) | Taken::Value => {
                step.sounds.len()
            }
            Taken::FreeText | Taken::Frame | Taken::Stray => 0,
        }
    }

    /// The most that one step allows, however well the rest fits.
    fn limit(&self, step: &Step, heard: &Heard<'_>, evidence: usize) -> Option<Certainty> {
        let replaced = &heard.words[heard.words_in(&step.sounds)];
        let has = |role: Role| replaced.iter().any(|word| word.role == role);
        let is_short = evidence < LONG_PHRASE;
        match step.taken {
            _ if step.cost == 0.0 => Some(Certainty::Sure),
            // "Add five minutes to the timer" is no "add five minutes timer".
            Taken::Stray if has(Role::Slight) && is_short => Some(Certainty::Close),
            Taken::Stray if has(Role::Slight) || has(Role::Article) => Some(Certainty::Sure),
            // The word may well be what matters most, as in "mute the call".
            Taken::Stray => None,
            _ if has(Role::Negation) => None,
            Taken::Word(_) if has(Role::Hedge) || has(Role::Number) => None,
            Taken::ValueWord(_) if has(Role::Hedge) && is_short => None,
            Taken::Word(word) | Taken::ValueWord(word) => {
                let word = &self.grammar.words()[word];
                let is_alike = step.cost <= alike(word);
                if is_short && self.replaces_known_words(replaced, word, step.cost) {
                    Some(Certainty::Close)
                } else if is_alike || swallowed(word).is_some() {
                    Some(Certainty::Sure)
                } else {
                    // In a short phrase it is another word: "weather" is no "weekday".
                    (!is_short).then_some(Certainty::Close)
                }
            }
            _ => Some(Certainty::Sure),
        }
    }

    /// Words that the phrases know were most likely said: "more" is no "our", and "time off" no
    /// "timer".
    fn replaces_known_words(&self, replaced: &[Spoken], word: &Spoken, cost: f32) -> bool {
        let is_known = |heard: &Spoken| {
            heard.role != Role::Article && self.grammar.vocabulary.contains_key(&heard.text)
        };
        let is_doubtful = match replaced {
            [] => false,
            [_] => word.sounds.len() <= LITTLE_WORD && word.role != Role::Number,
            _ => cost > JOINED_WORDS,
        };
        is_doubtful && replaced.iter().all(is_known)
    }

    /// Any words would do for free text, so those around it must have been heard as they are.
    fn has_unanchored_text(&self, steps: &[Step], heard: &Heard<'_>) -> bool {
        let is_unheard_article = |step: &&Step| {
            let is_article = |word: usize| self.grammar.words()[word].role == Role::Article;
            step.sounds.is_empty() && matches!(step.taken, Taken::Word(word) if is_article(word))
        };
        // "The search took long" is no search.
        let has_free_text = steps
            .iter()
            .any(|step| matches!(step.taken, Taken::FreeText));
        // The "4" of "a timer for 4 pm" is no "for".
        let is_doubtful = |step: &Step| {
            let replaced = &heard.words[heard.words_in(&step.sounds)];
            let is_word = matches!(step.taken, Taken::Word(_) | Taken::Stray);
            is_word && replaced.iter().all(|word| word.role == Role::Number)
        };
        (0..steps.len())
            .filter(|&at| matches!(steps[at].taken, Taken::FreeText))
            .filter_map(|at| steps[..at].iter().rfind(|step| !is_unheard_article(step)))
            .any(is_doubtful)
            || (has_free_text && matches!(steps[0].taken, Taken::Stray))
            || steps.windows(2).any(|pair| {
                matches!(
                    (&pair[0].taken, &pair[1].taken),
                    (Taken::FreeText, Taken::Stray)
                )
            })
    }

    fn text_of(&self, steps: &[Step], heard: &Heard<'_>) -> String {
        let mut text = String::new();
        for step in steps {
            let words = heard.words_in(&step.sounds);
            let part = match &step.taken {
                Taken::Word(word) | Taken::ValueWord(word) => &self.grammar.words()[*word].text,
                Taken::App(app) => &app.text,
                Taken::Stray => continue,
                Taken::Value | Taken::FreeText | Taken::Frame => {
                    self.original(words.start, words.end)
                }
            };
            if !text.is_empty() {
                text.push(' ');
            }
            text.push_str(part);
        }
        if self.text.contains('?') {
            text.push('?');
        }
        text
    }
}

/// Two words differ in a sound or two by chance, and two long sentences never do. So what may be
/// misheard grows faster than the length, up to a share of it.
fn certainty(cost: f32, sounds: f32) -> Option<Certainty> {
    let sure = (0.05 * sounds + 0.0035 * sounds * sounds).min(0.22 * sounds);
    if cost <= sure {
        Some(Certainty::Sure)
    } else {
        (cost <= sure + 0.06 * sounds).then_some(Certainty::Close)
    }
}
