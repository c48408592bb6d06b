//! A loaded model, and the policy for a piece: a short window first, a wider one if that went
//! wrong.

use stt_common::config;

use super::decoder::{Attempt, Decoder, Ending, POSITION, Repetition, UNSURE};
use super::loading::{self, Loaded};
use super::network::NetworkError;
use super::spotting::Sought;
use super::window::Width;
use super::{seam, spotting, steering};
use crate::audio::{self, RATE};
use crate::hearing::endpointing::{Cutter, WHOLE};
use crate::hearing::piece::Piece;
use crate::hearing::transcript::Transcript;
use crate::language::lexicon;

/// "Set a timer for five minutes."
const SAMPLE: &[u8] = include_bytes!("../../../../assets/set-a-timer.flac");

/// In digits. Years and times of day have fewer.
const LONG_NUMBER: usize = 5;

pub struct Engine {
    decoder: Decoder,
    description: String,
    first_window: Width,
    /// The latest wake phrase.
    sought: Option<Sought>,
}

impl Engine {
    pub fn load(settings: &config::Stt) -> Result<Self, String> {
        let Loaded {
            mut decoder,
            description,
        } = loading::load(settings)?;
        // This is also the warm-up: the first pass faults its buffers in.
        let first_window = cheapest_good_window(&mut decoder)?;
        decoder.settings = settings.clone();
        Ok(Self {
            decoder,
            description,
            first_window,
            sought: None,
        })
    }

    pub fn describe(&self) -> String {
        let window = match self.first_window {
            Width::Short => "",
            Width::Wide => "wide window, ",
            Width::Full => "full window, ",
        };
        format!("{window}{}", self.description)
    }

    /// For how long an abandoned encoder pass may go on, for each second of audio.
    pub fn time_to_stop(&self) -> std::time::Duration {
        self.decoder.network.time_to_stop() * (RATE / POSITION) as u32
    }

    pub fn transcribe(
        &mut self,
        mut piece: Piece,
        abandoned: &dyn Fn() -> bool,
    ) -> Result<Transcript, String> {
        let asked = piece.language.as_deref().map(config::base_language);
        if let Some(code) = asked.filter(|code| !["en", "auto"].contains(code))
            && !self.decoder.vocabulary.is_multilingual
        {
            return Err(format!(
                "the speech model knows only English, not `{code}`; set stt.model to one without \".en\""
            ));
        }
        let peak = piece
            .samples
            .iter()
            .fold(1e-4, |peak: f32, sample| peak.max(sample.abs()));
        for sample in &mut piece.samples {
            *sample *= 0.5 / peak;
        }
        let mut transcript = Transcript::default();
        let failed = |error| format!("whisper failed: {error}");
        let wake_phrase = piece.wake_phrase.as_deref();
        let mut sought = wake_phrase.map(|phrase| self.seek(phrase)).transpose()?;
        self.decoder.expect(&piece.drafted);
        loop {
            let mut attempt = self.best_attempt(&piece, abandoned).map_err(failed)?;
            let mut is_speech = self.is_speech(&piece, &attempt).map_err(failed)?;
            if let Some(sought) = sought.take() {
                let heard = if is_speech { &attempt.text } else { "" };
                let again = if piece.glance {
                    sought.listen_for(&mut self.decoder, &piece, heard, abandoned)
                } else {
                    sought.complete(&mut self.decoder, &piece, heard, abandoned)
                };
                if let Some(again) = again.map_err(failed)? {
                    (attempt, is_speech) = (again, true);
                }
            }
            if is_speech {
                let mut heard = Transcript {
                    text: attempt.text,
                    language: attempt.language,
                };
                if transcript.text.is_empty() && attempt.ending == Ending::Complete {
                    steering::listen_again(&mut self.decoder, &piece, &mut heard, abandoned)
                        .map_err(failed)?;
                }
                if piece.dictation_example(&heard.language).is_some() {
                    heard.text = without_echo(&heard.text);
                }
                seam::set_first_letter(&mut self.decoder, &piece, &mut heard).map_err(failed)?;
                transcript.append(heard);
            }
            match attempt.ending {
                Ending::Early(reached)
                    if (RATE / 2..piece.speech_end).contains(&reached)
                        && !piece.glance
                        && !abandoned() =>
                {
                    piece.samples.drain(..reached);
                    piece.speech_end -= reached;
                    piece.lead_in = Transcript::default();
                    piece.wake_phrase = None;
                }
                _ => return Ok(transcript),
            }
        }
    }

    fn seek(&mut self, phrase: &str) -> Result<Sought, String> {
        if let Some(known) = self.sought.as_ref().filter(|known| known.phrase == phrase) {
            return Ok(known.clone());
        }
        let sample = sample()?;
        let encoded = self.decoder.network.encode(
            &sample.samples,
            self.first_window.window(&sample),
            &|| false,
        );
        let score = encoded.and_then(|()| spotting::likelihood(&mut self.decoder, &sample, phrase));
        let score = score.map_err(|error| format!("whisper failed: {error}"))?;
        tracing::debug!("the wake phrase scores {score:.1} in other speech");
        let sought = Sought {
            phrase: phrase.to_owned(),
            unrelated: score,
        };
        Ok(self.sought.insert(sought).clone())
    }

    /// Whisper's no-speech probability is also high for many single words, so it counts only when
    /// the text is a stock phrase, echoes the prompt, or has low confidence.
    fn is_speech(&mut self, piece: &Piece, attempt: &Attempt) -> Result<bool, NetworkError> {
        let words = attempt
            .text
            .trim_matches(|c: char| !c.is_alphanumeric())
            .to_lowercase();
        let example = piece
            .dictation_example(&attempt.language)
            .unwrap_or_default()
            .to_lowercase();
        Ok(match words.as_str() {
            "" => false,
            words if lexicon().stock_phrases.contains(words) => self.decoder.no_speech()? <= 0.2,
            words if example.contains(words) => self.decoder.no_speech()? <= 0.4,
            _ => attempt.confidence >= UNSURE || self.decoder.no_speech()? <= 0.6,
        })
    }

    fn best_attempt(
        &mut self,
        piece: &Piece,
        abandoned: &dyn Fn() -> bool,
    ) -> Result<Attempt, NetworkError> {
        let first = self.decoder.attempt(
            piece,
            self.first_window.window(piece),
            Repetition::Stop,
            abandoned,
        )?;
        let is_good = first.is_reliable()
            && !has_repeated_digits(&first.text)
            && !spotting::lacks_command(piece, &first.text);
        if is_good || piece.glance || abandoned() {
            return Ok(first);
        }
        tracing::debug!(
            "decoding again: {:?} at confidence {:.2}",
            first.ending,
            first.confidence
        );
        let wider = if self.first_window == Width::Short && !has_repeated_digits(&first.text) {
            Width::Wide
        } else {
            Width::Full
        };
        self.decoder
            .attempt(piece, wider.window(piece), Repetition::Allow, abandoned)
    }
}

/// With a prompt, whisper tends to write a short sentence twice. "Scratch that" must count once.
fn without_echo(text: &str) -> String {
    let mut sentences: Vec<_> = text.split_inclusive(['.', '?', '!']).collect();
    let has_words = |sentence: &str| sentence.trim().contains(' ');
    sentences.dedup_by(|again, first| has_words(first) && again.trim() == first.trim());
    sentences.concat()
}

/// In a short window, whisper loses count of a digit that is said several times in a long number.
fn has_repeated_digits(text: &str) -> bool {
    text.split(char::is_alphabetic).any(|number| {
        let digits: Vec<_> = number.chars().filter(char::is_ascii_digit).collect();
        digits.len() >= LONG_NUMBER && digits.windows(2).any(|pair| pair[0] == pair[1])
    })
}

pub fn sample_audio() -> Result<Vec<f32>, String> {
    audio::file::from_bytes(SAMPLE.to_vec())
}

pub fn sample() -> Result<Piece, String> {
    let mut cutter = Cutter::default();
    cutter.push(&sample_audio()?);
    Ok(cutter.next_piece(WHOLE, true).unwrap_or_default())
}

/// Some models, especially fine-tuned ones, fail with a short window. Decoding a known sample shows
/// which window a model needs.
fn cheapest_good_window(decoder: &mut Decoder) -> Result<Width, String> {
    let sample = sample()?;
    let mut hears = |width: Width| {
        let attempt = decoder.attempt(&sample, width.window(&sample), Repetition::Stop, &|| false);
        attempt.is_ok_and(|attempt| {
            attempt.is_reliable() && attempt.text.to_lowercase().contains("minutes")
        })
    };
    // A model that hears it in no window knows no English, and gets the middle one.
    let widths = [Width::Short, Width::Wide, Width::Full];
    Ok(widths
        .into_iter()
        .find(|&width| hears(width))
        .unwrap_or(Width::Wide))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_the_model_no_draft_changes_what_is_heard_or_how_surely() {
        let mut engine = Engine::load(&config::Stt::default()).unwrap();
        let sample = sample().unwrap();
        let mut hear = |drafted| {
            engine.decoder.expect(drafted);
            let attempt = engine.best_attempt(&sample, &|| false).unwrap();
            (attempt.text, attempt.confidence)
        };
        let plain = hear("");
        assert!(plain.0.contains("a timer for"), "{plain:?}");
        for drafted in [
            &plain.0,
            "Set a time",
            "Let a timer for nine minutes run.",
            "Grüße",
        ] {
            assert_eq!(hear(drafted), plain, "{drafted}");
        }
    }

    #[test]
    fn with_the_model_a_command_is_completed_only_if_the_wake_phrase_was_said() {
        let mut engine = Engine::load(&config::Stt::default()).unwrap();
        let sought = engine.seek("Computer").unwrap();
        let mut complete = |clip: &[u8], heard| {
            let samples = audio::file::from_bytes(clip.to_vec()).unwrap();
            let piece = Piece::new(samples.clone(), samples.len());
            engine.best_attempt(&piece, &|| false).unwrap();
            let again = sought.complete(&mut engine.decoder, &piece, heard, &|| false);
            again.unwrap().map(|again| again.text)
        };
        let addressed = include_bytes!("../../../../tests/fixtures/computer-set-a-timer.flac");
        for heard in ["Set a timer for five minutes.", "computer", ""] {
            let text = complete(addressed, heard).expect(heard);
            assert!(text.starts_with("Computer, set a timer for"), "{text}");
        }
        assert_eq!(complete(addressed, "Hey computer, set a timer."), None);
        assert_eq!(complete(SAMPLE, "Set a timer for five minutes."), None);
    }

    #[test]
    fn only_a_sentence_of_several_words_is_taken_for_an_echo() {
        assert_eq!(without_echo("Scratch that. Scratch that."), "Scratch that.");
        for text in ["No. No.", "Wait... it is 1.1.1.1!", "Go on. Stop. Go on."] {
            assert_eq!(without_echo(text), text);
        }
    }
}
