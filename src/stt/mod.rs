//! Speech to text: audio is cut into pieces at pauses, and whisper decodes each on its own thread.

mod decoder;
mod engine;
mod pieces;
mod sampling;
mod worker;

use pieces::Cutter;
pub use whisper_rs::print_system_info as cpu_features;
pub use worker::Transcriber;

use crate::audio;
use crate::protocol::{ErrorCode, Failure};
use crate::turn::Hearing;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    pub text: String,
    pub language: String,
}

impl Transcript {
    fn with(self, fault: Option<Failure>) -> Hearing {
        Hearing { text: self.text, language: self.language, fault }
    }

    fn append(&mut self, next: Self) {
        if next.text.is_empty() {
            return;
        }
        let unspaced = matches!(next.language.as_str(), "ja" | "zh" | "yue" | "th");
        if self.text.is_empty() {
            self.language = next.language;
        } else if !unspaced {
            self.text.push(' ');
        }
        self.text.push_str(&next.text);
    }
}

/// Transcribes a stream to its end. Dropping the future stops the decoder.
pub async fn transcribe(transcriber: &Transcriber, mut stream: audio::Stream, mut tap: impl FnMut(&[f32])) -> Hearing {
    let (mut heard, mut cutter) = (Transcript::default(), Cutter::default());
    let (mut ended, mut fault) = (false, None);
    while !ended {
        match stream.recv().await {
            Some(Ok(samples)) => {
                tap(&samples);
                cutter.push(&samples);
            }
            Some(Err(cause)) => fault = Some(Failure::new(ErrorCode::AudioError, cause)),
            None => ended = true,
        }
        while let Some(piece) = cutter.next_piece(ended) {
            match transcriber.decode(piece).await {
                Ok(transcript) => heard.append(transcript),
                Err(cause) => return heard.with(Some(Failure::new(ErrorCode::SttError, cause))),
            }
        }
    }
    if heard.text.is_empty() && fault.is_none() {
        let hint = if cutter.heard_any_sound() {
            ""
        } else {
            "; the input was completely silent, so check that it is not muted"
        };
        fault = Some(Failure::new(ErrorCode::NoSpeech, format!("no speech was heard{hint}")).with_result("no speech"));
    }
    heard.with(fault)
}
