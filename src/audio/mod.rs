//! Sound in: the microphone and audio files, both as a stream of 16 kHz mono samples.

mod convert;
pub mod device;
pub mod file;
pub mod microphone;
pub mod own_voice;
mod pulse;
pub mod voice;

use std::time::Duration;

pub const RATE: usize = 16_000;

/// The next samples, or why there will be no more. The stream ends when its channel closes.
pub type Chunk = Result<Vec<f32>, String>;
pub type Stream = tokio::sync::mpsc::Receiver<Chunk>;

pub const fn samples_in(duration: Duration) -> usize {
    duration.as_millis() as usize * (RATE / 1000)
}

pub fn rms(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len().max(1) as f32).sqrt()
}
