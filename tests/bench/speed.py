#!/usr/bin/env python3
"""Prints Pinnate's table of speeds, beside its peers on the same cores, and fails if a row is short.

Run it after ./run build, on an idle machine. It takes about five minutes.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

BUILD = Path(__file__).resolve().parents[2] / "build/release"
CLI = BUILD / "bin/pinnate-cli"
ENGINE = BUILD / "tests/bench_engine"
PEER_SECONDS = 25


@dataclass
class Row:
    work: str
    reach: str
    measured: str
    reached: bool


@dataclass
class Finished:
    report: Any
    seconds: float
    megabytes: float


def run(*words: object, **environment: str) -> Finished:
    """A program's JSON, with its whole time and peak memory. It sees none of the user's libraries."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        begun = time.monotonic()
        settings = os.environ | environment | {"XDG_DATA_HOME": folder}
        process = subprocess.Popen([str(word) for word in words], stdout=output, env=settings)
        _, _, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - begun
        output.seek(0)
        return Finished(json.load(output), seconds, usage.ru_maxrss / 1024)


def cli(arguments: str, **environment: str) -> Finished:
    return run(CLI, *arguments.split(), "--json", **environment)


@dataclass
class Peers:
    python: str
    folder: Path

    def step_ms(self, options: str) -> float:
        script = self.folder / "step.py"
        return min(
            float(run(self.python, script, name, *options.split()).report["step_ms"]) for name in ("torch", "jax")
        )

    def seconds_to_solve(self, options: str) -> float:
        """To 1e-4. A run that never gets there is given the time that it had."""
        report = run(self.python, self.folder / "solve.py", *options.split(), OMP_NUM_THREADS="1").report
        return float(report["seconds_to"].get("1e-04", PEER_SECONDS))


def passes(peers: Peers) -> Iterator[Row]:
    for work, options, factor in [
        ("Loss and gradient, 4 × 32, 8,192 points", "", 7),
        ("The same at 4 × 64", "--width 64", 5),
        ("The same at 3 × 20, 2,880 points", "--width 20 --depth 3 --points 2880", 4),
        ("4 × 32 in single precision", "--precision f32", 6),
    ]:
        before, theirs, after = cli(f"bench {options}"), peers.step_ms(options), cli(f"bench {options}")
        ours = (before.report["step_ms"] + after.report["step_ms"]) / 2
        measured = f"{theirs / ours:.1f} times: {ours:.2f} ms against {theirs:.1f}"
        yield Row(work, f"{factor} times the faster peer", measured, theirs / ours >= factor)


def shares_of_peak(_: Peers) -> Iterator[Row]:
    for isa in dict.fromkeys([cli("bench --points 16").report["isa"], "avx2"]):
        pairs = [
            (cli("bench", PINNATE_ISA=isa).report["gflops"], run(ENGINE, "peak", PINNATE_ISA=isa).report)
            for _ in range(3)
        ]
        ours, peak = sorted(pairs, key=lambda pair: pair[0] / pair[1])[1]
        measured = f"{ours / peak:.0%}: {ours:.0f} GFLOP/s of {peak:.0f}"
        yield Row(f"4 × 32, `{isa}` kernels", "60% of the multiply-add peak", measured, ours / peak >= 0.6)


def scaling(_: Peers) -> Iterator[Row]:
    rounds = [[cli(f"bench {options}") for options in ("--threads 1", "", "--points 81920")] for _ in range(5)]
    gain = median(one.report["step_ms"] / two.report["step_ms"] for one, two, _ in rounds)
    yield Row("Two threads against one", "1.8 times", f"{gain:.2f} times", gain >= 1.8)
    slower = median(many.report["step_ms"] / few.report["step_ms"] for _, few, many in rounds)
    larger = median(many.megabytes / few.megabytes for _, few, many in rounds)
    measured = f"{slower:.1f} times the time, {larger:.1f} the memory"
    yield Row("Ten times the points", "At most 11 times", measured, max(slower, larger) <= 11)


def seconds_to_verify(report: dict[str, Any]) -> float:
    return float(report["train_seconds"] if report["verdict"] == "verified" else "inf")


def from_scratch(peers: Peers) -> Iterator[Row]:
    ours, theirs = [], []
    for seed in range(1, 6):
        ours.append(seconds_to_verify(cli(f"solve burgers --library none --tolerance 1e-4 --seed {seed}").report))
        theirs.append(peers.seconds_to_solve(f"jax --seed {seed} --seconds {PEER_SECONDS}"))
    gain = median(theirs) / median(ours)
    bound = "over " if median(theirs) == PEER_SECONDS else ""
    measured = f"{bound}{gain:.1f} times: {median(ours):.2f} s against {bound}{median(theirs):.1f}"
    yield Row("Burgers from scratch to 1e-4, 5 seeds", "10 times sooner than JAX", measured, gain >= 10)


def given_a_minute(_: Peers) -> Iterator[Row]:
    for title, problem, tolerance in [("Burgers", "burgers", "1e-6"), ("Allen-Cahn", "allen-cahn", "5e-5")]:
        report = cli(f"solve {problem} --library none --tolerance {tolerance} --seconds 60").report
        measured = f"{report['plain_error']:.1e} after {report['train_seconds']:.0f} s"
        reached = report["plain_error"] < float(tolerance)
        yield Row(f"{title} from scratch, given 60 s", f"Under {tolerance}", measured, reached)


def from_library(peers: Peers) -> Iterator[Row]:
    viscosities = [0.003 * (0.1 / 0.003) ** ((index + 0.5) / 20) for index in range(20)]
    answers = run(ENGINE, "library", *viscosities).report
    ours = [answer["seconds"] if answer["error"] <= 1e-4 else float("inf") for answer in answers]
    theirs = [peers.seconds_to_solve(f"spectral --nu {nu}") for nu in viscosities]
    ratio = median(peer / own for own, peer in zip(ours, theirs, strict=True))
    classical = median(answer["classical_seconds"] for answer in answers)
    # The peer's time ends before its solution is evaluated anywhere, so that of the file's [quantities] stands apart.
    with_quantities = median(answer["seconds_with_quantities"] for answer in answers)
    measured = (
        f"{ratio:.1f} times as soon: {1e3 * median(ours):.1f} ms against {1e3 * median(theirs):.1f}, "
        f"or {1e3 * with_quantities:.1f} with the file's quantities; "
        f"Pinnate's classical solver takes {1e3 * classical:.0f}"
    )
    yield Row("Burgers from the loaded library, 20 viscosities", "Sooner than the spectral peer", measured, ratio > 1)

    commands = [f"solve burgers --set nu={nu} --tolerance 1e-4" for nu in viscosities]
    whole = median(cli(f"{command} --no-check").seconds for command in commands)
    yield Row("The same as a whole process", "100 ms", f"{1e3 * whole:.0f} ms", whole <= 0.1)
    checking = max(cli(command).report["check_seconds"] for command in commands)
    yield Row("The slowest of their checks", "0.5 s", f"{checking:.2f} s", checking <= 0.5)


def evaluation(_: Peers) -> Iterator[Row]:
    milliseconds = run(ENGINE, "evaluate").report
    yield Row("A trained 3 × 20 model at 256 × 256 points", "5 ms", f"{milliseconds:.1f} ms", milliseconds <= 5)


GROUPS = {
    group.__name__: group
    for group in (passes, shares_of_peak, scaling, from_scratch, given_a_minute, from_library, evaluation)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the folder of the peers' step.py and solve.py")
    parser.add_argument("groups", nargs="*", help=f"only these of {', '.join(GROUPS)}")
    parser.add_argument("--python", default=sys.executable, help="one that has PyTorch, JAX and NumPy")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"there is no group called {', '.join(unknown)}")
    peers = Peers(arguments.python, arguments.peers)
    print("| Work | Reach | Measured | |\n|---|---|---|---|")
    all_reached = True
    for name in arguments.groups or GROUPS:
        for row in GROUPS[name](peers):
            print(
                f"| {row.work} | {row.reach} | {row.measured} | {'reached' if row.reached else 'short'} |", flush=True
            )
            all_reached &= row.reached
    return 0 if all_reached else 1


if __name__ == "__main__":
    sys.exit(main())
