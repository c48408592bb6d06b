//! Listens to a piece again, with the commands in mind. It needs no second encoder pass.

use super::decoder::{Decoder, Ending, Repetition};
use super::network::NetworkError;
use crate::hearing::piece::Piece;
use crate::hearing::{Advice, Transcript};

/// The log-probability that a command needs. It may be well below that of what was first heard,
/// since a few words that are said to an assistant are mostly a command.
const LIKELY_ENOUGH: f32 = -3.3;

const SENTENCE_ENDS: [char; 3] = ['.', '?', '!'];

/// `heard` must come from the decoder's last attempt. It is replaced if there is a better reading.
pub fn listen_again(
    decoder: &mut Decoder,
    piece: &Piece,
    heard: &mut Transcript,
    abandoned: &dyn Fn() -> bool,
) -> Result<(), NetworkError> {
    let Some(guide) = piece.guide.as_ref().filter(|_| !abandoned()) else {
        return Ok(());
    };
    let better = match guide.advise(heard) {
        None => return Ok(()),
        Some(Advice::Choices(choices)) => likeliest(decoder, piece, &heard.text, choices)?,
        Some(Advice::Prompt(prompt)) => {
            let repetition = if heard
                .text
                .trim_end_matches(SENTENCE_ENDS)
                .contains(SENTENCE_ENDS)
            {
                Repetition::Stop
            } else {
                Repetition::AfterSentence
            };
            let steered = decoder.decode(piece, &format!(" {prompt}"), repetition, abandoned)?;
            let is_better =
                steered.ending == Ending::Complete && guide.prefers(&steered.text, heard);
            is_better.then_some(steered.text)
        }
    };
    tracing::debug!(
        changed = better.is_some(),
        "listened again with the commands in mind"
    );
    if let Some(better) = better {
        heard.text = better;
    }
    Ok(())
}

/// The prompt has what was first heard beside the choices. Whisper then expects each as much as any
/// other, and only the sound decides. Without it, any few words would pass for a choice.
fn likeliest(
    decoder: &mut Decoder,
    piece: &Piece,
    plain: &str,
    choices: Vec<String>,
) -> Result<Option<String>, NetworkError> {
    let prompt = format!(
        " {}. {}",
        plain.trim_end_matches(SENTENCE_ENDS),
        choices.join(" ")
    );
    let texts: Vec<_> = choices
        .iter()
        .map(|choice| choice.trim_end_matches(SENTENCE_ENDS))
        .collect();
    let scores = decoder.likelihoods(piece, &prompt, &texts)?;
    let best = choices
        .into_iter()
        .zip(scores.iter().map(|score| score.as_whole))
        .max_by(|(_, a), (_, b)| a.total_cmp(b));
    let best = best.filter(|(_, score)| *score >= LIKELY_ENOUGH);
    Ok(best.map(|(choice, _)| choice))
}
