"""How much of a command's prompt the LLM server has already, and what reading it ahead costs whisper."""

import argparse
import json
import time

from bench import sound
from bench.commands import share
from bench.daemon import ROOT, Daemon, Message, running, wait_until_quiet

COMMANDS = [
    "Wake me in ten minutes.",
    "What is the capital of Peru?",
    "How long is left on it?",
    "Cancel it.",
    "Who wrote Hamlet?",
    "Remind me in an hour.",
    "What is the date today?",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="as llm.model")
    parser.add_argument("--server-arg", action="append", default=[], help="added to llm.server_args")


def run(arguments: argparse.Namespace) -> None:
    model = f"model = {json.dumps(arguments.model)}" if arguments.model else ""
    llm = f"{model}\nserver_args = {json.dumps(arguments.server_arg)}\nmax_tokens = 40\nmax_tool_iterations = 2"
    tools = "tools.policy = { '*' = 'ask', 'timer_*' = 'allow', clock_now = 'allow' }\ntools.confirm_timeout_secs = 1"
    with running(f"executor.phrases = false\n{tools}\n[llm]\n{llm}") as daemon, sound.room(daemon) as room:
        daemon.wait_for("stt")
        daemon.wait_for("llm")
        busy = _transcription(daemon)
        wait_until_quiet(daemon)
        print(f"transcription: {busy:.0f} ms while the server reads its prompt, {_transcription(daemon):.0f} ms after")
        for command in COMMANDS:
            wait_until_quiet(daemon)
            _report(command, daemon.client.run(text=command))
        daemon.client.request("start")
        room.play(sound.read(ROOT / "assets/set-a-timer.flac"))
        time.sleep(0.3)
        daemon.client.request("stop")
        _report("spoken", daemon.client.until("result"))


def _transcription(daemon: Daemon) -> float:
    runs = [daemon.client.run(audio=str(ROOT / "assets/set-a-timer.flac"), mode="transcribe") for _ in range(9)]
    return float(sorted(events[-1]["timings"]["transcribe_ms"] for events in runs)[4])


def _report(title: str, events: list[Message]) -> None:
    usage = next(event for event in events if event["event"] == "usage")
    print(f"{title}: {share(usage['cached_tokens'], usage['input_tokens'])} tokens cached", flush=True)
