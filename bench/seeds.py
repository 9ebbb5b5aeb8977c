#!/usr/bin/env python3
"""Runs one `fewmul find` over seeds 1 to N, and prints its times with failures counted.

    bench/seeds.py 20 matmul:3x3x3 --rank 23 --method genetic

The program is target/release/fewmul, or the one that the variable FEWMUL names.
"""

import json
import math
import os
import resource
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

RELEASE_BUILD = Path(__file__).resolve().parent.parent / "target" / "release" / "fewmul"


def find(arguments: list[str], seed: int) -> dict[str, Any]:
    """The JSON result of one run, with `seconds` infinite if it missed."""
    program = os.environ.get("FEWMUL", str(RELEASE_BUILD))
    command = [program, "find", *arguments, "--seed", str(seed), "--json"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode not in (0, 1):
        sys.exit(run.stderr)
    result: dict[str, Any] = json.loads(run.stdout)
    result["steps_per_second"] = result["steps"] / result["seconds"]
    if run.returncode:
        result["seconds"] = math.inf
    return result


def summary(results: list[dict[str, Any]]) -> str:
    def median(key: str) -> float:
        return float(statistics.median(result[key] or 0 for result in results))

    seconds = [result["seconds"] for result in results]
    solved = sum(map(math.isfinite, seconds))
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    text = (
        f"{solved}/{len(results)} solved, median {median('seconds'):.3g} s, "
        f"slowest {max(seconds):.3g} s, rank {median('rank'):g}, {median('steps'):.3g} steps, "
        f"{median('steps_per_second'):.3g} steps/s, peak {megabytes:.0f} MB"
    )
    if solved < len(results):
        worst = min(result["fitness"] or 0 for result in results)
        text += f", fitness median {median('fitness'):.6f}, worst {worst:.6f}"
    return text


def main() -> None:
    if len(sys.argv) < 3 or not sys.argv[1].isdigit():
        sys.exit(__doc__)
    count, *arguments = sys.argv[1:]
    results = [find(arguments, seed) for seed in range(1, int(count) + 1)]
    print(f"{' '.join(arguments)}: {summary(results)}")


if __name__ == "__main__":
    main()
