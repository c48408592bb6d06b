//! A loaded model, with its threads.

use std::io;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::decoder::Decoder;
use crate::encoder::{Encoder, STRIDE};
use crate::file::{ModelFile, Stack};
use crate::kernels::Kernels;
use crate::layers::Source;
use crate::memory::{HEAD_WIDTH, Memory};
use crate::spectrogram::Spectrogram;
use crate::vocabulary::Token;

pub struct Model {
    /// Its threads take work from each other, so one that another program holds up delays little.
    pool: ThreadPool,
    kernels: Kernels,
    width: usize,
    spectrogram: Spectrogram,
    encoder: Encoder,
    decoder: Decoder,
    /// How many tokens the decoder holds. `None` until speech has been encoded to the end.
    held: Option<usize>,
}

impl Model {
    /// The encoder's positions, of 20 ms each.
    pub const SPEECH_POSITIONS: usize = 1500;
    pub const TEXT_POSITIONS: usize = 448;

    /// `None` if this CPU or this file needs whisper.cpp.
    pub fn load(file: ModelFile, threads: usize) -> io::Result<Option<Self>> {
        let Some(kernels) = Kernels::detect().filter(|_| file.is_eight_bit) else {
            return Ok(None);
        };
        let width = file.encoder.width;
        let fits = |stack: Stack, positions| {
            (stack.positions, stack.width) == (positions, width)
                && stack.heads * HEAD_WIDTH == width
                && stack.layers > 0
        };
        if !fits(file.encoder, Self::SPEECH_POSITIONS) || !fits(file.decoder, Self::TEXT_POSITIONS)
        {
            return Ok(None);
        }
        let source = Source {
            tensors: file.tensors,
            kernels,
            width,
        };
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|index| format!("whisper-{index}"));
        Ok(Some(Self {
            encoder: Encoder::load(&source, file.encoder, file.bands)?,
            decoder: Decoder::load(&source, file.decoder, file.tokens)?,
            spectrogram: Spectrogram::new(kernels, file.filters),
            pool: pool.build().map_err(io::Error::other)?,
            kernels,
            width,
            held: None,
        }))
    }

    /// Encodes 16 kHz samples in a window of this many positions. `must_stop` is asked between
    /// layers, and the result is false if it has stopped the work.
    pub fn encode(&mut self, samples: &[f32], window: usize, must_stop: &dyn Fn() -> bool) -> bool {
        self.held = None;
        let frames = window.clamp(1, Self::SPEECH_POSITIONS) * STRIDE;
        let (pool, encoder) = (&self.pool, &self.encoder);
        let mut batches = pool.install(|| encoder.begin(self.spectrogram.of(samples, frames)));
        let mut memory = Memory::new(self.kernels, self.width);
        for layer in &encoder.layers {
            if must_stop() {
                return false;
            }
            pool.install(|| layer.apply(&mut batches, &mut memory));
        }
        let encoded: Vec<_> = batches
            .iter()
            .map(|batch| encoder.norm.apply(batch))
            .collect();
        for layer in &mut self.decoder.layers {
            if must_stop() {
                return false;
            }
            pool.install(|| layer.hear(&encoded));
        }
        self.held = Some(0);
        true
    }

    /// The logits of what follows `tokens`, and then of what would follow each of `guesses` that has
    /// room. The tokens follow the first `kept` of the calls before, with their guesses.
    /// `None` if there is no speech or no token, or no room for them.
    pub fn decode(
        &mut self,
        tokens: &[Token],
        guesses: &[Token],
        kept: usize,
    ) -> Option<Vec<Vec<f32>>> {
        let known = |&token| {
            usize::try_from(token)
                .ok()
                .filter(|&token| token < self.decoder.tokens())
        };
        if kept > self.held? || tokens.is_empty() {
            return None;
        }
        let room = Self::TEXT_POSITIONS.checked_sub(kept + tokens.len())?;
        let all = tokens.iter().chain(guesses.iter().take(room));
        let all: Vec<_> = all.map(known).collect::<Option<_>>()?;
        self.held = Some(kept + all.len());
        let scored = all.len() - tokens.len() + 1;
        let logits = self.pool.install(|| self.decoder.read(&all, kept, scored));
        Some(logits.iter().map(<[f32]>::to_vec).collect())
    }
}
