"""`check`, `gate` and `trace` on activities."""

from __future__ import annotations

import statistics
from pathlib import Path
from random import Random

import families
from timing import ROOT, header, ours, peak, row
from workspace import VERIFY, export, prepared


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
