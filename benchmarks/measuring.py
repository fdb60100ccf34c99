"""Timing commands, finding the tools to compare with, and judging the ratios."""

from __future__ import annotations

import shutil
import statistics
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

PASSLENS = str(Path(sys.executable).with_name("passlens"))
Command = Sequence[str | Path]


class Cost(NamedTuple):
    seconds: float
    """By the clock."""
    megabytes: float
    """The peak of its largest process."""


# A process starts with its parent's peak of memory as its own, so a small one stands between.
_MEASURE = """import resource, subprocess, sys, time
began = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(code, time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def cost(command: Command) -> Cost:
    run = subprocess.run([sys.executable, "-c", _MEASURE, *command], capture_output=True, text=True, check=True)
    code, seconds, peak = map(float, run.stdout.split())
    if code not in ((0, 1) if command[1] == "diff" else (0,)) or "Traceback" in run.stderr:
        raise SystemExit(f"{' '.join(map(str, command))} exited with {code:g}\n{run.stderr}")
    return Cost(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def median_seconds(runs: int, *commands: Command) -> list[float]:
    """The commands take turns, so that a busy moment slows all."""
    rounds = [[cost(command).seconds for command in commands] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def tool(*names: str, package: str) -> str:
    """The first of these programs that is on the PATH."""
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        raise SystemExit(f"MISSING: {names[0]} is not on the PATH. Install {package}, as `make bench` tries to.")
    return found


def within(target: float, what: str, ours: float, theirs: float, unit: str = "s") -> bool:
    """Prints the ratio of two figures, and says whether it meets its target."""
    digits, is_met = 0 if unit == "MB" else 2, ours <= target * theirs
    figures = f"{ours:,.{digits}f} {unit} against {theirs:,.{digits}f} {unit}"
    print(f"{what}: {figures}, {ours / theirs:.2f}× (target: at most {target:g}×){'' if is_met else ' MISSED'}")
    return is_met
