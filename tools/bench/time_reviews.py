"""`repair`, `draft` and `diff`."""

from __future__ import annotations

import shutil
import sys

import programs
from timing import PATHPROOF, best, header, ours, peak, row
from workspace import VERIFY, export, prepared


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
