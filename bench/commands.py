"""A table of commands with what each should do, and how a dry run measures up to its row.

The table has the columns `text` and `expect`. `expect` is `none`, a key of EXPECTED, or the calls that
would be right, with ` | ` between them. Each is a tool's name and then conditions on its arguments, such as
`seconds=600`, `delta<0` or `text~milk`. `value` is what a sum comes to.
"""

import argparse
import csv
import json
import math
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.daemon import Daemon, Message

Check = Callable[[str, dict[str, Any]], bool]

EXPECTED: dict[str, Check] = {
    "clock": lambda tool, _: tool == "clock_now",
    "media_next": lambda tool, args: tool == "media_control" and args["action"] == "next",
    "volume": lambda tool, _: tool in ("volume_set", "volume_change"),
    "volume_up": lambda tool, args: tool == "volume_set" or args.get("delta", 0) > 0 or args.get("muted") is False,
    "volume_down": lambda tool, args: tool == "volume_set" or args.get("delta", 0) < 0,
    "volume_mute": lambda tool, _: tool == "volume_mute",
}


def _holds(condition: str, args: dict[str, Any]) -> bool:
    name, relation, wanted = re.split("([=<>~])", condition, maxsplit=1)
    if name not in args:
        return False
    value = args[name]
    if name == "value":
        return math.isclose(value, float(wanted), rel_tol=2e-3)
    if relation == "<":
        return bool(value < float(wanted))
    if relation == ">":
        return bool(value > float(wanted))
    return wanted.lower() in str(value).lower() if relation == "~" else wanted in (value, json.dumps(value))


def _fits(expect: str, tool: str, args: dict[str, Any]) -> bool:
    if expect in EXPECTED:
        return EXPECTED[expect](tool, args)
    choices = [choice.split() for choice in expect.split(" | ")]
    return any(tool == name and all(_holds(each, args) for each in conditions) for name, *conditions in choices)


@dataclass
class Row:
    text: str
    expect: str


@dataclass
class Trial:
    row: Row
    calls: list[Message]
    result: Message

    def is_right(self) -> bool:
        return bool(self.calls) and all(_fits(self.row.expect, call["tool"], call["args"]) for call in self.calls)

    def is_offer(self) -> bool:
        """In every language, "Did you mean" is the question that quotes a command."""
        is_question = self.result.get("error", {}).get("code") == "needs_answer"
        return is_question and any(mark in self.result["result"] for mark in '"„“«‘')

    def asks_for_a_value(self) -> bool:
        return self.result.get("error", {}).get("code") == "needs_answer" and not self.is_offer()

    def mutates(self) -> bool:
        return any(call["side_effect"] == "mutating" for call in self.calls)

    def __str__(self) -> str:
        outcome = "; ".join(f"{call['tool']} {call['args']}" for call in self.calls) or self.result["result"]
        return f"{self.row.expect}\t{self.row.text}\t{outcome}\t{self.result.get('matched', '')}"


def half_of(key: str) -> str:
    return "held-out" if zlib.crc32(key.encode()) % 2 else "tuning"


def add_half(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--half", choices=["tuning", "held-out"], help="by a checksum; look only at the first's rows")


def load(table: Path) -> list[Row]:
    with table.open(encoding="utf-8-sig", newline="") as file:
        return [Row(row["text"], row["expect"]) for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]


def attempt(daemon: Daemon, row: Row, **options: str) -> Trial:
    events = daemon.client.run(text=row.text, dry_run=True, **options)
    calls = [event for event in events if event["event"] == "tool_call"]
    if [call["tool"] for call in calls] == ["calculate"]:
        # A sum is judged by what it comes to, and working that out changes nothing.
        results = [event for event in daemon.client.run(text=row.text, **options) if event["event"] == "tool_result"]
        calls[0]["args"] |= (results[0].get("structured") or {}) if results else {}
    return Trial(row, calls, events[-1])


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def report(trials: list[Trial], shows_rows: bool) -> None:
    """A dry run does not say which call a question is about, so questions are counted apart."""
    commands = [trial for trial in trials if trial.row.expect != "none"]
    others = [trial for trial in trials if trial.row.expect == "none"]
    outcomes: list[tuple[str, list[Trial], Callable[[Trial], bool]]] = [
        ("commands, the right call", commands, Trial.is_right),
        ("commands, a value asked for", commands, Trial.asks_for_a_value),
        ("commands, did you mean", commands, Trial.is_offer),
        ("commands, a wrong call", commands, lambda trial: bool(trial.calls) and not trial.is_right()),
        ("others, a mutating call", others, Trial.mutates),
        ("others, a read-only call", others, lambda trial: bool(trial.calls) and not trial.mutates()),
        ("others, a question", others, lambda trial: trial.is_offer() or trial.asks_for_a_value()),
    ]
    for title, among, holds in outcomes:
        if among:
            print(f"{title}: {share(sum(map(holds, among)), len(among))}")
    if shows_rows:
        for trial in commands:
            if not trial.is_right():
                print(trial)
        for trial in others:
            if trial.calls or trial.is_offer() or trial.asks_for_a_value():
                print(trial)
