#!/usr/bin/env python3
"""Times one study as one single-threaded process and as two, and fails if two are not 1.7 times as fast.

Run it after ./run build, on a machine with two idle cores.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLI = Path(__file__).resolve().parents[2] / "build/release/bin/pinnate-cli"
STUDY = (
    "compare smooth-burgers --strategies scratch --tasks 6 --outside 0 --seeds 4 --iterations 400 --threads 1 --json"
)
TWO_RANKS = "mpirun --allow-run-as-root --host localhost:2 --mca btl self,vader --mca pml ob1 -n 2"
TARGET = 1.7


def timed(launcher: str) -> tuple[float, list[float]]:
    """The whole command's time, start-up included, and the errors of its runs."""
    with tempfile.TemporaryDirectory() as folder:
        begun = time.monotonic()
        output = subprocess.run(
            [*launcher.split(), str(CLI), *STUDY.split()],
            env=os.environ | {"XDG_DATA_HOME": folder},
            capture_output=True,
            check=True,
        ).stdout
        return time.monotonic() - begun, [run["error"] for run in json.loads(output)["runs"]]


def main() -> int:
    one, errors = timed("")
    two, shared_errors = timed(TWO_RANKS)
    print(f"One process: {one:.2f} s. Two ranks: {two:.2f} s, which is {one / two:.2f} times as fast.")
    print(f"The errors of the {len(errors)} runs {'are the same' if errors == shared_errors else 'differ'}.")
    return 0 if errors == shared_errors and one / two >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
