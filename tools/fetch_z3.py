#!/usr/bin/env python3
"""Unpack the pinned Z3 library, from the wheel that Z3's makers publish, into .z3/lib."""

from __future__ import annotations

import hashlib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

VERSION = "5.5.0.0"
SHA256 = {
    f"z3_solver-{VERSION}-py3-none-manylinux_2_27_x86_64.whl":
        "fd14a8733748c4e5a6f8aa458ab592753436c97ee0900a17bcfd6f618bc7d060",
}
HOME = Path(__file__).resolve().parent.parent / ".z3"


def download(folder: Path) -> Path:
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    if subprocess.run([*pip, "--dest", str(folder), f"z3-solver=={VERSION}"]).returncode:
        sys.exit(f"cannot download z3-solver {VERSION}: this needs pip and access to PyPI")
    wheel = next(folder.glob("*.whl"))
    if wheel.name not in SHA256:
        print(f"note: no checksum is recorded for {wheel.name}", file=sys.stderr)
    elif hashlib.sha256(wheel.read_bytes()).hexdigest() != SHA256[wheel.name]:
        sys.exit(f"{wheel.name} does not have the recorded checksum")
    return wheel


def main() -> None:
    stamp = HOME / VERSION
    if stamp.exists():
        return
    shutil.rmtree(HOME, ignore_errors=True)
    (HOME / "lib").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(download(Path(folder))) as wheel:
        for member in map(PurePosixPath, wheel.namelist()):
            if member.parent == PurePosixPath("z3/lib"):
                (HOME / "lib" / member.name).write_bytes(wheel.read(str(member)))
            elif member.parent.name == "bin" and member.stem == "z3":  # for `make bench`
                (HOME / member.name).write_bytes(wheel.read(str(member)))
                (HOME / member.name).chmod(0o755)
    stamp.touch()  # last, so that an interrupted fetch starts again


if __name__ == "__main__":
    main()
