"""Hours of talk that is not meant for the assistant, played to several daemons at once."""

import argparse
import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np

from bench import corpus, sound
from bench.commands import load
from bench.handsfree import listening
from bench.spoken import ESPEAK_VOICES, PIPER_VOICES, recording

CORPORA = ["long", "short", "orders", "words", "multilingual", "wake"]

# Long enough for each clip to be a new utterance, whose opening is searched for the phrase.
PAUSE = 0.5


@dataclass
class Utterance:
    words: str
    samples: sound.Samples

    @property
    def minutes(self) -> float:
        return len(self.samples) / sound.RATE / 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help=f"with commands.tsv, and the corpora noise, {', '.join(CORPORA)}")
    parser.add_argument("--phrase", default="computer")
    parser.add_argument("--minutes", type=int, default=120, help="of speech; synthetic voices add to the recordings")
    parser.add_argument("--rooms", type=int, default=8, help="daemons that each hear a share, in real time")


def run(arguments: argparse.Namespace) -> None:
    phrase, rooms = arguments.phrase, arguments.rooms
    talk = _recorded(arguments.data, CORPORA, phrase)
    minutes = recorded = sum(utterance.minutes for utterance in talk)
    for utterance in _synthetic(arguments.data / "commands.tsv", phrase):
        if minutes >= arguments.minutes:
            break
        talk.append(utterance)
        minutes += utterance.minutes
    noises = _recorded(arguments.data, ["noise"], phrase)
    print(
        f"{len(talk)} utterances in {minutes:.0f} minutes, {recorded:.0f} of them of real speakers,"
        f" and {sum(noise.minutes for noise in noises):.0f} minutes of noise",
        flush=True,
    )
    shares = [(talk + noises)[room::rooms] for room in range(rooms)]
    with ThreadPoolExecutor(rooms) as pool:
        woken_by = [words for found in pool.map(partial(_wakes, phrase), shares) for words in found]
    print(f"{phrase}: {len(woken_by)} false wakes", *woken_by, sep="\n  ")


def _recorded(data: Path, corpora: list[str], phrase: str) -> list[Utterance]:
    clips = [clip for name in corpora for clip in corpus.load(data / name) if clip.label != phrase]
    return [Utterance(clip.transcript or clip.path.name, sound.read(clip.path)) for clip in clips]


def _synthetic(table: Path, phrase: str) -> Iterator[Utterance]:
    """A sentence may have the phrase in it, though not as one of its first words, where it would be a call."""
    texts = [row.text for row in load(table) if phrase not in " ".join(row.text.split()[:3])]
    random.Random(1).shuffle(texts)
    for text, voice in zip(texts, cycle(PIPER_VOICES[:2] + ESPEAK_VOICES)):
        yield Utterance(text, sound.read(recording(text, voice)))


def _wakes(phrase: str, talk: list[Utterance]) -> list[str]:
    """The words of the utterance that had begun last, for each wake."""
    parts = [np.concatenate([utterance.samples, sound.silence(PAUSE)]) for utterance in talk]
    starts = np.cumsum([0, *map(len, parts[:-1])]) / sound.RATE
    with listening(phrase, "executor.phrases = false") as (daemon, room):
        with room.playing(np.concatenate([*parts, sound.silence(2)])) as begun:
            pass
        if not daemon.client.request("status")["listening"]:
            raise SystemExit("a daemon stopped listening")
        times = [event["ts"] - begun for event in daemon.client.early if event["event"] == "wake"]
    return [talk[int(np.searchsorted(starts, time)) - 1].words for time in times]
