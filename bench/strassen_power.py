#!/usr/bin/env python3
"""Prints Strassen's scheme nested LEVELS times, as a large input for timing `fewmul verify`."""

import itertools
import json
import sys

U = [
    [1, 0, 0, 1],
    [0, 0, 1, 1],
    [1, 0, 0, 0],
    [0, 0, 0, 1],
    [1, 1, 0, 0],
    [-1, 0, 1, 0],
    [0, 1, 0, -1],
]
V = [
    [1, 0, 0, 1],
    [1, 0, 0, 0],
    [0, 1, 0, -1],
    [-1, 0, 1, 0],
    [0, 0, 0, 1],
    [1, 1, 0, 0],
    [0, 0, 1, 1],
]
W = [
    [1, 0, 0, 1],
    [0, 0, 1, -1],
    [0, 1, 0, 1],
    [1, 0, 1, 0],
    [-1, 1, 0, 0],
    [0, 0, 0, 1],
    [1, 0, 0, 0],
]


def kronecker(matrices: tuple[list[int], ...]) -> list[int]:
    """The Kronecker product of 2x2 matrices; each is flattened row by row."""
    entries = [(0, 0, 1)]
    for matrix in matrices:
        entries = [
            (2 * row + at // 2, 2 * column + at % 2, value * factor)
            for row, column, value in entries
            for at, factor in enumerate(matrix)
            if factor
        ]
    side = 1 << len(matrices)
    flat = [0] * side * side
    for row, column, value in entries:
        flat[row * side + column] = value
    return flat


def main() -> None:
    levels = int(sys.argv[1])
    rows = {
        key: [kronecker(choice) for choice in itertools.product(factor, repeat=levels)]
        for key, factor in [("u", U), ("v", V), ("w", W)]
    }
    header = {"format": "fewmul-scheme/1", "problem": f"matmul:{1 << levels}", "ring": "z"}
    print(json.dumps(header | rows, separators=(",", ":")))


if __name__ == "__main__":
    main()
