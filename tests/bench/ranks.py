#!/usr/bin/env python3
"""Times a study and a library's building on one single-threaded rank and on two, which must be 1.7 times as fast.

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
# Each command, with the list in its output whose errors must not depend on the ranks.
COMMANDS = {
    "compare smooth-burgers --strategies scratch --tasks 6 --outside 0 --seeds 4 --iterations 400": "runs",
    "pretrain heat-sink --tolerance 1e-3 --seconds 600 --trials 12": "trials",
}
TWO_RANKS = "mpirun --allow-run-as-root --host localhost:2 --mca btl self,vader --mca pml ob1 -n 2"
TARGET = 1.7


def timed(launcher: str, command: str) -> tuple[float, list[float]]:
    """The whole command's time, start-up included, and the errors of its runs."""
    with tempfile.TemporaryDirectory() as folder:
        begun = time.monotonic()
        output = subprocess.run(
            [*launcher.split(), str(CLI), *command.split(), "--threads", "1", "--json"],
            env=os.environ | {"XDG_DATA_HOME": folder},
            capture_output=True,
            check=True,
        ).stdout
        return time.monotonic() - begun, [run["error"] for run in json.loads(output)[COMMANDS[command]]]


def gains(command: str) -> bool:
    one, errors = timed("", command)
    two, shared_errors = timed(TWO_RANKS, command)
    print(command)
    print(f"  One process: {one:.2f} s. Two ranks: {two:.2f} s, which is {one / two:.2f} times as fast.")
    print(f"  The errors of the {len(errors)} runs {'are the same' if errors == shared_errors else 'differ'}.")
    return errors == shared_errors and one / two >= TARGET


def main() -> int:
    results = [gains(command) for command in COMMANDS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
