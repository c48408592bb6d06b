//! The parts that the encoder and the decoder share.

use std::io;

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::file::Tensors;
use crate::kernels::Kernels;
use crate::matrix::QuantisedMatrix;
use crate::rows::Rows;

/// How much wider a feed-forward part is inside.
const WIDENING: usize = 4;

const NORM_EPSILON: f32 = 1e-5;

/// What every part is loaded from.
pub struct Source {
    pub tensors: Tensors,
    pub kernels: Kernels,
    pub width: usize,
}

pub struct Linear {
    weights: QuantisedMatrix,
    bias: Vec<f32>,
}

impl Linear {
    /// The outputs of several names stand side by side, so that one product gives them all.
    pub fn load(source: &Source, within: &str, names: &[&str]) -> io::Result<Self> {
        Self::load_sized(source, within, names, source.width, source.width)
    }

    fn load_sized(
        source: &Source,
        within: &str,
        names: &[&str],
        inputs: usize,
        outputs: usize,
    ) -> io::Result<Self> {
        let tensors = &source.tensors;
        let (mut stored, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            stored.extend(tensors.blocks(&format!("{within}.{name}.weight"), inputs * outputs)?);
            bias.extend(match *name {
                "key" => vec![0.0; outputs],
                _ => tensors.floats(&format!("{within}.{name}.bias"), outputs)?,
            });
        }
        let weights = QuantisedMatrix::new(source.kernels, stored.as_chunks().0, inputs);
        Ok(Self { weights, bias })
    }

    pub fn apply(&self, input: &Rows) -> Rows {
        let mut output = self.weights.multiply(input);
        output.add_to_each(&self.bias);
        output
    }
}

pub struct Norm {
    gain: Vec<f32>,
    bias: Vec<f32>,
}

impl Norm {
    pub fn load(source: &Source, name: &str) -> io::Result<Self> {
        let part = |part| {
            source
                .tensors
                .floats(&format!("{name}.{part}"), source.width)
        };
        Ok(Self {
            gain: part("weight")?,
            bias: part("bias")?,
        })
    }

    pub fn apply(&self, input: &Rows) -> Rows {
        let mut output = input.clone();
        for row in output.iter_mut() {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + NORM_EPSILON).sqrt().recip(),
                element_scale: Some(&self.gain),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
        output
    }
}

/// The weights on either side of a `Memory`.
pub struct Attention {
    norm: Norm,
    input: Linear,
    output: Linear,
}

impl Attention {
    /// `projections` names what [`Self::project`] gives for each row.
    pub fn load(source: &Source, name: &str, projections: &[&str]) -> io::Result<Self> {
        Ok(Self {
            norm: Norm::load(source, &format!("{name}_ln"))?,
            input: Linear::load(source, name, projections)?,
            output: Linear::load(source, name, &["out"])?,
        })
    }

    pub fn project(&self, state: &Rows) -> Rows {
        self.input.apply(&self.norm.apply(state))
    }

    pub fn add(&self, state: &mut Rows, recalled: &Rows) {
        state.add(&self.output.apply(recalled).values);
    }
}

pub struct FeedForward {
    norm: Norm,
    widen: Linear,
    narrow: Linear,
}

impl FeedForward {
    pub fn load(source: &Source, name: &str) -> io::Result<Self> {
        let (outside, inside) = (source.width, source.width * WIDENING);
        Ok(Self {
            norm: Norm::load(source, &format!("{name}_ln"))?,
            widen: Linear::load_sized(source, name, &["0"], outside, inside)?,
            narrow: Linear::load_sized(source, name, &["2"], inside, outside)?,
        })
    }

    pub fn add(&self, state: &mut Rows) {
        let mut inside = self.widen.apply(&self.norm.apply(state));
        Gelu {}.map_mut(&mut inside.values);
        state.add(&self.narrow.apply(&inside).values);
    }
}
