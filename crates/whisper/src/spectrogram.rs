//! What the encoder is given: the loudness in each mel band, for every 10 ms.

use std::f32::consts::TAU;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use crate::file::FFT_BINS;
use crate::kernels::Kernels;
use crate::matrix::FloatMatrix;
use crate::rows::Rows;

// In samples.
const FRAME: usize = 400;
const HOP: usize = 160;

// In powers of ten: what counts as no sound at all, and the range below the loudest value.
const SILENCE: f32 = -10.0;
const RANGE: f32 = 8.0;

pub struct Spectrogram {
    fft: Arc<dyn RealToComplex<f32>>,
    taper: [f32; FRAME],
    filters: FloatMatrix,
}

impl Spectrogram {
    pub fn new(kernels: Kernels, filters: Vec<f32>) -> Self {
        let filters = Rows {
            width: FFT_BINS,
            values: filters,
        };
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FRAME),
            taper: std::array::from_fn(|at| 0.5 - 0.5 * (TAU * at as f32 / FRAME as f32).cos()),
            filters: FloatMatrix::new(kernels, &filters),
        }
    }

    /// The samples are cut to this many frames, or silence follows them.
    pub fn of(&self, samples: &[f32], frames: usize) -> Rows {
        let power = self.power(samples, frames);
        let mut bands = self.filters.multiply(&power.iter().collect::<Vec<_>>());
        let mut loudest = SILENCE;
        for value in &mut bands.values {
            *value = value.log10().max(SILENCE);
            loudest = loudest.max(*value);
        }
        bands.values.resize(frames * bands.width, SILENCE);
        for value in &mut bands.values {
            *value = (value.max(loudest - RANGE) + 4.0) / 4.0;
        }
        bands
    }

    /// Only of the frames that the samples reach into.
    fn power(&self, samples: &[f32], frames: usize) -> Rows {
        let reached = (samples.len() + FRAME / 2).div_ceil(HOP);
        let mut power = Rows::zeros(reached.min(frames), FFT_BINS);
        let mut spectrum = self.fft.make_output_vec();
        let mut scratch = self.fft.make_scratch_vec();
        for (index, row) in power.iter_mut().enumerate() {
            let mut frame = self.taper;
            for (at, value) in (index * HOP..).zip(&mut frame) {
                // A frame is centred on its time, and what lies before the start is its mirror image.
                *value *= samples.get(at.abs_diff(FRAME / 2)).unwrap_or(&0.0);
            }
            self.fft
                .process_with_scratch(&mut frame, &mut spectrum, &mut scratch)
                .expect("the plan made the buffers");
            for (value, bin) in row.iter_mut().zip(&spectrum) {
                *value = bin.norm_sqr();
            }
        }
        power
    }
}
