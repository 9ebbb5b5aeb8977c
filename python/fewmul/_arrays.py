"""NumPy arrays to and from the exact, sparse entries of the native module."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import simplest_between

Index = Sequence[int]
Exact = int | Fraction

# Three such integers multiplied, summed over the highest rank that fewmul takes, fit in an int64.
SMALL = 2**15


def sparse(
    source: Any, name: str, axes: int, simplify: bool
) -> tuple[Index, list[tuple[Index, Exact]], bool]:
    """The shape, the nonzero entries, and whether any is a float that is not whole."""
    if np.ma.is_masked(source):
        raise ValueError(f"{name} has masked entries")
    # Left to itself, NumPy would round a list that holds both floats and large integers.
    array = np.asarray(source, dtype=object if isinstance(source, Sequence) else None)
    if array.dtype.kind not in "biufcO" or array.ndim == 0:
        raise TypeError(f"{name} must be an array of numbers, not {source!r:.60}")
    if array.ndim != axes:
        raise ValueError(
            f"{name} must have {axes} axes, and no ragged rows; its shape is {array.shape}"
        )
    indices = np.argwhere(array != 0)
    values = array[tuple(indices.T)]
    exact = [_exact(value, simplify) for value in values]
    has_floats = any(
        number.denominator > 1 and isinstance(value, float | complex | np.inexact)
        for value, number in zip(values, exact, strict=True)
    )
    return array.shape, list(zip(indices.tolist(), exact, strict=True)), has_floats


def _exact(value: Any, simplify: bool) -> Exact:
    if isinstance(value, int | np.integer | np.bool_):
        return int(value)
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, complex | np.complexfloating):
        if value.imag != 0:
            raise ValueError(f"entries must be real, and one is {value}")
        value = value.real
    if not isinstance(value, float | np.floating | Decimal):
        raise TypeError(f"entries must be integers, fractions or floats, and one is {value!r:.60}")
    try:
        fraction = Fraction(*value.as_integer_ratio())
    except (OverflowError, ValueError):
        raise ValueError(f"entries must be finite, and one is {value}") from None
    is_rounded = fraction.denominator > 1 and not isinstance(value, Decimal)
    return _simplest(value) if simplify and is_rounded else fraction


@lru_cache(maxsize=1024, typed=True)
def _simplest(value: Any) -> Exact:
    """The simplest fraction that rounds to `value` in its own precision, so that 0.1 is a tenth."""
    one = type(value)(1)  # With a plain 1, NumPy 1 would widen the type.
    below, own, above = (
        Fraction(*np.nextafter(value, towards).as_integer_ratio())
        for towards in (value - one, value, value + one)
    )
    return simplest_between((below + own) / 2, (own + above) / 2)


def dense(arrays: list[tuple[Index, list[tuple[Index, Exact | float]]]]) -> list[NDArray[Any]]:
    """Read-only arrays from their shapes and nonzero entries, with one dtype that loses nothing."""
    values = [value for _, entries in arrays for _, value in entries]
    dtype: type = object
    if all(isinstance(value, int) and abs(value) <= SMALL for value in values):
        dtype = np.int64
    elif all(isinstance(value, float) for value in values):
        dtype = np.float64
    results = []
    for shape, entries in arrays:
        array: NDArray[Any] = np.zeros(shape, dtype)
        for index, value in entries:
            array[tuple(index)] = value
        array.flags.writeable = False
        results.append(array)
    return results
