//! From the encoded speech and the tokens so far to the odds of the next token.

use std::io;

use rayon::prelude::*;

use crate::file::Stack;
use crate::layers::{Attention, FeedForward, Linear, Norm, Source};
use crate::matrix::QuantisedMatrix;
use crate::memory::{Memory, Reach};
use crate::rows::Rows;

pub struct Decoder {
    /// A row for each token. They serve both to read tokens and to score them.
    embeddings: QuantisedMatrix,
    positions: Rows,
    pub layers: Vec<Layer>,
    norm: Norm,
}

impl Decoder {
    pub fn load(source: &Source, stack: Stack, tokens: usize) -> io::Result<Self> {
        let (tensors, width) = (&source.tensors, stack.width);
        let layer = |index| Layer::load(source, &format!("decoder.blocks.{index}"));
        let embeddings = tensors.blocks("decoder.token_embedding.weight", tokens * width)?;
        let values = tensors.floats("decoder.positional_embedding", stack.positions * width)?;
        Ok(Self {
            embeddings: QuantisedMatrix::new(source.kernels, embeddings.as_chunks().0, width),
            positions: Rows { width, values },
            layers: (0..stack.layers).map(layer).collect::<io::Result<_>>()?,
            norm: Norm::load(source, "decoder.ln")?,
        })
    }

    pub fn tokens(&self) -> usize {
        self.embeddings.outputs()
    }

    /// The logits of what follows each of the last `scored` of `tokens`, which themselves follow the
    /// first `kept` of earlier calls.
    pub fn read(&mut self, tokens: &[usize], kept: usize, scored: usize) -> Rows {
        let width = self.positions.width;
        let embedded = tokens.iter().flat_map(|&token| self.embeddings.row(token));
        let mut state = Rows {
            width,
            values: embedded.collect(),
        };
        state.add(&self.positions.values[kept * width..]);
        for layer in &mut self.layers {
            layer.apply(&mut state, kept);
        }
        state.values.drain(..(tokens.len() - scored) * width);
        self.embeddings.multiply(&self.norm.apply(&state))
    }
}

pub struct Layer {
    to_text: Attention,
    text: Memory,
    to_speech: Attention,
    speech_projection: Linear,
    speech: Memory,
    feed_forward: FeedForward,
}

impl Layer {
    fn load(source: &Source, name: &str) -> io::Result<Self> {
        let cross = format!("{name}.cross_attn");
        Ok(Self {
            to_text: Attention::load(source, &format!("{name}.attn"), &["query", "key", "value"])?,
            text: Memory::new(source.kernels, source.width),
            to_speech: Attention::load(source, &cross, &["query"])?,
            speech_projection: Linear::load(source, &cross, &["key", "value"])?,
            speech: Memory::new(source.kernels, source.width),
            feed_forward: FeedForward::load(source, &format!("{name}.mlp"))?,
        })
    }

    pub fn hear(&mut self, encoded: &[Rows]) {
        let project = |batch| self.speech_projection.apply(batch);
        let projected: Vec<_> = encoded.par_iter().map(project).collect();
        self.speech.extend(0, &projected);
    }

    fn apply(&mut self, state: &mut Rows, kept: usize) {
        let projected = self.to_text.project(state);
        self.text.extend(kept, std::slice::from_ref(&projected));
        self.to_text
            .add(state, &self.text.recall(&projected, Reach::Earlier));
        let queries = self.to_speech.project(state);
        self.to_speech
            .add(state, &self.speech.recall(&queries, Reach::All));
        self.feed_forward.add(state);
    }
}
