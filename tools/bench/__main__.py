"""Times whole processes on generated workloads, and prints Markdown tables: `python3 tools/bench [PART...]`."""

from __future__ import annotations

import argparse
import os
import tempfile
from collections.abc import Callable

import time_behaviour
import time_commands
import time_machines
import time_proofs
import time_reviews
import time_use_cases

PARTS: dict[str, Callable[[int], None]] = {
    "verify": time_proofs.verify,
    "growth": time_proofs.growth,
    "structure": time_proofs.structure,
    "commands": time_commands.commands,
    "formats": time_commands.formats,
    "repair": time_reviews.repair,
    "draft": time_reviews.draft,
    "behaviour": time_behaviour.behaviour,
    "changes": time_reviews.changes,
    "machines": time_machines.machines,
    "use-cases": time_use_cases.sets,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--seed", type=int, default=0, help="varies the constants, operators and nesting")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("Milliseconds for the whole process.")
        for name in arguments.parts or PARTS:
            PARTS[name](arguments.seed)


if __name__ == "__main__":
    main()
