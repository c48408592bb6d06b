//! ggml's ways of storing a tensor.

use std::io::{self, Write};

use half::f16;

/// Values that share one scale in `Q4_0` and `Q8_0`.
pub const BLOCK: usize = 32;

/// The discriminants are ggml's type numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    F32 = 0,
    F16 = 1,
    Q4_0 = 2,
    Q8_0 = 8,
}

impl Storage {
    pub fn bytes(self, values: usize) -> usize {
        match self {
            Self::F32 => values * 4,
            Self::F16 => values * 2,
            Self::Q4_0 => values / BLOCK * (BLOCK / 2 + 2),
            Self::Q8_0 => values / BLOCK * (BLOCK + 2),
        }
    }

    pub fn write(self, values: &[f32], out: &mut impl Write) -> io::Result<()> {
        let mut bytes = Vec::with_capacity(self.bytes(values.len()));
        match self {
            Self::F32 => bytes.extend(values.iter().flat_map(|value| value.to_le_bytes())),
            Self::F16 => bytes.extend(
                values
                    .iter()
                    .flat_map(|&value| f16::from_f32(value).to_le_bytes()),
            ),
            Self::Q4_0 => bytes.extend(values.as_chunks().0.iter().flat_map(four_bit_block)),
            Self::Q8_0 => {
                for block in values.chunks_exact(BLOCK) {
                    let scale = block
                        .iter()
                        .fold(0.0, |peak: f32, value| peak.max(value.abs()))
                        / 127.0;
                    let inverse = if scale > 0.0 { scale.recip() } else { 0.0 };
                    bytes.extend(f16::from_f32(scale).to_le_bytes());
                    bytes.extend(
                        block
                            .iter()
                            .map(|value| ((value * inverse).round() as i8).cast_unsigned()),
                    );
                }
            }
        }
        out.write_all(&bytes)
    }
}

/// A scale, and then each value as a level from -8 to 7. A byte holds a level from each half of the
/// block.
fn four_bit_block(block: &[f32; BLOCK]) -> [u8; BLOCK / 2 + 2] {
    let peak = block.iter().fold(0.0, |peak: f32, &value| {
        if value.abs() > peak.abs() {
            value
        } else {
            peak
        }
    });
    let mut best = Fit {
        scale: 0.0,
        levels: [0.0; BLOCK],
        explained: 0.0,
    };
    // Putting the peak exactly on the outermost level is seldom best for the other values.
    for peak_level in [-7.2, -7.6, -8.0, -8.4, -8.8] {
        let fit = Fit::new(block, peak_level / peak);
        if fit.explained > best.explained {
            best = fit;
        }
    }
    let mut bytes = [0; BLOCK / 2 + 2];
    bytes[..2].copy_from_slice(&f16::from_f32(best.scale).to_le_bytes());
    let nibble = |place: usize| (best.levels[place] + 8.0) as u8;
    for (place, byte) in bytes[2..].iter_mut().enumerate() {
        *byte = nibble(place) | nibble(place + BLOCK / 2) << 4;
    }
    bytes
}

/// One way to round a block to four bits, with the scale that then gives the least squared error.
struct Fit {
    scale: f32,
    levels: [f32; BLOCK],
    /// The part of the block's energy that the levels keep. It is NaN for a block of zeros.
    explained: f32,
}

impl Fit {
    fn new(block: &[f32; BLOCK], levels_per_unit: f32) -> Self {
        // Adding this pushes the fraction out of an f32. Unlike `round`, that needs no call into
        // libm.
        const ROUNDER: f32 = 12_582_912.0;
        let levels =
            block.map(|value| ((value * levels_per_unit).clamp(-8.0, 7.0) + ROUNDER) - ROUNDER);
        let agreement = dot(&levels, block);
        let energy = dot(&levels, &levels);
        Self {
            scale: agreement / energy,
            levels,
            explained: agreement * agreement / energy,
        }
    }
}

/// Sums in eight lanes, which lets the compiler use vector instructions.
fn dot(a: &[f32; BLOCK], b: &[f32; BLOCK]) -> f32 {
    let mut lanes = [0.0; 8];
    for place in 0..BLOCK {
        lanes[place % 8] += a[place] * b[place];
    }
    lanes.iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_bits_keep_each_value_within_half_a_step() {
        let values: Vec<f32> = (0..32).map(|n| (n as f32 - 20.0) / 10.0).collect();
        let mut bytes = Vec::new();
        Storage::Q8_0.write(&values, &mut bytes).unwrap();
        assert_eq!(bytes.len(), Storage::Q8_0.bytes(32));
        let scale = f16::from_le_bytes([bytes[0], bytes[1]]).to_f32();
        for (byte, value) in bytes[2..].iter().zip(values) {
            assert!((f32::from(byte.cast_signed()) * scale - value).abs() <= scale * 0.55);
        }
    }

    #[test]
    fn four_bits_keep_each_value_within_a_step_and_zeros_stay_zeros() {
        let ramp: Vec<f32> = (0..32).map(|n| (n as f32 - 20.0) / 10.0).collect();
        for values in [ramp, vec![0.0; 32]] {
            let mut bytes = Vec::new();
            Storage::Q4_0.write(&values, &mut bytes).unwrap();
            assert_eq!(bytes.len(), Storage::Q4_0.bytes(32));
            let scale = f16::from_le_bytes([bytes[0], bytes[1]]).to_f32();
            let nibbles = bytes[2..]
                .iter()
                .map(|byte| byte & 15)
                .chain(bytes[2..].iter().map(|byte| byte >> 4));
            for (nibble, value) in nibbles.zip(values) {
                assert!(((f32::from(nibble) - 8.0) * scale - value).abs() <= scale.abs() * 0.9);
            }
        }
    }
}
