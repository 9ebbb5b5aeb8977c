"""Runs an emitted `multiply` on blocks that do not commute, against the problem's own terms.

Usage: blocks.py MODULE_FILE CASE_AS_JSON
"""

import json
import random
import runpy
import sys
from dataclasses import dataclass
from fractions import Fraction
from typing import Any


@dataclass(frozen=True)
class Block:
    """A 2x2 matrix, row by row."""

    entries: tuple[Fraction, ...]

    def __add__(self, other: "Block") -> "Block":
        return Block(tuple(x + y for x, y in zip(self.entries, other.entries, strict=True)))

    def __sub__(self, other: "Block") -> "Block":
        return self + -other

    def __neg__(self) -> "Block":
        return self * -1

    def __mul__(self, other: "Block | int") -> "Block":
        if isinstance(other, int):
            return Block(tuple(x * other for x in self.entries))
        x, y = self.entries, other.entries
        return Block(tuple(x[i] * y[j] + x[i + 1] * y[j + 2] for i in (0, 2) for j in (0, 1)))

    def __truediv__(self, divisor: int) -> "Block":
        return Block(tuple(x / divisor for x in self.entries))


def draw(count: int) -> list[Block]:
    return [Block(tuple(Fraction(random.randint(-99, 99)) for _ in range(4))) for _ in range(count)]


def check(multiply: Any, case: dict[str, Any]) -> None:
    a, b = draw(case["dims"][0]), draw(case["dims"][1])
    named = [] if case["constant"] is None else [lambda x: x * case["constant"]]
    errors = multiply(a, b, *named)
    assert isinstance(errors, list) and len(errors) == case["dims"][2]
    for i, j, k, text in case["terms"]:
        weight = Fraction(text)
        errors[k] -= a[i] * b[j] * weight.numerator / weight.denominator
    for x in (x for error in errors for x in error.entries):
        assert (x if case["prime"] is None else x.numerator % case["prime"]) == 0


if __name__ == "__main__":
    random.seed(1)
    module = runpy.run_path(sys.argv[1])
    for name in ["multiply", "schoolbook"]:
        for _ in range(5):
            check(module[name], json.loads(sys.argv[2]))
    for name, test in module.items():
        if name.startswith("test_"):
            test()
