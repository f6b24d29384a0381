#!/usr/bin/env python3
"""Reruns the 18 rows of the survey's Table 7 at desktop size, and writes the results into docs/survey-results.md.

Each row takes one core. What has finished is kept in build/survey, so the same command carries on after a stop, and
repeats only the rows whose settings have changed.
"""

import argparse
import cmath
import hashlib
import json
import os
import random
import shlex
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
CLI = ROOT / "build/release/bin/pinnate-cli"
GALLERY = ROOT / "resources/problems"
WORK = ROOT / "build/survey"
PAGE = ROOT / "docs/survey-results.md"
RESULTS = "## Results\n"
DEFAULT_RUN_SECONDS = 10

Record = dict[str, Any]


def soliton_data(integral_of_alpha: Callable[[float], float]) -> str:
    """Scattered samples of the closed form in the two Schrodinger fits, with no noise."""
    generator = random.Random(1)
    lines = ["x,t,A_re,A_im"]
    for _ in range(200):
        x, t = generator.uniform(-2, 4), generator.uniform(0, 1.5)
        s = integral_of_alpha(t)
        value = cmath.exp(0.1j * t * t + (1 + 1j) * x - 2 * s) / (1 + cmath.exp(2 * x - 4 * s) / 4)
        lines.append(f"{x},{t},{value.real},{value.imag}")
    return "\n".join(lines) + "\n"


def write_data() -> None:
    (WORK / "linear-coefficient.csv").write_text(soliton_data(lambda t: t**2 / 4))
    (WORK / "quadratic-coefficient.csv").write_text(soliton_data(lambda t: t**3 / 6))
    (WORK / "inverse-burgers.csv").write_text((GALLERY / "inverse-burgers.csv").read_text())


def plain_problem(row: Record) -> str:
    """The problem's text with no [training] table, which comes last."""
    own = HERE / f"{row['problem']}.toml"
    return (own if own.exists() else GALLERY / own.name).read_text().split("\n[training]")[0]


def run_once(command: str, problem: str, options: str) -> Record:
    """The command's JSON, from an earlier run if there was one."""
    stem = WORK / hashlib.sha256(f"{command}{problem}{options}".encode()).hexdigest()[:16]
    kept = stem.with_suffix(".json")
    if not kept.exists():
        stem.with_suffix(".toml").write_text(problem)
        words = [command, f"{stem}.toml", *shlex.split(options), "--threads", "1", "--json", "--out", f"{stem}.pinnate"]
        # With a folder of its own, the program sees none of the user's libraries.
        environment = os.environ | {"XDG_DATA_HOME": str(WORK)}
        done = subprocess.run([str(CLI), *words], env=environment, capture_output=True, text=True, check=False)
        report = json.loads(done.stdout) if done.returncode in (0, 3) else {"finished": False}
        if not report.get("finished", report.get("ending") != "stopped"):
            raise RuntimeError(done.stderr.strip().rsplit("\n", 1)[-1])
        kept.write_text(done.stdout)
    result: Record = json.loads(kept.read_text())
    return result


def against_plain(row: Record) -> Record:
    training = {"width": 20, "depth": 3, "points": 1000} | row.get("training", {})
    table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in training.items())
    options = (
        f"--strategies {row['strategy']} --seeds 3 --budget iterations --iterations {row['epochs']} "
        f"--optimiser {row['optimiser']} --library {row.get('library', 'none')} --snapshot-epochs 0 "
        f"--pretrain-seconds {row.get('pretrain_seconds', 25)} {row.get('task', '')}"
    )
    return run_once("compare", f"{plain_problem(row)}\n[training]\n{table}", options)


def default_run(row: Record) -> str:
    problem = plain_problem(row)
    options = f"--seconds {DEFAULT_RUN_SECONDS} {row.get('task', '')}"
    if "[data]" in problem:  # only a study measures a fit against the truth
        study = run_once("compare", problem, f"--strategies scratch --seeds 1 --snapshot-epochs 0 {options}")
        run = study["strategies"][0]
        return f"{error_text(run['relative_l2'])} in {run['seconds']:.2g} s"
    run = run_once("solve", problem, options)
    source = ", from the shipped library" if run["library"] else ""
    error = "unchecked" if run["plain_error"] is None else error_text(run["plain_error"])
    return f"{error} in {run['train_seconds']:.2g} s{source}"


def measure(row: Record) -> Record | None:
    begun = time.monotonic()
    try:
        study = against_plain(row)
        plain, method = study["strategies"][:2]
        result = {"plain": plain, "method": method, "default": default_run(row)}
    except RuntimeError as error:
        print(f"{title(row)}: not measured. {error}", file=sys.stderr)
        return None
    troubles = {run["failure"] for run in study["runs"] if run["failure"] and run["name"] != "classical"}
    troubles |= {note for note in study["notes"] if "very task" in note}
    print(f"{result_line(row, result)} {time.monotonic() - begun:.0f} s", *troubles, file=sys.stderr)
    return result


def title(row: Record) -> str:
    return f"{row['method']}, {row['equation']}"


def error_text(error: float | None) -> str:
    return "failed" if error is None else f"{error:.1e}".replace("e-0", "e-")


def percent(value: float | None) -> str:
    return "failed" if value is None else f"{round(value):+,}" if round(value) else "0"


def speed_up(row: Record, result: Record) -> float | None:
    value: float | None = result["method"]["time_speed_up" if row.get("by_time") else "epoch_speed_up"]
    return value


def result_line(row: Record, result: Record | None) -> str:
    mark = "\\*" if row.get("by_time") else ""
    cells = [row["method"], row["equation"], percent(row["accuracy"]), percent(row["speed"]) + mark]
    if result is None:
        return table_line([*cells, "not measured", *[""] * 5])
    method = result["method"]
    return table_line(
        [
            *cells,
            percent(method["accuracy_improvement"]),
            percent(speed_up(row, result)) + mark,
            error_text(result["plain"]["relative_l2"]),
            error_text(method["relative_l2"]),
            f"{method['pretrain_seconds']:.0f}" if method["pretrain_seconds"] else "",
            result["default"],
        ]
    )


def table_line(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def missing_gains(rows: list[Record], results: list[Record | None]) -> list[str]:
    lines = []
    for row, result in zip(rows, results, strict=True):
        if result is not None:
            gains = {
                "accuracy": (row["accuracy"], result["method"]["accuracy_improvement"]),
                "speed": (row["speed"], speed_up(row, result)),
            }
            lacking = [kind for kind, (theirs, ours) in gains.items() if theirs > 0 and (ours is None or ours < 5)]
            lines += [f"- {title(row)}: {' and '.join(lacking)}."] if lacking else []
    return lines


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.split(": ")[1] for line in lines if line.startswith("model name")), "an unnamed processor")


def results_text(rows: list[Record], results: list[Record | None]) -> str:
    headings = ["Method", "Equation", "Survey: accuracy (%)", "Survey: speed-up (%)", "Accuracy (%)", "Speed-up (%)"]
    headings += ["Plain error", "Method's error", "Pre-training (s)", "Default run"]
    lines = [
        f"Measured on {processor()}, with one core for each row. A star marks a speed-up in time.",
        "",
        table_line(headings),
        "|---|---|" + "---:|" * 7 + "---|",
        *map(result_line, rows, results),
        "",
        "## Where a gain did not appear",
        "",
        "The survey reports a gain in these, and ours is under 5% or is a loss.",
        "",
        *(missing_gains(rows, results) or ["- None of those measured."]),
        "",
        "## Each row's set-up",
        "",
        table_line(["Row", "Strategy", "Optimiser", "Epochs", "Set-up"]),
        "|---|---|---|---:|---|",
    ]
    for row in rows:
        cells = [title(row), f"`{row['strategy']}`", f"`{row['optimiser']}`", f"{row['epochs']:,}", row["set_up"]]
        lines.append(table_line(cells))
    return "\n".join(lines) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, help="only these, counted from 1; the page is then left as it is")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="rows to run at once")
    arguments = parser.parse_args()
    rows = tomllib.loads((HERE / "rows.toml").read_text())["rows"]
    if not all(1 <= number <= len(rows) for number in arguments.rows):
        parser.error(f"rows are numbered from 1 to {len(rows)}")
    chosen = [rows[number - 1] for number in arguments.rows] or rows
    WORK.mkdir(parents=True, exist_ok=True)
    write_data()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(measure, chosen))
    if not arguments.rows:
        PAGE.write_text(f"{PAGE.read_text().split(RESULTS)[0]}{RESULTS}\n{results_text(rows, results)}")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
