#!/usr/bin/env python3
"""Takes every measurement in docs/gpu.md, on this machine's card.

    bench/gpu.py [rates] [targets] [attempts]

With no argument it takes all three groups, in under ten minutes. It builds what it needs,
unless the variables FEWMUL and FEWMUL_SWEEPS name the program and fewmul-gpu's example `sweeps`.
"""

import os
import subprocess
import sys

from measure import RELEASE, ROOT, Run, find, over_seeds, solved, timing

BUILD = "cargo build --release -p fewmul -p fewmul-gpu -F gpu --bin fewmul --example sweeps"
SEEDS = 5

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


def rate(run: Run, count: str) -> str:
    """Over the time of the whole process, start-up included."""
    return f"{run.result['counts'][count] / run.wall:.3g} {count}/s"


def rates() -> None:
    example = os.environ.get("FEWMUL_SWEEPS", RELEASE / "examples" / "sweeps")
    print("least squares alone, 3x3x3 at rank 23", flush=True)
    subprocess.run([example, "3x3x3", "23"], check=True)
    for search, card_count, count in RATES:
        card = find(f"{search} --time 15 --device gpu")
        processor = find(f"{search} --time 3 --threads 2")
        print(f"{search}: {rate(card, card_count)}; two threads {rate(processor, count)}")


def targets() -> None:
    for search in TARGETS:
        runs = over_seeds(f"{search} --device gpu", SEEDS)
        print(f"{search}: {solved(runs)} solved, {timing(run.score(run.wall) for run in runs)}")
        for run in runs:
            print(f"  {run.wall:.1f} s, rank {run.result['rank']}, {run.result['origin']}")


def attempts() -> None:
    for search in ATTEMPTS:
        run = find(f"{search} --device gpu")
        shown = ["status", "rank", "error", "largest_coefficient", "origin"]
        reached = ", ".join(f"{key} {run.result[key]}" for key in shown if key in run.result)
        count = "gpu_flips" if "flip" in search else "sweeps"
        print(f"{search}: {run.wall:.1f} s, {reached}, {rate(run, count)}")


def main() -> None:
    groups = {group.__name__: group for group in (rates, targets, attempts)}
    if not groups.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    if "FEWMUL" not in os.environ:
        subprocess.run(BUILD.split(), check=True, cwd=ROOT)
    # The program sets this for itself, and the example should run the same way.
    os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", "32")
    for name in sys.argv[1:] or groups:
        groups[name]()


if __name__ == "__main__":
    main()
