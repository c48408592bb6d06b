"""What the daemon adds to an MCP call, and what a hung server costs."""

import argparse
import json
import subprocess
import time

from bench.daemon import report, running

ROUNDS = 300
ECHO = """
executor.kind = "null"
tools.auto_approve = true
mcp.servers.all.command = "mcp-server-everything"
mcp.servers.hung = { command = "sleep", args = ["600"] }
phrases.custom = [{ say = "echo", tool = "all__echo", args = { message = "hi" } }]
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> None:
    report("the server alone", _direct())
    begun = time.perf_counter()
    with running(ECHO) as daemon:
        daemon.client.run(text="what time is it")
        print(f"from launch to a phrase's result, with a hung server: {(time.perf_counter() - begun) * 1000:.0f} ms")
        daemon.settle()
        daemon.wait_for("mcp.all")
        for title, text in (("a whole turn with that call", "echo"), ("a phrase meanwhile", "what time is it")):
            report(title, [daemon.client.run(text=text)[-1]["timings"]["total_ms"] / 1000 for _ in range(ROUNDS)])


def _direct() -> list[float]:
    pipe = subprocess.PIPE
    with subprocess.Popen(["mcp-server-everything"], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as server:

        def ask(method: str, **params: object) -> float:
            assert server.stdin and server.stdout
            begun = time.perf_counter()
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode())
            server.stdin.write(b"\n")
            server.stdin.flush()
            while "result" not in json.loads(server.stdout.readline()):
                pass
            return time.perf_counter() - begun

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "bench", "version": "1"})
        times = [ask("tools/call", name="echo", arguments={"message": "hi"}) for _ in range(ROUNDS)]
        server.terminate()
        return times
