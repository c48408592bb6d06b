"""A folder of recordings with a manifest.tsv, and error rates against its transcripts."""

import csv
from dataclasses import dataclass
from pathlib import Path

import jiwer
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

ENGLISH = EnglishTextNormalizer()
BASIC = BasicTextNormalizer()


@dataclass
class Clip:
    path: Path
    language: str
    transcript: str
    label: str


def load(folder: Path) -> list[Clip]:
    with (folder / "manifest.tsv").open(encoding="utf-8-sig", newline="") as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [
        Clip(
            (folder / row["file"]).resolve(),
            row.get("language") or "en",
            row.get("transcript", ""),
            row.get("label", ""),
        )
        for row in rows
    ]


def _units(text: str, language: str) -> str:
    normal = str((ENGLISH if language == "en" else BASIC)(text))
    return " ".join("".join(normal.split())) if language in ("ja", "zh") else normal


def error_rate(clips: list[Clip], heard: list[str]) -> float:
    """Word errors in percent; for Japanese and Chinese, each character counts as a word."""
    references = [_units(clip.transcript, clip.language) for clip in clips]
    hypotheses = [_units(text, clip.language) for clip, text in zip(clips, heard, strict=True)]
    return float(jiwer.wer(references, hypotheses)) * 100
