"""The gate's cost and the speed of a cancel, with a stand-in LLM so that only the daemon is timed."""

import argparse
import json
import os
import select
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue

from bench.daemon import Daemon, report, running

CALLS = 50
ROUNDS = 40
TOOLS = """
[tools]
max_calls_per_iteration = 64
parallel = false
[[tools.command]]
name = "hang"
argv = ["sh", "-c", 'sleep 1000 & echo $! > "$XDG_RUNTIME_DIR/child"; wait']
requires_confirmation = false
"""

# When a silent request arrived, and then when the daemon hung up on it.
moments: Queue[float] = Queue()


class Model(BaseHTTPRequestHandler):
    """Takes the command as the name of a tool to call."""

    def do_POST(self) -> None:
        last = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"][-1]
        if last["content"] == "no_answer":
            moments.put(time.perf_counter())
            self.rfile.read(1)
            moments.put(time.perf_counter())
            return
        count = 0 if last["role"] == "tool" else CALLS if last["content"] == "timer_list" else 1
        calls = [{"id": str(n), "function": {"name": last["content"], "arguments": "{}"}} for n in range(count)]
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": "Done.", "tool_calls": calls}}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


def add_arguments(_: argparse.ArgumentParser) -> None:
    pass


def run(_: argparse.Namespace) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with running(f"executor.phrases = false\nllm.url = 'http://127.0.0.1:{server.server_port}'\n{TOOLS}") as daemon:
        daemon.settle("meaning")
        report("from one call to the next", [gap for _ in range(ROUNDS) for gap in _gaps(daemon)])
        report("cancel to the end of a tool's child", [_cancel_tool(daemon) for _ in range(ROUNDS)])
        report("cancel to the end of an LLM request", [_cancel_request(daemon) for _ in range(ROUNDS)])


def _gaps(daemon: Daemon) -> list[float]:
    """A whole trip through the gate, with a tool that does next to nothing."""
    starts = [event["ts"] for event in daemon.client.run(text="timer_list") if event["event"] == "tool_call"]
    return [later - earlier for earlier, later in zip(starts, starts[1:], strict=False)]


def _cancel_tool(daemon: Daemon) -> float:
    note = daemon.folder / "child"
    note.write_text("")
    daemon.client.request("run", text="hang")
    while not note.read_text().endswith("\n"):
        time.sleep(0.005)
    child = os.pidfd_open(int(note.read_text()))
    start = time.perf_counter()
    daemon.client.request("cancel")
    daemon.client.until("result")
    select.select([child], [], [])
    os.close(child)
    return time.perf_counter() - start


def _cancel_request(daemon: Daemon) -> float:
    daemon.client.request("run", text="no_answer")
    moments.get()
    start = time.perf_counter()
    daemon.client.request("cancel")
    daemon.client.until("result")
    return moments.get() - start
