//! The silence after the speech, encoded once for wide windows to end in.
//!
//! Whisper hears more surely with many seconds of silence after the speech, but each costs as much
//! to encode as a second of speech. What the layers make of that silence depends little on the
//! sound before it, so that of another sound will do.

use std::ops::Range;

use crate::encoder::{BATCH, Encoder};
use crate::memory::Memory;
use crate::rows::Rows;

/// How many of the encoder's positions a piece is given.
#[derive(Clone, Copy)]
pub struct Window {
    pub positions: usize,
    /// The first of them, which must be encoded. The rest may be padding that was kept.
    pub fresh: usize,
}

impl Window {
    pub fn all_fresh(positions: usize) -> Self {
        Self {
            positions,
            fresh: positions,
        }
    }
}

#[derive(Default)]
pub struct Padding {
    /// The batches that the sound reached into, which are not kept.
    skipped: usize,
    /// For each of the encoder's layers, the keys and values of each batch.
    layers: Vec<Vec<Rows>>,
    encoded: Vec<Rows>,
}

impl Padding {
    /// The sound fills the first `filled` positions of the spectrogram.
    pub fn new(encoder: &Encoder, spectrogram: Rows, filled: usize, mut memory: Memory) -> Self {
        let skipped = filled.div_ceil(BATCH);
        let mut batches = encoder.begin(spectrogram);
        let mut layers = Vec::new();
        for layer in &encoder.layers {
            let projected = layer.apply(&mut batches, &[], &mut memory);
            layers.push(projected.iter().skip(skipped).map(without_query).collect());
        }
        let silent = batches.iter().skip(skipped);
        Self {
            skipped,
            layers,
            encoded: silent.map(|batch| encoder.norm.apply(batch)).collect(),
        }
    }

    /// The positions to encode, and what follows them. Unless the padding reaches to the window's
    /// end, all must be encoded.
    pub fn split(&self, window: Window) -> (usize, Stretch<'_>) {
        let fresh = window.fresh.div_ceil(BATCH).max(self.skipped);
        let end = window.positions.div_ceil(BATCH);
        let (positions, batches) = if fresh < end && end <= self.skipped + self.encoded.len() {
            (fresh * BATCH, fresh - self.skipped..end - self.skipped)
        } else {
            (window.positions, 0..0)
        };
        let padding = self;
        (positions, Stretch { padding, batches })
    }
}

/// Some of the padding's batches, or none.
pub struct Stretch<'a> {
    padding: &'a Padding,
    batches: Range<usize>,
}

impl Stretch<'_> {
    pub fn keys_and_values(&self, layer: usize) -> &[Rows] {
        let kept = self.padding.layers.get(layer);
        kept.map_or(&[], |kept| &kept[self.batches.clone()])
    }

    pub fn encoded(&self) -> &[Rows] {
        &self.padding.encoded[self.batches.clone()]
    }
}

/// A projected row is a query, a key and a value.
fn without_query(projected: &Rows) -> Rows {
    let query = projected.width / 3;
    let rest: Vec<_> = projected.iter().map(|row| &row[query..]).collect();
    Rows {
        width: projected.width - query,
        values: rest.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_is_used_only_where_it_is_silent_and_reaches_the_end() {
        let padding = Padding {
            skipped: 3,
            layers: Vec::new(),
            encoded: vec![Rows::zeros(BATCH, 1); 7],
        };
        let split = |padding: &Padding, fresh, positions| {
            let (encoded, stretch) = padding.split(Window { positions, fresh });
            (encoded, stretch.batches)
        };
        assert_eq!(split(&padding, 200, 480), (240, 2..7));
        assert_eq!(split(&padding, 16, 400), (144, 0..6));
        assert_eq!(split(&padding, 200, 481), (481, 0..0));
        assert_eq!(split(&padding, 128, 128), (128, 0..0));
        assert_eq!(split(&padding, 400, 400), (400, 0..0));
        assert_eq!(split(&Padding::default(), 200, 480), (480, 0..0));
    }
}
