//! Whisper's network, for the usual case: a model at 8 bits, on a CPU with AVX2.
//!
//! whisper.cpp runs all other cases, and reads the same files. This is nearly twice as quick for a
//! command, since it lays the weights out for its kernels as it loads them. Its encoder can also be
//! stopped, so a draft that has gone stale holds nothing up.

// The modules stand in layers. Each imports only from those above it.

mod file;
mod kernels;
mod rows;

mod matrix;
mod vocabulary;

mod distribution;
mod layers;
mod memory;
mod spectrogram;

mod decoder;
mod encoder;

mod model;

pub use distribution::Distribution;
pub use file::{FFT_BINS, ModelFile};
pub use model::Model;
pub use vocabulary::{Token, Vocabulary};
