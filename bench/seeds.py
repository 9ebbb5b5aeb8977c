#!/usr/bin/env python3
"""Runs one `fewmul find` over seeds 1 to N, and prints its times with failures counted.

    bench/seeds.py 20 matmul:3x3x3 --rank 23 --method genetic

The program is target/release/fewmul, or the one that the variable FEWMUL names.
"""

import statistics
import sys

from measure import Run, duration, memory, over_seeds, solved


def summary(runs: list[Run]) -> str:
    def median(key: str) -> float:
        return float(statistics.median(run.result[key] or 0 for run in runs))

    seconds = [run.score(run.result["seconds"]) for run in runs]
    rate = statistics.median(run.result["steps"] / run.result["seconds"] for run in runs)
    text = (
        f"{solved(runs)} solved, median {duration(statistics.median(seconds))}, "
        f"slowest {duration(max(seconds))}, rank {median('rank'):g}, "
        f"{median('steps'):.3g} steps, {rate:.3g} steps/s, peak {memory(runs)}"
    )
    if not all(run.succeeded for run in runs):
        worst = min(run.result["fitness"] or 0 for run in runs)
        text += f", fitness median {median('fitness'):.6f}, worst {worst:.6f}"
    return text


def main() -> None:
    if len(sys.argv) < 3 or not sys.argv[1].isdigit():
        sys.exit(__doc__)
    arguments = " ".join(sys.argv[2:])
    print(f"{arguments}: {summary(over_seeds(arguments, int(sys.argv[1])))}")


if __name__ == "__main__":
    main()
