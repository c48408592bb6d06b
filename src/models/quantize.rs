//! ggml's ways of storing a tensor.

use std::io::{self, Write};

use half::f16;

/// Values that share one scale in `Q8_0`.
pub const BLOCK: usize = 32;

/// The discriminants are ggml's type numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    F32 = 0,
    F16 = 1,
    Q8_0 = 8,
}

impl Storage {
    pub fn bytes(self, values: usize) -> usize {
        match self {
            Self::F32 => values * 4,
            Self::F16 => values * 2,
            Self::Q8_0 => values / BLOCK * (BLOCK + 2),
        }
    }

    pub fn write(self, values: &[f32], out: &mut impl Write) -> io::Result<()> {
        let mut bytes = Vec::with_capacity(self.bytes(values.len()));
        match self {
            Self::F32 => bytes.extend(values.iter().flat_map(|value| value.to_le_bytes())),
            Self::F16 => bytes.extend(values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes())),
            Self::Q8_0 => {
                for block in values.chunks_exact(BLOCK) {
                    let scale = block.iter().fold(0.0, |peak: f32, value| peak.max(value.abs())) / 127.0;
                    let inverse = if scale > 0.0 { scale.recip() } else { 0.0 };
                    bytes.extend(f16::from_f32(scale).to_le_bytes());
                    bytes.extend(block.iter().map(|value| ((value * inverse).round() as i8).cast_unsigned()));
                }
            }
        }
        out.write_all(&bytes)
    }
}

/// The values and the bytes in one block, for each type number that a Whisper model may use.
pub fn block_size(type_number: i64) -> Option<(i64, i64)> {
    Some(match type_number {
        0 => (1, 4),
        1 => (1, 2),
        2 => (32, 18),
        3 => (32, 20),
        6 => (32, 22),
        7 => (32, 24),
        8 => (32, 34),
        10 => (256, 84),
        11 => (256, 110),
        12 => (256, 144),
        13 => (256, 176),
        14 => (256, 210),
        _ => return None,
    })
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
}
