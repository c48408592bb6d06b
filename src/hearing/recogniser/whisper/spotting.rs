//! Listens for the wake phrase in particular. Whisper writes "job" for a clipped "Jarvis", and yet
//! gives "Jarvis" a chance that it gives it in no other speech.

use super::decoder::{Attempt, Decoder, Repetition};
use super::network::NetworkError;
use crate::hearing::piece::Piece;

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

/// The piece of the last attempt, read again with the phrase in mind, if that may be in it.
/// `unrelated` is the phrase's likelihood in speech without it.
pub fn listen_for(
    decoder: &mut Decoder,
    piece: &Piece,
    phrase: &str,
    unrelated: f32,
    abandoned: &dyn Fn() -> bool,
) -> Result<Option<Attempt>, NetworkError> {
    let enough = if piece.has_own_voice {
        LIKELY_OVER_OWN_VOICE
    } else {
        LIKELY_ENOUGH
    };
    if likelihood(decoder, piece, phrase)? < enough.max(unrelated + GAIN) {
        return Ok(None);
    }
    let again = decoder.decode(piece, &format!(" {phrase}."), Repetition::Stop, abandoned)?;
    Ok(Some(again).filter(|again| begins_with(&again.text, phrase)))
}

pub fn begins_with(text: &str, phrase: &str) -> bool {
    text.to_lowercase().starts_with(&phrase.to_lowercase())
}
