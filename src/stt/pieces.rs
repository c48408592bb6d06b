//! Cuts a stream into pieces that whisper can take: trimmed of silence, and split where it is quietest.

use std::ops::Range;

use crate::audio::voice::{Detector, FRAME, ONSET_FRAMES, VOICED};
use crate::audio::{RATE, rms};

const fn frames(milliseconds: usize) -> usize {
    milliseconds * RATE / 1000 / FRAME
}

/// A piece is cut between these two lengths. Whisper could take 30 s, but its memory grows with the square.
const CUT_FROM: usize = frames(10_000);
const CUT_BY: usize = frames(20_000);

/// A cut is made in the middle of the quietest stretch of this length.
const CUT_SPAN: usize = frames(320);

/// Kept before and after the speech, for soft sounds that the detector misses.
const MARGIN: usize = frames(400);

#[derive(Clone)]
pub struct Piece {
    pub samples: Vec<f32>,
    /// Where the last speech ends, in samples.
    pub speech_end: usize,
}

#[derive(Default)]
pub struct Cutter {
    detector: Detector,
    samples: Vec<f32>,
    scores: Vec<f32>,
    any_sound: bool,
}

impl Cutter {
    pub fn push(&mut self, samples: &[f32]) {
        self.any_sound = self.any_sound || samples.iter().any(|sample| sample.abs() > 1e-6);
        self.scores.extend(self.detector.score(samples));
        self.samples.extend(samples);
    }

    pub fn heard_any_sound(&self) -> bool {
        self.any_sound
    }

    /// The next piece with speech in it. Before the stream has `ended`, only a full one.
    pub fn next_piece(&mut self, ended: bool) -> Option<Piece> {
        loop {
            let cut = match self.scores.len() {
                length if length > CUT_BY => self.quietest(CUT_FROM..CUT_BY),
                length if ended && length > 0 => length,
                _ => return None,
            };
            let piece = self.trimmed(cut);
            self.scores.drain(..cut);
            self.samples.drain(..cut * FRAME);
            if piece.is_some() {
                return piece;
            }
        }
    }

    fn quietest(&self, within: Range<usize>) -> usize {
        let level = rms(&self.samples).max(1e-6);
        let activity: Vec<f32> =
            within.clone().map(|at| self.scores[at] + rms(&self.samples[at * FRAME..][..FRAME]) / level).collect();
        let stretches = activity.windows(CUT_SPAN).map(|stretch| stretch.iter().sum::<f32>());
        let start = stretches.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(start, _)| start);
        within.start + start + CUT_SPAN / 2
    }

    fn trimmed(&self, length: usize) -> Option<Piece> {
        let scores = &self.scores[..length];
        let is_speech = |run: &[f32]| run.iter().all(|&score| score > VOICED);
        let first = scores.windows(ONSET_FRAMES).position(is_speech)?;
        let last = scores.windows(ONSET_FRAMES).rposition(is_speech)? + ONSET_FRAMES;
        let (start, end) = (first.saturating_sub(MARGIN), (last + MARGIN).min(length));
        // Whisper takes nothing under 100 ms.
        let mut samples = self.samples[start * FRAME..end * FRAME].to_vec();
        samples.resize(samples.len().max(RATE / 4), 0.0);
        Some(Piece { samples, speech_end: (last - start) * FRAME })
    }
}
