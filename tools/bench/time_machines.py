"""`check` on state machines, beside SPIN."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import charts
import protocols
from timing import EXAMPLE, PATHPROOF, Timing, best, header, ours, peak, row
from workspace import export

# Each with the depth of stack and the bits of hash table that SPIN just needs.
SYSTEMS = {"philosophers 6": (160_000, 20), "election 10": (1_000, 22), "window 20": (40_000, 23), "exchange 6": (900_000, 21), "lights 5": (700_000, 22)}
COMPILE_PAN = "spin -a peer.pml && cc -O2 -w -DSAFETY -DNOFAIR -DNOBOUNDCHECK -o pan pan.c"


def drawn(workload: str, bug: bool) -> tuple[charts.System, list[str]]:
    """The system, which is now in the model file, and the arguments that check it."""
    family, size = workload.split()
    system = protocols.FAMILIES[family](int(size), bug)
    export(charts.sketch(system))
    Path("rules.tadl").write_text(system.rules(), encoding="utf-8")
    return system, ["check", "model.xml", "--queue", str(system.queue), *["--rules", "rules.tadl"] * bool(system.apart)]


def pan(system: charts.System, bug: bool, depth: int, bits: int) -> tuple[Timing, str, str]:
    """The time, the memory and the states of SPIN's search alone, without its compilation."""
    Path("peer.pml").write_text(charts.promela(system), encoding="utf-8")
    subprocess.run(COMPILE_PAN, shell=True, stdout=subprocess.DEVNULL, check=True)
    options = ["-n", f"-m{depth}", f"-w{bits}"]
    said = subprocess.run(["./pan", *options], stdout=subprocess.PIPE, text=True).stdout
    states = re.search(r"(\S+) states, stored", said)
    if not states or f"errors: {int(bug)}" not in said or "depth too small" in said and not bug:
        sys.exit(f"SPIN does not give the verdict that is expected:\n{said}")
    return best("./pan", *options, patience=300), peak(*options, program="./pan"), f"{float(states[1]):,.0f}"


def machines(_seed: int) -> None:
    has_spin = shutil.which("spin") and shutil.which("cc")
    if not has_spin:
        print("\nSPIN or a C compiler is not installed, so SPIN's columns are empty.")
    header("Workload", "`check`", "Peak MB", "States", "`pan`", "Peak MB", "States", "× `pan`")
    for workload, room in SYSTEMS.items():
        budget = None
        for bug in (False, True):
            system, check = drawn(workload, bug)
            timing = ours(int(bug), *check)
            report = json.loads(subprocess.run([PATHPROOF, *check, "--format", "json"], stdout=subprocess.PIPE).stdout)
            theirs = pan(system, bug, *room) if has_spin else (None, None, None)
            budget = budget or theirs[0]
            ratio = budget and f"{timing.ms / budget.ms:.2f}"
            row(workload + ", with a bug" * bug, timing, peak(*check), f"{report['results'][0]['states']:,}", *theirs, ratio)
    header("Workload", "`check`", "Peak MB", "`verify` on the bundled example", "× that")
    for bug in (False, True):
        _, check = drawn("lights 100", bug)
        timing, example = ours(int(bug), *check), ours(0, *EXAMPLE)
        row("lights 100" + ", with a bug" * bug, timing, peak(*check), example, f"{timing.ms / example.ms:.1f}")
