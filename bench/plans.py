"""How often requests of several dependent steps end as they should, with built-in tools and three MCP servers.

The requests are in a TOML file like bench/data/plans.toml. Each has its `text`, and may have `files` for the
filesystem server and commands to run `before`. Its outcome is the `timers` that run, the `volume`, and patterns for
the `note`, the `written` files and the `reply`. What it does not name must stay as it was.
"""

import argparse
import re
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path

from bench import sound
from bench.commands import share
from bench.daemon import Daemon, Message, percentile, running, wait_until_quiet
from bench.llm import add_server_arguments, server_settings

VOLUME = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("requests", type=Path, help="such as bench/data/plans.toml")
    add_server_arguments(parser)
    parser.add_argument("--executor", choices=["llm", "plan"], default="llm")
    parser.add_argument("--rows", action="store_true", help="print the calls of each request that failed")


def run(arguments: argparse.Namespace) -> None:
    requests = tomllib.loads(arguments.requests.read_text())["request"]
    with tempfile.TemporaryDirectory() as name:
        folder, notes = Path(name, "files"), Path(name, "notes.md")
        folder.mkdir()
        with running(_config(arguments, folder, notes)) as daemon, sound.room(daemon):
            for part in ("llm", "mcp.files", "mcp.all", "mcp.time"):
                daemon.wait_for(part)
            wait_until_quiet(daemon)
            worked, seconds = 0, []
            for request in requests:
                _prepare(daemon, request, folder, notes)
                events = daemon.client.run(text=request["text"], executor=arguments.executor)
                faults = _faults(daemon, request, events[-1], folder, notes)
                worked += not faults
                seconds.append(events[-1]["timings"]["execute_ms"] / 1000)
                if faults and arguments.rows:
                    _show(request, faults, events)
    print(f"ended as they should: {share(worked, len(requests))}, in {percentile(seconds, 0.5):.0f} s at p50")


def _config(arguments: argparse.Namespace, folder: Path, notes: Path) -> str:
    """The phrases only set the scene: a request that one of them takes counts as failed."""
    return f"""
        {server_settings(arguments, arguments.mode)}
        executor.kind = "{arguments.executor}"
        llm.memory_turns = 0
        tools.auto_approve = true
        tools.notes_file = "{notes}"
        tools.policy = {{ app_open = "deny", url_open = "deny" }}
        [mcp.servers]
        files = {{ command = "mcp-server-filesystem", args = ["{folder}"], trusted = true }}
        all = {{ command = "mcp-server-everything", include = ["get-sum", "echo"], trusted = true }}
        time = {{ command = "mcp-server-time", trusted = true }}
    """


def _pactl(daemon: Daemon, *arguments: str) -> str:
    return subprocess.run(
        ["pactl", *arguments], env=daemon.environment, capture_output=True, text=True, check=True
    ).stdout


def _prepare(daemon: Daemon, request: Message, folder: Path, notes: Path) -> None:
    for entry in folder.iterdir():
        (shutil.rmtree if entry.is_dir() else Path.unlink)(entry)
    for name, content in request.get("files", {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    notes.write_text("")
    _pactl(daemon, "set-sink-volume", "room", f"{VOLUME}%")
    _pactl(daemon, "set-sink-mute", "room", "0")
    for command in ["cancel all timers", *request.get("before", [])]:
        daemon.client.run(text=command, executor="null")


def _faults(daemon: Daemon, request: Message, result: Message, folder: Path, notes: Path) -> list[str]:
    def matches(pattern: str, file: Path) -> bool:
        return file.is_file() and bool(re.search(pattern, file.read_text()))

    timers = sorted(timer["seconds"] for timer in daemon.client.request("status")["timers"])
    checks = {
        "result": result["ok"] and result["route"] != "phrase",
        "timers": timers == request.get("timers", []),
        "volume": f" {request.get('volume', VOLUME)}%" in _pactl(daemon, "get-sink-volume", "room"),
        "note": matches(request.get("note", r"\A\Z"), notes),
        "written": all(matches(pattern, folder / name) for name, pattern in request.get("written", {}).items()),
        "reply": re.search(request.get("reply", ""), result["result"]),
    }
    return [name for name, holds in checks.items() if not holds]


def _show(request: Message, faults: list[str], events: list[Message]) -> None:
    print(f"{request['text']} (wrong: {', '.join(faults)})")
    for event in events:
        if event["event"] == "tool_call":
            print(f"  {event['tool']} {event['args']}")
        elif event["event"] == "tool_result":
            print(f"    {event['output']!r:.120}")
    print(f"  {events[-1]['result']!r:.300}", flush=True)
