"""Many mixed turns with faults among them: each must have one result, and nothing may grow."""

import argparse
import json
import os
import random
import selectors
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import sound
from bench.daemon import ROOT, Client, Daemon, children, memory_mb, report, running

CONFIG = """
llm = {{ url = "http://127.0.0.1:{port}", timeout_secs = 1 }}
tools.policy.note_add = "ask"
tools.notes_file = "{notes}/notes.md"
mcp.servers.all = {{ command = "mcp-server-everything", trusted = true }}
phrases.custom = [{{ say = "echo", tool = "all__echo", args = {{ message = "hi" }} }}]
tools.command = [
    {{ name = "fail", argv = ["false"], side_effect = "read_only", phrases = ["fail"] }},
    {{ name = "hang", argv = ["sleep", "60"], side_effect = "read_only", phrases = ["hang"] }},
]
"""


class FaultyLlm(BaseHTTPRequestHandler):
    """Calls a tool and then replies, unless the command names a fault."""

    def do_POST(self) -> None:
        last = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"][-1]
        call = {"index": 0, "id": "a", "function": {"name": "timer_list", "arguments": "{}"}}
        delta = {"content": "There you are."} if last["role"] == "tool" else {"tool_calls": [call]}
        stream = f"data: {json.dumps({'choices': [{'delta': delta, 'finish_reason': 'stop'}]})}\n\ndata: [DONE]\n\n"
        self.send_response(500 if last["content"] == "llm refuses" else 200)
        self.end_headers()
        self.wfile.write(stream.encode()[: 40 if last["content"] == "llm breaks off" else None])

    def do_GET(self) -> None:
        self.send_error(404)

    def log_message(self, *_: object) -> None:
        pass


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--turns", type=int, default=10_000)
    parser.add_argument("--spoken-every", type=int, default=20, metavar="N", help="a spoken turn takes its real time")


def run(arguments: argparse.Namespace) -> None:
    llm = ThreadingHTTPServer(("127.0.0.1", 0), FaultyLlm)
    threading.Thread(target=llm.serve_forever, daemon=True).start()
    with TemporaryDirectory() as notes, running(CONFIG.format(port=llm.server_port, notes=notes)) as daemon:
        daemon.wait_for("stt")
        daemon.wait_for("mcp.all")
        soak, samples = Soak(daemon), []
        for _ in range(10):
            # Each tenth has a sound server of its own, so the daemon meets nine restarts.
            with sound.room(daemon) as room:
                for turn in range(arguments.turns // 10):
                    soak.spoken(room) if turn % arguments.spoken_every == 0 else soak.typed()
                with soak.microphone_away():
                    samples.append(_footprint(daemon.pid, room))
            print(f"{len(soak.begun)} turns: {samples[-1]}", flush=True)
        memory = [sample.memory_mb for sample in samples]
        print(f"memory from the first tenth on: {(max(memory) / memory[0] - 1) * 100:+.1f}% at most")
        print(f"endings: {dict(soak.endings)}")
        if soak.results != Counter(soak.begun):
            raise SystemExit("some turn did not have exactly one result")
        print("each turn had exactly one result")
        if max(sample.connections for sample in samples) > 1:
            raise SystemExit("connections to the sound server were left open")
        report("delivery to 100 subscribers", _delivery(daemon))


class Soak:
    def __init__(self, daemon: Daemon) -> None:
        self.daemon, self.client, self.random = daemon, daemon.client, random.Random(1)
        self.begun: list[int] = []
        self.results: Counter[int] = Counter()
        self.endings: Counter[str] = Counter()
        self.clips = [sound.read(ROOT / path) for path in ("assets/set-a-timer.flac", "tests/fixtures/yes.flac")]

    def _turn(self, cmd: str, meanwhile: Callable[[], object] = lambda: None, **fields: object) -> None:
        self.begun.append(self.client.request(cmd, **fields)["turn"])
        meanwhile()
        while self.begun[-1] not in self.results:
            event = self.client.next_event()
            # Undoing a note asks, as adding it did.
            if event["event"] == "tool_call" and event["tool"] == "undo" and event["requires_confirmation"]:
                self.client.request("approve")
            elif event["event"] == "result":
                self.results[event["turn"]] += 1
                self.endings[event.get("error", {}).get("code", "ok")] += 1

    def _after(self, event: str, cmd: str) -> Callable[[], object]:
        return lambda: (self.client.until(event), self.client.request(cmd))

    def spoken(self, room: sound.Room) -> None:
        def speak() -> None:
            with room.playing(self.random.choice(self.clips)):
                if self.random.random() < 0.05:
                    self._suspend()
            self.client.request("cancel" if self.random.random() < 0.05 else "stop")

        self._turn("start", speak)

    def typed(self) -> None:
        texts = ["what time is it", "set a timer for one second", "cancel all timers", "echo", "fail", "undo"]
        texts += ["what is 17 times 23", "wake me at seven", "cancel all alarms", "pausiere den Timer"]
        texts += ["ask the llm", "ask the llm again", "llm refuses", "llm breaks off"]
        match self.random.randrange(20):
            case 0:
                self._turn("run", self._after("tool_call", "cancel"), text="hang")
            case 1:
                self._turn("run", self._after("tool_call", self.random.choice(["approve", "deny"])), text="note hello")
            case 2:
                self._turn("run", audio=str(ROOT / "README.md"))
            case _:
                self._turn("run", text=self.random.choice(texts))
        if self.random.random() < 0.01:
            self.random.choice([self._suspend, self._kill_helpers, self._rude_client, self._reload])()

    @contextmanager
    def microphone_away(self) -> Iterator[None]:
        """Hands-free keeps looking for a microphone that is not there, and so do the key and reloads."""
        config = self.daemon.folder / "config.toml"
        usual = config.read_text()
        config.write_text(f'audio.device = "unplugged"\nhandsfree.enabled = true\n{usual}')
        for _ in range(10):
            self._reload()
            self._turn("start")
        yield
        config.write_text(usual)
        self._reload()

    def _suspend(self) -> None:
        os.kill(self.daemon.pid, signal.SIGSTOP)
        time.sleep(0.2)
        os.kill(self.daemon.pid, signal.SIGCONT)

    def _kill_helpers(self) -> None:
        for child in children(self.daemon.pid):
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)

    def _rude_client(self) -> None:
        rude = Client(self.daemon.folder / "daemon.sock")
        with rude.socket, rude.lines:
            rude.socket.sendall(b'{"cmd":"subscribe"}\n' + b"[" * 2_000_000)

    def _reload(self) -> None:
        self.client.request("reload")


@dataclass
class Footprint:
    memory_mb: float
    threads: int
    files: int
    connections: int

    def __str__(self) -> str:
        held = f"{self.memory_mb:.1f} MB, {self.threads} threads, {self.files} files"
        return f"{held}, {self.connections} connections to the sound server"


def _footprint(pid: int, room: sound.Room) -> Footprint:
    # The runtime lets go of its spare threads after ten seconds.
    time.sleep(11)
    threads, files = (len(os.listdir(f"/proc/{pid}/{folder}")) for folder in ("task", "fd"))
    return Footprint(memory_mb(pid), threads, files, room.connections())


def _delivery(daemon: Daemon) -> list[float]:
    """From each result's timestamp until each subscriber has read it."""
    subscribers, delays = [Client(Path(daemon.folder, "daemon.sock")) for _ in range(100)], []
    with selectors.DefaultSelector() as waiting:
        for subscriber in subscribers:
            subscriber.request("subscribe")
            subscriber.until("hello")
            waiting.register(subscriber.socket, selectors.EVENT_READ, subscriber.socket)
        for _ in range(300):
            time.sleep(0.02)
            daemon.client.request("run", text="what time is it")
            arrivals: list[float] = []
            while len(arrivals) < len(subscribers):
                arrivals += [time.time() for key, _ in waiting.select() if b'"event":"result"' in key.data.recv(65536)]
            published = daemon.client.until("result")[-1]["ts"]
            delays += [arrival - published for arrival in arrivals]
    return delays
