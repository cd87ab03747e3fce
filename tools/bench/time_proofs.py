"""`verify`, beside other tools and on its own."""

from __future__ import annotations

import shutil
import sys
from pathlib import Path
from random import Random

import programs
import structures
from timing import EXAMPLE, PATHPROOF, Z3, Timing, best, header, ours, peak, row
from workspace import VERIFY, prepared, write

SPIN = "spin -a peer.pml && cc -O2 -DSAFETY -DVECTORSZ=4096 -DMEMLIM=2048 -o pan pan.c && ./pan -n"
SMALL = ["table 50", "diamonds 10", "chain 20", "parallel 4", "shared 4", "loops 3"]
LARGE = ["table 500", "diamonds 100", "chain 200", "parallel 40", "shared 40", "loops 30", "project 50", "project 500"]


def peer(tool: str, file: str, texts: list[str | None], *command: str) -> Timing | None:
    if None in texts or not shutil.which(tool):
        return None
    Path(file).write_text("".join(filter(None, texts)), encoding="utf-8")
    return best(*command)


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


def judged(expected: int, *arguments: str) -> str:
    """The time, and whether it gave no verdict. A wrong verdict ends the benchmark."""
    timing = best(PATHPROOF, *arguments, patience=60)
    if timing.exit in (2, 1 - expected):
        sys.exit(f"pathproof {' '.join(arguments)} exits with {timing.exit}, not {expected}")
    return f"{timing}{', undecided' * (timing.exit == 3)}"


def structure(seed: int) -> None:
    print(f"\n`verify` on the bundled example takes {ours(0, *EXAMPLE).ms:.1f}.")
    header("Workload", "With a bug", "Proved", "Peak MB", "`check`")
    for family, usual in structures.FAMILIES.items():
        for size in (usual, 10 * usual):
            write(*family(size, True, Random(seed)))
            faulty = judged(1, *VERIFY)
            write(*family(size, False, Random(seed)))
            row(f"{family.__name__} {size}", faulty, judged(0, *VERIFY), peak(*VERIFY), judged(0, "check", *VERIFY[1:]))
