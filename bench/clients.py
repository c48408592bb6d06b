"""How quickly the clients act, and what they cost while nothing happens."""

import argparse
import json
import subprocess
import time
from contextlib import ExitStack

from bench.daemon import BINARIES, Daemon, cpu_percent, memory_mb, report, running

ROUNDS = 200


def add_arguments(_: argparse.ArgumentParser) -> None:
    pass


def run(_: argparse.Namespace) -> None:
    with running("executor.kind = 'null'") as daemon, ExitStack() as stack:

        def spawn(*argv: object) -> subprocess.Popen[bytes]:
            command = [str(part) for part in argv]
            process = subprocess.Popen(
                command, env=daemon.environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
            return process

        daemon.settle()
        spawn("dbus-daemon", "--session", "--nofork", f"--address={daemon.environment['DBUS_SESSION_BUS_ADDRESS']}")
        room = "module-null-sink sink_name=room norewinds=1"
        spawn("pulseaudio", "-n", "--exit-idle-time=-1", "-L", "module-native-protocol-unix", "-L", room)
        display = spawn("Xvfb", "-displayfd", "1").stdout
        assert display
        daemon.environment["DISPLAY"] = f":{int(display.readline())}"
        time.sleep(1)
        report("sttctl start, from launch to exit", [_start(daemon) for _ in range(ROUNDS)])

        bar = spawn(BINARIES / "sttctl", "bar", "waybar")
        assert bar.stdout and bar.stdout.readline()
        report("from an event to the bar's line", [_bar_delay(daemon, bar, f"word{n}") for n in range(ROUNDS)])
        clients = {"bar": bar} | {name: spawn(BINARIES / "sttctl", name) for name in ("notify", "hotkey")}
        time.sleep(5)
        pids = [client.pid for client in clients.values()]
        for name, pid, share in zip(clients, pids, cpu_percent(pids, 10), strict=True):
            print(f"{name}, idle: {share:.3f}% of a core, {memory_mb(pid):.1f} MB resident")


def _start(daemon: Daemon) -> float:
    begun = time.perf_counter()
    subprocess.run([BINARIES / "sttctl", "start"], env=daemon.environment, check=True)
    taken = time.perf_counter() - begun
    time.sleep(0.03)
    daemon.client.request("cancel")
    daemon.client.until("result")
    time.sleep(0.02)
    return taken


def _bar_delay(daemon: Daemon, bar: subprocess.Popen[bytes], word: str) -> float:
    assert bar.stdout
    daemon.client.request("run", text=word, mode="transcribe")
    while word not in json.loads(bar.stdout.readline())["text"]:
        pass
    shown = time.time()
    return shown - float(daemon.client.until("result")[-1]["ts"])
