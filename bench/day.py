"""What the phrases take of a working day's sentences in each language, by dry runs."""

import argparse
import tempfile
from pathlib import Path

from bench.commands import attempt, load, report
from bench.daemon import BINARIES, ROOT, running
from bench.phrases import NULL

TABLES = ROOT / "bench/data/day"

# The applications that the sentences name, each with its category.
APPLICATIONS = {
    "Firefox": "WebBrowser",
    "Thunderbird": "Email",
    "Spotify": "Player",
    "GIMP": "Graphics",
    "Terminal": "TerminalEmulator",
    "Calculator": "Calculator",
    "Files": "FileManager",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("languages", nargs="*", default=["en", "de", "fr", "es", "it", "pt", "nl"])
    parser.add_argument("--tuning", action="store_true", help="take the tuning sentences, and print each miss")
    parser.add_argument("--binaries", type=Path, default=BINARIES, help="the folder that has stt-daemon")


def run(arguments: argparse.Namespace) -> None:
    for language in arguments.languages:
        rows = load(TABLES / f"{language}{'-tuning' if arguments.tuning else ''}.tsv")
        with tempfile.TemporaryDirectory(prefix="stt-bench-") as data:
            _install_applications(Path(data))
            config = f"{NULL}stt.language = '{language}'\n"
            with running(config, {"XDG_DATA_DIRS": data}, arguments.binaries) as daemon:
                daemon.wait_for("meaning")
                trials = [attempt(daemon, row) for row in rows]
        print(f"[{language}]")
        report(trials, arguments.tuning)


def _install_applications(data: Path) -> None:
    (data / "applications").mkdir()
    for name, category in APPLICATIONS.items():
        entry = f"[Desktop Entry]\nType=Application\nName={name}\nExec=true\nCategories={category};\n"
        (data / f"applications/{name.lower()}.desktop").write_text(entry)
