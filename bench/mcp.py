"""What the daemon adds to an MCP call, what a hung server costs, and how often a real two-step plan works."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

from bench.commands import share
from bench.daemon import report, running

ROUNDS = 300
ECHO = """
executor.kind = "null"
tools.auto_approve = true
mcp.servers.all.command = "mcp-server-everything"
mcp.servers.hung = { command = "sleep", args = ["600"] }
phrases.custom = [{ say = "echo", tool = "all__echo", args = { message = "hi" } }]
"""
NOTES = {"tea": 3, "rice": 18, "eggs": 7, "bread": 40, "laundry": 55, "dentist": 20, "pizza": 12, "nap": 25}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plans", type=int, default=0, help=f"also try up to {len(NOTES)} plans, which need an LLM")
    parser.add_argument("--url", help="as llm.url, with two slots; without it the daemon runs its own llama-server")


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
    if arguments.plans:
        _plans(arguments.plans, arguments.url)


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


def _plans(count: int, url: str | None) -> None:
    notes = list(NOTES.items())[:count]
    with tempfile.TemporaryDirectory() as folder:
        config = f"""
            executor.phrases = false
            plan.max_steps = 4
            tools.policy = {{ "*" = "deny", timer_set = "allow", clock_now = "allow", files__read_text_file = "allow" }}
            mcp.servers.files = {{ command = "mcp-server-filesystem", args = ["{folder}"] }}
            [llm]
            slot_id = 0
            aux_slot_id = 1
            max_tokens = 60
            memory_turns = 0
            {f"url = '{url}'" if url else ""}
        """
        with running(config) as daemon:
            daemon.wait_for("llm")
            daemon.wait_for("mcp.files")
            daemon.client.run(text="tell me the hour", dry_run=True)
            worked = 0
            for name, minutes in notes:
                Path(folder, f"{name}.txt").write_text(f"It takes {minutes * 60} seconds.")
                request = f"Read the file {name}.txt and set a timer for the time it says."
                events = daemon.client.run(text=request, executor="plan")
                timers = [event["seconds"] for event in events if event["event"] == "timer"]
                worked += events[-1]["ok"] and timers == [minutes * 60]
                print(f"{name}: {events[-1]['result']!r}")
            print(f"plans that set just the right timer: {share(worked, len(notes))}")
            events = daemon.client.run(text="tell me the date", dry_run=True)
            usage = next(event for event in events if event["event"] == "usage")
            print(f"cached in the next command: {share(usage['cached_tokens'], usage['input_tokens'])} tokens")
