//! From the spectrogram to a row for every 20 ms, in which the decoder reads the speech.
//!
//! The rows are kept in batches. A thread takes a batch through a whole layer, so its values stay in
//! that core's cache.

use std::io;

use rayon::prelude::*;
use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;

use crate::file::Stack;
use crate::layers::{Attention, FeedForward, Norm, Source};
use crate::matrix::FloatMatrix;
use crate::memory::{Memory, Reach};
use crate::rows::Rows;

/// The rows of a batch.
const BATCH: usize = 48;

/// The neighbouring rows that a convolution weighs.
const TAPS: usize = 3;

/// The spectrogram's frames in one position.
pub const STRIDE: usize = 2;

pub struct Encoder {
    first: Convolution,
    second: Convolution,
    positions: Vec<f32>,
    pub layers: Vec<Layer>,
    pub norm: Norm,
}

impl Encoder {
    pub fn load(source: &Source, stack: Stack, mel_bands: usize) -> io::Result<Self> {
        let layer = |index| Layer::load(source, &format!("encoder.blocks.{index}"));
        let positions = stack.positions * stack.width;
        Ok(Self {
            first: Convolution::load(source, "encoder.conv1", mel_bands)?,
            second: Convolution::load(source, "encoder.conv2", stack.width)?,
            positions: source
                .tensors
                .floats("encoder.positional_embedding", positions)?,
            layers: (0..stack.layers).map(layer).collect::<io::Result<_>>()?,
            norm: Norm::load(source, "encoder.ln_post")?,
        })
    }

    /// The batches that the first layer takes.
    pub fn begin(&self, spectrogram: Rows) -> Vec<Rows> {
        let frames = self.first.apply(&[spectrogram], 1);
        let mut batches = self.second.apply(&frames, STRIDE);
        for (index, batch) in batches.iter_mut().enumerate() {
            batch.add(&self.positions[index * BATCH * batch.width..]);
        }
        batches
    }
}

pub struct Layer {
    attention: Attention,
    feed_forward: FeedForward,
}

impl Layer {
    fn load(source: &Source, name: &str) -> io::Result<Self> {
        let projections = ["query", "key", "value"];
        Ok(Self {
            attention: Attention::load(source, &format!("{name}.attn"), &projections)?,
            feed_forward: FeedForward::load(source, &format!("{name}.mlp"))?,
        })
    }

    /// What `memory` held is replaced.
    pub fn apply(&self, batches: &mut [Rows], memory: &mut Memory) {
        let project = |batch| self.attention.project(batch);
        let projected: Vec<_> = batches.par_iter().map(project).collect();
        memory.extend(0, &projected);
        (batches, &projected)
            .into_par_iter()
            .for_each(|(batch, queries)| {
                self.attention
                    .add(batch, &memory.recall(queries, Reach::All));
                self.feed_forward.add(batch);
            });
    }
}

struct Convolution {
    channels: usize,
    /// By tap and then by channel, which is how neighbouring rows lie in memory.
    weights: FloatMatrix,
    bias: Vec<f32>,
}

impl Convolution {
    fn load(source: &Source, name: &str, channels: usize) -> io::Result<Self> {
        let (tensors, inputs) = (&source.tensors, channels * TAPS);
        let stored = tensors.floats(&format!("{name}.weight"), source.width * inputs)?;
        let mut weights = Rows::zeros(source.width, inputs);
        for (row, stored) in weights.iter_mut().zip(stored.chunks_exact(inputs)) {
            for (at, &weight) in stored.iter().enumerate() {
                row[at % TAPS * channels + at / TAPS] = weight;
            }
        }
        Ok(Self {
            channels,
            weights: FloatMatrix::new(source.kernels, &weights),
            bias: tensors.floats(&format!("{name}.bias"), source.width)?,
        })
    }

    fn apply(&self, batches: &[Rows], stride: usize) -> Vec<Rows> {
        let blank = vec![0.0; self.channels];
        let mut parts = vec![blank.as_slice()];
        parts.extend(batches.iter().map(|batch| batch.values.as_slice()));
        parts.push(&blank);
        let padded = parts.concat();
        let neighbours: Vec<_> = padded
            .windows(TAPS * self.channels)
            .step_by(stride * self.channels)
            .collect();
        let convolve = |rows| {
            let mut batch = self.weights.multiply(rows);
            batch.add_to_each(&self.bias);
            Gelu {}.map_mut(&mut batch.values);
            batch
        };
        neighbours.par_chunks(BATCH).map(convolve).collect()
    }
}
