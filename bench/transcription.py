"""Whole files through the daemon and through the peer, turn about, so that both meet the same machine."""

import argparse
import subprocess
import time
from pathlib import Path

from bench import corpus
from bench.daemon import BINARIES, Daemon, cpu_percent, memory_mb, percentile, running
from bench.peer import Peer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", type=Path, nargs="+", help="each with a manifest.tsv: file, and maybe transcript")
    parser.add_argument("--model", default="base")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--language", default="en", help="a code, or auto")
    parser.add_argument("--no-peer", action="store_true")


def run(arguments: argparse.Namespace) -> None:
    subprocess.run([BINARIES / "sttctl", "model", "pull", arguments.model], check=True, stdout=subprocess.DEVNULL)
    peer = None if arguments.no_peer else Peer(arguments.model, arguments.threads)
    stt = f"model = '{arguments.model}'\nthreads = {arguments.threads}\nlanguage = '{arguments.language}'"
    with running(f"executor.kind = 'null'\n[stt]\n{stt}") as daemon:
        daemon.wait_for("stt")
        print(f"loaded: {memory_mb(daemon.pid):.0f} MB resident")
        for folder in arguments.folders:
            _measure(folder, daemon, peer, arguments.language)
        print(f"after: {memory_mb(daemon.pid):.0f} MB resident, {memory_mb(daemon.pid, 'VmHWM'):.0f} MB at the peak")
        time.sleep(1)
        print(f"idle: {cpu_percent([daemon.pid], 10)[0]:.3f}% of a core")


def _measure(folder: Path, daemon: Daemon, peer: Peer | None, language: str) -> None:
    def ours(path: Path) -> str:
        result = daemon.client.run(audio=str(path), mode="transcribe")[-1]
        return str(result["result"]) if result["ok"] else ""

    clips = corpus.load(folder)
    engines = {"stt-assistant": ours}
    if peer:
        engines["faster-whisper"] = lambda path: peer.transcribe(path, language)
    times: dict[str, list[float]] = {name: [] for name in engines}
    heard: dict[str, list[str]] = {name: [] for name in engines}
    for engine in engines.values():
        engine(clips[0].path)
    for clip in clips:
        for name, engine in engines.items():
            # Lets the other engine's threads stop spinning.
            time.sleep(0.05)
            start = time.perf_counter()
            heard[name].append(engine(clip.path))
            times[name].append((time.perf_counter() - start) * 1000)
    for name in engines:
        errors = f", errors {corpus.error_rate(clips, heard[name]):.1f}%" if clips[0].transcript else ""
        speed = f"p50 {percentile(times[name], 0.5):.0f} ms, p95 {percentile(times[name], 0.95):.0f} ms"
        print(f"{folder.name}, {name}: {speed}{errors}, text from {sum(map(bool, heard[name]))} of {len(clips)}")
