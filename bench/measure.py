"""Running a program once, and describing many runs."""

import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RELEASE = ROOT / "target" / "release"
PROGRAM = os.environ.get("FEWMUL", str(RELEASE / "fewmul"))


@dataclass
class Run:
    """One process. `wall` is from its start to its exit."""

    succeeded: bool
    wall: float
    megabytes: float
    output: str

    @property
    def result(self) -> dict[str, Any]:
        return dict(json.loads(self.output))

    def score(self, value: float) -> float:
        """A miss is worse than any success."""
        return value if self.succeeded else math.inf


def run(*command: object) -> Run:
    """GNU time gives the memory, since a child of this process would count this one's too."""
    started = time.perf_counter()
    words = ["time", "--quiet", "--format=%M", *map(str, command)]
    ended = subprocess.run(words, capture_output=True, text=True, check=False)
    wall = time.perf_counter() - started
    if ended.returncode not in (0, 1) or ended.returncode and not ended.stdout:
        sys.exit(f"{' '.join(words)}\n{ended.stderr}")
    return Run(ended.returncode == 0, wall, int(ended.stderr.split()[-1]) / 1024, ended.stdout)


def find(arguments: str, seed: int = 1) -> Run:
    return run(PROGRAM, "find", *arguments.split(), "--seed", seed, "--json")


def over_seeds(arguments: str, count: int) -> list[Run]:
    return [find(arguments, seed) for seed in range(1, count + 1)]


def duration(seconds: float) -> str:
    if math.isinf(seconds):
        return "miss"
    return f"{float(f'{seconds * 1000:.2g}'):g} ms" if seconds < 0.0995 else f"{seconds:.2g} s"


def spread(values: Iterable[float]) -> list[float]:
    """The median, and the lower and upper quartiles."""
    ordered = sorted(values)
    quarter = len(ordered) // 4
    return [statistics.median(ordered), ordered[quarter], ordered[-1 - quarter]]


def timing(seconds: Iterable[float]) -> str:
    middle, low, high = map(duration, spread(seconds))
    return f"{middle} ({low} to {high})"


def solved(runs: Sequence[Run]) -> str:
    return f"{sum(run.succeeded for run in runs)}/{len(runs)}"


def memory(runs: Iterable[Run]) -> str:
    return f"{max(run.megabytes for run in runs):.0f} MB"


def table(header: str, rows: Iterable[Sequence[object]]) -> str:
    """Markdown, with the header's columns between bars. Each row is shown as soon as it is done."""
    lines = [f"| {header} |", "|" + "---|" * len(header.split("|"))]
    for row in rows:
        lines.append(f"| {' | '.join(map(str, row))} |")
        print(lines[-1], flush=True)
    return "\n".join(lines)
