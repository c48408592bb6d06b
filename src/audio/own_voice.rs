//! What the assistant is saying, so that it can tell its own voice from the user's.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sonora::config::EchoCanceller;
use sonora::{AudioProcessing, Config, StreamConfig};

use super::RATE;
use crate::system::lock;

/// After playback ends, the last of it is still on its way to the microphone.
const LINGER: Duration = Duration::from_millis(200);

/// The canceller takes 10 ms at a time.
const BLOCK: usize = RATE / 100;

#[derive(Clone, Default)]
pub struct OwnVoice(Arc<Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    speakers: usize,
    ended: Option<Instant>,
    text: String,
    /// What is being played, and has not yet been matched with the microphone's samples.
    playing: VecDeque<f32>,
}

/// While it lives, the assistant counts as speaking.
pub struct Speaking(OwnVoice);

impl OwnVoice {
    pub fn begin(&self) -> Speaking {
        let mut shared = lock(&self.0);
        shared.speakers += 1;
        shared.text.clear();
        Speaking(self.clone())
    }

    /// From when the microphone is free of it, if it stops now. `None` if it has never spoken.
    pub fn clear_from(&self) -> Option<Instant> {
        let shared = lock(&self.0);
        if shared.speakers > 0 { Some(Instant::now()) } else { shared.ended }.map(|ended| ended + LINGER)
    }

    pub fn is_heard(&self) -> bool {
        self.clear_from().is_some_and(|clear| Instant::now() < clear)
    }

    /// All of the current or the last reply, so far.
    pub fn text(&self) -> String {
        lock(&self.0).text.clone()
    }
}

impl Speaking {
    pub fn will_say(&self, text: &str) {
        lock(&self.0.0).text.extend([" ", text]);
    }

    pub fn plays(&self, samples: &[f32]) {
        lock(&self.0.0).playing = samples.iter().copied().collect();
    }
}

impl Drop for Speaking {
    fn drop(&mut self) {
        let mut shared = lock(&self.0.0);
        (shared.speakers, shared.ended) = (shared.speakers - 1, Some(Instant::now()));
        shared.playing = VecDeque::new();
    }
}

/// Takes the assistant's voice out of the microphone's samples, as far as it can.
pub struct Canceller {
    processing: AudioProcessing,
    waiting: Vec<f32>,
}

impl Default for Canceller {
    fn default() -> Self {
        let config = Config { echo_canceller: Some(EchoCanceller::default()), ..Config::default() };
        let layout = StreamConfig::new(RATE as u32, 1);
        let processing = AudioProcessing::builder().config(config).capture_config(layout).render_config(layout).build();
        Self { processing, waiting: Vec::new() }
    }
}

impl Canceller {
    pub fn push(&mut self, samples: &[f32], voice: &OwnVoice) -> Vec<f32> {
        self.waiting.extend(samples);
        let mut cleaned = vec![0.0; self.waiting.len() / BLOCK * BLOCK];
        for (heard, clean) in self.waiting.chunks_exact(BLOCK).zip(cleaned.chunks_exact_mut(BLOCK)) {
            let played: [f32; BLOCK] = {
                let mut shared = lock(&voice.0);
                std::array::from_fn(|_| shared.playing.pop_front().unwrap_or(0.0))
            };
            let _ = self.processing.process_render_f32(&[&played], &mut [&mut [0.0; BLOCK]]);
            let _ = self.processing.process_capture_f32(&[heard], &mut [clean]);
        }
        self.waiting.drain(..cleaned.len());
        cleaned
    }
}
