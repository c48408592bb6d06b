"""How often a model takes the right action, a wrong one or none, by dry runs with the phrases off."""

import argparse
import json
import random
from pathlib import Path

from bench.commands import attempt, load, share
from bench.daemon import percentile, running


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, help="tab-separated, with the columns text and expect")
    parser.add_argument("--url", help="as llm.url; without it the daemon runs its own llama-server")
    parser.add_argument("--model", help="as llm.model")
    parser.add_argument("--mode", choices=["native", "schema"], action="append", help="default: both")
    parser.add_argument("--sample", type=int, default=40, help="rows in scope, and as many out of scope")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", action="store_true", help="print what became of each row")


def run(arguments: argparse.Namespace) -> None:
    rows = load(arguments.table)
    random.Random(arguments.seed).shuffle(rows)
    in_scope = [row for row in rows if row.expect != "none"][: arguments.sample]
    others = [row for row in rows if row.expect == "none"][: arguments.sample]
    chosen = "".join(f"{key} = {json.dumps(value)}\n" for key in ("url", "model") if (value := vars(arguments)[key]))
    for mode in arguments.mode or ["native", "schema"]:
        settings = f"{chosen}tool_mode = '{mode}'\nmax_tokens = 60\nmax_tool_iterations = 2\ntimeout_secs = 900"
        with running(f"executor.phrases = false\n[llm]\n{settings}") as daemon:
            daemon.wait_for("llm")
            trials = [attempt(daemon, row) for row in in_scope + others]
        wanted, unwanted = trials[: len(in_scope)], trials[len(in_scope) :]
        right, acted = sum(trial.is_right() for trial in wanted), sum(bool(trial.calls) for trial in wanted)
        print(f"{mode}, in scope: right {share(right, len(wanted))}, wrong {share(acted - right, len(wanted))}", end="")
        print(f", no action {share(len(wanted) - acted, len(wanted))}")
        changed, called = sum(trial.mutates() for trial in unwanted), sum(bool(trial.calls) for trial in unwanted)
        print(f"{mode}, out of scope: a mutating call {share(changed, len(unwanted))}", end="")
        print(f", a read-only call {share(called - changed, len(unwanted))}")
        print(f"{mode}: p50 {percentile([trial.result['timings']['execute_ms'] for trial in trials], 0.5):.0f} ms")
        if arguments.rows:
            print(*trials, sep="\n")
