//! What turns a piece of speech into words: whisper in this process, or a server.

mod briefed;
mod languages;
mod remote;
mod whisper;

use std::sync::Arc;
use std::time::Duration;

pub use briefed::Briefed;
use futures_util::future::BoxFuture;
use stt_common::config;
use stt_common::models::Model;
use stt_common::system::health::Reporter;
#[cfg(test)]
pub use whisper::sample_audio;
pub use whisper::{Whisper, WhisperThread, cpu_features, whisper_device};

use super::piece::Piece;
use super::transcript::Transcript;

/// Dropping it gives the piece up.
pub type Decoding = BoxFuture<'static, Result<Transcript, String>>;

pub trait Recogniser: Send + Sync {
    /// Pieces are decoded in the order of these calls, as far as they cannot be decoded side by
    /// side.
    fn decode(&self, piece: Piece) -> Decoding;

    /// How long a pause must be for a draft of this many frames to be worth its cost.
    fn pause_worth_a_draft(&self, frames: usize) -> Duration;

    /// Called when it comes into use, if it does not report its health by itself.
    fn report_ready(&self) {}
}

/// The recogniser that `settings` name. It loads nothing, and refuses settings that could never
/// work.
pub fn choose(
    settings: &config::Stt,
    whisper: &Whisper,
    health: Reporter,
) -> Result<Arc<dyn Recogniser>, String> {
    for tag in settings.language.tags() {
        check_language(tag).map_err(|cause| format!("stt.language: {cause}"))?;
    }
    match &settings.url {
        Some(url) => Ok(Arc::new(remote::Remote::new(url, settings, health)?)),
        None => {
            Model::named(&settings.model).map_err(|cause| format!("stt.model: {cause}"))?;
            Ok(Arc::new(whisper.clone()))
        }
    }
}

pub fn check_language(tag: &str) -> Result<(), String> {
    languages::id(tag).map(drop)
}
