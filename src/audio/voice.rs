//! Voice activity: which frames hold speech, and when a speaker has finished.

use std::time::Duration;

use super::{rms, samples_in};

/// Samples in one frame: 16 ms.
pub const FRAME: usize = 256;

/// The score above which a frame is speech.
pub const VOICED: f32 = 0.5;

/// Voiced frames in a row that make speech. Fewer is a click.
pub const ONSET_FRAMES: usize = 6;

/// The network misses quiet voices, so they are raised towards this level, by at most this gain.
const TARGET_LEVEL: f32 = 0.04;
const MOST_GAIN: f32 = 20.0;

/// A loud frame is half forgotten after three seconds.
const LEVEL_DECAY: f32 = 0.9963;

/// Scores a stream frame by frame, from 0 (no voice) to 1.
pub struct Detector {
    network: Box<earshot::Detector>,
    waiting: Vec<f32>,
    /// The loudest recent frame.
    level: f32,
}

impl Default for Detector {
    fn default() -> Self {
        Self { network: earshot::Detector::default_boxed(), waiting: Vec::new(), level: 0.0 }
    }
}

impl Detector {
    pub fn score(&mut self, samples: &[f32]) -> Vec<f32> {
        self.waiting.extend(samples);
        let score = |frame: &mut [f32]| {
            self.level = rms(frame).max(self.level * LEVEL_DECAY).max(TARGET_LEVEL / MOST_GAIN);
            let gain = (TARGET_LEVEL / self.level).max(1.0);
            frame.iter_mut().for_each(|sample| *sample = (*sample * gain).clamp(-1.0, 1.0));
            self.network.predict_f32(frame)
        };
        let scores: Vec<f32> = self.waiting.chunks_exact_mut(FRAME).map(score).collect();
        self.waiting.drain(..scores.len() * FRAME);
        scores
    }
}

/// Follows frame scores. Both the start and the end of speech must persist before they count.
#[derive(Default)]
pub struct Endpointer {
    voiced_run: usize,
    quiet_frames: usize,
    heard_speech: bool,
}

impl Endpointer {
    pub fn push(&mut self, score: f32) {
        self.voiced_run = if score > VOICED { self.voiced_run + 1 } else { 0 };
        self.quiet_frames += 1;
        if self.voiced_run >= ONSET_FRAMES {
            (self.heard_speech, self.quiet_frames) = (true, 0);
        }
    }

    pub fn heard_speech(&self) -> bool {
        self.heard_speech
    }

    /// Whether there has been no speech for this long, and none is starting.
    pub fn quiet_for(&self, duration: Duration) -> bool {
        self.voiced_run == 0 && self.quiet_frames * FRAME >= samples_in(duration)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(runs: &[(f32, usize)]) -> Endpointer {
        let mut endpointer = Endpointer::default();
        runs.iter().flat_map(|&(score, frames)| vec![score; frames]).for_each(|score| endpointer.push(score));
        endpointer
    }

    #[test]
    fn a_click_starts_nothing_and_a_breath_ends_nothing() {
        let pause = Duration::from_millis(800);
        assert!(!after(&[(0.9, 3), (0.0, 100)]).heard_speech());
        assert!(!after(&[(0.9, 30), (0.0, 30), (0.9, 30), (0.0, 30)]).quiet_for(pause));
        assert!(after(&[(0.9, 30), (0.0, 30), (0.9, 2), (0.0, 30)]).quiet_for(pause));
    }
}
