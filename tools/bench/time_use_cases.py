"""`check` on sets of use cases."""

from __future__ import annotations

from pathlib import Path
from random import Random

import use_cases
from timing import EXAMPLE, header, ours, peak, row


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
