//! A stretch of speech that is decoded in one go.

use std::sync::Arc;

use super::{Guide, Transcript};
use crate::audio::RATE;
use crate::language::dictation::{Language, Names};

#[derive(Clone, Default)]
pub struct Piece {
    pub samples: Vec<f32>,
    /// Where the last speech ends, in samples.
    pub speech_end: usize,
    /// The language of what came before it in the same recording, if anything did.
    pub earlier: String,
    /// What an earlier draft of it was heard as. It only saves time.
    pub drafted: String,
    /// Takes the place of `stt.language`.
    pub language: Option<String>,
    /// The dictated text that it follows. It counts only if the piece is in the same language.
    pub lead_in: Transcript,
    /// Set if it is dictated, with commands among its words.
    pub names: Option<Names>,
    /// A spelling to favour in this piece alone.
    pub hint: Option<String>,
    /// Set if it may begin with the wake phrase. Unless it is a glance, a command follows that.
    pub wake_phrase: Option<String>,
    /// The assistant's own voice is mixed into it.
    pub has_own_voice: bool,
    /// Set if it may be a whole command.
    pub guide: Option<Arc<dyn Guide>>,
    /// Only its first words matter, so it gets one pass.
    pub glance: bool,
}

impl Piece {
    /// Text that makes whisper expect the commands of dictation in this language.
    pub(super) fn dictation_example(&self, code: &str) -> Option<&'static str> {
        Language::of(code).example(self.names?)
    }

    pub fn new(mut samples: Vec<f32>, speech_end: usize) -> Self {
        // Whisper takes nothing under 100 ms.
        samples.resize(samples.len().max(RATE / 4), 0.0);
        Self {
            samples,
            speech_end,
            ..Self::default()
        }
    }
}
