"""What the phrases take from a table of commands, by dry runs, and how long matching takes."""

import argparse
import random
from pathlib import Path

from bench.commands import Row, Trial, attempt, load, share
from bench.daemon import percentile, running

NULL = "executor.kind = 'null'\nhistory.enabled = false\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, help="tab-separated, with the columns text and expect")
    parser.add_argument("--rows", action="store_true", help="print what became of each row, to check its arguments")


def run(arguments: argparse.Namespace) -> None:
    rows = load(arguments.table)
    trials = _attempt_all(NULL, rows, "shipped phrases")
    _attempt_all(NULL + _user_phrases(rows, 1000), rows, "with 1,000 user phrases")
    in_scope = [trial for trial in trials if trial.row.expect != "none"]
    others = [trial for trial in trials if trial.row.expect == "none"]
    taken = [trial for trial in in_scope if trial.calls]
    faults = [trial for trial in taken if not trial.is_right()] + [trial for trial in others if trial.calls]
    print(f"in scope and taken by a phrase: {share(len(taken), len(in_scope))}")
    print(f"of those, the right tool: {share(sum(trial.is_right() for trial in taken), len(taken))}")
    print(f"out of scope, yet reached a mutating tool: {share(sum(map(Trial.mutates, others)), len(others))}")
    for trial in in_scope if arguments.rows else faults:
        print(trial)


def _attempt_all(config: str, rows: list[Row], title: str) -> list[Trial]:
    with running(config) as daemon:
        daemon.settle()
        trials = [attempt(daemon, row) for row in rows]
    # The whole of a dry run, of which matching is a part.
    times = [trial.result["timings"]["execute_ms"] for trial in trials]
    print(f"{title}: p50 {percentile(times, 0.5):.2f} ms, p99 {percentile(times, 0.99):.2f} ms")
    return trials


def _user_phrases(rows: list[Row], count: int) -> str:
    """Phrases that begin as real commands do, so that none is ruled out at its first word."""
    starts = random.Random(1).choices([" ".join(filter(str.isalpha, row.text.split()[:3])) for row in rows], k=count)
    templates = [f"[do] {start} [the | my] (thing | item) {n} [to] {{percent}}" for n, start in enumerate(starts)]
    return "".join(f"[[phrases.custom]]\ntool = 'volume_set'\nsay = '{template}'\n" for template in templates)
