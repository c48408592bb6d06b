//! Writes a SmolLM2 checkpoint as GGUF: the fallback LLM, for when no ready-made file can be had.

use std::io::{self, Write};

use serde_json::Value;

use super::checkpoint::{Checkpoint, Tensor};
use super::quantize::Storage;

pub const MAGIC: &[u8; 4] = b"GGUF";
const ALIGNMENT: usize = 32;

/// Applied in order.
const RENAMES: [(&str, &str); 13] = [
    ("model.embed_tokens", "token_embd"),
    ("model.norm", "output_norm"),
    ("lm_head", "output"),
    ("model.layers", "blk"),
    ("input_layernorm", "attn_norm"),
    ("post_attention_layernorm", "ffn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

enum Field {
    Count(u32),
    Signed(i32),
    Real(f32),
    Flag(bool),
    Text(String),
    List(Vec<Field>),
}

impl Field {
    fn type_number(&self) -> u32 {
        match self {
            Self::Count(_) => 4,
            Self::Signed(_) => 5,
            Self::Real(_) => 6,
            Self::Flag(_) => 7,
            Self::Text(_) => 8,
            Self::List(_) => 9,
        }
    }

    fn append_to(&self, out: &mut Vec<u8>) {
        match self {
            Self::Count(value) => out.extend(value.to_le_bytes()),
            Self::Signed(value) => out.extend(value.to_le_bytes()),
            Self::Real(value) => out.extend(value.to_le_bytes()),
            Self::Flag(value) => out.push(u8::from(*value)),
            Self::Text(text) => out.extend(wide(text.len()).into_iter().chain(text.bytes())),
            Self::List(items) => {
                out.extend(items.first().map_or(0, Self::type_number).to_le_bytes());
                out.extend(wide(items.len()));
                items.iter().for_each(|item| item.append_to(out));
            }
        }
    }
}

fn wide(number: usize) -> [u8; 8] {
    (number as u64).to_le_bytes()
}

pub fn convert(checkpoint: &Checkpoint, out: &mut impl Write) -> io::Result<()> {
    checkpoint.expect_type("llama")?;
    let fields = metadata(checkpoint)?;
    let mut header = [&MAGIC[..], &3_u32.to_le_bytes(), &wide(checkpoint.tensors.len()), &wide(fields.len())].concat();
    for (key, field) in fields {
        Field::Text(key.into()).append_to(&mut header);
        header.extend(field.type_number().to_le_bytes());
        field.append_to(&mut header);
    }
    let mut offset = 0;
    for tensor in &checkpoint.tensors {
        Field::Text(RENAMES.iter().fold(tensor.name.clone(), |name, (old, new)| name.replace(old, new)))
            .append_to(&mut header);
        header.extend((tensor.shape().len() as u32).to_le_bytes());
        header.extend(tensor.shape().iter().rev().flat_map(|&length| wide(length)));
        header.extend((storage(tensor) as u32).to_le_bytes());
        header.extend(wide(offset));
        offset += storage(tensor).bytes(tensor.shape().iter().product()).next_multiple_of(ALIGNMENT);
    }
    write_aligned(header, out)?;

    let head_width = (checkpoint.number("hidden_size")? / checkpoint.number("num_attention_heads")?) as usize;
    for tensor in &checkpoint.tensors {
        let mut values = tensor.values()?;
        if let ([_, row], true) = (tensor.shape(), ["q_proj", "k_proj"].iter().any(|name| tensor.name.contains(name))) {
            let head = head_width.saturating_mul(*row);
            if head == 0 || !head_width.is_multiple_of(2) || !values.len().is_multiple_of(head) {
                return Err(io::Error::other(format!("{} does not fit the heads in config.json", tensor.name)));
            }
            values = interleave_halves(&values, head_width, *row);
        }
        let mut bytes = Vec::new();
        storage(tensor).write(&values, &mut bytes)?;
        write_aligned(bytes, out)?;
    }
    Ok(())
}

fn storage(tensor: &Tensor) -> Storage {
    if tensor.shape().len() > 1 { Storage::Q8_0 } else { Storage::F32 }
}

fn write_aligned(mut bytes: Vec<u8>, out: &mut impl Write) -> io::Result<()> {
    bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
    out.write_all(&bytes)
}

/// The checkpoint rotates the two halves of each head against each other; ggml rotates neighbours.
fn interleave_halves(values: &[f32], head_width: usize, row: usize) -> Vec<f32> {
    let heads = values.chunks_exact(head_width * row).map(|head| head.split_at(head.len() / 2));
    let pairs = heads.flat_map(|(first, second)| first.chunks(row).zip(second.chunks(row)));
    pairs.flat_map(|(first, second)| first.iter().chain(second)).copied().collect()
}

fn metadata(checkpoint: &Checkpoint) -> io::Result<Vec<(&'static str, Field)>> {
    let count = |key| checkpoint.number(key).map(|number| Field::Count(number as u32));
    let real = |key| checkpoint.number(key).map(|number| Field::Real(number as f32));
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let items = |value: &Value| value.as_array().cloned().unwrap_or_default();

    let tokenizer = checkpoint.json("tokenizer.json")?;
    let tokens = checkpoint.vocabulary()?;
    let added = items(&tokenizer["added_tokens"]);
    let is_control = |id: usize| added.iter().any(|token| token["id"] == id && token["special"] == true);
    let token_types = (0..tokens.len()).map(|id| Field::Signed(if is_control(id) { 3 } else { 1 })).collect();
    let merges = items(&tokenizer["model"]["merges"]).into_iter().map(|merge| match &merge {
        Value::Array(pair) => Field::Text(pair.iter().map(text).collect::<Vec<_>>().join(" ")),
        joined => Field::Text(text(joined)),
    });
    Ok(vec![
        ("general.architecture", Field::Text("llama".into())),
        ("general.file_type", Field::Count(7)),
        ("general.quantization_version", Field::Count(2)),
        ("llama.block_count", count("num_hidden_layers")?),
        ("llama.context_length", count("max_position_embeddings")?),
        ("llama.embedding_length", count("hidden_size")?),
        ("llama.feed_forward_length", count("intermediate_size")?),
        ("llama.attention.head_count", count("num_attention_heads")?),
        ("llama.attention.head_count_kv", count("num_key_value_heads")?),
        ("llama.attention.layer_norm_rms_epsilon", real("rms_norm_eps")?),
        ("llama.rope.freq_base", real("rope_theta")?),
        ("tokenizer.ggml.model", Field::Text("gpt2".into())),
        ("tokenizer.ggml.pre", Field::Text("smollm".into())),
        ("tokenizer.ggml.tokens", Field::List(tokens.into_iter().map(Field::Text).collect())),
        ("tokenizer.ggml.token_type", Field::List(token_types)),
        ("tokenizer.ggml.merges", Field::List(merges.collect())),
        ("tokenizer.ggml.bos_token_id", count("bos_token_id")?),
        ("tokenizer.ggml.eos_token_id", count("eos_token_id")?),
        ("tokenizer.ggml.add_bos_token", Field::Flag(false)),
        ("tokenizer.chat_template", Field::Text(text(&checkpoint.json("tokenizer_config.json")?["chat_template"]))),
    ])
}
