"""The command line of scripts/bench."""

import argparse
import importlib

BENCHMARKS = {
    "transcription": "the wait and the errors on a corpus, live and from files, beside faster-whisper",
    "length": "the wait after two minutes of speech, and the cost of a one-hour file",
    "cache": "how much of each prompt is served from the cache of the daemon's own llama-server",
    "handsfree": "wake phrase detection, the end of speech, interruption and cost",
    "false-wakes": "how often two hours of other talk wake it",
    "soak": "many mixed turns with faults: one result each, flat memory, and delivery to 100 subscribers",
    "gate": "what the gate adds to a call, and how fast a cancel is",
    "phrases": "how many of a table of commands the phrases take, how rightly and how fast",
    "day": "the same for a working day's sentences in each language, with no LLM",
    "spoken": "the same for a table that synthetic voices say",
    "orders": "how many real recordings of a user's own commands get every value right, also in noise",
    "dictation": "how many characters of texts said piece by piece are wrong in a real window, and how soon they land",
    "clients": "the latency and idle cost of sttctl start, bar, notify and hotkey",
    "mcp": "the cost of an MCP call and of a hung server",
    "plans": "how often a model finishes requests of several dependent steps, run for real",
    "llm": "how often a model acts rightly, wrongly or not at all on a table of commands",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench")
    choices = parser.add_subparsers(required=True)
    for name, summary in BENCHMARKS.items():
        module = importlib.import_module(f"bench.{name.replace('-', '_')}")
        choice = choices.add_parser(name, help=summary, description=summary)
        module.add_arguments(choice)
        choice.set_defaults(run=module.run)
    arguments = parser.parse_args()
    arguments.run(arguments)


main()
