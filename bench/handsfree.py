"""Hands-free use through a real sound server: detection, the end of speech, interruption and cost."""

import argparse
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from bench import corpus, sound
from bench.commands import share
from bench.daemon import Daemon, Message, cpu_percent, percentile, running

# A long reply, with no LLM.
STORY = """
speech.enabled = true
[[tools.command]]
name = "story"
description = "Tell a story"
argv = ["sh", "-c", "yes 'The river runs past the old mill, and on through the fields towards the sea.' | head -20"]
side_effect = "read_only"
phrases = ["story"]
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="with the corpora wake (labelled by phrase), short, long and noise")
    parser.add_argument("--phrase", action="append", help="default: each label in wake")
    parser.add_argument("--only", choices=list(PARTS), action="append")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth clip")


def run(arguments: argparse.Namespace) -> None:
    labels = sorted({clip.label for clip in corpus.load(arguments.data / "wake")})
    for name in arguments.only or PARTS:
        for phrase in arguments.phrase or labels:
            PARTS[name](Data(arguments.data, arguments.every), phrase)


class Data:
    def __init__(self, folder: Path, every: int) -> None:
        self.folder, self.every = folder, every

    def clips(self, name: str, label: str | None = None) -> list[corpus.Clip]:
        return [clip for clip in corpus.load(self.folder / name) if label in (None, clip.label)][:: self.every]

    def sounds(self, name: str, label: str | None = None) -> list[sound.Samples]:
        return [sound.read(clip.path) for clip in self.clips(name, label)]


@contextmanager
def listening(phrase: str, more: str = "") -> Iterator[tuple[Daemon, sound.Room]]:
    config = f"executor.kind = 'null'\nhandsfree.wake_phrase = '{phrase}'\n{more}"
    with running(config) as daemon, sound.room(daemon) as room:
        daemon.wait_for("stt")
        daemon.client.request("listen", action="on")
        daemon.client.until("microphone")
        yield daemon, room


def _reset(daemon: Daemon) -> list[Message]:
    """Returns the events since the last call, and then ends any turn or speech."""
    client = daemon.client
    client.request("status")
    events = list(client.early)
    client.request("cancel")
    client.request("status")
    client.early.clear()
    return events


def _count(events: list[Message], name: str) -> int:
    return sum(event["event"] == name for event in events)


def _trimmed(samples: sound.Samples, margin: float) -> sound.Samples:
    start, end = sound.speech_span(samples)
    return samples[max(0, start - int(margin * sound.RATE)) : end + int(margin * sound.RATE)]


def detection(data: Data, phrase: str) -> None:
    clips, noises = [_trimmed(clip, 0.5) for clip in data.sounds("wake", phrase)], data.sounds("noise")
    noisy = [sound.with_noise(clip, noises[n % len(noises)], 10, 0.7, 0.3) for n, clip in enumerate(clips)]
    conditions = (("clean", clips, 0), ("noise at 10 dB", noisy, 0), ("beside two busy loops", clips, 2))
    with listening(phrase) as (daemon, room):
        for title, played, loops in conditions:
            woken = 0
            with _busy(loops):
                for samples in played:
                    room.play(np.concatenate([samples, sound.silence(0.7)]))
                    woken += _count(_reset(daemon), "wake") > 0
            print(f"{phrase}, {title}: detected {share(woken, len(played))}", flush=True)


@contextmanager
def _busy(count: int) -> Iterator[None]:
    loops = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def constant_talk(data: Data, phrase: str) -> None:
    samples = np.concatenate(data.sounds("long"))[: 120 * sound.RATE]
    with listening(phrase) as (daemon, room), room.playing(samples):
        cost = cpu_percent([daemon.pid], len(samples) / sound.RATE)[0]
    print(f"{phrase}, constant talk: {cost:.1f}% of a core")


def quiet_room(_: Data, phrase: str) -> None:
    hiss = np.random.default_rng(1).normal(0, 0.001, 25 * sound.RATE).astype(np.float32)
    with listening(phrase) as (daemon, room), room.playing(hiss):
        # The hiss sets in after total silence, as no room does.
        time.sleep(4)
        print(f"{phrase}, a quiet room: {cpu_percent([daemon.pid], 20)[0]:.2f}% of a core")


def commands(data: Data, phrase: str) -> None:
    """A recording of the phrase and one of a sentence, joined into one breath."""
    names, clips, noises = data.sounds("wake", phrase), data.clips("short")[::2], data.sounds("noise")
    with listening(phrase, "executor.phrases = false") as (daemon, room):
        for title in ("clean", "noise at 10 dB"):
            waits, heard = [], []
            for n, clip in enumerate(clips):
                parts = [_trimmed(part, 0.06) for part in (names[n % len(names)], sound.read(clip.path))]
                spoken = np.concatenate([part * 0.05 / np.std(part) for part in parts])
                samples = sound.with_noise(spoken, noises[n % len(noises)], 99 if title == "clean" else 10, 0.7, 2.5)
                with room.playing(samples) as begun:
                    end = begun + 0.7 + len(spoken) / sound.RATE - 0.06
                said = [event for event in _reset(daemon) if event["event"] == "transcript"]
                heard.append(said[0]["text"] if said else "")
                waits += [(event["ts"] - end) * 1000 for event in said[:1]]
            print(
                f"{phrase}, commands, {title}: text from {share(len(waits), len(clips))}, cut short"
                f" {sum(wait < 0 for wait in waits)}, errors {corpus.error_rate(clips, heard):.1f}%, end of speech"
                f" to transcript p50 {percentile(waits, 0.5):.0f} ms, p95 {percentile(waits, 0.95):.0f} ms"
            )


def interruption(data: Data, phrase: str) -> None:
    with listening(phrase, STORY) as (daemon, room):
        stories: list[bool] = []

        def tell_story() -> None:
            """Begins again if it takes its own voice for the phrase."""
            _reset(daemon)
            daemon.client.run(text="story")
            time.sleep(1.5)
            stories.append(daemon.client.request("status")["state"] == "speaking")
            if not stories[-1]:
                tell_story()

        for request in ("start", "cancel"):
            waits = []
            for _ in range(7):
                tell_story()
                waits.append(room.time_to_silence(partial(daemon.client.request, request)) * 1000)
            print(f"{request} to silence: p50 {percentile(waits, 0.5):.0f} ms, at most {max(waits):.0f} ms")
        waits, names = [], data.sounds("wake", phrase)[::3]
        for name in (_trimmed(name, 0.06) for name in names):
            tell_story()
            with room.playing(np.concatenate([name * 0.08 / np.std(name), sound.silence(1.5)])) as begun:
                end = begun + len(name) / sound.RATE - 0.06
            ended = [event for event in _reset(daemon) if event.get("state") == "listening"]
            waits += [(event["ts"] - end) * 1000 for event in ended[:1]]
        print(f"{phrase}, over its own voice: silenced {share(len(waits), len(names))}", end="")
        print(f", p50 {percentile(waits or [0], 0.5):.0f} ms after the word")
        print(f"{phrase}, silenced by its own voice: {share(stories.count(False), len(stories))}")


PARTS = {
    "detection": detection,
    "constant-talk": constant_talk,
    "quiet-room": quiet_room,
    "commands": commands,
    "interruption": interruption,
}
