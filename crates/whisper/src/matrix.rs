//! Matrices of weights, laid out in panels for the kernels, and multiplied on all threads.

use half::f16;
use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_vecmath::MinMax;

use crate::file::{BLOCK, StoredBlock};
use crate::kernels::{Block, Kernels, LANES, Lanes, Levels};
use crate::rows::Rows;

/// With fewer multiplications than this, handing a share to another thread costs more than it saves.
const LEAST_SHARE: usize = 1 << 15;

/// A model's 8-bit weights, each exactly as it is stored.
pub struct QuantisedMatrix {
    kernels: Kernels,
    outputs: usize,
    blocks_per_row: usize,
    /// Panel after panel.
    blocks: Vec<Block>,
}

impl QuantisedMatrix {
    /// `stored` has a row of `inputs` weights for each output.
    pub fn new(kernels: Kernels, stored: &[StoredBlock], inputs: usize) -> Self {
        let blocks_per_row = inputs / BLOCK;
        let outputs = stored.len() / blocks_per_row;
        let mut blocks = vec![Block::default(); outputs.div_ceil(LANES) * blocks_per_row];
        for (output, row) in stored.chunks_exact(blocks_per_row).enumerate() {
            let panel = &mut blocks[output / LANES * blocks_per_row..];
            let lane = output % LANES;
            for (block, [low, high, levels @ ..]) in panel.iter_mut().zip(row) {
                block.scales[lane] = u16::from_le_bytes([*low, *high]);
                for (lanes, pair) in block.levels.iter_mut().zip(levels.as_chunks().0) {
                    lanes[lane] = pair.map(u8::cast_signed);
                }
            }
        }
        Self {
            kernels,
            outputs,
            blocks_per_row,
            blocks,
        }
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// The weights of one output.
    pub fn row(&self, output: usize) -> impl Iterator<Item = f32> {
        let lane = output % LANES;
        self.panel(output / LANES).iter().flat_map(move |block| {
            let scale = f16::from_bits(block.scales[lane]).to_f32();
            let levels = block.levels.iter().flat_map(move |lanes| lanes[lane]);
            levels.map(move |level| f32::from(level) * scale)
        })
    }

    pub fn multiply(&self, input: &Rows) -> Rows {
        let mut levels = vec![[0; BLOCK]; input.count() * self.blocks_per_row];
        let rounded = levels.chunks_exact_mut(self.blocks_per_row);
        let steps: Vec<_> = (input.iter().zip(rounded))
            .map(|(row, levels)| self.round(row, levels))
            .collect();
        let rows: Vec<_> = levels.chunks_exact(self.blocks_per_row).collect();
        by_panels(rows.len(), input.width, self.outputs, |panel, sums| {
            self.kernels
                .integer_products(self.panel(panel), &rows, sums);
            for (sums, step) in sums.iter_mut().zip(&steps) {
                *sums = sums.map(|sum| sum * step);
            }
        })
    }

    /// Returns what one level is worth.
    fn round(&self, row: &[f32], levels: &mut [Levels]) -> f32 {
        let (least, most) = MinMax::new(row).dispatch();
        let step = most.max(-least).max(1e-20) / f32::from(i16::MAX);
        self.kernels.round(row, step.recip(), levels);
        step
    }

    fn panel(&self, index: usize) -> &[Block] {
        &self.blocks[index * self.blocks_per_row..][..self.blocks_per_row]
    }
}

/// For the few weights that a model keeps at full precision.
pub struct FloatMatrix {
    kernels: Kernels,
    inputs: usize,
    outputs: usize,
    /// Panel after panel.
    lanes: Vec<Lanes>,
}

impl FloatMatrix {
    /// `weights` has a row for each output.
    pub fn new(kernels: Kernels, weights: &Rows) -> Self {
        let (inputs, outputs) = (weights.width, weights.count());
        let mut lanes = vec![[0.0; LANES]; outputs.div_ceil(LANES) * inputs];
        for (output, row) in weights.iter().enumerate() {
            for (lanes, &weight) in lanes[output / LANES * inputs..].iter_mut().zip(row) {
                lanes[output % LANES] = weight;
            }
        }
        Self {
            kernels,
            inputs,
            outputs,
            lanes,
        }
    }

    pub fn multiply(&self, rows: &[&[f32]]) -> Rows {
        by_panels(rows.len(), self.inputs, self.outputs, |panel, sums| {
            let panel = &self.lanes[panel * self.inputs..][..self.inputs];
            self.kernels.float_products(panel, rows, sums);
        })
    }
}

/// `fill` gets a panel's number, and gives its sums for every row.
fn by_panels(
    rows: usize,
    inputs: usize,
    outputs: usize,
    fill: impl Fn(usize, &mut [Lanes]) + Sync,
) -> Rows {
    let mut sums = vec![[0.0; LANES]; outputs.div_ceil(LANES) * rows];
    sums.par_chunks_exact_mut(rows)
        .with_min_len(LEAST_SHARE.div_ceil(rows * inputs * LANES))
        .enumerate()
        .for_each(|(panel, sums)| fill(panel, sums));
    let mut values = Vec::with_capacity(rows * outputs + LANES);
    for row in 0..rows {
        for panel in sums.chunks_exact(rows) {
            values.extend_from_slice(&panel[row]);
        }
        // The last panel may have lanes to spare.
        values.truncate((row + 1) * outputs);
    }
    Rows {
        width: outputs,
        values,
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_give_the_plain_product_for_any_number_of_rows() {
        let kernels = Kernels::detect().expect("the test needs AVX2");
        let mut random = fastrand::Rng::with_seed(1);
        let (inputs, outputs) = (3 * BLOCK, LANES + 5);
        let mut stored = vec![[0; 2 + BLOCK]; outputs * inputs / BLOCK];
        let mut weights = Rows::zeros(0, inputs);
        for block in &mut stored {
            let scale = f16::from_f32(random.f32() / 100.0);
            random.fill(block);
            block[..2].copy_from_slice(&scale.to_le_bytes());
            let weight = |&level: &u8| f32::from(level.cast_signed()) * scale.to_f32();
            weights.values.extend(block[2..].iter().map(weight));
        }
        let quantised = QuantisedMatrix::new(kernels, &stored, inputs);
        let float = FloatMatrix::new(kernels, &weights);
        assert_eq!(
            quantised.row(LANES + 2).collect::<Vec<_>>(),
            weights.iter().nth(LANES + 2).unwrap()
        );

        for count in 1..=15 {
            let mut input = Rows::zeros(count, inputs);
            // The first row stays at zero, which has no largest value to scale by.
            input.values[inputs..].fill_with(|| random.f32() * 2.0 - 1.5);
            let rows: Vec<_> = input.iter().collect();
            for product in [quantised.multiply(&input), float.multiply(&rows)] {
                assert_eq!((product.count(), product.width), (count, outputs));
                for (row, sums) in input.iter().zip(product.iter()) {
                    for (weights, sum) in weights.iter().zip(sums) {
                        let plain: f32 = row.iter().zip(weights).map(|(a, b)| a * b).sum();
                        assert!((plain - sum).abs() < 1e-3, "{sum} for {plain}");
                    }
                }
            }
        }
    }
}
