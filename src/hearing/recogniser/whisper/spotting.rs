//! Listens for the wake phrase in particular. Whisper writes "job" for a clipped "Jarvis", and yet
//! gives "Jarvis" a chance that it gives it in no other speech.

use super::decoder::{Attempt, Decoder, Repetition};
use super::network::NetworkError;
use crate::hearing::piece::Piece;
use crate::language::lexicon;

/// In log-probability. In other speech, "Computer" stays below -9 and "Jarvis" below -12.
const LIKELY_ENOUGH: f32 = -6.0;

/// The assistant's voice masks the phrase. What is left of that voice alone stays below -9.5.
const LIKELY_OVER_OWN_VOICE: f32 = -8.5;

/// An everyday word is fairly likely anywhere, so it must also gain this much over unrelated speech.
const GAIN: f32 = 7.0;

/// The log-probability that the piece of the last attempt begins with the phrase.
pub fn likelihood(decoder: &mut Decoder, piece: &Piece, phrase: &str) -> Result<f32, NetworkError> {
    let spellings = [phrase, &phrase.to_lowercase()];
    let scores = decoder.likelihoods(piece, "", &spellings)?;
    Ok(scores
        .iter()
        .map(|score| score.as_beginning)
        .fold(f32::MIN, f32::max))
}

/// The wake phrase, and how likely whisper finds it in speech without it.
#[derive(Clone)]
pub struct Sought {
    pub phrase: String,
    pub unrelated: f32,
}

impl Sought {
    /// The opening of the last attempt, read again with the phrase in mind, if that is in it and
    /// not in what was `heard`.
    pub fn listen_for(
        &self,
        decoder: &mut Decoder,
        piece: &Piece,
        heard: &str,
        abandoned: &dyn Fn() -> bool,
    ) -> Result<Option<Attempt>, NetworkError> {
        if self.begins(heard) || !self.is_likely(decoder, piece)? {
            return Ok(None);
        }
        let prompt = format!(" {}.", self.phrase);
        let again = decoder.decode(piece, &prompt, Repetition::Stop, abandoned)?;
        Ok(Some(again).filter(|again| self.begins(&again.text)))
    }

    /// The piece of the last attempt, read again as the phrase and a command, if what was `heard`
    /// lacks either. Whisper tends to leave out a word of address, or to stop after it.
    pub fn complete(
        &self,
        decoder: &mut Decoder,
        piece: &Piece,
        heard: &str,
        abandoned: &dyn Fn() -> bool,
    ) -> Result<Option<Attempt>, NetworkError> {
        let heard_command = match has_command(heard, &self.phrase) {
            Some(true) => return Ok(None),
            Some(false) => false,
            None if abandoned() || !self.is_likely(decoder, piece)? => return Ok(None),
            None => !heard.is_empty(),
        };
        let address = format!("{},", self.phrase);
        let again = decoder.decode_as_beginning_with(piece, &address, abandoned)?;
        // After the comma, whisper writes something even if there is only noise.
        Ok(Some(again).filter(|again| heard_command || again.is_reliable()))
    }

    fn is_likely(&self, decoder: &mut Decoder, piece: &Piece) -> Result<bool, NetworkError> {
        let enough = if piece.has_own_voice {
            LIKELY_OVER_OWN_VOICE
        } else {
            LIKELY_ENOUGH
        };
        Ok(likelihood(decoder, piece, &self.phrase)? >= enough.max(self.unrelated + GAIN))
    }

    fn begins(&self, text: &str) -> bool {
        text.to_lowercase().starts_with(&self.phrase.to_lowercase())
    }
}

/// Whether the text is the wake phrase alone, although the piece should also hold a command.
pub fn lacks_command(piece: &Piece, text: &str) -> bool {
    let phrase = piece.wake_phrase.as_deref();
    phrase.is_some_and(|phrase| has_command(text, phrase) == Some(false))
}

/// Whether words follow the phrase. `None` if it is missing, or more than a greeting is before it.
fn has_command(text: &str, phrase: &str) -> Option<bool> {
    let text = text.to_lowercase();
    let (before, after) = text.split_once(&phrase.to_lowercase())?;
    let before = before.trim_matches(|c: char| !c.is_alphanumeric());
    let is_first = before.is_empty() || lexicon().greetings.contains(before);
    is_first.then(|| after.contains(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_what_follows_the_phrase_at_the_start() {
        for (text, expected) in [
            ("Computer, mute.", Some(true)),
            ("- Hey, computer. Mute", Some(true)),
            ("computer", Some(false)),
            ("Hey Computer...", Some(false)),
            ("Lock the computer.", None),
            ("", None),
        ] {
            assert_eq!(has_command(text, "Computer"), expected, "{text}");
        }
    }
}
