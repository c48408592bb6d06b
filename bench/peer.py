"""The peers: faster-whisper (int8, greedy) on weights from the same checkpoint, and a whisper.cpp server."""

import io
import json
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import soundfile
from ctranslate2.specs import WhisperSpec
from faster_whisper import WhisperModel
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

from bench.daemon import BINARIES
from bench.sound import RATE, read


class Peer:
    def __init__(self, size: str, threads: int) -> None:
        folder = BINARIES.parent / "bench" / f"faster-whisper-{size}"
        if not (folder / "model.bin").exists():
            source = snapshot_download(f"openai/whisper-{size}", allow_patterns=["*.json", "model.safetensors"])
            _convert(Path(source), folder)
        self.model = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)

    def transcribe(self, path: Path, language: str) -> str:
        samples, rate = soundfile.read(path, dtype="float32")
        audio = samples if rate == 16000 and samples.ndim == 1 else str(path)
        segments, _ = self.model.transcribe(
            audio, language=None if language == "auto" else language, beam_size=1, best_of=1, temperature=0
        )
        return "".join(segment.text for segment in segments).strip()


def ask_server(url: str, path: Path, language: str) -> str:
    """whisper.cpp's server, with its own defaults."""
    wav = io.BytesIO()
    soundfile.write(wav, read(path), RATE, format="WAV")
    endpoint = url.removesuffix("/").removesuffix("/inference") + "/inference"
    form = {"language": language, "response_format": "json"}
    answer = httpx.post(endpoint, data=form, files={"file": ("clip.wav", wav.getvalue())}, timeout=600, trust_env=False)
    return " ".join(answer.raise_for_status().json()["text"].split())


def _convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text())
    weights = load_file(source / "model.safetensors")
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )

    def dense(part: Any, *names: str) -> None:
        matrices = [weights[f"{name}.weight"] for name in names]
        part.weight = np.concatenate(matrices)
        part.bias = np.concatenate(
            [
                weights.get(f"{name}.bias", np.zeros(len(matrix), "<f4"))
                for name, matrix in zip(names, matrices, strict=True)
            ]
        )

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(part: Any, name: str, groups: list[str]) -> None:
        norm(part.layer_norm, f"{name}_layer_norm")
        for linear, group in zip(part.linear, groups, strict=True):
            dense(linear, *(f"{name}.{which}_proj" for which in group.split()))

    for side in ("encoder", "decoder"):
        stack, root = getattr(spec, side), f"model.{side}"
        stack.position_encodings.encodings = weights[f"{root}.embed_positions.weight"]
        norm(stack.layer_norm, f"{root}.layer_norm")
        for i, layer in enumerate(stack.layer):
            at = f"{root}.layers.{i}"
            attention(layer.self_attention, f"{at}.self_attn", ["q k v", "out"])
            if side == "decoder":
                attention(layer.attention, f"{at}.encoder_attn", ["q", "k v", "out"])
            norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
            dense(layer.ffn.linear_0, f"{at}.fc1")
            dense(layer.ffn.linear_1, f"{at}.fc2")
    dense(spec.encoder.conv1, "model.encoder.conv1")
    dense(spec.encoder.conv2, "model.encoder.conv2")
    embedding = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embedding

    tokenizer = json.loads((source / "tokenizer.json").read_text())
    vocab = tokenizer["model"]["vocab"] | {t["content"]: t["id"] for t in tokenizer["added_tokens"]}
    generation = json.loads((source / "generation_config.json").read_text())
    spec.register_vocabulary(sorted(vocab, key=vocab.get))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.register_file(str(source / "tokenizer.json"))
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir(parents=True, exist_ok=True)
    spec.save(str(target))
