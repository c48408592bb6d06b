//! What must hold for any model file, for the seeded tests and for the target in `.fuzz/`.
//!
//! An input is a ggml file, or a checkpoint: its config, the header of its weights and its
//! tokenizer, with a form feed between them.

use std::io;
use std::path::{Path, PathBuf};

use super::checkpoint::Checkpoint;
use super::{WhisperFile, ggml_whisper, gguf_llama};

const SEPARATOR: u8 = b'\x0c';

const CONFIG: &str = r#"{"model_type":"KIND","vocab_size":2,"max_source_positions":2,
    "d_model":32,"encoder_attention_heads":1,"encoder_layers":1,"max_target_positions":2,
    "decoder_attention_heads":1,"decoder_layers":1,"num_mel_bins":1,"num_hidden_layers":1,
    "max_position_embeddings":8,"hidden_size":32,"intermediate_size":32,
    "num_attention_heads":16,"num_key_value_heads":1,"rms_norm_eps":0.1,"rope_theta":10,
    "bos_token_id":0,"eos_token_id":1}"#;
const HEADER: &str = r#"{"model.layers.0.self_attn.q_proj.weight":
    {"dtype":"F16","shape":[2,32],"data_offsets":[0,128]},
    "model.conv1.bias":{"dtype":"F32","shape":[2],"data_offsets":[128,136]},
    "model.k_proj":{"dtype":"BF16","shape":[2,32],"data_offsets":[136,264]}}"#;
const TOKENIZER: &str = r#"{"model":{"vocab":{"a":0,"Ġb":1},"merges":[["a","b"]]},
    "added_tokens":[{"id":1,"special":true}]}"#;
const WEIGHTS: [u8; 1024] = [0x3c; _];

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::from(["whisper", "llama", "smollm3"].map(checkpoint));
    let folder = tempfile::tempdir().unwrap();
    let ggml = convert(&seeds[0], folder.path()).unwrap();
    seeds.push(ggml);
    seeds
}

fn checkpoint(kind: &str) -> Vec<u8> {
    let config = CONFIG.replace("KIND", kind);
    let parts = [config.as_str(), HEADER, TOKENIZER].map(str::as_bytes);
    parts.join(&SEPARATOR)
}

/// A file is accepted or refused, and a small checkpoint never becomes a large model.
pub fn check(input: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    if input.starts_with(WhisperFile::MAGIC) {
        let _ = WhisperFile::open(&save(folder.path(), "model.bin", input));
    } else if let Ok(model) = convert(input, folder.path()) {
        assert!(model.len() < 1 << 20);
    }
}

fn convert(input: &[u8], folder: &Path) -> io::Result<Vec<u8>> {
    let parts: Vec<_> = input.split(|&byte| byte == SEPARATOR).collect();
    let [config, header, tokenizer] = parts[..] else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let header_length = (header.len() as u64).to_le_bytes();
    let weights = [&header_length, header, &WEIGHTS].concat();
    let files = [
        ("config.json", config),
        ("model.safetensors", &weights),
        ("tokenizer.json", tokenizer),
        ("tokenizer_config.json", b"{}"),
    ];
    let files = files.map(|(name, bytes)| (name.to_owned(), save(folder, name, bytes)));
    let checkpoint = Checkpoint::open(files.into())?;
    let mut model = Vec::new();
    if checkpoint.expect_type("whisper").is_ok() {
        ggml_whisper::convert(&checkpoint, &mut model)?;
    } else {
        gguf_llama::convert(&checkpoint, &mut model)?;
    }
    Ok(model)
}

fn save(folder: &Path, name: &str, bytes: &[u8]) -> PathBuf {
    let path = folder.join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

#[cfg(test)]
mod tests {
    use stt_testing::fuzz;

    use super::*;

    #[test]
    fn fuzzed_model_files_are_accepted_or_refused() {
        fuzz::check_mutations(1000, &seeds(), check);
    }

    #[test]
    fn a_tensor_without_values_is_refused_however_long_its_rows_are() {
        let folder = tempfile::tempdir().unwrap();
        let valid = String::from_utf8(checkpoint("llama")).unwrap();
        let input = valid.replace(
            r#"[2,32],"data_offsets":[136,264]"#,
            r#"[0,18446744073709551615],"data_offsets":[136,136]"#,
        );
        let refusal = convert(input.as_bytes(), folder.path()).unwrap_err();
        assert_eq!(refusal.to_string(), "model.k_proj has no values");
    }

    /// Most other damage is caught as bad JSON.
    #[test]
    fn fuzzed_checkpoints_with_an_odd_number_are_converted_or_refused() {
        let folder = tempfile::tempdir().unwrap();
        let number = regex::bytes::Regex::new(r"\b\d+\b").unwrap();
        let odd = ["0", "1", "3", "33", "4294967296", "9223372036854775807"];
        let mut converted = 0;
        fuzz::rounds(750, |random| {
            let mut input = checkpoint(random.choice(["whisper", "llama", "smollm3"]).unwrap());
            let places: Vec<_> = number.find_iter(&input).map(|at| at.range()).collect();
            let place = random.choice(places).unwrap();
            input.splice(place, random.choice(odd).unwrap().bytes());
            if let Ok(model) = convert(&input, folder.path()) {
                assert!(model.len() < 1 << 20);
                converted += 1;
            }
        });
        assert!(converted > 100);
    }
}
