#!/usr/bin/env python3
"""Pack the binary, Z3's library, the licences, the completions and the manual into target/dist."""

from __future__ import annotations

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHELLS = {"bash": "pathproof.bash", "zsh": "_pathproof", "fish": "pathproof.fish",
          "powershell": "pathproof.ps1"}


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def crate_licences() -> str:
    """The licence texts of the crates that are linked into the binary."""
    tree = output("cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()[1:]}
    host = output("rustc", "--print", "host-tuple").strip()
    metadata = output("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", host)
    parts = []
    for crate in json.loads(metadata)["packages"]:
        if (crate["name"], f"v{crate['version']}") in linked:
            parts.append(f"===== {crate['name']} {crate['version']}: {crate['license']}")
            for file in sorted(Path(crate["manifest_path"]).parent.iterdir()):
                if file.is_file() and file.name.upper().startswith(("LICEN", "COPY", "NOTICE")):
                    parts.append(file.read_text(encoding="utf-8", errors="replace"))
    return "\n\n".join(parts)


def z3_licence() -> str:
    """Z3 is under the MIT licence too; its wheel does not carry the text."""
    terms = (ROOT / "LICENSE").read_text(encoding="utf-8")
    return f"Z3\nCopyright (c) Microsoft Corporation\n\n{terms[terms.index('Permission'):]}"


def fill(home: Path) -> None:
    binary = shutil.copy(ROOT / "target/release/pathproof", home)
    for folder in ("lib", "licences", "completions"):
        (home / folder).mkdir()
    # The longest name is the versioned one, which the binary asks for.
    shutil.copy(max((ROOT / ".z3/lib").glob("libz3*"), key=lambda path: len(path.name)), home / "lib")
    for file in ("LICENSE", "README.md", "CHANGELOG.md"):
        shutil.copy(ROOT / file, home)
    for folder in ("docs", "diagrams", "specs"):
        shutil.copytree(ROOT / folder, home / folder, ignore=shutil.ignore_patterns("sketches"))
    (home / "licences/z3.txt").write_text(z3_licence(), encoding="utf-8")
    (home / "licences/crates.txt").write_text(crate_licences(), encoding="utf-8")
    for shell, name in SHELLS.items():
        output(binary, "completions", shell, "--output", home / "completions" / name)
    output(binary, "verify", "diagrams/cash_withdraw.xml", "specs/cash_withdraw.sofl")


def main() -> None:
    origin = "@executable_path" if sys.platform == "darwin" else "$ORIGIN"
    os.environ["PATHPROOF_RPATH"] = f"{origin}/lib"
    output("cargo", "build", "--release", "--locked")
    version = output("cargo", "pkgid").strip().replace("@", "#").rpartition("#")[2]
    name = f"pathproof-{version}-{platform.machine()}-{sys.platform}"
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / name).mkdir()
        fill(Path(folder) / name)
        # This binary finds Z3 only inside the archive; `make build` makes the usual one again.
        (ROOT / "target/release/pathproof").unlink()
        print(shutil.make_archive(str(ROOT / "target/dist" / name), "gztar", folder, name))


if __name__ == "__main__":
    main()
