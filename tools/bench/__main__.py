"""Times whole processes on generated workloads, and prints Markdown tables: `python3 tools/bench [PART...]`."""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random

import families
import charts
import programs
import protocols
import use_cases

ROOT = Path(__file__).resolve().parents[2]
PATHPROOF, SKETCH, Z3 = (str(ROOT / path) for path in ("target/release/pathproof", "target/debug/examples/sketch", ".z3/z3"))
PATIENCE = 10
SPIN = "spin -a peer.pml && cc -O2 -DSAFETY -DVECTORSZ=4096 -DMEMLIM=2048 -o pan pan.c && ./pan -n"
SMALL = ["table 50", "diamonds 10", "chain 20", "parallel 4", "shared 4", "loops 3"]
LARGE = ["table 500", "diamonds 100", "chain 200", "parallel 40", "shared 40", "loops 30", "project 50", "project 500"]
# Each with the depth of stack and the bits of hash table that SPIN just needs.
SYSTEMS = {"philosophers 6": (160_000, 20), "election 10": (1_000, 22), "window 20": (40_000, 23), "exchange 6": (900_000, 21), "lights 5": (700_000, 22)}
COMPILE_PAN = "spin -a peer.pml && cc -O2 -w -DSAFETY -DNOFAIR -DNOBOUNDCHECK -o pan pan.c"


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


def export(sketch: str) -> None:
    Path("model.sketch").write_text(sketch, encoding="utf-8")
    with open("model.xml", "wb") as model:
        subprocess.run([SKETCH, "model.sketch"], stdout=model, check=True)


def prepared(workload: str, bug: bool, seed: int) -> list[programs.Program]:
    family, size = workload.split()
    made = families.FAMILIES[family](int(size), bug, Random(seed))
    export("".join(map(programs.sketch, made)))
    Path("spec.sofl").write_text("".join(map(programs.specification, made)), encoding="utf-8")
    return made


def peer(tool: str, file: str, texts: list[str | None], *command: str) -> Timing | None:
    if None in texts or not shutil.which(tool):
        return None
    Path(file).write_text("".join(filter(None, texts)), encoding="utf-8")
    return best(*command)


def row(*cells: object) -> None:
    print("|", " | ".join("-" if cell is None else str(cell) for cell in cells), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|---" + "|--:" * (len(names) - 1) + "|")


VERIFY = ("verify", "model.xml", "spec.sofl")
EXAMPLE = ("verify", str(ROOT / "diagrams/cash_withdraw.xml"), str(ROOT / "specs/cash_withdraw.sofl"))


def verify(seed: int) -> None:
    header("Workload", "Proved", "With a bug", "Peak MB", "Start-up", "× start-up", "xmllint", "Z3", "× floor", "Boogie", "SPIN")
    Path("empty.smt2").write_text("(declare-const x Int) (assert (> x 0)) (check-sat)", encoding="utf-8")
    for workload in SMALL + LARGE:
        prepared(workload, True, seed)
        faulty = ours(1, *VERIFY)
        made = prepared(workload, False, seed)
        proved, start = ours(0, *VERIFY), best(Z3, "empty.smt2")
        parse = peer("xmllint", "peer.txt", [], "xmllint", "--noout", "model.xml")
        queries = [query and (f"(push){query}(pop)" if len(made) > 1 else query) for query in map(programs.smt_lib, made)]
        z3, worst = peer(Z3, "peer.smt2", queries, Z3, "peer.smt2"), max(proved.ms, faulty.ms)
        floor = f"{worst / (parse.ms + z3.ms):.2f}" if parse and z3 and z3.exit == 0 else None
        boogie = peer("boogie", "peer.bpl", list(map(programs.boogie, made)), "boogie", "peer.bpl")
        spin = peer("spin", "peer.pml", list(map(programs.promela, made)), "sh", "-c", SPIN)
        row(workload, proved, faulty, peak(*VERIFY), start, f"{worst / start.ms:.1f}", parse, z3, floor, boogie, spin)


def growth(seed: int) -> None:
    header("Workload", "File MB", "Proved", "Peak MB")
    for family, size in (workload.split() for workload in LARGE if workload != "project 50"):
        prepared(f"{family} {size}0", False, seed)
        row(f"{family} {size}0", f"{Path('model.xml').stat().st_size / 1e6:.1f}", ours(0, *VERIFY), peak(*VERIFY))


def repair(seed: int) -> None:
    header("Slip in an activity of 25 nodes", "`verify`", "`repair`", "× `verify`")
    [made] = prepared("project 1", False, seed)
    right = programs.sketch(made)
    slips = {
        "a boundary": [("seats <= room", "seats < room")],
        "a constant": [("price + 2", "price + 40")],
        "a variable": [("room - seats", "room - age")],
        "two of those": [("price + 2", "price + 40"), ("room - seats", "room - age")],
        "a wrong formula": [("net + fee", "net * net * 3 - age")],
    }
    for name, edits in slips.items():
        wrong = right
        for old, new in edits:
            if old not in wrong:
                sys.exit(f"the workload has no `{old}`")
            wrong = wrong.replace(old, new)
        export(wrong)
        verified, repaired = ours(1, *VERIFY), ours(1, "repair", *VERIFY[1:])
        row(name, verified, repaired, f"{repaired.ms / verified.ms:.1f}")


def draft(seed: int) -> None:
    header("Workload", "`verify`", "`draft`", "× `verify`")
    for workload in ("project 1", "table 50", "diamonds 10", "loops 3", "project 50"):
        prepared(workload, False, seed)
        verified, drafted = ours(0, *VERIFY), best(PATHPROOF, "draft", "model.xml")
        row(workload, verified, f"{drafted}{'' if drafted.exit == 0 else ', not proved'}", f"{drafted.ms / verified.ms:.1f}")


def behaviour(seed: int) -> None:
    header("Workload", "Time", "Peak MB")
    row("`--version`, which loads Z3's library", f"{ours(0, '--version').ms:.1f}", peak("--version"))
    prepared("project 500", False, seed)
    Path("pathproof.toml").write_text('version = 1\n[[model]]\ndiagram = "model.xml"\nspec = "%s"\n' % VERIFY[2], encoding="utf-8")
    gate, apart = ours(0, "gate").ms, ours(0, "verify").ms + ours(0, "check").ms
    row("`gate`, project 500: time, and its ratio to `verify` plus `check`", f"{gate:.0f}, {gate / apart:.2f}", peak("gate"))
    export(families.branches(100, 10))
    row("`check`, 100 parallel branches of 10 actions", ours(0, "check", "model.xml"), peak("check", "model.xml"))
    for sound in (True, False):
        times = []
        for number in range(25):
            export(families.process_model(300, sound, Random(seed + number)))
            times.append(ours(int(not sound), "check", "model.xml").ms)
        kind = "sound" if sound else "unsound"
        row(f"`check`, 25 {kind} models of 300 nodes: median, worst", f"{statistics.median(times):.1f}, {max(times):.1f}", peak("check", "model.xml"))
    export(families.branches(4, 5))
    for events in (100_000, 1_000_000):
        Path("log.csv").write_text(families.log(events, 50, Random(seed)), encoding="utf-8")
        row(f"`trace`, {events:,} events in CSV, 50 cases open", ours(0, "trace", "model.xml", "log.csv"), peak("trace", "model.xml", "log.csv"))
    valued = ("trace", str(ROOT / "diagrams/check_out.xml"), "log.csv")
    Path("log.csv").write_text(families.valued_log(1_000_000, Random(seed)), encoding="utf-8")
    row("`trace`, 1,000,000 events in CSV with two values each", ours(0, *valued), peak(*valued))


def changes(seed: int) -> None:
    header("Workload", "`diff`", "Reading both files", "× that", "Peak MB")
    prepared("project 500", True, seed)
    shutil.copy("model.xml", "new.xml")
    made = prepared("project 500", False, seed)
    # To inspect one activity is to read the whole file.
    reading = sum(ours(0, "inspect", file, "--activity", made[0].name).ms for file in ("model.xml", "new.xml"))
    for name, spec in (("project 500, one activity changed", []), ("the same with its specification", ["spec.sofl"])):
        timing = ours(1, "diff", "model.xml", "new.xml", *spec)
        both = reading + sum(ours(0, "scenarios", file, "--process", made[0].name).ms for file in spec)
        row(name, timing, f"{both:,.0f}", f"{timing.ms / both:.2f}", peak("diff", "model.xml", "new.xml", *spec))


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


def written(family: str, size: int, bug: bool, seed: int) -> str:
    """The folder that now has the use cases."""
    folder = Path(f"{family}-{size}" + "-bug" * bug)
    folder.mkdir(exist_ok=True)
    for number, text in enumerate(use_cases.FAMILIES[family](size, bug, Random(seed)), 1):
        (folder / f"UC{number}.uc").write_text(text, encoding="utf-8")
    return str(folder)


def sets(seed: int) -> None:
    example = ours(0, *EXAMPLE)
    print(f"\n`verify` on the bundled example takes {example.ms:.1f}.")
    header("Workload", "200", "With a bug", "× the example", "2,000", "With a bug", "× 200", "Peak MB")
    each = ["--orders", "each", "--rules", "each.tadl"]
    Path("each.tadl").write_text(use_cases.SLICE_RULES, encoding="utf-8")
    for family, *options in (["teams"], ["teams", *each], ["account"], ["aborts"], ["switch"], ["relay"]):
        small, large = ([ours(int(bug), "check", written(family, size, bug, seed), *options) for bug in (False, True)] for size in (200, 2000))
        first, second = (max(timing.ms for timing in pair) for pair in (small, large))
        memory = peak("check", f"{family}-2000", *options)
        row(" ".join([family, *options[:2]]), *small, f"{first / example.ms:.1f}", *large, f"{second / first:.1f}", memory)


def main() -> None:
    parts = {part.__name__: part for part in (verify, growth, repair, draft, behaviour, changes, machines)} | {"use-cases": sets}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(parts)} (default: all)")
    parser.add_argument("--seed", type=int, default=0, help="varies the constants, operators and nesting")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("Milliseconds for the whole process.")
        for name in arguments.parts or parts:
            parts[name](arguments.seed)


if __name__ == "__main__":
    main()
