from decimal import Decimal
from fractions import Fraction as F

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from analytic_check.errors import InputError
from analytic_check.readers.values import read_box, read_number, read_point, read_range


@pytest.mark.parametrize(
    ("value", "exact"),
    [
        ("0.1", F(1, 10)),
        (" −1 / 3 ", F(-1, 3)),
        ("- 2.5E-3", F(-1, 400)),
        ("0.5/3", F(1, 6)),
        ("007", 7),
        (0.1, F(3602879701896397, 2**55)),
        (np.float32(0.1), F(13421773, 2**27)),
        (np.array(0.25), F(1, 4)),
        (np.uint64(2**64 - 1), 2**64 - 1),
        (1 + np.finfo(np.longdouble).eps, 1 + F(1, 2 ** np.finfo(np.longdouble).nmant)),
        (Decimal("1E-400"), F(1, 10**400)),
        (sp.Rational(-2, 7), F(-2, 7)),
        (sp.Float(1, 60) + sp.Float(2, 60) ** -150, 1 + F(1, 2**150)),
        (-mp.ldexp(3, -5000), F(-3, 2**5000)),
        (mp.mpf(0), 0),
    ],
    ids=lambda value: type(value).__name__,
)
def test_numbers_are_exact(value, exact):
    number = read_number(value)
    assert number == exact
    assert type(number.numerator) is int


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_every_library_gives_a_float_the_same_value(value):
    assert {read_number(kind(value)) for kind in (float, np.longdouble, Decimal, sp.Float, mp.mpf)} == {F(value)}


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        *((kind("nan"), "finite") for kind in (str, float, np.float32, Decimal, mp.mpf)),
        (-mp.inf, "finite"),
        (sp.oo, "not a rational"),
        (True, "not a number"),
        (np.True_, "not a number"),
        (1j, "complex"),
        (mp.mpc(1, 1), "complex"),
        (sp.sqrt(2), "not a rational"),
        (mp.pi, "not a rational"),
        (mp.iv.mpf([1, 2]), "not a rational"),
        ("pi", "rational"),
        ("1,5", "with a point"),
        ("1 000", "not a number"),
        ("10²", "not a number"),
        ("1/0", "zero"),
        (None, "number is needed"),
        ("1e999999999999", "limited"),
        (Decimal("1e999999999"), "limited"),
        (mp.ldexp(1, 10**12), "limited"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_is_no_exact_real_is_refused(value, cause):
    with pytest.raises(InputError, match=cause):
        read_number(value)


@pytest.mark.parametrize(
    "value", ["1,-0.5", "[1, −1/2]", (1, "-.5"), np.array([[1], [-0.5]]), sp.Matrix([1, -0.5]), mp.matrix([1, -0.5])]
)
def test_points(value):
    assert read_point(value) == (1, F(-1, 2))


@pytest.mark.parametrize("value", ["", "1,,2", "1 2", [], {1, 2}, [[1, 2], [3, 4]], b"12"])
def test_malformed_points(value):
    with pytest.raises(InputError):
        read_point(value)


@pytest.mark.parametrize("value", ["-1:2", " −1 : 2 ", (-1, 2), ["-1", "2"], np.array([-1, 2]), sp.Interval(-1, 2)])
def test_one_range_stands_for_every_input(value):
    assert read_range(value) == (-1, 2)
    assert read_box(value, 2) == read_box([value], 2) == ((-1, 2), (-1, 2))


@pytest.mark.parametrize(
    "value", ["0:1, 2:3", ["0:1", (2, 3)], np.array([[0, 1], [2, 3]]), zip((0, 2), (1, 3), strict=True)]
)
def test_boxes(value):
    assert read_box(value, 2) == ((0, 1), (2, 3))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("1:-1", "reversed; write -1:1"),
        ("0:1,0:1", "2 ranges.* 3 inputs"),
        ("-1,1", "written A:B"),
        ("0:1:2", "written A:B"),
        ([0, 1, 2], "pair"),
        (range(2), "pair"),
        (sp.Interval.open(0, 1), "closed"),
        ("0:inf", "finite"),
    ],
)
def test_malformed_boxes(value, cause):
    with pytest.raises(InputError, match=cause):
        read_box(value, 3)
