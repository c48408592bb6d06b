//! Spots the wake phrase. Whisper sees only the opening of each utterance, and its words never
//! leave this module.

mod phrase;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, OptionFuture};
pub use phrase::Phrase;
use phrase::{Found, Likeness};
use tokio::sync::mpsc;

use super::piece::Piece;
use super::recogniser::Recogniser;
use crate::audio::own_voice::{Canceller, OwnVoice};
use crate::audio::voice::{Detector, Endpointer};
use crate::audio::{RATE, microphone, samples_in};
use crate::language::is_stop;
use crate::turn::{Opening, Overheard, Wake};

/// Speech after this much quiet is a new utterance.
const GAP: Duration = Duration::from_millis(320);

/// Speech this many times louder than the sound it breaks into, such as a radio, is also a new
/// utterance.
const LOUDER_FACTOR: f32 = 2.0;

/// The detector notices speech late, so an utterance starts this many samples earlier.
const LEAD: usize = samples_in(Duration::from_millis(450));

/// The samples of speech that are decoded: a fixed part, and a part for each letter of the phrase.
const OPENING_BASE: usize = samples_in(Duration::from_millis(700));
const OPENING_PER_LETTER: usize = samples_in(Duration::from_millis(70));

/// When an opening held almost no words, the next one starts this many samples before its end.
const OVERLAP: u64 = RATE as u64 * 9 / 10;

/// A phrase of several words may have a pause this long in it.
const PAUSE_IN_PHRASE: u64 = RATE as u64;

/// While the assistant speaks, no utterance has a clear start. The latest sound is searched
/// instead, as soon as whisper is free, and at most once in this many samples.
const SEARCH_EVERY: u64 = RATE as u64 / 20;

/// With the part for each letter, little more than the phrase itself. In a longer stretch, whisper
/// follows what is left of the assistant's voice and passes over the user's.
const SEARCH_BASE: usize = samples_in(Duration::from_millis(340));

const RECENT_SAMPLES: usize = 6 * RATE;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Quiet,
    /// An utterance began at this position.
    Opening(u64),
    /// The rest of an utterance, which is not decoded.
    Rest,
    /// The rest of an utterance that interrupted the assistant.
    Interrupting,
}

/// Why a stretch of audio is being decoded.
#[derive(Clone, Copy)]
enum Purpose {
    Opening { start: u64, end: u64, paused: bool },
    OverOwnVoice,
    AfterInterruption { end: u64 },
}

/// Audio that waits to be decoded.
struct Excerpt {
    purpose: Purpose,
    piece: Piece,
}

/// The result of decoding an excerpt.
struct Verdict {
    purpose: Purpose,
    text: String,
    /// The words after the phrase, or `None` if the phrase was not heard.
    rest: Option<String>,
    /// How close the text came to the phrase before whisper was given a hint.
    likeness: Option<Likeness>,
}

/// A short utterance without the whole phrase. It may be the first half of a phrase that was said
/// with a pause in it.
#[derive(Default)]
struct Fragment {
    text: String,
    positions: Range<u64>,
}

impl Fragment {
    fn may_continue_at(&self, start: u64) -> bool {
        start < self.positions.end + PAUSE_IN_PHRASE
    }
}

struct Spotter {
    recogniser: Arc<dyn Recogniser>,
    phrase: Phrase,
    own_voice: OwnVoice,
    detector: Detector,
    endpointer: Endpointer,
    /// Only while the assistant speaks.
    canceller: Option<Box<Canceller>>,
    recent: VecDeque<f32>,
    position: u64,
    last_speech: u64,
    last_search: u64,
    /// The highest level of this utterance.
    loudest: f32,
    phase: Phase,
    fragment: Fragment,
    /// When whisper falls behind, a newer excerpt replaces the one that waits.
    waiting: Option<Excerpt>,
    decoding: Option<BoxFuture<'static, Verdict>>,
}

/// Runs until the microphone's stream ends.
pub async fn spot<F: Future<Output = ()>>(
    recogniser: Arc<dyn Recogniser>,
    mut stream: mpsc::Receiver<microphone::Overheard>,
    phrase: Phrase,
    own_voice: OwnVoice,
    tell: impl Fn(Overheard) -> F,
) {
    let mut spotter = Spotter::new(recogniser, phrase, own_voice);
    loop {
        let news = tokio::select! {
            overheard = stream.recv() => match overheard {
                Some(overheard) => spotter.hear(overheard),
                None => return,
            },
            Some(verdict) = OptionFuture::from(spotter.decoding.as_mut()) => spotter.judge(verdict),
        };
        if spotter.decoding.is_none()
            && let Some(excerpt) = spotter.waiting.take()
        {
            spotter.decoding = Some(spotter.decode(excerpt));
        }
        if let Some(news) = news {
            tell(news).await;
        }
    }
}

impl Spotter {
    fn new(recogniser: Arc<dyn Recogniser>, phrase: Phrase, own_voice: OwnVoice) -> Self {
        Self {
            recogniser,
            phrase,
            own_voice,
            detector: Detector::default(),
            endpointer: Endpointer::default(),
            canceller: None,
            recent: VecDeque::new(),
            position: 0,
            last_speech: 0,
            last_search: 0,
            loudest: 0.0,
            phase: Phase::Quiet,
            fragment: Fragment::default(),
            waiting: None,
            decoding: None,
        }
    }

    fn hear(&mut self, overheard: microphone::Overheard) -> Option<Overheard> {
        let microphone::Overheard {
            position,
            mut samples,
        } = overheard;
        let is_own_voice = self.own_voice.is_heard();
        // Samples that go to a recording do not come here.
        let missed_samples = position != self.position;
        let own_voice_began = is_own_voice && self.canceller.is_none();
        let own_voice_ended = !is_own_voice && self.canceller.is_some();
        if missed_samples || own_voice_began {
            self.waiting = None;
            self.decoding = None;
            self.fragment = Fragment::default();
            self.recent.clear();
            self.enter(Phase::Quiet);
        }
        self.position = position + samples.len() as u64;
        if is_own_voice {
            let canceller = self.canceller.get_or_insert_default();
            samples = canceller.push(&samples, &self.own_voice);
        } else {
            self.canceller = None;
        }
        if own_voice_ended && self.phase != Phase::Interrupting {
            self.recent.clear();
            self.enter(Phase::Quiet);
        }
        self.recent.extend(&samples);
        self.recent
            .drain(..self.recent.len().saturating_sub(RECENT_SAMPLES));
        for frame in self.detector.push(&samples) {
            if self.endpointer.push(frame) {
                self.last_speech = self.position;
                if self.phase == Phase::Rest && frame.level > self.loudest * LOUDER_FACTOR {
                    self.phase = Phase::Quiet;
                }
                self.loudest = self.loudest.max(frame.level);
            }
        }
        self.advance(is_own_voice)
    }

    fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        if phase == Phase::Quiet {
            self.endpointer = Endpointer::default();
            self.loudest = 0.0;
        }
    }

    fn advance(&mut self, is_own_voice: bool) -> Option<Overheard> {
        let end = self.position;
        let paused = self.endpointer.quiet_for(GAP);
        let per_letter = OPENING_PER_LETTER * self.phrase.text.chars().count();
        let opening = LEAD + OPENING_BASE + per_letter;
        match self.phase {
            Phase::Interrupting if paused && !is_own_voice => {
                self.queue_decode(Purpose::AfterInterruption { end }, opening + RATE);
                self.enter(Phase::Quiet);
            }
            Phase::Interrupting => {}
            _ if is_own_voice => {
                let has_new_speech = self.last_speech > self.last_search;
                if has_new_speech && end >= self.last_search + SEARCH_EVERY {
                    self.last_search = end;
                    self.queue_decode(Purpose::OverOwnVoice, SEARCH_BASE + per_letter);
                }
            }
            Phase::Quiet if self.endpointer.heard_speech() => {
                let start = end.saturating_sub(LEAD.min(self.recent.len()) as u64);
                self.enter(Phase::Opening(start));
                return Some(Overheard::Speech(start));
            }
            Phase::Opening(start) if paused || end - start >= opening as u64 => {
                self.queue_decode(
                    Purpose::Opening { start, end, paused },
                    (end - start) as usize,
                );
                self.enter(if paused { Phase::Quiet } else { Phase::Rest });
            }
            Phase::Rest if paused => self.enter(Phase::Quiet),
            _ => {}
        }
        None
    }

    /// Asks for the last `length` samples to be decoded.
    fn queue_decode(&mut self, purpose: Purpose, length: usize) {
        let first = self.recent.len().saturating_sub(length);
        let samples: Vec<_> = self.recent.range(first..).copied().collect();
        let since_speech = (self.position - self.last_speech) as usize;
        let speech_end = samples.len().saturating_sub(since_speech);
        let piece = Piece {
            glance: true,
            has_own_voice: matches!(purpose, Purpose::OverOwnVoice),
            wake_phrase: (!matches!(purpose, Purpose::AfterInterruption { .. }))
                .then(|| self.phrase.text.clone()),
            ..Piece::new(samples, speech_end)
        };
        self.waiting = Some(Excerpt { purpose, piece });
    }

    /// Audio that only resembles the phrase is decoded again, with the phrase as a hint. The first
    /// pass has no hint, because whisper would then hear the phrase in noise.
    fn decode(&self, excerpt: Excerpt) -> BoxFuture<'static, Verdict> {
        let Excerpt { purpose, piece } = excerpt;
        let recogniser = self.recogniser.clone();
        let phrase = self.phrase.clone();
        let fragment = match purpose {
            Purpose::Opening { start, .. } if self.fragment.may_continue_at(start) => {
                self.fragment.text.clone()
            }
            _ => String::new(),
        };
        // A false match while the assistant speaks only silences it, so a looser match will do.
        let required = match purpose {
            Purpose::Opening { .. } => Likeness::Same,
            _ => Likeness::Close,
        };
        // What is left of the assistant's voice is a blur, in which whisper hears whatever is hinted.
        let may_hint = !piece.has_own_voice;
        Box::pin(async move {
            let find = |text: &str| match purpose {
                Purpose::Opening { .. } => find_in_opening(&phrase, &fragment, text),
                _ => phrase.anywhere(text).map(Match::from),
            };
            let unhinted = recogniser.decode(piece.clone()).await.unwrap_or_default();
            let mut found = find(&unhinted.text);
            let likeness = found.as_ref().map(|found| found.likeness);
            if may_hint && likeness.is_some_and(|likeness| likeness < required) {
                let piece = Piece {
                    hint: Some(phrase.text.clone()),
                    wake_phrase: None,
                    ..piece
                };
                let hinted = recogniser.decode(piece).await.unwrap_or_default();
                found = find(&hinted.text);
            }
            let accepted = found.filter(|found| found.likeness >= required);
            Verdict {
                purpose,
                text: unhinted.text,
                rest: accepted.map(|found| found.rest),
                likeness,
            }
        })
    }

    fn judge(&mut self, verdict: Verdict) -> Option<Overheard> {
        let Verdict {
            purpose,
            text,
            rest,
            likeness,
        } = verdict;
        self.decoding = None;
        match purpose {
            Purpose::Opening { start, end, paused } => match rest {
                None => {
                    self.note_miss(text, start..end, paused);
                    None
                }
                Some(rest) if paused && rest.is_empty() => Some(self.wake_after_phrase(end)),
                Some(_) => Some(self.wake_with_phrase(&text, start)),
            },
            Purpose::OverOwnVoice => self.interrupt(likeness, &rest?),
            // The assistant's words may be mixed into this audio, so no command is taken from it.
            Purpose::AfterInterruption { end } => {
                let last_word = text.split_whitespace().next_back();
                if last_word.is_some_and(is_stop) {
                    Some(Overheard::Interruption { stop: true })
                } else {
                    Some(self.wake_after_phrase(end))
                }
            }
        }
    }

    /// An opening did not hold the phrase, but the phrase may still be on its way.
    fn note_miss(&mut self, text: String, positions: Range<u64>, paused: bool) {
        if paused {
            self.fragment = Fragment { text, positions };
            return;
        }
        self.fragment = Fragment::default();
        // With so few words, either noise set the detector off or the first word had only just
        // begun. The real opening is yet to come.
        if self.phase != Phase::Interrupting && phrase::words(&text).len() < 2 {
            let start = positions.end.saturating_sub(OVERLAP);
            self.phase = match self.phase {
                Phase::Opening(later) => Phase::Opening(later.min(start)),
                _ => Phase::Opening(start),
            };
        }
    }

    /// Starts a recording after the phrase, for a command that follows a pause.
    fn wake_after_phrase(&self, end: u64) -> Overheard {
        // Half of the gap goes to the command, whose first sound the detector notices late.
        let position = end.saturating_sub(samples_in(GAP) as u64 / 2);
        let cue = self.last_speech <= end;
        Overheard::Wake(Wake {
            position,
            opening: Opening::AfterPhrase { cue },
        })
    }

    /// Starts a recording that includes the phrase, for a command said in the same breath.
    fn wake_with_phrase(&self, text: &str, start: u64) -> Overheard {
        let began_in_fragment =
            self.phrase.at_start(text).is_none() && self.fragment.may_continue_at(start);
        let position = if began_in_fragment {
            self.fragment.positions.start
        } else {
            start
        };
        Overheard::Wake(Wake {
            position,
            opening: Opening::Phrase,
        })
    }

    /// Handles the phrase, followed by `rest`, when it is heard while the assistant speaks.
    fn interrupt(&mut self, likeness: Option<Likeness>, rest: &str) -> Option<Overheard> {
        if self.phase == Phase::Interrupting || self.could_be_own(likeness, rest) {
            return None;
        }
        self.waiting = None;
        if starts_with_stop(rest) {
            self.enter(Phase::Rest);
            Some(Overheard::Interruption { stop: true })
        } else if likeness == Some(Likeness::Close) {
            self.enter(Phase::Rest);
            Some(Overheard::Hush)
        } else {
            self.enter(Phase::Interrupting);
            Some(Overheard::Interruption { stop: false })
        }
    }

    /// Whether the assistant's own reply holds what was heard: the phrase, and "stop" if that
    /// followed.
    fn could_be_own(&self, heard: Option<Likeness>, rest: &str) -> bool {
        let reply = self.own_voice.text();
        let heard_stop = starts_with_stop(rest);
        let mut unsearched = reply.as_str();
        while let Some(found) = self.phrase.anywhere(unsearched) {
            let is_close = found.likeness >= Likeness::Close || Some(found.likeness) >= heard;
            if is_close && (!heard_stop || starts_with_stop(found.rest)) {
                return true;
            }
            unsearched = found.rest;
        }
        false
    }
}

/// A `Found` that owns its text.
struct Match {
    likeness: Likeness,
    rest: String,
}

impl From<Found<'_>> for Match {
    fn from(found: Found<'_>) -> Self {
        Self {
            likeness: found.likeness,
            rest: found.rest.to_owned(),
        }
    }
}

/// The phrase at the start of `text`, or split between the `fragment` before it and `text`.
fn find_in_opening(phrase: &Phrase, fragment: &str, text: &str) -> Option<Match> {
    let alone = phrase.at_start(text);
    if !alone.as_ref().is_some_and(Found::is_same) {
        let joined = format!("{fragment} {text}");
        if let Some(split) = phrase.at_start(&joined)
            && split.is_same()
            && split.rest.len() < text.len()
        {
            return Some(Match::from(split));
        }
    }
    alone.map(Match::from)
}

fn starts_with_stop(text: &str) -> bool {
    text.split_whitespace().next().is_some_and(is_stop)
}
