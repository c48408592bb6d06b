"""How the wait, the time and the memory grow with the length of the speech."""

import argparse
import time
from pathlib import Path

import numpy as np
import soundfile

from bench import corpus, sound
from bench.daemon import memory_mb, percentile, running
from bench.transcription import from_file, spoken

CONFIG = "executor.kind = 'null'\nstt.threads = 2"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("short", type=Path, help="a corpus with clips of about 5 s")
    parser.add_argument("long", type=Path, help="a corpus whose clips are joined")
    parser.add_argument("--rounds", type=int, default=4, help="dictations of two minutes")


def run(arguments: argparse.Namespace) -> None:
    clips = corpus.load(arguments.long)
    _dictations(corpus.load(arguments.short), clips, arguments.rounds)
    joined = np.concatenate([sound.read(clip.path) for clip in clips])
    for minutes in (6, 60):
        with running(CONFIG) as daemon:
            daemon.wait_for("stt")
            path = daemon.folder / "long.wav"
            soundfile.write(path, np.resize(joined, minutes * 60 * sound.RATE), sound.RATE)
            begun = time.perf_counter()
            words = len(from_file(daemon, path).split())
            taken, peak = time.perf_counter() - begun, memory_mb(daemon.pid, "VmHWM")
            print(f"a file of {minutes} minutes: {taken:.1f} s, {peak:.0f} MB at the peak, {words} words")


def _dictations(short: list[corpus.Clip], long: list[corpus.Clip], rounds: int) -> None:
    five_seconds = sorted((sound.read(clip.path) for clip in short), key=lambda clip: abs(len(clip) / sound.RATE - 5))
    with running(CONFIG) as daemon, sound.room(daemon) as room:
        daemon.wait_for("stt")
        waits = [spoken(daemon, room, samples, 0)[1] for samples in five_seconds[:11]]
        print(f"after 5 s: p50 {percentile(waits, 0.5) * 1000:.0f} ms")
        for _ in range(rounds):
            parts: list[sound.Samples] = []
            said = []
            while sum(map(len, parts)) < 120 * sound.RATE:
                long = [*long[1:], long[0]]
                parts.append(sound.read(long[-1].path))
                said.append(long[-1].transcript)
            text, wait = spoken(daemon, room, np.concatenate(parts), 0)
            errors = corpus.error_rate([corpus.Clip(Path(), "en", " ".join(said), "")], [text])
            print(f"after 2 minutes: {wait * 1000:.0f} ms, errors {errors:.1f}%", flush=True)
