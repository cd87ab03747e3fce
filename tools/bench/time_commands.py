"""Every command beside `verify` on the same large model, and every format of every report."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

import families
import structures
from timing import PATHPROOF, Timing, best, header, ours, peak, row
from workspace import VERIFY, export, prepared, write

MODEL, SPEC = VERIFY[1:]
COMMANDS = [("inspect", MODEL), ("scenarios", SPEC), ("paths", MODEL), ("paths", MODEL, SPEC), ("tests", MODEL, SPEC),
            ("tests", MODEL, SPEC, "--coverage", "branch"), ("tests", MODEL, SPEC, "--coverage", "mcdc"), ("check", MODEL, SPEC),
            ("mutate", MODEL, SPEC), ("draft", MODEL), ("diff", MODEL, MODEL, SPEC)]
JUDGING = ["table", "json", "html", "markdown", "sarif", "junit"]
FORMATS = {VERIFY: JUDGING, ("check", MODEL, SPEC): JUDGING, ("tests", MODEL, SPEC): ["table", "json", "csv", "gherkin", "pytest"],
           ("paths", MODEL, SPEC): ["table", "json", "svg"], ("inspect", MODEL): ["table", "json", "svg"], ("scenarios", SPEC): ["table", "json"]}


def models(seed: int) -> Iterator[str]:
    """The name of each, while it is in the files."""
    for workload in ("table 500", "diamonds 100", "project 200"):
        prepared(workload, False, seed)
        yield workload
    for family, size in ((structures.zones, 300), (structures.tolls, 200)):
        write(*family(size, False, Random(seed)))
        yield f"{family.__name__} {size}"


def named(command: tuple[str, ...]) -> str:
    words = {MODEL: "MODEL", SPEC: "SPEC"}
    return f"`{' '.join(words.get(word, word) for word in command)}`"


def measured(*arguments: str) -> tuple[Timing, str]:
    """The time and the memory of a command, whatever its verdict is."""
    timing = best(PATHPROOF, *arguments, patience=60)
    if timing.exit == 2:
        sys.exit(f"pathproof {' '.join(arguments)} cannot use its input")
    return timing, peak(*arguments) if timing.exit >= 0 else "-"


def commands(seed: int) -> None:
    header("Workload", "Command", "Time", "× `verify`", "Peak MB")
    for workload in models(seed):
        verified = ours(0, *VERIFY)
        row(workload, "`verify`", verified, "1.0", peak(*VERIFY))
        for command in COMMANDS:
            timing, memory = measured(*command)
            row(workload, named(command), timing, f"{timing.ms / verified.ms:.1f}", memory)
    write(*structures.crews(2, False, Random(seed)))
    inputs = [word for setting in ("trips0=50000", "trips1=50000", "yard=0") for word in ("--set", setting)]
    timing, memory = measured("run", MODEL, SPEC, *inputs)
    row("crews 2, 100,000 passes", "`run`", timing, None, memory)


def each_format(workload: str, command: tuple[str, ...], formats: list[str]) -> None:
    for name in formats:
        timing, memory = measured(*command, "--format", name, "--output", "report")
        row(workload, f"`{command[0]}`", name, timing, memory, f"{Path('report').stat().st_size / 1e6:.2f}")


def formats(seed: int) -> None:
    header("Workload", "Command", "Format", "Time", "Peak MB", "Report MB")
    prepared("diamonds 100", False, seed)
    for command, names in FORMATS.items():
        each_format("diamonds 100", command, names)
    for workload, bug in (("diamonds 100", True), ("project 200", False)):
        prepared(workload, bug, seed)
        each_format(workload + ", with a bug" * bug, VERIFY, JUDGING)
    export(families.branches(4, 5))
    rows = (f"case {case},Step {branch}.0\n" for case in range(200_000) for branch in (case % 4, 3 - case % 4))
    Path("log.csv").write_text("case,activity\n" + "".join(rows), encoding="utf-8")
    each_format("200,000 cases", ("trace", MODEL, "log.csv"), JUDGING)
