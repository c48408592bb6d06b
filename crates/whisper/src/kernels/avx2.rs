//! The kernels for AVX2. Inputs are rounded to 16 bits, at which a core does twice the
//! multiplications that it does in floats. At 8 bits it would do no more.

use std::arch::x86_64::*;
use std::array;

use bytemuck::{cast, cast_ref};
use fearless_simd::{Avx2, Level, kernel};

use super::{Block, Lanes, Levels};

/// Rows that are multiplied together. Their sums must stay in the 16 registers.
const TILE: usize = 6;

const BLOCKS_AHEAD: usize = 6;
const CACHE_LINE: usize = 64;

/// Proof that this CPU has the instructions.
#[derive(Clone, Copy)]
pub struct Kernels(Avx2);

impl Kernels {
    pub fn detect() -> Option<Self> {
        Level::new().as_avx2().map(Self)
    }

    /// Multiplies each value by `factor`, and rounds it.
    pub fn round(self, values: &[f32], factor: f32, levels: &mut [Levels]) {
        round(self.0, values, factor, levels);
    }

    /// Fills one of `sums` for each row.
    pub fn integer_products(self, panel: &[Block], rows: &[&[Levels]], sums: &mut [Lanes]) {
        let (rows, sums) = in_tiles(rows, sums, |tile| integer::<TILE>(self.0, panel, tile));
        let (rows, sums) = in_tiles(rows, sums, |tile| integer::<2>(self.0, panel, tile));
        in_tiles(rows, sums, |tile| integer::<1>(self.0, panel, tile));
    }

    /// Fills one of `sums` for each row.
    pub fn float_products(self, panel: &[Lanes], rows: &[&[f32]], sums: &mut [Lanes]) {
        let (rows, sums) = in_tiles(rows, sums, |tile| float::<TILE>(self.0, panel, tile));
        let (rows, sums) = in_tiles(rows, sums, |tile| float::<2>(self.0, panel, tile));
        in_tiles(rows, sums, |tile| float::<1>(self.0, panel, tile));
    }
}

/// Returns the rows that fill no whole tile, and their sums.
fn in_tiles<'a, Row: Copy, const ROWS: usize>(
    rows: &'a [Row],
    sums: &'a mut [Lanes],
    multiply: impl Fn([Row; ROWS]) -> [Lanes; ROWS],
) -> (&'a [Row], &'a mut [Lanes]) {
    let (tiles, rows_left) = rows.as_chunks();
    let (tile_sums, sums_left) = sums.as_chunks_mut();
    for (sums, &tile) in tile_sums.iter_mut().zip(tiles) {
        *sums = multiply(tile);
    }
    (rows_left, sums_left)
}

kernel!(
    fn round(avx2: Avx2, values: &[f32], factor: f32, levels: &mut [Levels]) {
        let factor = _mm256_set1_ps(factor);
        let levels = levels.as_flattened_mut().as_chunks_mut::<16>().0;
        for (levels, &values) in levels.iter_mut().zip(values.as_chunks::<16>().0) {
            let [low, high]: [__m256; 2] = cast(values);
            let low = _mm256_cvtps_epi32(_mm256_mul_ps(low, factor));
            let high = _mm256_cvtps_epi32(_mm256_mul_ps(high, factor));
            // Packing interleaves the two in fours, which the permutation undoes.
            let packed = _mm256_packs_epi32(low, high);
            *levels = cast(_mm256_permute4x64_epi64::<0b11_01_10_00>(packed));
        }
    }
);

kernel!(
    fn integer<const ROWS: usize>(
        avx2: Avx2,
        panel: &[Block],
        rows: [&[Levels]; ROWS],
    ) -> [Lanes; ROWS] {
        // Checked here, the lengths need no check inside the loop.
        for row in rows {
            assert!(row.len() >= panel.len());
        }
        let mut totals = [[_mm256_setzero_ps(); 2]; ROWS];
        for (index, block) in panel.iter().enumerate() {
            if ROWS < TILE {
                // With few rows, the pace is that at which the weights come from memory.
                let ahead = std::ptr::from_ref(block).wrapping_add(BLOCKS_AHEAD);
                for offset in (0..size_of::<Block>()).step_by(CACHE_LINE) {
                    _mm_prefetch::<_MM_HINT_T0>(ahead.wrapping_byte_add(offset).cast());
                }
            }
            let inputs: [&[[i16; 2]; 16]; ROWS] = array::from_fn(|row| cast_ref(&rows[row][index]));
            // A block's sum is at most 32 * 128 * 32768, which is 2 to the 27th.
            let mut sums = [[_mm256_setzero_si256(); 2]; ROWS];
            for (pair, &levels) in block.levels.iter().enumerate() {
                let [low, high]: [__m128i; 2] = cast(levels);
                let weights = [_mm256_cvtepi8_epi16(low), _mm256_cvtepi8_epi16(high)];
                for row in 0..ROWS {
                    let input = _mm256_set1_epi32(cast(inputs[row][pair]));
                    for half in 0..2 {
                        let products = _mm256_madd_epi16(weights[half], input);
                        sums[row][half] = _mm256_add_epi32(sums[row][half], products);
                    }
                }
            }
            let [low, high]: [__m128i; 2] = cast(block.scales);
            let scales = [_mm256_cvtph_ps(low), _mm256_cvtph_ps(high)];
            for row in 0..ROWS {
                for half in 0..2 {
                    let sum = _mm256_cvtepi32_ps(sums[row][half]);
                    totals[row][half] = _mm256_fmadd_ps(sum, scales[half], totals[row][half]);
                }
            }
        }
        array::from_fn(|row| cast(totals[row]))
    }
);

kernel!(
    fn float<const ROWS: usize>(
        avx2: Avx2,
        panel: &[Lanes],
        rows: [&[f32]; ROWS],
    ) -> [Lanes; ROWS] {
        // Checked here, the lengths need no check inside the loop.
        for row in rows {
            assert!(row.len() >= panel.len());
        }
        let mut totals = [[_mm256_setzero_ps(); 2]; ROWS];
        for (index, &weights) in panel.iter().enumerate() {
            let weights: [__m256; 2] = cast(weights);
            for row in 0..ROWS {
                let input = _mm256_set1_ps(rows[row][index]);
                for half in 0..2 {
                    totals[row][half] = _mm256_fmadd_ps(weights[half], input, totals[row][half]);
                }
            }
        }
        array::from_fn(|row| cast(totals[row]))
    }
);
