"""Writes a workload to the files of the current folder."""

from __future__ import annotations

import subprocess
from pathlib import Path
from random import Random

import families
import programs
from timing import SKETCH

VERIFY = ("verify", "model.xml", "spec.sofl")


def export(sketch: str) -> None:
    Path("model.sketch").write_text(sketch, encoding="utf-8")
    with open("model.xml", "wb") as model:
        subprocess.run([SKETCH, "model.sketch"], stdout=model, check=True)


def write(sketch: str, specification: str) -> None:
    export(sketch)
    Path("spec.sofl").write_text(specification, encoding="utf-8")


def prepared(workload: str, bug: bool, seed: int) -> list[programs.Program]:
    family, size = workload.split()
    made = families.FAMILIES[family](int(size), bug, Random(seed))
    write("".join(map(programs.sketch, made)), "".join(map(programs.specification, made)))
    return made
