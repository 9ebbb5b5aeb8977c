"""Plain `find` on equations that no search was tuned on. Each seed also draws its own problem."""

import itertools
import json
import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from measure import Run, duration, find, memory, solved, table, timing

Tensor = dict[tuple[int, ...], int]

SEEDS = range(1, 21)
TIME = 5
# The side of the tensor, its rank, and the largest entry of a factor.
PLANTED = [(4, 5, 1), (8, 12, 1), (8, 12, 5), (12, 24, 1), (20, 40, 1)]
KNOWN = [
    ("2x2x2", 7, "z"),
    ("2x3x4", 20, "z"),
    ("3x3x3", 23, "z"),
    ("3x3x4", 29, "z"),
    ("poly:5", 13, "gf2"),
    ("fir:4,3", 6, "q"),
    ("quaternion", 8, "q"),
    ("mod:x^6+x+1", 15, "gf2"),
]
# Additions of one variable to another in a change of basis, for each variable.
SHEARS = 2


def summed(u: list[list[int]], v: list[list[int]], w: list[list[int]]) -> Tensor:
    tensor: Counter[tuple[int, ...]] = Counter()
    for rows in zip(u, v, w, strict=True):
        for (i, x), (j, y), (k, z) in itertools.product(*map(enumerate, rows)):
            tensor[i, j, k] += x * y * z
    return dict(tensor)


def sides(tensor: Tensor) -> list[int]:
    return [last + 1 for last in max(tensor)]


def shuffled(tensor: Tensor, rng: random.Random) -> Tensor:
    orders = [rng.sample(range(side), side) for side in sides(tensor)]
    return {tuple(map(list.__getitem__, orders, index)): x for index, x in tensor.items()}


def mixed(tensor: Tensor, rng: random.Random) -> Tensor:
    tensor = dict(tensor)
    for mode, side in enumerate(sides(tensor)):
        for _ in range(SHEARS * side):
            (source, target), sign = rng.sample(range(side), 2), rng.choice([-1, 1])
            for index in (index for index in tensor if index[mode] == source):
                tensor[(*index[:mode], target, *index[mode + 1 :])] += sign * tensor[index]
    return tensor


def solve(tensor: Tensor, options: str, seed: int) -> Run:
    a, b, c = (
        [f"{name}{at}" for at in range(side)]
        for name, side in zip("pqz", sides(tensor), strict=True)
    )
    terms = {name: ["0"] for name in c}
    for (i, j, k), x in sorted(tensor.items()):
        terms[c[k]] += [f"{x:+}*{a[i]}*{b[j]}"] * (x != 0)
    equations = [f"{name} = {' '.join(sum_)}" for name, sum_ in terms.items()]
    Path("map.txt").write_text("\n".join([f"a: {' '.join(a)}", f"b: {' '.join(b)}", *equations]))
    return find(f"map.txt {options} --time {TIME}", seed)


def outcome(runs: list[Run]) -> str:
    return f"{solved(runs)}, {timing(run.score(run.wall) for run in runs)}"


def planted() -> str:
    def row(side: int, rank: int, largest: int) -> list[object]:
        def attempt(seed: int) -> Run:
            rng, values = random.Random(seed), range(-largest, largest + 1)
            factors = ([rng.choices(values, k=side) for _ in range(rank)] for _ in range(3))
            return solve(summed(*factors), f"--rank {rank}", seed)

        runs = [attempt(seed) for seed in SEEDS]
        slowest = duration(max(run.score(run.wall) for run in runs))
        return [f"{side}x{side}x{side}", rank, largest, outcome(runs), slowest, memory(runs)]

    header = "tensor | rank | largest entry | solved, median (quartiles) | slowest | memory"
    return table(header, (row(*case) for case in PLANTED))


def disguised() -> str:
    def row(problem: str, rank: int, ring: str) -> list[object]:
        scheme = Path(f"{problem}.json")
        find(f"{problem} --steps 1 --out {scheme}")
        tensor = summed(*map(json.loads(scheme.read_text()).get, "uvw"))
        options = f"--rank {rank} --ring {ring}"

        def cell(disguise: Callable[[Tensor, random.Random], Tensor]) -> str:
            return outcome([solve(disguise(tensor, random.Random(s)), options, s) for s in SEEDS])

        named = outcome([find(f"{problem} {options}", seed) for seed in SEEDS])
        return [f"`{problem}`", rank, ring, named, cell(shuffled), cell(mixed)]

    header = "problem | rank | ring | by name | renamed and shuffled | in another basis"
    return table(header, (row(*case) for case in KNOWN))
