//! What runs the model: our own kernels where they apply, and otherwise whisper.cpp.

use std::time::Duration;

use stt_whisper::{Model, Token};

#[derive(Debug, thiserror::Error)]
pub enum NetworkError {
    #[error("the piece was given up")]
    Abandoned,
    #[error("the tokens do not fit the model")]
    Tokens,
    #[error(transparent)]
    WhisperCpp(#[from] whisper_rs::WhisperError),
}

pub trait Network: Send {
    /// `window` is the number of encoder positions.
    fn encode(
        &mut self,
        samples: &[f32],
        window: usize,
        abandoned: &dyn Fn() -> bool,
    ) -> Result<(), NetworkError>;

    /// The logits of what follows `tokens`, which follow the first `kept` tokens of earlier calls.
    /// After them come those that would follow each of `guesses`, for as many as the network cares to.
    fn decode(
        &mut self,
        tokens: &[Token],
        guesses: &[Token],
        kept: usize,
    ) -> Result<Vec<Vec<f32>>, NetworkError>;

    /// The most tokens that the decoder can hold.
    fn text_positions(&self) -> usize;

    /// For how long an abandoned encoder pass may go on, for each of its positions.
    fn time_to_stop(&self) -> Duration;
}

impl Network for Model {
    fn encode(
        &mut self,
        samples: &[f32],
        window: usize,
        abandoned: &dyn Fn() -> bool,
    ) -> Result<(), NetworkError> {
        let has_finished = Model::encode(self, samples, window, abandoned);
        has_finished.then_some(()).ok_or(NetworkError::Abandoned)
    }

    fn decode(
        &mut self,
        tokens: &[Token],
        guesses: &[Token],
        kept: usize,
    ) -> Result<Vec<Vec<f32>>, NetworkError> {
        Model::decode(self, tokens, guesses, kept).ok_or(NetworkError::Tokens)
    }

    fn text_positions(&self) -> usize {
        Model::TEXT_POSITIONS
    }

    fn time_to_stop(&self) -> Duration {
        // It stops after any layer.
        Duration::ZERO
    }
}
