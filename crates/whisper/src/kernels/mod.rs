//! The inner loops. Each multiplies rows of inputs with a panel: the weights of 16 outputs.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(not(target_arch = "x86_64"))]
mod none;

#[cfg(target_arch = "x86_64")]
pub use avx2::Kernels;
#[cfg(not(target_arch = "x86_64"))]
pub use none::Kernels;

use crate::file::BLOCK;

/// The outputs of a panel.
pub const LANES: usize = 16;

pub type Lanes = [f32; LANES];

/// A block of inputs, as integers.
pub type Levels = [i16; BLOCK];

/// A panel's weights for one block of inputs.
#[derive(Clone, Default)]
#[repr(align(32))]
pub struct Block {
    /// The bits of an `f16` for each output.
    pub scales: [u16; LANES],
    /// By pair of inputs, and then by output, since one instruction sums the products of a pair.
    pub levels: [[[i8; 2]; LANES]; BLOCK / 2],
}
