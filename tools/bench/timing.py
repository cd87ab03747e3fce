"""Times whole processes, and prints the rows of Markdown tables."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATHPROOF, SKETCH, Z3 = (str(ROOT / path) for path in ("target/release/pathproof", "target/debug/examples/sketch", ".z3/z3"))
PATIENCE = 10
EXAMPLE = ("verify", str(ROOT / "diagrams/cash_withdraw.xml"), str(ROOT / "specs/cash_withdraw.sofl"))


@dataclass
class Timing:
    ms: float
    exit: int

    def __str__(self) -> str:
        return f"{self.ms:,.0f}" if self.exit >= 0 else "gave up"


def once(command: list[str], patience: float) -> Timing:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True) as process:
        timer = threading.Timer(patience, os.killpg, (process.pid, signal.SIGKILL))
        timer.start()
        code = process.wait()
        timer.cancel()
    return Timing(1000 * (time.perf_counter() - start), code)


def best(*command: str, patience: float = PATIENCE) -> Timing:
    """The best of up to ten runs, which stop after two seconds in all."""
    runs = [once(list(command), patience)]
    while len(runs) < 10 and sum(run.ms for run in runs) < 2000:
        runs.append(once(list(command), patience))
    return min(runs, key=lambda run: run.ms)


def ours(expected: int, *arguments: str) -> Timing:
    timing = best(PATHPROOF, *arguments, patience=300)
    if timing.exit != expected:
        sys.exit(f"pathproof {' '.join(arguments)} exits with {timing.exit}, not {expected}")
    return timing


def peak(*arguments: str, program: str = PATHPROOF) -> str:
    """In MB. A child's own figure would include this script's memory, so GNU time measures it."""
    if not shutil.which("time"):
        return "-"
    ran = subprocess.run(["time", "-f", "%M", program, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    return f"{int(ran.stderr.split()[-1]) / 1024:,.0f}"


def row(*cells: object) -> None:
    print("|", " | ".join("-" if cell is None else str(cell) for cell in cells), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|---" + "|--:" * (len(names) - 1) + "|")
