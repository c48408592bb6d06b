//! The values that flow through the network: a row for each position.

use std::slice::{ChunksExact, ChunksExactMut};

#[derive(Clone)]
pub struct Rows {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Rows {
    pub fn zeros(count: usize, width: usize) -> Self {
        Self {
            width,
            values: vec![0.0; count * width],
        }
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn iter(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    pub fn iter_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.width)
    }

    /// Of `values`, only as many count as the rows have.
    pub fn add(&mut self, values: &[f32]) {
        add(&mut self.values, values);
    }

    pub fn add_to_each(&mut self, row: &[f32]) {
        self.iter_mut().for_each(|sums| add(sums, row));
    }
}

fn add(sums: &mut [f32], values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}
