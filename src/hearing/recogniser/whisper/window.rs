//! How many of the encoder's positions a piece is given. The time that it takes grows with them.

use stt_whisper::Model;

use super::decoder::POSITION;
use crate::hearing::piece::Piece;

/// Speech beyond this many positions needs more room after it, in proportion.
const LONG_SPEECH: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Width {
    Short,
    Wide,
    Full,
}

impl Width {
    pub fn window(self, piece: &Piece) -> usize {
        let (after_speech, minimum) = match self {
            Self::Short => (32, 128),
            Self::Wide => (256, 512),
            Self::Full => (0, Model::SPEECH_POSITIONS),
        };
        let filled = piece.speech_end.div_ceil(POSITION);
        let wanted = filled + after_speech + filled.saturating_sub(LONG_SPEECH) * 2 / 5;
        // whisper.cpp's matrix kernels fall back to slow code unless they get whole vectors.
        let positions = wanted.max(minimum).next_multiple_of(16);
        positions.min(Model::SPEECH_POSITIONS)
    }
}
