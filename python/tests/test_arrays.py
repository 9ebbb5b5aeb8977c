"""Arrays in and out lose nothing."""

import pickle
from fractions import Fraction

import numpy as np
import pytest

import fewmul

U = [[1, 0], [1, 1], [0, 1]]
W = [[1, -1, 0], [0, 1, 0], [0, -1, 1]]


def scaled(scale):
    u, w = np.array(U, dtype=object), np.array(W, dtype=object)
    return u * scale, U, w * Fraction(1, scale)


def test_the_factors_sum_to_the_tensor():
    for problem, ring, dtype in [("matmul:2x2x3", "z", np.int64), ("poly:4", "q", object)]:
        scheme = fewmul.find(problem, ring=ring, seed=1)
        u, v, w = scheme.u, scheme.v, scheme.w
        assert u.dtype == v.dtype == w.dtype == dtype
        total = (u[:, :, None, None] * v[:, None, :, None] * w[:, None, None, :]).sum(axis=0)
        assert (total == scheme.problem.tensor).all()
        assert fewmul.Scheme(problem, u, v, w).verify().status == "exact"
        with pytest.raises(ValueError, match="read-only"):
            scheme.u[0, 0] = 5


@pytest.mark.parametrize("scale", [3, 2**31, -(2**63) - 1, 3**10000], ids=lambda n: n.bit_length())
def test_fractions_and_large_integers_survive(scale):
    u, v, w = scaled(scale)
    scheme = fewmul.Scheme("poly:2", u, v, w)
    for again in [scheme, fewmul.load(scheme.save("s.json")), pickle.loads(pickle.dumps(scheme))]:
        assert again.verify().status == "exact"
        assert (again.u == u).all() and (again.w == w).all()
        assert type(again.u[0, 0]) is int and type(again.w[0, 0]) is Fraction


def test_an_error_that_a_float_or_an_int64_would_hide_is_found():
    u, v, w = scaled(2**64)
    u[0, 0] += 1
    assert fewmul.Scheme("poly:2", u, v, w).verify().wrong == ["c0", "c1"]
    mixed = [[2**53 + 1, 0.0], [1, 1], [0, 1]]
    assert fewmul.Scheme("poly:2", mixed, U, W).u[0, 0] == 2**53 + 1
    assert fewmul.Scheme("poly:2", np.array(U) * 2**21, U, W).u.dtype == object


def test_floats_are_exact_only_if_the_checker_proves_them():
    def status(scale, **options):
        u, w = np.array(U) * scale, np.array(W) / scale
        return fewmul.Scheme("poly:2", u, U, w, **options).verify().status

    assert [status(1.0), status(2), status(3), status(3, ring="q")] == [
        "exact",
        "exact",
        "approximate",
        "exact",
    ]
    near = fewmul.find("poly:2", 3, ring="r", method="numeric", seed=1)
    again = fewmul.Scheme("poly:2", near.u, near.v, near.w)
    assert again.verify().status == "approximate" and again.u.dtype == np.float64
    assert (again.w == near.w).all()


@pytest.mark.parametrize(
    "dtype", ["?", "i1", "u8", ">i4", "f2", "f4", ">f8", np.longdouble, "c8", object]
)
def test_tensors_of_any_type_and_order(dtype):
    tensor = fewmul.Problem("poly:2x3").tensor.astype(dtype)
    strided = np.repeat(tensor[::-1], 2, axis=1)[::-1, ::2]
    for given in [tensor, np.asfortranarray(tensor), strided, tensor.tolist()]:
        assert (fewmul.Problem(given).tensor == fewmul.Problem("poly:2x3").tensor).all()


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", np.longdouble])
def test_a_float_in_a_tensor_is_the_simplest_fraction_that_rounds_to_it(dtype):
    tensor = np.array([[[1, -1, 7]]], dtype) / np.array([3, 10, 2], dtype)
    expected = [Fraction(1, 3), Fraction(-1, 10), Fraction(7, 2)]
    assert fewmul.Problem(tensor).tensor[0, 0].tolist() == expected


@pytest.mark.parametrize(
    ("tensor", "error", "reason"),
    [
        (np.ones((2, 2)), ValueError, "3 axes"),
        ([[[1, 2], [3]]], ValueError, "3 axes"),
        (np.ones((2, 0, 2)), ValueError, "at least 1"),
        (np.ones((5000, 1, 1)), ValueError, "4096"),
        ([[[np.nan]]], ValueError, "finite"),
        ([[[np.inf]]], ValueError, "finite"),
        ([[[1j]]], ValueError, "real"),
        (np.ma.array([[[1]]], mask=True), ValueError, "masked"),
        ([[["1"]]], TypeError, "must be integers"),
        ([[[None]]], TypeError, "must be integers"),
        (None, TypeError, "array of numbers"),
    ],
)
def test_bad_tensors_are_refused(tensor, error, reason):
    with pytest.raises(error, match=reason):
        fewmul.find(tensor)


def test_factors_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="one row for each product"):
        fewmul.Scheme("poly:2", np.transpose(U), np.transpose(U), W)
