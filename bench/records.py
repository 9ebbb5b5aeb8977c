"""Plain `find` on the tables of best known ranks."""

import itertools
import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from measure import ROOT, duration, find, over_seeds, table

DATA = ROOT / "crates" / "fewmul-core" / "data"
# Seconds and seeds for each small problem, and for each large one.
SMALL = (10, 3)
LARGE = (3, 1)
# Where the table of matrices has each ring's rank.
RANK_COLUMNS = {"z": 4, "q": 3, "gf2": 5, "gf3": 4}
# Up to this many schoolbook products, `auto` relies on searches for most shapes.
SEARCHED_VOLUME = 64


@dataclass
class Record:
    label: str
    problem: str
    ring: str
    rank: int
    size: int


def rows(name: str) -> Iterator[list[str]]:
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return (line.split("\t") for line in lines if not line.startswith("#"))


def monic(degree: int, prime: int) -> Iterator[list[int]]:
    """Coefficients from the leading one down."""
    return ([1, *rest] for rest in itertools.product(range(prime), repeat=degree))


def divides(divisor: list[int], rest: list[int], prime: int) -> bool:
    while len(rest) >= len(divisor):
        pairs = itertools.zip_longest(rest, divisor, fillvalue=0)
        rest = [(x - rest[0] * y) % prime for x, y in pairs][1:]
    return not any(rest)


def irreducible(degree: int, prime: int) -> str:
    divisors = [low for size in range(1, degree // 2 + 1) for low in monic(size, prime)]
    first = next(f for f in monic(degree, prime) if not any(divides(d, f, prime) for d in divisors))
    return "+".join(f"{x}*x^{degree - at}" for at, x in enumerate(first) if x)


def matrices(ring: str) -> Iterator[Record]:
    for row in rows("matmul.tsv"):
        shape = "x".join(row[:3])
        yield Record(shape, shape, ring, int(row[RANK_COLUMNS[ring]]), int(row[2]))


def polynomials() -> Iterator[Record]:
    """The published rows, without those that fewmul has added."""
    for family, n, ring, rank, _, source in rows("polynomial.tsv"):
        if ring in ("gf2", "gf3") and source != "fewmul":
            problem = {
                "full": f"poly:{n}",
                "truncated": f"mod:x^{n}",
                "cyclic": f"mod:x^{n}-1",
                "field": f"mod:{irreducible(int(n), int(ring[2:]))}",
            }[family]
            yield Record(f"{family} {n} over GF({ring[2:]})", problem, ring, int(rank), int(n))


def sweep(name: str, records: list[Record], seconds: int, seeds: int) -> list[object]:
    times, misses, gains = [], [], []
    for record in records:
        runs = over_seeds(f"{record.problem} --ring {record.ring} --time {seconds}", seeds)
        ranks = [run.result["rank"] for run in runs]
        reached = [run.wall for run in runs if run.result["rank"] <= record.rank]
        times += reached
        note = f"{record.label}: {', '.join(map(str, ranks))} ({record.rank})"
        misses += [note] * (max(ranks) > record.rank)
        gains += [note] * (min(ranks) < record.rank)
        print(note, *map(duration, reached), flush=True)
    total = seeds * len(records)
    share = f"{len(times)} of {total}, {len(times) / total:.0%}"
    typical = duration(statistics.median(times))
    return [name, f"{seeds} x {seconds} s", share, typical, "; ".join(misses), "; ".join(gains)]


def records() -> str:
    shapes, products = list(matrices("z")), list(polynomials())
    groups = [
        ("matrices up to 5x5x5, over Z", [r for r in shapes if r.size <= 5], SMALL),
        *(
            (f"the same with `--ring {ring}`", [r for r in matrices(ring) if r.size <= 5], SMALL)
            for ring in ("q", "gf2", "gf3")
        ),
        ("the rest up to 6x6x6, over Z", [r for r in shapes if r.size == 6], LARGE),
        ("polynomials up to n = 8", [r for r in products if r.size <= 8], SMALL),
        ("the rest", [r for r in products if r.size > 8], LARGE),
    ]
    header = "problems | seeds and time | runs at the table's rank | their median | above | below"
    return table(header, (sweep(name, group, *budget) for name, group, budget in groups))


def checkerboard() -> str:
    """What `auto` builds in its first round, before any search."""
    shapes = [[int(x) for x in row[:5]] for row in rows("matmul.tsv")]
    shapes = [row for row in shapes if row[0] * row[1] * row[2] > SEARCHED_VOLUME]

    def row(name: str, group: list[list[int]]) -> list[object]:
        walls, gaps = [], []
        for n, m, p, *known in group:
            run = find(f"{n}x{m}x{p} --steps 1")
            walls.append(run.wall)
            gaps.append([rank - run.result["rank"] for rank in known])
        over_q, over_z = zip(*gaps, strict=True)
        below = [sum(gap > 0 for gap in ring) for ring in (over_z, over_q)]
        above = sum(gap < 0 for gap in over_z)
        return [name, len(group), above, over_z.count(0), *below, duration(max(walls))]

    sides = [(2, 3), (4, 5), (6, 8), (9, 16), (2, 16)]
    groups = [(f"{a} to {b}", [row for row in shapes if a <= row[0] <= b]) for a, b in sides]
    header = "shortest side | shapes | above Z | equal | below Z | below Q | slowest"
    return table(header, (row(*group) for group in groups))
