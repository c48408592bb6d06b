//! Writes whisper.cpp's model format: header, mel filters, vocabulary, tensors.

use std::io::{self, Write};

use stt_whisper::{FFT_BINS, ModelFile};

use super::checkpoint::Checkpoint;
use super::quantize::{BLOCK, Storage};

const HEADER_KEYS: [&str; 10] = [
    "vocab_size",
    "max_source_positions",
    "d_model",
    "encoder_attention_heads",
    "encoder_layers",
    "max_target_positions",
    "d_model",
    "decoder_attention_heads",
    "decoder_layers",
    "num_mel_bins",
];

/// Applied in order.
const RENAMES: [(&str, &str); 16] = [
    ("model.", ""),
    (".layers.", ".blocks."),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("final_layer_norm", "mlp_ln"),
    ("_layer_norm", "_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
];

pub fn convert(checkpoint: &Checkpoint, out: &mut impl Write) -> io::Result<()> {
    checkpoint.expect_type("whisper")?;
    if !(checkpoint.number("d_model")? as usize).is_multiple_of(BLOCK) {
        return Err(io::Error::other("its width is not a multiple of 32"));
    }
    out.write_all(ModelFile::MAGIC)?;
    for key in HEADER_KEYS {
        write_numbers(out, &[checkpoint.number(key)? as usize])?;
    }
    let bands = (checkpoint.number("num_mel_bins")? as usize).min(FFT_BINS);
    write_numbers(out, &[ModelFile::EIGHT_BIT, bands, FFT_BINS])?;
    Storage::F32.write(&mel_filters(bands), out)?;

    let vocabulary = checkpoint.vocabulary()?;
    write_numbers(out, &[vocabulary.len()])?;
    for token in vocabulary {
        let bytes = token_bytes(&token);
        write_numbers(out, &[bytes.len()])?;
        out.write_all(&bytes)?;
    }

    for tensor in &checkpoint.tensors {
        // The output projection shares the token embedding's weights, so it is not stored.
        if tensor.name.starts_with("proj_out") {
            continue;
        }
        let mut name = tensor.name.clone();
        for (old, new) in RENAMES {
            name = name.replace(old, new);
        }
        let mut shape = tensor.shape().to_vec();
        let storage = match shape.len() {
            3 => Storage::F16,
            2 if !name.contains("positional") => Storage::Q8_0,
            _ => Storage::F32,
        };
        if name.contains("conv") && shape.len() == 1 {
            shape.push(1);
        }
        shape.reverse();
        write_numbers(out, &[shape.len(), name.len(), storage as usize])?;
        write_numbers(out, &shape)?;
        out.write_all(name.as_bytes())?;
        storage.write(&tensor.values()?, out)?;
    }
    Ok(())
}

fn write_numbers(out: &mut impl Write, numbers: &[usize]) -> io::Result<()> {
    for &number in numbers {
        let number = i32::try_from(number).map_err(io::Error::other)?;
        out.write_all(&number.to_le_bytes())?;
    }
    Ok(())
}

/// Triangles of equal area on Slaney's mel scale, from 0 to 8 kHz.
fn mel_filters(bands: usize) -> Vec<f32> {
    let log_step = 6.4_f64.ln() / 27.0;
    let top = 15.0 + 8.0_f64.ln() / log_step;
    let edge = |index: usize| match top * index as f64 / (bands + 1) as f64 {
        mel if mel < 15.0 => mel * 200.0 / 3.0,
        mel => 1000.0 * (log_step * (mel - 15.0)).exp(),
    };
    let weight = |band: usize, bin: usize| {
        let low = edge(band);
        let middle = edge(band + 1);
        let high = edge(band + 2);
        let hertz = bin as f64 * 40.0;
        let height = ((hertz - low) / (middle - low))
            .min((high - hertz) / (high - middle))
            .max(0.0);
        (height * 2.0 / (high - low)) as f32
    };
    (0..bands * FFT_BINS)
        .map(|at| weight(at / FFT_BINS, at % FFT_BINS))
        .collect()
}

/// Byte-level BPE spells the bytes that cannot be printed as the characters from 256 up.
fn token_bytes(token: &str) -> Vec<u8> {
    let unprintable = || (0..=32).chain(127..=160).chain([173]);
    token
        .chars()
        .filter_map(|c| {
            u8::try_from(c)
                .ok()
                .or_else(|| unprintable().nth(c as usize - 256))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn tokens_become_their_bytes() {
        assert_eq!(super::token_bytes("ĠcafÃ©Ċ"), " café\n".as_bytes());
    }

    #[test]
    fn the_first_filter_has_whispers_weight() {
        assert!((super::mel_filters(80)[1] - 0.024_862_6).abs() < 1e-6);
    }
}
