#!/usr/bin/env python3
"""Takes every measurement in docs/gpu.md, on this machine's card.

    bench/gpu.py [rates] [targets] [attempts]

With no argument it takes all three groups, in under ten minutes. It builds what it needs,
unless the variables FEWMUL and FEWMUL_SWEEPS name the program and fewmul-gpu's example `sweeps`.
"""

import math
import os
import statistics
import subprocess
import sys
import time
from typing import Any

from seeds import RELEASE_BUILD, find

BUILD = "cargo build --release -p fewmul -p fewmul-gpu -F gpu --bin fewmul --example sweeps"
SEEDS = range(1, 6)

# Each is out of reach, so that the search runs for its whole time.
RATES = [
    ("4x4x4 --rank 46 --ring gf2 --method flip", "gpu_flips", "flips"),
    ("3x3x3 --rank 22 --method genetic", "sweeps", "sweeps"),
]
TARGETS = [
    "4x4x4 --rank 47 --ring gf2 --method flip --time 15",
    "5x5x5 --rank 93 --method flip --time 40",
]
ATTEMPTS = [
    "6x6x6 --rank 153 --ring gf2 --method flip --time 90",
    "3x4x6 --rank 54 --ring r --method genetic --time 60",
    "4x4x4 --rank 48 --ring r --method genetic --time 60",
]


def run(arguments: str, seed: int = 1) -> dict[str, Any]:
    """One search, with `wall` the time of the whole process, start-up included."""
    started = time.monotonic()
    result = find(arguments.split(), seed)
    return result | {"wall": time.monotonic() - started}


def rate(result: dict[str, Any], count: str) -> str:
    return f"{result['counts'][count] / result['wall']:.3g} {count}/s"


def rates() -> None:
    example = os.environ.get("FEWMUL_SWEEPS", RELEASE_BUILD.parent / "examples" / "sweeps")
    print("least squares alone, 3x3x3 at rank 23", flush=True)
    subprocess.run([example, "3x3x3", "23"], check=True)
    for search, card_count, count in RATES:
        card = run(f"{search} --time 15 --device gpu")
        processor = run(f"{search} --time 3 --threads 2")
        print(f"{search}: {rate(card, card_count)}; two threads {rate(processor, count)}")


def targets() -> None:
    for search in TARGETS:
        results = [run(f"{search} --device gpu", seed) for seed in SEEDS]
        times = [r["wall"] if math.isfinite(r["seconds"]) else math.inf for r in results]
        print(f"{search}: {sum(map(math.isfinite, times))}/{len(times)} solved,", end=" ")
        print(f"median {statistics.median(times):.1f} s")
        for result in results:
            print(f"  {result['wall']:.1f} s, rank {result['rank']}, {result['origin']}")


def attempts() -> None:
    for search in ATTEMPTS:
        result = run(f"{search} --device gpu")
        shown = ["status", "rank", "error", "largest_coefficient", "origin"]
        reached = ", ".join(f"{key} {result[key]}" for key in shown if key in result)
        count = "gpu_flips" if "flip" in search else "sweeps"
        print(f"{search}: {result['wall']:.1f} s, {reached}, {rate(result, count)}")


def main() -> None:
    groups = {group.__name__: group for group in (rates, targets, attempts)}
    if not groups.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    if "FEWMUL" not in os.environ:
        subprocess.run(BUILD.split(), check=True, cwd=RELEASE_BUILD.parents[2])
    # The program sets this for itself, and the example should run the same way.
    os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", "32")
    for name in sys.argv[1:] or groups:
        groups[name]()


if __name__ == "__main__":
    main()
