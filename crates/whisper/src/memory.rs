//! Attention: the keys and values of the positions so far, and what queries recall of them.

use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use crate::kernels::{Kernels, LANES, Lanes};
use crate::rows::Rows;

/// The same in every size of Whisper.
pub const HEAD_WIDTH: usize = 64;

/// One over the root of the head's width.
const KEY_SCALE: f32 = 0.125;

const VALUE_PANELS: usize = HEAD_WIDTH / LANES;

/// Which positions a query may attend to.
#[derive(Clone, Copy)]
pub enum Reach {
    All,
    /// The queries are those of the last positions, and none sees a later one.
    Earlier,
}

pub struct Memory {
    kernels: Kernels,
    heads: Vec<Head>,
}

impl Memory {
    pub fn new(kernels: Kernels, width: usize) -> Self {
        Self {
            kernels,
            heads: vec![Head::default(); width / HEAD_WIDTH],
        }
    }

    /// Keeps the first `kept` positions, and adds one for each row. A row ends in its key and value.
    pub fn extend(&mut self, kept: usize, batches: &[Rows]) {
        let width = self.heads.len() * HEAD_WIDTH;
        let added: usize = batches.iter().map(Rows::count).sum();
        let heads = self.heads.par_iter_mut().enumerate();
        heads.for_each(|(index, head)| {
            head.resize(kept + added);
            for (position, row) in (kept..).zip(batches.iter().flat_map(Rows::iter)) {
                let key = &row[row.len() - 2 * width + index * HEAD_WIDTH..];
                head.set(position, key, &key[width..]);
            }
        });
    }

    /// Each row begins with its query.
    pub fn recall(&self, queries: &Rows, reach: Reach) -> Rows {
        let recall = |(index, head): (usize, &Head)| {
            let rows = queries.iter().map(|row| &row[index * HEAD_WIDTH..]);
            head.recall(self.kernels, &rows.collect::<Vec<_>>(), reach)
        };
        let heads: Vec<_> = self.heads.par_iter().enumerate().map(recall).collect();
        let mut recalled = Rows::zeros(0, self.heads.len() * HEAD_WIDTH);
        recalled.values.reserve(queries.count() * recalled.width);
        for row in 0..queries.count() {
            for panel in heads.iter().flatten() {
                recalled.values.extend_from_slice(&panel[row]);
            }
        }
        recalled
    }
}

#[derive(Clone, Default)]
struct Head {
    /// Panels whose outputs are positions.
    keys: Vec<[Lanes; HEAD_WIDTH]>,
    /// Panels whose inputs are positions.
    values: [Vec<Lanes>; VALUE_PANELS],
}

impl Head {
    fn resize(&mut self, positions: usize) {
        let blank = [0.0; LANES];
        self.keys
            .resize(positions.div_ceil(LANES), [blank; HEAD_WIDTH]);
        for panel in &mut self.values {
            panel.resize(positions, blank);
        }
    }

    fn set(&mut self, position: usize, key: &[f32], value: &[f32]) {
        for (lanes, part) in self.keys[position / LANES].iter_mut().zip(key) {
            lanes[position % LANES] = part * KEY_SCALE;
        }
        for (panel, &lanes) in self.values.iter_mut().zip(value.as_chunks().0) {
            panel[position] = lanes;
        }
    }

    /// Gives each panel's lanes for each query.
    fn recall(
        &self,
        kernels: Kernels,
        queries: &[&[f32]],
        reach: Reach,
    ) -> [Vec<Lanes>; VALUE_PANELS] {
        let positions = self.values[0].len();
        let mut weights = Rows::zeros(queries.len(), self.keys.len() * LANES);
        let mut scores = vec![[0.0; LANES]; queries.len()];
        for (index, panel) in self.keys.iter().enumerate() {
            kernels.float_products(panel, queries, &mut scores);
            for (row, scores) in weights.iter_mut().zip(&scores) {
                row.as_chunks_mut().0[index] = *scores;
            }
        }
        for (later_queries, row) in weights.iter_mut().rev().enumerate() {
            let (seen, unseen) = row.split_at_mut(match reach {
                Reach::All => positions,
                Reach::Earlier => positions - later_queries,
            });
            Softmax::new_mut(seen).dispatch();
            unseen.fill(0.0);
        }
        let weights: Vec<_> = weights.iter().collect();
        self.values.each_ref().map(|panel| {
            let mut sums = vec![[0.0; LANES]; queries.len()];
            kernels.float_products(panel, &weights, &mut sums);
            sums
        })
    }
}
