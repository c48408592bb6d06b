//! Decides whether a dictated piece goes on with the sentence before it.
//!
//! That sentence is no prompt for the whole piece: with it, whisper makes more errors and says
//! things twice.

use super::decoder::Decoder;
use super::network::NetworkError;
use crate::hearing::Transcript;
use crate::hearing::piece::Piece;

/// By how much a small letter must be likelier than a capital, in log-probability.
const MARGIN: f32 = 1.0;

/// Gives the piece a small first letter if it does, and otherwise a capital.
pub fn set_first_letter(
    decoder: &mut Decoder,
    piece: &Piece,
    heard: &mut Transcript,
) -> Result<(), NetworkError> {
    let (Some(before), Some(first)) = (
        piece.lead_in.text_in(&heard.language),
        heard.text.chars().next(),
    ) else {
        return Ok(());
    };
    let rest = &heard.text[first.len_utf8()..];
    let rest_of_word = rest
        .split(|letter: char| !letter.is_alphabetic())
        .next()
        .unwrap_or_default();
    let letters = [
        first.to_lowercase().to_string(),
        first.to_uppercase().to_string(),
    ];
    let [small, capital] = letters
        .each_ref()
        .map(|letter| format!("{letter}{rest_of_word}"));
    if small == capital || rest_of_word.contains(char::is_uppercase) {
        return Ok(());
    }
    let scores = decoder.likelihoods(piece, &format!(" {before}"), &[&small, &capital])?;
    let goes_on = scores[0].as_beginning > scores[1].as_beginning + MARGIN;
    heard.text = format!("{}{rest}", letters[usize::from(!goes_on)]);
    Ok(())
}
