"""Each method's time to a proven scheme, and what each part of the genetic method buys."""

import math

from measure import duration, find, memory, over_seeds, solved, spread, table, timing

SEEDS = 20
# The problem, its rank and ring, and the methods to time.
TARGETS = [
    ("poly:2", 3, "z", "auto flip genetic numeric network"),
    ("2x2x2", 7, "z", "auto flip genetic numeric network"),
    ("poly:3", 5, "q", "auto genetic numeric network"),
    ("quaternion", 8, "q", "auto flip genetic numeric"),
    ("2x3x4", 20, "z", "auto flip genetic numeric"),
    ("3x3x3", 23, "z", "auto flip genetic numeric network"),
    ("3x3x4", 29, "z", "auto flip genetic"),
    ("3x3x5", 36, "z", "auto flip genetic"),
    ("3x4x4", 38, "z", "auto flip genetic"),
    ("2x4x5", 33, "z", "auto genetic"),
    ("2x4x5", 32, "q", "genetic"),
    ("4x4x4", 49, "z", "auto flip"),
    ("4x6x6", 105, "z", "auto"),
    ("7x7x7", 235, "z", "auto"),
    ("2x16x16", 392, "z", "auto"),
    ("octonion", 32, "z", "auto"),
    ("mod:x^8+x^4+x^3+x+1", 24, "gf2", "auto"),
    ("poly:64", 320, "gf2", "auto"),
    ("mod:x^128+1", 128, "gf3329", "auto"),
]

# Problems that `auto` builds without a search, up to the largest that it takes.
CONSTRUCTED = [
    ("23x23x23", "z"),
    ("46x46x46", "z"),
    ("2x64x64", "z"),
    ("poly:64", "q"),
    ("poly:128", "gf2"),
    ("poly:256", "gf2"),
    ("poly:256", "gf65537"),
    ("poly:128", "gf18446744069414584321"),
    ("mod:x^256+1", "gf3329"),
    ("mod:x^256+1", "gf8380417"),
]

PART_TARGETS = [("3x4x4", 38), ("3x4x5", 47), ("2x5x6", 47)]
PART_SWEEPS = 1_000_000
# The values of population, symmetry, crossover-rate and migration-interval.
PARTS = {
    "restarts alone": None,
    "mutation alone": (1, 0, 0, 0),
    "mutation and population": (8, 0, 0, 0),
    "mutation and symmetry": (1, 0.8, 0, 0),
    "all three": (8, 0.8, 0, 0),
    "all three and crossover: the default": (8, 0.8, 0.5, 0),
    "all three and migration": (8, 0.8, 0, 50),
}
PART_KEYS = ["population", "symmetry", "crossover-rate", "migration-interval"]


def methods() -> str:
    def row(problem: str, rank: int, ring: str, method: str) -> list[object]:
        runs = over_seeds(f"{problem} --rank {rank} --ring {ring} --method {method}", SEEDS)
        seconds = timing(run.score(run.result["seconds"]) for run in runs)
        return [f"`{problem}`", rank, ring, method, solved(runs), seconds, memory(runs)]

    rows = (row(*target[:3], method) for target in TARGETS for method in target[3].split())
    return table("problem | rank | ring | method | solved | median (quartiles) | memory", rows)


def constructions() -> str:
    def row(problem: str, ring: str) -> list[object]:
        run = find(f"{problem} --ring {ring} --steps 1")
        return [f"`{problem}`", ring, run.result["rank"], duration(run.wall), memory([run])]

    return table("problem | ring | rank | time | memory", (row(*case) for case in CONSTRUCTED))


def parts() -> str:
    def cell(problem: str, rank: int, values: tuple[float, ...] | None) -> str:
        settings = (f" --set {key}={x}" for key, x in zip(PART_KEYS, values or (), strict=False))
        method = f"genetic{''.join(settings)}" if values else "numeric"
        budget = f"--ring r --threads 2 --steps {PART_SWEEPS} --time 1h"
        runs = over_seeds(f"{problem} --rank {rank} {budget} --method {method}", SEEDS)
        median = spread(run.score(run.result["steps"]) for run in runs)[0]
        return solved(runs) + (f", {median / 1000:.0f}" if math.isfinite(median) else "")

    rows = (
        [name, values or "`--method numeric`", *(cell(*target, values) for target in PART_TARGETS)]
        for name, values in PARTS.items()
    )
    targets = " | ".join(f"{problem} at {rank}" for problem, rank in PART_TARGETS)
    return table(f"parts | settings | {targets}", rows)
